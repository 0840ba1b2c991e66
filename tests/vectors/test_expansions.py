from itertools import combinations_with_replacement

import numpy as np
import pytest

from lidtools.errors import InputError, NothingToDoError
from lidtools.gmm.model import DiagGmm
from lidtools.vectors.expansion_options import GldsOptions, MllrOptions
from lidtools.vectors.glds import glds_vector
from lidtools.vectors.mllr import MllrExpansion, regression_classes


@pytest.mark.parametrize("degree", [2, 3, 4])
@pytest.mark.parametrize("squared", [False, True])
def test_glds_averages_every_monomial(degree, squared):
    frames = np.random.default_rng(0).normal(size=(700, 4))
    terms = [term for order in range(degree + 1) for term in combinations_with_replacement(range(4), order)]
    expected = [(frames[:, list(term)].prod(axis=1) ** (1 + squared)).mean() for term in terms]
    np.testing.assert_allclose(glds_vector(frames, GldsOptions(degree, squared)), expected, rtol=1e-4, atol=1e-5)


def test_glds_size_and_limits():
    assert len(glds_vector(np.ones((1, 36)), GldsOptions())) == 9139
    with pytest.raises(NothingToDoError):
        glds_vector(np.ones((0, 3)), GldsOptions())
    with pytest.raises(InputError, match="the limit is"):
        glds_vector(np.ones((1, 1000)), GldsOptions())


@pytest.fixture
def ubm():
    rng = np.random.default_rng(1)
    means = rng.normal(size=(40, 3))
    means[::2, 0] += 12
    return DiagGmm(np.full(40, 1 / 40), means, rng.uniform(0.5, 2, (40, 3)))


def test_regression_classes_follow_the_clusters(ubm):
    assert [list(members) for members in regression_classes(ubm, 2)] == [list(range(0, 40, 2)), list(range(1, 40, 2))]
    with pytest.raises(InputError, match="40 Gaussians"):
        regression_classes(ubm, 41)


def stats_of(means, counts):
    return np.column_stack([counts, counts[:, None] * means])


def test_mllr_recovers_a_planted_transform_per_class(ubm):
    planted = np.random.default_rng(2).normal(size=(2, 3, 4)) * 0.2
    extended = np.column_stack([np.ones(40), ubm.means])
    means = ubm.means + np.einsum("cdj,cj->cd", planted[np.arange(40) % 2], extended)
    found = MllrExpansion(ubm, MllrOptions(2, 1e-6))(stats_of(means, np.linspace(5, 50, 40)))
    np.testing.assert_allclose(found, planted.ravel(), atol=1e-3)


def test_mllr_is_weighted_least_squares_for_each_class_of_frames(ubm):
    rng = np.random.default_rng(3)
    means, counts = ubm.means + rng.normal(size=(40, 3)), rng.uniform(1, 30, 40)
    stacked = np.vstack([stats_of(means, counts), np.zeros((40, 4))])
    seen, unseen = MllrExpansion(ubm, MllrOptions(prior_frames=1e-6))(stacked).reshape(2, 3, 4)
    for row in range(3):
        root = np.sqrt(counts / ubm.variances[:, row])
        design = np.column_stack([np.ones(40), ubm.means]) * root[:, None]
        np.testing.assert_allclose(seen[row], np.linalg.lstsq(design, (means - ubm.means)[:, row] * root)[0], atol=1e-4)
    assert not unseen.any()


def test_mllr_refuses_features(ubm):
    with pytest.raises(InputError, match="statistics of 40 x 4"):
        MllrExpansion(ubm, MllrOptions())(np.ones((80, 3)))
