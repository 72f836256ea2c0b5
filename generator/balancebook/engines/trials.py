"""Seeded trials in fixed batches, so that the number of workers changes no result."""

import hashlib
import math
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

T = TypeVar("T")


@dataclass(frozen=True)
class Trials:
    count: int
    seed: int
    stream: str  # keeps one analysis's random numbers apart from another's
    workers: int = 1
    on_progress: Callable[[float], None] = lambda share: None

    def generator(self, batch: int) -> np.random.Generator:
        stream = int.from_bytes(hashlib.sha256(self.stream.encode()).digest()[:16], "big")
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(stream, batch)))

    def run(self, play: Callable[[np.random.Generator, int], T], batch_size: int) -> Iterator[T]:
        """Each batch's result, in order. Only a few batches are in memory at once."""
        return self.run_all(
            lambda span: play(self.generator(span.start // batch_size), span.stop - span.start),
            batch_size,
        )

    def run_all(self, play: Callable[[slice], T], batch_size: int) -> Iterator[T]:
        """Like `run`, but `play` is given the batch's trial numbers in place of a generator."""
        batches = math.ceil(self.count / batch_size)

        def play_batch(batch: int) -> T:
            return play(slice(batch * batch_size, min((batch + 1) * batch_size, self.count)))

        for done, result in enumerate(_in_order(play_batch, batches, self.workers), start=1):
            self.on_progress(done / batches)
            yield result


def _in_order(work: Callable[[int], T], count: int, workers: int) -> Iterator[T]:
    if min(workers, count) == 1:
        yield from map(work, range(count))
        return
    # Threads are enough, because NumPy and numba release the GIL while they work.
    with ThreadPoolExecutor(workers) as threads:
        running: deque[Future[T]] = deque()
        for index in range(count):
            running.append(threads.submit(work, index))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
