"""Decoders, which turn an audio file into plain samples that can be read at any position.

16-bit WAV and plain SPHERE are used where they lie. Anything else is decoded once, to memory or, when long, to a
temporary file. Each decoder checks that the file is whole: libsndfile hands back a truncated file as a shorter signal.
"""

import io
import re
import struct
import threading
import weakref
from dataclasses import dataclass, field
from functools import partial
from typing import IO, cast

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
SHORT_CHUNK = r"(?:SSND|Data Size|Riff size|data|riff) *: (\d+) \(should be (\d+)"
"""How libsndfile's log, and nothing else, tells of a truncated AIFF, AU, RF64 or W64 file."""
JOINED = "expected one audio stream, found several files joined end to end; convert it to WAV, with ffmpeg for example"


@dataclass(eq=False)
class Recording:
    """Interleaved samples in a seekable file, which it owns. Several threads may read it."""

    file: IO[bytes]
    offset: int
    rate: int
    channels: int
    length: int
    dtype: str = "<i2"
    levels: Array | None = None  # the value of each code, if the samples are mu-law or A-law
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
        samples = np.frombuffer(data, self.dtype).reshape(-1, self.channels)
        return samples if self.levels is None else self.levels.take(samples)


def spool() -> IO[bytes]:
    """Return a scratch file that moves from memory to disk when it grows long."""
    from tempfile import SpooledTemporaryFile

    return SpooledTemporaryFile(MAX_IN_MEMORY)


def is_placeholder(size: int) -> bool:
    """Tell whether a length is one that sox, ffmpeg and others write to a pipe, where they cannot go back."""
    return size == 0 or 0x7F000000 <= size <= 0x80010000 or size >= 0xFFFF0000


def check_rate(rate: int) -> None:
    """Refuse a sample rate outside the stated limits."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"expected a sample rate from {MIN_RATE} to {MAX_RATE} Hz, found {rate}")


def _check_limits(rate: int, length: int) -> None:
    check_rate(rate)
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
        return Recording(file, position, rate, channels, (found if open_ended else declared) // (2 * channels))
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
    from desphere import g711

    head = file.read(1 << 16)
    counted = b"sample_count" in head.partition(b"end_head")[0]  # sox leaves the count out in a pipe
    try:
        header = desphere.SphereHeader.parse(
            head if counted else head.replace(b"end_head", b"sample_count -i 0\nend_head", 1)
        )
        _check_limits(header.sample_rate, header.sample_count)
        coding, width = header.sample_coding.lower().replace("-", ""), header.sample_n_bytes
        if "shorten" in coding:
            file.seek(0)
            wav = desphere.transcode_bytes(file.read())
            return _decode_wav(io.BytesIO(wav), len(wav))
    except desphere.DesphereError as error:
        raise InputError(f"the SPHERE file cannot be decoded: {error}") from None
    _check_whole(header.expected_data_bytes, size - header.header_size, "bytes")
    length = header.sample_count if counted else (size - header.header_size) // (width * header.channel_count)
    in_place = partial(Recording, file, header.header_size, header.sample_rate, header.channel_count, length)
    if coding in ("ulaw", "mulaw", "alaw") and width == 1:
        return in_place("u1", np.array(g711.ALAW_TABLE if coding == "alaw" else g711.ULAW_TABLE, np.int16))
    if coding == "pcm" and width == 2 and header.sample_byte_format in ("01", "10"):
        return in_place("<i2" if header.sample_byte_format == "01" else ">i2")
    return _decode_with_libsndfile(file, length)


def _check_ogg_end(file: IO[bytes], size: int) -> None:
    """An Ogg file states no length, but its last page is flagged, and names the stream that it ends."""
    first_stream = file.read(18)[14:]
    file.seek(max(size - OGG_PAGE_BYTES, 0))
    tail = file.read()
    for page in reversed(list(re.finditer(rb"OggS\0[\4-\7].{8}(.{4}).{8}(.)", tail, re.DOTALL))):
        body = page.end() + page[2][0]
        if body + sum(tail[page.end() : body]) <= len(tail):
            if page[1] != first_stream:
                raise InputError(JOINED)
            return
    raise InputError("the audio is truncated: the last page of the Ogg stream is missing")


class _Overstated:
    """A file that claims 64 times its size.

    libsndfile guesses the length of an MP3 file without a Xing header from its size and its first frame's bit rate, and
    stops there. This puts the guess past the true end.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._size, self._position = file, 64 * file.seek(0, io.SEEK_END), 0

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = max(offset + (0, self._position, self._size)[whence], 0)
        return self._position

    def read(self, size: int) -> bytes:
        self._file.seek(self._position)
        data = bytes(size) if self._position == self._size - 128 else self._file.read(size)  # where a tag is sought
        self._position += len(data)
        return data


def _decode_mp3(file: IO[bytes]) -> Recording:
    tag = file.read(10)
    file.seek(sum(byte << 7 * place for place, byte in enumerate(tag[:5:-1])) if tag.startswith(b"ID3") else 0)
    if not re.search(rb"(Xing|Info)\0\0\0", file.read(4096)):
        return _decode_with_libsndfile(cast(IO[bytes], _Overstated(file)), exact=False)
    recording = _decode_with_libsndfile(file)
    if len(rest := file.read(1 << 16)) > 4096 and not re.search(rb"APETAGEX|LYRICSBEGIN", rest[:4096]):
        raise InputError(JOINED)
    return recording


def _decode_with_libsndfile(file: IO[bytes], length: int | None = None, exact: bool = True) -> Recording:
    import soundfile

    class Sequential(soundfile.SoundFile):  # type: ignore[misc]
        def seekable(self) -> bool:  # or soundfile seeks after each read, which restarts a lossy decoder
            return False

    file.seek(0)
    head = file.read(12)
    file.seek(0)
    decoded, found = spool(), 0
    try:
        with Sequential(file, "r") as sound:
            limit = sound.frames if length is None else length
            promised = limit if exact and limit != UNKNOWN_FRAMES else 0
            _check_limits(sound.samplerate, promised)
            for stated, present in re.findall(SHORT_CHUNK, sound.extra_info):
                if not is_placeholder(int(stated)):
                    _check_whole(int(stated), int(present), "bytes")
            buffer = np.empty((BLOCK_VALUES // sound.channels, sound.channels), np.float32)
            while len(block := sound.read(min(len(buffer), limit - found), out=buffer)):
                if not np.abs(block).max() <= INT16_SCALE:
                    raise InputError("expected samples within about -1 to 1, found NaN, infinity or huge values")
                block *= INT16_SCALE
                decoded.write(block.data)
                found += len(block)
                _check_limits(sound.samplerate, found)
            _check_whole(promised, found, "samples")
            return Recording(decoded, 0, sound.samplerate, sound.channels, found, "f4")
    except soundfile.LibsndfileError as error:
        decoded.close()
        raise InputError(
            f"expected whole WAV, FLAC, MP3, Ogg, Opus or SPHERE audio, found data that starts {head!r} "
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
        elif re.match(rb"ID3|\xff[\xe0-\xff]", magic):
            recording = _decode_mp3(file)
        else:
            if magic.startswith(b"OggS"):
                _check_ogg_end(file, size)
            recording = _decode_with_libsndfile(file)
        return recording
    finally:
        if recording is None or recording.file is not file:
            file.close()
