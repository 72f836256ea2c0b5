"""Everything that is printed goes through here, so that designers' text stays text."""

import json
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import typer

from balancebook.core.errors import Problem
from balancebook.core.text import one_line
from balancebook.core.words import counted
from balancebook.study.run.progress import Progress, unheard

_SECONDS_BEFORE_BAR = 0.5
_MOST_PROBLEMS = 200


def styled(text: str, colour: str | None = None, bold: bool = False) -> str:
    return typer.style(text, fg=colour, bold=bold)


def say(line: str = "") -> None:
    typer.echo(line)


def print_status(line: str) -> None:
    typer.echo(line, err=True)


def say_json(data: object) -> None:
    say(json.dumps(data, indent=2, allow_nan=False))


def warn(warnings: Iterable[Problem | str]) -> None:
    for warning in warnings:
        print_status(f"{styled('warning:', 'yellow', bold=True)} {one_line(str(warning))}")


def print_errors(problems: Iterable[Problem]) -> None:
    lines = list(dict.fromkeys(one_line(str(problem)) for problem in problems))
    for line in lines[:_MOST_PROBLEMS]:
        print_status(f"{styled('error:', 'red', bold=True)} {line}")
    if len(lines) > 1:
        cut = f" The first {_MOST_PROBLEMS} are shown." if len(lines) > _MOST_PROBLEMS else ""
        print_status(f"{counted(len(lines), 'problem')} to mend.{cut}")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal and the work is not over at once."""
    if not sys.stderr.isatty():
        yield unheard
        return
    from rich import progress
    from rich.console import Console

    columns: Any = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    bar = progress.Progress(*columns, console=Console(stderr=True), transient=True)
    task = bar.add_task("Reading the designs", total=None)
    timer = threading.Timer(_SECONDS_BEFORE_BAR, bar.start)
    timer.start()
    try:
        yield lambda label, done, total: bar.update(
            task, description=one_line(label), completed=done, total=total
        )
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """One line on standard error that each call replaces, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda text: None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    with Live(Text(), console=Console(stderr=True), transient=True) as live:
        yield lambda text: live.update(Text(one_line(text)))
