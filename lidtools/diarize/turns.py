"""Who speaks when in a summed call of two people."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lidtools.arrays import Array
from lidtools.diarize.blocks import BLOCK_FRAMES, block_statistics
from lidtools.diarize.cluster import bipartitions, detect_changes
from lidtools.diarize.options import DiarizeOptions
from lidtools.diarize.resegment import resegment
from lidtools.diarize.runs import true_runs
from lidtools.diarize.speech import FRAME_RATE, RATE, WINDOW, measure_cues, speech_frames, talk_spans
from lidtools.errors import InputError, NothingToDoError
from lidtools.features.mfcc import mel_cepstra
from lidtools.features.options import MfccOptions
from lidtools.features.resample import resampled
from lidtools.features.signal import Signal

CEPSTRA = MfccOptions(
    sample_frequency=RATE,
    frame_length=32.0,
    window_type="hamming",
    snip_edges=False,
    use_energy=False,
    num_ceps=24,
    num_mel_bins=40,
    low_freq=60.0,
    high_freq=3800.0,
)
"""Finer than a recogniser's, and not normalised: the two lines' responses and levels help to tell the sides apart."""

MIN_FRAMES_TO_SPLIT = 100
SPEAKERS = ("1", "2")
MAX_OVERSHOOT = 0.5


@dataclass(frozen=True, order=True)
class Turn:
    start: float
    end: float
    speaker: str


def assign_sides(cepstra: Array, times: Array, options: DiarizeOptions) -> Array:
    """Return the side (T, bool) of each speech frame (T x D); `times` holds their frame numbers."""
    if len(times) < MIN_FRAMES_TO_SPLIT:
        return np.zeros(len(times), bool)
    blocks = block_statistics(cepstra, times, options.num_gauss)
    changes = detect_changes(blocks, round(options.change_window * FRAME_RATE / BLOCK_FRAMES))
    outcomes = [resegment(blocks, start, options) for start in bipartitions(blocks, changes, options.num_starts)]
    # In a short call, two models cost more likelihood than they gain. But it is known that there are two speakers.
    splits = [(likelihood, path) for likelihood, path in outcomes if path.any() and not path.all()]
    if not splits:
        return np.zeros(len(times), bool)
    _, path = max(splits, key=lambda split: split[0])
    return np.repeat(path != path[0], np.diff(blocks.starts, append=len(times)))


def diarize(samples: Signal, rate: float, options: DiarizeOptions) -> list[Turn]:
    """Return the turns of one channel at int16 scale, in order and in seconds. They do not overlap.

    Speaker 1 is whoever speaks first. Raise NothingToDoError if there is no speech.
    """
    signal = resampled(samples, rate, RATE)
    if len(signal) < WINDOW:
        raise NothingToDoError("it is shorter than a frame")
    speech = speech_frames(measure_cues(signal), options.speech)
    times = np.flatnonzero(speech)
    if not len(times):
        raise NothingToDoError("no speech")
    sides = assign_sides(mel_cepstra(signal, "", CEPSTRA).values[times], times, options)

    nearest = np.searchsorted((times[:-1] + times[1:]) / 2, np.arange(len(speech)))
    talk, duration = talk_spans(speech, options.speech), len(samples) / rate
    return sorted(
        Turn(int(start) / FRAME_RATE, min(int(end) / FRAME_RATE, duration), speaker)
        for side, speaker in enumerate(SPEAKERS)
        for start, end in zip(*true_runs(talk & (sides[nearest] == side)), strict=True)
    )


def side_samples(samples: Signal, rate: float, turns: Sequence[Turn]) -> dict[str, Array]:
    """Return each speaker's turns end to end. What two turns of one speaker share is taken once."""
    pieces: dict[str, list[Array]] = {}
    reached: dict[str, int] = {}
    for turn in sorted(turns):
        if turn.end > len(samples) / rate + MAX_OVERSHOOT:
            raise InputError(f"a turn ends at {turn.end:g} s, but the audio lasts {len(samples) / rate:g} s")
        start = max(round(turn.start * rate), reached.get(turn.speaker, 0))
        end = min(round(turn.end * rate), len(samples))
        if start < end:
            pieces.setdefault(turn.speaker, []).append(samples[start:end])
            reached[turn.speaker] = end
    if not pieces:
        raise NothingToDoError("its turns are empty")
    return {speaker: np.concatenate(pieces[speaker]) for speaker in sorted(pieces)}
