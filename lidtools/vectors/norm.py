"""Per-dimension normalisation of vectors on a background set, and length normalisation."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.vectors.backend_options import VectorNormOptions

BLOCK_CELLS = 1 << 22


@dataclass(frozen=True, eq=False)
class VectorNorm:
    """(x - shift) * scale, where x is first replaced by its rank among `quantiles` (dim, Q) if there are any."""

    KIND: ClassVar[str] = "vector-norm"
    shift: Array
    scale: Array
    quantiles: Array | None = None

    def apply(self, vectors: Array) -> Array:
        """Normalise vectors (..., dim)."""
        check_dimension(vectors, len(self.shift), "the normalisation")
        if self.quantiles is not None:
            vectors = _count_below(self.quantiles, vectors)
        return ((vectors - self.shift) * self.scale).astype(np.float32)


def check_dimension(vectors: Array, dim: int, owner: str) -> None:
    """Refuse vectors (..., dim) of another dimension than `owner` has."""
    if vectors.shape[-1] != dim:
        raise InputError(f"expected vectors of dimension {dim}, as {owner} has, found {vectors.shape[-1]}")


def estimate_norm(vectors: Array, options: VectorNormOptions) -> VectorNorm:
    """Learn a normalisation from background vectors (N, dim). A dimension that never varies maps to a constant."""
    count, dim = vectors.shape
    if count < 2:
        raise InputError(f"expected at least 2 background vectors, found {count}")
    zeros, ones = np.zeros(dim, np.float32), np.ones(dim, np.float32)
    width = max(BLOCK_CELLS // count, 1)
    blocks = (vectors[:, start : start + width] for start in range(0, dim, width))
    if options.method == "rank":
        kept = min(options.num_quantiles, count)
        ranks = ((np.arange(kept) + 0.5) * count / kept).astype(int)
        return VectorNorm(zeros, ones / kept, np.vstack([np.sort(block.T.copy())[:, ranks] for block in blocks]))
    mean = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    if options.method == "centre":
        return VectorNorm(mean, ones)
    if options.method == "glds":
        if mean.min() < 0:
            raise InputError("expected mean squares from compute-glds --squared, found negative values")
        shift, spread = zeros, np.sqrt(mean)
    else:
        shift, spread = mean, np.concatenate([block.std(axis=0, dtype=np.float64) for block in blocks])
    return VectorNorm(shift, np.divide(1, spread, out=zeros.copy(), where=spread > 1e-6 * np.abs(mean)))


def unit_length(vectors: Array) -> Array:
    """Scale vectors (..., dim) to length 1. A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def _count_below(quantiles: Array, vectors: Array) -> Array:
    """Count the entries of each sorted row that lie below the vector's value, by bisecting all rows at once."""
    dim, remaining = quantiles.shape
    starts, flat = np.arange(dim) * remaining, quantiles.ravel()
    positions = np.broadcast_to(starts, vectors.shape).copy()
    while remaining > 1:
        half = remaining // 2
        positions += half * (flat.take(positions + (half - 1)) < vectors)
        remaining -= half
    return (positions - starts + (flat.take(positions) < vectors)).astype(np.float32)
