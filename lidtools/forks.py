"""A streaming map over forked processes, for work made of numpy calls so short that threads only wait on the GIL."""

import os
import pickle
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby, islice
from typing import Any, BinaryIO, TypeVar

from lidtools.parallel import thread_count, widen_pipe

T = TypeVar("T")
R = TypeVar("R")

_GROUPS_PER_ROUND = 2048
_PIPE_BYTES = 1 << 20
_FEW_WORKERS = 2
"""Up to here this process works too, which saves copying its results. With more, collecting them keeps it busy."""


def forked_map(function: Callable[[T], R], items: Iterable[T], group: Callable[[T], object]) -> Iterator[R]:
    """Map in order, on the cores given to this process. Neighbours with an equal `group` go to one worker.

    Items are listed ahead and inherited by the workers, so they should be light and hold nothing open. Only results
    come back, through a pipe of our own: what else the function changes is lost.
    """
    groups = (list(members) for _, members in groupby(items, group))
    while share := list(islice(groups, _GROUPS_PER_ROUND)):
        workers = min(thread_count(), len(share))
        with ExitStack() as stack:
            pipes: dict[int, BinaryIO] = {}
            first_forked = 1 if workers <= _FEW_WORKERS else 0
            for worker in range(first_forked, workers):
                pipes[worker] = _start(function, share[worker::workers], pipes.values(), stack)
            for index, members in enumerate(share):
                pipe = pipes.get(index % workers)
                yield from _receive(pipe) if pipe else map(function, members)
                members.clear()


def _receive(pipe: BinaryIO) -> list[Any]:
    """Return a worker's results for one group, or raise its error."""
    try:
        results = pickle.load(pipe)
    except (EOFError, pickle.UnpicklingError):
        raise ChildProcessError("a worker process was killed, perhaps for lack of memory") from None
    if isinstance(results, Exception):
        raise results
    return results


def _start(function: Callable[[T], R], groups: list[list[T]], others: Iterable[BinaryIO], stack: ExitStack) -> BinaryIO:
    """Fork a worker for these groups, and return the pipe of its results."""
    source, sink = os.pipe()
    widen_pipe(sink, _PIPE_BYTES)
    if pid := os.fork():
        os.close(sink)
        stack.callback(os.waitpid, pid, 0)
        stack.callback(os.kill, pid, signal.SIGKILL)
        return stack.enter_context(open(source, "rb"))
    try:
        # With no other reader left, a worker ends at its next result if the parent is killed.
        for descriptor in (source, *(pipe.fileno() for pipe in others)):
            os.close(descriptor)
        with open(sink, "wb") as pipe:
            for members in groups:
                try:
                    results: list[R] | Exception = list(map(function, members))
                except Exception as error:
                    results = error
                members.clear()
                pickle.dump(results, pipe, protocol=5)
                pipe.flush()
    finally:
        os._exit(0)
