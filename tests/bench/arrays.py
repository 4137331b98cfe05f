"""Seeded inputs, the same in every process."""

import functools
import math
from typing import Any

import ml_dtypes
import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
Shape = tuple[int, ...]

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
CACHE_LINE = 64
# Tiling a pool is many times quicker than drawing every element. A prime length keeps the pattern
# from lining up with any axis.
POOL_LENGTH = 262_139


@functools.cache
def _pool(seed: int) -> Array:
    return np.random.default_rng(seed).uniform(-1, 1, POOL_LENGTH)


def empty(shape: Shape, dtype: str) -> Array:
    """An array that starts on a cache line, as the frameworks' own do."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def uniform(shape: Shape, dtype: str, *, seed: int, bound: float = 1.0) -> Array:
    """Values spread evenly within `bound` of zero."""
    result = empty(shape, dtype)
    flat = result.reshape(-1)
    pool = (_pool(seed)[: flat.size] * bound).astype(dtype)
    for start in range(0, flat.size, POOL_LENGTH):
        flat[start : start + POOL_LENGTH] = pool[: flat.size - start]
    return result
