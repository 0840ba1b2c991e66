"""Tables that training passes over several times, kept on disk so that they need not fit in memory."""

import tempfile
from collections.abc import Iterable
from typing import TYPE_CHECKING

from lidtools.cli.loop import required

if TYPE_CHECKING:
    from lidtools.arrays import Array


def spool(entries: Iterable[tuple[str, "Array"]]) -> tuple[list[str], "Array"]:
    """Return the keys of a table of float32 arrays of one shape, and a memory map of their stack."""
    import numpy as np

    keys = []
    with tempfile.TemporaryFile() as file:
        for key, array in required(entries):
            keys.append(key)
            file.write(np.ascontiguousarray(array, np.float32).data)
        file.flush()
        return keys, np.asarray(np.memmap(file, np.float32, "r", shape=(len(keys), *array.shape)))
