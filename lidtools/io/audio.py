"""Audio from files and commands, at Kaldi's int16 scale."""

import io
import os
import struct
from dataclasses import dataclass
from typing import IO

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, located
from lidtools.features.signal import Signal
from lidtools.io import streams
from lidtools.io.audio_formats import MAX_IN_MEMORY, Recording, decode, is_placeholder, spool

MAX_OVERSHOOT = 0.5
MAX_PIPED_BYTES = 8 << 30
BLOCK_SAMPLES = 1 << 20


@dataclass(frozen=True)
class Audio:
    samples: Array  # float32 (N,)
    rate: int


@dataclass(frozen=True)
class Track:
    """A stretch of one channel of a recording, or of their mean if `channel` is None. It is read when sliced."""

    recording: Recording
    channel: int | None
    start: int
    stop: int

    @property
    def rate(self) -> int:
        return self.recording.rate

    def __len__(self) -> int:
        return self.stop - self.start

    def __getitem__(self, span: slice) -> Array:
        start, stop, _ = span.indices(len(self))
        samples = self.recording.read(self.start + start, self.start + max(start, stop))
        if self.channel is None and self.recording.channels > 1:
            return samples @ np.full(self.recording.channels, 1 / self.recording.channels, np.float32)
        return samples[:, self.channel or 0].astype(np.float32)


def cut(recording: Recording, channel: int | None = None, start: float = 0, end: float = -1) -> Track:
    """Return a channel between two times in seconds. The end may be -1, or overshoot by up to half a second."""
    if channel is not None and not 0 <= channel < recording.channels:
        raise InputError(f"expected a channel from 0 to {recording.channels - 1}, found {channel}")
    if start > recording.duration or end > recording.duration + MAX_OVERSHOOT:
        raise InputError(f"the segment from {start:g} to {end:g} s is outside the recording's {recording.duration:g} s")
    stop = recording.length if end < 0 else min(round(end * recording.rate), recording.length)
    return Track(recording, channel, round(start * recording.rate), stop)


def is_path(location: str) -> bool:
    """Tell whether a wav.scp location is a plain file name."""
    return location != "-" and not location.endswith("|") and streams.split_offset(location)[1] is None


def _spooled(stream: IO[bytes], head: bytes = b"") -> IO[bytes]:
    copy = spool()
    copy.write(head)
    while data := stream.read(BLOCK_SAMPLES):
        if copy.tell() + copy.write(data) > MAX_PIPED_BYTES:
            copy.close()
            raise InputError(f"expected at most {MAX_PIPED_BYTES >> 30} GB of audio from a pipe, found more")
    return copy


def open_file(path: str | os.PathLike[str]) -> Recording:
    """Open an audio file. The path is never taken for a command."""
    file: IO[bytes] = streams.open_file(os.fspath(path))
    if not file.seekable():
        with file as pipe:
            file = _spooled(pipe)
    with located(os.fspath(path)):
        return decode(file)


def open_location(location: str) -> Recording:
    """Open what a wav.scp line names: a file, `-`, `command |` or `archive:offset`."""
    if is_path(location):
        return open_file(location)
    with streams.open_input(location) as stream:
        if streams.split_offset(location)[1] is not None:
            with located(location):
                return read_archived(stream)
        output = _spooled(stream)
    with located(streams.describe(location)):
        return decode(output)


def read_archived(stream: IO[bytes]) -> Recording:
    """Read the WAV file that comes next in an archive."""
    head = stream.read(12)
    if not (head.startswith(b"RIFF") and head[8:] == b"WAVE"):
        raise InputError(f"expected WAV audio, found {head!r}; a list of audio files is read with 'scp:'")
    size = int.from_bytes(head[4:8], "little")
    # A WAV file of unknown length runs to the end of the stream.
    if is_placeholder(size):
        return decode(_spooled(stream, head))
    left = size - 4
    copy = io.BytesIO() if left < MAX_IN_MEMORY else spool()
    copy.write(head)
    while left > 0 and (data := stream.read(min(left, MAX_IN_MEMORY))):
        left -= copy.write(data)
    return decode(copy)


def read_audio(path: str | os.PathLike[str], channel: int | None = None) -> Audio:
    """Read one channel of an audio file, or the mean of them all."""
    track = cut(open_file(path), channel)
    return Audio(track[:], track.rate)


def write_wav(stream: IO[bytes], samples: Signal, rate: int) -> None:
    """Write one channel as 16-bit WAV, the form that Kaldi reads, clipping what exceeds it."""
    size = 2 * len(samples)
    if size and is_placeholder(min(size + 36, 1 << 31)):
        raise InputError(f"a WAV file holds under 2 GB, and these {len(samples)} samples need more: use segments")
    layout = struct.pack("<HHIIHH", 1, 1, rate, 2 * rate, 2, 16)
    stream.write(struct.pack("<4sI8sI16s4sI", b"RIFF", 36 + size, b"WAVEfmt ", 16, layout, b"data", size))
    for start in range(0, len(samples), BLOCK_SAMPLES):
        stream.write(np.rint(samples[start : start + BLOCK_SAMPLES]).clip(-32768, 32767).astype("<i2").data)
