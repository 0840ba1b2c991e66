"""WCCN-LLR (Zhou et al., section 3): the LLR bound of eq. 6 in a space normalised for within-class variation.

Counts are divided by the utterance's frame total throughout, so that sessions of any length share one space and
scores are per frame.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lidtools.arrays import ALL, Array, Subset
from lidtools.gmm.llr import OffsetProduct, standard_offsets, standard_stats
from lidtools.gmm.model import DiagGmm
from lidtools.subspace.options import WccnOptions
from lidtools.subspace.wccn import Wccn, estimate_wccn
from lidtools.subspace.within_class import stack_sessions

MODEL_BLOCK = 64


@dataclass(frozen=True, eq=False)
class WccnSubspace:
    """A WCCN map of session vectors. It has its own kind because a map of GSVs has the same shape."""

    KIND: ClassVar[str] = "wccn-subspace"

    wccn: Wccn

    @property
    def rank(self) -> int:
        return self.wccn.rank

    def truncated(self, rank: int | None) -> "WccnSubspace":
        """Keep at most `rank` directions; None keeps all."""
        return WccnSubspace(self.wccn.truncated(rank))


def session_vector(ubm: DiagGmm, stats: Array) -> Array:
    """Return m of eq. 14 (... x CD) for statistics (... x C x (1 + D))."""
    return _divide_by_roots(*standard_stats(ubm, stats))


def estimate_subspace(ubm: DiagGmm, sessions: Iterable[tuple[Hashable, Array]], options: WccnOptions) -> WccnSubspace:
    """Learn D, K and Lambda from a stream of (class, statistics) pairs. Memory is one float32 supervector a session."""
    vectors, labels = stack_sessions((label, session_vector(ubm, stats)) for label, stats in sessions)
    return WccnSubspace(estimate_wccn(vectors, labels, options, overwrite=True))


class WccnLlr:
    """Half of eq. 19, per frame. `models` holds adapted means (M x C x D).

    The model vector mu changes with the test's counts, but only by one factor a Gaussian. So each Gaussian's part of
    K' D^-1/2 mu is computed once, and no trial forms a supervector.
    """

    def __init__(self, ubm: DiagGmm, subspace: WccnSubspace, models: Array) -> None:
        directions = subspace.wccn.directions
        directions.check(ubm.means.ravel())
        self._ubm, self._basis, self._gains = ubm, directions.basis, 1 / directions.eigenvalues - 1
        self._scale = subspace.wccn.scale.reshape(ubm.means.shape)
        offsets = standard_offsets(ubm, models)
        offsets *= self._scale
        self._product = OffsetProduct(offsets)
        basis = np.ascontiguousarray(self._basis.T).reshape(*ubm.means.shape, directions.rank)
        self._projections = np.empty((ubm.num_gauss, len(offsets), directions.rank), np.result_type(offsets, basis))
        np.matmul(offsets.transpose(1, 0, 2), basis, out=self._projections)

    def __call__(self, stats: Array, models: Subset = ALL) -> Array:
        """Score a block of tests (B x C x (1 + D)). Return M x B."""
        shares, first_order = standard_stats(self._ubm, stats)
        first_order *= self._scale
        scores = self._product(shares, first_order, models)
        tests, roots = _divide_by_roots(shares, first_order) @ self._basis.T, np.sqrt(shares)
        projections, corrections = self._projections[:, models], []
        for start in range(0, len(scores), MODEL_BLOCK):
            adapted = np.tensordot(roots, projections[:, start : start + MODEL_BLOCK], axes=1)
            corrections.append(((tests[:, None] - 0.5 * adapted) * adapted) @ self._gains)
        return scores + np.hstack(corrections).T


def _divide_by_roots(shares: Array, first_order: Array) -> Array:
    """Turn standardised sums into m, in place. A Gaussian without frames gives 0."""
    first_order /= np.sqrt(np.maximum(shares, 1e-20))[..., None]
    return first_order.reshape(*shares.shape[:-1], -1)
