"""A linear discriminant: ridge regression from vectors to their classes.

Its weights are (S + penalty I)^-1 (m_l - c), with S the scatter of the training vectors, m_l a class mean and c the
mean of those. That is WCCN at full rank with shrinkage, so it needs no choice of subspace. Conjugate gradients find the
weights in a few dozen passes over the vectors, for any number of training subsets at once.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lidtools.arrays import ALL, Array, Subset
from lidtools.errors import InputError
from lidtools.parallel import ordered_map
from lidtools.vectors.discriminant_options import DiscriminantOptions

TOLERANCE = 1e-3
MAX_PASSES = 300
BLOCK_ROWS = 512
LARGEST_VALUE = 1e4
"""The solver forms fourth powers of the values in float32."""


@dataclass(frozen=True, eq=False)
class Discriminant:
    KIND: ClassVar[str] = "discriminant"

    classes: tuple[str, ...]
    weights: Array  # (L, dim)
    offsets: Array  # (L,)

    def __call__(self, tests: Array, models: Subset = ALL) -> Array:
        """Score a block of tests (B, dim). Return (L, B); each column sums to zero."""
        if tests.shape[1] != self.weights.shape[1]:
            raise InputError(f"expected vectors of dimension {self.weights.shape[1]}, found {tests.shape[1]}")
        return self.weights[models] @ tests.T + self.offsets[models, None]


def train_discriminants(
    vectors: Array, labels: Sequence[str], subsets: Sequence[Array], options: DiscriminantOptions
) -> list[Discriminant]:
    """Train one discriminant on each subset, a mask (N,) over `vectors` (N, dim), which may be a memory map."""
    names, truth = np.unique(labels, return_inverse=True)
    present = [np.unique(truth[subset]) for subset in subsets]
    if min(map(len, present)) < 2:
        raise InputError(f"expected vectors of at least 2 classes, found {min(map(len, present))}")
    if not (size := max(vectors.max(), -vectors.min())) < LARGEST_VALUE:
        raise InputError(f"expected vectors below {LARGEST_VALUE:g} in size, found {size:g}")
    owner = np.repeat(np.arange(len(subsets)), [len(classes) for classes in present])
    masks = np.array(subsets, np.float32)[owner]
    averages = masks * (truth == np.concatenate(present)[:, None])
    averages /= averages.sum(axis=1, keepdims=True)
    means = averages @ vectors
    centres = np.stack([means[owner == index].mean(axis=0) for index in range(len(subsets))])[owner]
    power = masks @ np.vecdot(vectors, vectors) / masks.sum(axis=1)
    spread = power - np.vecdot(centres, 2 * (masks @ vectors) / masks.sum(axis=1)[:, None] - centres)
    if not (spread > 1e-6 * power).all():
        raise InputError("expected vectors that differ, found them all the same")

    def system(weights: Array, rows: Array) -> Array:
        shifts = np.vecdot(weights, centres[rows])[:, None]

        def scatter(start: int) -> Array:
            block = vectors[start : start + BLOCK_ROWS]
            outputs = (weights @ block.T - shifts) * masks[rows, start : start + BLOCK_ROWS]
            return outputs @ block - outputs.sum(axis=1, keepdims=True) * centres[rows]

        penalty = options.ridge * spread[rows, None] * weights
        return sum(ordered_map(scatter, range(0, len(vectors), BLOCK_ROWS)), penalty)

    class_size = (masks.sum(axis=1) / np.bincount(owner)[owner]).astype(np.float32)
    weights = _conjugate_gradients(system, (means - centres) * class_size[:, None])
    models = []
    for index, classes in enumerate(present):
        own = weights[owner == index] - weights[owner == index].mean(axis=0)
        models.append(Discriminant(tuple(names[classes].tolist()), own, -own @ centres[owner == index][0]))
    return models


def _conjugate_gradients(system: Callable[[Array, Array], Array], targets: Array) -> Array:
    """Solve one positive definite system for each row of `targets`; `system(x, rows)` applies those rows' matrices."""
    solution, residual, direction = np.zeros_like(targets), targets.copy(), targets.copy()
    size = np.vecdot(residual, residual)
    enough = TOLERANCE**2 * size
    for _ in range(MAX_PASSES):
        if not len(rows := np.flatnonzero(size > enough)):
            break
        image = system(active := direction[rows], rows)
        step = (size[rows] / np.vecdot(active, image))[:, None]
        solution[rows] += step * active
        residual[rows] = left = residual[rows] - step * image
        direction[rows] = left + (np.vecdot(left, left) / size[rows])[:, None] * active
        size[rows] = np.vecdot(left, left)
    return solution


def deal_sessions(labels: Sequence[str], sessions: Sequence[Hashable], folds: int) -> Array:
    """Return a fold for each vector (N,), such that a session lies in one fold and each class is spread over all.

    The deal depends on the names alone, not on their order. A class with one session gets -1: it is never held out.
    """
    by_class = defaultdict(set)
    for label, session in zip(labels, sessions, strict=True):
        by_class[label].add(session)
    fold_of: dict[tuple[str, Hashable], int] = {}
    for label, members in sorted(by_class.items()):
        for session in sorted(members, key=str):
            fold_of[label, session] = len(fold_of) % folds if len(members) > 1 else -1
    return np.array([fold_of[pair] for pair in zip(labels, sessions, strict=True)])


def held_out_scores(models: Sequence[Discriminant], vectors: Array, folds: Array) -> Array:
    """Score each vector (N, dim) with the model that lacks its fold: (L, N). Fold -1 gets zeros."""
    scores = np.zeros((len(models[0].classes), len(vectors)))
    for fold, model in enumerate(models):
        scores[:, folds == fold] = model(vectors)[:, folds == fold]
    return scores
