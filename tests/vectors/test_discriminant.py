import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from sklearn.linear_model import Ridge

from lidtools.errors import InputError
from lidtools.features.chunks import chunks
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm
from lidtools.gmm.stats import compute_stats
from lidtools.vectors.discriminant import deal_sessions, held_out_scores, train_discriminants
from lidtools.vectors.discriminant_options import DiscriminantOptions, SoftenOptions
from lidtools.vectors.fisher import fisher_vector, soften

OPTIONS = DiscriminantOptions()


def classes(sizes, dim, offset=0.0):
    rng = np.random.default_rng(0)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    vectors = rng.normal(size=(len(sizes), dim))[truth] + rng.normal(size=(len(truth), dim)) * rng.uniform(0.5, 4, dim)
    return (vectors + offset).astype("f4"), truth, [f"c{index}" for index in truth]


@pytest.mark.parametrize(("size", "dim", "offset"), [(10, 200, 0), (300, 12, 0), (40, 30, 20)])
def test_balanced_classes_give_scikit_learns_ridge_regression(size, dim, offset):
    vectors, truth, labels = classes([size] * 3, dim, offset)
    (model,) = train_discriminants(vectors, labels, [np.ones(len(truth), bool)], OPTIONS)
    reference = Ridge(alpha=OPTIONS.ridge * vectors.var(axis=0).sum()).fit(vectors, np.eye(3)[truth] - 1 / 3)
    np.testing.assert_allclose(model(vectors).T, reference.predict(vectors), atol=5e-3)


def test_unbalanced_classes_follow_the_dense_formula():
    vectors, truth, labels = classes([5, 50, 20], 25)
    (model,) = train_discriminants(vectors, labels, [np.ones(len(truth), bool)], OPTIONS)
    means = np.stack([vectors[truth == index].mean(axis=0) for index in range(3)])
    centred = vectors - means.mean(axis=0)
    scatter = centred.T @ centred + OPTIONS.ridge * (centred**2).sum(axis=1).mean() * np.eye(25)
    weights = np.linalg.solve(scatter, (means - means.mean(axis=0)).T) * len(truth) / 3
    np.testing.assert_allclose(model(vectors).T, centred @ weights, atol=5e-3)


def test_a_subset_learns_nothing_from_the_rest():
    vectors, truth, labels = classes([12] * 3, 40)
    folds = deal_sessions(labels, range(len(labels)), 2)
    together = train_discriminants(vectors, labels, [folds != 0, folds != 1, truth > 0], OPTIONS)
    assert together[2].classes == ("c1", "c2")
    kept = folds != 0
    (alone,) = train_discriminants(vectors[kept], np.array(labels)[kept], [np.ones(kept.sum(), bool)], OPTIONS)
    scores = held_out_scores(together[:2], vectors, folds)
    np.testing.assert_allclose(scores[:, ~kept], alone(vectors[~kept]), atol=5e-3)


def test_one_class_one_point_or_a_huge_value_is_refused():
    everything = [np.ones(4, bool)]
    with pytest.raises(InputError, match="at least 2 classes"):
        train_discriminants(np.eye(4, dtype="f4"), ["a"] * 4, everything, OPTIONS)
    with pytest.raises(InputError, match="in size"):
        train_discriminants(np.eye(4, dtype="f4") * 1e20, list("aabb"), everything, OPTIONS)
    with pytest.raises(InputError, match="all the same"):
        train_discriminants(np.ones((4, 3), "f4"), list("aabb"), everything, OPTIONS)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 6)), min_size=1), st.integers(2, 5))
def test_folds_keep_sessions_whole_and_never_hold_out_a_whole_class(pairs, count):
    folds = deal_sessions(*zip(*pairs, strict=True), count)
    assert len(set(zip(pairs, folds, strict=True))) == len(set(pairs))
    assert folds.tolist() == deal_sessions(*zip(*pairs[::-1], strict=True), count).tolist()[::-1]
    for label, _ in pairs:
        own = {fold for (other, _), fold in zip(pairs, folds, strict=True) if other == label}
        assert own == {-1} or len(own) > 1


@pytest.fixture
def mixture():
    rng = np.random.default_rng(1)
    gmm = DiagGmm(rng.dirichlet([3] * 4), rng.normal(size=(4, 3)), rng.uniform(0.3, 2, (4, 3)))
    frames = rng.normal(size=(50, 3)).astype("f4")
    parts = zip(gmm.weights, gmm.means, gmm.variances, strict=True)
    return gmm, frames, np.stack([w * multivariate_normal(mean, var).pdf(frames) for w, mean, var in parts], axis=1)


def test_a_softened_mixture_has_the_posteriors_to_a_power(mixture):
    gmm, frames, densities = mixture
    found = Kernel(soften(gmm, SoftenOptions(exponent=0.3))).posteriors(frames)
    np.testing.assert_allclose(found, densities**0.3 / (densities**0.3).sum(axis=1, keepdims=True), atol=1e-5)


def test_fisher_vector_follows_the_formula(mixture):
    gmm, frames, densities = mixture
    posteriors, expected = densities / densities.sum(axis=1, keepdims=True), []
    for weight, mean, variance, share in zip(gmm.weights, gmm.means, gmm.variances, posteriors.T, strict=True):
        expected += [2 * (share.sum() ** 0.5 - (50 * weight) ** 0.5)]
        expected += list(share @ (frames - mean) / np.sqrt(variance * (share.sum() + 1)))
    found = fisher_vector(gmm, compute_stats(Kernel(gmm), frames))
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected), atol=1e-5)


@given(st.integers(1, 200), st.integers(1, 60))
def test_chunks_are_even_and_lose_nothing(count, length):
    parts = chunks(np.arange(count)[:, None], length)
    assert np.concatenate(parts).ravel().tolist() == list(range(count))
    sizes = [len(part) for part in parts]
    assert max(sizes) - min(sizes) <= 1 and 0 < min(sizes) <= 1.5 * length
