"""Fisher vectors: the gradient of an utterance's log-likelihood by the UBM's weights and means, at unit length.

A supervector gives each Gaussian the weight that it has in the UBM. Here it gets the weight of its evidence in the
utterance, which suits a few seconds of speech.
"""

import numpy as np

from lidtools.arrays import Array
from lidtools.gmm.model import DiagGmm
from lidtools.gmm.stats import centred_stats
from lidtools.vectors.discriminant_options import SoftenOptions


def fisher_vector(ubm: DiagGmm, stats: Array) -> Array:
    """Turn statistics (C, 1 + D) into (C (1 + D),).

    Gaussian c gives 2 (sqrt(n_c) - sqrt(n w_c)) and f_c / (sigma_c sqrt(n_c + 1)). Both have about unit variance on
    independent frames drawn from the UBM.
    """
    counts, first_order = centred_stats(ubm, stats)
    vector = np.empty(stats.shape, np.float32)
    vector[:, 0] = 2 * (np.sqrt(counts) - np.sqrt(counts.sum() * ubm.weights))
    vector[:, 1:] = first_order / np.sqrt((counts + 1)[:, None] * ubm.variances.astype(np.float32))
    return vector.ravel() / max(float(np.linalg.norm(vector)), 1e-30)


def soften(gmm: DiagGmm, options: SoftenOptions) -> DiagGmm:
    """Return the GMM whose posteriors are those of `gmm` raised to a power and scaled to sum to one.

    Stacked frames break a diagonal Gaussian's assumption of independence, so its posteriors are too sharp.
    """
    power = options.exponent
    logs = power * np.log(np.maximum(gmm.weights, 1e-300)) + (1 - power) / 2 * np.log(gmm.variances).sum(axis=1)
    weights = np.exp(logs - logs.max())
    return DiagGmm(weights / weights.sum(), gmm.means, gmm.variances / power)
