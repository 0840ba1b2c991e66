"""A call's speech as statistics of tenths of a second, on a small GMM of the call itself."""

from dataclasses import dataclass

import numpy as np

from lidtools.arrays import Array
from lidtools.gmm.em import train_ubm
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.options import UbmOptions, UpdateOptions

BLOCK_FRAMES = 10
PAUSE_FRAMES = 15
CLASS_CEPSTRA = 4
FRAMES_PER_CLASS = 50
TRAINING_FRAMES = 20_000


@dataclass(frozen=True, eq=False)
class Blocks:
    """B blocks of speech frames, none of which spans a pause."""

    starts: Array  # (B) index of each block's first frame among the speech frames
    pauses: Array  # (B) frames of silence before each block
    counts: Array  # (B, C)
    first_order: Array  # (B, C, D), centred on the class means and whitened


def block_statistics(cepstra: Array, times: Array, num_gauss: int) -> Blocks:
    """Gather speech frames (T x D), which stand at frame numbers `times` (T), into blocks.

    The Gaussians see only the lowest cepstra, so they part loud from soft and vowel from fricative, and hardly one
    speaker from the other. What remains of a frame after its class's mean is then mostly speaker and line.
    """
    frames = (cepstra - cepstra.mean(axis=0)) / (cepstra.std(axis=0) + 1e-6)
    broad = frames[:, :CLASS_CEPSTRA]
    training = UbmOptions(
        num_gauss=min(num_gauss, len(frames) // FRAMES_PER_CLASS), num_iters=6, update=UpdateOptions(min_variance=0.05)
    )
    gmm = train_ubm(broad[:: 1 + len(frames) // TRAINING_FRAMES], training, threads=1)
    posteriors = Kernel(gmm).posteriors(broad)

    totals = posteriors.sum(axis=0) + 1e-3
    means = posteriors.T @ frames / totals[:, None]
    within = (frames.T @ frames - (means.T * totals) @ means) / len(frames)
    whiten = np.linalg.inv(np.linalg.cholesky(within + 0.01 * np.eye(len(within)))).T.astype(np.float32)

    index, gaps = np.arange(len(times)), np.diff(times, prepend=times[0] - 1) - 1
    since_pause = index - np.maximum.accumulate(np.where(gaps >= PAUSE_FRAMES, index, 0))
    starts = np.flatnonzero(since_pause % BLOCK_FRAMES == 0)
    counts = np.add.reduceat(posteriors, starts)
    sums = np.stack([np.add.reduceat(frames * share[:, None], starts) for share in posteriors.T], axis=1)
    return Blocks(starts, gaps[starts], counts, (sums - counts[:, :, None] * means) @ whiten)
