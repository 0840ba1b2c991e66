"""Keep every n-th frame, or with a negative n, repeat each frame.

e.g.: subsample-feats --n=5 scp:feats.scp ark:-
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from lidtools.cli.arguments import MatrixReader, MatrixWriter
from lidtools.cli.loop import map_table
from lidtools.errors import NothingToDoError, UsageError
from lidtools.options import Options, option

if TYPE_CHECKING:
    from lidtools.arrays import Array


@dataclass(frozen=True)
class SubsampleOptions(Options):
    n: int = option(1, "Keep one frame in n; if negative, repeat each frame -n times.", minimum=-10_000)
    offset: int = option(0, "First frame to keep.", minimum=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.n == 0 or (self.n < 0 and self.offset):
            raise UsageError("--n must not be 0, and a negative --n takes no --offset")


def run(options: SubsampleOptions, feats: MatrixReader, output: MatrixWriter) -> None:
    def subsample(frames: "Array") -> "Array":
        if len(frames) <= options.offset:
            raise NothingToDoError(f"none of its {len(frames)} frames is kept")
        return frames[options.offset :: options.n] if options.n > 0 else frames.repeat(-options.n, axis=0)

    map_table(feats, output, subsample)
