"""An utterance's statistics on a UBM: C x (1 + D), the counts and then the uncentred first-order sums. They add."""

from collections.abc import Iterable

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, NothingToDoError
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm


def compute_stats(kernel: Kernel, frames: Array) -> Array:
    """Return the float32 statistics (C x (1 + D)) of `frames` (T x D): eq. 7, and eq. 8 before its division."""
    if not len(frames):
        raise NothingToDoError("no frames")
    return kernel.accumulate(frames, order=1, dtype=np.float32)[0]


def sum_stats(parts: Iterable[Array]) -> Array:
    """Add one or more utterances' statistics, in float64. Return float32."""
    stream = iter(parts)
    total = next(stream).astype(np.float64)
    for part in stream:
        if part.shape != total.shape:
            raise InputError(f"expected statistics of shape {total.shape}, as before, found {part.shape}")
        total += part
    return total.astype(np.float32)


def check_stats(ubm: DiagGmm, stats: Array) -> None:
    """Refuse anything but statistics on this UBM (... x C x (1 + D)) that hold some frames."""
    expected = (ubm.num_gauss, 1 + ubm.dim)
    if stats.shape[-2:] != expected:
        raise InputError(
            f"expected statistics of shape {expected}, as acc-stats makes with this UBM, found {stats.shape[-2:]}"
        )
    counts = stats[..., 0]
    if (counts < 0).any():
        raise InputError("expected statistics with counts in the first column, found a negative value there")
    if not counts.any(axis=-1).all():
        raise NothingToDoError("the statistics hold no frames")


def centred_stats(ubm: DiagGmm, stats: Array) -> tuple[Array, Array]:
    """Split statistics (... x C x (1 + D)) into counts n_c (... x C) and sums of x - mu_c (... x C x D)."""
    check_stats(ubm, stats)
    counts = stats[..., 0]
    first_order = counts[..., None] * ubm.means.astype(np.result_type(stats, np.float32))
    return counts, np.subtract(stats[..., 1:], first_order, out=first_order)
