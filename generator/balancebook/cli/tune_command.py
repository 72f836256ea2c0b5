"""The `tune` command."""

from typing import Annotated

import typer

from balancebook.cli import terminal
from balancebook.cli.options import (
    DRAFT_NOTE,
    GOAL_MISSED,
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
from balancebook.cli.tune_output import print_search, search_json
from balancebook.study import json_output, questions

commands = typer.Typer()


@commands.command()
def tune(
    file: File,
    variant: Variant = None,
    settings: Settings = None,
    write: Annotated[
        bool, typer.Option("--write", help="Put the nearest solution in the file.")
    ] = False,
    budget: Annotated[
        int | None, typer.Option(min=1, max=1_000_000, metavar="N", help="The most designs to try.")
    ] = None,
    as_json: AsJson = False,
    jobs: Jobs = None,
    is_draft: Draft = False,
    cluster: ClusterAddress = None,
) -> None:
    """Search [tune] for params and cells that meet every goal."""
    from balancebook.tune.mending.goals import goals_on_pieces, search_pieces
    from balancebook.tune.scorer import DesignHandle
    from balancebook.tune.search import search
    from balancebook.tune.writing.solution import write_solution

    design, values = opened(file, variant, settings)
    with running(design.source.project, jobs, is_draft, cluster) as runner:
        handle = DesignHandle(design.source, design.variant, values)
        if goals_on_pieces(design) and not design.problems:
            design, found = search_pieces(design, runner)
        else:
            found = search(design, handle, runner, budget)
    terminal.warn(questions.problems_of(design, "warnings"))
    written = None
    if write and found.solutions:
        written = write_solution(design, found.solutions[0].params)
        terminal.warn(written.warnings)
        terminal.warn(
            f"the solution was found with `--set {name}`, which was not written"
            for name in values
            if name not in found.present
        )
    data = search_json(design, found, written)
    marked = json_output.marked_as_draft(data) if is_draft else data
    if as_json:
        terminal.say_json(marked)
    else:
        print_search(design, found, written)
        if marked != data:
            terminal.say(DRAFT_NOTE)
    if not found.solutions:
        raise typer.Exit(GOAL_MISSED)
