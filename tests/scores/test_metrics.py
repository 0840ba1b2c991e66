import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lidtools.errors import InputError
from lidtools.scores.metrics import Detection, bayes_threshold, entropy
from lidtools.scores.options import CostOptions

SRE = CostOptions()
tied_scores = st.lists(st.integers(-4, 4), min_size=1, max_size=25)


def detection(targets, nontargets):
    return Detection(np.r_[targets, nontargets], np.arange(len(targets) + len(nontargets)) < len(targets))


def naive_roc(targets, nontargets):
    thresholds = [*sorted({*targets, *nontargets}), np.inf]
    return np.array([(np.mean(np.less(targets, t)), np.mean(np.greater_equal(nontargets, t))) for t in thresholds])


def test_published_figures_of_the_evalita_scores(shared):
    with gzip.open(shared / "reference/scores/ru.2009.table.gz", "rt") as table:
        rows = [line.split() for line in table][1:]
    result = Detection([float(row[8]) for row in rows], [row[10] == "TRUE" for row in rows])
    assert result.min_dcf(SRE) == pytest.approx(0.0345930624, abs=1e-10)
    assert result.actual_dcf(SRE) == pytest.approx(0.0358778718, abs=1e-10)
    assert f"{100 * result.kaldi_eer():.4g}" == "7.776"
    assert result.eer() == pytest.approx(0.07776, abs=1 / 15252)
    assert result.rocch_eer() == pytest.approx(0.0773851, abs=1e-7)
    assert result.cross_entropy() == pytest.approx(0.2898529, abs=1e-7)
    assert result.refinement() == pytest.approx(0.2713229, abs=1e-7)


@pytest.mark.parametrize(
    ("targets", "nontargets", "eer", "rocch_eer", "cllr", "min_cllr"),
    [  # all but the plain EER are llreval's
        ([1, 2, 3, 4], [-1, 0, 1.5, 2.5], 0.25, 0.25, 1.0448, 0.5),
        ([2, 3], [0, 1], 0, 0, 0.7870, 0),
        ([0] * 100, [0] * 100, 0.5, 0.5, 1, 1),
        ([0], [1], 1, 0.5, 1.4473, 1),
    ],
)
def test_small_cases(targets, nontargets, eer, rocch_eer, cllr, min_cllr):
    result = detection(targets, nontargets)
    found = result.eer(), result.rocch_eer(), result.cross_entropy(), result.refinement()
    assert found == pytest.approx((eer, rocch_eer, cllr, min_cllr), abs=1e-4)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(tied_scores, tied_scores)
def test_tied_scores_against_every_threshold(targets, nontargets):
    result, roc = detection(targets, nontargets), naive_roc(targets, nontargets)
    assert result.min_dcf(SRE) == pytest.approx((roc @ [0.1, 0.99]).min(), abs=1e-12)
    assert result.eer() == pytest.approx(np.interp(0, roc[:, 0] - roc[:, 1], roc[:, 0]), abs=1e-12)
    priors = np.linspace(0, 1, 2001)
    assert result.rocch_eer() == pytest.approx((roc @ [priors, 1 - priors]).min(axis=0).max(), abs=1e-3)
    assert -1e-12 <= result.refinement(0.2) <= min(result.cross_entropy(0.2), entropy(0.2)) + 1e-12


def test_costs_by_hand():
    result = detection([1, 3, 4, 5], [-1, 0, 2, 2.5, -3])
    assert bayes_threshold(SRE) == pytest.approx(np.log(9.9))
    assert result.actual_dcf(SRE) == pytest.approx(0.1 / 4 + 0.99 / 5)
    assert result.actual_dcf(SRE, threshold=3) == pytest.approx(0.1 / 2)
    assert result.min_dcf(CostOptions(normalize=True)) == pytest.approx(0.25)
    assert result.rel_chg(SRE) == pytest.approx((0.99 / 5) / 0.025)
    assert detection([3], [0]).rel_chg(SRE) == 0
    assert detection([1], [0]).rel_chg(SRE) == np.inf


def test_true_llrs_lose_nothing_to_calibration():
    generator = np.random.default_rng(0)
    llrs = generator.normal(4.5, 3, 20000), generator.normal(-4.5, 3, 20000)
    calibrated, shifted = detection(*llrs), detection(llrs[0] + 3, llrs[1] + 3)
    assert 0 < calibrated.calibration_loss(0.01) < 0.002 < shifted.calibration_loss(0.01)
    assert shifted.refinement(0.01) == pytest.approx(calibrated.refinement(0.01))
    assert entropy(0.01) == pytest.approx(0.081, abs=5e-4)
    assert detection([0], [0]).nce(0.01) == pytest.approx(0)


@pytest.mark.parametrize(("targets", "nontargets"), [([], [1.0]), ([1.0], []), ([np.nan], [1.0])])
def test_unusable_scores_are_refused(targets, nontargets):
    with pytest.raises(InputError, match="expected"):
        detection(targets, nontargets)
