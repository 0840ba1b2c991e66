"""Kaldi's binary matrices and vectors. This is the one module that uses kaldiio, and only its codec."""

import io
import math
import struct
from typing import BinaryIO

import numpy as np
from kaldiio import matio

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.io.streams import Input

MAX_VALUES = 1 << 30
"""In one matrix or vector: fifty hours of 56-dimensional frames."""

# After the tag: a size byte and an int32 for each dimension, or the minimum, range, rows and columns.
_HEADERS = {"FM": "<xixi", "DM": "<xixi", "FV": "<xi", "DV": "<xi", "CM": "<8xii", "CM2": "<8xii", "CM3": "<8xii"}
_FIXED_RANGES = {4: (-32768, 32767), 6: (0, 255), 7: (0, 1)}


def read_exactly(stream: Input, size: int) -> bytes:
    """Read `size` bytes, or say that the input is cut short."""
    data = stream.read(size)
    if len(data) < size:
        raise InputError(f"truncated: expected {size:,} more bytes, found {len(data):,}")
    return data


def read_binary_array(stream: Input) -> Array:
    """Read a matrix or vector, plain or compressed, from its tag on. The result may be read-only."""
    tag = read_exactly(stream, 3)
    if not tag.endswith(b" "):
        tag += stream.read(1)
    kind = tag.decode("latin-1").removesuffix(" ")
    if kind not in _HEADERS:
        raise InputError(f"expected a matrix or vector ({', '.join(_HEADERS)}), found the tag {kind!r}")
    header = read_exactly(stream, struct.calcsize(_HEADERS[kind]))
    shape = struct.unpack(_HEADERS[kind], header)
    if min(shape) < 0 or (kind[0] != "C" and set(header[::5]) != {4}):
        raise InputError(f"the header of this {kind} entry is damaged")
    if max(*shape, math.prod(shape)) > MAX_VALUES:
        claimed = " x ".join(f"{size:,}" for size in shape)
        raise InputError(f"the header claims {claimed} values; the limit is {MAX_VALUES:,}")
    if 0 in shape:
        return np.zeros((0,) * len(shape), np.float32)
    return matio.read_matrix_or_vector(_CheckedSource(b"\0B" + tag + header, stream))


def write_binary_array(stream: BinaryIO, array: Array, compression: int | None = None) -> None:
    """Write a float32 or float64 array from its tag on. `compression` is one of Kaldi's methods, 1 to 7."""
    if array.size == 0:
        array, compression = array.reshape((0,) * array.ndim), None
    if compression in _FIXED_RANGES:
        array = np.clip(array, *_FIXED_RANGES[compression])
    matio.write_array(_UnmarkedSink(stream), array, compression_method=compression)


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
