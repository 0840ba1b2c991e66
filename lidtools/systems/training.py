"""What the trainers of languages and of speakers share."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from lidtools.arrays import Array
from lidtools.errors import NothingToDoError
from lidtools.gmm.em import sample_frames, train_ubm
from lidtools.gmm.model import DiagGmm
from lidtools.gmm.options import UbmOptions
from lidtools.io.log import progress, warn
from lidtools.parallel import ordered_map

T = TypeVar("T")
R = TypeVar("R")

UBM_ITERATIONS = 10
UBM_FRAMES_PER_GAUSSIAN = 400


def gaussians_for(seconds: float, seconds_each: float, most: int) -> int:
    """Return the largest power of two, from 4 to `most`, that leaves each Gaussian `seconds_each` of speech."""
    return min(2 ** int(math.log2(max(seconds / seconds_each, 4))), most)


def quick_ubm(utterances: Iterable[Array], num_gauss: int, srand: int = 0) -> DiagGmm:
    """Train a UBM on a sample of the frames."""
    frames = max(UBM_FRAMES_PER_GAUSSIAN * num_gauss, 50_000)
    options = UbmOptions(num_gauss=num_gauss, num_iters=UBM_ITERATIONS, num_frames=frames, srand=srand)
    return train_ubm(sample_frames(utterances, options), options)


def report_useless(scale: float, consequence: str) -> None:
    """Say so if calibration gave the scores no weight."""
    if not scale:
        warn(f"the held-out scores are no better than chance, so this model {consequence}; add recordings")


def with_speech(function: Callable[[T], R], items: Sequence[T], what: str) -> Iterator[tuple[int, R]]:
    """Map on all cores, showing progress, and yield (index, result) for the items that hold speech."""

    def attempt(item: T) -> list[R]:
        try:
            return [function(item)]
        except NothingToDoError:
            return []

    for index, results in enumerate(progress(ordered_map(attempt, items), what, len(items))):
        yield from ((index, result) for result in results)
