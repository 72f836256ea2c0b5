"""Put the report on a game together."""

import json
from dataclasses import replace
from functools import partial

from balancebook.core import words
from balancebook.core.errors import DesignError
from balancebook.core.report import Headline, Playable, Report, Section, Slice, Table
from balancebook.engines.games.bots.learner.export import exported
from balancebook.engines.games.play.naming import spaced
from balancebook.engines.games.program.layout import WINNERS
from balancebook.kinds.game import best_play, findings, wording
from balancebook.kinds.game.pieces import table
from balancebook.kinds.game.pieces.judgement import Judgement
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.sections import (
    advice,
    exhibits,
    ladder,
    maps,
    options,
    roles,
    shape,
    strength,
)
from balancebook.kinds.game.sections.walkthrough import sample_game
from balancebook.kinds.game.spec import GameSpec
from balancebook.kinds.kind import Context

# Where `best` is just one of several ways to play as well, the others would change these.
_ONE_OF_SEVERAL = ("picked",)


def analyse(spec: GameSpec, context: Context) -> Report:
    results = Results(spec, context)
    if context.request.pilots:
        return Report({}, pilots=results.pilots())
    judgement = Judgement(results)
    if context.request.standings:
        is_of_roles = context.request.wants("role_share")
        standings = judgement.role_standings() if is_of_roles else judgement.piece_standings()
        return Report({}, standings=standings)
    if spec.no_winner and (graph := results.league.graph):
        if not graph.ending_rows[:, WINNERS].any():
            raise DesignError([spec.no_winner])
    report = Report(results.figures())
    if context.request.figures is not None:
        return report
    report = replace(
        report,
        question="Does the seat matter?" if not results.is_one_side else "How well can players do?",
        answer=findings.answer(judgement),
        findings=tuple(findings.notice(judgement)),
        standings=judgement.piece_standings() | judgement.role_standings(),
        outliers=judgement.outliers,
        headlines=_headlines(results),
        inputs=tuple(wording.inputs(results)),
        arbitrary=_ONE_OF_SEVERAL if results.best and not results.best.are_ties_settled else (),
        playable=_for_the_browser(results) if spec.play else None,
    )
    if not context.request.page:
        return report
    sections = _sections(judgement)
    # The answer may quote these sections, so it has their tables too.
    quoted = ("asks", *(["strength"] if results.upsets and not results.best else []))
    tables = (table for it in sections if it.key in quoted for table in it.exhibits)
    return replace(
        report,
        exhibits=(
            *exhibits.seats(results, report.answer),
            *(it for it in tables if isinstance(it, Table)),
        ),
        sections=sections,
        assumptions=tuple(wording.assumptions(results)),
        method=tuple(wording.method(results)),
    )


def follow_up(spec: GameSpec, context: Context, outline: Report) -> Report:
    """The sections that watch a learner play. Learners that began as another design's are not kept."""
    if context.origins or not any(it.key == "strength" for it in outline.sections):
        return outline
    results = Results(spec, context)
    if not results.league.losses.beats_random:
        return outline
    watched = results.jobs.together(
        lambda make: results.jobs.call(results.made_by, make),
        [partial(advice.section, *advice.yardsticks(results)), shape.deciding, shape.points],
    )
    place = [it.key for it in outline.sections].index("course")
    sections = (*outline.sections[:place], *filter(None, watched), *outline.sections[place:])
    return replace(outline, sections=sections)


def _for_the_browser(results: Results) -> Playable:
    """The Spec adds the rest."""
    bot = results.strongest
    learner = (
        exported(results.league.learners_of_the_whole.trained[0]) if results.has_learned else None
    )
    figure = "win" if results.spec.aim == "win" and results.program.has_verdict else "score"
    named = f"{figure}(bot={bot!r}, seat=1)" if bot in results.bots else ""
    return Playable("", json.dumps({"learner": learner}), named, results.spec.canonical_rules)


def _headlines(results: Results) -> tuple[Headline, ...]:
    bot = results.strongest
    figure = results.aim_figure
    play = {"best": "best play", "random": "random play", "learner": "learners"}.get(
        bot, spaced(bot)
    )
    first = Headline(
        f"{wording.aim_title(results, 1)} ({play})", Slice(figure, {"bot": bot, "seat": 1})
    )
    length = Headline(
        f"{words.capital(words.plural(results.length_word))} in a game ({play})",
        Slice("game_length", {"bot": bot}),
    )
    asks = [
        Headline(
            f"{words.capital(wording.ask_name(results, it))} ({play})",
            Slice(it, {"bot": bot}),
            is_asked=True,
        )
        for it in results.program.asks
    ]
    return (*asks, first, length) if bot in results.bots else ()


def _sections(judgement: Judgement) -> tuple[Section, ...]:
    results = judgement.results
    sections = [
        None if results.best else strength.section(results),
        exhibits.asks(results),
        roles.section(results),
        table.section(judgement),
        *maps.sections(results),
        *(best_play.sections(results, results.best) if results.best else ()),
        options.worth(judgement),
        options.picks(results),
        ladder.skill(results),
        ladder.pairings(results),
        strength.section(results) if results.best else None,
        exhibits.course_of_play(results),
        sample_game(results),
    ]
    return tuple(filter(None, sections))
