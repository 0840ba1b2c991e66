"""Nuisance attribute projection (Zhou et al., eq. 2): remove the directions of largest within-class variance."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from lidtools.arrays import Array
from lidtools.subspace.options import SubspaceOptions
from lidtools.subspace.within_class import Directions, within_class_directions


@dataclass(frozen=True, eq=False)
class Nap:
    KIND: ClassVar[str] = "nap"

    directions: Directions

    @property
    def rank(self) -> int:
        return self.directions.rank

    def truncated(self, rank: int | None) -> "Nap":
        """Keep at most `rank` directions; None keeps all."""
        return Nap(self.directions.truncated(rank))

    def apply(self, vectors: Array) -> Array:
        """Project vectors (... x dim)."""
        return self.directions.scaled(vectors, 0.0)


def estimate_nap(vectors: Array, labels: Sequence[Hashable], options: SubspaceOptions, overwrite: bool = False) -> Nap:
    """Learn the projection from sessions (n x dim) and their classes. See `within_class_directions`."""
    return Nap(within_class_directions(vectors, labels, options.rank, overwrite))
