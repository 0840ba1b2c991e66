"""The tools of the speaker systems, against the library and on planted speakers."""

import os
from pathlib import Path

import numpy as np
import pytest

from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm
from lidtools.gmm.stats import compute_stats
from lidtools.io.codecs import MATRIX, VECTOR
from lidtools.io.gmm import write_gmm
from lidtools.io.scores import read_scores
from lidtools.io.sparse import ANY_VECTOR
from lidtools.io.tables import read_table, write_table
from lidtools.io.text import read_map, write_lines
from lidtools.scores.metrics import eer
from lidtools.tokens.sparse import SparseVector

SETS = {"background": (range(20), range(4)), "enroll": (range(20, 26), range(2)), "test": (range(20, 26), range(2, 5))}


def save(name, entries, codec=MATRIX):
    with write_table(f"ark:{name}", codec) as table:
        for key, value in entries:
            table.write(key, value)


@pytest.fixture(autouse=True)
def corpus(tool):
    """Speakers whose sessions differ more than they do, along two directions."""
    rng = np.random.default_rng(0)
    ubm = DiagGmm(np.full(8, 1 / 8), rng.normal(size=(8, 4)) * 6, np.ones((8, 4)))
    voices, channels = rng.normal(size=(26, 8, 4)) * 0.3, rng.normal(size=(8, 4, 2)) * 0.5
    write_gmm("ubm", ubm)
    for name, (speakers, sessions) in SETS.items():
        feats = {
            f"s{speaker}-{session}": np.tile(ubm.means + voices[speaker] + channels @ rng.normal(size=2), (60, 1))
            + rng.normal(size=(480, 4))
            for speaker in speakers
            for session in sessions
        }
        save(f"{name}.feats", feats.items())
        save(f"{name}.stats", ((key, compute_stats(Kernel(ubm), frames)) for key, frames in feats.items()))
        write_lines(f"{name}.utt2spk", (f"{key} {key.split('-')[0]}" for key in feats))
    write_lines("spk2utt", (f"s{speaker} s{speaker}-0 s{speaker}-1" for speaker in SETS["enroll"][0]))


def error_rate():
    scores = read_scores("scores")
    trials = scores.trials
    assert len(trials) == 6 * 18
    same = np.array(trials.models)[trials.model_index] == np.array([t[:3] for t in trials.tests])[trials.test_index]
    return eer(scores.values, same)


def expand(tool, *command, source="stats"):
    for name in SETS:
        tool(*command, f"ark:{name}.{source}", f"ark:{name}.vec")


def svm_error_rate(tool, *flags):
    tool("est-svm", "--spk2utt=spk2utt", *flags, "ark:background.vec", "ark:enroll.vec", "svms")
    tool("score-svm", "svms", "ark:test.vec", "scores")
    return error_rate()


def test_lfa_removes_the_sessions(tool):
    tool("est-lfa", "--rank=2", "ubm", "ark:background.stats", "background.utt2spk", "lfa")
    rates = []
    for rank in ("--rank=0", "--rank=2"):
        tool("lfa-adapt", rank, "--spk2utt=spk2utt", "ubm", "lfa", "ark:enroll.stats", "ark:models")
        tool("score-lfa", rank, "ubm", "lfa", "ark:models", "ark:test.stats", "scores")
        rates.append(error_rate())
    assert rates[0] > 0.15
    assert rates[1] < 0.02


def test_ivectors_and_plda_find_the_speakers(tool):
    tool("est-ivector-extractor", "--ivector-dim=20", "ubm", "ark:background.stats", "extractor")
    expand(tool, "extract-ivectors", "ubm", "extractor")
    tool("est-plda", "--lda-dim=15", "ark:background.vec", "background.utt2spk", "plda")
    tool("score-plda", "--spk2utt=spk2utt", "plda", "ark:enroll.vec", "ark:test.vec", "scores")
    assert error_rate() < 0.06


@pytest.mark.parametrize("flags", [[], ["--l2-ubm=ubm"]])
def test_supervector_svms_find_the_speakers(tool, flags):
    expand(tool, "compute-gsv", "ubm")
    assert svm_error_rate(tool, *flags) < 0.12


def test_rank_normalised_mllr_svms_find_the_speakers(tool):
    expand(tool, "compute-mllr", "--num-classes=2", "--prior-frames=10", "ubm")
    tool("est-vector-norm", "--method=rank", "ark:background.vec", "norm")
    for name in SETS:
        os.rename(f"{name}.vec", f"{name}.raw")
    expand(tool, "apply-vector-norm", "norm", source="raw")
    assert svm_error_rate(tool) < 0.2


def test_glds_is_scaled_by_the_background_frames(tool):
    tool("compute-glds", "--squared", "ark:background.feats", "ark:squares")
    tool("est-vector-norm", "--method=glds", "ark:squares", "norm")
    tool("compute-glds", "ark:test.feats", "ark:glds")
    tool("apply-vector-norm", "norm", "ark:glds", "ark:scaled")
    background = np.vstack([frames for _, frames in read_table("ark:background.feats")])
    for (_, frames), (_, vector) in zip(read_table("ark:test.feats"), read_table("ark:scaled", VECTOR), strict=True):
        assert vector[-1] == pytest.approx(np.mean(frames[:, 3] ** 3) / np.mean(background[:, 3] ** 6) ** 0.5, 1e-3)


def test_sparse_vectors_score_as_dense_ones(tool):
    expand(tool, "compute-gsv", "ubm")
    results = []
    for form in (lambda v: v.clip(0), lambda v: SparseVector(len(v), np.flatnonzero(v), v[v != 0])):
        for name in SETS:
            vectors = [(key, form(vector)) for key, vector in read_table(f"ark:{name}.vec", VECTOR)]
            save(f"{name}.vec", vectors, ANY_VECTOR)
        svm_error_rate(tool)
        results.append(read_scores("scores").values)
    np.testing.assert_allclose(*results, atol=2e-3)


def test_one_table_trains_each_class_against_the_rest(tool):
    tool("compute-gsv", "ubm", "ark:enroll.stats", "ark:vec")
    tool("est-svm", "--cost=100", "--spk2utt=spk2utt", "ark:vec", "ark:vec", "svms")
    tool("score-svm", "svms", "ark:vec", "scores")
    for model, test, score in map(str.split, Path("scores").read_text().splitlines()):
        assert float(score) * (1 if test.startswith(model) else -1) > 0.99


def test_feature_mapping_names_the_channel_of_each_utterance(tool):
    truth = {key: f"line-{key}" for key in read_map("enroll.utt2spk")}
    write_lines("utt2channel", map(" ".join, truth.items()))
    tool("est-feature-map", "--utt2channel=utt2channel", "ubm", "ark:enroll.feats", "map")
    tool("apply-feature-map", "ubm", "map", "ark:enroll.feats", "ark:mapped", "detected")
    assert read_map("detected") == truth
    assert [frames.shape for _, frames in read_table("ark:mapped")] == [(480, 4)] * 12


def test_a_missing_session_is_named(tool):
    tool("est-lfa", "--rank=2", "ubm", "ark:background.stats", "background.utt2spk", "lfa")
    tool("compute-gsv", "ubm", "ark:enroll.stats", "ark:vec")
    write_lines("gaps", ["a s20-0 absent", "b nowhere"])
    for command in (
        ["lfa-adapt", "ubm", "lfa", "ark:enroll.stats", "ark:out"],
        ["est-svm", "ark:vec", "ark:vec", "out"],
    ):
        messages = tool(*command, "--spk2utt=gaps").stderr
        assert "key absent, of a," in messages
        assert "b is left out" in messages


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("est-lfa ubm ark:test.feats test.utt2spk out", "key s20-2: expected statistics"),
        ("est-ivector-extractor ubm ark:test.feats out", "key s20-2: expected statistics"),
        ("compute-mllr ubm ark:test.feats ark:out", "key s20-2: expected statistics"),
        ("extract-ivectors ubm ubm ark:test.stats ark:out", "kind ivector-extractor, found a GMM"),
        ("est-feature-map ubm ark:test.stats out", "key s20-2: expected features of dimension 4"),
        ("est-svm ark:test.stats ark:test.stats out", "vector"),
    ],
)
def test_the_wrong_input_is_named(tool, command, message):
    assert message in tool(*command.split(), status=255).stderr
    assert not Path("out").exists()


def test_mllr_makes_no_vector_of_statistics_that_hold_no_frames_or_negative_counts(tool):
    save("odd", [("silent", np.zeros((8, 5))), ("good", np.ones((8, 5))), ("negative", -np.ones((8, 5)))])
    messages = tool("compute-mllr", "--max-errors=1", "ubm", "ark:odd", "ark:out").stderr
    assert "key silent: the statistics hold no frames" in messages
    assert "key negative: expected statistics with counts" in messages
    assert [key for key, _ in read_table("ark:out", VECTOR)] == ["good"]


@pytest.mark.parametrize(
    "steps",
    [
        "score-kernel {} ark:enroll.vec ark:test.vec",
        "est-plda ark:background.vec background.utt2spk m; score-plda {} m ark:enroll.vec ark:test.vec",
        "est-svm ark:background.vec ark:enroll.vec m; score-svm {} m ark:test.vec",
        "est-discriminant ark:background.vec background.utt2spk m; score-discriminant {} m ark:test.vec",
        "est-lfa --rank=2 ubm ark:background.stats background.utt2spk m; lfa-adapt ubm m ark:enroll.stats ark:e; "
        "score-lfa --scoring=integrated {} ubm m ark:e ark:test.stats",
    ],
)
def test_a_few_trials_score_as_they_do_among_all(tool, steps):
    expand(tool, "compute-gsv", "ubm")
    *training, scorer = steps.split("; ")
    for step in training:
        tool(*step.split())
    rows = [line.split() for line in tool(*scorer.format("").split(), "-").stdout.splitlines()]
    wanted = {(model, test): float(score) for model, test, score in (rows[-2], rows[3])}
    write_lines("trials", map(" ".join, wanted))
    rows = map(str.split, tool(*scorer.format("--trials=trials").split(), "-").stdout.splitlines())
    assert {(model, test): float(score) for model, test, score in rows} == pytest.approx(wanted, rel=1e-4, abs=1e-4)
