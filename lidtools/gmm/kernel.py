"""The one kernel from frames to log-likelihoods and posteriors, written once for numpy and CuPy.

A block of frames becomes the rows [1, x, x^2], and one float32 product with the packed model gives every weighted
log-likelihood. Three things keep it fast and exact:

- Frames are measured from the model's mean, so that features far from the origin lose no precision.
- One broad Gaussian's log-likelihood is subtracted within the product. That brings nearly every frame into the range
  of `exp` with no pass to find its maximum. The few others are redone with theirs.
- Scores are clipped before `exp`, so that no denormal number arises.

A `selection` (T x n) names the Gaussians that each frame may use; -1 pads a shorter row.
"""

import math
import threading
from collections.abc import Iterator

import numpy as np

from lidtools.arrays import Array
from lidtools.gmm.device import open_device
from lidtools.gmm.model import DiagGmm

FLOOR, CEILING = np.float32(-80), np.float32(70)
# Between these totals, no score met the ceiling and the floored ones add up to less than float32's rounding.
SAFE_MASS = math.exp(-55), math.exp(69)
TYPICAL_SCORE = -25
ABSENT = -1e30
FLOAT32_BLOCKS = 32
GROUP_SIZE = 8
# A float32 held as a float64 has room for a label in its low bits.
LABEL_MASK = (1 << 28) - 1


class Kernel:
    """A GMM packed for speed on the device "cpu" or "cuda". Build it once; any number of threads may share it."""

    def __init__(self, gmm: DiagGmm, device: str = "cpu") -> None:
        self.gmm, self._device, self._local = gmm, open_device(device), threading.local()
        self._xp = xp = self._device.xp
        weights = gmm.weights / gmm.weights.sum()
        self.centre = (weights @ gmm.means).astype(np.float32)
        centred = DiagGmm(gmm.weights, gmm.means - self.centre, gmm.variances)
        spread = weights @ (gmm.variances + centred.means**2)
        broad = DiagGmm(np.ones(1), np.zeros((1, gmm.dim)), spread[None]).coefficients().T
        typical_lead = weights @ (np.log(weights + 1e-30) + 0.5 * np.log(spread / gmm.variances).sum(axis=1))
        broad[0] += typical_lead - TYPICAL_SCORE
        packed = centred.coefficients().T

        self._tiles = self._tiled(packed - broad, min(self._device.tile or gmm.num_gauss, gmm.num_gauss))
        self._groups = self._tiled(packed, -(-gmm.num_gauss // GROUP_SIZE))
        self._broad, self._centre = xp.asarray(broad[:, 0], np.float32), xp.asarray(self.centre)
        self._ones = xp.ones(gmm.num_gauss, np.float32)

    @property
    def chunk_frames(self) -> int:
        """The number of frames a call that makes the cost of the call itself negligible."""
        return max(FLOAT32_BLOCKS * 256, 4 * self._device.block)

    def log_likelihoods(self, frames: Array) -> Array:
        """Return log(w_c N(x_t; mu_c, Sigma_c)) for every frame and Gaussian (T x C)."""
        result = self._xp.empty((len(frames), self.gmm.num_gauss), np.float32)
        for rows, powers in self._blocks(frames):
            result[rows] = self._untiled(self._scores(powers, self._groups))
        return self._device.to_host(result)

    def posteriors(self, frames: Array) -> Array:
        """Return each frame's posteriors (T x C)."""
        result = self._xp.empty((len(frames), self.gmm.num_gauss), np.float32)
        for rows, powers in self._blocks(frames):
            shares, mass, _ = self._shares(powers)
            result[rows] = self._untiled(shares) / mass[:, None]
        return self._device.to_host(result)

    def frame_likes(self, frames: Array, selection: Array | None = None) -> Array:
        """Return each frame's log-likelihood (T)."""
        result = self._xp.empty(len(frames), np.float32)
        for rows, powers in self._blocks(frames, selection):
            result[rows] = self._shares(powers, None if selection is None else selection[rows])[2]
        return self._device.to_host(result)

    def select(self, frames: Array, n: int, selection: Array | None = None) -> tuple[Array, Array]:
        """Return each frame's n best Gaussians, best first, and their log-likelihoods (both T x n)."""
        xp, n = self._xp, min(n, self.gmm.num_gauss if selection is None else selection.shape[1])
        best, likes = xp.empty((len(frames), n), np.int32), xp.empty((len(frames), n), np.float32)
        for rows, powers in self._blocks(frames, selection):
            scores = self._scores(powers, self._groups)
            if selection is None:
                values, gaussians = self._candidates(scores, n)
            else:
                gaussians = xp.asarray(selection[rows])
                values = self._gathered(scores, gaussians)[0]
            keys = self._largest(values, gaussians + 1, n)
            best[rows], likes[rows] = (keys.view(np.int64) & LABEL_MASK) - 1, keys
        return self._device.to_host(best), self._device.to_host(likes)

    def accumulate(
        self,
        frames: Array,
        order: int = 1,
        weights: Array | None = None,
        selection: Array | None = None,
        dtype: type = np.float64,
    ) -> tuple[Array, float]:
        """Sum [1, x, x^2], up to `order`, under each Gaussian's posteriors and the frames' `weights` (T).

        Return the sums (C x (1 + order D)) and the weighted sum of the log-likelihoods.
        """
        xp, dim, columns = self._xp, self.gmm.dim, 1 + order * self.gmm.dim
        count, _, width = self._tiles.shape
        shape = count, columns, width + self._device.row_gap
        recent, product = (self._buffer(name, *shape)[:, :, :width] for name in ("recent", "product"))
        earlier, likes = None, xp.empty(len(frames), np.float32)
        if not len(frames):
            recent.fill(0)
        for index, (rows, powers) in enumerate(self._blocks(frames, selection)):
            shares, mass, likes[rows] = self._shares(powers, None if selection is None else selection[rows])
            powers *= ((1 if weights is None else xp.asarray(weights[rows])) / mass)[:, None]
            if index % FLOAT32_BLOCKS:
                recent += xp.matmul(powers[:, :columns].T, shares, out=product)
                continue
            if index:
                earlier = recent.astype(np.float64) if earlier is None else earlier + recent
            xp.matmul(powers[:, :columns].T, shares, out=recent)

        sums = recent.astype(dtype, copy=False) if earlier is None else earlier + recent
        if order:
            centre, first = self._centre[:, None], sums[:, 1 : 1 + dim]
            shift = centre * sums[:, :1]
            if order == 2:
                sums[:, 1 + dim :] += centre * (2 * first + shift)
            first += shift
        sums = sums.transpose(0, 2, 1).astype(dtype, order="C").reshape(-1, columns)[: self.gmm.num_gauss]
        likes = self._device.to_host(likes).astype(np.float64)
        return self._device.to_host(sums), float(likes.sum() if weights is None else likes @ weights)

    def _blocks(self, frames: Array, selection: Array | None = None) -> Iterator[tuple[slice, Array]]:
        """Yield each block's rows and their [1, x, x^2] (B x (1 + 2D)), which the next block overwrites."""
        self.gmm.check_frames(frames, selection)
        xp, dim, size = self._xp, self.gmm.dim, self._device.block
        for start in range(0, len(frames), size):
            centred = xp.asarray(frames[start : start + size], np.float32) - self._centre
            powers = self._buffer("powers", len(centred), 1 + 2 * dim)
            powers[:, 0], powers[:, 1 : 1 + dim] = 1, centred
            powers[:, 1 + dim :] = xp.square(centred, out=centred)
            yield slice(start, start + size), powers

    def _shares(self, powers: Array, selection: Array | None = None) -> tuple[Array, Array, Array]:
        """Return unnormalised posteriors (tiles x B x width), their totals (B) and the log-likelihoods (B)."""
        xp, (count, _, width) = self._xp, self._tiles.shape
        shares, offsets = self._scores(powers, self._tiles), powers @ self._broad
        if selection is not None:
            gaussians = xp.asarray(selection)
            scores, cells = self._gathered(shares, gaussians)
            mass, peaks = exponentiate(scores, axis=1)
            shares.fill(0)
            shares.ravel()[cells[gaussians >= 0]] = scores[gaussians >= 0]
            return shares, mass, xp.log(mass) + peaks + offsets

        xp.exp(shares.clip(FLOOR, CEILING, out=shares), out=shares)
        folded = self._ones[:count] @ shares.reshape(count, -1) if count > 1 else shares
        mass = folded.reshape(-1, width) @ self._ones[:width]
        unsafe = xp.flatnonzero((mass < SAFE_MASS[0]) | (mass > SAFE_MASS[1]))
        if len(unsafe):
            scores = powers[unsafe] @ self._tiles
            mass[unsafe], peaks = exponentiate(scores, axis=(0, 2))
            shares[:, unsafe] = scores
            offsets[unsafe] += peaks
        return shares, mass, xp.log(mass) + offsets

    def _scores(self, powers: Array, tiles: Array) -> Array:
        """Multiply a block by a tiled model. The next call overwrites the result (tiles x B x width)."""
        return self._xp.matmul(powers, tiles, out=self._buffer("scores", len(tiles), len(powers), tiles.shape[2]))

    def _gathered(self, scores: Array, gaussians: Array) -> tuple[Array, Array]:
        """Return the scores of each frame's Gaussians, and where they lie in the flattened tiles (both B x n)."""
        _, rows, width = scores.shape
        cells = _cells(self._xp.arange(rows)[:, None], gaussians, rows, width)
        return self._xp.where(gaussians >= 0, scores.ravel()[cells], ABSENT), cells

    def _candidates(self, scores: Array, n: int) -> tuple[Array, Array]:
        """Return some scores and their Gaussians (both B x m) that include each frame's n best.

        Gaussians at one place in every tile form a group. At least n scores reach the n-th highest of the groups'
        maxima, and few more do. Rows are padded with absent Gaussians.
        """
        xp, (count, rows, width) = self._xp, scores.shape
        peaks = scores.max(axis=0) if 3 * n <= 2 * width else self._untiled(scores).copy()
        peaks.sort(axis=1)
        reached = xp.empty((rows, count, width), bool)
        xp.greater_equal(scores, peaks[:, -n, None].copy(), out=reached.transpose(1, 0, 2))
        found = xp.flatnonzero(reached)
        frames = found // (count * width)
        chosen = found - frames * (count * width)
        sizes = xp.bincount(frames, minlength=rows)
        used = xp.arange(max(int(sizes.max()), n)) < sizes[:, None]
        values, gaussians = xp.full(used.shape, ABSENT, np.float32), xp.full(used.shape, -1)
        values[used], gaussians[used] = scores.take(_cells(frames, chosen, rows, width)), chosen
        return values, gaussians

    def _largest(self, values: Array, labels: Array, n: int) -> Array:
        """Return each row's n largest values, largest first, as float64 with their labels in the low bits."""
        keys = values.astype(np.float64, order="C")
        bits = keys.view(np.int64)
        bits |= labels
        keys.sort(axis=1)
        return self._xp.ascontiguousarray(keys[:, ::-1][:, :n])

    def _tiled(self, packed: Array, width: int) -> Array:
        """Cut a packed model into tiles x (1 + 2D) x width, filling the last with Gaussians that never score."""
        padded = np.pad(packed, ((0, 0), (0, -self.gmm.num_gauss % width)))
        padded[0, self.gmm.num_gauss :] = ABSENT
        tiles = self._device.empty(padded.size).reshape(-1, len(padded), width)
        tiles[:] = self._xp.asarray(padded.reshape(len(padded), -1, width).transpose(1, 0, 2))
        return tiles

    def _untiled(self, tiles: Array) -> Array:
        """Turn tiles x rows x width into rows x C."""
        return tiles.transpose(1, 0, 2).reshape(tiles.shape[1], -1)[:, : self.gmm.num_gauss]

    def _buffer(self, name: str, *shape: int) -> Array:
        """Return this thread's workspace of that name, which stays in cache from call to call."""
        size, buffers = math.prod(shape), vars(self._local)
        if name not in buffers or len(buffers[name]) < size:
            buffers[name] = self._device.empty(size)
        return buffers[name][:size].reshape(shape)


def _cells(frames: Array, gaussians: Array, rows: int, width: int) -> Array:
    """Return where the scores of these frames on these Gaussians lie in flattened tiles of rows x width."""
    return gaussians // width * ((rows - 1) * width) + gaussians + frames * width


def exponentiate(scores: Array, axis: int | tuple[int, ...]) -> tuple[Array, Array]:
    """Replace `scores` by exp(scores - maximum) along `axis`. Return the sums and the maxima."""
    peaks = scores.max(axis=axis, keepdims=True)
    scores -= peaks
    np.exp(scores.clip(FLOOR, CEILING, out=scores), out=scores)
    return scores.sum(axis=axis), peaks.squeeze(axis)


def log_sum_exp(scores: Array, axis: int) -> Array:
    """Return log(sum(exp(scores))) along `axis`, overwriting `scores`."""
    mass, peaks = exponentiate(scores, axis)
    return np.log(mass) + peaks
