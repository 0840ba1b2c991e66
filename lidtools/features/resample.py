"""Kaldi's resampler: a Hann-windowed sinc with six zero crossings, cut off at 99 % of the lower Nyquist frequency."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lidtools.arrays import Array
from lidtools.features.signal import Signal, padded_slice, sliding_rows

ZERO_CROSSINGS = 6
BAND_OUTPUTS = 32
BLOCK_SAMPLES = 1 << 16


@dataclass(frozen=True)
class _Polyphase:
    """A banded matrix that turns each `hop` inputs, with `margin` more on each side, into `outputs` outputs."""

    hop: int
    outputs: int
    margin: int
    bands: tuple[tuple[slice, slice, Array], ...]  # rows, columns and weights of each block that is not zero


@lru_cache(maxsize=16)
def _polyphase(rate: int, new_rate: int) -> _Polyphase:
    common = math.gcd(rate, new_rate)
    periods = math.ceil(4 * BAND_OUTPUTS * common / min(rate, new_rate))
    hop, outputs = periods * rate // common, periods * new_rate // common
    cutoff = 0.99 * 0.5 * min(rate, new_rate) / rate  # cycles per input sample
    reach = ZERO_CROSSINGS / (2 * cutoff)
    margin = math.ceil(reach) + 1
    bands = []
    for first in range(0, outputs, BAND_OUTPUTS):
        centres = margin + np.arange(first, min(first + BAND_OUTPUTS, outputs)) * (rate / new_rate)
        taps = np.arange(math.ceil(centres[0] - reach), math.floor(centres[-1] + reach) + 1)
        lag = taps[:, None] - centres
        window = np.where(np.abs(lag) < reach, 0.5 + 0.5 * np.cos(np.pi * lag / reach), 0)
        weights = (window * 2 * cutoff * np.sinc(2 * cutoff * lag)).astype(np.float32)
        bands.append((slice(taps[0], taps[-1] + 1), slice(first, first + len(centres)), weights))
    return _Polyphase(hop, outputs, margin, tuple(bands))


@dataclass(frozen=True)
class _Resampled:
    source: Signal
    filter: _Polyphase

    def __len__(self) -> int:
        return -(-len(self.source) * self.filter.outputs // self.filter.hop)

    def __getitem__(self, span: slice) -> Array:
        start, stop, _ = span.indices(len(self))
        hop, outputs, margin = self.filter.hop, self.filter.outputs, self.filter.margin
        first_row = start // outputs
        result = np.empty((max(-(-stop // outputs) - first_row, 0), outputs), np.float32)
        step = max(BLOCK_SAMPLES // hop, 16)
        for row in range(0, len(result), step):
            block = result[row : row + step]
            origin = (first_row + row) * hop
            samples = padded_slice(self.source, origin - margin, origin + len(block) * hop + margin)
            inputs = sliding_rows(samples, len(block), hop + 2 * margin, hop)
            for rows, columns, weights in self.filter.bands:
                np.matmul(inputs[:, rows], weights, out=block[:, columns])
        return result.reshape(-1)[start - first_row * outputs : stop - first_row * outputs]


def resampled(samples: Signal, rate: float, new_rate: float) -> Signal:
    """Return the signal at the new rate, computed piece by piece as it is sliced."""
    rate, new_rate = round(rate), round(new_rate)
    return samples if rate == new_rate else _Resampled(samples, _polyphase(rate, new_rate))


def resample(samples: Signal, rate: float, new_rate: float) -> Array:
    """Return the whole signal at the new rate: ceil(N * new_rate / rate) float32 samples."""
    return np.asarray(resampled(samples, rate, new_rate)[:], np.float32)
