"""What the latent factor tools share."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from lidtools.cli.loop import process

if TYPE_CHECKING:
    from lidtools.arrays import Array
    from lidtools.gmm.model import DiagGmm


def checked_stats(ubm: "DiagGmm", entries: Iterable[tuple[str, "Array"]]) -> Iterator[tuple[str, "Array"]]:
    """Pass on a table of statistics, naming any entry that does not belong to this UBM or holds no frames."""
    from lidtools.gmm.stats import check_stats

    def checked(stats: "Array") -> "Array":
        check_stats(ubm, stats)
        return stats

    return process(entries, checked)
