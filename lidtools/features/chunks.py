"""Cutting an utterance's frames into shorter examples."""

import numpy as np

from lidtools.arrays import Array


def chunks(frames: Array, length: int) -> list[Array]:
    """Cut frames (T, D) into equal runs, as near to `length` frames as may be. No frame is lost."""
    return np.array_split(frames, max(1, round(len(frames) / length)))
