"""A streaming map over forked processes, for work made of numpy calls so short that threads only wait on the GIL."""

import fcntl
import os
import pickle
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import groupby, islice
from typing import BinaryIO, TypeVar

from lidtools.parallel import thread_count

T = TypeVar("T")
R = TypeVar("R")

_GROUPS_PER_ROUND = 2048
_PIPE_BYTES = 1 << 20


def forked_map(function: Callable[[T], R], items: Iterable[T], group: Callable[[T], object]) -> Iterator[R]:
    """Map in order, on the cores given to this process. Neighbours with an equal `group` go to one worker.

    Items are listed ahead and inherited by the workers, so they should be light and hold nothing open. Only results
    come back, through a pipe of our own: what else the function changes is lost.
    """
    groups = (list(members) for _, members in groupby(items, group))
    while share := list(islice(groups, _GROUPS_PER_ROUND)):
        count, workers = len(share), min(thread_count(), len(share))
        if workers == 1:
            while share:
                yield from map(function, share.pop(0))
            continue
        with ExitStack() as stack:
            pipes: list[BinaryIO] = []
            for worker in range(workers):
                pipes.append(_start(function, share, worker, workers, pipes, stack))
            for index in range(count):
                try:
                    results = pickle.load(pipes[index % workers])
                except (EOFError, pickle.UnpicklingError):
                    raise ChildProcessError("a worker process was killed, perhaps for lack of memory") from None
                if isinstance(results, Exception):
                    raise results
                yield from results


def _start(
    function: Callable[[T], R], share: list[list[T]], first: int, step: int, others: list[BinaryIO], stack: ExitStack
) -> BinaryIO:
    """Fork a worker for every `step`-th group from `first`, and return the pipe of its results."""
    source, sink = os.pipe()
    with suppress(AttributeError, OSError):
        fcntl.fcntl(sink, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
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
            for members in share[first::step]:
                try:
                    results: list[R] | Exception = list(map(function, members))
                except Exception as error:
                    results = error
                members.clear()
                pickle.dump(results, pipe, protocol=5)
                pipe.flush()
    finally:
        os._exit(0)
