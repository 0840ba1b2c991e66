"""Keep the frames that compute-vad marked as voiced.

e.g.: select-voiced-frames scp:feats.scp ark:vad.ark ark:-
"""

from typing import TYPE_CHECKING

from lidtools.cli.arguments import MatrixReader, MatrixWriter, VectorLookup
from lidtools.cli.features._shared import with_frames
from lidtools.cli.loop import join, map_table
from lidtools.errors import InputError, NothingToDoError

if TYPE_CHECKING:
    from lidtools.arrays import Array


def _select(entry: "tuple[Array, Array]") -> "Array":
    frames, decisions = entry
    if len(decisions) != len(frames):
        raise InputError(f"expected a voice decision for each of its {len(frames)} frames, found {len(decisions)}")
    (voiced,) = (decisions != 0).nonzero()
    if len(unclear := (decisions.take(voiced) != 1).nonzero()[0]):
        raise InputError(f"expected voice decisions of 0 or 1, found {decisions[voiced[unclear[0]]]:g}")
    if not len(voiced):
        raise NothingToDoError("no frame is voiced")
    return frames.take(voiced, axis=0)


def run(feats: MatrixReader, vad: VectorLookup, output: MatrixWriter) -> None:
    map_table(join(with_frames(feats), vad, "voice decisions"), output, _select)
