"""How identify and verify go through files and print their answers."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TypeVar

from lidtools.errors import InputError, UsageError
from lidtools.io.log import progress, say
from lidtools.options import Options, option
from lidtools.parallel import ordered_map

A = TypeVar("A")

WIDEST_NAME = 60


@dataclass(frozen=True)
class FormatOptions(Options):
    json: bool = option(False, "Print one JSON object a line, in place of the table.")


def audio_files(names: Sequence[str]) -> Iterator[str]:
    """Replace each folder by the audio files below it. One that has none stays, to be reported."""
    from lidtools.io.datadir_sources import find_audio

    for name in names:
        yield from (find_audio(name) or [name]) if os.path.isdir(name) else [name]


def naming(path: str, error: InputError) -> str:
    """Return the error's message, with the file's name in it."""
    return str(error) if str(error).startswith((f"{path}:", f"cannot read {path}:")) else f"{path}: {error}"


def print_answers(
    names: Sequence[str],
    answer: Callable[[str], A],
    columns: dict[str, int],
    cells: Callable[[A], Sequence[str]],
    options: FormatOptions,
) -> None:
    """Print a line for each file, in order. A bad file is reported at once, and fails the run only at its end.

    `columns` gives the table's headings after "file", with their widths. An answer is a dataclass.
    """
    paths = list(audio_files(names))
    widths = [min(max(len("file"), *(len(_shown(path)) for path in paths)), WIDEST_NAME), *columns.values()]

    def attempt(path: str) -> A | InputError:
        try:
            return answer(path)
        except UsageError:
            raise
        except InputError as error:
            return error

    def row(*texts: str) -> str:
        return "  ".join(text.ljust(width) for text, width in zip(texts, widths, strict=False)).rstrip()

    if not options.json:
        _print(row("file", *columns))
    failed, results = 0, ordered_map(attempt, paths, None if len(paths) > 1 else 1)
    for path, result in zip(
        paths, results if sys.stdout.isatty() else progress(results, total=len(paths)), strict=True
    ):
        if isinstance(result, InputError):
            failed += 1
            say("ERROR", naming(path, result))
            fields, texts = {"error": naming(path, result)}, ["error"]
        else:
            fields, texts = asdict(result), list(cells(result))  # type: ignore[call-overload]
        _print(json.dumps({"file": path} | fields) if options.json else row(_shown(path), *texts))
    if failed:
        raise InputError(f"{failed} of {len(paths)} files could not be read")


def _shown(path: str) -> str:
    """Keep a name on one line, and its control characters off the terminal."""
    return path if path.isprintable() else ascii(path)


def _print(line: str) -> None:
    sys.stdout.buffer.write(f"{line}\n".encode())
    sys.stdout.buffer.flush()
