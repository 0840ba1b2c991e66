"""The parts of a Kaldi object, binary or text: tokens, numbers, vectors and matrices."""

import math
import re
import struct
from typing import BinaryIO

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.io.binary_arrays import read_binary_array, read_exactly, write_binary_array
from lidtools.io.streams import FAILURE_MARK, WRITER_FAILED, Input
from lidtools.io.text import shorten

MAX_TOKEN_BYTES = 4096
MAX_TEXT_ARRAY_BYTES = 1 << 30

_SPACE, _NOT_SPACE, _CLOSE = re.compile(rb"\s"), re.compile(rb"\S"), re.compile(rb"\]")
_TOKEN = re.compile(rb"\S{1,%d} " % MAX_TOKEN_BYTES)


def read_until(stream: Input, end: re.Pattern[bytes], limit: int, what: str) -> bytes:
    """Read up to, and not including, the first byte that matches `end`, or to the end of the input."""
    parts, size = [], 0
    while ahead := stream.peek(1):
        found = end.search(ahead)
        parts.append(stream.read(found.start() if found else len(ahead)))
        size += len(parts[-1])
        if size > limit:
            raise InputError(f"{what} is longer than the limit of {limit:,} bytes")
        if found:
            break
    return b"".join(parts)


def read_token(stream: Input) -> str:
    """Read a key or token and the one space after it. Return "" at the end of the input."""
    if whole := _TOKEN.match(stream.peek(1)):
        data = stream.read(whole.end())[:-1]
    else:  # blank space comes first, or the buffer ends inside the token
        read_until(stream, _NOT_SPACE, MAX_TEXT_ARRAY_BYTES, "a run of blank space")
        data = read_until(stream, _SPACE, MAX_TOKEN_BYTES, "a key or token")
        if stream.peek(1)[:1] in (b" ", b"\t"):
            stream.read(1)
    try:
        token = data.decode().lstrip("\ufeff")
    except UnicodeDecodeError:
        raise InputError(f"expected a key or token in UTF-8, found the bytes {data[:20]!r}") from None
    if token == FAILURE_MARK:
        raise InputError(WRITER_FAILED)
    return token if token or not data else read_token(stream)


def require_finite(array: Array) -> Array:
    """Refuse NaN and infinity, saying where they are."""
    # The sum of squares takes one pass at the speed of BLAS. It is finite unless a value is not, or is huge.
    if not math.isfinite(np.vdot(array, array)) and not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(array))[0]
        where = f"row {index[0]}, column {index[1]}" if array.ndim == 2 else f"index {', '.join(map(str, index))}"
        raise InputError(f"expected finite values, found {array[tuple(index)]} (NaN or infinity) at {where}")
    return array


class ObjectReader:
    """Reads one object. It starts by reading the mark that says whether the object is binary."""

    def __init__(self, stream: Input) -> None:
        self.stream = stream
        self.binary = stream.peek(1)[:1] == b"\0"
        if self.binary and stream.read(2) != b"\0B":
            raise InputError("expected Kaldi's binary mark, found other binary data or the end (truncated)")

    def token(self) -> str:
        """Read a token, such as `<DiagGMM>`."""
        if token := read_token(self.stream):
            return token
        raise InputError("truncated: the input ends where more was expected")

    def expect(self, *tokens: str) -> str:
        """Read a token that must be one of `tokens`."""
        if (token := self.token()) not in tokens:
            raise InputError(f"expected {' or '.join(tokens)}, found {shorten(token)}")
        return token

    def integer(self) -> int:
        """Read an integer of any width. Its size byte is negative if it is unsigned."""
        if not self.binary:
            token = self.token()
            if not re.fullmatch(r"[-+]?[0-9]{1,19}", token):
                raise InputError(f"expected an integer, found {shorten(token)}")
            return int(token)
        (size,) = struct.unpack("b", read_exactly(self.stream, 1))
        if abs(size) not in (1, 2, 4, 8):
            raise InputError("expected an integer, found other binary data")
        return int.from_bytes(read_exactly(self.stream, abs(size)), "little", signed=size > 0)

    def real(self) -> float:
        """Read a finite float or double."""
        if not self.binary:
            (value,) = _parse_numbers([self.token().encode()])
        elif (size := read_exactly(self.stream, 1)[0]) in (4, 8):
            (value,) = struct.unpack("<f" if size == 4 else "<d", read_exactly(self.stream, size))
        else:
            raise InputError("expected a number, found other binary data")
        if not math.isfinite(value):
            raise InputError(f"expected a finite number, found {value}")
        return float(value)

    def array(self) -> Array:
        """Read a matrix or a vector as it was stored, with no check of its values. Text gives float64."""
        return read_binary_array(self.stream) if self.binary else self._text_array()

    def vector(self, dtype: type = np.float32) -> Array:
        """Read a finite vector."""
        array = self.array()
        if array.ndim != 1:
            raise InputError(f"expected a vector, found a {array.shape[0]} x {array.shape[1]} matrix")
        return require_finite(array.astype(dtype, copy=False))

    def matrix(self, dtype: type = np.float32) -> Array:
        """Read a finite matrix. As in Kaldi, one line of text is a matrix of one row."""
        array = self.array()
        if array.ndim != 2:
            if self.binary:
                raise InputError(f"expected a matrix, found a vector of {len(array)} values")
            array = array.reshape(min(1, len(array)), len(array))
        return require_finite(array.astype(dtype, copy=False))

    def _text_array(self) -> Array:
        read_until(self.stream, _NOT_SPACE, MAX_TEXT_ARRAY_BYTES, "a run of blank space")
        if (first := self.stream.read(1)) != b"[":
            found = shorten((first + self.stream.peek(1)[:16]).decode("latin-1")) if first else "the end (truncated)"
            raise InputError(f"expected a matrix or vector, binary or as text in [ ], found {found}")
        text = read_until(self.stream, _CLOSE, MAX_TEXT_ARRAY_BYTES, "a text matrix")
        if not self.stream.read(1):
            raise InputError("truncated: a text matrix or vector has no closing ]")
        lines = text.rstrip().replace(b";", b"\n").splitlines()
        rows = [_parse_numbers(fields) for fields in map(bytes.split, lines) if fields]
        if len(lines) <= 1:
            return rows[0] if rows else np.zeros(0)
        if len(widths := {len(row) for row in rows}) > 1:
            raise InputError(f"the rows of a text matrix have from {min(widths)} to {max(widths)} values")
        return np.array(rows)


class ObjectWriter:
    """Writes one object, starting with the binary mark if it is binary."""

    def __init__(self, stream: BinaryIO, binary: bool) -> None:
        self.stream, self.binary = stream, binary
        if binary:
            stream.write(b"\0B")

    def token(self, token: str) -> None:
        """Write a token and its space."""
        self.stream.write(f"{token} ".encode())

    def newline(self) -> None:
        """End a line of text. A binary object has no lines."""
        if not self.binary:
            self.stream.write(b"\n")

    def integer(self, value: int, size: int = 4, signed: bool = True) -> None:
        """Write an integer of `size` bytes."""
        if self.binary:
            self.stream.write(struct.pack("b", size if signed else -size))
            self.stream.write(int(value).to_bytes(size, "little", signed=signed))
        else:
            self.token(str(value))

    def real(self, value: float) -> None:
        """Write a finite float."""
        single = require_finite(np.array([value], "<f4"))
        self.stream.write(b"\4" + single.tobytes() if self.binary else b"%.7g " % value)

    def array(self, array: Array, dtype: type = np.float32, compression: int | None = None) -> None:
        """Write a finite vector or matrix as float32 or float64. Text has Kaldi's 7 digits for float32."""
        array = require_finite(np.ascontiguousarray(array, dtype))
        if self.binary:
            write_binary_array(self.stream, array, compression)
        elif array.size == 0:
            self.stream.write(b" [ ]\n")
        else:
            self._text_array(array)

    def _text_array(self, array: Array) -> None:
        number = b"%.7g " if array.dtype == np.float32 else b"%.17g "
        line = number * array.shape[-1]
        # kaldiio takes the type of a whole text array from its first value, so that one shows its point.
        has_fractions = (array != np.rint(array)).any() or np.abs(array).max() >= 1e7
        first_line = number.replace(b"%", b"%#") + line[len(number) :] if has_fractions else line
        self.stream.write(b" [ " if array.ndim == 1 else b" [")
        for index, row in enumerate(np.atleast_2d(array)):
            self.stream.write(b"\n  " * (array.ndim - 1) + (line if index else first_line) % tuple(row.tolist()))
        self.stream.write(b"]\n")


def _parse_numbers(fields: list[bytes]) -> Array:
    try:
        return np.fromiter(map(float, fields), np.float64, len(fields))
    except ValueError as error:
        raise InputError(f"expected numbers: {str(error)[:80]}") from None
