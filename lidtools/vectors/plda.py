"""LDA, length normalisation and two-covariance PLDA (Ioffe, 2006), for i-vectors or any other embeddings."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lidtools.arrays import ALL, Array, Subset
from lidtools.errors import InputError
from lidtools.vectors.backend_options import PldaOptions
from lidtools.vectors.norm import check_dimension, unit_length

MAX_DIM = 4096
VECTORS_PER_DIMENSION = 10


@dataclass(frozen=True, eq=False)
class Plda:
    """Centre and whiten (or reduce by LDA), normalise the length, then map to the space of the model.

    In that space the within-class covariance is the identity and the between-class covariance is diagonal, `psi`.
    """

    KIND: ClassVar[str] = "plda"
    centre: Array
    projection: Array
    normalize_length: bool
    mean: Array
    transform: Array
    psi: Array

    def embed(self, vectors: Array) -> Array:
        """Take vectors (..., dim) to the model's space."""
        check_dimension(vectors, len(self.centre), "the PLDA model")
        reduced = (vectors - self.centre) @ self.projection
        return ((unit_length(reduced) if self.normalize_length else reduced) - self.mean) @ self.transform


def estimate_plda(vectors: Array, labels: Sequence[Hashable], options: PldaOptions) -> Plda:
    """Train on vectors (N, dim) and their classes.

    Covariances from few vectors have directions that barely vary by chance, and whitening would let those decide the
    scores. So below VECTORS_PER_DIMENSION, not counting one vector a class, they are drawn towards diagonal ones.
    """
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    classes = np.array([numbers[label] for label in labels])
    if not 2 <= len(numbers) < len(labels):
        raise InputError(
            f"expected 2 or more classes, some with several vectors, found {len(labels)} vectors in {len(numbers)}"
        )
    if vectors.shape[1] > MAX_DIM:
        raise InputError(f"expected vectors of dimension at most {MAX_DIM}, found {vectors.shape[1]}")
    centre = vectors.mean(axis=0, dtype=np.float64)
    centred = vectors - centre
    total, freedom = centred.T @ centred / len(centred), len(labels) - len(numbers)
    projection = _whitener(total + _shortfall(freedom, len(total)) * (np.diag(total.diagonal()) - total))
    if options.lda_dim:
        _, means, scatter = _class_statistics(centred @ projection, classes)
        lda, _ = _diagonalise(_regular(scatter, freedom), means.T @ means / len(means))
        projection = projection @ lda[:, : min(options.lda_dim, len(means) - 1)]
    reduced = centred @ projection
    normalize = options.normalize_length and reduced.shape[1] > 1  # one dimension would keep only its sign
    counts, means, scatter = _class_statistics(unit_length(reduced) if normalize else reduced, classes)
    mean = means.mean(axis=0)
    transform, psi = _two_covariance(counts, means - mean, scatter, options.num_iters)
    # C classes span only C - 1 directions, but new classes differ in all of them.
    psi += (_chance_share(psi, len(means)) if options.smoothing is None else options.smoothing) * (psi.mean() - psi)
    return Plda(centre, projection, normalize, mean, transform, psi)


def _chance_share(variances: Array, samples: int) -> float:
    """Return how much of the spread of a covariance's eigenvalues is due to sampling: its OAS shrinkage."""
    squares, total = float(variances @ variances), float(variances.sum())
    spread = (samples + 1) * (squares - total**2 / len(variances))
    return min((squares + total**2) / spread, 1) if spread > 0 else 1


def _class_statistics(vectors: Array, classes: Array) -> tuple[Array, Array, Array]:
    counts = np.bincount(classes)
    means = np.zeros((len(counts), vectors.shape[1]))
    np.add.at(means, classes, vectors)
    means /= counts[:, None]
    deviations = vectors - means[classes]
    return counts, means, deviations.T @ deviations


def _whitener(covariance: Array) -> Array:
    """Return W with W' covariance W = I, without the directions that do not vary."""
    values, vectors = np.linalg.eigh(covariance)
    kept = values > 1e-10 * values[-1]
    if values[-1] <= 0:
        raise InputError("expected vectors that vary within their classes, found only copies")
    return vectors[:, kept] / np.sqrt(values[kept])


def _shortfall(freedom: int, dim: int) -> float:
    """Return the prior's share of a covariance: 0.73 at one degree of freedom a dimension, and 0.13 at five."""
    return max(1 - freedom / (VECTORS_PER_DIMENSION * dim), 0) ** 3


def _regular(scatter: Array, freedom: int) -> Array:
    """Turn a scatter into an invertible covariance, with an isotropic share worth at least one vector."""
    share, dim = max(_shortfall(freedom, len(scatter)), 1 / (freedom + 1)), len(scatter)
    return ((1 - share) * scatter + share * np.trace(scatter) / dim * np.eye(dim)) / freedom


def _diagonalise(within: Array, between: Array) -> tuple[Array, Array]:
    """Return T and psi, largest first, with T' within T = I and T' between T = diag(psi)."""
    whitener = _whitener(within)
    psi, rotation = np.linalg.eigh(whitener.T @ between @ whitener)
    return whitener @ rotation[:, ::-1], np.maximum(psi[::-1], 0)


def _two_covariance(counts: Array, means: Array, scatter: Array, iterations: int) -> tuple[Array, Array]:
    """Run EM in the space that diagonalises both covariances, where each class's posterior is elementwise."""
    total = int(counts.sum())
    within = _regular(scatter, total - len(means))
    transform, psi = _diagonalise(within, means.T @ means / len(means))
    scatter = within * (total - len(means))
    for _ in range(iterations):
        observed = means @ transform
        variances = psi / (1 + counts[:, None] * psi)
        centres = counts[:, None] * variances * observed
        residuals = observed - centres
        within = transform.T @ scatter @ transform + (residuals.T * counts) @ residuals + np.diag(counts @ variances)
        between = centres.T @ centres + np.diag(variances.sum(axis=0))
        step, psi = _diagonalise(within / total, between / len(means))
        transform = transform @ step
    return transform, psi


class PldaScorer:
    """Log-likelihood ratios against models, each given as its enrolment vectors after `Plda.embed`."""

    def __init__(self, plda: Plda, models: Sequence[Array]) -> None:
        self.plda = plda
        counts = np.array([len(vectors) for vectors in models])[:, None]
        uncertainty = plda.psi / (1 + counts * plda.psi)
        means = uncertainty * np.stack([vectors.sum(axis=0) for vectors in models])
        same, different = 1 + uncertainty, 1 + plda.psi
        self.weights = np.hstack([means / same, (1 / different - 1 / same) / 2])
        self.biases = (np.log(different / same) - means**2 / same).sum(axis=1, keepdims=True) / 2

    def __call__(self, tests: Array, models: Subset = ALL) -> Array:
        """Score a block of tests (B, dim). Return (M, B)."""
        embedded = self.plda.embed(tests)
        return self.weights[models] @ np.hstack([embedded, embedded**2]).T + self.biases[models]
