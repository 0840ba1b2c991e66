"""Speech detection for summed calls, whose two lines differ in level and noise."""

from typing import NamedTuple

import numpy as np

from lidtools.arrays import Array
from lidtools.diarize.options import SpeechOptions
from lidtools.diarize.runs import around, close_gaps, run_mask, true_runs
from lidtools.features.signal import Signal, padded_slice, sliding_rows

RATE = 8000
FRAME_RATE = 100
SHIFT = RATE // FRAME_RATE
WINDOW = 320
FFT_SIZE = 512
BAND = slice(150 * FFT_SIZE // RATE, 3600 * FFT_SIZE // RATE)
PITCH_LAGS = slice(RATE // 400, RATE // 65)
PERIODIC = 0.3
FLOOR_STEP = 10
FLOOR_REACH = 15
SOUND_GAP = 15
STEADY_LAG = 5
STEADY_FLUX = 0.03
STEADY_FRAMES = 10
BLOCK_FRAMES = 256


class Cues(NamedTuple):
    """Three values for each 10 ms frame, from the telephone band."""

    level: Array  # dB
    periodicity: Array  # the peak of the autocorrelation, from 0 to about 1
    flux: Array  # the squared change of the spectrum over the last STEADY_LAG frames, relative to its power


def measure_cues(signal: Signal) -> Cues:
    """Analyse a signal at 8 kHz.

    The autocorrelation is taken of the magnitude spectrum, not the power, so that a strong formant or coloured noise
    does not pass for a pitch.
    """
    count = (len(signal) + SHIFT // 2) // SHIFT
    cues = Cues(*np.empty((3, count), np.float32))
    window = np.hanning(WINDOW).astype(np.float32)
    bins, lags = np.arange(FFT_SIZE)[BAND], np.arange(FFT_SIZE)[PITCH_LAGS]
    taper = np.correlate(window, window, "full")[WINDOW - 1 :][PITCH_LAGS] / (window @ window)
    cosines = (np.cos(2 * np.pi / FFT_SIZE * np.outer(bins, lags)) / taper).astype(np.float32)
    for first in range(0, count, BLOCK_FRAMES):
        size, rows = min(BLOCK_FRAMES, count - first) + STEADY_LAG, slice(first, first + BLOCK_FRAMES)
        start = (first - STEADY_LAG) * SHIFT - (WINDOW - SHIFT) // 2
        samples = padded_slice(signal, start, start + (size - 1) * SHIFT + WINDOW)
        spectra = np.abs(np.fft.rfft(sliding_rows(samples, size, WINDOW, SHIFT) * window, FFT_SIZE)[:, BAND])
        now, change = spectra[STEADY_LAG:], spectra[STEADY_LAG:] - spectra[:-STEADY_LAG]
        power = np.einsum("tf,tf->t", now, now)
        cues.level[rows] = 10 * np.log10(power * (2 / FFT_SIZE / (window @ window)) + 1)
        cues.periodicity[rows] = (now @ cosines).max(axis=1) / (now.sum(axis=1) + 1)
        cues.flux[rows] = np.einsum("tf,tf->t", change, change) / (power + 1)
    return cues


def tones(flux: Array) -> Array:
    """Return which frames (T) hold a sound steadier than any voice: ringing, key tones, beeps and digital silence."""
    starts, ends = true_runs(flux < STEADY_FLUX)
    long = ends - starts >= STEADY_FRAMES
    edge = WINDOW // SHIFT
    return run_mask(starts[long] - STEADY_LAG - edge, ends[long] + edge, len(flux))


def noise_floor(level: Array) -> Array:
    """Return the level of the quietest 50 ms within 1.5 s of each frame. It follows noise that comes and goes."""
    smooth = around(level, 2).mean(axis=1)
    lowest = np.minimum.reduceat(smooth, np.arange(0, len(level), FLOOR_STEP))
    return np.repeat(around(lowest, FLOOR_REACH).min(axis=1), FLOOR_STEP)[: len(level)]


def speech_frames(cues: Cues, options: SpeechOptions) -> Array:
    """Return which frames (T) are speech.

    They stand out from the noise, and belong to a sound that somewhere is both loud and pitched. Clicks and breaths
    have no pitch, and echoes and voices in the background are never loud.
    """
    level = cues.level
    raised = (level > noise_floor(level) + options.noise_margin) & ~tones(cues.flux)
    pitched = raised & (around(cues.periodicity, 1).min(axis=1) > PERIODIC)
    if not pitched.any():
        return pitched
    loud = np.percentile(level[pitched], 90)
    audible = raised & (level > loud - options.dynamic_range)
    starts, ends = true_runs(close_gaps(audible, SOUND_GAP))
    voicing = np.concatenate([[0], np.cumsum(pitched & (level > loud - options.voicing_range))])
    spoken = voicing[ends] - voicing[starts] >= options.min_voicing * FRAME_RATE
    return audible & run_mask(starts[spoken], ends[spoken], len(level))


def talk_spans(speech: Array, options: SpeechOptions) -> Array:
    """Return the frames (T) in which someone has the floor: speech, its short pauses and its faint edges."""
    starts, ends = true_runs(close_gaps(speech, round(options.max_pause * FRAME_RATE)))
    padding = round(options.padding * FRAME_RATE)
    return run_mask(starts - padding, ends + padding, len(speech))
