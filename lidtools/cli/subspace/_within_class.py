"""What the NAP, WCCN and WCCN-LLR tools share: labelled sessions, and saying which rank is used."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lidtools.cli.loop import each, join, same_shape
from lidtools.io.log import log, warn
from lidtools.options import Options, option

if TYPE_CHECKING:
    from lidtools.arrays import Array


@dataclass(frozen=True)
class RankOptions(Options):
    rank: int | None = option(None, "Use only the first N directions. By default all are used.", minimum=0)


def labelled(entries: Iterable[tuple[str, "Array"]], utt2class: dict[str, str]) -> Iterator[tuple[str, "Array"]]:
    """Yield (class, vector) for each entry that has a class."""
    for _, (vector, label) in each(join(same_shape(entries), utt2class, "class")):
        yield label, vector


def report_rank(asked: int | None, used: int) -> None:
    """Say which rank is used, in a warning if it is lower than asked."""
    if asked is not None and used < asked:
        warn(f"using rank {used}, not {asked}: there are no more within-class directions")
    else:
        log(f"Using rank {used}.")
