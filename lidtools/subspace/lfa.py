"""Latent factor analysis of session variability (Vogt and Sridharan, 2006).

Session h of a speaker or language has the mean supervector mu + o + U x_h, with x_h ~ N(0, I) and o ~ N(0, Sigma / r).
Enrolment keeps the offset o and discards the x_h.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from lidtools.arrays import ALL, Array, Subset
from lidtools.errors import InputError
from lidtools.gmm.adapt import map_offsets
from lidtools.gmm.llr import standard_offsets
from lidtools.gmm.model import DiagGmm
from lidtools.subspace.factor_options import LfaOptions, LfaScoreOptions
from lidtools.subspace.factors import FactorSpace, LoadingAccumulator, order_factors, whiten_stats
from lidtools.subspace.within_class import within_class_directions

SCORE_CELLS = 1 << 23


@dataclass(frozen=True, eq=False)
class SessionModel:
    """The loadings U (C, D, R), divided by the UBM's standard deviations and strongest first, and the relevance r."""

    KIND: ClassVar[str] = "lfa"
    loadings: Array
    relevance: float

    @property
    def rank(self) -> int:
        return self.loadings.shape[2]

    @cached_property
    def space(self) -> FactorSpace:
        return FactorSpace(self.loadings)

    def truncated(self, rank: int | None) -> "SessionModel":
        """Keep at most `rank` factors; None keeps all."""
        return SessionModel(self.loadings[:, :, :rank], self.relevance)


def estimate_lfa(ubm: DiagGmm, stats: Array, labels: Sequence[Hashable], options: LfaOptions) -> SessionModel:
    """Learn the loadings from sessions (N, C, 1 + D) and their classes: kernel PCA, then EM.

    The result's rank is lower than asked if the data holds fewer directions. `stats` may be a memory map.
    """
    scale = np.sqrt(np.maximum(ubm.weights, 1e-10))[:, None]
    supervectors = np.empty((len(stats), ubm.means.size), np.float32)
    for row, session in zip(supervectors, stats, strict=True):
        row[:] = (map_offsets(ubm, session, options.relevance) * scale / np.sqrt(ubm.variances)).ravel()
    directions = within_class_directions(supervectors, labels, options.rank, overwrite=True)
    del supervectors
    loadings = (directions.basis.T * np.sqrt(directions.eigenvalues)).reshape(*ubm.means.shape, directions.rank)
    model = SessionModel((loadings / scale[:, :, None]).astype(np.float32), options.relevance)

    members = defaultdict(list)
    for index, label in enumerate(labels):
        members[label].append(index)
    for _ in range(options.num_iters if model.rank else 0):
        accumulator = LoadingAccumulator(model.space)
        for rows in members.values():
            if len(rows) > 1:
                counts, first_order = whiten_stats(ubm, stats[rows])
                first_order -= counts[:, :, None] * _offset(model, counts, first_order)
                accumulator.add(counts, first_order)
        model = SessionModel(order_factors(accumulator.estimate(), ubm.weights), options.relevance)
    return model


def enroll(ubm: DiagGmm, model: SessionModel, stats: Array) -> Array:
    """Return the session-free means (C, D) of one class from the statistics of its sessions (H, C, 1 + D)."""
    if len(stats) == 0:
        raise InputError("expected at least one session to enrol, found none")
    offset = _offset(model, *whiten_stats(ubm, stats))
    return (ubm.means + offset * np.sqrt(ubm.variances)).astype(np.float32)


def _offset(model: SessionModel, counts: Array, first_order: Array) -> Array:
    """Solve for the most probable o (C, D) jointly with the x_h.

    Eliminating the x_h leaves (r + sum N_h - sum N_h U L_h^-1 U' N_h) o = sum f_h - N_h U L_h^-1 U' f_h. Conjugate
    gradients solve that in a few of the steps that Vogt's Gauss-Seidel iteration needs.
    """
    from scipy.sparse.linalg import LinearOperator, cg

    space, shape = model.space, first_order.shape[1:]
    covariances = np.linalg.inv(space.precisions(counts))
    diagonal = np.repeat(model.relevance + counts.sum(axis=0, dtype=np.float64), shape[1])

    def explained(projections: Array) -> Array:
        factors = (covariances @ projections[:, :, None])[:, :, 0]
        return (space.loadings @ (counts.T @ factors)[:, :, None]).ravel()

    def system(offset: Array) -> Array:
        return diagonal * offset - explained(counts @ space.project_each(offset.reshape(shape)))

    target = first_order.sum(axis=0, dtype=np.float64).ravel() - explained(space.project(first_order))
    size = (len(target), len(target))
    preconditioner = LinearOperator(size, lambda residual: residual / diagonal, dtype=float)
    offset, _ = cg(LinearOperator(size, system, dtype=float), target, rtol=1e-4, maxiter=200, M=preconditioner)
    return offset.reshape(shape).astype(np.float32)


class LfaScorer:
    """Scores tests against enrolled means (M, C, D), per frame, with the frames aligned by the UBM."""

    def __init__(self, ubm: DiagGmm, model: SessionModel, means: Array, options: LfaScoreOptions) -> None:
        self.ubm, self.space = ubm, model.space
        offsets = standard_offsets(ubm, means)
        self.offsets = offsets.reshape(len(means), -1)
        self.integrated = options.scoring == "integrated"
        if self.integrated:
            self.energies = np.vecdot(offsets, offsets)
            self.projections = np.stack([self.space.project_each(offset) for offset in offsets], axis=1)

    def __call__(self, stats: Array, models: Subset = ALL) -> Array:
        """Score a block of tests (B, C, 1 + D). Return (M, B).

        Linear scoring is o' (f - N U x), with x estimated under the UBM. It is the first-order term in o of the
        log-likelihood ratio with x integrated out, whose other term is -(o' N o - o' N U L^-1 U' N o) / 2.
        """
        counts, first_order = whiten_stats(self.ubm, stats)
        first_order -= counts[:, :, None] * self.space.shifts(self.space.factors(counts, first_order))
        scores = self.offsets[models] @ first_order.reshape(len(stats), -1).T
        if self.integrated:
            scores -= 0.5 * (
                self.energies[models] @ counts.T - self._explained_energies(counts, self.projections[:, models])
            )
        return scores / counts.sum(axis=1)

    def _explained_energies(self, counts: Array, projections: Array) -> Array:
        components, models, rank = projections.shape
        projections = projections.reshape(components, models * rank)
        roots = np.linalg.cholesky(np.linalg.inv(self.space.precisions(counts)))
        result = np.empty((models, len(counts)), np.float32)
        size = max(SCORE_CELLS // max(models * rank, 1), 1)
        for start in range(0, len(counts), size):
            block = slice(start, start + size)
            shifts = counts[block] @ projections
            whitened = shifts.reshape(len(shifts), models, rank) @ roots[block]
            result[:, block] = np.vecdot(whitened, whitened).T
        return result
