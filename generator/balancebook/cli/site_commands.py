"""The `build` and `serve` commands."""

import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from balancebook.cli import terminal
from balancebook.cli.options import Files, Jobs, design_files, problems_in, project_for, runner_for
from balancebook.core.errors import DesignError, Problem
from balancebook.core.words import counted
from balancebook.study.files.project import Project, shown

if TYPE_CHECKING:
    from balancebook.handbook.site.build import Built
    from balancebook.handbook.site.chapters import Chapter

commands = typer.Typer()


def _build(
    named: list[Path] | None,
    jobs: int | None,
    offline: bool,
    last_good: "dict[Path, Chapter] | None" = None,
) -> "Built":
    from balancebook.handbook.site.build import build_handbook

    project = project_for(named)
    with terminal.progress_bar() as progress:
        runner = runner_for(project, jobs, progress)
        files = design_files(named, project)
        built = build_handbook(project, files, runner, offline=offline, last_good=last_good)
    terminal.warn(built.warnings)
    missed = sum(chapter.missed for chapter in built.chapters)
    terminal.say(
        f"Built {shown(built.front_page)}: {counted(len(built.chapters), 'game')}, "
        f"{counted(missed, 'goal')} missed. "
        f"Computed {counted(runner.computed, 'result')} and drew {counted(built.drawn, 'chart')}."
    )
    return built


@commands.command()
def build(
    files: Files = None,
    offline: Annotated[
        bool,
        typer.Option("--offline", help="Make a copy that works from a folder, with no server."),
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Write the handbook: Markdown to site/, then HTML to build/."""
    _build(files, jobs, offline)


@commands.command()
def serve(
    files: Files = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    jobs: Jobs = None,
) -> None:
    """Show the handbook on this computer, and rebuild it at every edit."""
    from balancebook.handbook.site.serve import Attempt, serve_live

    last_good: dict[Path, Chapter] = {}

    def rebuild() -> Attempt:
        built = None
        read = []
        try:
            built = _build(files, jobs, False, last_good)
            problems = built.mistakes
            read = [it for one in built.chapters for it in one.data_files]
        except (DesignError, OSError) as error:
            problems = list(problems_in(error))
        except Exception as error:  # the next edit may get round a fault of ours
            traceback.print_exc()
            problems = [Problem(f"Balancebook itself failed: {error!r}", "please report this")]
        if problems:
            terminal.print_errors(problems)
            terminal.print_status(
                "Where there is a mistake, the last good handbook is still shown."
            )
        read += [path for it in problems for path in (it.file, it.missing) if path]
        return Attempt(list(map(str, problems)), bool(built), [Path(it).absolute() for it in read])

    def announce(address: str) -> None:
        terminal.say(f"Serving on {address} (Ctrl+C stops it)")

    try:
        project = project_for(files)
    except DesignError:
        project = Project(Path.cwd())
    serve_live(project, files or [], rebuild, port, announce)
