"""Sparse vectors that need no scipy until they are stacked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError


@dataclass(frozen=True)
class SparseVector:
    """The non-zero `values` of a vector of length `dim`, at rising `indices`."""

    dim: int
    indices: Array
    values: Array

    def __len__(self) -> int:
        return self.dim


def matches(keys: Array, sorted_keys: Array, limit: float = np.inf) -> tuple[Array, Array]:
    """Return all (i, j) for which keys[i] equals sorted_keys[j]. More than `limit` of them is an OverflowError."""
    first = np.searchsorted(sorted_keys, keys)
    repeats = np.searchsorted(sorted_keys, keys, side="right") - first
    if repeats.sum() > limit:
        raise OverflowError
    left = np.repeat(np.arange(len(keys)), repeats)
    return left, np.arange(len(left)) + (first - np.cumsum(repeats) + repeats)[left]


def accumulate(dim: int, indices: Array, values: Array) -> SparseVector:
    """Add up the values that share an index."""
    distinct, position = np.unique(indices, return_inverse=True)
    return SparseVector(dim, distinct, np.bincount(position, values, len(distinct)))


class SparseRows:
    """Sparse vectors held by index, so that a product costs only what the two sides have in common."""

    def __init__(self, vectors: Sequence[SparseVector]) -> None:
        indices = np.concatenate([vector.indices for vector in vectors])
        order = np.argsort(indices, kind="stable")
        self._size, self._indices = len(vectors), indices[order]
        self._rows = np.repeat(np.arange(len(vectors)), [len(vector.indices) for vector in vectors])[order]
        self._values = np.concatenate([vector.values for vector in vectors])[order]

    def dot(self, vector: SparseVector) -> Array:
        """Return each row's product with `vector`."""
        theirs, ours = matches(vector.indices, self._indices)
        return np.bincount(self._rows[ours], self._values[ours] * vector.values[theirs], self._size)


def stack_sparse(vectors: Sequence[SparseVector]) -> Any:
    """Return the vectors as the rows of a `scipy.sparse.csr_array`."""
    from scipy.sparse import csr_array

    dims = sorted({vector.dim for vector in vectors})
    if len(dims) != 1:
        raise InputError(f"expected sparse vectors of one dimension, found {dims or 'none'}")
    bounds = np.cumsum([0] + [len(vector.indices) for vector in vectors])
    values = np.concatenate([vector.values for vector in vectors])
    indices = np.concatenate([vector.indices for vector in vectors])
    return csr_array((values, indices, bounds), shape=(len(vectors), dims[0]))
