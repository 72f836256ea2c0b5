"""What several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from balancebook.study.cache import Cache
from balancebook.study.project import Project
from balancebook.study.runner import Progress, Runner
from balancebook.study.workers import available_cores

GOAL_MISSED, BAD_INPUT = 1, 2

Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[FILE]...", help="Design files. By default, all in designs/."),
]
Jobs = Annotated[
    int | None, typer.Option(min=1, max=256, metavar="N", help="Cores to use. By default, all.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]


def runner_for(project: Project, jobs: int | None, progress: Progress) -> Runner:
    return Runner(Cache.of(project), jobs or available_cores(), progress)
