"""Print the shape, range, mean and deviation of each matrix or vector of a table or a stored model.

It also shows NaN and infinity, which other tools refuse.

e.g.: inspect-ark --limit=5 scp:feats.scp
"""

from dataclasses import dataclass
from itertools import islice
from typing import Annotated

from lidtools.cli.arguments import Argument
from lidtools.cli.loop import each
from lidtools.io.specifiers import is_specifier
from lidtools.options import Options, option


@dataclass(frozen=True)
class InspectOptions(Options):
    limit: int = option(0, "Stop after this many entries; 0 shows all.", minimum=0)


def run(options: InspectOptions, table: Annotated[str, Argument("rspecifier")]) -> None:
    import numpy as np

    from lidtools.io.codecs import ARRAY
    from lidtools.io.tables import read_table

    if not is_specifier(table):
        table = f"scp:{table}" if table.endswith(".scp") else f"ark:{table}"
    for row, (key, array) in enumerate(each(islice(read_table(table, ARRAY), options.limit or None))):
        if row == 0:
            print("key\tshape\ttype\tmin\tmax\tmean\tstd\tnon-finite")
        finite = array[np.isfinite(array)].astype(np.float64)
        figures = [f"{f(finite):.6g}" if finite.size else "-" for f in (np.min, np.max, np.mean, np.std)]
        print(key, "x".join(map(str, array.shape)), array.dtype, *figures, array.size - finite.size, sep="\t")
