"""The table codec for n-gram counts.

As text, an entry is one line: the order, then each n-gram's tokens and its count, as in `2 <s> a 1 a b 0.5`. In binary
it is `<NgramCounts>`, a line of the distinct tokens, and a float matrix of token numbers with the counts last.
"""

from typing import BinaryIO

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.io.codecs import Codec
from lidtools.io.objects import ObjectReader, ObjectWriter
from lidtools.io.streams import Input
from lidtools.io.text import MAX_LINE_CHARACTERS
from lidtools.tokens.counts import NgramCounts, number_tokens
from lidtools.tokens.options import MAX_ORDER

_MARK = "<NgramCounts>"


def _fields(stream: Input) -> list[str]:
    line = stream.readline(MAX_LINE_CHARACTERS)
    if len(line) == MAX_LINE_CHARACTERS:
        raise InputError(f"the line passes the limit of {MAX_LINE_CHARACTERS:,} bytes: write the counts in binary")
    return line.decode().split()


def _read_text(stream: Input) -> tuple[tuple[str, ...], Array]:
    order, *fields = _fields(stream)
    stride = int(order) + 1
    if not 1 < stride <= len(fields) or len(fields) % stride:
        raise ValueError
    counts = np.array(fields[stride - 1 :: stride], dtype=np.float64)
    del fields[stride - 1 :: stride]
    tokens, ids = number_tokens(fields)
    return tokens, np.column_stack([ids.reshape(len(counts), -1), counts])


def _read(stream: Input) -> NgramCounts:
    reader = ObjectReader(stream)
    try:
        if reader.binary:
            reader.expect(_MARK)
        tokens, rows = (tuple(_fields(stream)), reader.matrix()) if reader.binary else _read_text(stream)
    except InputError:
        raise
    except ValueError:
        raise InputError("expected n-gram counts as count-ngrams writes them: 'order token... count ...'") from None
    if not len(rows) or not 1 < rows.shape[1] <= MAX_ORDER + 1 or len(set(tokens)) < len(tokens):
        raise InputError(f"expected some n-grams of order 1 to {MAX_ORDER}, over distinct tokens")
    ngrams, counts = rows[:, :-1], rows[:, -1]
    if ngrams.min() < 0 or ngrams.max() >= len(tokens) or not ((counts > 0) & (counts < 1e30)).all():
        raise InputError("expected n-grams of known tokens, with finite counts above 0")
    return NgramCounts(tokens, ngrams.astype(np.int64), counts.astype(np.float64))


def _write(stream: BinaryIO, counts: NgramCounts, binary: bool) -> None:
    writer = ObjectWriter(stream, binary)
    weights = np.maximum(counts.counts, np.finfo(np.float32).tiny)
    if binary:
        stream.write(f"{_MARK} {' '.join(counts.tokens)}\n".encode())
        writer.array(np.column_stack([counts.ngrams, weights]))
    else:
        rows = zip(np.array(counts.tokens, dtype=object)[counts.ngrams].tolist(), weights.tolist(), strict=True)
        entries = " ".join(f"{' '.join(ngram)} {count:.7g}" for ngram, count in rows)
        stream.write(f"{counts.order} {entries}\n".encode())


NGRAM_COUNTS = Codec(_read, _write)
