import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from lidtools.errors import InputError
from lidtools.gmm.em import Accumulators, Utterance, accumulate, sample_frames, split, train_ubm, update
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm
from lidtools.gmm.options import UbmOptions, UpdateOptions

TRUTH = DiagGmm([0.5, 0.3, 0.2], [[-4, 0], [0, 3], [5, -1]], [[1, 0.5], [0.3, 1], [2, 0.2]])


def draw(length):
    rng = np.random.default_rng(0)
    which = rng.choice(3, length, p=TRUTH.weights)
    return rng.normal(TRUTH.means[which], np.sqrt(TRUTH.variances[which])).astype(np.float32)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("threads", [1, 3])
def test_one_iteration_equals_scikit_learns(threads):
    frames, start = draw(20_000), DiagGmm(np.full(3, 1 / 3), TRUTH.means / 2, np.full((3, 2), 4.0))
    utterances = map(Utterance, np.split(frames, [0, 5, 9000, 9000, 19_999]))
    accs, total = accumulate(Kernel(start), utterances, threads=threads)
    ours = update(start, accs, UpdateOptions())
    initial = {"weights_init": start.weights, "means_init": start.means, "precisions_init": 1 / start.variances}
    theirs = GaussianMixture(3, covariance_type="diag", max_iter=1, reg_covar=0, **initial).fit(frames.astype(float))
    assert total / len(frames) == pytest.approx(theirs.lower_bound_, abs=1e-5)
    np.testing.assert_allclose(ours.weights, theirs.weights_, rtol=1e-5)
    np.testing.assert_allclose(ours.means, theirs.means_, atol=1e-4)
    np.testing.assert_allclose(ours.variances, theirs.covariances_, rtol=1e-4)


def test_training_recovers_the_generating_mixture():
    gmm = train_ubm(draw(20_000), UbmOptions(num_gauss=3, num_gauss_init=1, num_iters=30))
    order = np.argsort(gmm.means[:, 0])
    np.testing.assert_allclose(gmm.weights[order], TRUTH.weights, atol=0.02)
    np.testing.assert_allclose(gmm.means[order], TRUTH.means, atol=0.1)
    np.testing.assert_allclose(gmm.variances[order], TRUTH.variances, rtol=0.1)


@pytest.mark.parametrize("num_iters", [1, 2, 5])
def test_training_reaches_2048_gaussians_whatever_the_threads(num_iters):
    options = UbmOptions(num_gauss=2048, num_gauss_init=3, num_iters=num_iters)
    first, second = (train_ubm(draw(9000), options, threads=threads) for threads in (1, 2))
    assert first.num_gauss == 2048
    assert first.weights.sum() == pytest.approx(1)
    np.testing.assert_array_equal(first.means, second.means)


def test_constant_frames_give_the_variance_floor():
    gmm = train_ubm(np.full((500, 3), 7, np.float32), UbmOptions(num_gauss=4, num_iters=4))
    np.testing.assert_allclose(gmm.means, 7)
    np.testing.assert_allclose(gmm.variances, UpdateOptions.min_variance)


def test_too_few_frames_are_refused():
    with pytest.raises(InputError, match="at least 1000 frames for 100 Gaussians, found 999"):
        train_ubm(draw(999), UbmOptions())


def test_the_last_gaussian_is_never_removed():
    gmm = update(TRUTH, Accumulators(np.ones((3, 5)), 2), UpdateOptions())
    assert gmm.weights.tolist() == [1]
    assert gmm.means.tolist() == [[5, -1]]


def test_splitting_halves_the_heaviest_and_keeps_the_mean():
    gmm = split(TRUTH, 6, 0.1, np.random.default_rng(0))
    np.testing.assert_allclose(np.sort(gmm.weights), [0.125, 0.125, 0.15, 0.15, 0.2, 0.25])
    np.testing.assert_allclose(gmm.weights @ gmm.means, TRUTH.weights @ TRUTH.means)
    assert len(np.unique(gmm.means, axis=0)) == 6


def test_sampling_is_uniform_and_without_replacement():
    utterances = np.split(np.arange(50_000.0)[:, None], [0, 7, 3000, 3000, 40_000])
    kept = sample_frames(utterances, UbmOptions(num_frames=5000))[:, 0]
    assert len(set(kept)) == 5000
    np.testing.assert_allclose(np.histogram(kept, 5, (0, 50_000))[0], 1000, atol=100)
    np.testing.assert_array_equal(sample_frames(utterances, UbmOptions(num_frames=10**12)), np.vstack(utterances))
