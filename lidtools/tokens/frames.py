"""Where tokens meet frames: a GMM as a tokeniser, and statistics by phone class."""

from collections.abc import Mapping, Sequence

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, NothingToDoError
from lidtools.gmm.kernel import Kernel
from lidtools.tokens.lattice import TimedToken

SPARE_SECONDS = 0.1  # front ends differ by a few frames in how they treat the end of a signal


def gmm_tokens(kernel: Kernel, frames: Array) -> Array:
    """Return the number of the best Gaussian of each frame (T, D), with a run of one Gaussian as one token."""
    if not len(frames):
        raise NothingToDoError("no frames")
    best = kernel.select(frames, 1)[0][:, 0]
    return best[np.diff(best.astype(np.int64), prepend=-1) != 0]


def number_classes(classes: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Return the number of each phone's class."""
    class_of: dict[str, int] = {}
    for number, phones in enumerate(classes.values()):
        for phone in phones:
            if class_of.setdefault(phone, number) != number:
                raise InputError(f"expected each phone in one class, found {phone} in two")
    if len(classes) < 2:
        raise InputError(f"expected two phone classes or more, found {len(classes)}")
    return class_of


def class_stats(
    kernel: Kernel, frames: Array, phones: Sequence[TimedToken], class_of: Mapping[str, int], frame_shift: float
) -> Array:
    """Return one block C x (1 + D) of UBM statistics for each class, stacked. Frames of no class are dropped."""
    end = max(start + duration for _, start, duration in phones)
    if end > len(frames) * frame_shift + SPARE_SECONDS:
        raise InputError(
            f"the phones run to {end:.2f} s but the frames to {len(frames) * frame_shift:.2f} s: "
            "expected features with no frame dropped (extract-feats --drop-unvoiced=false)"
        )
    classes = np.full(len(frames), -1)
    for phone, start, duration in phones:
        classes[round(start / frame_shift) : round((start + duration) / frame_shift)] = class_of.get(phone, -1)
    if classes.max(initial=-1) < 0:
        raise NothingToDoError("none of its phones is in a class")
    blocks = [kernel.accumulate(frames[classes == number], order=1)[0] for number in sorted(set(class_of.values()))]
    return np.concatenate(blocks, dtype=np.float32)
