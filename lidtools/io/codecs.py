"""What a table holds: how one value is read and written."""

from collections.abc import Callable
from typing import BinaryIO, Generic, NamedTuple, TypeVar

from lidtools.arrays import Array
from lidtools.io.objects import ObjectReader, ObjectWriter
from lidtools.io.streams import Input

T = TypeVar("T")


class Codec(NamedTuple, Generic[T]):
    """Reads one value, from just after its key, and writes one (stream, value, binary).

    `load` reads the value at a script's location, for kinds that need more than `read` on the opened location.
    """

    read: Callable[[Input], T]
    write: Callable[[BinaryIO, T, bool], None]
    load: Callable[[str], T] | None = None


def object_codec(read: Callable[[ObjectReader], T], write: Callable[[ObjectWriter, T], None]) -> Codec[T]:
    """Make the codec of a Kaldi object."""
    return Codec(
        lambda stream: read(ObjectReader(stream)),
        lambda stream, value, binary: write(ObjectWriter(stream, binary), value),
    )


def _on_one_line(write: Callable[[ObjectWriter, T], None]) -> Callable[[ObjectWriter, T], None]:
    def write_line(writer: ObjectWriter, value: T) -> None:
        write(writer, value)
        writer.newline()

    return write_line


def compressed_matrix(method: int) -> Codec[Array]:
    """Make the codec that writes matrices by one of Kaldi's compression methods, 1 to 7."""
    return object_codec(ObjectReader.matrix, lambda writer, matrix: writer.array(matrix, compression=method))


MATRIX: Codec[Array] = object_codec(ObjectReader.matrix, ObjectWriter.array)
VECTOR: Codec[Array] = object_codec(ObjectReader.vector, ObjectWriter.array)
ARRAY: Codec[Array] = object_codec(ObjectReader.array, lambda writer, array: writer.array(array, array.dtype.type))
"""Matrices or vectors, float or double, as they were stored."""
REAL: Codec[float] = object_codec(ObjectReader.real, _on_one_line(ObjectWriter.real))
INTEGER: Codec[int] = object_codec(ObjectReader.integer, _on_one_line(ObjectWriter.integer))
