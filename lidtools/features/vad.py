"""Which frames hold speech."""

import numpy as np

from lidtools.arrays import Array
from lidtools.features.options import VadOptions

SYLLABLE_FRAMES = 8


def energy_vad(log_energy: Array, options: VadOptions) -> Array:
    """Kaldi's detector: a threshold that follows the mean, then a vote among neighbours. (T,) -> bool (T,)."""
    log_energy = log_energy.astype(np.float64)
    mean = float(np.add.reduce(log_energy)) / len(log_energy)
    loud = log_energy > options.vad_energy_threshold + options.vad_energy_mean_scale * mean
    if not options.vad_frames_context:
        return loud
    time = np.arange(len(loud))
    start = np.maximum(time - options.vad_frames_context, 0)
    stop = np.minimum(time + options.vad_frames_context + 1, len(loud))
    votes = np.concatenate([[0], np.cumsum(loud)])
    needed = (stop - start).astype(np.float32) * np.float32(options.vad_proportion_threshold)
    return votes[stop] - votes[start] >= needed


def modulation_depth(level: Array) -> float:
    """Return how far the level peaks above its floor, in dB: about 1 for steady noise or a tone, over 10 for speech.

    `level` is the mean log spectrum of the frames in question: (T,). Medians over short runs of frames take out clicks
    and the chance variation of noise.
    """
    runs = len(level) // SYLLABLE_FRAMES
    if runs == 0:
        return 0.0
    by_run = np.sort(level[: runs * SYLLABLE_FRAMES].reshape(runs, -1), axis=1)
    medians = np.sort(by_run[:, SYLLABLE_FRAMES // 2])
    return float(medians[-1] - medians[runs // 10]) * 10 / np.log(10)
