"""The Kaldi-named GMM tools beside Kaldi's own."""

import re

import kaldiio
import numpy as np
import pytest

from lidtools.cli.tool import Tool
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm
from lidtools.io.gmm import SELECTION, read_accumulators, read_gmm, write_gmm
from lidtools.io.tables import read_table, write_table

TOOLS = ["init-from-feats", "acc-stats", "sum-accs", "est", "info", "get-frame-likes"]


@pytest.fixture(autouse=True)
def data(tmp_path):
    """Features far from the origin, and a rough model whose last Gaussian starves."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(40, 10)) * 3 + np.r_[20, np.zeros(9)]
    feats = {
        f"u{i}": rng.normal(centres[rng.integers(39, size=n)], 2).astype("f") for i, n in enumerate([900, 1, 5000])
    }
    weights = {key: rng.choice([0, 0.5, 1, 2], len(frames)).astype("f") for key, frames in feats.items()}
    kaldiio.save_ark(str(tmp_path / "feats"), feats)
    kaldiio.save_ark(str(tmp_path / "weights"), {"u0": weights["u0"], "u2": weights["u2"]})
    centres[-1] += 4
    write_gmm(str(tmp_path / "0.mdl"), DiagGmm(np.full(40, 1 / 40), centres + 0.3, rng.uniform(3, 6, (40, 10))))
    return np.vstack(list(feats.values()))


@pytest.fixture
def both(tool, kaldi):
    """Run a command as ours and as Kaldi's, with @ standing for "ours" or "kaldi"."""

    def run(command):
        return tool(*command.replace("@", "ours").split()), kaldi(command.replace("@", "kaldi"))

    return run


@pytest.fixture
def gselect(kaldi, tmp_path):
    """Kaldi's five best Gaussians under another model, in descending order of index.

    Kaldi takes any n indices whose last is its first plus n - 1 for a consecutive run, and scores the wrong Gaussians.
    """
    kaldi("gmm-global-acc-stats 0.mdl ark:feats - | gmm-global-est 0.mdl - - | gmm-gselect --n=5 - ark:feats ark:best")
    with write_table(f"ark,t:{tmp_path}/gselect", SELECTION) as table:
        for key, rows in read_table(f"ark:{tmp_path}/best", SELECTION):
            table.write(key, -np.sort(-rows))


def assert_close(ours, theirs):
    """Within 1e-3 of each value, but for sums that cancel to far below their row's largest."""
    assert ours.shape == theirs.shape
    assert (np.abs(ours - theirs) <= 1e-3 * np.abs(theirs) + 1e-5 * np.abs(theirs).max(axis=-1, keepdims=True)).all()


def assert_same_model(ours, theirs):
    for name, values in vars(read_gmm(ours)).items():
        assert_close(values, getattr(read_gmm(theirs), name))


@pytest.mark.parametrize("name", ["gmm-gselect", *(f"gmm-global-{name}" for name in TOOLS)])
def test_every_option_of_kaldi_has_its_default(name, kaldi):
    help_text = kaldi(name, status=1).stderr.split("Standard options")[0]
    theirs = re.findall(r"^  --(\S+) +:.*?\(\w+, default = (\S+)\)$", help_text, re.MULTILINE | re.DOTALL)
    flags = Tool(name).flags
    assert theirs or name == "gmm-global-info"
    for option, default in theirs:
        flag = flags[option.replace("-", "_")]
        assert flag.default == flag.parse(default.strip('"'))


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--binary=false",
        "--update-flags=w",
        "--update-flags=m",
        "--update-flags=v",
        "--weights=ark:weights",
        "--gselect=ark:gselect",
        "--gselect=ark:gselect --weights=ark:weights",
    ],
)
def test_accumulators(both, gselect, flags):
    both(f"gmm-global-acc-stats {flags} 0.mdl ark:feats @.acc")
    assert_close(read_accumulators("ours.acc").sums, read_accumulators("kaldi.acc").sums)
    both("gmm-global-sum-accs @.sum ours.acc kaldi.acc")
    assert_close(read_accumulators("ours.sum").sums, read_accumulators("kaldi.sum").sums)


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--binary=false",
        "--min-variance=4",
        "--min-gaussian-occupancy=150",
        "--min-gaussian-weight=0.025",
        "--remove-low-count-gaussians=false --min-gaussian-weight=0.025",
        "--mix-up=90 --perturb-factor=0",
        *(f"--update-flags={letters}" for letters in ("m", "v", "w", "mv", "mw", "vw")),
    ],
)
def test_re_estimated_models(both, flags):
    both("gmm-global-acc-stats 0.mdl ark:feats @.acc")
    both(f"gmm-global-est {flags} 0.mdl @.acc @.mdl")
    assert_same_model("ours.mdl", "kaldi.mdl")


def test_the_logged_improvement(both):
    both("gmm-global-acc-stats 0.mdl ark:feats @.acc")
    logs = both("gmm-global-est --remove-low-count-gaussians=false 0.mdl @.acc @.mdl")
    ours, theirs = (float(re.search(r"improvement is (\S+)", result.stderr)[1]) for result in logs)
    assert ours == pytest.approx(theirs, abs=1e-3)


@pytest.mark.parametrize("binary", ["true", "false"])
@pytest.mark.parametrize("turns", [("lidtools", ""), ("", "lidtools")])
def test_models_and_accumulators_pass_both_ways_through_one_pipe(kaldi, tmp_path, binary, turns):
    def train(one, other, name):
        kaldi(
            f"{one} gmm-global-acc-stats --binary={binary} 0.mdl ark:feats - "
            f"| {other} gmm-global-sum-accs --binary={binary} - - "
            f"| {one} gmm-global-est --binary={binary} 0.mdl - - | tee {name} | {other} gmm-global-info - >{name}.info"
        )

    train(*turns, "mixed")
    train("", "", "plain")
    assert_same_model(str(tmp_path / "mixed"), str(tmp_path / "plain"))
    assert (tmp_path / "mixed.info").read_text() == (tmp_path / "plain.info").read_text()


@pytest.mark.parametrize("form", ["ark", "ark,t"])
@pytest.mark.parametrize("flags", ["--n=4", "--n=99", "--n=2 --gselect=ark:gselect", "--n=9 --gselect=ark:gselect"])
def test_gaussian_selection(both, kaldi, gselect, form, flags):
    both(f"gmm-gselect {flags} --write-likes=ark,t:@.likes 0.mdl ark:feats {form}:@")
    kaldi(f"copy-gselect ark:ours {form}:- | cmp - ours")
    ours, theirs = (np.vstack([rows for _, rows in read_table(f"ark:{name}", SELECTION)]) for name in ("ours", "kaldi"))
    assert ours.shape == theirs.shape
    assert (ours == theirs).mean() > 0.9995  # Gaussians that tie to rounding may swap.
    assert_close(*(np.loadtxt(f"{name}.likes", usecols=1) for name in ("ours", "kaldi")))


@pytest.mark.parametrize("flags", ["", "--gselect=ark:gselect"])
def test_frame_likelihoods(both, gselect, flags):
    both(f"gmm-global-get-frame-likes {flags} 0.mdl ark:feats ark:@")
    ours, theirs = (np.hstack([likes for _, likes in kaldiio.load_ark(name)]) for name in ("ours", "kaldi"))
    np.testing.assert_allclose(ours, theirs, atol=1e-3)
    both(f"gmm-global-get-frame-likes {flags} --average=true 0.mdl ark:feats ark,t:@")
    np.testing.assert_allclose(np.loadtxt("ours", usecols=1), np.loadtxt("kaldi", usecols=1), atol=1e-3)


@pytest.mark.parametrize("flags", ["--num-iters=4", "--num-iters=10 --num-gauss-init=8"])
def test_training_is_no_worse_than_kaldis(both, data, flags):
    both(f"gmm-global-init-from-feats --num-gauss=32 {flags} ark:feats @.mdl")
    ours, theirs = read_gmm("ours.mdl"), read_gmm("kaldi.mdl")
    assert ours.num_gauss == 32
    assert Kernel(ours).frame_likes(data).mean() >= Kernel(theirs).frame_likes(data).mean()
