"""The Gaussian mixture with diagonal covariances."""

from dataclasses import dataclass

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError

LARGEST_FEATURE = 1e12


@dataclass(frozen=True, eq=False)
class DiagGmm:
    """C Gaussians in D dimensions: `weights` (C), `means` (C x D) and `variances` (C x D), held as float64."""

    weights: Array
    means: Array
    variances: Array

    def __post_init__(self) -> None:
        for name in ("weights", "means", "variances"):
            values = np.asarray(getattr(self, name), dtype=np.float64)
            if not np.isfinite(values).all():
                raise InputError(f"expected a GMM with finite {name}, found NaN or infinity")
            object.__setattr__(self, name, values)
        shape = self.means.shape
        if len(shape) != 2 or 0 in shape or self.variances.shape != shape or self.weights.shape != shape[:1]:
            raise InputError(
                "expected a GMM with C weights and C x D means and variances, found shapes "
                f"{self.weights.shape}, {shape} and {self.variances.shape}"
            )
        if self.variances.min() <= 0 or self.weights.min() < 0 or not self.weights.any():
            raise InputError("expected a GMM with positive weights and variances, found one that is not")

    @property
    def num_gauss(self) -> int:
        return len(self.weights)

    @property
    def dim(self) -> int:
        return self.means.shape[1]

    def gconsts(self) -> Array:
        """Return each weighted Gaussian's log density at the origin (C)."""
        log_weights = np.log(np.maximum(self.weights, np.finfo(np.float64).tiny))
        return log_weights - 0.5 * (np.log(2 * np.pi * self.variances) + self.means**2 / self.variances).sum(axis=1)

    def coefficients(self) -> Array:
        """Return the coefficients of [1, x, x^2] in each weighted Gaussian's log density (C x (1 + 2D))."""
        return np.column_stack([self.gconsts(), self.means / self.variances, -0.5 / self.variances])

    def check_frames(self, frames: Array, selection: Array | None = None) -> None:
        """Refuse anything but T x D features that float32 can square, and a selection (T x n) of these Gaussians."""
        if not len(frames):
            return
        if frames.ndim != 2 or frames.shape[1] != self.dim:
            found = frames.shape[1] if frames.ndim == 2 else f"an array of shape {frames.shape}"
            raise InputError(f"expected features of dimension {self.dim}, as the GMM has, found {found}")
        if not (size := max(frames.max(), -frames.min())) < LARGEST_FEATURE:
            raise InputError(f"expected features below {LARGEST_FEATURE:g} in size, found {size:g}")
        if selection is not None and len(selection) != len(frames):
            raise InputError(f"expected a Gaussian selection for {len(frames)} frames, found {len(selection)}")
        if selection is not None and selection.max() >= self.num_gauss:
            raise InputError(f"expected Gaussian indices below {self.num_gauss}, found {selection.max()}")

    def check_means(self, means: Array) -> None:
        """Refuse anything but adapted means of this GMM (... x C x D)."""
        if means.shape[-2:] != self.means.shape:
            raise InputError(
                f"expected adapted means of shape {self.means.shape}, as gmm-map-adapt makes from this UBM, "
                f"found {means.shape[-2:]}"
            )
