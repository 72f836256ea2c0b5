"""The `play` command."""

import secrets
from functools import partial
from typing import Annotated

import typer

from balancebook.cli import terminal
from balancebook.cli.options import Draft, File, Jobs, Settings, Variant, opened
from balancebook.core import words
from balancebook.core.errors import DesignError, Problem, listing, refuse, suggest
from balancebook.core.text import composed
from balancebook.kinds.kind import Context, Request
from balancebook.study import questions
from balancebook.study.load.analyses import Analysis, SweepPoint
from balancebook.study.load.design import Design
from balancebook.study.run.cache import Cache
from balancebook.study.run.outcomes import tasks_for
from balancebook.study.run.runner import Runner
from balancebook.study.run.schedule import run_analyses
from balancebook.study.run.workers import available_cores

commands = typer.Typer()


def _read_figures(design: Design, cores: int) -> None:
    """A game that reads figures is complete only once the analyses behind them have run."""
    games = [it for it in design.needs if design.tables["analysis"][it]["kind"] == "game"]
    runner = Runner(Cache.of(design.source.project), cores)
    run_analyses([design], runner, lambda _, it: Request(frozenset()) if it in games else None)


def _analysis(design: Design, name: str | None) -> Analysis:
    games = {it.id: it for it in design.analyses.values() if it.kind.name == "game"}
    if name in games or (name is None and len(games) == 1):
        return games[name] if name else next(iter(games.values()))
    if not games:
        problem = Problem("there is no whole game to play", 'add an analysis with `kind = "game"`')
    elif name is None:
        problem = Problem("there are several games", f"name one after the file: {listing(games)}")
    else:
        problem = Problem(f"there is no game `{name}`", suggest(name, games))
    raise DesignError([problem.under(file=design.source.name)])


def _swept_settings(settings: list[str], design: Design, analysis: str | None) -> SweepPoint:
    swept = _analysis(design, analysis).swept
    return {
        name.strip(): text.strip()
        for name, _, text in (it.partition("=") for it in settings)
        if name.strip() in swept
    }


def _case(analysis: Analysis, wanted: SweepPoint) -> int:
    """The first point of the sweep that has these values."""
    for place, (point, _) in enumerate(analysis.specs):
        if all(words.typed(point[name]) == text for name, text in wanted.items()):
            return place
    cases = listing(
        dict.fromkeys(
            words.settings({name: point[name] for name in wanted}) for point, _ in analysis.specs
        )
    )
    raise refuse(f"the sweep has no case {words.settings(wanted)}", f"choose from {cases}")


@commands.command()
def play(
    file: File,
    analysis: Annotated[
        str | None,
        typer.Argument(metavar="[ANALYSIS]", help="Which game, if the file has several."),
    ] = None,
    seats: Annotated[
        str | None,
        typer.Option(
            metavar="WHO,WHO",
            help="`person` or a bot for each seat. The last fills the rest. By default, person,random.",
        ),
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(min=0, max=2**64 - 1, metavar="N", help="The same seed gives the same luck."),
    ] = None,
    variant: Variant = None,
    settings: Settings = None,
    jobs: Jobs = None,
    is_draft: Draft = False,
) -> None:
    """Play a game here, or watch bots play it."""
    from balancebook.cli.play_loop import line_up_from, play_match

    name = analysis and composed(analysis)
    given = [composed(it) for it in settings or []]
    cores = jobs or available_cores()
    design = _usable(opened(file, variant, [])[0], cores)
    wanted = _swept_settings(given, design, name)
    unswept = [it for it in given if it.partition("=")[0].strip() not in wanted]
    design = _usable(opened(file, variant, unswept)[0], cores)
    terminal.warn(questions.problems_of(design, "warnings"))
    game = _analysis(design, name)
    point, spec = game.specs[_case(game, wanted)]
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    title = f"{design.title} ({words.settings(point)})" if point else design.title
    line_up = line_up_from(composed(seats or ""), spec)
    try:
        tasks = tasks_for(game, Request(), title, partial(design.as_written, game.id))
        task = tasks[_case(game, wanted)]
        task = task.drafted() if is_draft else task
        assert isinstance(task.spec, type(spec))
        keep = Cache.of(design.source.project).kept
        context = Context(game.id, Request(), cores, origins=task.origins, keep=keep)
        play_match(f"{title} [draft]" if is_draft else title, task.spec, context, line_up, seed)
    except DesignError as error:
        design.problems += [it.under("analysis", game.id) for it in error.problems]
        _usable(design, cores)


def _usable(design: Design, cores: int) -> Design:
    if design.needs and not design.problems:
        _read_figures(design, cores)
    if design.problems:
        raise DesignError(questions.problems_of(design))
    return design
