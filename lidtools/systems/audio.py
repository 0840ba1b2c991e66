"""What a system can be asked about: a file, or samples with their rate."""

import os
from typing import TypeAlias

from lidtools.arrays import Array
from lidtools.features.resample import resample
from lidtools.io.audio import Audio, Track, cut, open_file

NO_SPEECH = "no speech"

Speech: TypeAlias = str | os.PathLike[str] | Audio | Track
"""A path, which is never run as a command, or samples at int16 scale."""


def samples_at(speech: Speech, rate: float) -> Array:
    """Return the mean of the channels at the given rate."""
    if isinstance(speech, Audio):
        return resample(speech.samples, speech.rate, rate)
    track = speech if isinstance(speech, Track) else cut(open_file(speech))
    return resample(track, track.rate, rate)
