import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.stats import multivariate_normal

from lidtools.errors import InputError
from lidtools.gmm.model import DiagGmm
from lidtools.subspace.factor_options import IvectorOptions, LfaOptions, LfaScoreOptions
from lidtools.subspace.factors import FactorSpace, LoadingAccumulator, whiten_stats
from lidtools.subspace.ivector import IvectorExtractor, estimate_extractor, extract_ivectors
from lidtools.subspace.lfa import LfaScorer, SessionModel, enroll, estimate_lfa

C, D, R = 6, 4, 3


class World:
    """Sessions drawn from the session model itself, with dense versions of everything."""

    def __init__(self):
        self.rng = np.random.default_rng(0)
        self.ubm = DiagGmm(np.full(C, 1 / C), self.rng.normal(size=(C, D)), self.rng.uniform(0.5, 2, (C, D)))
        self.loadings = self.rng.normal(size=(C, D, R)) * [0.5, 0.35, 0.25]
        self.dense = self.loadings.reshape(C * D, R)
        self.model = SessionModel(self.loadings, 8.0)

    def sessions(self, count, offset=0.0):
        counts = self.rng.uniform(5, 60, (count, C, 1))
        shifts = np.einsum("cdr,hr->hcd", self.loadings, self.rng.normal(size=(count, R)))
        means = offset + shifts + self.rng.normal(size=(count, C, D)) / np.sqrt(counts)
        return np.concatenate([counts, counts * (self.ubm.means + means * np.sqrt(self.ubm.variances))], axis=2)

    def speaker(self):
        return self.rng.normal(size=(C, D)) / np.sqrt(8)

    def naive(self, stats):
        centred = (stats[:, 1:] - stats[:, :1] * self.ubm.means) / np.sqrt(self.ubm.variances)
        return np.diag(np.repeat(stats[:, 0], D)), centred.ravel()

    def posterior(self, stats):
        counts, first_order = self.naive(stats)
        covariance = np.linalg.inv(np.eye(R) + self.dense.T @ counts @ self.dense)
        return covariance @ self.dense.T @ first_order, covariance


@pytest.fixture
def world():
    return World()


@pytest.mark.parametrize("sessions", [1, 5])
def test_enrolment_is_the_joint_posterior_mode(world, sessions):
    stats = world.sessions(sessions, world.speaker())
    precision = np.diag(np.r_[np.full(C * D, 8.0), np.ones(sessions * R)])
    target = np.zeros(len(precision))
    for session, selector in zip(stats, np.eye(sessions), strict=True):
        counts, first_order = world.naive(session)
        design = np.hstack([np.eye(C * D), np.kron(selector, world.dense)])
        precision += design.T @ counts @ design
        target += design.T @ first_order
    offset = np.linalg.solve(precision, target)[: C * D].reshape(C, D)
    expected = world.ubm.means + offset * np.sqrt(world.ubm.variances)
    np.testing.assert_allclose(enroll(world.ubm, world.model, stats), expected, atol=2e-3)


@pytest.mark.parametrize("rank", [0, 2, 3])
def test_scores_match_dense_formulas(world, rank):
    offsets, tests = np.stack([world.speaker(), world.speaker()]), world.sessions(3)
    means = world.ubm.means + offsets * np.sqrt(world.ubm.variances)
    linear, integrated = (
        LfaScorer(world.ubm, world.model.truncated(rank), means, LfaScoreOptions(name))(tests)
        for name in ("linear", "integrated")
    )
    loadings = world.dense[:, :rank]
    for (model, test), _ in np.ndenumerate(linear):
        counts, first_order = world.naive(tests[test])
        offset, frames = offsets[model].ravel(), tests[test, :, 0].sum()
        covariance = np.linalg.inv(counts) + loadings @ loadings.T
        observed = np.linalg.solve(counts, first_order)
        density = multivariate_normal(cov=covariance).logpdf
        assert integrated[model, test] == pytest.approx((density(observed - offset) - density(observed)) / frames, 1e-3)
        assert linear[model, test] == pytest.approx(offset @ np.linalg.solve(covariance, observed) / frames, 1e-3)


def test_an_em_step_matches_the_dense_one(world):
    stats = world.sessions(20)
    accumulator = LoadingAccumulator(FactorSpace(world.loadings))
    for block in np.split(stats, 2):
        accumulator.add(*whiten_stats(world.ubm, block))
    means, covariances = map(np.array, zip(*map(world.posterior, stats), strict=True))
    moments = covariances + means[:, :, None] * means[:, None, :]
    cross = (np.array([world.naive(session)[1] for session in stats]).T @ means).reshape(C, D, R)
    expected = cross @ np.linalg.inv(np.einsum("hc,hij->cij", stats[:, :, 0], moments))
    np.testing.assert_allclose(accumulator.estimate(), expected @ np.linalg.cholesky(moments.mean(axis=0)), atol=1e-3)


@pytest.mark.parametrize("iterations", [0, 3])
def test_a_planted_session_subspace_is_recovered(world, iterations):
    stats = np.concatenate([world.sessions(10, world.speaker()) for _ in range(40)])
    model = estimate_lfa(world.ubm, stats, list(np.repeat(range(40), 10)), LfaOptions(R, iterations, 8.0))
    found = model.loadings.reshape(C * D, R)
    assert np.degrees(subspace_angles(found, world.dense)).max() < 6
    assert np.linalg.norm(found) == pytest.approx(np.linalg.norm(world.dense), rel=0.1 if iterations else 0.35)


@pytest.mark.parametrize(("labels", "rank"), [("aabc", 1), ("abcd", 0)])
def test_the_rank_falls_to_what_the_data_holds(world, labels, rank):
    stats = world.sessions(4)
    model = estimate_lfa(world.ubm, stats, labels, LfaOptions())
    assert model.rank == rank
    assert np.isfinite(enroll(world.ubm, model, stats)).all()


def test_ivectors_are_the_dense_posterior_means(world):
    stats = world.sessions(200)
    found = extract_ivectors(world.ubm, IvectorExtractor(world.loadings), stats)
    np.testing.assert_allclose(found, [world.posterior(session)[0] for session in stats], atol=1e-4)


def test_planted_total_variability_is_recovered(world):
    found = estimate_extractor(world.ubm, world.sessions(1500), IvectorOptions(R)).loadings.reshape(C * D, R)
    expected = world.dense @ world.dense.T
    assert np.linalg.norm(found @ found.T - expected) < 0.1 * np.linalg.norm(expected)


def test_statistics_of_another_ubm_are_refused(world):
    with pytest.raises(InputError, match=r"shape \(6, 5\)"):
        enroll(world.ubm, world.model, np.ones((1, C + 1, D + 1)))
