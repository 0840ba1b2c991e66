"""HTK and Sphinx feature files, which are read and never written."""

import struct
from typing import BinaryIO

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, UsageError
from lidtools.io.binary_arrays import MAX_VALUES, read_exactly
from lidtools.io.codecs import Codec
from lidtools.io.objects import require_finite
from lidtools.io.streams import Input

_HTK_COMPRESSED, _HTK_CHECKSUM, _HTK_BASE_KIND = 0o2000, 0o10000, 0o77
_HTK_INTEGER_KINDS = (0, 5, 10)
_SPHINX_DIM = 13


def _read_htk(stream: Input) -> Array:
    frames, _period, frame_bytes, kind = struct.unpack(">iihH", read_exactly(stream, 12))
    if kind & _HTK_COMPRESSED or kind & _HTK_BASE_KIND in _HTK_INTEGER_KINDS or frame_bytes % 4:
        raise InputError("expected an HTK file of uncompressed float features")
    matrix = _read_floats(stream, frames, frame_bytes // 4)
    read_exactly(stream, 2 if kind & _HTK_CHECKSUM else 0)
    return matrix


def _read_sphinx(stream: Input) -> Array:
    (count,) = struct.unpack(">i", read_exactly(stream, 4))
    if count % _SPHINX_DIM:
        raise InputError(f"expected a multiple of {_SPHINX_DIM} values in a Sphinx file, found {count}")
    return _read_floats(stream, count // _SPHINX_DIM, _SPHINX_DIM)


def _read_floats(stream: Input, rows: int, columns: int) -> Array:
    if min(rows, columns) < 0 or rows * columns > MAX_VALUES:
        raise InputError(f"the header claims {rows:,} x {columns:,} values; the limit is {MAX_VALUES:,}")
    values = np.frombuffer(read_exactly(stream, 4 * rows * columns), ">f4")
    return require_finite(values.astype(np.float32).reshape(rows, columns))


def _refuse(_stream: BinaryIO, _matrix: Array, _binary: bool) -> None:
    raise UsageError("lidtools does not write HTK or Sphinx features")


HTK: Codec[Array] = Codec(_read_htk, _refuse)
SPHINX: Codec[Array] = Codec(_read_sphinx, _refuse)
