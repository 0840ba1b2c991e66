"""MAP adaptation and eq. 5 and 6, against the formulas written out frame by frame."""

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from lidtools.errors import InputError, NothingToDoError
from lidtools.gmm.adapt import map_means
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.llr import FrameLlr, StatsLlr
from lidtools.gmm.model import DiagGmm
from lidtools.gmm.stats import compute_stats, sum_stats

RNG = np.random.default_rng(0)
UBM = DiagGmm(RNG.dirichlet(np.ones(12)), 50 + RNG.normal(size=(12, 4)), RNG.uniform(0.5, 2, (12, 4)))
MODELS = (UBM.means + 0.4 * RNG.normal(size=(90, 12, 4))).astype(np.float32)
FRAMES = RNG.normal(50, 1.5, (700, 4)).astype(np.float32)
STATS = compute_stats(Kernel(UBM), FRAMES)


def densities(means):
    return np.log(UBM.weights) + norm.logpdf(FRAMES[:, None], means, np.sqrt(UBM.variances)).sum(axis=2)


@pytest.mark.parametrize("relevance", [0, 16])
def test_map_interpolates_between_the_data_and_the_ubm(relevance):
    posteriors = softmax(densities(UBM.means), axis=1)
    counts = posteriors.sum(axis=0)[:, None]
    share = counts / (counts + relevance)
    expected = share * (posteriors.T @ FRAMES / counts) + (1 - share) * UBM.means
    np.testing.assert_allclose(map_means(UBM, STATS, relevance), expected, atol=1e-4)


def test_an_unseen_gaussian_keeps_its_mean():
    stats = STATS.copy()
    stats[2] = 0
    np.testing.assert_allclose(map_means(UBM, stats, relevance=0)[2], UBM.means[2], rtol=1e-6)


def test_statistics_add():
    parts = [compute_stats(Kernel(UBM), part) for part in np.split(FRAMES, [1, 300])]
    np.testing.assert_allclose(sum_stats(parts), STATS, rtol=1e-5)


@pytest.mark.parametrize("top_n", [0, 1, 5, 12, 99])
@pytest.mark.parametrize("subset", [None, [7], [8, 2], list(range(89, 40, -1))])
def test_equation_5(top_n, subset):
    base = densities(UBM.means)
    kept = base >= np.sort(base, axis=1)[:, [-min(top_n, 12)]]
    scores = FrameLlr(UBM, MODELS, top_n)(FRAMES, subset and np.array(subset))
    models = MODELS[subset] if subset else MODELS
    assert len(scores) == len(models)
    for index in (0, -1):
        ratios = logsumexp(densities(models[index]), axis=1, b=kept) - logsumexp(base, axis=1, b=kept)
        assert scores[index] == pytest.approx(ratios.mean(), abs=2e-5)


def test_equation_6_is_the_expected_ratio_and_a_lower_bound():
    base, scores = densities(UBM.means), StatsLlr(UBM, MODELS)(STATS[None])[:, 0]
    expected = [(softmax(base, axis=1) * (densities(means) - base)).sum(axis=1).mean() for means in MODELS[:5]]
    np.testing.assert_allclose(scores[:5], expected, atol=2e-5)
    assert (scores < FrameLlr(UBM, MODELS, top_n=0)(FRAMES)).all()


def test_features_are_not_taken_for_statistics():
    with pytest.raises(InputError, match=r"statistics of shape \(12, 5\)"):
        map_means(UBM, FRAMES)
    with pytest.raises(InputError, match="negative"):
        map_means(UBM, -STATS)
    with pytest.raises(NothingToDoError):
        map_means(UBM, 0 * STATS)
