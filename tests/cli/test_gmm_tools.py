"""Statistics, adaptation, compensation and scoring as tools: three classes, each heard through many channels."""

import sys
from pathlib import Path

import kaldiio
import numpy as np
import pytest

from lidtools.gmm.device import open_device
from lidtools.scores.metrics import eer


@pytest.fixture
def run(tool):
    rng = np.random.default_rng(0)
    sounds, accents, channels = 4 * rng.normal(size=(8, 6)), 0.2 * rng.normal(size=(3, 8, 6)), rng.normal(size=(2, 6))
    for name in ("train", "test"):
        feats = {}
        for index in range(45):
            means = sounds + accents[index % 3] + 0.5 * rng.normal(size=2) @ channels
            feats[f"{'abc'[index % 3]}-{name}{index}"] = rng.normal(means[rng.integers(8, size=300)]).astype("f")
        kaldiio.save_ark(name, feats)
        if name == "train":
            Path("utt2lang").write_text("".join(f"{key} {key[0]}\n" for key in feats))
            Path("lang2utt").write_text("".join(f"{c} {' '.join(k for k in feats if k[0] == c)}\n" for c in "cab"))

    def run(command, **expected):
        return tool(*command.split(), **expected)

    run("gmm-global-init-from-feats --num-gauss=8 --num-gauss-init=2 --num-iters=12 ark:train ubm")
    for name in ("train", "test"):
        run(f"acc-stats ubm ark:{name} ark:{name}.stats")
    run("sum-stats lang2utt ark:train.stats ark:lang.stats")
    run("gmm-map-adapt ubm ark:lang.stats ark:models")
    return run


def scores_of(result):
    return {(model, test): float(score) for model, test, score in map(str.split, result.stdout.splitlines())}


def error_rate(result):
    scores = scores_of(result)
    assert len(scores) == 3 * 45
    return eer(np.array(list(scores.values())), np.array([model == test[0] for model, test in scores]))


def test_every_compensation_removes_the_channel(run):
    assert error_rate(run("score-llr ubm ark:models ark:test.stats -")) > 0.15
    assert "Using rank 8" in run("est-wccn-subspace --rank=8 ubm ark:train.stats utt2lang subspace").stderr
    assert error_rate(run("score-wccn-llr --rank=2 ubm subspace ark:models ark:test.stats -")) < 0.1
    for name in ("train", "test"):
        run(f"compute-gsv ubm ark:{name}.stats ark:{name}.gsv")
    for method in ("nap", "wccn"):
        run(f"est-{method} --rank=4 ark:train.gsv utt2lang {method}")
        for name in ("train", "test"):
            run(f"apply-{method} {method} ark:{name}.gsv ark:{name}.clean")
        for flags in ("", "--cosine --background=ark:train.clean"):
            assert error_rate(run(f"score-kernel {flags} --utt2class=utt2lang ark:train.clean ark:test.clean -")) < 0.1


def test_pooling_while_accumulating_equals_summing_afterwards(run):
    run("acc-stats --spk2utt=lang2utt ubm ark:train ark:pooled")
    assert Path("pooled").read_bytes() == Path("lang.stats").read_bytes()
    assert [(key, round(stats[:, 0].sum())) for key, stats in kaldiio.load_ark("pooled")] == [(c, 4500) for c in "cab"]


@pytest.mark.parametrize(
    "scorer", ["gmm-score-llr {} ubm ark:models ark:test -", "score-llr {} ubm ark:models ark:test.stats -"]
)
def test_a_trial_list_only_selects(run, scorer):
    Path("trials").write_text("b a-test3 nontarget\nc c-test2 target\n")
    every, some = scores_of(run(scorer.format(""))), scores_of(run(scorer.format("--trials=trials")))
    assert some == pytest.approx({trial: every[trial] for trial in [("b", "a-test3"), ("c", "c-test2")]}, abs=1e-5)


def test_wccn_llr_scores_one_model_as_it_does_among_all(run):
    run("est-wccn-subspace --rank=2 ubm ark:train.stats utt2lang subspace")
    Path("trials").write_text("b a-test3\nb c-test2\nabsent c-test2\n")
    for scorer in ("score-wccn-llr {} ubm subspace", "score-llr {} ubm"):
        every, some = (run(f"{scorer.format(flag)} ark:models ark:test.stats -") for flag in ("", "--trials=trials"))
        assert len(scores_of(some)) == 2 and "skipped 1" in some.stderr
        assert scores_of(some) == pytest.approx({trial: scores_of(every)[trial] for trial in scores_of(some)}, abs=1e-5)


def test_a_rank_above_the_data_is_lowered_and_named(run):
    Path("few").write_text("a-train0 a\na-train3 a\nb-train1 b\n")
    log = run("est-wccn-subspace ubm ark:train.stats few subspace").stderr
    assert "using rank 1, not 32" in log
    assert "Done 3, skipped 42" in log
    assert "using rank 1, not 5" in run("score-wccn-llr --rank=5 ubm subspace ark:models ark:test.stats -").stderr


def test_an_utterance_without_frames_is_a_named_skip(run):
    Path("some").write_text("empty [ ]\none [ 1 2 3 4 5 6 ]\n")
    for command in "acc-stats ubm", "gmm-score-llr ubm ark:models", "gmm-global-get-frame-likes --average ubm":
        result = run(f"{command} ark:some ark,t:-")
        assert "key empty: no frames" in result.stderr
        assert "one " in result.stdout


def test_mistaken_inputs_are_named_and_leave_no_output(run):
    run("est-wccn-subspace ubm ark:train.stats utt2lang subspace")
    run("gmm-global-init-from-feats --num-gauss=8 --num-iters=2 ark:test other")
    run("gmm-global-acc-stats --update-flags=m ubm ark:test m.acc")
    run("gmm-global-acc-stats ubm ark:test mvw.acc")
    Path("frame").write_text("u [ 1 2 3 4 5 6 ]\n")
    Path("gselect").write_text("u 0 8 ;\n")
    for command, message in {
        "acc-stats ark:train ark:train ark:out": "cannot read ark:train",
        "acc-stats train ark:train ark:out": "not a GMM",
        "acc-stats ubm ark:test.stats ark:out": "key a-test0: expected features of dimension 6",
        "gmm-map-adapt ubm ark:test ark:out": "key a-test0: expected statistics",
        "score-llr ubm ark:lang.stats ark:test.stats out": "key c: expected adapted means",
        "score-llr ubm ark:models ark:models out": "key c: expected statistics",
        "score-wccn-llr other subspace ark:models ark:test.stats out": "different UBM",
        "apply-wccn subspace ark:test.stats ark:out": "kind wccn, found one of kind wccn-subspace",
        "est-wccn-subspace ubm ark:test.stats utt2lang out": "nothing done",
        "score-kernel --allow-empty ark:/dev/null ark:/dev/null out": "table is empty",
        "score-kernel --allow-empty --background=ark:/dev/null ark:frame ark:frame out": "table is empty",
        "est-nap --allow-empty ark:/dev/null utt2lang out": "found none",
        "gmm-global-init-from-feats --allow-empty ark:/dev/null out": "found 0",
        "gmm-global-est ubm m.acc out": "update flags mvw, found",
        "gmm-global-est ubm ubm out": "not GMM accumulators",
        "gmm-global-est --mix-up=4 ubm mvw.acc out": "--mix-up",
        "gmm-global-sum-accs out m.acc mvw.acc": "mvw.acc: expected accumulators",
        "gmm-global-acc-stats --gselect=ark:gselect ubm ark:frame out": "key u: expected Gaussian indices below 8",
    }.items():
        assert message in run(command, status=255).stderr
        assert not Path("out").exists()


def test_cuda_without_cupy_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    open_device.cache_clear()
    assert "lidtools[cuda]" in run("acc-stats --device=cuda ubm ark:test ark:out", status=1).stderr
