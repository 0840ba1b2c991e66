"""Which frames hold speech."""

import math

import numpy as np

from lidtools.arrays import Array
from lidtools.features.options import VadOptions
from lidtools.features.signal import sliding_rows

SYLLABLE_FRAMES = 8
FEWEST_SYLLABLES, PAUSE_SYLLABLES = 3, 13
PAUSE_SHARE, PAUSE_DECIBELS = 0.2, 6
"""In a pause the level varies by less than this share of the speech's modulation depth, and by less than this."""
MISJUDGED_SHARE = 0.1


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


def _syllable_levels(level: Array) -> Array:
    """Return the median of each short run of frames in dB, which takes out clicks and the chance variation of noise."""
    runs = level[: len(level) // SYLLABLE_FRAMES * SYLLABLE_FRAMES].reshape(-1, SYLLABLE_FRAMES)
    return np.sort(runs, axis=1)[:, SYLLABLE_FRAMES // 2] * (10 / math.log(10))


def modulation_depth(level: Array) -> float:
    """Return how far the level peaks above its floor, in dB: about 1 for steady noise or a tone, over 10 for speech.

    `level` is the mean log spectrum of the frames in question: (T,).
    """
    medians = np.sort(_syllable_levels(level))
    return float(medians[-1] - medians[len(medians) // 10]) if len(medians) else 0.0


def _long_pauses(level: Array, tolerance: float) -> Array:
    """Mark the stretches in which the level stays within `tolerance` dB for longer than speech does. (T,) -> bool."""
    medians, pauses = _syllable_levels(level), np.zeros(len(level), bool)
    if len(medians) >= PAUSE_SYLLABLES:
        windows = sliding_rows(medians, PAUSE_SYLLABLES, len(medians) - PAUSE_SYLLABLES + 1, 1)
        steady = windows.max(axis=0) - windows.min(axis=0) < tolerance
        covered = np.convolve(steady, np.ones(PAUSE_SYLLABLES)) > 0
        pauses[:] = covered[-1]
        pauses[: len(covered) * SYLLABLE_FRAMES] = covered.repeat(SYLLABLE_FRAMES)
    return pauses


def without_pauses(voiced: Array, log_energy: Array, level: Array, options: VadOptions, least_change: float) -> Array:
    """Decide again without the long pauses, if they misled `energy_vad` on a good share of the frames. All are (T,).

    Its threshold follows the mean energy, so pauses draw it down until their own noise passes. A level that varies by
    less than `least_change` dB is always steady.
    """
    tolerance = max(min(PAUSE_SHARE * modulation_depth(level[voiced]), PAUSE_DECIBELS), least_change)
    active = ~_long_pauses(level, tolerance)
    if active.all():
        return voiced
    if np.count_nonzero(active) < FEWEST_SYLLABLES * SYLLABLE_FRAMES:
        return np.zeros_like(voiced)
    active[active] = energy_vad(log_energy[active], options)
    return active if np.count_nonzero(active != voiced) > MISJUDGED_SHARE * np.count_nonzero(voiced) else voiced
