"""Tables of audio: a wav.scp, a WAV archive or a data directory, cut up by its segments."""

import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from lidtools.errors import InputError, NothingToDoError, UsageError
from lidtools.io.audio import Audio, Track, cut, open_location, read_archived, write_wav
from lidtools.io.audio_formats import Recording
from lidtools.io.codecs import Codec
from lidtools.io.datadir import Segment, group_by_value, read_segments
from lidtools.io.log import ledger
from lidtools.io.specifiers import ReadSpecifier, is_specifier, parse_rspecifier
from lidtools.io.streams import note_input, split_offset
from lidtools.io.tables import read_archive, read_locations


class _Source:
    """A recording that is opened by the first thread to need it, and only once."""

    def __init__(self, open: Callable[[], Recording]) -> None:
        self._open, self._lock = open, threading.Lock()
        self._recording: Recording | None = None

    def get(self) -> Recording:
        with self._lock:
            self._recording = self._recording or self._open()
            return self._recording


@dataclass(frozen=True)
class Utterance:
    """An entry of an audio table. It is decoded when asked for, so that the work falls to the worker thread."""

    key: str
    source: _Source
    segment: Segment
    permissive: bool

    def track(self) -> Track:
        """Return the samples as a signal that is read when sliced. With no channel chosen, it is the mean of all."""
        try:
            return cut(self.source.get(), self.segment.channel, self.segment.start, self.segment.end)
        except InputError as error:
            if self.permissive:
                raise NothingToDoError(str(error)) from None
            raise

    def audio(self) -> Audio:
        """Return the samples in memory."""
        track = self.track()
        return Audio(track[:], track.rate)


def _write_entry(stream: IO[bytes], audio: Audio, _binary: bool) -> None:
    write_wav(stream, audio.samples, audio.rate)


WAVE: Codec[Any] = Codec(read_archived, _write_entry)
"""Reads a `Recording`, and writes an `Audio`."""


def _sources(specifier: ReadSpecifier) -> Iterator[tuple[str, _Source]]:
    if specifier.is_script:
        for key, location in read_locations(specifier):
            note_input(split_offset(location)[0])
            yield key, _Source(partial(open_location, location))
    else:
        for key, recording, _ in read_archive(specifier, WAVE):
            yield key, _Source(partial(lambda opened: opened, recording))


def read_utterances(name: str, segments: str = "", channel: int | None = None) -> Iterator[tuple[str, Utterance]]:
    """Iterate over an rspecifier of audio, or over a data directory with its segments if it has any.

    Segments come recording by recording, so that each recording is decoded once. `channel` serves where a segment
    names none.
    """
    if not is_specifier(name):
        if not os.path.isfile(script := os.path.abspath(os.path.join(name, "wav.scp"))):
            raise UsageError(
                f"expected a data directory with a wav.scp, or a table such as scp:wav.scp, found '{name}'"
            )
        if not segments and os.path.lexists(own := os.path.join(name, "segments")):
            segments = os.path.abspath(own)
        name = f"scp:{script}"
    specifier = parse_rspecifier(name)
    cuts = read_segments(segments) if segments else {}
    pieces = group_by_value((key, segment.recording) for key, segment in cuts.items())
    for recording, source in _sources(specifier):
        for key in pieces.pop(recording, []) if segments else [recording]:
            segment = cuts[key] if segments else Segment(key)
            if segment.channel is None:
                segment = segment._replace(channel=channel)
            yield key, Utterance(key, source, segment, specifier.permissive)
    for recording, keys in pieces.items():
        for key in keys:
            ledger.fail(InputError(f"key {key}: its recording {recording} is not in {name}"), specifier.permissive)
