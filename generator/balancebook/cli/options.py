"""What several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from balancebook.cli import terminal
from balancebook.core.text import composed
from balancebook.study.files.overlay import read_settings
from balancebook.study.files.project import Project, designs_under
from balancebook.study.load.design import Design
from balancebook.study.questions import open_design
from balancebook.study.run.runner import Runner, runner_for

GOAL_MISSED = 1
BAD_INPUT = 2
DRAFT_NOTE = "This is a draft: its estimates had a tenth of the usual trials and training."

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
Draft = Annotated[
    bool, typer.Option("--draft", help="Quick, rough figures: a tenth of the trials and training.")
]
ClusterAddress = Annotated[
    str | None,
    typer.Option(
        "--cluster",
        envvar="BALANCEBOOK_CLUSTER",
        metavar="ADDRESS",
        help="Do the work on the Dask scheduler at this address.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]


def opened(
    file: Path, variant: str | None, settings: list[str] | None
) -> tuple[Design, dict[str, Any]]:
    values = read_settings([composed(setting) for setting in settings or []])
    return open_design(file, variant and composed(variant), values), values


@contextmanager
def running(
    project: Project, jobs: int | None, is_draft: bool, cluster: str | None
) -> Iterator[Runner]:
    """A runner, with a progress bar for as long as it is in use."""
    with terminal.progress_bar() as progress, runner_for(project, jobs, cluster) as runner:
        runner.progress = progress
        runner.pace = "draft" if is_draft else "full"
        yield runner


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
