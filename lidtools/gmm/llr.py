"""Log-likelihood ratios per frame between mean-adapted models and their UBM (Zhou et al., eq. 5 and 6)."""

from itertools import pairwise

import numpy as np

from lidtools.arrays import ALL, Array, Subset
from lidtools.errors import NothingToDoError
from lidtools.gmm.kernel import Kernel, log_sum_exp
from lidtools.gmm.model import DiagGmm
from lidtools.gmm.options import LlrOptions
from lidtools.gmm.stats import centred_stats

BLOCK_CELLS = 1 << 23


def standard_offsets(ubm: DiagGmm, models: Array) -> Array:
    """Return (mu^s - mu^u) / sigma as float32 (M x C x D) for adapted means (M x C x D)."""
    ubm.check_means(models)
    offsets = np.subtract(models, ubm.means, dtype=np.float32)
    offsets /= np.sqrt(ubm.variances, dtype=np.float32)
    return offsets


def standard_stats(ubm: DiagGmm, stats: Array) -> tuple[Array, Array]:
    """Return n_c / T (... x C) and f_c / (T sigma_c) (... x C x D), where T is the utterance's frame count."""
    counts, first_order = centred_stats(ubm, stats.astype(np.float32, copy=False))
    frames = counts.sum(axis=-1, keepdims=True)
    first_order /= np.sqrt(ubm.variances, dtype=np.float32)
    first_order /= frames[..., None]
    return counts / frames, first_order


class OffsetProduct:
    """Eq. 6 on standardised models (M x C x D) and statistics, as two matrix products."""

    def __init__(self, offsets: Array) -> None:
        self._offsets = offsets.reshape(len(offsets), -1)
        self._energies = 0.5 * np.einsum("mcd,mcd->mc", offsets, offsets)

    def __call__(self, shares: Array, first_order: Array, models: Subset) -> Array:
        return self._offsets[models] @ first_order.reshape(len(shares), -1).T - self._energies[models] @ shares.T


class StatsLlr:
    """Eq. 6 per frame: the lower bound on the LLR that needs only statistics. `models` is M x C x D."""

    def __init__(self, ubm: DiagGmm, models: Array) -> None:
        self._ubm = ubm
        self._product = OffsetProduct(standard_offsets(ubm, models))

    def __call__(self, stats: Array, models: Subset = ALL) -> Array:
        """Score a block of tests (B x C x (1 + D)). Return M x B."""
        return self._product(*standard_stats(self._ubm, stats), models)


class FrameLlr:
    """Eq. 5 per frame, on each frame's `top_n` best UBM Gaussians, or on all if that is 0. `models` is M x C x D."""

    def __init__(self, ubm: DiagGmm, models: Array, top_n: int = LlrOptions.top_n) -> None:
        self._kernel, self._top_n = Kernel(ubm), top_n if top_n < ubm.num_gauss else 0
        # Moving a mean adds a term that is linear in the frame to its Gaussian's log-likelihood.
        offsets = standard_offsets(ubm, models)
        deviations = np.sqrt(ubm.variances, dtype=np.float32)
        means = (ubm.means - self._kernel.centre).astype(np.float32) / deviations
        self._terms = np.empty((ubm.num_gauss, 1 + ubm.dim, len(models)), np.float32)
        self._terms[:, 0] = -np.einsum("mcd,cd->cm", offsets, means) - 0.5 * np.einsum("mcd,mcd->cm", offsets, offsets)
        np.divide(offsets.transpose(1, 2, 0), deviations[..., None], out=self._terms[:, 1:])

    def __call__(self, frames: Array, models: Array | None = None) -> Array:
        """Score one test (T x D) against every model, or against those whose indices are given."""
        if not len(frames):
            raise NothingToDoError("no frames")
        self._kernel.gmm.check_frames(frames)
        if models is not None and self._top_n and 4 * len(models) > self._terms.shape[2]:
            return self(frames)[models]  # Gathering this many models would cost more than scoring the rest.
        terms = self._terms if models is None else self._terms.take(models, axis=2)
        if self._top_n:
            total, size = self._top_total, max(BLOCK_CELLS // (self._top_n * terms.shape[2]), 256)
        else:
            total, size = self._exact_total, 512
        totals = [total(frames[start : start + size], terms) for start in range(0, len(frames), size)]
        return np.sum(totals, axis=0) / len(frames)

    def _extended(self, frames: Array) -> Array:
        return np.column_stack([np.ones(len(frames), np.float32), frames - self._kernel.centre]).astype(np.float32)

    def _exact_total(self, frames: Array, terms: Array) -> Array:
        base, extended = self._kernel.log_likelihoods(frames).T.copy(), self._extended(frames).T
        base -= log_sum_exp(base.copy(), axis=0)
        totals = np.empty(terms.shape[2])
        for model in range(len(totals)):
            scores = np.ascontiguousarray(terms[:, :, model]) @ extended
            scores += base
            totals[model] = log_sum_exp(scores, axis=0).sum(dtype=np.float64)
        return totals

    def _top_total(self, frames: Array, terms: Array) -> Array:
        """Group the selected pairs by Gaussian, so that one product serves all models."""
        best, base = (values.T for values in self._kernel.select(frames, self._top_n))
        base = base - log_sum_exp(base.copy(), axis=0)
        order = np.argsort(best, axis=None, kind="stable")
        gaussians, starts = np.unique(best.ravel()[order], return_index=True)
        extended = self._extended(frames)[order % len(frames)]
        grouped = np.empty((len(order), terms.shape[2]), np.float32)
        for gaussian, (start, end) in zip(gaussians.tolist(), pairwise([*starts.tolist(), len(order)]), strict=True):
            np.dot(extended[start:end], terms[gaussian], out=grouped[start:end])
        places = np.argsort(order).reshape(best.shape)
        totals, size = np.zeros(terms.shape[2]), max(20_000 // terms.shape[2], 16)
        for start in range(0, len(frames), size):
            scores = grouped[places[:, start : start + size]]
            scores += base[:, start : start + size, None]
            totals += log_sum_exp(scores, axis=0).sum(axis=0, dtype=np.float64)
        return totals
