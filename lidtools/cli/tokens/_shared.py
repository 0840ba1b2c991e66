"""The kinds of argument that the token tools share."""

from typing import TYPE_CHECKING, Annotated, TypeAlias

from lidtools.cli.arguments import Argument, lookup, reader, writer
from lidtools.cli.loop import each

if TYPE_CHECKING:
    from collections.abc import Iterator

    from lidtools.io.lookup import TableLookup
    from lidtools.io.tables import TableWriter
    from lidtools.tokens.counts import NgramCounts
    from lidtools.tokens.lattice import TimedToken

_COUNTS = "lidtools.io.ngram_counts:NGRAM_COUNTS"

CountReader: TypeAlias = Annotated["Iterator[tuple[str, NgramCounts]]", reader(_COUNTS)]
CountLookup: TypeAlias = Annotated["TableLookup[NgramCounts]", lookup(_COUNTS)]
CountWriter: TypeAlias = Annotated["TableWriter[NgramCounts]", writer(_COUNTS)]
Ctm: TypeAlias = Annotated["dict[str, list[TimedToken]]", Argument("in", "lidtools.io.ctm:read_ctm")]


def total_counts(table: CountReader) -> "NgramCounts":
    """Add up a whole table."""
    from lidtools.tokens.counts import sum_counts

    return sum_counts(counts for _, counts in each(table))
