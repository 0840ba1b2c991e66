"""Data directories from what users have: a folder for each class, or a list of files."""

import os
import shlex
from collections.abc import Iterator, Sequence

from lidtools.errors import InputError, located
from lidtools.io.audio import is_path
from lidtools.io.datadir import DataDir
from lidtools.io.log import warn
from lidtools.io.text import place, read_keyed_lines, shorten

AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".sph", ".opus", ".ogg", ".oga", ".mp3"),
    *(".wave", ".wv1", ".wv2", ".nist", ".aif", ".aiff", ".aifc", ".au", ".caf", ".w64", ".rf64"),
)


def file_location(path: str) -> str:
    """Return the wav.scp location that reads this file, from any directory, whatever its name looks like."""
    path = os.path.join(os.getcwd(), path)
    if any(character in "\r\n" or "\ud800" <= character <= "\udfff" for character in path):
        raise InputError(f"{path!r}: wav.scp cannot hold a name that has a line break or is not UTF-8; rename it")
    return path if is_path(path) and path == path.rstrip() else f"cat {shlex.quote(path)} |"


def walk(folder: str, ancestors: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield the files below a folder that are not hidden, through links, but not round a loop of them."""
    if (real := os.path.realpath(folder)) in ancestors:
        return
    for name in sorted(os.listdir(folder)):
        if not name.startswith("."):
            path = os.path.join(folder, name)
            yield from walk(path, (*ancestors, real)) if os.path.isdir(path) else [path]


def find_audio(folder: str) -> list[str]:
    """Return the audio files below a folder, known by their suffixes, and say what else was passed over."""
    files = list(walk(folder))
    if others := [path for path in files if not path.lower().endswith(AUDIO_SUFFIXES)]:
        suffixes = sorted({os.path.splitext(path)[1] or "no suffix" for path in others})
        warn(
            f"{folder}: passed over {len(others)} files that are not of a known audio type ({', '.join(suffixes[:8])})"
        )
    return [path for path in files if path.lower().endswith(AUDIO_SUFFIXES)]


def _assemble(paths: dict[str, str], labels: dict[str, list[str]], columns: Sequence[str], source: str) -> DataDir:
    if not paths:
        raise InputError(f"{source} holds no audio files")
    lists = {f"utt2{column}": {key: row[index] for key, row in labels.items()} for index, column in enumerate(columns)}
    lists.setdefault("utt2spk", lists.get("utt2session") or {key: key for key in paths})
    return DataDir({"wav.scp": {key: file_location(path) for key, path in paths.items()}, **lists})


def from_folder(folder: str, columns: Sequence[str] = ("lang",)) -> DataDir:
    """Label each audio file by the folders that hold it: `columns` names their levels, from the top."""
    paths: dict[str, str] = {}
    labels = {}
    for path in find_audio(folder):
        parts = [
            "_".join(part.split()) or "_" for part in os.path.splitext(os.path.relpath(path, folder))[0].split(os.sep)
        ]
        if len(parts) <= len(columns):
            raise InputError(f"expected {os.path.join(folder, *map(str.upper, columns), 'FILE')}, found {path}")
        key = "-".join(parts)
        if paths.setdefault(key, path) != path:
            raise InputError(f"{paths[key]} and {path} would both have the key {key}; rename or remove one")
        # A session is one of its parent's: the folders anna/1 and ben/1 are two sessions.
        labels[key] = ["-".join(parts[: i + 1]) if name == "session" else parts[i] for i, name in enumerate(columns)]
    return _assemble(paths, labels, columns, folder)


def _existing(path: str) -> str:
    stem = os.path.splitext(path)[0] if path.lower().endswith(AUDIO_SUFFIXES) else path
    for candidate in (path, *(stem + suffix for suffix in AUDIO_SUFFIXES)):
        if os.path.isfile(candidate):
            return candidate
    raise InputError(f"there is no file {path!r}; check --root and --columns")


def from_list(name: str, columns: Sequence[str] = ("lang",), root: str = "") -> DataDir:
    """Read `utterance label... path` lines. A file that is missing may be there in another audio format."""
    paths, labels = {}, {}
    for number, key, rest in read_keyed_lines(name):
        with located(place(name, number)):
            fields = rest.split(maxsplit=len(columns))
            if len(fields) <= len(columns):
                raise InputError(
                    f"expected '{' '.join(['utterance', *columns, 'path'])}', found {shorten(f'{key} {rest}')}"
                )
            paths[key], labels[key] = _existing(os.path.join(root, fields[-1])), fields[:-1]
    return _assemble(paths, labels, columns, name)
