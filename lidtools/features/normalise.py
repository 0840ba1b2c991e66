"""Channel and level normalisation along time: sliding CMVN, RASTA and feature warping."""

from functools import lru_cache

import numpy as np

from lidtools.arrays import Array
from lidtools.features.blocks import BLOCK_FRAMES, map_blocks
from lidtools.features.options import CmvnOptions, RastaOptions, WarpOptions

VARIANCE_FLOOR = 1e-10
RASTA_FRAMES = 64


def _centred_means(values: Array, options: CmvnOptions) -> Array:
    """Return the mean of the window round each frame. At the ends the window is moved, not shortened."""
    width = min(options.cmn_window, len(values))
    sums = np.empty((len(values) - width + 1, values.shape[1]))
    np.dot(np.ones(width), values[:width], out=sums[0])
    np.subtract(values[width:], values[:-width], out=sums[1:])
    np.add.accumulate(sums, out=sums)
    sums *= 1 / width
    return sums.take(np.arange(-(width // 2), len(values) - width // 2), axis=0, mode="clip")


def _trailing_means(values: Array, options: CmvnOptions) -> Array:
    """Return the mean of each frame and the window before it. The first frames look ahead to the minimum window."""
    total, head = len(values), min(options.min_cmn_window, len(values))
    lag = options.cmn_window + options.min_cmn_window - head + 1
    sums = np.add.accumulate(values)
    passed = sums[: max(total - lag, 0)].copy()
    sums[:head] = sums[head - 1]
    sums[lag:] -= passed
    counts = np.maximum(np.arange(1.0, total + 1), head)
    counts[lag:] -= np.arange(1, len(passed) + 1)
    sums *= (1 / counts).repeat(values.shape[1]).reshape(sums.shape)
    return sums


def _normalise_block(feats: Array, options: CmvnOptions) -> Array:
    window_means = _centred_means if options.center else _trailing_means
    values = feats.astype(np.float64)
    means = window_means(values, options)
    if not options.norm_vars:
        return np.subtract(values, means, out=means).astype(np.float32)
    variances = np.maximum(window_means(values**2, options) - means**2, VARIANCE_FLOOR)
    return ((values - means) / np.sqrt(variances)).astype(np.float32)


def sliding_cmvn(feats: Array, options: CmvnOptions) -> Array:
    """Subtract the mean of a sliding window, and optionally divide by its deviation, as Kaldi does: (T, D)."""
    margin = max(options.cmn_window, options.min_cmn_window)
    return map_blocks(lambda block: _normalise_block(block, options), feats, margin)


def rasta(feats: Array, options: RastaOptions) -> Array:
    """Filter each column by (0.2 + 0.1 z^-1 - 0.1 z^-3 - 0.2 z^-4) / (1 - pole z^-1): (T, D).

    The first four frames only fill the numerator's memory, and come out as zero.
    """
    lag = np.subtract.outer(np.arange(RASTA_FRAMES), np.arange(-1, RASTA_FRAMES))
    decay = np.where(lag >= 0, options.rasta_pole ** np.abs(lag), 0)  # from the last output, and from each input
    result = np.zeros(feats.shape, np.float32)
    result[4:] = 0.2 * (feats[4:] - feats[:-4]) + 0.1 * (feats[3:-1] - feats[1:-3])
    for first in range(4, len(feats), RASTA_FRAMES):
        block = result[first - 1 : first + RASTA_FRAMES]
        block[1:] = decay[: len(block) - 1, : len(block)] @ block
    return result


@lru_cache(maxsize=512)
def _normal_quantiles(count: int) -> Array:
    from statistics import NormalDist

    return np.array([NormalDist().inv_cdf((rank + 0.5) / count) for rank in range(count)], np.float32)


def warp_features(feats: Array, options: WarpOptions) -> Array:
    """Replace each value by the normal quantile of its rank in a sliding window (Pelecanos and Sridharan): (T, D).

    Frames near an end are ranked in the first or last full window.
    """
    feats = np.ascontiguousarray(feats)
    total, width = len(feats), min(options.warp_window, len(feats))
    half, windows = width // 2, total - width + 1
    quantiles = _normal_quantiles(width)
    result = np.empty(feats.shape, np.float32)
    for edge, window in ((slice(half), feats[:width]), (slice(half + windows, None), feats[-width:])):
        for column, ordered in enumerate(np.sort(window.T, axis=1)):
            result[edge, column] = quantiles[np.searchsorted(ordered, feats[edge, column])]
    for first in range(0, windows, BLOCK_FRAMES):
        block = slice(first + half, min(first + BLOCK_FRAMES, windows) + half)
        centres = feats[block]
        below = np.zeros(centres.shape, np.uint16)
        for start in range(first, first + width):
            below += feats[start : start + len(centres)] < centres
        result[block] = quantiles[below]
    return result
