"""Transforms of long utterances, done a block at a time so that their temporaries stay small and in the cache."""

from collections.abc import Callable

import numpy as np

from lidtools.arrays import Array

BLOCK_FRAMES = 4096


def map_blocks(transform: Callable[[Array], Array], feats: Array, margin: int, keep: Array | None = None) -> Array:
    """Return `transform(feats)[keep]`, for a transform that looks at most `margin` frames to either side."""
    step = max(BLOCK_FRAMES, 8 * margin)
    if len(feats) <= step:
        return transform(feats) if keep is None else transform(feats).compress(keep, axis=0)
    done = 0
    for first in range(0, len(feats), step):
        origin = max(first - margin, 0)
        block = transform(feats[origin : first + step + margin])[first - origin :][:step]
        if keep is not None:
            block = block.compress(keep[first : first + step], axis=0)
        if first == 0:
            result = np.empty((len(feats) if keep is None else np.count_nonzero(keep), block.shape[1]), block.dtype)
        result[done : done + len(block)] = block
        done += len(block)
    return result
