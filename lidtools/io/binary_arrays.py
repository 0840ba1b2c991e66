"""Kaldi's binary matrices and vectors. This is the one module that uses kaldiio: its codec of compressed matrices."""

import io
import math
import struct
from typing import Any, BinaryIO

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.io.streams import Input

MAX_VALUES = 1 << 30
"""In one matrix or vector: fifty hours of 56-dimensional frames."""

# After the tag, each dimension is a size byte and an int32.
_MATRIX, _VECTOR = struct.Struct("<bibi"), struct.Struct("<bi")
_FLOAT, _DOUBLE = np.dtype("<f4"), np.dtype("<f8")
_PLAIN: dict[bytes, tuple[struct.Struct, np.dtype[Any]]] = {
    b"FM ": (_MATRIX, _FLOAT),
    b"DM ": (_MATRIX, _DOUBLE),
    b"FV ": (_VECTOR, _FLOAT),
    b"DV ": (_VECTOR, _DOUBLE),
}
_COMPRESSED = (b"CM ", b"CM2 ", b"CM3 ")
_TRUSTED_BYTES = 1 << 24
"""Past this, memory is taken as the data arrives, and not on a header's word."""
_MAX_COMPRESSED = 1e30
_FIXED_RANGES = {4: (-32768, 32767), 6: (0, 255), 7: (0, 1)}


def read_exactly(stream: Input, size: int) -> bytes:
    """Read `size` bytes, or say that the input is cut short."""
    if size <= _TRUSTED_BYTES:
        data = stream.read(size)
    else:
        grown = io.BytesIO()
        while grown.write(stream.read(min(size - grown.tell(), _TRUSTED_BYTES))):
            pass
        data = grown.getvalue()
    if len(data) < size:
        raise InputError(f"truncated: expected {size:,} more bytes, found {len(data):,}")
    return data


def read_binary_array(stream: Input) -> Array:
    """Read a matrix or vector, plain or compressed, from its tag on. The result may be read-only."""
    tag = stream.read(3)
    if tag not in _PLAIN:
        return _read_compressed(stream, tag)
    layout, dtype = _PLAIN[tag]
    header = layout.unpack(read_exactly(stream, layout.size))
    if header[0] != 4 or header[-2] != 4:
        raise InputError(f"the header of this {tag.decode()}entry is damaged")
    shape = header[1::2]
    if count := _count_values(tag, shape):
        return np.ndarray(shape, dtype, read_exactly(stream, count * dtype.itemsize))
    return np.zeros((0,) * len(shape), np.float32)


def write_binary_array(stream: BinaryIO, array: Array, compression: int | None = None) -> None:
    """Write a contiguous float32 or float64 array from its tag on. `compression` is one of Kaldi's methods, 1 to 7."""
    if not array.size:
        array = array.reshape((0,) * array.ndim)
    elif compression:
        from kaldiio import matio

        if compression in _FIXED_RANGES:
            array = np.clip(array, *_FIXED_RANGES[compression])
        if (peak := np.abs(array).max()) > _MAX_COMPRESSED:
            raise InputError(f"a matrix can be compressed up to values of {_MAX_COMPRESSED:g}; this one has {peak:g}")
        matio.write_array(_UnmarkedSink(stream), array, compression_method=compression)
        return
    if array.ndim == 2:
        stream.write((b"FM " if array.itemsize == 4 else b"DM ") + _MATRIX.pack(4, len(array), 4, array.shape[1]))
    else:
        stream.write((b"FV " if array.itemsize == 4 else b"DV ") + _VECTOR.pack(4, *array.shape))
    stream.write(array.data)


def _count_values(tag: bytes, shape: tuple[int, ...]) -> int:
    count = math.prod(shape)
    if shape[0] < 0 or shape[-1] < 0:
        raise InputError(f"the header of this {tag.decode()}entry is damaged")
    if (count or max(shape)) > MAX_VALUES:
        claimed = " x ".join(f"{size:,}" for size in shape)
        raise InputError(f"the header claims {claimed} values; the limit is {MAX_VALUES:,}")
    return count


def _read_compressed(stream: Input, tag: bytes) -> Array:
    tag += read_exactly(stream, 3 - len(tag))
    if not tag.endswith(b" "):
        tag += stream.read(1)
    if tag not in _COMPRESSED:
        known = ", ".join(name.decode().strip() for name in (*_PLAIN, *_COMPRESSED))
        raise InputError(f"expected a matrix or vector ({known}), found the tag {tag.decode('latin-1').strip()!r}")
    header = read_exactly(stream, 16)  # the minimum, the range, the rows and the columns
    if not _count_values(tag, struct.unpack("<8xii", header)):
        return np.zeros((0, 0), np.float32)

    from kaldiio import matio

    return matio.read_matrix_or_vector(_CheckedSource(b"\0B" + tag + header, stream))


class _CheckedSource:
    """Replays a header that was checked, and then allows no short read."""

    def __init__(self, header: bytes, stream: Input) -> None:
        self._header, self._stream = io.BytesIO(header), stream

    def read(self, size: int) -> bytes:
        return self._header.read(size) or read_exactly(self._stream, size)


class _UnmarkedSink:
    """Drops the binary mark that kaldiio writes first: an array inside a model has none."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._past_mark = stream, False

    def write(self, data: bytes) -> None:
        if self._past_mark:
            self._stream.write(data)
        self._past_mark = True
