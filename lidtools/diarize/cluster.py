"""Change detection, and the clustering of the segments between changes into two speakers."""

import numpy as np

from lidtools.arrays import Array
from lidtools.diarize.blocks import Blocks
from lidtools.diarize.runs import around, window_sums
from lidtools.subspace.within_class import principal_directions

MIN_SEGMENT_BLOCKS = 4
LONG_PAUSE_FRAMES = 50


def supervectors(blocks: Blocks) -> Array:
    """Return how each block departs from the call's weights and means (B x C(1 + D)), in units of chance variation."""
    usual = blocks.counts.mean(axis=0)
    surplus = blocks.counts - blocks.counts.sum(axis=1, keepdims=True) * (usual / usual.sum())
    departures = np.concatenate([surplus[:, :, None], blocks.first_order], axis=2)
    return (departures / np.sqrt(usual + 1)[:, None]).reshape(len(departures), -1)


def detect_changes(blocks: Blocks, window: int) -> Array:
    """Return the blocks at which a segment starts, the first included.

    A change is a long pause, or a peak of Hotelling's T^2 between the `window` blocks on either side. For Gaussians of
    one covariance that is the likelihood ratio of BIC. No threshold is needed: clustering undoes a false change.
    """
    vectors, sizes = supervectors(blocks), blocks.counts.sum(axis=1, keepdims=True)
    left, right = window_sums(sizes, window, -1) + 1e-6, window_sums(sizes, 0, window - 1)
    difference = window_sums(vectors, window, -1) / left - window_sums(vectors, 0, window - 1) / right
    distance = np.square(difference).sum(axis=1) * (left * right / (left + right))[:, 0]
    change = (distance >= around(distance, MIN_SEGMENT_BLOCKS).max(axis=1)) | (blocks.pauses > LONG_PAUSE_FRAMES)
    change[0] = True
    return np.flatnonzero(change)


def bipartitions(blocks: Blocks, changes: Array, count: int) -> Array:
    """Return up to `count` ways to give the segments to two speakers (count x B, bool).

    Each is the sign of a leading eigenvector of the segments' cosine similarities: spectral clustering. They come from
    the supervectors' covariance when that is smaller, so the cost is linear in the segments, where that of
    agglomerative clustering is quadratic.
    """
    vectors = np.add.reduceat(supervectors(blocks), changes)
    sizes = np.add.reduceat(blocks.counts.sum(axis=1), changes)
    vectors *= (np.sqrt(sizes) / (np.linalg.norm(vectors, axis=1) + 1e-6))[:, None]
    sides = principal_directions(vectors, count).basis @ vectors.T > 0
    return np.repeat(sides, np.diff(changes, append=len(blocks.counts)), axis=1)
