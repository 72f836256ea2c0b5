"""Say what is running, and about how long is left."""

import threading
import time
from collections.abc import Callable, Mapping
from typing import Self

from balancebook.core import words

# What is being worked on, how much is done, and how much there is.
Progress = Callable[[str, float, int], None]

_SECONDS_BETWEEN_REPORTS = 0.5
_NEARLY_DONE = 0.8  # a task that outlasts its forecast is taken to be this far along


def unheard(label: str, done: float, total: int) -> None:
    pass


def time_left(seconds: float) -> str:
    if seconds < 8:
        return "a few seconds left"
    if seconds < 90:
        return f"about {5 * round(seconds / 5)} seconds left"
    return f"about {words.counted(round(seconds / 60), 'minute')} left"


class Forecast:
    """Reports on some tasks while they run, from how many seconds each is expected to take."""

    def __init__(self, progress: Progress, tasks: Mapping[str, tuple[str, float]]) -> None:
        """`tasks` has each one's label and seconds, by its key."""
        self._progress = progress
        self._tasks = tasks
        self._started: dict[str, float] = {}
        self._waiting = sum(seconds for _, seconds in tasks.values())
        self._done = 0.0
        self._lock = threading.Lock()
        self._is_over = threading.Event()
        self._ticker = threading.Thread(target=self._tick, daemon=True)

    def __enter__(self) -> Self:
        self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over.set()
        self._ticker.join()

    def start(self, key: str) -> None:
        with self._lock:
            if key not in self._started:
                self._started[key] = time.monotonic()
                self._waiting -= self._tasks[key][1]

    def finish(self, key: str) -> None:
        with self._lock:
            self._done += time.monotonic() - self._started.pop(key)

    def _tick(self) -> None:
        while not self._is_over.wait(_SECONDS_BETWEEN_REPORTS):
            self.report()

    def report(self) -> None:
        with self._lock:
            spent = {key: time.monotonic() - it for key, it in self._started.items()}
            waiting = self._waiting
            done = self._done + sum(spent.values())
        if not spent:
            return
        to_come = [max(self._tasks[key][1], it / _NEARLY_DONE) - it for key, it in spent.items()]
        left = max(*to_come, (waiting + sum(to_come)) / len(spent))
        labels = words.series(list({self._tasks[key][0]: None for key in spent}), most=3)
        total = done + waiting + sum(to_come)
        self._progress(f"Working out {labels}: {time_left(left)}", 100 * done / total, 100)
