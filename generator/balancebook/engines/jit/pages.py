"""Large arrays that take memory only while they live, and only as far as they are used."""

import mmap
from typing import Any

import numpy as np

from balancebook.engines.arrays import Array

_LARGE = 2**18  # bytes


def on_fresh_pages(count: int, dtype: Any) -> Array:
    """Zeros, from the start of a page. `malloc` would reuse pages, and keep them for each thread."""
    pages = mmap.mmap(-1, count * np.dtype(dtype).itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(pages, dtype)


def zeros(count: int, dtype: Any) -> Array:
    is_large = count * np.dtype(dtype).itemsize >= _LARGE
    return on_fresh_pages(count, dtype) if is_large else np.zeros(count, dtype)
