"""The tables of dense or sparse vectors that the SVM tools read."""

from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from lidtools.cli.arguments import reader
from lidtools.cli.loop import process, stack_table
from lidtools.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from lidtools.arrays import Array
    from lidtools.tokens.sparse import SparseVector

AnyVectorReader: TypeAlias = Annotated[
    "Iterator[tuple[str, Array | SparseVector]]", reader("lidtools.io.sparse:ANY_VECTOR")
]


def as_dense(vector: "Array | SparseVector") -> "Array":
    """Return a vector with all its zeros."""
    import numpy as np

    if isinstance(vector, np.ndarray):
        return vector
    dense = np.zeros(vector.dim, np.float32)
    dense[vector.indices] = vector.values
    return dense


def stack_rows(entries: "Iterator[tuple[str, Array | SparseVector]]") -> tuple[list[str], Any]:
    """Load a table as its keys and a matrix, which is sparse if the first vector is."""
    from lidtools.tokens.sparse import SparseVector, stack_sparse

    def sparse(vector: "Array | SparseVector") -> SparseVector:
        if not isinstance(vector, SparseVector):
            raise InputError("expected a sparse vector like the first, found a dense one")
        return vector

    first = list(islice(entries, 1))
    if first and isinstance(first[0][1], SparseVector):
        table = dict(process(chain(first, entries), sparse))
        return list(table), stack_sparse(list(table.values()))
    return stack_table((key, as_dense(vector)) for key, vector in chain(first, entries))
