"""Kaldi tables, read in order or written, through any specifier."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import BinaryIO, Generic, TypeVar

import numpy as np

from lidtools.errors import InputError, UsageError, locate, located
from lidtools.io.codecs import MATRIX, Codec
from lidtools.io.log import ledger
from lidtools.io.objects import read_token
from lidtools.io.specifiers import ReadSpecifier, WriteSpecifier, parse_rspecifier, parse_wspecifier, split_ranges
from lidtools.io.streams import Input, describe, open_file, open_input, open_output, split_offset
from lidtools.io.text import read_script, shorten

T = TypeVar("T")

_SPARE_ROWS = 3
"""Kaldi lets a row range pass the end by this much, since segment times are rounded."""


def read_table(rspecifier: str, codec: Codec[T] = MATRIX) -> Generator[tuple[str, T], None, None]:  # type: ignore[assignment]
    """Iterate over the (key, value) pairs of a table, one in memory at a time. Arrays may be read-only."""
    specifier = parse_rspecifier(rspecifier)
    if specifier.is_script:
        return _read_script_table(specifier, codec)
    return ((key, value) for key, value, _ in read_archive(specifier, codec))


def read_archive(specifier: ReadSpecifier, codec: Codec[T]) -> Generator[tuple[str, T, int | None], None, None]:
    """Iterate over an ark: each key, its value and, if the ark is a file, the value's offset."""
    keys = _KeyCheck(specifier)
    try:
        with open_input(specifier.source) as stream, located(describe(specifier.source)):
            is_file = specifier.source not in ("-", "") and stream.seekable()
            while key := _read_key(stream):
                keys.add(key)
                offset = stream.tell() if is_file else None
                try:
                    value = codec.read(stream)
                except InputError as error:
                    raise locate(error, f"key {key}") from None
                yield key, value, offset
    except InputError as error:
        # Nothing after a fault in an ark can be found again, so --max-errors does not cover it.
        if not specifier.permissive or isinstance(error, UsageError):
            raise
        ledger.skip(f"{error}; the rest of the archive is not read")


def read_locations(specifier: ReadSpecifier) -> Iterator[tuple[str, str]]:
    """Iterate over the keys and locations of an scp, holding it to its promise of order."""
    keys = _KeyCheck(specifier)
    for key, location in read_script(specifier.source):
        if specifier.is_sorted:
            with located(describe(specifier.source)):
                keys.add(key)
        yield key, location


class Loader(Generic[T]):
    """Loads the values at a script's locations, keeping the last archive open."""

    def __init__(self, codec: Codec[T], permissive: bool = False) -> None:
        self._codec, self._permissive = codec, permissive
        self._archive: Input | None = None

    def get(self, key: str, location: str) -> T | None:
        """Return the value, or None if it is unreadable and the user allowed that."""
        try:
            return self.load(location)
        except InputError as error:
            ledger.fail(locate(error, f"key {key}"), self._permissive)
            return None

    def load(self, location: str) -> T:
        """Read the value at `file`, `file:offset` or `command |`, with any `[rows,columns]`."""
        if self._codec.load:
            return self._codec.load(location)
        name, ranges = split_ranges(location)
        path, offset = split_offset(name)
        if offset is not None:
            return self._read(self._seek(path, offset), location, ranges)
        with open_input(name) as stream:
            return self._read(stream, location, ranges)

    def close(self) -> None:
        """Close the archive that is open."""
        if self._archive:
            self._archive.close()
            self._archive = None

    def _read(self, stream: Input, location: str, ranges: tuple[slice, ...]) -> T:
        try:
            value = self._codec.read(stream)
            return _select(value, ranges) if ranges else value
        except InputError as error:
            raise locate(error, describe(location)) from None

    def _seek(self, path: str, offset: int) -> Input:
        if self._archive is None or self._archive.name != path:
            self.close()
            self._archive = open_file(path)
        self._archive.seek(offset)
        return self._archive


class TableWriter(Generic[T]):
    """The table that `write_table` opens."""

    def __init__(self, specifier: WriteSpecifier, codec: Codec[T], stack: ExitStack) -> None:
        self.codec = codec
        self._specifier = specifier
        self._archive: BinaryIO | None = None
        self._script: BinaryIO | None = None
        if specifier.archive is None:
            self._targets = dict(read_script(specifier.script or "-"))
            return
        # The script is opened first so that it appears last, when all that it points to is there.
        if specifier.script is not None:
            self._script = stack.enter_context(open_output(specifier.script))
        self._archive = stack.enter_context(open_output(specifier.archive))

    def write(self, key: str, value: T) -> None:
        """Add an entry."""
        if key.split() != [key]:
            raise InputError(f"a key is one word, but {shorten(key)} is empty or holds a space")
        try:
            if self._archive is None:
                self._write_own_file(key, value)
                return
            self._archive.write(f"{key} ".encode())
            if self._script:
                self._script.write(f"{key} {self._specifier.archive}:{self._archive.tell()}\n".encode())
            self.codec.write(self._archive, value, self._specifier.binary)
        except InputError as error:
            raise locate(error, f"writing key {key}") from None
        if self._specifier.flush:
            self.flush()

    def flush(self) -> None:
        """Hand all that was written to the system."""
        for stream in (self._archive, self._script):
            if stream:
                stream.flush()

    def _write_own_file(self, key: str, value: T) -> None:
        if key in self._targets:
            with open_output(self._targets[key]) as stream:
                self.codec.write(stream, value, self._specifier.binary)
        elif not self._specifier.permissive:
            raise InputError(f"{self._specifier.script} names no file for it; to make a script, use ark,scp:A,S")


@contextmanager
def write_table(wspecifier: str, codec: Codec[T] = MATRIX) -> Iterator[TableWriter[T]]:  # type: ignore[assignment]
    """Open a table for writing. Its files appear when the block ends without an error."""
    with ExitStack() as stack:
        writer = TableWriter(parse_wspecifier(wspecifier), codec, stack)
        yield writer
        writer.flush()


class _KeyCheck:
    """Refuses a key that repeats, or that breaks the order promised by `s`."""

    def __init__(self, specifier: ReadSpecifier) -> None:
        self._is_sorted, self._last = specifier.is_sorted, ""
        self._seen: set[str] = set()

    def add(self, key: str) -> None:
        if key == self._last or key in self._seen:
            raise InputError(f"duplicate key {key}")
        if not self._is_sorted:
            self._seen.add(key)
        elif key < self._last:
            raise InputError(f"promised sorted by the option 's', but key {key} follows {self._last}")
        self._last = key


def _read_key(stream: Input) -> str:
    key = read_token(stream)
    if key.startswith(("\0B", "<DiagGMM>", "<GMMACCS>")):
        raise InputError(f"expected a table, found a single Kaldi object ({shorten(key.removeprefix(chr(0) + 'B'))})")
    if "\0" in key:
        raise InputError(f"expected a key, found binary data: {shorten(key)}")
    return key


def _read_script_table(specifier: ReadSpecifier, codec: Codec[T]) -> Generator[tuple[str, T], None, None]:
    with closing(Loader(codec, specifier.permissive)) as loader:
        for key, location in read_locations(specifier):
            if (value := loader.get(key, location)) is not None:
                yield key, value


def _select(value: T, ranges: tuple[slice, ...]) -> T:
    if not isinstance(value, np.ndarray) or (value.ndim == 1 and ranges[1].stop):
        raise InputError("this kind of entry has no such range")
    for size, part, spare in zip(value.shape, ranges, (_SPARE_ROWS, 0), strict=False):
        if part.stop and (part.start >= size or part.stop > size + spare):
            raise InputError(f"the range {part.start}:{part.stop - 1} is outside an array of shape {value.shape}")
    return value[ranges[: value.ndim]]  # type: ignore[return-value]
