"""Kaldi's extended file names: files, `-`, `command |`, `| command` and `file:offset`."""

import io
import os
import signal
import stat
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import IO, TYPE_CHECKING, Any, BinaryIO, TypeAlias, cast

from lidtools.errors import InputError, UsageError
from lidtools.parallel import widen_pipe

if TYPE_CHECKING:
    from subprocess import Popen

Input: TypeAlias = io.BufferedReader

BUFFER_BYTES = 1 << 16
FAILURE_MARK = "<lidtools:writer-failed>"
"""Ends a stream whose writer failed, so that the next tool of a pipe does not take the part for the whole."""
WRITER_FAILED = "the tool that wrote this stream failed before its end"

# A stage that is cut off by a later `head` has done all that was asked of it.
_CLEAN_ENDS = (0, 128 + signal.SIGPIPE, -signal.SIGPIPE)
_in_use: list[str] = []
"""The real path of each file that is being written, and `-` while standard input is being read."""
_inputs: set[tuple[int, int]] | None = None
"""The device and inode of each file that was read, while `sparing_inputs` is in force."""


def describe(name: str) -> str:
    """Name an input in a message."""
    return "standard input" if name in ("-", "") else name


def split_offset(name: str) -> tuple[str, int | None]:
    """Split `file:offset`."""
    path, _, offset = name.rpartition(":")
    return (path, int(offset)) if path and offset.isdecimal() and len(offset) < 19 else (name, None)


@contextmanager
def sparing_inputs() -> Iterator[None]:
    """Within the block, `open_output` refuses to replace a file that was read."""
    global _inputs
    _inputs = set()
    try:
        yield
    finally:
        _inputs = None


def note_input(path: str) -> None:
    """Count a file as read, though it may be another process that opens it."""
    if _inputs is not None and (identity := _identity(path)):
        _inputs.add(identity)


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def open_file(path: str) -> Input:
    """Open a path that is only a path, whatever it ends in."""
    note_input(path)
    try:
        return cast(Input, open(path, "rb", buffering=BUFFER_BYTES))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None


@contextmanager
def open_input(name: str) -> Iterator[Input]:
    """Open an rxfilename. A command that fails, in any stage, raises on leaving the block."""
    if name in ("-", ""):
        widen_pipe(0)
        with _using("-"):
            yield cast(Input, sys.stdin.buffer)
    elif name.rstrip().endswith("|"):
        with _command(name.rstrip()[:-1].strip(), reading=True) as pipe:
            widen_pipe(pipe.fileno())
            yield cast(Input, pipe)
    elif name.startswith("|"):
        raise UsageError(f"'{name}' is an output pipe; an input pipe is written 'command |'")
    else:
        path, offset = split_offset(name)
        with open_file(path) as file:
            if offset:
                file.seek(offset)
            yield file


def open_output(name: str) -> AbstractContextManager[BinaryIO]:
    """Open a wxfilename. A file appears when the block ends without an error, or not at all."""
    if name in ("-", ""):
        return _stream_to(nullcontext(sys.stdout), "standard output")
    if name.startswith("|"):
        return _stream_to(_command(name[1:].strip(), reading=False), name)
    if name.rstrip().endswith("|"):
        raise UsageError(f"'{name}' is an input pipe; an output pipe is written '| command'")
    if name != name.strip():
        raise UsageError(f"the output name '{name}' starts or ends with a space")
    if split_offset(name)[1] is not None:
        raise UsageError(
            f"cannot write at an offset, as in '{name}'; to make an archive and its index, use ark,scp:A,S"
        )
    if name.startswith(("ark:", "scp:", "ark,", "scp,")):
        raise UsageError(f"expected the name of one output file, found the table specifier '{name}'")
    return _replace_unless_input(name)


@contextmanager
def _replace_unless_input(path: str) -> Iterator[BinaryIO]:
    with replace_file(path) as stream:
        yield stream
        if _inputs and _identity(path) in _inputs:
            raise UsageError(f"{path} is also an input, so it is left alone; write to another file")


@contextmanager
def replace_file(path: str) -> Iterator[BinaryIO]:
    """Write a path that is only a path, whole or not at all. Devices and FIFOs are written in place."""
    try:
        mode = os.stat(path).st_mode if os.path.exists(path) or path.endswith(os.sep) else None
        in_place = mode is not None and (not stat.S_ISREG(mode) or path.startswith(("/dev/std", "/dev/fd/")))
        target = os.path.realpath(path)
        draft = os.path.join(os.path.dirname(target), f".lidtools-{os.urandom(6).hex()}.tmp")
        if mode is not None and not os.access(path, os.W_OK):
            raise InputError(f"cannot write {path}: Permission denied")
        if not in_place and target in _in_use:
            raise UsageError(f"{path} is given for two outputs")
        outlet = _Outlet(path if in_place else draft, "a" if in_place else "x", path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    try:
        with (
            _using(target),
            _stream_to(outlet, path) if in_place else io.BufferedWriter(outlet, BUFFER_BYTES) as stream,
        ):
            yield stream
        if not in_place:
            if mode is not None:
                os.chmod(draft, stat.S_IMODE(mode))
            os.replace(draft, target)
    except BaseException as error:
        if isinstance(error, OSError) and error.filename == draft:
            error.filename = path
        with suppress(FileNotFoundError):
            os.unlink(draft)
        raise


@contextmanager
def _using(name: str) -> Iterator[None]:
    _in_use.append(name)
    try:
        yield
    finally:
        _in_use.remove(name)


class _Outlet(io.FileIO):
    """An output that knows whether it has had any data, and that puts the user's name for it in its errors."""

    def __init__(self, file: str | int, mode: str, shown: str) -> None:
        super().__init__(file, mode, closefd=isinstance(file, str))
        self.is_used, self._shown = False, shown

    def write(self, data: Any, /) -> int:
        self.is_used = True
        try:
            return super().write(data)
        except OSError as error:
            error.filename = self._shown
            raise


@contextmanager
def _stream_to(sink: AbstractContextManager[IO[Any]], shown: str) -> Iterator[BinaryIO]:
    """Write to standard output, a pipe or a device. A failure part of the way leaves `FAILURE_MARK` at the end."""
    with sink as target:
        target.flush()
        widen_pipe(target.fileno())
        outlet = _Outlet(target.fileno(), "w", shown)
        with io.BufferedWriter(outlet, BUFFER_BYTES) as stream:
            try:
                yield stream
            except BaseException:
                with suppress(OSError):
                    stream.flush()
                    if outlet.is_used:
                        outlet.write(f"\n{FAILURE_MARK}\n".encode())
                raise


@contextmanager
def _command(command: str, reading: bool) -> Iterator[BinaryIO]:
    from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

    if not command:
        raise InputError("expected a command beside the |, found none")
    if "\0" in command:
        raise InputError(f"the command {command!r} holds a NUL byte")
    # ffmpeg and ssh read their standard input unasked, and would swallow a part of our own table.
    inherited = DEVNULL if "-" in _in_use else None
    process = Popen(
        ["bash", "-o", "pipefail", "-c", command],
        bufsize=BUFFER_BYTES,
        stdin=inherited if reading else PIPE,
        stdout=PIPE if reading else None,
    )
    pipe = cast(BinaryIO, process.stdout if reading else process.stdin)
    try:
        with pipe:
            yield pipe
    except BaseException as error:
        with suppress(TimeoutExpired):
            process.wait(timeout=1)
        # A failed command explains a short read or a broken pipe better than they explain themselves.
        if process.returncode is not None and isinstance(error, InputError if reading else BrokenPipeError):
            _check_status(process, command, f" ({error})" if reading else "")
        process.terminate()
        process.wait()
        raise
    process.wait()
    _check_status(process, command)


def _check_status(process: "Popen[bytes]", command: str, effect: str = "") -> None:
    if process.returncode not in _CLEAN_ENDS:
        raise InputError(f"the command '{command}' failed with status {process.returncode}{effect}")
