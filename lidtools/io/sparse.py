"""Table codecs for Kaldi's SparseVector: `SV` in binary, `dim=5 [ 0 0.2 3 0.9 ]` as text."""

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.io.binary_arrays import read_exactly
from lidtools.io.codecs import Codec, object_codec
from lidtools.io.objects import ObjectReader, ObjectWriter, require_finite
from lidtools.tokens.sparse import SparseVector

MAX_DIM = 1 << 26

_PAIR = np.dtype([("index_size", "i1"), ("index", "<i4"), ("value_size", "i1"), ("value", "<f4")])


def _read_binary(reader: ObjectReader) -> SparseVector:
    reader.expect("SV")
    dim, size = reader.integer(), reader.integer()
    if not 0 <= size <= dim <= MAX_DIM:
        raise InputError(f"expected a sparse vector of dimension up to {MAX_DIM:,}, found {size} values in {dim}")
    pairs = np.frombuffer(read_exactly(reader.stream, size * _PAIR.itemsize), _PAIR)
    if (pairs["index_size"] != 4).any() or (pairs["value_size"] != 4).any():
        raise InputError("expected a sparse vector of 32-bit indices and floats, found other binary data")
    return SparseVector(dim, pairs["index"].copy(), pairs["value"].copy())


def _read_text(reader: ObjectReader) -> SparseVector:
    dim = reader.token().removeprefix("dim=")
    if not (dim.isdecimal() and len(dim) < 10 and int(dim) <= MAX_DIM):
        raise InputError(f"expected a sparse vector, 'dim=N [ index value ... ]', with N up to {MAX_DIM:,}")
    numbers = reader.vector(np.float64)
    if len(numbers) % 2 or (numbers[::2] % 1).any():
        raise InputError("expected a sparse vector's pairs of a whole index and a value")
    return SparseVector(int(dim), numbers[::2].clip(-1, MAX_DIM).astype(np.int32), numbers[1::2].astype(np.float32))


def _read(reader: ObjectReader) -> SparseVector | Array:
    if reader.stream.peek(1)[:1] != (b"S" if reader.binary else b"d"):
        return reader.vector()
    vector = _read_binary(reader) if reader.binary else _read_text(reader)
    if (np.diff(vector.indices, prepend=-1, append=vector.dim) <= 0).any():
        raise InputError(f"expected a sparse vector's indices to rise, from 0 to below {vector.dim}")
    require_finite(vector.values)
    return vector


def _write(writer: ObjectWriter, vector: SparseVector | Array) -> None:
    if not isinstance(vector, SparseVector):
        writer.array(vector)
    elif writer.binary:
        writer.token("SV")
        writer.integer(vector.dim)
        writer.integer(len(vector.indices))
        pairs = np.full(len(vector.indices), 4, _PAIR)
        pairs["index"], pairs["value"] = vector.indices, vector.values
        writer.stream.write(pairs.tobytes())
    else:
        entries = zip(vector.indices.tolist(), vector.values.tolist(), strict=True)
        writer.token(f"dim={vector.dim} [ {''.join(f'{index} {value:.7g} ' for index, value in entries)}]")
        writer.newline()


ANY_VECTOR: Codec[SparseVector | Array] = object_codec(_read, _write)
"""Vectors, sparse or dense, as they were stored."""
