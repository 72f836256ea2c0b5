"""Spread tasks over the cores, without making quick work wait for processes to start."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Self, TypeVar

from balancebook.core.threads import map_on_threads
from balancebook.engines.cluster import MOST_WAITING

TaskT = TypeVar("TaskT")
ResultT = TypeVar("ResultT")
# Does one task, with so many threads, reporting the share that is done.
Work = Callable[[TaskT, int, Callable[[float], None]], ResultT]

_SECONDS_BEFORE_HELP = 0.3
# A task's thread count is fixed when it starts. It gets at least this many, because a long task
# outlasts the others and can then use their cores.
_FEWEST_THREADS = 4


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_garbage_seldom() -> None:
    """Nearly every object lives until the run ends, so frequent garbage collection only costs time."""
    gc.set_threshold(200_000, 20, 50)


@dataclass(frozen=True)
class _Job:
    work: Work[Any, Any]
    task: Any
    on_progress: Callable[[Any, float], None]
    on_done: Callable[[Any, Any], None]


class ThreadPool:
    """For tasks that only wait on a cluster. It has the methods of a `WorkerPool`."""

    jobs = MOST_WAITING

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """It holds nothing between runs."""

    def run_all(
        self,
        work: Work[TaskT, ResultT],
        tasks: Sequence[TaskT],
        on_progress: Callable[[TaskT, float], None],
        on_done: Callable[[TaskT, ResultT], None],
    ) -> None:
        def one(task: TaskT) -> None:
            on_progress(task, 0)
            on_done(task, work(task, 1, partial(on_progress, task)))

        map_on_threads(one, tasks, self.jobs)


class WorkerPool:
    """This process starts on the tasks at once. Helper processes start only if the work lasts."""

    def __init__(self, jobs: int, seconds_before_help: float = _SECONDS_BEFORE_HELP) -> None:
        self.jobs = jobs
        self._seconds_before_help = seconds_before_help
        self._waiting: deque[_Job] = deque()
        self._unfinished = self._helpers = 0
        self._changed = threading.Condition()
        self._dismissed = threading.Event()
        self._processes: list[Any] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._dismissed.set()
            self._waiting.clear()
            self._changed.notify_all()
        for process in self._processes:
            process.kill()
            process.join()

    def run_all(
        self,
        work: Work[TaskT, ResultT],
        tasks: Sequence[TaskT],
        on_progress: Callable[[TaskT, float], None],
        on_done: Callable[[TaskT, ResultT], None],
    ) -> None:
        with self._changed:
            self._waiting.extend(_Job(work, task, on_progress, on_done) for task in tasks)
            self._unfinished += len(tasks)
            self._changed.notify_all()
        while self._helpers < min(self.jobs, len(tasks)) - 1:
            self._helpers += 1
            threading.Thread(target=self._help, daemon=True).start()
        while taken := self._take(until=lambda: not self._unfinished):
            job, threads = taken
            on_progress(job.task, 0)
            self._finish(job, work(job.task, threads, partial(on_progress, job.task)))

    def _take(self, until: Callable[[], bool], last: bool = False) -> tuple[_Job, int] | None:
        """The next job, and its share of the cores.

        Helpers start from the far end, so that they do not all wait on one kind's compiling.
        """
        with self._changed:
            # Waking now and then lets Ctrl+C through on Windows.
            while not self._changed.wait_for(lambda: self._waiting or until(), 0.2):
                pass
            if not self._waiting:
                return None
            job = self._waiting.pop() if last else self._waiting.popleft()
            return job, min(self.jobs, max(_FEWEST_THREADS, self.jobs // self._unfinished))

    def _finish(self, job: _Job, result: Any) -> None:
        job.on_done(job.task, result)
        with self._changed:
            self._unfinished -= 1
            self._changed.notify_all()

    def _help(self) -> None:
        self._dismissed.wait(self._seconds_before_help)
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._dismissed.is_set())
        taken = None
        try:
            pipe = self._start_process()
            pipe.recv()
            while taken := self._take(until=self._dismissed.is_set, last=True):
                job, threads = taken
                job.on_progress(job.task, 0)
                pipe.send((job.work, job.task, threads))
                self._finish(job, pipe.recv())
        except Exception:
            # The task goes back in the queue, so that the main process meets the fault and reports it.
            with self._changed:
                self._waiting.extend([taken[0]] if taken else [])
                self._changed.notify_all()

    def _start_process(self) -> Any:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        with self._changed, theirs:
            if not self._dismissed.is_set():
                process = context.Process(target=_serve, args=(theirs,), daemon=True)
                start_helper(process)
                self._processes.append(process)
        return ours


def start_helper(process: BaseProcess) -> None:
    """It inherits a block on Ctrl-C, which would otherwise print a traceback during its imports."""
    if sys.platform == "win32":
        process.start()
        return
    resource_tracker.ensure_running()  # starting this lifts the block
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def init_worker_process() -> None:
    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _serve(pipe: "Connection[Any, Any]") -> None:
    init_worker_process()
    try:
        pipe.send("ready")
        while True:
            work, task, threads = pipe.recv()
            pipe.send(work(task, threads, lambda share: None))
    except Exception:
        os._exit(1)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
