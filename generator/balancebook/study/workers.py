"""Spread tasks over the cores, without making quick work wait for processes to start."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")
# Does one task, with so many threads, reporting the share that is done.
Work = Callable[[Task, int, Callable[[float], None]], Result]

_SECONDS_BEFORE_HELP = 0.3


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def share_out(
    work: Work[Task, Result],
    tasks: Sequence[Task],
    jobs: int,
    on_progress: Callable[[Task, float], None],
    on_done: Callable[[Task, Result], None],
) -> None:
    """This process starts at once. If that takes a while, helper processes join in."""
    crew = _Crew(work, tasks, jobs, on_done)
    helpers = [
        threading.Thread(target=crew.help, daemon=True) for _ in range(min(jobs, len(tasks)) - 1)
    ]
    for helper in helpers:
        helper.start()
    try:
        crew.lead(on_progress)
    finally:
        crew.dismiss()


class _Crew(Generic[Task, Result]):
    def __init__(
        self,
        work: Work[Task, Result],
        tasks: Sequence[Task],
        jobs: int,
        on_done: Callable[[Task, Result], None],
    ) -> None:
        self.work, self.jobs, self.on_done = work, jobs, on_done
        self.waiting = deque(tasks)
        self.unfinished = len(tasks)
        self.changed = threading.Condition()
        self.dismissed = threading.Event()
        self.processes: list[Any] = []

    def take(self) -> tuple[Task, int] | None:
        """The next task, and its share of the cores."""
        with self.changed:
            if not self.waiting:
                return None
            return self.waiting.popleft(), max(1, self.jobs // self.unfinished)

    def finish(self, task: Task, result: Result) -> None:
        self.on_done(task, result)
        with self.changed:
            self.unfinished -= 1
            self.changed.notify_all()

    def lead(self, on_progress: Callable[[Task, float], None]) -> None:
        while self.unfinished:
            if taken := self.take():
                task, threads = taken
                on_progress(task, 0)
                self.finish(task, self.work(task, threads, partial(on_progress, task)))
            else:
                with self.changed:
                    self.changed.wait_for(lambda: self.waiting or not self.unfinished, 0.2)

    def help(self) -> None:
        if self.dismissed.wait(_SECONDS_BEFORE_HELP) or not self.waiting:
            return
        taken = None
        try:
            pipe = self._start_process()
            pipe.recv()
            while taken := self.take():
                pipe.send(taken)
                self.finish(taken[0], pipe.recv())
        except Exception:
            # The leader does it again, and meets the same fault where it can be reported.
            with self.changed:
                self.waiting.extend([taken[0]] if taken else [])
                self.changed.notify_all()

    def _start_process(self) -> Any:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(self.work, theirs), daemon=True)
        with self.changed, theirs:
            if not self.dismissed.is_set():
                process.start()
                self.processes.append(process)
        return ours

    def dismiss(self) -> None:
        with self.changed:
            self.dismissed.set()
            self.waiting.clear()
        for process in self.processes:
            process.kill()
            process.join()


def _serve(work: Work[Any, Any], pipe: "Connection[Any, Any]") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    try:
        pipe.send("ready")
        while True:
            task, threads = pipe.recv()
            pipe.send(work(task, threads, lambda share: None))
    except Exception:
        os._exit(1)


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
