"""Kernel scores <v - c, v_s - c> between test vectors v and class means v_s.

NAP and WCCN are linear, so applying them to all vectors beforehand gives <P(v - c), P(v_s - c)>.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from lidtools.arrays import ALL, Array, Subset
from lidtools.errors import InputError


def class_means(sessions: Iterable[tuple[str, Array]]) -> dict[str, Array]:
    """Average a stream of (class, vector) pairs by class, in order of first appearance."""
    means: dict[str, Array] = {}
    counts: Counter[str] = Counter()
    for label, vector in sessions:
        _check_dimension(vector, len(next(iter(means.values()), vector)))
        counts[label] += 1
        mean = means.setdefault(label, np.zeros(len(vector), np.float32))
        mean += (vector - mean) / counts[label]
    return means


class KernelScorer:
    """Scores against class means (M x dim). The `centre` c is a background mean, or by default the models' mean."""

    def __init__(self, models: Array, centre: Array | None = None, cosine: bool = False) -> None:
        if centre is None:
            if len(models) < 2:
                raise InputError("expected two or more models to centre on, found one; give background vectors")
            centre = models.mean(axis=0, dtype=np.float64)
        _check_dimension(centre, models.shape[1])
        self._centre, self._cosine = centre.astype(np.float32), cosine
        self._models = self._prepared(models)

    def __call__(self, tests: Array, models: Subset = ALL) -> Array:
        """Score a block of tests (B x dim). Return M x B."""
        _check_dimension(tests, len(self._centre))
        return self._models[models] @ self._prepared(tests).T

    def _prepared(self, vectors: Array) -> Array:
        centred = np.subtract(vectors, self._centre, dtype=np.float32)
        if self._cosine:
            centred /= np.maximum(np.sqrt(np.vecdot(centred, centred)), 1e-30)[:, None]
        return centred


def _check_dimension(vectors: Array, dim: int) -> None:
    if vectors.shape[-1] != dim:
        raise InputError(f"expected vectors of dimension {dim}, as the first model has, found {vectors.shape[-1]}")
