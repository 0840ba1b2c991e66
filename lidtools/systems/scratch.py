"""Arrays that training passes over several times, kept in temporary files so that a corpus need not fit in memory."""

import os
import tempfile
import threading

import numpy as np

from lidtools.arrays import Array

BLOCK_BYTES = 1 << 26


class Scratch:
    """A store that any thread may add to. Its space is freed with the last array that it returned."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._free: Array = np.empty(0, np.uint8)

    def keep(self, array: Array) -> Array:
        """Return a copy that lives on disk."""
        size = -(-array.nbytes // 64) * 64
        with self._lock:
            if size > len(self._free):
                self._free = on_disk((max(size, BLOCK_BYTES),), np.uint8)
            space, self._free = self._free[: array.nbytes], self._free[size:]
        copy = space.view(array.dtype).reshape(array.shape)
        copy[...] = array
        return copy


def on_disk(shape: tuple[int, ...], dtype: type = np.float32) -> Array:
    """Return zeros in a file without a name. Its space is claimed now, so that a full disk is an error, not a crash."""
    with tempfile.TemporaryFile() as file:
        if hasattr(os, "posix_fallocate"):
            os.posix_fallocate(file.fileno(), 0, int(np.prod(shape)) * np.dtype(dtype).itemsize)
        return np.asarray(np.memmap(file, dtype, "r+", shape=shape))
