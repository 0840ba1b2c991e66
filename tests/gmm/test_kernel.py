"""The kernel against float64 densities from SciPy, for each way of tiling its products."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from lidtools.errors import InputError
from lidtools.gmm import kernel as kernel_module
from lidtools.gmm.device import open_device
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm


def make_case(seed, num_gauss, dim, length, spread=1.0, origin=0.0):
    rng = np.random.default_rng(seed)
    means = origin + spread * rng.normal(size=(num_gauss, dim))
    gmm = DiagGmm(rng.dirichlet(np.full(num_gauss, 3.0)), means, rng.uniform(0.3, 2, (num_gauss, dim)))
    frames = (means[rng.integers(num_gauss, size=length)] + rng.normal(size=(length, dim))).astype(np.float32)
    return gmm, frames


def densities(gmm, frames):
    return np.log(gmm.weights) + norm.logpdf(frames[:, None], gmm.means, np.sqrt(gmm.variances)).sum(axis=2)


def powers(frames):
    return np.column_stack([np.ones(len(frames)), frames, frames.astype(float) ** 2])


def has_gpu():
    try:
        open_device("cuda")
    except InputError:
        return False
    return True


@pytest.fixture(params=["tiled", "whole", "cuda"])
def build(request, monkeypatch):
    if request.param != "cuda":
        device = open_device("cpu")._replace(block=16, tile=8 if request.param == "tiled" else None)
    elif has_gpu():
        device = open_device("cuda")._replace(block=16)
    else:
        pytest.skip("needs an NVIDIA GPU and CuPy")
    monkeypatch.setattr(kernel_module, "open_device", lambda name: device)
    return Kernel


cases = st.builds(make_case, st.integers(0, 99), st.integers(1, 70), st.integers(1, 9), st.integers(1, 40))


@given(cases)
def test_likelihoods_and_posteriors(build, case):
    gmm, frames = case
    kernel, expected = build(gmm), densities(gmm, frames)
    np.testing.assert_allclose(kernel.log_likelihoods(frames), expected, atol=1e-4)
    np.testing.assert_allclose(kernel.frame_likes(frames), logsumexp(expected, axis=1), atol=1e-4)
    np.testing.assert_allclose(kernel.posteriors(frames), softmax(expected, axis=1), atol=1e-5)


@given(cases, st.integers(1, 80))
def test_selection_holds_the_best_gaussians_in_order(build, case, n):
    gmm, frames = case
    best, likes = build(gmm).select(frames, n)
    expected = densities(gmm, frames)
    np.testing.assert_allclose(likes, -np.sort(-expected, axis=1)[:, :n], atol=1e-4)
    np.testing.assert_allclose(np.take_along_axis(expected, best, axis=1), likes, atol=1e-4)
    assert all(len(set(row)) == len(row) for row in best)


@pytest.mark.parametrize("order", [0, 1, 2])
@pytest.mark.parametrize("origin", [0, 1000])
def test_weighted_sums_of_a_long_utterance(build, order, origin):
    gmm, frames = make_case(0, 21, 5, 1100, origin=origin)
    weights = np.random.default_rng(1).uniform(0, 2, len(frames)).astype(np.float32)
    sums, total = build(gmm).accumulate(frames, order, weights)
    expected = densities(gmm, frames)
    naive = (softmax(expected, axis=1) * weights[:, None]).T @ powers(frames)[:, : 1 + 5 * order]
    np.testing.assert_allclose(sums, naive, rtol=1e-5, atol=1e-3)
    assert total == pytest.approx(weights @ logsumexp(expected, axis=1), rel=1e-6)


def test_frames_beyond_the_range_of_exp(build):
    gmm, frames = make_case(0, 20, 30, 50, spread=3)
    variances = gmm.variances.copy()
    variances[0] = 0.003
    gmm = DiagGmm(np.r_[0.001, gmm.weights[1:]], gmm.means, variances)
    frames[3], frames[7], frames[20] = gmm.means[0], 40, -300
    expected = densities(gmm, frames)
    np.testing.assert_allclose(build(gmm).frame_likes(frames), logsumexp(expected, axis=1), rtol=1e-4)
    np.testing.assert_allclose(build(gmm).posteriors(frames), softmax(expected, axis=1), atol=1e-4)


def test_a_ragged_selection_limits_every_result(build):
    gmm, frames = make_case(0, 20, 3, 40)
    rng = np.random.default_rng(2)
    selection = np.array([rng.permutation(20)[:4] for _ in frames], np.int32)
    selection[::3, 2:] = -1
    allowed = (selection[:, :, None] == np.arange(20)).any(axis=1)
    expected, kernel = np.where(allowed, densities(gmm, frames), -np.inf), build(gmm)
    np.testing.assert_allclose(kernel.frame_likes(frames, selection), logsumexp(expected, axis=1), atol=1e-4)
    sums, _ = kernel.accumulate(frames, 2, selection=selection)
    np.testing.assert_allclose(sums, softmax(expected, axis=1).T @ powers(frames), atol=1e-4)
    ranked = np.argsort(-expected, axis=1)[:, :3]
    ranked[::3, 2] = -1
    np.testing.assert_array_equal(kernel.select(frames, 3, selection)[0], ranked)


def test_equal_gaussians_are_each_selected_once(build):
    gmm = DiagGmm(np.full(33, 1 / 33), np.zeros((33, 2)), np.ones((33, 2)))
    best, _ = build(gmm).select(np.zeros((3, 2)), 7)
    assert all(len(set(row)) == 7 and 0 <= row.min() <= row.max() < 33 for row in best)


@pytest.mark.parametrize(
    ("frames", "message"),
    [(np.zeros((2, 4)), "dimension 3"), (np.full((2, 3), 1e20), "below 1e"), (np.full((2, 3), np.nan), "found nan")],
)
def test_unusable_frames_are_refused(frames, message):
    with pytest.raises(InputError, match=message):
        Kernel(make_case(0, 4, 3, 1)[0]).frame_likes(frames)
