import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import multivariate_normal
from sklearn.covariance import oas
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.svm import SVC

from lidtools.errors import InputError
from lidtools.gmm.model import DiagGmm
from lidtools.scores.metrics import Detection, eer
from lidtools.vectors.backend_options import PldaOptions, SvmOptions, VectorNormOptions
from lidtools.vectors.gsv import gsv_scale
from lidtools.vectors.norm import estimate_norm, unit_length
from lidtools.vectors.plda import PldaScorer, estimate_plda
from lidtools.vectors.svm import L2Kernel, train_svms


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(2, 70), st.integers(1, 5))
def test_rank_is_the_fraction_of_the_background_below(count, dim):
    rng = np.random.default_rng(count)
    background, vectors = rng.integers(0, 9, (count, dim)), rng.integers(-1, 11, (6, dim))
    found = estimate_norm(background, VectorNormOptions("rank")).apply(vectors)
    np.testing.assert_allclose(found, (background < vectors[:, None]).mean(axis=1), atol=1e-6)


def test_quantiles_stand_in_for_a_large_background(rng):
    background, vectors = rng.normal(size=(3000, 4)), rng.normal(size=(9, 4))
    found = estimate_norm(background, VectorNormOptions("rank", 100)).apply(vectors)
    np.testing.assert_allclose(found, (background < vectors[:, None]).mean(axis=1), atol=0.0051)


def test_linear_normalisations(rng):
    vectors = np.column_stack([rng.uniform(1, 5, 50), np.full(50, 0.1)])
    standard = estimate_norm(vectors, VectorNormOptions("standard")).apply(vectors)
    np.testing.assert_allclose([standard.mean(axis=0), standard.std(axis=0)], [[0, 0], [1, 0]], atol=1e-5)
    centred = estimate_norm(vectors, VectorNormOptions("centre")).apply(vectors)
    np.testing.assert_allclose(centred, vectors - vectors.mean(axis=0), atol=1e-5)
    scaled = estimate_norm(vectors**2, VectorNormOptions("glds")).apply(vectors)
    np.testing.assert_allclose((scaled**2).mean(axis=0), 1, atol=1e-5)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_compacted_svms_match_separately_trained_ones(rng, form):
    background, enrolment, tests = (rng.normal(size=(count, 30)).clip(0) for count in (60, 6, 8))
    models, excluded = {"a": [0, 1, 2], "b": [3], "c": [2, 4, 5]}, {"c": [0, 7]}
    svms = train_svms(form(background), form(enrolment), models, SvmOptions(2.0, 5.0), excluded=excluded)
    for scores, (name, rows) in zip(svms(form(tests)), models.items(), strict=True):
        negatives = np.delete(background, excluded.get(name, []), axis=0)
        machine = SVC(C=2 / background.var(axis=0).sum(), kernel="linear", class_weight={1: 5.0}, tol=1e-6)
        machine.fit(np.vstack([negatives, enrolment[rows]]), [0] * len(negatives) + [1] * len(rows))
        np.testing.assert_allclose(scores, machine.decision_function(tests), atol=5e-3)


def test_the_l2_kernel_is_the_sum_of_gaussian_overlaps(rng):
    ubm = DiagGmm([0.2, 0.3, 0.5], rng.normal(size=(3, 2)), rng.uniform(0.5, 2, (3, 2)))
    means = ubm.means + rng.normal(size=(20, 3, 2))
    vectors = (means * gsv_scale(ubm)).reshape(20, -1)
    gram = sum(
        weight**2 * multivariate_normal(cov=2 * np.eye(2)).pdf((means[:, None, c] - means[None, :, c]) / variance**0.5)
        for c, (weight, variance) in enumerate(zip(ubm.weights, ubm.variances, strict=True))
    )
    gram /= gram[0, 0]
    kernel = L2Kernel.of(ubm)
    np.testing.assert_allclose(kernel(vectors, vectors), gram, atol=1e-5)
    svms = train_svms(vectors[:14], vectors[14:16], {"a": [0, 1]}, SvmOptions(1.0, 1.0), kernel)
    machine = SVC(C=1 / (1 - gram[:14, :14].mean()), kernel="precomputed").fit(gram[:16, :16], np.arange(16) >= 14)
    np.testing.assert_allclose(svms(vectors[16:])[0], machine.decision_function(gram[16:, :16]), atol=5e-3)


def test_svms_refuse_what_cannot_be_separated(rng):
    with pytest.raises(InputError, match="only copies"):
        train_svms(np.ones((5, 3)), np.ones((1, 3)), {"a": [0]}, SvmOptions())
    with pytest.raises(InputError, match=r"a: .*own"):
        train_svms(np.eye(3), np.eye(3), {"a": [0]}, SvmOptions(), excluded={"a": [0, 1, 2]})


def planted_classes(rng, classes, psi):
    labels = np.repeat(np.arange(classes), rng.integers(1, 6, classes))
    latent = (rng.normal(size=(classes, len(psi))) * np.sqrt(psi))[labels] + rng.normal(size=(len(labels), len(psi)))
    return latent @ rng.normal(size=(len(psi), len(psi))) + 3, list(labels)


def test_plda_recovers_planted_variances(rng):
    vectors, labels = planted_classes(rng, 4000, [5, 2, 0.5])
    plda = estimate_plda(vectors, labels, PldaOptions(normalize_length=False, num_iters=30, smoothing=0))
    np.testing.assert_allclose(plda.psi, [5, 2, 0.5], rtol=0.1)


def test_plda_smoothing_is_scikit_learns_oas_and_spares_a_real_subspace(rng):
    vectors, labels = planted_classes(rng, 300, [5] * 4 + [0] * 16)
    raw, smooth = (estimate_plda(vectors, labels, PldaOptions(smoothing=share)).psi for share in (0, None))
    axes = np.diag(np.sqrt(raw * 300))
    share = oas(np.vstack([axes, np.zeros((280, 20))]), assume_centered=True)[1]
    assert share < 0.05
    np.testing.assert_allclose(smooth, raw + share * (raw.mean() - raw), rtol=1e-6)


def test_plda_scores_are_ratios_of_joint_gaussians(rng):
    vectors, labels = planted_classes(rng, 50, [5, 2, 0.5])
    plda = estimate_plda(vectors, labels, PldaOptions())

    def likelihood(rows):
        covariance = np.kron(np.ones((len(rows), len(rows))), np.diag(plda.psi)) + np.eye(rows.size)
        return multivariate_normal(cov=covariance).logpdf(plda.embed(rows).ravel())

    models, tests = [vectors[:1], vectors[5:8]], vectors[8:12]
    expected = [
        [likelihood(np.vstack([model, test])) - likelihood(model) - likelihood(test[None]) for test in tests]
        for model in models
    ]
    np.testing.assert_allclose(PldaScorer(plda, list(map(plda.embed, models)))(tests), expected, atol=1e-8)


def test_lda_finds_scikit_learns_direction(rng):
    labels = np.repeat(np.arange(30), 20)
    vectors = (rng.normal(size=(30, 4))[labels] * [3, 1, 1, 1] + rng.normal(size=(600, 4))) @ rng.normal(size=(4, 4))
    found = vectors @ estimate_plda(vectors, list(labels), PldaOptions(lda_dim=1)).projection
    expected = LinearDiscriminantAnalysis(n_components=1).fit_transform(vectors, labels)
    assert abs(np.corrcoef(found.T, expected.T)[0, 1]) > 0.9999


def test_plda_copes_with_fewer_vectors_than_dimensions(rng):
    vectors = rng.normal(size=(6, 20))
    plda = estimate_plda(vectors, "aabbcd", PldaOptions())
    assert np.isfinite(PldaScorer(plda, [plda.embed(vectors[:2])])(rng.normal(size=(3, 20)))).all()
    with pytest.raises(InputError, match="several vectors"):
        estimate_plda(vectors, "abcdef", PldaOptions())


@pytest.mark.parametrize("classes", [4, 13, 20])
def test_plda_from_about_as_many_vectors_as_dimensions_keeps_up_with_the_cosine(rng, classes):
    decay, rotation = np.exp(-np.arange(64) / 40), np.linalg.qr(rng.normal(size=(64, 64)))[0]

    def draw(count, sessions):
        return (rng.normal(size=(count, 1, 64)) + 1.3 * rng.normal(size=(count, sessions, 64))) * decay @ rotation

    training, (enrolled, tests) = draw(classes, 5).reshape(-1, 64), draw(200, 2).swapaxes(0, 1)
    plda = estimate_plda(training, list(np.repeat(range(classes), 5)), PldaOptions())
    same = np.eye(200, dtype=bool).ravel()
    found = Detection(PldaScorer(plda, plda.embed(enrolled)[:, None])(tests).ravel(), same)
    first, second = (unit_length(side - training.mean(axis=0)) for side in (enrolled, tests))
    assert found.eer() < eer((first @ second.T).ravel(), same) + 0.03
    assert found.cross_entropy() < 1


@pytest.mark.parametrize("distance", [2, 20])
def test_plda_on_two_classes_keeps_more_than_the_sign_of_their_one_direction(rng, distance):
    labels = np.repeat([0, 1], 100)
    vectors = rng.normal(size=(200, 5)) + distance * labels[:, None]
    plda = estimate_plda(vectors, list(labels), PldaOptions(lda_dim=4))
    first, second = PldaScorer(plda, [plda.embed(vectors[:100]), plda.embed(vectors[100:])])(vectors)
    assert np.corrcoef(second - first, vectors.sum(axis=1))[0, 1] > 0.99


def test_svms_ignore_a_shift_of_all_the_vectors(rng):
    sets, scores = [rng.normal(size=(count, 50)) for count in (80, 3, 10)], []
    for shift in (0, 100, 3000):
        background, enrolment, tests = ((vectors + shift).astype(np.float32) for vectors in sets)
        scores.append(train_svms(background, enrolment, {"a": [0], "b": [1, 2]}, SvmOptions())(tests))
    np.testing.assert_allclose(scores[1:], [scores[0]] * 2, atol=5e-3)
