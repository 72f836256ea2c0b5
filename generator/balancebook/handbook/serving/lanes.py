"""A process that writes one chapter at a time, and that can be stopped at any moment."""

import multiprocessing
import os
import threading
import traceback
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from balancebook.core.errors import DesignError, Problem
from balancebook.handbook.site.build import writer_for
from balancebook.handbook.site.chapters import Chapter
from balancebook.study.files.project import Project, problems_in
from balancebook.study.run.runner import Pace, runner_for
from balancebook.study.run.workers import init_worker_process, start_helper

_YIELDING = 5  # how much lower the priority of the slow lane is


@dataclass(frozen=True)
class Order:
    file: Path
    pace: Pace
    edition: int  # counts the edits to the game


@dataclass(frozen=True)
class Delivery:
    order: Order
    chapter: Chapter | None
    problems: tuple[Problem, ...] = ()
    computed: int = 0
    drawn: int = 0


class Lane:
    """All that a killed lane had finished is in the cache."""

    def __init__(
        self, project: Project, jobs: int | None, cluster: str | None, yields: bool
    ) -> None:
        self.order: Order | None = None
        self.progress = ""
        self._settings = project, jobs, cluster, yields
        self._process: Any = None
        self._pipe: Any = None

    def start(self) -> None:
        """It is started before it is needed, since its imports take a while."""
        if self._process is None:
            context = multiprocessing.get_context("spawn")
            self._pipe, theirs = context.Pipe()
            # A daemon could not start helpers of its own.
            self._process = context.Process(target=_serve, args=(theirs, *self._settings))
            with theirs:
                start_helper(self._process)

    def give(self, order: Order) -> None:
        self.start()
        self.order = order
        self.progress = ""
        self._pipe.send(order)

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._pipe.close()
        self._process = self.order = None

    def delivery(self) -> Delivery | None:
        """If its order is done."""
        while self.order and self._pipe.poll():
            try:
                message: str | Delivery = self._pipe.recv()
            except (EOFError, OSError):
                hint = "it may have run out of memory; save the design again to retry"
                message = Delivery(self.order, None, (Problem("the work was stopped", hint),))
                self.stop()
            if isinstance(message, Delivery):
                self.order = None
                return message
            self.progress = message
        return None


def _serve(
    pipe: "Connection[Any, Any]",
    project: Project,
    jobs: int | None,
    cluster: str | None,
    yields: bool,
) -> None:
    init_worker_process()
    if yields and hasattr(os, "nice"):
        os.nice(_YIELDING)
    sending = threading.Lock()

    def send(message: str | Delivery) -> None:
        with sending:
            pipe.send(message)

    with suppress(EOFError, OSError):
        while order := pipe.recv():
            try:
                with runner_for(project, jobs, cluster) as runner:
                    runner.progress = lambda label, done, total: send(label)
                    runner.pace = order.pace
                    writer, _ = writer_for(project, runner)
                    (chapter,) = writer.chapters([order.file])
                found = Delivery(order, chapter, (), runner.computed, writer.charts.drawn)
            except (DesignError, OSError) as error:
                found = Delivery(order, None, problems_in(error))
            except Exception as error:  # the next edit may get round a fault of ours
                traceback.print_exc()
                problem = Problem(f"Balancebook itself failed: {error!r}", "please report this")
                found = Delivery(order, None, (problem,))
            send(found)
