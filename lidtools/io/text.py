"""Text lists, as people save them: UTF-8 with or without a BOM, any line ends, tabs and blank lines."""

import io
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import BinaryIO, TextIO

from lidtools.errors import InputError, UsageError
from lidtools.io.specifiers import is_specifier, parse_rspecifier, parse_wspecifier
from lidtools.io.streams import FAILURE_MARK, WRITER_FAILED, Input, describe, open_input, open_output

MAX_LINE_CHARACTERS = 1 << 26
"""Room for a spk2utt line of a million utterances."""


def list_source(name: str) -> str:
    """Return the rxfilename of a text list, which may be given with or without `ark:`."""
    if not is_specifier(name):
        return name
    specifier = parse_rspecifier(name)
    if specifier.is_script:
        raise UsageError(f"'{name}': expected one file here, with or without ark:, and not an scp of other files")
    return specifier.source


def list_target(name: str) -> str:
    """Return the wxfilename of a text list, which may be given with or without `ark,t:`."""
    if not is_specifier(name):
        return name
    specifier = parse_wspecifier(name)
    if specifier.archive is None or specifier.script is not None:
        raise UsageError(f"'{name}': a text list is written to one file, without an scp")
    return specifier.archive


def place(name: str, line_number: int) -> str:
    """Name a line in a message."""
    return f"{describe(name)}, line {line_number}"


def shorten(text: str) -> str:
    """Quote some of the user's text in a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


@contextmanager
def decoded(stream: Input, name: str) -> Iterator[TextIO]:
    """Read an open stream as UTF-8 with any line ends, and leave it open."""
    text = io.TextIOWrapper(stream, encoding="utf-8")
    try:
        yield text
    except UnicodeDecodeError:
        raise InputError(f"{describe(name)}: expected UTF-8 text; if this is a list, save it as UTF-8") from None
    finally:
        if not stream.closed:
            text.detach()


def require_whole_text(text: str, name: str) -> None:
    """Refuse what decodes as UTF-8 but is no text, or is the part that a failed tool left."""
    if "\0" in text:
        raise InputError(f"{describe(name)}: expected UTF-8 text, found binary data or UTF-16")
    if FAILURE_MARK in text:
        raise InputError(f"{describe(name)}: {WRITER_FAILED}")


def read_lines(name: str) -> Iterator[tuple[int, str]]:
    """Yield the number and the stripped text of each line that is not blank."""
    with open_input(list_source(name)) as stream, decoded(stream, name) as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise InputError(f"{place(name, number)}: longer than {MAX_LINE_CHARACTERS:,} characters")
            require_whole_text(line, name)
            # Files joined by `cat` have a BOM on later lines too.
            if line := line.lstrip("\ufeff").strip():
                yield number, line


def read_keyed_lines(name: str) -> Iterator[tuple[int, str, str]]:
    """Yield the number, the key and the rest (perhaps empty) of each line. A key may stand only once."""
    seen: dict[str, int] = {}
    for number, line in read_lines(name):
        key, *rest = line.split(maxsplit=1)
        if seen.setdefault(key, number) != number:
            raise InputError(f"{place(name, number)}: duplicate key {shorten(key)}, first on line {seen[key]}")
        yield number, key, rest[0] if rest else ""


def read_script(name: str) -> Iterator[tuple[str, str]]:
    """Yield the `key location` pairs of an scp file. A location may hold spaces."""
    for number, key, location in read_keyed_lines(name):
        if not location:
            raise InputError(f"{place(name, number)}: expected 'key location', found only {shorten(key)}")
        yield key, location


def read_map(name: str) -> dict[str, str]:
    """Read `key value` lines, such as utt2lang."""
    pairs = {}
    for number, key, value in read_keyed_lines(name):
        if len(value.split()) != 1:
            found = shorten(f"{key} {value}".strip())
            raise InputError(f"{place(name, number)}: expected two fields, 'key value', found {found}")
        pairs[key] = value
    return pairs


def read_lists(name: str) -> dict[str, list[str]]:
    """Read `key member...` lines, such as spk2utt."""
    groups = {}
    for number, key, rest in read_keyed_lines(name):
        members = rest.split()
        if not members:
            raise InputError(f"{place(name, number)}: expected 'key member...', found only {shorten(key)}")
        if len(set(members)) < len(members):
            raise InputError(f"{place(name, number)}: {shorten(key)} lists one of its members twice")
        groups[key] = members
    return groups


def open_text_output(name: str) -> AbstractContextManager[BinaryIO]:
    """Open a text list for writing bytes."""
    return open_output(list_target(name))


def write_lines(name: str, lines: Iterable[str]) -> None:
    """Write lines, given without their ends."""
    with open_text_output(name) as stream:
        stream.writelines(f"{line}\n".encode() for line in lines)
