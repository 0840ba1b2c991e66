"""Signals that are read a piece at a time, so that no step needs a long recording in memory."""

import zlib
from typing import Protocol

import numpy as np

from lidtools.arrays import Array


class Signal(Protocol):
    """One channel at int16 scale. A 1-D array is one; so is a view of a file, which is read when sliced."""

    def __len__(self) -> int: ...

    def __getitem__(self, span: slice, /) -> Array: ...


def padded_slice(signal: Signal, start: int, stop: int, mirror: bool = False) -> Array:
    """Return samples start to stop as float32. Outside itself the signal is zero, or its mirror image."""
    size = len(signal)
    if start >= 0 and stop <= size:
        return np.ascontiguousarray(signal[start:stop], np.float32)
    if mirror:
        index = np.arange(start, stop) % (2 * size)
        index = np.minimum(index, 2 * size - 1 - index)
        first = int(index.min())
        return padded_slice(signal, first, int(index.max()) + 1)[index - first]
    result = np.zeros(stop - start, np.float32)
    first, last = max(start, 0), min(stop, size)
    if first < last:
        result[first - start : last - start] = signal[first:last]
    return result


def sliding_rows(samples: Array, count: int, length: int, shift: int) -> Array:
    """View contiguous samples as `count` overlapping rows: (count, length)."""
    return np.ndarray((count, length), samples.dtype, samples, 0, (shift * samples.itemsize, samples.itemsize))


def convolve(samples: Array, response: Array, delay: int = 0) -> Array:
    """Filter by overlap-add, and return as many samples as came in, from `delay` on."""
    size = max(4096, 4 << len(response).bit_length())
    step = size - len(response) + 1
    transfer = np.fft.rfft(response.astype(np.float32), size)
    result = np.zeros(len(samples) + size, np.float32)
    for start in range(0, len(samples), step):
        result[start : start + size] += np.fft.irfft(np.fft.rfft(samples[start : start + step], size) * transfer)
    return result[delay : delay + len(samples)]


def key_seed(key: str) -> int:
    """Return a seed that depends on the key alone, in any process."""
    return zlib.crc32(key.encode(errors="surrogateescape"))
