"""The factor analyser under both the session model and i-vectors.

A recording's mean supervector is the UBM's plus U x, with x ~ N(0, I). Everything here is in whitened space, where
each Gaussian has zero mean and unit variance. N recordings, C Gaussians, D dimensions, R factors.
"""

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.gmm.model import DiagGmm
from lidtools.gmm.stats import centred_stats


def whiten_stats(ubm: DiagGmm, stats: Array) -> tuple[Array, Array]:
    """Split statistics (N, C, 1 + D) into counts (N, C) and centred, whitened first-order sums (N, C, D)."""
    counts, first_order = centred_stats(ubm, np.asarray(stats, np.float32))
    first_order *= (ubm.variances**-0.5).astype(np.float32)
    return counts, first_order


class FactorSpace:
    """Loadings (C, D, R), with the products U_c' U_c that every posterior needs."""

    def __init__(self, loadings: Array) -> None:
        components, dim, self.rank = loadings.shape
        self.loadings = np.ascontiguousarray(loadings, np.float32)
        self.flat = self.loadings.reshape(components * dim, self.rank)
        # Symmetric matrices travel as their upper triangles, which halves the large products.
        self.upper = np.triu_indices(self.rank)
        self._positions = np.zeros((self.rank, self.rank), np.intp)
        self._positions[self.upper] = self._positions.T[self.upper] = np.arange(len(self.upper[0]))
        self._products = np.stack([(block.T @ block)[self.upper] for block in self.loadings])

    def unpack(self, triangles: Array) -> Array:
        """Turn upper triangles (..., R (R + 1) / 2) into symmetric matrices (..., R, R)."""
        return np.take(triangles, self._positions, axis=-1)

    def precisions(self, counts: Array) -> Array:
        """Return the posterior precisions L = I + U' N U, (N, R, R)."""
        triangles = counts @ self._products
        triangles[:, self._positions.diagonal()] += 1
        return self.unpack(triangles)

    def project(self, first_order: Array) -> Array:
        """Return U' f, (N, R)."""
        return first_order.reshape(len(first_order), -1) @ self.flat

    def project_each(self, offset: Array) -> Array:
        """Return U_c' o_c, (C, R), so that counts times it is U' N o for any recording."""
        return (offset.astype(np.float32)[:, None, :] @ self.loadings)[:, 0]

    def shifts(self, factors: Array) -> Array:
        """Return U x, (N, C, D)."""
        return (factors.astype(np.float32) @ self.flat.T).reshape(len(factors), *self.loadings.shape[:2])

    def factors(self, counts: Array, first_order: Array) -> Array:
        """Return the posterior means L^-1 U' f, (N, R)."""
        return np.linalg.solve(self.precisions(counts), self.project(first_order)[:, :, None])[:, :, 0]


class LoadingAccumulator:
    """One EM iteration on the loadings."""

    def __init__(self, space: FactorSpace) -> None:
        self.space = space
        self.recordings = 0
        self.moments = np.zeros(len(space.upper[0]))
        self.weighted_moments = np.zeros((len(space.loadings), len(self.moments)))
        self.cross = np.zeros(space.flat.shape)

    def add(self, counts: Array, first_order: Array) -> None:
        """Take the E step on a block of recordings."""
        from scipy.linalg import lapack

        space = self.space
        factors = space.project(first_order)
        moments = np.empty((len(counts), len(self.moments)), np.float32)
        upper = np.ravel_multi_index(space.upper, (space.rank, space.rank))
        for index, precision in enumerate(space.precisions(counts)):
            # Cholesky inversion in place takes a third of the work of numpy's general inverse.
            root, mean, failed = lapack.dposv(precision.T, factors[index], lower=True)
            if failed:
                raise InputError("expected statistics with non-negative counts of a plausible size")
            covariance, _ = lapack.dpotri(root, lower=True, overwrite_c=True)
            factors[index] = mean
            moments[index] = (covariance.T + np.outer(mean, mean)).take(upper)
        self.recordings += len(counts)
        self.moments += moments.sum(axis=0)
        self.weighted_moments += counts.T @ moments
        self.cross += first_order.reshape(len(counts), -1).T @ factors

    def estimate(self) -> Array:
        """Solve U_c sum n_c E[x x'] = sum f_c E[x]', then rescale so that the factors have unit covariance."""
        space = self.space
        cross = self.cross.reshape(space.loadings.shape)
        ridge = 1e-6 * np.eye(space.rank)  # a Gaussian that nothing visited gets zero loadings
        scale = np.linalg.cholesky(space.unpack(self.moments) / self.recordings)
        loadings = np.empty_like(space.loadings)
        for component, moments in enumerate(self.weighted_moments):
            loadings[component] = np.linalg.solve(space.unpack(moments) + ridge, cross[component].T).T @ scale
        return loadings


def order_factors(loadings: Array, weights: Array) -> Array:
    """Rotate the factors, which leaves the model unchanged, so that the strongest come first."""
    scaled = (loadings * np.sqrt(weights)[:, None, None]).reshape(-1, loadings.shape[2])
    _, rotation = np.linalg.eigh(scaled.T @ scaled)
    return (loadings @ rotation[:, ::-1]).astype(np.float32)
