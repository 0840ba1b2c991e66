"""Copies of NIST's evaluation discs. Files are found by name, in any case, wherever they lie below the roots."""

import filecmp
import os
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from lidtools.errors import InputError
from lidtools.io.datadir import DataDir, group_by_value, render, write_data_dir
from lidtools.io.datadir_sources import AUDIO_SUFFIXES, walk
from lidtools.io.text import place, read_lines, shorten

MARK = ".nist-lists"
"""A file that tells a folder of ours, which may be overwritten, from the user's data directories."""
CONDITION_LISTS = ("eval_", "enroll_", "index_", "all_", "eng_")


def segment_name(path: str) -> str:
    """Return the name by which lists and keys know an audio file: lower case, without folder or suffix."""
    name = os.path.basename(path).lower()
    return os.path.splitext(name)[0] if name.endswith(AUDIO_SUFFIXES) else name


def read_rows(name: str, layout: str, columns: int) -> Iterator[tuple[str, list[str]]]:
    """Yield the place and the lower-case fields of each line that is no comment. It must have `columns` or more."""
    for number, line in read_lines(name):
        if not line.startswith(("#", ";")):
            fields = line.lower().split()
            if len(fields) < columns:
                raise InputError(f"{place(name, number)}: expected '{layout}', found {shorten(line)}")
            yield place(name, number), fields


class Discs:
    """Every file below some folders."""

    def __init__(self, roots: Sequence[str]) -> None:
        self._roots = " or ".join(roots)
        for root in roots:
            if not os.path.isdir(root):
                raise InputError(f"expected the folder of a disc, but there is no folder {root!r}")
        self._paths = [path for root in roots for path in walk(os.path.abspath(root))]
        self._audio = group_by_value((p, segment_name(p)) for p in self._paths if p.lower().endswith(AUDIO_SUFFIXES))

    def find(self, pattern: str) -> str:
        """Return the file whose path ends in the lower-case glob `pattern`."""
        return self._only([path for path in self._paths if fnmatchcase(path.lower(), f"*/{pattern}")], pattern)

    def audio(self, segment: str) -> str:
        """Return a segment's audio file: the SPHERE original if converted copies lie beside it."""
        paths = self._audio.get(segment, [])
        return self._only([path for path in paths if path.lower().endswith(".sph")] or paths, f"{segment}.sph")

    def _only(self, paths: list[str], name: str) -> str:
        if not paths:
            raise InputError(f"found no {name} below {self._roots}; is a disc missing?")
        for other in paths[1:]:
            if not filecmp.cmp(paths[0], other, shallow=False):
                raise InputError(f"expected one {name}, found two that differ: {paths[0]} and {other}")
        return paths[0]


def write_folders(output: str, folders: Mapping[str, DataDir]) -> None:
    """Write data directories below `output`, and remove the lists of conditions that only an earlier run had."""
    mark = os.path.join(output, MARK)
    if os.path.isdir(output) and os.listdir(output) and not os.path.exists(mark):
        raise InputError(f"{output} already holds other files; choose a new folder")
    os.makedirs(output, exist_ok=True)
    open(mark, "a").close()
    for name, data in folders.items():
        folder = os.path.join(output, name)
        write_data_dir(folder, data)
        for stale in {entry.name for entry in os.scandir(folder) if entry.is_file()} - render(data).keys():
            if stale.startswith(CONDITION_LISTS):
                os.unlink(os.path.join(folder, stale))
