"""Where the kernel runs, and the shapes of product that are fastest there."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import UsageError

# OpenBLAS's AVX-512 kernels multiply small matrices without copying them first, which saves a tenth of the time.
_TILING_ARCHITECTURES = {"SkylakeX", "Cooperlake", "SapphireRapids"}
_CACHE_LINE = 64


class Device(NamedTuple):
    """An array library `xp`, with the frames (`block`) and Gaussians (`tile`, None for all) of one product."""

    xp: Any
    block: int
    tile: int | None
    empty: Callable[[int], Array]
    to_host: Callable[[Array], Array]
    row_gap: int = 0
    """Values left between rows of sums, which share one set of the cache if they lie a large power of two apart."""


@cache
def open_device(name: str) -> Device:
    """Return the device called "cpu" or "cuda"."""
    if name == "cuda":
        return _cuda()
    from threadpoolctl import threadpool_info

    if any(library.get("architecture") in _TILING_ARCHITECTURES for library in threadpool_info()):
        return Device(np, 256, 32, _aligned, np.asarray)
    return Device(np, 1024, None, _aligned, np.asarray, row_gap=_CACHE_LINE // 4)


def _aligned(size: int) -> Array:
    """Allocate float32 values that start on a cache line."""
    spare = np.empty(size + _CACHE_LINE, np.float32)
    return spare[-spare.ctypes.data % _CACHE_LINE // spare.itemsize :][:size]


def _cuda() -> Device:
    try:
        import cupy

        cupy.cuda.runtime.getDeviceCount()
    except (ImportError, RuntimeError) as error:
        raise UsageError(
            f"--device=cuda needs an NVIDIA GPU and CuPy (pip install 'lidtools[cuda]'), but: {error}"
        ) from None
    return Device(cupy, 32768, None, lambda size: cupy.empty(size, np.float32), cupy.asnumpy)
