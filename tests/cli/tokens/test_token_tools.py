import numpy as np
import pytest

from lidtools.gmm.model import DiagGmm
from lidtools.io.gmm import write_gmm
from lidtools.io.tables import read_table


def test_every_form_of_one_string_gives_the_same_counts(tool, tmp_path):
    (tmp_path / "text").write_text("u a b a\n")
    (tmp_path / "ctm").write_text("u 1 0.2 0.1 a\nu 1 0 0.1 a\nu 1 0.1 0.1 b\n")
    (tmp_path / "lat").write_text("u\n0 1 a\n1 2 b\n2 3 a\n3\n")
    (tmp_path / "u.slf").write_text("N=3 L=2\nI=0 W=a\nI=1 W=b\nI=2 W=a\nJ=0 S=0 E=1\nJ=1 S=1 E=2\n")
    (tmp_path / "scp").write_text("u u.slf\n")
    for form, name in (("text", "text"), ("ctm", "ctm"), ("kaldi", "ark:lat"), ("slf", "scp:scp")):
        assert tool("count-ngrams", f"--format={form}", "--order=2", name, "ark,t:-").stdout == (
            "u 2 <s> a 1 a b 1 b a 1\n"
        )
    assert "not an scp" in tool("count-ngrams", "scp:scp", "ark,t:-", status=1).stderr


def test_a_cyclic_lattice_stops_the_tool_and_leaves_no_file(tool, tmp_path):
    (tmp_path / "lat").write_text("good\n0 1 a\n1\n\nloop\n0 1 a\n1 0 b\n1\n\n")
    assert "key loop: the lattice is cyclic" in (
        tool("count-ngrams", "--format=kaldi", "ark:lat", "ark:counts", status=255).stderr
    )
    assert not (tmp_path / "counts").exists()


def test_an_utterance_without_words_is_a_named_skip(tool, tmp_path):
    (tmp_path / "text").write_text("u1 a b\nquiet\nu2 b\n")
    (tmp_path / "spk2utt").write_text("s u2 quiet u1\n")
    assert "key quiet: no tokens" in tool("count-ngrams", "--order=1", "text", "ark:counts").stderr
    pooled = tool("sum-counts", "spk2utt", "ark:counts", "ark,t:-")
    assert pooled.stdout == "s 1 b 2 a 1\n" and "quiet" in pooled.stderr


def test_models_of_another_tree_are_refused(tool, tmp_path):
    for name, text in (("one", "u a a a b\n"), ("other", "u a a a a a a a a a b\n")):
        (tmp_path / name).write_text(text)
        tool("count-ngrams", name, f"ark:{name}.counts")
        tool("est-tree", "--smoothing=1", f"ark:{name}.counts", f"{name}.tree")
    tool("adapt-tree", "--relevance=1", "one.tree", "ark:other.counts", "ark:models")
    assert "different tree" in tool("score-tree", "other.tree", "ark:models", "ark:one.counts", "-", status=255).stderr


def test_durations_pool_over_a_speakers_utterances(tool, tmp_path):
    (tmp_path / "background").write_text("b 1 0 0.1 a\nb 1 1 0.4 a\n")
    (tmp_path / "ctm").write_text("u1 1 0 0.4 a\nu2 1 0 0.8 a\n")
    (tmp_path / "spk2utt").write_text("s u1 u2 lost\n")
    result = tool("compute-word-durations", "--relevance=1", "--spk2utt=spk2utt", "background", "ctm", "ark,t:-")
    assert float(result.stdout.split()[2]) == pytest.approx((1 + 2) / np.sqrt(2) / 3) and "lost" in result.stderr


def test_frames_become_tokens_and_class_statistics(tool, tmp_path):
    write_gmm("ubm", DiagGmm(np.array([0.5, 0.5]), np.array([[-10.0], [10.0]]), np.ones((2, 1))))
    (tmp_path / "feats").write_text("u [\n9\n10\n-8\n12 ]\n")
    (tmp_path / "ctm").write_text("u 1 0 0.01 S\nu 1 0.01 0.03 AA\n")
    (tmp_path / "classes").write_text("vowels AA IY\nothers S\n")
    assert tool("gmm-tokenize", "ubm", "ark:feats", "-").stdout == "u 1 0 1\n"
    tool("acc-class-stats", "ubm", "classes", "ctm", "ark:feats", "ark:stats")
    assert dict(read_table("ark:stats"))["u"] == pytest.approx(np.array([[1, -8], [2, 22], [0, 0], [1, 9]]), abs=1e-4)


def test_scoring_needs_a_target_even_where_empty_tables_are_allowed(tool, tmp_path):
    (tmp_path / "text").write_text("u a b a b\n")
    (tmp_path / "unknown").write_text("s 1 z 1\n")
    tool("count-ngrams", "--order=1", "text", "ark:counts")
    tool("est-ngram", "ark:counts", "ngram")
    assert "empty" in tool("score-ngram", "--allow-empty", "ngram", "ark:unknown", "ark:counts", "-", status=255).stderr
