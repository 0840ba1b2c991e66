"""The directions in which the sessions of one class differ most. NAP, WCCN and latent factors all start here.

Nothing here forms a square matrix of the supervector's size: the eigenproblem is solved on the shorter side of the
sessions x dimensions matrix.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError

EXACT_LIMIT = 2500
KRYLOV_STEPS = 8
KRYLOV_MARGIN = 16
# Eigenvalues this far below the largest are float32 rounding, not variation.
RELATIVE_FLOOR = 1e-6
LARGEST_SCATTER = 1e30


@dataclass(frozen=True, eq=False)
class Directions:
    """An orthonormal `basis` (rank x dim) and the variance along each row (`eigenvalues`), largest first."""

    basis: Array
    eigenvalues: Array

    @property
    def rank(self) -> int:
        return len(self.eigenvalues)

    def truncated(self, rank: int | None) -> "Directions":
        """Keep at most `rank` directions; None keeps all."""
        return Directions(self.basis[:rank], self.eigenvalues[:rank])

    def check(self, vectors: Array) -> None:
        """Refuse vectors (... x dim) of another dimension."""
        if vectors.shape[-1] != self.basis.shape[1]:
            raise InputError(
                f"expected vectors of dimension {self.basis.shape[1]}, as the subspace has, found {vectors.shape[-1]}"
            )

    def scaled(self, vectors: Array, gains: Array | float) -> Array:
        """Multiply the part of each vector (... x dim) along each direction by its gain, and leave the rest."""
        self.check(vectors)
        return vectors + ((vectors @ self.basis.T) * (gains - 1)) @ self.basis


def stack_sessions(sessions: Iterable[tuple[Hashable, Array]]) -> tuple[Array, list[Hashable]]:
    """Collect (class, vector) pairs into a float32 matrix and a list of labels, without a second copy in memory."""
    labels: list[Hashable] = []
    data = bytearray()  # It grows in place and, unlike an array, leaves its spare room untouched.
    for label, vector in sessions:
        if labels and vector.size != (dim := len(data) // (4 * len(labels))):
            raise InputError(f"expected vectors of dimension {dim}, as before, found {vector.size}")
        labels.append(label)
        data += np.ascontiguousarray(vector, np.float32).data
    if not labels:
        raise InputError("expected some sessions that have a class, found none")
    return np.frombuffer(data, np.float32).reshape(len(labels), *vector.shape), labels


def remove_class_means(vectors: Array, labels: Sequence[Hashable]) -> int:
    """Subtract from each row (n x dim) its class's mean, in place. Return the degrees of freedom, n - classes."""
    if vectors.ndim != 2 or len(vectors) != len(labels) or not len(labels):
        raise InputError(f"expected one vector for each of {len(labels)} labels, found shape {vectors.shape}")
    members = defaultdict(list)
    for vector, label in zip(vectors, labels, strict=True):
        members[label].append(vector)
    for rows in members.values():
        total = np.zeros(vectors.shape[1])
        for row in rows:
            total += row
        mean = (total / len(rows)).astype(vectors.dtype)
        for row in rows:
            row -= mean
    return len(labels) - len(members)


def principal_directions(deviations: Array, rank: int) -> Directions:
    """Return the top eigenpairs of the covariance of zero-mean rows (n x dim): at most `rank`, none zero."""
    if not np.vecdot(deviations, deviations).sum(dtype=np.float64) < LARGEST_SCATTER:
        raise InputError(f"expected vectors whose total scatter is below {LARGEST_SCATTER:g}; rescale them")
    wide = deviations.shape[0] <= deviations.shape[1]
    short = deviations if wide else deviations.T
    values, vectors = _top_eigenpairs(short, min(rank, len(short)))
    kept = values > max(RELATIVE_FLOOR * values.max(initial=0), 1 / LARGEST_SCATTER)
    values, basis = values[kept], vectors[:, kept].T.astype(deviations.dtype, order="C")
    if wide:
        basis = basis @ deviations
        basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    # An eigenvector's sign is arbitrary: fix it, so that equal data gives equal files.
    basis *= np.sign(np.take_along_axis(basis, np.abs(basis).argmax(axis=1)[:, None], axis=1))
    return Directions(basis, (values / len(deviations)).astype(deviations.dtype))


def within_class_directions(
    vectors: Array, labels: Sequence[Hashable], rank: int, overwrite: bool = False
) -> Directions:
    """Return the top eigenpairs of the within-class covariance of `vectors` (n x dim).

    The result's `rank` is lower than asked if the data holds fewer directions: at most n - classes. With `overwrite`,
    float32 vectors serve as the workspace.
    """
    deviations = np.array(vectors, np.float32, copy=None if overwrite else True)
    freedom = remove_class_means(deviations, labels)
    return principal_directions(deviations, min(rank, freedom))


def _top_eigenpairs(rows: Array, rank: int) -> tuple[Array, Array]:
    """Solve rows @ rows.T: exactly when it is small, else within a block Krylov space, in time linear in the data."""
    width = rank + KRYLOV_MARGIN
    if rank == 0:
        return np.zeros(0), np.zeros((len(rows), 0))
    if len(rows) <= max(EXACT_LIMIT, 2 * KRYLOV_STEPS * width):
        values, vectors = np.linalg.eigh((rows @ rows.T).astype(np.float64))
        return values[: -rank - 1 : -1], vectors[:, : -rank - 1 : -1]

    space, images = np.zeros((len(rows), 0)), []
    block = np.random.default_rng(0).standard_normal((len(rows), width))
    for _ in range(KRYLOV_STEPS):
        block = np.linalg.qr(np.hstack([space, block]))[0][:, -width:]
        space = np.hstack([space, block])
        block = rows @ (block.T.astype(rows.dtype) @ rows).T
        images.append(block)
    values, vectors = np.linalg.eigh(space.T @ np.hstack(images))
    return values[: -rank - 1 : -1], space @ vectors[:, : -rank - 1 : -1]
