"""GMM supervectors, whose inner product is the kernel of Zhou et al., eq. 1."""

import numpy as np

from lidtools.arrays import Array
from lidtools.gmm.adapt import map_means, map_offsets
from lidtools.gmm.model import DiagGmm
from lidtools.vectors.gsv_options import GsvOptions


def gsv_scale(ubm: DiagGmm) -> Array:
    """Return sqrt(w_c) / sigma_c (C x D), which takes means to the kernel's space."""
    return np.sqrt(ubm.weights[:, None] / ubm.variances, dtype=np.float32)


def compute_gsv(ubm: DiagGmm, stats: Array, options: GsvOptions) -> Array:
    """Return the scaled MAP means (... x CD) of statistics (... x C x (1 + D))."""
    means = (map_offsets if options.subtract_ubm else map_means)(ubm, stats, options.relevance)
    means *= gsv_scale(ubm)
    return means.reshape(*stats.shape[:-2], -1)
