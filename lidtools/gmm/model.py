"""The Gaussian mixture with diagonal covariances."""

from dataclasses import dataclass

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError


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

    def check_frames(self, frames: Array) -> None:
        """Refuse anything but T x D features."""
        if frames.ndim != 2 or frames.shape[1] != self.dim:
            found = frames.shape[1] if frames.ndim == 2 else f"an array of shape {frames.shape}"
            raise InputError(f"expected features of dimension {self.dim}, as the GMM has, found {found}")

    def check_means(self, means: Array) -> None:
        """Refuse anything but adapted means of this GMM (... x C x D)."""
        if means.shape[-2:] != self.means.shape:
            raise InputError(
                f"expected adapted means of shape {self.means.shape}, as gmm-map-adapt makes from this UBM, "
                f"found {means.shape[-2:]}"
            )
