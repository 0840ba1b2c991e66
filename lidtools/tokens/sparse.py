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


def accumulate(dim: int, indices: Array, values: Array) -> SparseVector:
    """Add up the values that share an index."""
    distinct, position = np.unique(indices, return_inverse=True)
    return SparseVector(dim, distinct, np.bincount(position, values, len(distinct)))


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
