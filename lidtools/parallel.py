"""The cores of this process: how many it may use, and how threads and pipes keep them busy."""

import fcntl
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def thread_count() -> int:
    """Return the cores given to this process: OMP_NUM_THREADS, which the launchers set, or all it may run on."""
    granted = os.environ.get("OMP_NUM_THREADS", "")
    if granted.isdecimal() and int(granted) > 0:
        return int(granted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def widen_pipe(descriptor: int, size: int = 1 << 18) -> None:
    """Let a pipe hold a whole utterance, so that its two ends run side by side. Other files are left alone.

    Linux rations the pipe memory of each user, so a job that has one core, and would gain nothing, takes none.
    """
    if thread_count() > 1:
        with suppress(AttributeError, OSError):
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, size)


def ordered_map(function: Callable[[T], R], items: Iterable[T], threads: int | None = None) -> Iterator[R]:
    """Map on threads, in order, with at most two items a thread in flight."""
    threads = threads or thread_count()
    if threads == 1:
        yield from map(function, items)
        return

    from concurrent.futures import Future, ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) >= 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
