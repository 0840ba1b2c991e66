"""Kaldi's framing, shared by MFCC and LPCC.

A block holds one frame per column. Every step is then a long vector operation over time.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, NothingToDoError
from lidtools.features.options import FrameOptions
from lidtools.features.signal import Signal, key_seed, padded_slice, sliding_rows

EPSILON = float(np.finfo(np.float32).eps)
BLOCK_VALUES = 120_000
BLOCKS_PER_READ = 8
NOISE_VALUES = 1 << 17


@dataclass(frozen=True)
class Cepstra:
    values: Array  # (T, num_ceps)
    log_energy: Array  # (T,)
    level: Array  # (T,) the mean of the log power spectrum, which no single band dominates


def window_function(options: FrameOptions) -> Array:
    """Return the analysis window: (length,)."""
    phase = np.linspace(0, 2 * np.pi, options.length)
    hann = 0.5 - 0.5 * np.cos(phase)
    return {
        "povey": hann**0.85,
        "hanning": hann,
        "hamming": 0.08 + 0.92 * hann,
        "sine": np.sin(phase / 2),
        "rectangular": np.ones_like(phase),
        "blackman": options.blackman_coeff - 0.5 * np.cos(phase) + (0.5 - options.blackman_coeff) * np.cos(2 * phase),
    }[options.window_type]


def frame_count(num_samples: int, options: FrameOptions) -> int:
    if options.snip_edges:
        return max(0, 1 + (num_samples - options.length) // options.shift)
    return (num_samples + options.shift // 2) // options.shift


@cache
def _noise(deviation: float, size: int) -> Array:
    """Gaussian noise, drawn once. Dither is a random stretch of it, at a hundredth of the cost of drawing it."""
    uniform = (np.frombuffer(random.Random(0).randbytes(4 * size), "<u2").astype(np.float32) + 0.5) / 65536
    return deviation * np.sqrt(-2 * np.log(uniform[:size])) * np.cos(2 * np.pi * uniform[size:])


@cache
def _constant(value: float, length: int) -> Array:
    return np.full(length, value, np.float32)


def _as_columns(frames: Array, shift: int, rows: int) -> Array:
    """Transpose overlapping frames, (B, length) -> (rows, B). A sample is transposed once, and copied from then on."""
    length = frames.shape[1]
    block = np.empty((rows, len(frames)), np.float32)
    block[: min(shift, length)] = frames[:, :shift].T
    for start in range(shift, length, shift):
        stop = min(start + shift, length)
        block[start:stop].reshape(-1)[:-1] = block[start - shift : stop - shift].reshape(-1)[1:]
        block[start:stop, -1] = frames[-1, start:stop]
    block[length:] = 0
    return block


def analyse_frames(
    samples: Signal,
    key: str,
    options: FrameOptions,
    num_ceps: int,
    analyse: Callable[[Array], tuple[Array, Array]],
    rows: int = 0,
) -> Cepstra:
    """Dither, centre and pre-emphasise each frame, and collect what `analyse` makes of them.

    `analyse` takes a block of frames that are not yet windowed, (max(length, rows), B) with zeros below the frames, and
    returns their cepstra (num_ceps, B) and levels (B,).
    """
    length, shift = options.length, options.shift
    total = frame_count(len(samples), options)
    if total == 0:
        raise NothingToDoError(f"its {len(samples)} samples are too few for one frame")
    values = np.empty((total, num_ceps), np.float32)
    energy, level = np.empty(total, np.float32), np.empty(total, np.float32)

    widest = max(BLOCK_VALUES // length, 32)
    width = -(-total // -(-total // widest))  # equal blocks, so that none is a small remainder
    origin = 0 if options.snip_edges else shift // 2 - length // 2
    window_power = None if options.raw_energy else window_function(options).astype(np.float32) ** 2
    noise = _noise(options.dither, NOISE_VALUES + length * widest) if options.dither else None
    place = key_seed(key)
    for start in range(0, total, width * BLOCKS_PER_READ):
        count = min(width * BLOCKS_PER_READ, total - start)
        first = origin + start * shift
        piece = padded_slice(samples, first, first + (count - 1) * shift + length, mirror=True)
        all_frames = sliding_rows(piece, count, length, shift)
        for offset in range(0, count, width):
            source = all_frames[offset : offset + width]
            span = slice(start + offset, start + offset + len(source))
            block = _as_columns(source, shift, max(rows, length))
            frames = block[:length]
            if noise is not None:
                place = key_seed(str(place))
                frames += noise[place % NOISE_VALUES :][: frames.size].reshape(frames.shape)
            if options.remove_dc_offset:
                frames -= _constant(1 / length, length) @ frames
            if window_power is None:
                np.dot(_constant(1, length), np.square(frames), out=energy[span])
            frames[1:] -= options.preemphasis_coefficient * frames[:-1]
            frames[0] *= 1 - options.preemphasis_coefficient
            if window_power is not None:
                energy[span] = window_power @ np.square(frames)
            cepstra, level[span] = analyse(block)
            values[span] = cepstra.T

    if not np.isfinite(level).all():
        raise InputError("expected audio at int16 scale, found samples that are huge or not finite")
    np.log(np.maximum(energy, max(EPSILON, options.energy_floor), out=energy), out=energy)
    if options.use_energy:
        values[:, 0] = energy
    return Cepstra(values, energy, level)
