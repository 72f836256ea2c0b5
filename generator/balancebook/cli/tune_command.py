"""The `tune` command."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from balancebook.cli import terminal
from balancebook.cli.options import GOAL_MISSED, AsJson, File, Jobs, Settings, Variant, opened
from balancebook.cli.tune_output import print_search, search_json
from balancebook.core.numbers import Label
from balancebook.study import questions
from balancebook.study.load.design import Design, read_design
from balancebook.study.run.workers import available_cores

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
) -> None:
    """Search [tune] for params that meet every goal."""
    from balancebook.tune.scorer import DesignHandle
    from balancebook.tune.search import search

    design, values = opened(file, variant, settings)
    with terminal.progress_bar() as progress:
        handle = DesignHandle(design.source, design.variant, values)
        found = search(design, handle, jobs or available_cores(), progress, budget)
    terminal.warn(questions.problems_of(design, "warnings"))
    written = (
        _write(design, found.solutions[0].params, values) if write and found.solutions else None
    )
    if as_json:
        terminal.say_json(search_json(found, written))
    else:
        print_search(design, found, written)
    if not found.solutions:
        raise typer.Exit(GOAL_MISSED)


def _write(design: Design, params: dict[str, Label], settings: Mapping[str, Any]) -> dict[str, Any]:
    from balancebook.tune import writer

    saved = read_design(design.source, design.variant).scope
    # A param that is a formula of a changed one must be written too, or it would change with it.
    moved = saved.depending_on(
        [name for name, value in params.items() if saved.slots[name] != value]
    )
    changed = {name: value for name, value in params.items() if name in moved}
    if changed:
        writer.write_params(design.source, design.variant, changed)
    terminal.warn(
        f"`{name}` was a formula, and is now a plain value"
        for name in changed
        if saved.definitions[name].needs
    )
    terminal.warn(
        f"the solution was found with `--set {name}`, which was not written"
        for name in settings
        if name not in params
    )
    variants = []
    if changed and design.variant:
        variants = [design.variant]
    elif changed:
        variants = writer.variants_following(design.source, changed)
    return {"file": design.source.name, "params": changed, "variants": variants}
