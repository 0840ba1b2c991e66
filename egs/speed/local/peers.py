"""What the GMM tools are set beside, each as a whole process.

usage: peers.py product|sklearn|likelihood GMM FEATS-RSPECIFIER
"""

import sys
from collections.abc import Iterable

import numpy as np

from lidtools.arrays import Array
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm
from lidtools.io.gmm import read_gmm
from lidtools.io.tables import read_table

MOST_FRAMES = 1000  # of a ten-second utterance


def product(gmm: DiagGmm, utterances: Iterable[Array]) -> None:
    """The floor: the one matrix product that gives every log-likelihood, and nothing else."""
    packed = gmm.coefficients().T.astype(np.float32, order="C")
    powers, scores = np.ones((MOST_FRAMES, len(packed)), np.float32), np.empty((MOST_FRAMES, gmm.num_gauss), np.float32)
    for frames in utterances:
        np.matmul(powers[: len(frames)], packed, out=scores[: len(frames)])


def sklearn(gmm: DiagGmm, utterances: Iterable[Array]) -> None:
    """One EM step's work, at its best: in float32, by utterance, and without the second E-step that `fit` adds."""
    from sklearn.mixture import GaussianMixture

    model = GaussianMixture(gmm.num_gauss, covariance_type="diag")
    parameters = [values.astype(np.float32) for values in (gmm.weights, gmm.means, gmm.variances**-0.5)]
    for frames in utterances:
        model.weights_, model.means_, model.precisions_cholesky_ = parameters
        model._m_step(frames, model._e_step(frames)[1])


def likelihood(gmm: DiagGmm, utterances: Iterable[Array]) -> None:
    """Print the model's log-likelihood per frame, on every fifth frame."""
    sample = np.concatenate([frames[::5] for frames in utterances])
    print(f"{Kernel(gmm).frame_likes(sample).mean(dtype=float):.2f} per frame")


if __name__ == "__main__":
    _, name, model, feats = sys.argv
    work = {peer.__name__: peer for peer in (product, sklearn, likelihood)}[name]
    work(read_gmm(model), (frames for _, frames in read_table(feats)))
