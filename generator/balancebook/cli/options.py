"""What several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from balancebook.core.errors import DesignError, Problem
from balancebook.core.text import composed
from balancebook.study.files.overlay import read_settings
from balancebook.study.files.project import Project, designs_under, shown
from balancebook.study.load.design import Design
from balancebook.study.questions import open_design
from balancebook.study.run.cache import Cache
from balancebook.study.run.runner import Progress, Runner
from balancebook.study.run.workers import available_cores

GOAL_MISSED = 1
BAD_INPUT = 2

Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[FILE]...", help="Design files. By default, all in designs/."),
]
File = Annotated[Path, typer.Argument(metavar="FILE", help="A design file.")]
Variant = Annotated[str | None, typer.Option(metavar="ID", help="Use this variant.")]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="Change a param, or a cell: units.Goblin.points=3."
    ),
]
Jobs = Annotated[
    int | None, typer.Option(min=1, max=256, metavar="N", help="Cores to use. By default, all.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]


def opened(
    file: Path, variant: str | None, settings: list[str] | None
) -> tuple[Design, dict[str, Any]]:
    values = read_settings([composed(setting) for setting in settings or []])
    return open_design(file, variant and composed(variant), values), values


def runner_for(project: Project, jobs: int | None, progress: Progress) -> Runner:
    return Runner(Cache.of(project), jobs or available_cores(), progress)


def project_for(named: list[Path] | None) -> Project:
    if not named:
        return Project.around(Path.cwd())
    return Project.holding(design_files(named, None)[0])


def design_files(named: list[Path] | None, project: Project | None) -> list[Path]:
    if not named:
        assert project
        return project.design_files()
    files = [file for path in named for file in (designs_under(path) if path.is_dir() else [path])]
    return list({file.absolute(): file for file in files}.values())


def problems_in(error: DesignError | OSError) -> tuple[Problem, ...]:
    if isinstance(error, DesignError):
        return error.problems
    file = shown(Path(error.filename)) if isinstance(error.filename, str | Path) else ""
    return (Problem(error.strerror or str(error), file=file),)
