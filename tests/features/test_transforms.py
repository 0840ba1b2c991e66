"""Each transform against its formula, written naively. The tools' tests compare with Kaldi."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import fft, linalg, signal, special

from lidtools.features.dynamics import shifted_deltas
from lidtools.features.lpcc import lp_cepstra
from lidtools.features.mfcc import mel_cepstra, mel_filters
from lidtools.features.normalise import rasta, warp_features
from lidtools.features.options import FrameOptions, MfccOptions, RastaOptions, SdcOptions, WarpOptions
from lidtools.features.resample import resample, resampled

quick = settings(max_examples=25, derandomize=True, deadline=None)


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


@pytest.mark.parametrize(("rate", "new_rate"), [(16000, 8000), (44100, 8000), (8000, 11025), (8001, 8000)])
def test_resampling_keeps_a_tone(rate, new_rate):
    result = resample(np.sin(2 * np.pi * 440 * np.arange(10 * rate) / rate), rate, new_rate)
    expected = np.sin(2 * np.pi * 440 * np.arange(10 * new_rate) / new_rate)
    np.testing.assert_allclose(result[50:-50], expected[50:-50], atol=2e-3)


@quick
@given(st.integers(0, 3000), st.integers(0, 3000), st.integers(0, 3000), st.sampled_from([4000, 11025, 48000]))
def test_a_slice_of_a_resampled_signal_is_that_of_the_whole(size, start, stop, rate):
    lazy = resampled(noise(size), rate, 8000)
    assert len(lazy[:]) == len(lazy) == -(-size * 8000 // rate)
    np.testing.assert_allclose(lazy[start:stop], lazy[:][start:stop], atol=1e-5)


@quick
@given(st.integers(1, 40), st.integers(1, 3), st.integers(1, 4), st.integers(1, 5), st.booleans())
def test_shifted_deltas(frames, d, p, k, static):
    feats, lags = noise(frames, 4), np.arange(-d, d + 1)
    rows = [
        [lags @ feats[np.clip(t + i * p + lags, 0, frames - 1), :3] / (lags @ lags) for i in range(k)]
        for t in range(frames)
    ]
    expected = np.hstack([feats[:, : 3 * static], np.reshape(rows, (frames, -1))])
    np.testing.assert_allclose(shifted_deltas(feats, SdcOptions(3, d, p, k, static)), expected, atol=1e-5)


@pytest.mark.parametrize("frames", [1, 3, 4, 5, 68, 69, 500])
def test_rasta(frames):
    feats = noise(frames, 3) + 5
    moving = signal.lfilter([0.2, 0.1, 0, -0.1, -0.2], 1, feats, axis=0)
    moving[:4] = 0
    np.testing.assert_allclose(rasta(feats, RastaOptions()), signal.lfilter([1], [1, -0.94], moving, axis=0), atol=1e-5)


@pytest.mark.parametrize(("frames", "window"), [(1, 301), (200, 301), (4500, 301), (50, 10), (5, 1)])
def test_feature_warping(frames, window):
    feats, width = noise(frames, 2).round(1), min(window, frames)
    starts = np.clip(np.arange(frames) - width // 2, 0, frames - width)
    below = np.array(
        [(feats[start : start + width] < row).sum(axis=0) for start, row in zip(starts, feats, strict=True)]
    )
    np.testing.assert_allclose(
        warp_features(feats, WarpOptions(window)), special.ndtri((below + 0.5) / width), atol=1e-6
    )


def test_lpcc_is_the_cepstrum_of_the_all_pole_spectrum():
    samples = 1000 * signal.lfilter([1], [1, -1.2, 0.8], noise(200))
    options = FrameOptions(8000, dither=0, preemphasis_coefficient=0, window_type="hamming", use_energy=False)
    frame = (samples - samples.mean()) * np.hamming(200)
    lags = np.correlate(frame, frame, "full")[199:212]
    predictor = np.r_[1, -linalg.solve_toeplitz(lags[:-1], lags[1:])]
    expected = np.fft.irfft(np.log(predictor @ lags / np.abs(np.fft.rfft(predictor, 4096)) ** 2))[:19]
    np.testing.assert_allclose(lp_cepstra(samples, "a", options, 12, 19).values, [expected], atol=1e-4)


@pytest.mark.parametrize("length", [400, 202, 450, 256])
def test_mfcc_at_any_fft_size(length):
    samples = 1000 * signal.lfilter([1], [1, -1.9, 0.95], noise(length))
    options = MfccOptions(
        frame_length=(length + 0.5) / 16,
        dither=0,
        preemphasis_coefficient=0,
        window_type="hanning",
        round_to_power_of_two=False,
        use_energy=False,
        cepstral_lifter=0,
    )
    power = np.abs(np.fft.rfft((samples - samples.mean()) * np.hanning(length))) ** 2
    expected = fft.dct(np.log(mel_filters(options, length) @ power), norm="ortho")[:13]
    np.testing.assert_allclose(mel_cepstra(samples, "a", options).values, [expected], atol=1e-4)
