"""Put a matrix game's report together."""

import math
from collections.abc import Iterator
from dataclasses import replace

from balancebook.core.report import Headline, Report, Slice
from balancebook.core.words import series, settings
from balancebook.kinds.kind import Context
from balancebook.kinds.matrix import exhibits, fairness, findings
from balancebook.kinds.matrix.resource_board import ResourceBoard
from balancebook.kinds.matrix.results import SEATS, Results
from balancebook.kinds.matrix.spec import MatrixSpec


def analyse(spec: MatrixSpec, context: Context) -> Report:
    results = Results(spec, context.request)
    report = Report(results.figures())
    rows, columns = map(len, results.options)
    corners = min(math.comb(rows + columns, rows), 10**6) if results.total is None else 0
    context.charge(rows * columns * min(rows, columns, 30) + 5 * corners)
    if context.request.figures is not None:
        return report
    figured = results
    results = results.advised()
    board = ResourceBoard(results) if spec.realise else None
    paid = results.players[results.paid]
    is_unique = results.solution.count == 1
    value = Headline(f"Average gain a turn for {paid}", Slice("value", {"player": paid}))
    if results.total is None:
        value = Headline("Average gain a turn", Slice("value"))
    report = replace(
        report,
        question="Who is ahead when both play well?",
        answer=findings.answer(results),
        findings=(*findings.notice(results), *(board.findings() if board else ())),
        headlines=(value, Headline("Share of turns", Slice("mix"))),
        inputs=tuple(_inputs(results)),
        arbitrary=() if is_unique or not results.solution.ranges else ("mix", "oddment"),
        redundant=("mix_min", "mix_max", "oddment") if is_unique else (),
    )
    if not context.request.page:
        return report
    sections = (
        exhibits.mixes(results),
        exhibits.equilibria(results),
        exhibits.by_hand(results),
        None if fairness.has_offers(results) else fairness.section(results),
        board.section() if board else None,
    )
    return replace(
        report,
        exhibits=exhibits.overview(results),
        sections=tuple(filter(None, sections)),
        assumptions=tuple(_assumptions(results)),
        method=tuple(_method(results, is_another=results is not figured)),
    )


def follow_up(spec: MatrixSpec, context: Context, report: Report) -> Report:
    """The search for fair tables may take seconds, where solving a table so small takes milliseconds."""
    results = Results(spec, context.request)
    if not fairness.has_offers(results) or not (fair := fairness.section(results.advised())):
        return report
    before = [it for it in report.sections if it.key != "board"]
    after = [it for it in report.sections if it.key == "board"]
    return replace(report, sections=(*before, fair, *after))


def _inputs(results: Results) -> Iterator[tuple[str, str]]:
    for seat in SEATS:
        yield f"Options for {results.players[seat]}", series(results.options[seat], most=20)
    if resources := results.spec.resources:
        yield "Resources", settings(resources)


def _assumptions(results: Results) -> Iterator[str]:
    yield "Both players know the table, and choose without seeing the other's choice."
    aim = "lead over the other" if results.spec.score == "lead" else "payoff"
    yield f"Each wants the best average {aim}, and treats every turn as a game of its own."
    yield "Best play is an equilibrium: neither player can gain by changing alone."
    yield "Random play picks every option equally often."


def _method(results: Results, is_another: bool) -> Iterator[str]:
    if results.spec.table.is_rounded:
        yield "The payoffs are first rounded to 15 digits, so the results are not exact."
    yield "The game is solved in exact fractions. Each mix shown has been proved against every option."
    if results.solution.count == 1:
        yield "There is no other equilibrium."
    elif results.solution.count or results.total is not None:
        yield f"Where equilibria differ, goals and notes read {findings.CHOSEN_BY}."
        if is_another:
            yield "The page shows another, as that one uses a dominated option or treats like players unalike."
    else:
        yield "The table is too large to list every equilibrium, so the first one found is shown."
