"""What the tools that transform frames share."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from lidtools.io.log import ledger

if TYPE_CHECKING:
    from lidtools.arrays import Array


def with_frames(feats: "Iterable[tuple[str, Array]]") -> "Iterator[tuple[str, Array]]":
    """Skip empty matrices, which Kaldi writes for a clip shorter than a frame."""
    for key, frames in feats:
        if frames.size:
            yield key, frames
        else:
            ledger.skip(f"key {key}: it has no frames")
