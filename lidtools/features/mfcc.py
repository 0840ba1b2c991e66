"""Mel-frequency cepstra, equal to those of Kaldi's compute-mfcc-feats."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import UsageError
from lidtools.features.frames import EPSILON, Cepstra, analyse_frames, window_function
from lidtools.features.options import MfccOptions
from lidtools.features.signal import Signal


def _mel(hertz: Array) -> Array:
    return 1127 * np.log1p(hertz / 700)


def mel_filters(options: MfccOptions, fft_size: int) -> Array:
    """Return the triangular filters, with their corners moved by the VTLN warp: (num_mel_bins, fft_size // 2 + 1)."""
    nyquist = options.sample_frequency / 2
    low, high = options.low_freq, options.high_freq + (nyquist if options.high_freq <= 0 else 0)
    if not low < high <= nyquist:
        raise UsageError(f"expected --low-freq < --high-freq <= {nyquist:g} Hz, found {low:g} and {high:g}")
    mel_low, mel_high = _mel(np.array([low, high]))
    corners = np.linspace(mel_low, mel_high, options.num_mel_bins + 2)
    if (warp := options.vtln_warp) != 1:
        knee_high = options.vtln_high + (nyquist if options.vtln_high < 0 else 0)
        knees = np.array([options.vtln_low * max(1, warp), knee_high * min(1, warp)])
        if not low < options.vtln_low <= knees[0] < knees[1] <= knee_high < high:
            raise UsageError(
                f"expected --low-freq < --vtln-low < --vtln-high < --high-freq at warp {warp:g}, "
                f"found {low:g}, {options.vtln_low:g}, {knee_high:g} and {high:g}"
            )
        corners = _mel(np.interp(700 * np.expm1(corners / 1127), [low, *knees, high], [low, *knees / warp, high]))
    mel = _mel(np.arange(fft_size // 2 + 1) * options.sample_frequency / fft_size)
    left, centre, right = corners[:-2, None], corners[1:-1, None], corners[2:, None]
    filters = np.maximum(0, np.minimum((mel - left) / (centre - left), (right - mel) / (right - centre)))
    if not filters.any(axis=1).all():
        raise UsageError(f"--num-mel-bins={options.num_mel_bins} leaves a filter without any FFT bin: use fewer")
    return filters


@lru_cache(maxsize=64)
def _cosine_transform(options: MfccOptions) -> Array:
    """Return the liftered orthonormal DCT, and a last row that averages: (num_ceps + 1, num_mel_bins)."""
    bins, order = options.num_mel_bins, np.arange(options.num_ceps)[:, None]
    if options.num_ceps > bins:
        raise UsageError(f"--num-ceps must be at most --num-mel-bins ({bins}), not {options.num_ceps}")
    transform = math.sqrt(2 / bins) * np.cos(np.pi / bins * (np.arange(bins) + 0.5) * order)
    if not options.htk_compat:
        transform[0] /= math.sqrt(2)
    if lifter := options.cepstral_lifter:
        transform *= 1 + lifter / 2 * np.sin(np.pi * order / lifter)
    return np.vstack([transform, np.full(bins, 1 / bins)])


@dataclass(frozen=True)
class _MelAnalyser:
    """One Cooley-Tukey split of the DFT, N = M S, as two stacks of small matrix products.

    The first stack windows each of the S interleaved subsequences of a frame, and takes its M-point DFT as M real
    numbers. The second combines value r of them all into the bins r, r + M, r + 2 M... This costs a fraction of a
    dense DFT matrix and, unlike an FFT, runs at the speed of BLAS.
    """

    first: Array  # (S, M, ceil(length / S))
    second: Array  # (M / 2, 2 S, 2 S)
    filters: Array  # (filters, N / 2)
    cosines: Array  # (num_ceps + 1, filters)

    def __call__(self, block: Array) -> tuple[Array, Array]:
        stride, width = len(self.first), block.shape[1]
        partial = np.empty((self.first.shape[1], stride, width), np.float32)
        np.matmul(self.first, block.reshape(-1, stride, width).swapaxes(0, 1), out=partial.swapaxes(0, 1))
        spectrum = self.second @ partial.reshape(-1, 2 * stride, width)
        np.square(spectrum, out=spectrum)
        power = np.add(spectrum[:, :stride], spectrum[:, stride:], out=partial[: len(spectrum)])
        bands = self.filters @ power.reshape(-1, width)
        cepstra = self.cosines @ np.log(np.maximum(bands, EPSILON, out=bands), out=bands)
        return cepstra[:-1], cepstra[-1]


@lru_cache(maxsize=64)
def _analyser(options: MfccOptions) -> _MelAnalyser:
    size = 1 << (options.length - 1).bit_length() if options.round_to_power_of_two else options.length
    if size % 2:
        raise UsageError(f"--round-to-power-of-two=false needs an even number of samples in a frame, not {size}")
    stride = max(s for s in range(1, math.isqrt(size // 2) + 1) if size % (2 * s) == 0)
    points, phases = size // stride, np.arange(stride)
    half = points // 2

    window = np.pad(window_function(options), (0, -options.length % stride)).reshape(-1, stride)
    short = np.exp(-2j * np.pi / points * np.outer(np.arange(half), np.arange(len(window))))
    short[0] += 1j * (-1) ** np.arange(len(window))  # values 0 and M / 2 are real, and share a row
    first = np.stack([short.real, short.imag], axis=1).reshape(points, -1) * window.T[:, None, :]

    bins = np.arange(half)[:, None] + points * phases
    bins[0] = half * phases
    of_real = np.exp(-2j * np.pi / size * bins[:, :, None] * phases)
    of_imaginary = 1j * of_real
    of_imaginary[0] = of_real[0]
    of_real[0, 1::2] = of_imaginary[0, ::2] = 0
    second = np.block([[of_real.real, of_imaginary.real], [of_real.imag, of_imaginary.imag]])

    filters = mel_filters(options, size)[:, np.minimum(bins, size - bins).ravel()]  # past Nyquist, bins are mirrored
    spare = -len(filters) % 8  # BLAS is faster on whole groups of rows
    filters, cosines = np.pad(filters, ((0, spare), (0, 0))), np.pad(_cosine_transform(options), ((0, 0), (0, spare)))
    return _MelAnalyser(*(np.ascontiguousarray(matrix, np.float32) for matrix in (first, second, filters, cosines)))


def mel_cepstra(samples: Signal, key: str, options: MfccOptions) -> Cepstra:
    """Analyse a signal at `options.sample_frequency`. The key seeds the dither."""
    analyser = _analyser(options)
    stride, _, depth = analyser.first.shape
    cepstra = analyse_frames(samples, key, options, options.num_ceps, analyser, rows=stride * depth)
    return replace(cepstra, values=np.roll(cepstra.values, -1, axis=1)) if options.htk_compat else cepstra


@lru_cache(maxsize=64)
def invertible(options: MfccOptions) -> MfccOptions:
    """Return the options whose cepstra are an orthonormal transform of the log mel energies."""
    return replace(options, num_ceps=options.num_mel_bins, cepstral_lifter=0.0, use_energy=False, htk_compat=False)


def root_cepstra(cepstra: Array, voiced: Array, root: float, options: MfccOptions) -> Array:
    """Turn `invertible` cepstra (T, num_mel_bins) into those of the mel energies to the power `root`: (T, num_ceps).

    A root follows noise in the spectrum's valleys less than the logarithm does. Each band is first divided by its mean
    over the `voiced` frames, which removes the channel.
    """
    bands = cepstra @ _cosine_transform(invertible(options))[:-1].astype(np.float32)
    bands -= np.log((voiced / np.count_nonzero(voiced)).astype(np.float32) @ np.exp(bands))
    bands *= root
    return np.exp(bands, out=bands) @ _cosine_transform(options)[:-1].T.astype(np.float32)
