"""MAP adaptation of a UBM's means."""

import numpy as np

from lidtools.arrays import Array
from lidtools.gmm.model import DiagGmm
from lidtools.gmm.options import MapOptions
from lidtools.gmm.stats import centred_stats


def map_offsets(ubm: DiagGmm, stats: Array, relevance: float = MapOptions.relevance) -> Array:
    """Return how far each mean moves, f_c / (n_c + r) (... x C x D), for statistics (... x C x (1 + D))."""
    counts, first_order = centred_stats(ubm, stats)
    first_order /= np.maximum(counts + relevance, 1e-10)[..., None]
    return first_order


def map_means(ubm: DiagGmm, stats: Array, relevance: float = MapOptions.relevance) -> Array:
    """Return the adapted means (... x C x D). Weights and variances stay the UBM's."""
    means = map_offsets(ubm, stats, relevance)
    means += ubm.means
    return means
