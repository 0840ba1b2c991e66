"""The eigen-solver, NAP, WCCN and WCCN-LLR, against dense matrices."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lidtools.errors import InputError
from lidtools.gmm.llr import StatsLlr
from lidtools.gmm.model import DiagGmm
from lidtools.subspace import within_class
from lidtools.subspace.nap import estimate_nap
from lidtools.subspace.options import SubspaceOptions, WccnOptions
from lidtools.subspace.wccn import Wccn, estimate_wccn
from lidtools.subspace.wccn_llr import WccnLlr, WccnSubspace, estimate_subspace
from lidtools.subspace.within_class import Directions, within_class_directions


def sessions(count, dim, classes=3, seed=0):
    rng, labels = np.random.default_rng(seed), np.arange(count) % classes
    nuisance = rng.normal(size=(count, 4)) * [3, 2, 1.5, 1] @ rng.normal(size=(4, dim))
    return 5 * rng.normal(size=(classes, dim))[labels] + nuisance + rng.normal(size=(count, dim)), labels.tolist()


def dense_covariance(vectors, labels):
    same = np.equal.outer(labels, labels)
    deviations = vectors - same @ vectors / same.sum(axis=1, keepdims=True)
    return deviations.T @ deviations / len(vectors)


def top_eigenpairs(matrix, rank):
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:rank], vectors[:, ::-1][:, :rank]


def dense_wccn(vectors, labels, rank, power):
    """Return D^-1/2 and R^power of eq. 16 to 18."""
    covariance = dense_covariance(vectors, labels)
    scale = np.diag(np.diag(covariance) ** -0.5)
    values, basis = top_eigenpairs(scale @ covariance @ scale, rank)
    return scale, basis @ np.diag(values**power) @ basis.T + np.eye(len(scale)) - basis @ basis.T


@pytest.mark.parametrize("shape", [(30, 100), (100, 30), (400, 450), (450, 400)])
def test_directions_equal_the_dense_eigenvectors(shape, monkeypatch):
    monkeypatch.setattr(within_class, "EXACT_LIMIT", 0)  # The two larger shapes then take the Krylov solver.
    vectors, labels = sessions(*shape)
    values, basis = top_eigenpairs(dense_covariance(vectors, labels), 4)
    found = within_class_directions(vectors, labels, 4)
    np.testing.assert_allclose(found.eigenvalues, values, rtol=1e-4)
    np.testing.assert_allclose(np.abs(found.basis @ basis), np.eye(4), atol=1e-4)


def test_the_krylov_solver_finds_no_more_directions_than_there_are(monkeypatch):
    monkeypatch.setattr(within_class, "EXACT_LIMIT", 0)
    rng = np.random.default_rng(0)
    assert within_class_directions(rng.normal(size=(400, 2)) @ rng.normal(size=(2, 500)), [0] * 400, 5).rank == 2


@given(st.integers(1, 12), st.integers(1, 12), st.integers(1, 5), st.integers(0, 15))
def test_the_rank_is_what_the_data_holds(count, dim, classes, rank):
    vectors, labels = sessions(count, dim, classes)
    original, held = vectors.astype(np.float32), min(dim, count - len(set(labels)))
    spectrum, _ = top_eigenpairs(dense_covariance(vectors, labels), held)
    assume((spectrum > 1e-4 * spectrum[:1]).all())  # By chance, a direction can be too faint for float32.
    for model in (
        estimate_nap(original, labels, SubspaceOptions(rank)),
        estimate_wccn(original, labels, WccnOptions(rank)),
    ):
        assert model.rank == min(rank, held)
        np.testing.assert_allclose(model.directions.basis @ model.directions.basis.T, np.eye(model.rank), atol=2e-3)
        assert np.isfinite(model.apply(original)).all()
    np.testing.assert_array_equal(original, vectors.astype(np.float32))


def test_repeated_sessions_give_the_identity():
    vectors = np.repeat(sessions(3, 8)[0], 3, axis=0)
    wccn = estimate_wccn(vectors, [0, 0, 0, 1, 1, 1, 2, 2, 2], WccnOptions())
    assert wccn.rank == 0
    np.testing.assert_array_equal(wccn.apply(vectors), vectors)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("estimate", [estimate_nap, estimate_wccn])
def test_magnitudes_that_float32_cannot_square(estimate):
    vectors, labels = sessions(9, 12)
    with pytest.raises(InputError, match="rescale"):
        estimate(1e30 * vectors, labels, WccnOptions())
    assert estimate(1e-25 * vectors, labels, WccnOptions()).rank == 0


def test_nap_is_equation_2_at_any_lower_rank():
    vectors, labels = sessions(30, 50)
    _, basis = top_eigenpairs(dense_covariance(vectors, labels), 3)
    nap = estimate_nap(vectors, labels, SubspaceOptions(rank=10)).truncated(3)
    np.testing.assert_allclose(nap.apply(vectors), vectors @ (np.eye(50) - basis @ basis.T), atol=1e-4)


def test_wccn_is_equation_17():
    vectors, labels = sessions(30, 50)
    scale, root = dense_wccn(vectors, labels, 4, power=-0.5)
    wccn = estimate_wccn(vectors, labels, WccnOptions(rank=4, smoothing=0))
    np.testing.assert_allclose(wccn.apply(vectors), vectors @ scale @ root, atol=1e-4)


def test_smoothing_bounds_the_gain_of_a_dimension_that_barely_varied():
    vectors = np.array([[1, 1e-4], [-1, -1e-4]])
    scale = estimate_wccn(vectors, [0, 0], WccnOptions()).scale
    np.testing.assert_allclose(scale**-2, [2 / 3, 1 / 3], rtol=1e-5)


class TestWccnLlr:
    rng = np.random.default_rng(0)
    ubm = DiagGmm(np.full(6, 1 / 6), rng.normal(size=(6, 4)), rng.uniform(0.5, 2, (6, 4)))
    models = ubm.means + 0.3 * rng.normal(size=(70, 6, 4))
    counts = rng.gamma(2, 20, (20, 6, 1))
    counts[0, 2] = 0
    data_means = ubm.means + 0.1 * sessions(20, 24)[0].reshape(20, 6, 4)
    stats = np.concatenate([counts, counts * data_means], axis=2)
    labels = (0, 1) * 10

    def normalised(self, means, test):
        """Return Sigma^-1/2 (means - mu^u), with the test's counts per frame in eq. 12."""
        shares = self.counts[test] / self.counts[test].sum()
        return (np.sqrt(shares / self.ubm.variances) * (means - self.ubm.means)).ravel()

    @pytest.mark.parametrize("rank", [0, 1, 5])
    def test_equals_half_of_a_dense_equation_19(self, rank):
        m = np.array([self.normalised(means, test) for test, means in enumerate(self.data_means)])
        scale, inverse = dense_wccn(m, self.labels, rank, power=-1)
        expected = np.empty((70, 20))
        for model, test in np.ndindex(70, 20):
            mu = self.normalised(self.models[model], test)
            expected[model, test] = 0.5 * (scale @ (2 * m[test] - mu)) @ inverse @ (scale @ mu)
        subspace = estimate_subspace(self.ubm, zip(self.labels, self.stats, strict=True), WccnOptions(8, smoothing=0))
        scores = WccnLlr(self.ubm, subspace.truncated(rank), self.models)(self.stats)
        np.testing.assert_allclose(scores, expected, atol=1e-4)

    def test_equals_equation_6_with_the_identity(self):
        identity = WccnSubspace(Wccn(np.ones(24), Directions(np.zeros((0, 24)), np.zeros(0))))
        scores = WccnLlr(self.ubm, identity, self.models)(self.stats)
        np.testing.assert_allclose(scores, StatsLlr(self.ubm, self.models)(self.stats), atol=1e-7)


def test_estimation_holds_little_more_than_one_copy_of_the_sessions():
    rng, ubm = np.random.default_rng(0), DiagGmm(np.full(256, 1 / 256), np.zeros((256, 40)), np.ones((256, 40)))
    stream = ((index % 5, rng.random((256, 41), np.float32)) for index in range(300))
    tracemalloc.start()
    estimate_subspace(ubm, stream, WccnOptions(rank=8))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.4 * 300 * 256 * 40 * 4
