"""The commands."""

import io
import re
import sys
from typing import Annotated

import typer

from balancebook import __version__
from balancebook.cli import (
    check_command,
    output,
    play_command,
    site_commands,
    team_commands,
    terminal,
    tune_command,
)
from balancebook.cli.options import (
    BAD_INPUT,
    AsJson,
    ClusterAddress,
    Draft,
    File,
    Jobs,
    Settings,
    Variant,
    opened,
    running,
)
from balancebook.core.errors import DesignError, refuse, suggest
from balancebook.core.text import composed
from balancebook.study import json_output, questions
from balancebook.study.files.project import problems_in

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
    is_draft: Draft = False,
    cluster: ClusterAddress = None,
) -> None:
    """Print figures, running only the analyses that they need."""
    for word in (str(file), *expressions):
        if re.match(r"--[a-z]", word):
            options = ("--variant", "--set", "--json", "--jobs", "--draft", "--cluster", "--help")
            raise refuse(f"there is no option `{word}`", suggest(word, options))
    design, _ = opened(file, variant, settings)
    with running(design.source.project, jobs, is_draft, cluster) as runner:
        answers = questions.answer(design, [composed(text) for text in expressions], runner)
    terminal.warn(questions.problems_of(design, "warnings"))
    if as_json:
        found = [{"expression": a.expression, **json_output.value_json(a.value)} for a in answers]
        terminal.say_json(json_output.marked_as_draft(found) if is_draft else found)
    else:
        output.print_answers(answers, is_draft)


@app.command()
def schema() -> None:
    """Print the JSON Schema of a design file, for editors."""
    from balancebook.study.files.schema import design_schema

    terminal.say_json(design_schema())


app.add_typer(check_command.commands)
app.add_typer(site_commands.commands)
app.add_typer(play_command.commands)
app.add_typer(tune_command.commands)
app.add_typer(team_commands.commands)


def run(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        # A console that lacks a game's script shows escapes in place of crashing.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    try:
        app(arguments, prog_name="balancebook")
    except (DesignError, OSError) as error:
        terminal.print_errors(problems_in(error))
        sys.exit(BAD_INPUT)
