"""The `build` and `serve` commands."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from balancebook.cli import terminal
from balancebook.cli.options import (
    ClusterAddress,
    Draft,
    Files,
    Jobs,
    design_files,
    project_for,
    running,
)
from balancebook.core.errors import DesignError, Problem
from balancebook.core.words import counted
from balancebook.study.files.project import Project, shown
from balancebook.study.run.runner import Runner

if TYPE_CHECKING:
    from balancebook.handbook.site.build import Built

commands = typer.Typer()
_SECONDS_BETWEEN_LOOKS = 0.2


def _report(built: "Built", computed: int) -> None:
    terminal.warn(built.warnings)
    missed = sum(chapter.missed for chapter in built.chapters)
    draft = " as a draft" if any(it.state == "draft" for it in built.chapters) else ""
    terminal.say(
        f"Built {shown(built.front_page)}{draft}: {counted(len(built.chapters), 'game')}, "
        f"{counted(missed, 'goal')} missed. "
        f"Computed {counted(computed, 'result')} and drew {counted(built.drawn, 'chart')}."
    )


@commands.command()
def build(
    files: Files = None,
    offline: Annotated[
        bool,
        typer.Option("--offline", help="Make a copy that works from a folder, with no server."),
    ] = False,
    jobs: Jobs = None,
    is_draft: Draft = False,
    cluster: ClusterAddress = None,
) -> None:
    """Write the handbook: Markdown to site/, then HTML to build/."""
    from balancebook.handbook.site.build import build_handbook

    project = project_for(files)
    with running(project, jobs, is_draft, cluster) as runner:
        designs = design_files(files, project)
        built = build_handbook(project, lambda it: it.chapters(designs), runner, offline=offline)
    _report(built, runner.computed)


def _print_mistakes(problems: Sequence[Problem]) -> None:
    if problems:
        terminal.print_errors(problems)
        terminal.print_status("Where there is a mistake, the last good handbook is still shown.")


@commands.command()
def serve(
    files: Files = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    jobs: Jobs = None,
    is_draft: Draft = False,
    cluster: ClusterAddress = None,
) -> None:
    """Show the handbook on this computer, and bring it up to date at every edit."""
    from balancebook.handbook.serving.live import LiveHandbook
    from balancebook.handbook.serving.server import serving
    from balancebook.handbook.site.build import OUTPUT

    try:
        project = project_for(files)
    except DesignError:
        project = Project(Path.cwd())
    # Only the lanes use the cluster. This shows at once whether they can.
    with running(project, jobs, is_draft, cluster) as first:
        runner = Runner(first.cache, first.jobs, pace=first.pace)
    live = LiveHandbook(
        project,
        files or [],
        lambda: design_files(files, project),
        runner,
        cluster,
        _report,
        _print_mistakes,
    )
    with (
        suppress(KeyboardInterrupt),
        closing(live),
        serving(project.root / OUTPUT, live.status, port) as address,
    ):
        live.step()
        terminal.say(f"Serving on {address} (Ctrl+C stops it)")
        with terminal.status_line() as show:
            while True:
                show(live.status.working)
                time.sleep(_SECONDS_BETWEEN_LOOKS)
                live.step()
