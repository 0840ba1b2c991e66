"""Within-class covariance normalisation with a diagonal and a low-rank part (Zhou et al., eq. 16 to 18)."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lidtools.arrays import Array
from lidtools.subspace.options import WccnOptions
from lidtools.subspace.within_class import RELATIVE_FLOOR, Directions, principal_directions, remove_class_means


@dataclass(frozen=True, eq=False)
class Wccn:
    """S = D^1/2 R D^1/2: `scale` (dim) is D^-1/2, and `directions` holds the top eigenpairs of the correlation R."""

    KIND: ClassVar[str] = "wccn"

    scale: Array
    directions: Directions

    @property
    def rank(self) -> int:
        return self.directions.rank

    def truncated(self, rank: int | None) -> "Wccn":
        """Keep at most `rank` directions; None keeps all."""
        return Wccn(self.scale, self.directions.truncated(rank))

    def apply(self, vectors: Array) -> Array:
        """Return R^-1/2 D^-1/2 v for vectors (... x dim)."""
        self.directions.check(vectors)
        return self.directions.scaled(vectors * self.scale, self.directions.eigenvalues**-0.5)


def estimate_wccn(vectors: Array, labels: Sequence[Hashable], options: WccnOptions, overwrite: bool = False) -> Wccn:
    """Learn the map from sessions (n x dim) and their classes. It is the identity if no class's sessions differ.

    The result's `rank` is at most n - classes. With `overwrite`, float32 vectors serve as the workspace.
    """
    deviations = np.array(vectors, np.float32, copy=None if overwrite else True)
    freedom = remove_class_means(deviations, labels)
    variances = np.einsum("nd,nd->d", deviations, deviations) / len(deviations)
    scale, average = np.ones_like(variances), variances.mean()
    if average > 0:
        variances += options.smoothing / (freedom + options.smoothing) * (average - variances)
        scale = np.maximum(variances, RELATIVE_FLOOR * average) ** -0.5
    deviations *= scale
    return Wccn(scale, principal_directions(deviations, min(options.rank, freedom)))
