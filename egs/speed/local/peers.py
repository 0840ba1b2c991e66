"""What the GMM tools are set beside, each as a whole process.

usage: peers.py product|sklearn|likelihood GMM FEATS-RSPECIFIER
"""

import sys

import numpy as np

from lidtools.arrays import Array
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm
from lidtools.io.gmm import read_gmm
from lidtools.io.tables import read_table

BLOCK = 1024


def product(gmm: DiagGmm, frames: Array) -> None:
    """The floor: the one matrix product that gives every log-likelihood, and nothing else."""
    packed = gmm.coefficients().T.astype(np.float32, order="C")
    powers, scores = np.ones((BLOCK, len(packed)), np.float32), np.empty((BLOCK, gmm.num_gauss), np.float32)
    for _ in range(0, len(frames), BLOCK):
        np.matmul(powers, packed, out=scores)


def sklearn(gmm: DiagGmm, frames: Array) -> None:
    """One EM step's work, at its best: in float32, in blocks, and without the second E-step that `fit` adds."""
    from sklearn.mixture import GaussianMixture

    model = GaussianMixture(gmm.num_gauss, covariance_type="diag")
    parameters = [values.astype(np.float32) for values in (gmm.weights, gmm.means, gmm.variances**-0.5)]
    for start in range(0, len(frames), BLOCK):
        model.weights_, model.means_, model.precisions_cholesky_ = parameters
        block = frames[start : start + BLOCK]
        model._m_step(block, model._e_step(block)[1])


def likelihood(gmm: DiagGmm, frames: Array) -> None:
    """Print the model's log-likelihood per frame, on every fifth frame."""
    print(f"{Kernel(gmm).frame_likes(frames[::5]).mean(dtype=float):.2f} per frame")


if __name__ == "__main__":
    _, name, model, feats = sys.argv
    work = {peer.__name__: peer for peer in (product, sklearn, likelihood)}[name]
    work(read_gmm(model), np.concatenate([frames for _, frames in read_table(feats)]))
