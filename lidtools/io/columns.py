"""Text tables of millions of lines, split a block at a time instead of a line at a time."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.io.streams import describe, open_file, open_input
from lidtools.io.text import decoded, list_source, place, require_whole_text, shorten

Source = str | PurePath
"""An rxfilename, with or without `ark:`; or a path, which is never taken for a command."""
BLOCK_CHARACTERS = 1 << 16
MAX_LINE_CHARACTERS = 1 << 16
MAX_MAGNITUDE = 1e100
"""Sums of squares of larger numbers could overflow."""
KEY, NUMBER, WORD = "O", "f8", "S16"
"""Column types: any text; a finite number; a short ASCII word, such as a label."""


@dataclass(frozen=True)
class Layout:
    """One form that a table's lines may take."""

    description: str
    types: tuple[str, ...]


@dataclass(frozen=True)
class Block:
    """Whole lines of a table, and their columns."""

    source: str
    first_line: int
    lines: list[str]
    columns: list[Array]

    def error(self, row: int, column: int, expected: str) -> InputError:
        """Blame one field."""
        number, line = [pair for pair in enumerate(self.lines, self.first_line) if pair[1].strip()][row]
        return InputError(f"{place(self.source, number)}: expected {expected}, found {shorten(line.split()[column])}")


def _line_blocks(source: Source) -> Iterator[list[str]]:
    """Yield runs of whole lines."""
    name = str(source)
    opened = open_file(name) if isinstance(source, PurePath) else open_input(list_source(name))
    with opened as stream, decoded(stream, name) as reader:
        while text := reader.read(BLOCK_CHARACTERS):
            rest = reader.readline(MAX_LINE_CHARACTERS + 1)
            text = (text + rest).replace("\ufeff", "")
            require_whole_text(text, name)
            if len(rest) > MAX_LINE_CHARACTERS:
                raise InputError(f"{describe(name)}: a line is longer than {MAX_LINE_CHARACTERS:,} characters")
            yield text.removesuffix("\n").split("\n")


def _parse(lines: list[str], layouts: Sequence[Layout]) -> list[Array] | None:
    """Return the columns, or None unless the lines all fit one of the layouts."""
    for layout in layouts:
        with suppress(ValueError):
            dtype = [(f"f{column}", kind) for column, kind in enumerate(layout.types)]
            return list(np.loadtxt(lines, dtype, comments=None, ndmin=1, unpack=True))
    return None


def read_blocks(source: Source, *layouts: Layout) -> Iterator[Block]:
    """Read a table whose lines all have the same one of the layouts, which differ in their number of fields."""
    name, next_line = str(source), 1
    for lines in _line_blocks(source):
        first_line, next_line = next_line, next_line + len(lines)
        fields = next(filter(None, map(str.split, lines)), None)
        if fields is None:
            continue
        layouts = tuple(layout for layout in layouts if len(layout.types) == len(fields)) or layouts
        columns = _parse(lines, layouts)
        if columns is None:
            number, line = next(
                (n, line) for n, line in enumerate(lines, first_line) if line.strip() and not _parse([line], layouts)
            )
            expected = " or ".join(layout.description for layout in layouts)
            raise InputError(f"{place(name, number)}: expected {expected}, found {shorten(line.strip())}")
        block = Block(name, first_line, lines, columns)
        for column, kind in enumerate(layouts[0].types):
            if kind == NUMBER and not (sound := np.abs(columns[column]) <= MAX_MAGNITUDE).all():
                raise block.error(int(sound.argmin()), column, f"a finite number of at most {MAX_MAGNITUDE:g}")
        yield block
