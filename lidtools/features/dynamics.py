"""Deltas and shifted delta cepstra. Past either end of an utterance its edge frame repeats, as in Kaldi."""

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.features.options import DeltaOptions, SdcOptions


def leading_columns(feats: Array, count: int) -> Array:
    if feats.shape[1] < count:
        raise InputError(f"expected at least {count} columns, found {feats.shape[1]}")
    return feats[:, :count]


def _extend(feats: Array, before: int, after: int) -> Array:
    extended = np.empty((before + len(feats) + after, feats.shape[1]), np.float32)
    extended[:before] = feats[0]
    extended[before : before + len(feats)] = feats
    extended[before + len(feats) :] = feats[-1]
    return extended


def _slope(feats: Array, reach: int) -> Array:
    """Return the regression slope over `reach` frames on each side: (T, D) -> (T - 2 reach, D)."""
    count = len(feats) - 2 * reach
    slope = feats[reach + 1 :][:count] - feats[reach - 1 :][:count]
    for lag in range(2, reach + 1):
        slope += lag * (feats[reach + lag :][:count] - feats[reach - lag :][:count])
    slope *= 3 / (reach * (reach + 1) * (2 * reach + 1))
    return slope


def _side_by_side(blocks: list[Array]) -> Array:
    """Do as np.hstack on contiguous float32 blocks of one shape, but copy each short row as a single item."""
    row = np.dtype((np.void, 4 * blocks[0].shape[1]))
    return np.concatenate([block.view(row) for block in blocks], axis=1).view(np.float32)


def add_deltas(feats: Array, options: DeltaOptions) -> Array:
    """Stack the deltas of each order behind the features: (T, D) -> (T, D (1 + order))."""
    margin = options.delta_order * options.delta_window
    orders = [_extend(feats, margin, margin)]
    for _ in range(options.delta_order):
        orders.append(_slope(orders[-1], options.delta_window))
    return _side_by_side([order[(len(order) - len(feats)) // 2 :][: len(feats)] for order in orders])


def shifted_deltas(feats: Array, options: SdcOptions) -> Array:
    """Stack the deltas at t, t + P, ... t + (k - 1) P behind the first N cepstra: (T, D) -> (T, N (1 + k)).

    If `centred`, the blocks lie k // 2 places earlier.
    """
    before = options.d + options.p * (options.k // 2) * options.centred
    cepstra = _extend(leading_columns(feats, options.n), before, options.d + options.p * (options.k - 1))
    deltas = _slope(cepstra, options.d)
    statics = [cepstra[before:]] if options.static else []
    return _side_by_side(
        [block[: len(feats)] for block in statics + [deltas[i * options.p :] for i in range(options.k)]]
    )
