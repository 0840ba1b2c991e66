"""A trained system on disk: a folder that holds `model.ark`, with everything in it, and `summary.json` for people."""

import json
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, TypeAlias, TypeVar

import lidtools
from lidtools.errors import InputError
from lidtools.io.audio import is_path
from lidtools.io.models import read_model, write_model

M = TypeVar("M")
Path: TypeAlias = str | os.PathLike[str]

MODEL, SUMMARY = "model.ark", "summary.json"


def plain(path: Path) -> str:
    """Return a file's name in a form that `read_model` and `write_model` take for nothing else."""
    name = os.path.abspath(path)
    if not is_path(name) or name != name.rstrip():
        raise InputError(f"the name {os.fspath(path)!r} would be read as a command or an offset; choose another")
    return name


def holds_kind(path: str, kind: str) -> bool:
    """Tell whether `path` is a stored model of this kind, of any version."""
    mark = f"lidtools:{kind}:".encode()
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(mark)) == mark


@contextmanager
def saving(folder: Path, kind: str) -> Iterator[Callable[[Any], None]]:
    """Check that a model may go to `folder`, before it is trained, and yield the function that saves it.

    The folder must be new, empty or an earlier model of the kind. It changes only once the new model is whole, and
    other files in it stay.
    """
    target = os.path.realpath(folder)
    exists = os.path.isdir(target)
    vacant = not os.path.lexists(target) or (exists and all(name.startswith(".") for name in os.listdir(target)))
    if not vacant and not holds_kind(os.path.join(target, MODEL), kind):
        raise InputError(f"{os.fspath(folder)} exists and is not a {kind}, so it is left alone; name a new folder")
    parent = target if exists else os.path.dirname(target)
    os.makedirs(parent, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".lidtools-", dir=parent) as staging:

        def save(model: Any) -> None:
            os.mkdir(draft := os.path.join(staging, "model"))
            write_model(os.path.join(draft, MODEL), model)
            summary = {"kind": kind, "version": model.VERSION, "lidtools": lidtools.__version__}
            with open(os.path.join(draft, SUMMARY), "w", encoding="utf-8") as file:
                print(json.dumps(summary | asdict(model.summary), indent=2, ensure_ascii=False), file=file)
            if not os.path.isdir(target):
                os.rename(draft, target)
                return
            for name in (MODEL, SUMMARY):
                os.replace(os.path.join(draft, name), os.path.join(target, name))

        yield save


def load(folder: Path, kind: type[M], trainer: str) -> M:
    """Read the model that the tool `trainer` left in `folder`."""
    if not os.path.isfile(path := os.path.join(os.path.abspath(folder), MODEL)):
        raise InputError(f"expected a model folder made by {trainer}, but there is no {os.path.join(folder, MODEL)}")
    return read_model(path, kind)
