from pathlib import Path

import numpy as np
import pytest

from lidtools.io.scores import read_scores, write_scores
from lidtools.scores import norms
from lidtools.scores.options import AtnormOptions, SnormOptions
from lidtools.scores.tables import Scores

MODELS, TESTS, COHORT = ([f"{prefix}{i}" for i in range(n)] for prefix, n in [("m", 12), ("t", 96), ("c", 6)])
IS_TARGET = np.arange(12)[:, None] == np.arange(96) % 12


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines))


def values(output):
    """The `name value` lines of a metric tool."""
    return {name: float(value) for name, value, *_ in map(str.split, output.stdout.splitlines())}


@pytest.fixture(autouse=True)
def files(tool):
    generator = np.random.default_rng(0)
    write("trials", (f"m{i} t{j} {'target' if label else 'nontarget'}" for (i, j), label in np.ndenumerate(IS_TARGET)))
    for name, separation in ("good", 3), ("poor", 1):
        write_scores(name, Scores.from_matrix(MODELS, TESTS, 7 + generator.normal(separation * IS_TARGET)))
    for name, rows, columns in ("z", MODELS, COHORT), ("t", COHORT, TESTS), ("zt", COHORT, COHORT):
        write_scores(name, Scores.from_matrix(rows, columns, generator.normal(size=(len(rows), len(columns)))))
    write("halves", (f"{key} {'ab'[i // 3 % 2]}" for i, key in enumerate(TESTS + COHORT)))


@pytest.mark.parametrize(("targets", "nontargets"), [(40, 1000), (333, 90), (500, 500)])
def test_compute_eer_beside_kaldi(tool, kaldi, targets, nontargets):
    labels = np.arange(targets + nontargets) < targets
    scores = np.random.default_rng(targets).normal(2.0 * labels)
    write("lines", (f"{s:.6f} {'target' if label else 'nontarget'}" for s, label in zip(scores, labels, strict=True)))
    theirs, ours = kaldi("compute-eer lines"), tool("compute-eer", "--method=kaldi", "lines")
    assert ours.stdout == theirs.stdout
    assert ours.stderr.split()[-1] == theirs.stderr.split()[-1]  # the threshold
    assert float(tool("compute-eer", "lines").stdout) == pytest.approx(float(theirs.stdout), abs=100 / targets)


def test_tied_scores_through_a_pipe(shell):
    assert shell("compute-eer -", stdin=b"1 target\n1 nontarget\n" * 100).stdout == "50"


def test_a_metric_is_not_computed_on_what_is_left(tool):
    write("some", Path("good").read_text().splitlines()[1:])
    for name in "compute-eer", "compute-dcf", "compute-cllr", "compute-cavg":
        result = tool(name, "--trials=trials", "some", status=255)
        assert "1 of 1152 trials have no score, the first being 'm0 t0'" in result.stderr
        assert not result.stdout
    assert "--trials" in tool("compute-dcf", "good", status=1).stderr


def test_split_by_equals_a_smaller_trial_list(tool):
    lines = Path("trials").read_text().splitlines()
    write("b", (line for line in lines if int(line.split()[1][1:]) // 3 % 2))
    split = values(tool("compute-eer", "--trials=trials", "--split-by=halves", "poor"))
    assert list(split) == ["all", "a", "b"]
    assert split["b"] == float(tool("compute-eer", "--trials=b", "poor").stdout)
    write("pairs", (f"{line.rsplit(maxsplit=1)[0]} {'ab'[int(line.split()[1][1:]) // 3 % 2]}" for line in lines))
    assert values(tool("compute-eer", "--trials=trials", "--split-by=pairs", "poor")) == split


def test_the_interval_of_a_difference_is_paired(tool):
    flags = "--trials=trials", "--interval", "--replicates=100"
    assert tool("compute-eer", *flags, "--against=poor", "poor").stdout == "0 0 0\n"
    difference, low, high = map(float, tool("compute-eer", *flags, "--against=good", "poor").stdout.split())
    poor, good = (float(tool("compute-eer", flags[0], name).stdout) for name in ("poor", "good"))
    assert difference == pytest.approx(poor - good, abs=0.02)
    assert 0 < low < difference < high


def test_the_best_threshold_gives_the_minimum_cost(tool):
    best = values(tool("compute-dcf", "--trials=trials", "good"))
    again = values(tool("compute-dcf", "--trials=trials", f"--threshold={best['best_threshold']}", "good"))
    assert best["act_dcf"] == pytest.approx(0.99)
    assert (again["act_dcf"], again["rel_chg"]) == (best["min_dcf"], 0)


def test_cavg_and_the_closed_set(tool):
    scores = {"en a": 1, "fr a": 1, "en b": -1, "fr b": 2, "en c": 3, "fr c": -1}
    write("scores", (f"{pair} {score}" for pair, score in scores.items()))
    write("key", (f"{pair} {'target' if pair in ('en a', 'fr b') else 'nontarget'}" for pair in scores))
    found = values(tool("compute-cavg", "--trials=key", "--interval", "scores"))
    assert (found["cavg"], found["cavg_open"], found["accuracy"]) == pytest.approx((0.5 / 2, (0.3 + 0.2) / 2, 75))
    assert float(tool("compute-eer", "--trials=key", "--closed-set", "scores").stdout) == 25


def test_normalisers_take_their_files_in_order(tool):
    scores, z, t, zt = map(read_scores, ["good", "z", "t", "zt"])
    channels = dict(map(str.split, Path("halves").read_text().splitlines()))
    for command, expected in {
        "tnorm": norms.tnorm(scores),
        "tnorm --cohort-scores=t": norms.tnorm(scores, t),
        "znorm z": norms.znorm(scores, z),
        "snorm --top-n=4 z t": norms.snorm(scores, z, t, SnormOptions(4)),
        "ztnorm z t zt": norms.ztnorm(scores, z, t, zt),
        "atnorm --cohort-size=4 z t zt": norms.atnorm(scores, z, t, zt, AtnormOptions(4)),
        "cnorm halves z": norms.cnorm(scores, z, channels),
    }.items():
        tool(*command.split(), "good", "out")
        np.testing.assert_allclose(read_scores("out").values, expected.values, rtol=1e-7)


def test_select_scores_names_what_it_fills_in(tool):
    write("scores", ["a x 1.5", "b x 2", "c x 9"])
    write("key", ["b y", "b x", "a y", "a x"])
    result = tool("select-scores", "key", "scores", "-")
    assert result.stdout == "b y 0\nb x 2\na y 0\na x 1.5\n"
    assert "2 of 4 trials have no score and get 0: test y" in result.stderr
    assert "no trial has a score" in tool("select-scores", "trials", "scores", "-", status=255).stderr


@pytest.mark.parametrize("method", ["logistic", "multiclass"])
def test_trained_fusions_are_calibrated(tool, method):
    tool("est-fusion", f"--method={method}", "trials", "good", "poor", "fusion")
    tool("apply-fusion", "fusion", "good", "poor", "applied")
    tool("fuse-scores", f"--method={method}", "--trials=trials", "good", "poor", "crossed")
    raw, applied, crossed = (values(tool("compute-cllr", "--trials=trials", n)) for n in ("good", "applied", "crossed"))
    assert applied["cllr"] < crossed["cllr"] < raw["min_cllr"] + 0.08 < 1 < raw["cllr"]


def test_equal_weights_average(tool):
    tool("fuse-scores", "good", "poor", "out")
    expected = (read_scores("good").values + read_scores("poor").values) / 2
    np.testing.assert_allclose(read_scores("out").values, expected, rtol=1e-7)


@pytest.mark.parametrize("last", ["poor", "ark:poor"])
def test_fusion_replaces_scores_only_when_told_to(tool, last):
    Path("poor").write_bytes(before := b"\xef\xbb\xbf" + Path("poor").read_bytes())
    assert "--overwrite" in tool("fuse-scores", "good", "good", last, status=1).stderr
    assert Path("poor").read_bytes() == before
    tool("fuse-scores", "--overwrite", "good", "good", last)
    np.testing.assert_allclose(read_scores("poor").values, read_scores("good").values, rtol=1e-7)


def test_labels_stay_text_in_plots(tool):
    label = r"_$\bad{$<b>"
    write("table", [f"{label} 0 9", f"{label} 8 7", "other 8 5"])
    tool("plot-det", "--trials=trials", f"{label}=good", "det.svg")
    tool("plot-thresholds", "--trials=trials", "--split-by=halves", f"{label}=good", "thresholds.svg")
    tool("plot-metric", "--log-x", "table", "metric.svg")
    for name in "det", "thresholds", "metric":
        assert r">_$\bad{$&lt;b&gt;" in Path(f"{name}.svg").read_text()
    assert "png, svg, pdf" in tool("plot-metric", "table", "metric.doc", status=1).stderr


@pytest.mark.parametrize(
    "command", ["make-report --replicates=20 --trials=trials", "plot-det --trials=trials", "est-fusion trials"]
)
def test_a_forgotten_output_does_not_cost_the_last_score_file(tool, command):
    before = Path("poor").read_bytes()
    assert "poor holds scores" in tool(*command.split(), "good", "poor", status=1).stderr
    assert Path("poor").read_bytes() == before
    for _ in range(2):
        tool(*command.split(), "good", "out")


@pytest.mark.parametrize(
    ("command", "spared"),
    [
        ("make-report --replicates=20 --trials=trials good trials", "trials"),
        ("make-report --replicates=20 --trials=trials --table=./good good out", "good"),
        ("make-report --replicates=20 --trials=trials a=good b=poor", "poor"),
        ("select-scores trials good trials", "trials"),
    ],
)
def test_an_output_never_replaces_an_input(tool, command, spared):
    files, before = set(Path().iterdir()), Path(spared).read_bytes()
    assert "left alone" in tool(*command.split(), status=1).stderr
    assert Path(spared).read_bytes() == before and set(Path().iterdir()) == files
