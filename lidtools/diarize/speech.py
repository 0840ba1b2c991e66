"""Speech detection for summed calls, whose two lines differ in level and noise."""

import numpy as np

from lidtools.arrays import Array
from lidtools.diarize.options import SpeechOptions
from lidtools.diarize.runs import around, close_gaps, run_mask, true_runs, window_sums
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
BLOCK_FRAMES = 1024


def level_and_periodicity(signal: Signal) -> tuple[Array, Array]:
    """Return each 10 ms frame's level in the telephone band (dB) and its autocorrelation peak (0 to about 1).

    The autocorrelation is taken of the magnitude spectrum, not the power, so that a strong formant or coloured noise
    does not pass for a pitch.
    """
    count = (len(signal) + SHIFT // 2) // SHIFT
    level, periodicity = np.empty((2, count), np.float32)
    window = np.hanning(WINDOW).astype(np.float32)
    bins, lags = np.arange(FFT_SIZE)[BAND], np.arange(FFT_SIZE)[PITCH_LAGS]
    taper = np.correlate(window, window, "full")[WINDOW - 1 :][PITCH_LAGS] / (window @ window)
    cosines = (np.cos(2 * np.pi / FFT_SIZE * np.outer(bins, lags)) / taper).astype(np.float32)
    for first in range(0, count, BLOCK_FRAMES):
        size = min(BLOCK_FRAMES, count - first)
        start = first * SHIFT - (WINDOW - SHIFT) // 2
        samples = padded_slice(signal, start, start + (size - 1) * SHIFT + WINDOW)
        spectrum = np.abs(np.fft.rfft(sliding_rows(samples, size, WINDOW, SHIFT) * window, FFT_SIZE)[:, BAND])
        power = np.square(spectrum).sum(axis=1) * (2 / FFT_SIZE / (window @ window))
        level[first : first + size] = 10 * np.log10(power + 1)
        periodicity[first : first + size] = (spectrum @ cosines).max(axis=1) / (spectrum.sum(axis=1) + 1)
    return level, periodicity


def noise_floor(level: Array) -> Array:
    """Return the level of the quietest 50 ms within 1.5 s of each frame. It follows noise that comes and goes."""
    smooth = around(level, 2).mean(axis=1)
    lowest = np.minimum.reduceat(smooth, np.arange(0, len(level), FLOOR_STEP))
    return np.repeat(around(lowest, FLOOR_REACH).min(axis=1), FLOOR_STEP)[: len(level)]


def speech_frames(level: Array, periodicity: Array, options: SpeechOptions) -> Array:
    """Return which frames (T) are loud and part of a sound that has a pitch, which clicks and breaths have not."""
    raised = level > noise_floor(level) + options.noise_margin
    pitched = raised & (window_sums((periodicity > PERIODIC).astype(np.int8), 1, 1) == 3)
    if not pitched.any():
        return pitched
    loud = raised & (level > np.percentile(level[pitched], 90) - options.dynamic_range)
    starts, ends = true_runs(close_gaps(loud, SOUND_GAP))
    voicing = np.concatenate([[0], np.cumsum(pitched & loud)])
    spoken = voicing[ends] - voicing[starts] >= options.min_voicing * FRAME_RATE
    return loud & run_mask(starts[spoken], ends[spoken], len(level))


def talk_spans(speech: Array, options: SpeechOptions) -> Array:
    """Return the frames (T) in which someone has the floor: speech, its short pauses and its faint edges."""
    starts, ends = true_runs(close_gaps(speech, round(options.max_pause * FRAME_RATE)))
    padding = round(options.padding * FRAME_RATE)
    return run_mask(starts - padding, ends + padding, len(speech))
