"""Do some work for each item, on several threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")


def map_on_threads(
    work: Callable[[ItemT], ResultT], items: Sequence[ItemT], threads: int
) -> list[ResultT]:
    """Threads are enough, because compiled code releases the GIL, and so does waiting."""
    if min(threads, len(items)) < 2:
        return list(map(work, items))
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(work, items))
    finally:
        # An interrupt must not wait for a cluster.
        pool.shutdown(wait=False, cancel_futures=True)
