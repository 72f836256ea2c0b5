"""The commands."""

import io
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from balancebook import __version__
from balancebook.cli import output, play_command, team_commands, terminal, tune_command
from balancebook.cli.options import (
    BAD_INPUT,
    GOAL_MISSED,
    AsJson,
    File,
    Files,
    Jobs,
    Settings,
    Variant,
    opened,
    runner_for,
)
from balancebook.core.errors import DesignError, Problem, refuse, suggest
from balancebook.core.text import composed
from balancebook.core.words import counted
from balancebook.study import json_output, questions
from balancebook.study.games import Game, study_games
from balancebook.study.load.project import Project, designs_under, shown
from balancebook.study.playtests.evidence import Evidence

app = typer.Typer(
    help="Work out a tabletop game's odds, judge its goals, and publish a balance handbook.",
    epilog="Exit status: 0 fine, 1 a goal is missed, 2 bad input or usage.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(asked: bool) -> None:
    if asked:
        terminal.say(f"balancebook {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def _project_for(named: list[Path] | None) -> Project:
    if not named:
        return Project.around(Path.cwd())
    return Project.holding(_files(named, None)[0])


def _files(named: list[Path] | None, project: Project | None) -> list[Path]:
    if not named:
        assert project
        return project.design_files()
    files = [file for path in named for file in (designs_under(path) if path.is_dir() else [path])]
    return list({file.absolute(): file for file in files}.values())


def _build(named: list[Path] | None, jobs: int | None, offline: bool) -> list[Path]:
    """Build the handbook, and return the data files that it read."""
    from balancebook.handbook.site.build import build_handbook

    project = _project_for(named)
    with terminal.progress_bar() as progress:
        runner = runner_for(project, jobs, progress)
        built = build_handbook(project, _files(named, project), runner, offline=offline)
    terminal.warn(built.warnings)
    missed = sum(chapter.missed for chapter in built.chapters)
    terminal.say(
        f"Built {shown(built.front_page)}: {counted(len(built.chapters), 'game')}, "
        f"{counted(missed, 'goal')} missed. "
        f"Computed {counted(runner.computed, 'result')} and drew {counted(built.drawn, 'chart')}."
    )
    return [Path(file).absolute() for chapter in built.chapters for file in chapter.data_files]


@app.command()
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


@app.command()
def serve(
    files: Files = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    jobs: Jobs = None,
) -> None:
    """Show the handbook on this computer, and rebuild it at every edit."""
    from balancebook.handbook.site.serve import serve_live

    def rebuild() -> list[Path]:
        try:
            return _build(files, jobs, offline=False)
        except (DesignError, OSError) as error:
            terminal.print_errors(_problems(error))
            terminal.print_status("Still showing the last good handbook.")
            return []

    def announce(address: str) -> None:
        terminal.say(f"Serving on {address} (Ctrl+C stops it)")

    data_files = _build(files, jobs, offline=False)
    serve_live(_project_for(files), [*(files or []), *data_files], rebuild, port, announce)


@app.command()
def check(files: Files = None, as_json: AsJson = False, jobs: Jobs = None) -> None:
    """Validate the designs, analyse them and judge their goals."""
    project = _project_for(files)
    with terminal.progress_bar() as progress:
        games = study_games(
            _files(files, project), runner_for(project, jobs, progress), pages=False
        )
    for game in games:
        terminal.warn(game.warnings)
        terminal.warn(
            game.study.design.source.locate(
                Problem("inconclusive: too close to call", "raise `trials`", ("goal", name))
            )
            for name, verdict in game.study.verdicts.items()
            if verdict.status == "inconclusive" and not verdict.is_in_doubt
        )
    logs = {game.id: _logs(game) for game in games}
    if as_json:
        terminal.say_json(json_output.check_json(games, logs))
    else:
        output.print_games(games, logs)
    if any(game.fails for game in games):
        raise typer.Exit(GOAL_MISSED)


def _logs(game: Game) -> list[Evidence]:
    logs = list(game.study.evidence.values())
    if any(log.other_versions for log in logs):
        from balancebook.diff import published

        with suppress(DesignError):
            releases = published.known_releases(game.study.design.source.project)
            return [log.by_version(published.figures_of(game.id, releases)) for log in logs]
    return logs


# Unknown options are let through, because an expression may start with a minus sign.
@app.command("eval", context_settings={"ignore_unknown_options": True})
def evaluate(
    file: File,
    expressions: Annotated[
        list[str], typer.Argument(metavar="EXPR...", help='Such as "chests.tie(taken=3)".')
    ],
    variant: Variant = None,
    settings: Settings = None,
    as_json: AsJson = False,
    jobs: Jobs = None,
) -> None:
    """Print figures, running only the analyses that they need."""
    for word in (str(file), *expressions):
        if re.match(r"--[a-z]", word):
            options = ("--variant", "--set", "--json", "--jobs", "--help")
            raise refuse(f"there is no option `{word}`", suggest(word, options))
    design, _ = opened(file, variant, settings)
    with terminal.progress_bar() as progress:
        runner = runner_for(design.source.project, jobs, progress)
        answers = questions.answer(design, [composed(text) for text in expressions], runner)
    terminal.warn(questions.problems_of(design, "warnings"))
    if as_json:
        terminal.say_json(
            [{"expression": a.expression, **json_output.value_json(a.value)} for a in answers]
        )
    else:
        output.print_answers(answers)


@app.command()
def schema() -> None:
    """Print the JSON Schema of a design file, for editors."""
    from balancebook.study.load.schema import design_schema

    terminal.say_json(design_schema())


app.add_typer(play_command.commands)
app.add_typer(tune_command.commands)
app.add_typer(team_commands.commands)


def _problems(error: DesignError | OSError) -> tuple[Problem, ...]:
    if isinstance(error, DesignError):
        return error.problems
    file = shown(Path(error.filename)) if isinstance(error.filename, str | Path) else ""
    return (Problem(error.strerror or str(error), file=file),)


def run(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        # A console that lacks a game's script shows escapes in place of crashing.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="balancebook")
    except (DesignError, OSError) as error:
        terminal.print_errors(_problems(error))
        sys.exit(BAD_INPUT)
