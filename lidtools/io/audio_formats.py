"""Decoders, which turn an audio file into plain samples that can be read at any position.

16-bit WAV is used where it lies. Anything else is decoded once, to memory or, when long, to a temporary file. Each
decoder checks that the file is whole: libsndfile hands back a truncated file as a shorter signal.
"""

import io
import re
import struct
import threading
import weakref
from dataclasses import dataclass, field
from typing import IO

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.features.options import MAX_RATE, MIN_RATE

INT16_SCALE = 32768
MAX_HOURS = 100
MAX_IN_MEMORY = 32 << 20
BLOCK_VALUES = 1 << 19
UNKNOWN_FRAMES = 2**63 - 1
OGG_PAGE_BYTES = 65_307


@dataclass(eq=False)
class Recording:
    """Interleaved samples in a seekable file, which it owns. Several threads may read it."""

    file: IO[bytes]
    offset: int
    dtype: str
    rate: int
    channels: int
    length: int
    _lock: threading.Lock = field(default_factory=threading.Lock, repr=False)

    def __post_init__(self) -> None:
        weakref.finalize(self, self.file.close)
        _check_limits(self.rate, self.length)

    @property
    def duration(self) -> float:
        return self.length / self.rate

    def read(self, start: int, stop: int) -> Array:
        """Return samples at int16 scale: (stop - start, channels)."""
        width = self.channels * np.dtype(self.dtype).itemsize
        with self._lock:
            self.file.seek(self.offset + start * width)
            data = self.file.read((stop - start) * width)
        if len(data) < (stop - start) * width:
            raise InputError("the audio file shrank while it was being read")
        return np.frombuffer(data, self.dtype).reshape(-1, self.channels)


def spool() -> IO[bytes]:
    """Return a scratch file that moves from memory to disk when it grows long."""
    from tempfile import SpooledTemporaryFile

    return SpooledTemporaryFile(MAX_IN_MEMORY)


def is_placeholder(size: int) -> bool:
    """Tell whether a WAV length is one that sox, ffmpeg and others write to a pipe, where they cannot go back."""
    return size == 0 or 0x7FFF0000 <= size <= 0x80010000 or size >= 0xFFFF0000


def _check_limits(rate: int, length: int) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"expected a sample rate from {MIN_RATE} to {MAX_RATE} Hz, found {rate}")
    if length > MAX_HOURS * 3600 * rate:
        raise InputError(f"expected at most {MAX_HOURS} hours of audio, found {length / rate / 3600:.0f}")


def _check_whole(declared: int, found: int, unit: str) -> None:
    if found < declared:
        raise InputError(f"the audio is truncated: its header promises {declared} {unit}, but {found} follow")


def _decode_wav(file: IO[bytes], size: int) -> Recording:
    position, layout = 12, b""
    while True:
        file.seek(position)
        if len(header := file.read(8)) < 8:
            raise InputError("the WAV file is truncated: it ends before its samples begin")
        name, declared = struct.unpack("<4sI", header)
        position += 8
        if name == b"data":
            break
        if name == b"fmt ":
            layout = file.read(min(declared, 16))
        position += declared + declared % 2
    if len(layout) < 16:
        raise InputError("the WAV file has no format chunk")
    found = size - position
    open_ended = is_placeholder(declared) and not 0 <= found - declared < min(declared, 1 << 20)
    if not open_ended:
        _check_whole(declared, found, "bytes")

    coding, channels, rate, _, _, bits = struct.unpack("<HHIIHH", layout)
    if (coding, bits) == (1, 16) and channels:
        return Recording(file, position, "<i2", rate, channels, (found if open_ended else declared) // (2 * channels))
    if not open_ended:
        return _decode_with_libsndfile(file)

    from shutil import copyfileobj

    with spool() as repaired:
        file.seek(0)
        copyfileobj(file, repaired)
        for place in (4, position - 4):
            repaired.seek(place)
            repaired.write(struct.pack("<I", min(size - place - 4, 0xFFFFFFFF)))
        return _decode_with_libsndfile(repaired)


def _decode_sphere(file: IO[bytes], size: int) -> Recording:
    import desphere

    try:
        header = desphere.SphereHeader.parse(file.read(1 << 16))
        _check_limits(header.sample_rate, header.sample_count)
        if "shorten" not in header.sample_coding:
            _check_whole(header.expected_data_bytes, size - header.header_size, "bytes")
            return _decode_with_libsndfile(file, header.sample_count)
        file.seek(0)
        wav = desphere.transcode_bytes(file.read())
    except desphere.DesphereError as error:
        raise InputError(f"the SPHERE file cannot be decoded: {error}") from None
    return _decode_wav(io.BytesIO(wav), len(wav))


def _check_ogg_end(file: IO[bytes], size: int) -> None:
    """An Ogg file states no length, but its last page is flagged."""
    file.seek(max(size - OGG_PAGE_BYTES, 0))
    tail = file.read()
    for page in re.finditer(rb"OggS\0[\4-\7].{20}(.)", tail, re.DOTALL):
        body = page.end() + page[1][0]
        if body + sum(tail[page.end() : body]) <= len(tail):
            return
    raise InputError("the audio is truncated: the last page of the Ogg stream is missing")


def _decode_with_libsndfile(file: IO[bytes], length: int | None = None) -> Recording:
    import soundfile

    class Sequential(soundfile.SoundFile):  # type: ignore[misc]
        def seekable(self) -> bool:  # or soundfile seeks after each read, which restarts a lossy decoder
            return False

    file.seek(0)
    head = file.read(1 << 20)
    file.seek(0)
    decoded, found = spool(), 0
    try:
        with Sequential(file, "r") as sound:
            declared = sound.frames if length is None else length
            exact = declared != UNKNOWN_FRAMES and (sound.format != "MP3" or re.search(rb"(Xing|Info)\0\0\0", head))
            _check_limits(sound.samplerate, declared if exact else 0)
            for stated, present in re.findall(
                r"(?:SSND|Data Size|Riff size|data|riff) *: (\d+) \(should be (\d+)", sound.extra_info
            ):
                if not is_placeholder(int(stated)):
                    _check_whole(int(stated), int(present), "bytes")
            buffer = np.empty((BLOCK_VALUES // sound.channels, sound.channels), np.float32)
            while len(block := sound.read(min(len(buffer), declared - found), out=buffer)):
                if not np.abs(block).max() <= INT16_SCALE:
                    raise InputError("expected samples within about -1 to 1, found NaN, infinity or huge values")
                block *= INT16_SCALE
                decoded.write(block.data)
                found += len(block)
                _check_limits(sound.samplerate, found)
            _check_whole(declared if exact else 0, found, "samples")
            return Recording(decoded, 0, "f4", sound.samplerate, sound.channels, found)
    except soundfile.LibsndfileError as error:
        decoded.close()
        raise InputError(
            f"expected whole WAV, FLAC, MP3, Ogg, Opus or SPHERE audio, found data that starts {head[:12]!r} "
            f"({error.error_string.rstrip('.')}); convert other formats to WAV, with ffmpeg for example"
        ) from None
    except BaseException:
        decoded.close()
        raise


def decode(file: IO[bytes]) -> Recording:
    """Decode a seekable file of any supported format, and take it over."""
    recording = None
    try:
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        magic = file.read(12)
        file.seek(0)
        if not magic:
            raise InputError("expected audio, found nothing")
        if magic.startswith(b"RIFF") and magic.endswith(b"WAVE"):
            recording = _decode_wav(file, size)
        elif magic.startswith(b"NIST_1A"):
            recording = _decode_sphere(file, size)
        else:
            if magic.startswith(b"OggS"):
                _check_ogg_end(file, size)
            recording = _decode_with_libsndfile(file)
        return recording
    finally:
        if recording is None or recording.file is not file:
            file.close()
