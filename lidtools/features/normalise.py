"""Channel and level normalisation along time: sliding CMVN, RASTA and feature warping."""

from functools import lru_cache

import numpy as np

from lidtools.arrays import Array
from lidtools.features.options import CmvnOptions, RastaOptions, WarpOptions

VARIANCE_FLOOR = 1e-10
BLOCK_FRAMES = 4096
RASTA_FRAMES = 64


def _cmvn_windows(time: Array, total: int, options: CmvnOptions) -> tuple[Array, Array]:
    """Return where each frame's window starts and stops. At the ends it is moved, not shortened."""
    if options.center:
        start = np.maximum(time - options.cmn_window // 2, 0)
        stop = start + options.cmn_window
    else:
        start = np.maximum(time - options.cmn_window, 0)
        stop = np.maximum(time + 1, options.min_cmn_window)
    end = np.minimum(stop, total)
    return np.maximum(start - (stop - end), 0), end


def _window_sums(values: Array, start: Array, stop: Array) -> Array:
    running = np.zeros((len(values) + 1, values.shape[1]))
    np.cumsum(values, axis=0, out=running[1:])
    sums = running.take(stop, axis=0)
    sums -= running.take(start, axis=0)
    return sums


def sliding_cmvn(feats: Array, options: CmvnOptions) -> Array:
    """Subtract the mean of a sliding window, and optionally divide by its deviation, as Kaldi does: (T, D)."""
    result = np.empty(feats.shape, np.float32)
    step = max(BLOCK_FRAMES, options.cmn_window)
    for first in range(0, len(feats), step):
        block = slice(first, min(first + step, len(feats)))
        start, stop = _cmvn_windows(np.arange(block.start, block.stop), len(feats), options)
        origin = start[0]
        nearby = feats[origin : stop[-1]].astype(np.float64)
        share = 1 / (stop - start)[:, None]
        mean = _window_sums(nearby, start - origin, stop - origin) * share
        centred = nearby[block.start - origin : block.stop - origin] - mean
        if options.norm_vars:
            variance = _window_sums(nearby**2, start - origin, stop - origin) * share - mean**2
            centred *= (share < 1) / np.sqrt(np.maximum(variance, VARIANCE_FLOOR))
        result[block] = centred
    return result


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
