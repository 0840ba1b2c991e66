"""The one kernel from frames to log-likelihoods and posteriors."""

from collections.abc import Iterator

import numpy as np

from lidtools.arrays import Array
from lidtools.gmm.model import DiagGmm

BLOCK_CELLS = 1 << 17
EXP_FLOOR = -60.0


class Kernel:
    """A GMM packed for speed. Build it once; any number of threads may share it."""

    def __init__(self, gmm: DiagGmm) -> None:
        self.gmm = gmm
        self.centre = (gmm.weights @ gmm.means / gmm.weights.sum()).astype(np.float32)
        centred = DiagGmm(gmm.weights, gmm.means - self.centre, gmm.variances)
        columns = [centred.gconsts(), centred.means / gmm.variances, -0.5 / gmm.variances]
        self._packed = np.ascontiguousarray(np.column_stack(columns).T, dtype=np.float32)

    def _blocks(self, frames: Array) -> Iterator[tuple[slice, Array, Array]]:
        self.gmm.check_frames(frames)
        dim, size = self.gmm.dim, max(128, BLOCK_CELLS // self.gmm.num_gauss)
        for start in range(0, len(frames), size):
            rows = slice(start, start + size)
            block = frames[rows]
            powers = np.ones((len(block), 1 + 2 * dim), np.float32)
            np.subtract(block, self.centre, out=powers[:, 1 : 1 + dim])
            np.square(powers[:, 1 : 1 + dim], out=powers[:, 1 + dim :])
            yield rows, powers, powers @ self._packed

    def log_likelihoods(self, frames: Array) -> Array:
        """Return log(w_c N(x_t; mu_c, Sigma_c)) for every frame and Gaussian (T x C)."""
        result = np.empty((len(frames), self.gmm.num_gauss), np.float32)
        for rows, _, scores in self._blocks(frames):
            result[rows] = scores
        return result

    def posteriors(self, frames: Array) -> Array:
        """Return each frame's posteriors (T x C)."""
        result = self.log_likelihoods(frames)
        result /= _exponentiate(result)[0][:, None]
        return result

    def frame_likes(self, frames: Array) -> Array:
        """Return each frame's log-likelihood (T)."""
        result = np.empty(len(frames), np.float32)
        for rows, _, scores in self._blocks(frames):
            result[rows] = _exponentiate(scores)[1]
        return result

    def select(self, frames: Array, n: int) -> tuple[Array, Array]:
        """Return each frame's n best Gaussians, best first, and their log-likelihoods (both T x n)."""
        n = min(n, self.gmm.num_gauss)
        best, likes = np.empty((len(frames), n), np.int32), np.empty((len(frames), n), np.float32)
        for rows, _, scores in self._blocks(frames):
            top = np.argpartition(scores, -n, axis=1)[:, -n:]
            values = np.take_along_axis(scores, top, axis=1)
            order = np.argsort(-values, axis=1)
            best[rows], likes[rows] = np.take_along_axis(top, order, 1), np.take_along_axis(values, order, 1)
        return best, likes

    def accumulate(self, frames: Array, order: int = 1) -> tuple[Array, float]:
        """Return the posterior-weighted sums of [1, x, x^2] up to `order` (C x (1 + order D)) and the log-likelihood."""
        dim = self.gmm.dim
        sums, total = np.zeros((self.gmm.num_gauss, 1 + order * dim)), 0.0
        for _, powers, scores in self._blocks(frames):
            mass, likes = _exponentiate(scores)
            sums += scores.T @ (powers[:, : 1 + order * dim] / mass[:, None])
            total += float(likes.sum(dtype=np.float64))
        counts, first, centre = sums[:, :1], sums[:, 1 : 1 + dim], self.centre.astype(np.float64)
        if order == 2:
            sums[:, 1 + dim :] += centre * (2 * first + counts * centre)
        if order:
            first += counts * centre
        return sums, total


def _exponentiate(scores: Array) -> tuple[Array, Array]:
    peak = scores.max(axis=1, keepdims=True)
    scores -= peak
    np.exp(np.maximum(scores, EXP_FLOOR, out=scores), out=scores)
    mass = scores.sum(axis=1)
    return mass, np.log(mass) + peak[:, 0]
