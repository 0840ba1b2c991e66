"""What a system can be asked about: a file, or samples with their rate."""

import os
from typing import TypeAlias

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.features.resample import resample
from lidtools.io.audio import Audio, Track, cut, open_file
from lidtools.io.audio_formats import check_rate

NO_SPEECH = "no speech"
MAX_CHANNELS = 64
FLOAT_PEAK = 2
"""Above what audio scaled to 1 reaches when it is decoded, and far below any speech at int16 scale."""

Speech: TypeAlias = str | os.PathLike[str] | Audio | Track
"""A path, which is never run as a command, or samples at int16 scale."""


def samples_at(speech: Speech, rate: float) -> Array:
    """Return the mean of the channels at the given rate."""
    if isinstance(speech, Audio):
        return resample(_one_channel(speech), speech.rate, rate)
    track = speech if isinstance(speech, Track) else cut(open_file(speech))
    return resample(track, track.rate, rate)


def _one_channel(audio: Audio) -> Array:
    samples = np.asarray(audio.samples)
    check_rate(audio.rate)
    if samples.ndim == 2 and 0 < min(samples.shape) <= MAX_CHANNELS:
        samples = samples.mean(axis=int(samples.shape[1] < samples.shape[0]), dtype=np.float32)
    if samples.ndim != 1:
        raise InputError(f"expected one or a few channels of samples, found an array of shape {samples.shape}")
    if samples.dtype.kind == "f" and len(samples) and 0 < max(samples.max(), -samples.min()) < FLOAT_PEAK:
        raise InputError("expected samples at int16 scale, found floats within 1: multiply them by 32768")
    return samples
