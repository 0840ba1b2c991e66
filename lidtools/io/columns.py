"""Text tables of millions of lines, split a block at a time instead of a line at a time."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.io.streams import FAILURE_MARK, WRITER_FAILED, describe, open_input
from lidtools.io.text import list_source, place, shorten

BLOCK_CHARACTERS = 1 << 16
MAX_LINE_CHARACTERS = 1 << 16
_LINE_END = "\0"


@dataclass(frozen=True)
class Block:
    """Whole lines of a table, as columns."""

    source: str
    first_line: int
    text: str
    columns: list[list[str]]

    def error(self, row: int, message: str) -> InputError:
        """Blame the line of a row."""
        numbers = [number for number, line in enumerate(self.text.split("\n"), self.first_line) if line.strip()]
        return InputError(f"{place(self.source, numbers[row])}: {message}")

    def numbers(self, column: int) -> Array:
        """Parse a column of finite numbers."""
        words = self.columns[column]
        try:
            values = np.fromiter(map(float, words), np.float64, len(words))
        except ValueError:
            values = np.array([_number_or_nan(word) for word in words])
        if not np.isfinite(values).all():
            row = int(np.isfinite(values).argmin())
            raise self.error(row, f"expected a finite number, such as -1.5, found {shorten(words[row])}")
        return values


def _number_or_nan(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan


def _text_blocks(name: str) -> Iterator[str]:
    """Yield runs of whole lines, each run ending in a newline."""
    with open_input(list_source(name)) as stream:
        reader = io.TextIOWrapper(stream, encoding="utf-8")
        try:
            while text := reader.read(BLOCK_CHARACTERS):
                rest = reader.readline(MAX_LINE_CHARACTERS)
                text = (text + rest).replace("\ufeff", "")
                if _LINE_END in text:
                    raise InputError(f"{describe(name)}: expected UTF-8 text, found binary data or UTF-16")
                if len(rest) == MAX_LINE_CHARACTERS:
                    raise InputError(f"{describe(name)}: a line is longer than {MAX_LINE_CHARACTERS:,} characters")
                if FAILURE_MARK in text:
                    raise InputError(f"{describe(name)}: {WRITER_FAILED}")
                yield text if text.endswith("\n") else text + "\n"
        except UnicodeDecodeError:
            raise InputError(f"{describe(name)}: expected UTF-8 text; if this is a list, save it as UTF-8") from None
        finally:
            if not stream.closed:
                reader.detach()


def read_blocks(name: str, layouts: Mapping[int, str]) -> Iterator[Block]:
    """Read a table whose lines all have one of these numbers of fields. The values describe each layout."""
    first_line = 1
    for text in _text_blocks(name):
        marked = text.replace("\n", f" {_LINE_END} ")
        lines, words = (len(marked) - len(text)) // 2, marked.split()
        width = words.index(_LINE_END)
        if width in layouts and len(words) == lines * (width + 1) and words[width :: width + 1] == [_LINE_END] * lines:
            columns = [words[column :: width + 1] for column in range(width)]
        else:
            columns = _columns_by_line(name, first_line, text, layouts)
        if columns:
            layouts = {len(columns): layouts[len(columns)]}
            yield Block(name, first_line, text, columns)
        first_line += lines


def _columns_by_line(name: str, first_line: int, text: str, layouts: Mapping[int, str]) -> list[list[str]]:
    """The slow way, which steps over blank lines and finds the line at fault."""
    rows = []
    for number, line in enumerate(text.split("\n"), first_line):
        if row := line.split():
            if len(row) not in layouts:
                expected = " or ".join(layouts.values())
                raise InputError(f"{place(name, number)}: expected {expected}, found {shorten(line.strip())}")
            layouts = {len(row): layouts[len(row)]}
            rows.append(row)
    return [list(column) for column in zip(*rows, strict=True)]
