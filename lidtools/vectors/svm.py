"""One SVM per model against a shared background, solved by libsvm on precomputed kernels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeAlias

import numpy as np

from lidtools.arrays import ALL, Array, Subset
from lidtools.errors import InputError, located
from lidtools.gmm.model import DiagGmm
from lidtools.vectors.backend_options import SvmOptions
from lidtools.vectors.norm import check_dimension

MAX_BACKGROUND = 20_000
BLOCK_CELLS = 1 << 17
MAX_POWER_OVER_VARIANCE = 1000

Rows: TypeAlias = Any  # vectors as the rows of a numpy array or of a scipy CSR array


@dataclass(frozen=True, eq=False)
class L2Kernel:
    """The integral of the product of two mixtures, over same-index pairs of Gaussians (Campbell et al., 2006).

    K = sum_c w_c^2 N(m_c^a - m_c^b; 0, 2 I), with each Gaussian's means in units of its standard deviations, and
    scaled to 1 for equal vectors. In the features' own units, each term would carry |Sigma_c|^-1/2, and the few
    narrowest Gaussians would decide everything. The vectors are GMM supervectors, sqrt(w_c) m_c / sigma_c.
    """

    weights: Array
    dim: int

    @classmethod
    def of(cls, ubm: DiagGmm) -> "L2Kernel":
        return cls(np.maximum(ubm.weights, 1e-10), ubm.means.size)

    def __call__(self, left: Array, right: Array) -> Array:
        """Return the kernel (A, B) between supervectors (A, C D) and (B, C D)."""
        check_dimension(left, self.dim, "the UBM's supervector")
        result = np.zeros((len(left), len(right)), np.float32)
        size = max(BLOCK_CELLS // len(right), 1)
        parts = zip(np.hsplit(left, len(self.weights)), np.hsplit(right, len(self.weights)), strict=True)
        gains = self.weights**2 / (self.weights @ self.weights)
        for (a, b), weight, gain in zip(parts, self.weights, gains, strict=True):
            a, b = (np.multiply(part, (2 * weight) ** -0.5, dtype=np.float32) for part in (a, b))
            a = np.column_stack([a, -np.vecdot(a, a) / 2, np.ones(len(a), np.float32)])
            b = np.vstack([b.T, np.ones(len(b), np.float32), np.float32(np.log(gain)) - np.vecdot(b, b) / 2])
            for start in range(0, len(a), size):
                exponents = a[start : start + size] @ b
                result[start : start + size] += np.exp(np.maximum(exponents, -60, out=exponents), out=exponents)
        return result


@dataclass(frozen=True, eq=False)
class Svms:
    """A score is weights . x + bias: each linear model is compacted to one row of `weights` (M, dim).

    The L2 kernel does not compact, so there x holds the test's kernel values with the `support` vectors.
    """

    KIND: ClassVar[str] = "svm"
    names: tuple[str, ...]
    weights: Array
    biases: Array
    kernel: L2Kernel | None = None
    support: Array | None = None

    def __call__(self, tests: Rows, models: Subset = ALL) -> Array:
        """Score a block of tests (B, dim). Return (M, B)."""
        check_dimension(tests, (self.weights if self.support is None else self.support).shape[1], "each SVM")
        if self.kernel is not None and self.support is not None:
            tests = self.kernel(_dense(tests), self.support)
        return self.weights[models] @ tests.T + self.biases[models, None]


def _dense(rows: Rows) -> Array:
    return rows if isinstance(rows, np.ndarray) else rows.toarray()


def _distant_origin(rows: Rows) -> Array | None:
    """Return the mean of dense rows if it is so far out that their differences would be lost in float32 products."""
    if not isinstance(rows, np.ndarray):
        return None
    mean = rows.mean(axis=0, dtype=np.float64)
    power = np.einsum("ij,ij->", rows, rows, dtype=np.float64) / len(rows)
    return mean.astype(np.float32) if power > MAX_POWER_OVER_VARIANCE * max(power - mean @ mean, 0) else None


def train_svms(
    background: Rows,
    enrolment: Rows,
    models: Mapping[str, Sequence[int]],
    options: SvmOptions,
    kernel: L2Kernel | None = None,
    excluded: Mapping[str, Sequence[int]] | None = None,
) -> Svms:
    """Train each model's rows of `enrolment` (P, dim) against `background` (N, dim), whose Gram matrix is shared.

    `excluded` names the background rows that are not negatives for a model, as in one language against the rest.
    """
    from scipy.sparse import lil_array

    size = background.shape[0]
    if not models or not 2 <= size <= MAX_BACKGROUND:
        raise InputError(
            f"expected some models and 2 to {MAX_BACKGROUND} background vectors, found {len(models)} and {size}"
        )
    check_dimension(enrolment, background.shape[1], "the background")
    if kernel:
        background, enrolment = _dense(background), _dense(enrolment)
    elif (origin := _distant_origin(background)) is not None:
        svms = train_svms(background - origin, _dense(enrolment) - origin, models, options, None, excluded)
        return replace(svms, biases=svms.biases - svms.weights @ origin.astype(np.float64))

    def product(left: Rows, right: Rows) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            values = kernel(left, right) if kernel else _dense(left @ right.T)
        if not np.isfinite(values).all():
            raise InputError("expected vectors of a moderate size, found some whose inner products overflow")
        return values

    solver = _Solver(product(background, background), options)
    cross = product(enrolment, background)
    negative = np.zeros((len(models), size), np.float32)
    positive = lil_array((len(models), enrolment.shape[0]), dtype=np.float32)
    biases = np.zeros(len(models))
    by_size = sorted(enumerate(models), key=lambda item: len(models[item[1]]))  # equal sizes share one matrix
    for index, name in by_size:
        rows = list(models[name])
        own = enrolment[rows]
        with located(name):
            solution = solver.solve(cross[rows], product(own, own), (excluded or {}).get(name, ()))
        negative[index], biases[index] = solution[:size], solution[-1]
        for row, alpha in zip(rows, solution[size:-1], strict=True):
            positive[index, row] += alpha
    if kernel is None:
        weights = negative @ background
        weights += _dense(positive.tocsr() @ enrolment)
        return Svms(tuple(models), weights, biases)
    weights = np.hstack([negative, positive.toarray()])
    used = weights.any(axis=0)
    return Svms(tuple(models), weights[:, used], biases, kernel, np.vstack([background, enrolment])[used])


class _Solver:
    """Holds the background's Gram matrix, and borders it with each model's rows in turn."""

    def __init__(self, gram: Array, options: SvmOptions) -> None:
        self.size, self.options = len(gram), options
        # An SVM ignores a shift of all vectors, so the unit of the kernel is the variance and not the mean square.
        self.unit = float(gram.diagonal().mean(dtype=np.float64) - gram.mean(dtype=np.float64))
        if not self.unit > 0:
            raise InputError("expected background vectors that differ, found only copies of one")
        self.gram, self.matrix = gram, np.empty((0, 0))

    def solve(self, cross: Array, own: Array, excluded: Sequence[int]) -> Array:
        """Return y alpha for the background (N) and for the model's vectors (n), and last the bias."""
        from sklearn import config_context
        from sklearn.svm import SVC

        size, total = self.size, self.size + len(own)
        if total != len(self.matrix):
            self.matrix = np.empty((total, total))  # untouched until the last one is freed
            np.divide(self.gram, self.unit, out=self.matrix[:size, :size], dtype=np.float64)
        self.matrix[size:, :size] = cross / self.unit
        self.matrix[:size, size:] = cross.T / self.unit
        self.matrix[size:, size:] = own / self.unit
        kept = np.delete(np.arange(total), list(excluded))
        if kept[0] >= size:
            raise InputError("expected background vectors of other classes, found only the model's own")
        matrix = self.matrix if len(kept) == total else self.matrix[np.ix_(kept, kept)]
        labels = kept >= size
        with config_context(assume_finite=True, skip_parameter_validation=True):
            machine = SVC(C=self.options.cost, kernel="precomputed")
            machine.fit(matrix, labels, np.where(labels, self.options.target_weight, 1.0))
        solution = np.append(np.zeros(total), machine.intercept_)
        solution[kept[machine.support_]] = machine.dual_coef_[0] / self.unit
        return solution
