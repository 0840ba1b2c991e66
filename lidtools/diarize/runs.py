"""Runs and sliding windows along time."""

import numpy as np

from lidtools.arrays import Array


def true_runs(mask: Array) -> tuple[Array, Array]:
    """Return the starts and the ends (exclusive) of the runs of True in `mask` (T)."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def run_mask(starts: Array, ends: Array, length: int) -> Array:
    """Return the mask (length) that is True in the given runs, which may overlap or reach outside it."""
    opened, closed = (np.bincount(edges.clip(0, length), minlength=length + 1) for edges in (starts, ends))
    return np.cumsum(opened - closed)[:-1] > 0


def close_gaps(mask: Array, longest: int) -> Array:
    """Fill the gaps of up to `longest` frames between runs."""
    starts, ends = true_runs(mask)
    short = starts[1:] - ends[:-1] <= longest
    return mask | run_mask(ends[:-1][short], starts[1:][short], len(mask))


def window_sums(values: Array, before: int, after: int) -> Array:
    """Return, for each row t of `values` (T x ...), the sum of those rows from t - before to t + after that exist."""
    sums = np.zeros_like(values)
    for lag in range(max(-before, 1 - len(values)), min(after, len(values) - 1) + 1):
        sums[max(-lag, 0) : len(values) - max(lag, 0)] += values[max(lag, 0) : len(values) + min(lag, 0)]
    return sums


def around(values: Array, reach: int) -> Array:
    """Return each value with `reach` neighbours on each side (T x (2 reach + 1)), repeating the ends."""
    return np.lib.stride_tricks.sliding_window_view(np.pad(values, reach, mode="edge"), 2 * reach + 1)
