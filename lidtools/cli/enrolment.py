"""Models that are enrolled from one entry of a table each, or from the several that a spk2utt names."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, TypeAlias

from lidtools.cli.arguments import Argument
from lidtools.cli.loop import regroup, same_shape
from lidtools.options import Options, option

if TYPE_CHECKING:
    from lidtools.arrays import Array
    from lidtools.io.codecs import Codec

TableName: TypeAlias = Annotated[str, Argument("rspecifier")]


@dataclass(frozen=True)
class EnrolmentOptions(Options):
    spk2utt: str = option("", "Enrol one model per `model key...` line, not one per entry.", metavar="FILE")


def enrolment_groups(
    rspecifier: str, codec: "Codec[Array]", options: EnrolmentOptions
) -> Iterator[tuple[str, "Array"]]:
    """Yield each model's name and the stack of its entries."""
    import numpy as np

    from lidtools.io.lookup import open_lookup
    from lidtools.io.tables import read_table
    from lidtools.io.text import read_lists

    if not options.spk2utt:
        yield from ((key, value[None]) for key, value in read_table(rspecifier, codec))
        return
    with open_lookup(rspecifier, codec) as table:
        for name, members in regroup(read_lists(options.spk2utt), table):
            yield name, np.array([value for _, value in same_shape(members)])
