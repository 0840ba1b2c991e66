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
from lidtools.errors import InputError
from lidtools.gmm.device import open_device
from lidtools.gmm.model import DiagGmm

FLOOR, CEILING = np.float32(-80), np.float32(70)
# Between these totals, no score met the ceiling and the floored ones add up to less than float32's rounding.
SAFE_MASS = math.exp(-55), math.exp(69)
TYPICAL_SCORE = -25
ABSENT = -1e30
LARGEST_FEATURE = 1e12
FLOAT32_BLOCKS = 32


class Kernel:
    """A GMM packed for speed on the device "cpu" or "cuda". Build it once; any number of threads may share it."""

    def __init__(self, gmm: DiagGmm, device: str = "cpu") -> None:
        self.gmm, self._device, self._local = gmm, open_device(device), threading.local()
        self._xp = xp = self._device.xp
        weights = gmm.weights / gmm.weights.sum()
        self.centre = (weights @ gmm.means).astype(np.float32)
        centred = DiagGmm(gmm.weights, gmm.means - self.centre, gmm.variances)
        spread = weights @ (gmm.variances + centred.means**2)
        broad = _pack(DiagGmm(np.ones(1), np.zeros((1, gmm.dim)), spread[None]))
        typical_lead = weights @ (np.log(weights + 1e-30) + 0.5 * np.log(spread / gmm.variances).sum(axis=1))
        broad[0] += typical_lead - TYPICAL_SCORE
        packed = _pack(centred)

        width = min(self._device.tile or gmm.num_gauss, gmm.num_gauss)
        relative = np.pad(packed - broad, ((0, 0), (0, -gmm.num_gauss % width)))
        relative[0, gmm.num_gauss :] = ABSENT
        self._tiles = self._device.empty(relative.size).reshape(-1, len(relative), width)
        self._tiles[:] = xp.asarray(relative.reshape(len(relative), -1, width).transpose(1, 0, 2))
        self._packed, self._broad, self._centre = (
            xp.asarray(values, np.float32) for values in (packed, broad[:, 0], self.centre)
        )
        self._ones = xp.ones(gmm.num_gauss, np.float32)

    @property
    def chunk_frames(self) -> int:
        """The number of frames a call that makes the cost of the call itself negligible."""
        return max(FLOAT32_BLOCKS * 256, 4 * self._device.block)

    def log_likelihoods(self, frames: Array) -> Array:
        """Return log(w_c N(x_t; mu_c, Sigma_c)) for every frame and Gaussian (T x C)."""
        result = self._xp.empty((len(frames), self.gmm.num_gauss), np.float32)
        for rows, powers in self._blocks(frames):
            self._xp.matmul(powers, self._packed, out=result[rows])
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
        for rows, powers in self._blocks(frames):
            result[rows] = self._shares(powers, None if selection is None else selection[rows])[2]
        return self._device.to_host(result)

    def select(self, frames: Array, n: int, selection: Array | None = None) -> tuple[Array, Array]:
        """Return each frame's n best Gaussians, best first, and their log-likelihoods (both T x n)."""
        xp, n = self._xp, min(n, self.gmm.num_gauss if selection is None else selection.shape[1])
        best, likes = xp.empty((len(frames), n), np.int32), xp.empty((len(frames), n), np.float32)
        for rows, powers in self._blocks(frames):
            scores = xp.matmul(powers, self._packed, out=self._buffer("scores", len(powers), self.gmm.num_gauss))
            if selection is None:
                best[rows], likes[rows] = self._largest(scores, n)
            else:
                allowed = xp.asarray(selection[rows])
                scores = xp.where(allowed < 0, ABSENT, xp.take_along_axis(scores, allowed, axis=1))
                places, likes[rows] = self._largest(scores, n)
                best[rows] = xp.take_along_axis(allowed, places, axis=1)
        return self._device.to_host(best), self._device.to_host(likes)

    def accumulate(
        self, frames: Array, order: int = 1, weights: Array | None = None, selection: Array | None = None
    ) -> tuple[Array, float]:
        """Sum [1, x, x^2], up to `order`, under each Gaussian's posteriors and the frames' `weights` (T).

        Return the float64 sums (C x (1 + order D)) and the weighted sum of the log-likelihoods.
        """
        xp, dim = self._xp, self.gmm.dim
        shape = len(self._tiles), 1 + order * dim, self._tiles.shape[2]
        recent, product = self._buffer("recent", *shape), self._buffer("product", *shape)
        recent.fill(0)
        earlier, likes = 0, xp.empty(len(frames), np.float32)
        for index, (rows, powers) in enumerate(self._blocks(frames), 1):
            shares, mass, likes[rows] = self._shares(powers, None if selection is None else selection[rows])
            powers *= (1 / mass)[:, None]
            if weights is not None:
                powers *= xp.asarray(weights[rows, None])
            recent += xp.matmul(powers[:, : shape[1]].T, shares, out=product)
            if index % FLOAT32_BLOCKS == 0 and rows.stop < len(frames):
                earlier += recent.astype(np.float64)
                recent.fill(0)

        sums = self._device.to_host(self._untiled(recent if isinstance(earlier, int) else earlier + recent))
        sums, likes = sums.astype(np.float64), self._device.to_host(likes).astype(np.float64)
        if order:
            shift = self.centre[:, None] * sums[0]
            if order == 2:
                sums[1 + dim :] += self.centre[:, None] * (2 * sums[1 : 1 + dim] + shift)
            sums[1 : 1 + dim] += shift
        return sums.T, float(likes.sum() if weights is None else likes @ weights)

    def _blocks(self, frames: Array) -> Iterator[tuple[slice, Array]]:
        """Yield each block's rows and their [1, x, x^2] (B x (1 + 2D)), which the next block overwrites."""
        if not len(frames):
            return
        self.gmm.check_frames(frames)
        xp, dim, size = self._xp, self.gmm.dim, self._device.block
        for start in range(0, len(frames), size):
            centred = xp.asarray(frames[start : start + size], np.float32) - self._centre
            if not abs(centred).max() < LARGEST_FEATURE:
                raise InputError(f"expected features below {LARGEST_FEATURE:g} in size, found {abs(centred).max():g}")
            powers = self._buffer("powers", len(centred), 1 + 2 * dim)
            powers[:, 0], powers[:, 1 : 1 + dim] = 1, centred
            powers[:, 1 + dim :] = xp.square(centred, out=centred)
            yield slice(start, start + size), powers

    def _shares(self, powers: Array, selection: Array | None = None) -> tuple[Array, Array, Array]:
        """Return unnormalised posteriors (tiles x B x width), their totals (B) and the log-likelihoods (B)."""
        xp, (count, _, width) = self._xp, self._tiles.shape
        shares = xp.matmul(powers, self._tiles, out=self._buffer("scores", count, len(powers), width))
        offsets = powers @ self._broad
        if selection is not None:
            allowed = xp.asarray(selection)
            cells = allowed // width * shares[0].size + xp.arange(len(powers))[:, None] * width + allowed % width
            chosen, flat = allowed >= 0, shares.ravel()
            scores = xp.where(chosen, flat[cells], ABSENT)
            mass, peaks = exponentiate(scores, axis=1)
            flat.fill(0)
            flat[cells[chosen]] = scores[chosen]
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

    def _largest(self, scores: Array, n: int) -> tuple[Array, Array]:
        """Return the columns and values of each row's n largest scores, largest first.

        The n-th largest of some groups' maxima is a bound that little more than n scores reach. Those are sorted all
        at once, as integers made of the row, the value and the column.
        """
        xp, (rows, columns) = self._xp, scores.shape
        groups = min(max(6 * n, 64), columns)
        maxima = scores[:, : columns - columns % groups].reshape(rows, -1, groups).max(axis=1)
        maxima.sort(axis=1)
        cells = xp.flatnonzero(scores >= maxima[:, -n, None])
        row, column = cells // columns, cells % columns
        bits = scores.ravel()[cells].view(np.int32)
        rank = 0x7FFFFFFF - (bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(np.int64)
        keys = xp.sort(((row << 32) + rank) * columns + column)
        best = keys[xp.searchsorted(row, xp.arange(rows))[:, None] + xp.arange(n)] % columns
        return best, xp.take_along_axis(scores, best, axis=1)

    def _untiled(self, tiles: Array) -> Array:
        """Turn tiles x rows x width into rows x C."""
        return tiles.transpose(1, 0, 2).reshape(tiles.shape[1], -1)[:, : self.gmm.num_gauss]

    def _buffer(self, name: str, *shape: int) -> Array:
        """Return this thread's workspace of that name, which stays in cache from call to call."""
        size, buffers = math.prod(shape), vars(self._local)
        if name not in buffers or len(buffers[name]) < size:
            buffers[name] = self._device.empty(size)
        return buffers[name][:size].reshape(shape)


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


def _pack(gmm: DiagGmm) -> Array:
    """Return the coefficients of [1, x, x^2] in each Gaussian's weighted log-likelihood ((1 + 2D) x C)."""
    return np.vstack([gmm.gconsts(), (gmm.means / gmm.variances).T, -0.5 / gmm.variances.T])
