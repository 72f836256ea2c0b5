"""Put a cost curve's report together, with its chart and tables."""

import math
from dataclasses import replace

from balancebook.core.numbers import as_label
from balancebook.core.report import (
    Chart,
    Column,
    Entry,
    Headline,
    Point,
    Report,
    Section,
    Slice,
    Table,
)
from balancebook.core.value import Value
from balancebook.core.words import amount, counted, say, series
from balancebook.kinds.costing import findings
from balancebook.kinds.costing.results import Results
from balancebook.kinds.costing.spec import CostingSpec
from balancebook.kinds.kind import Context

_MOST_DRAWN = 1_500
_MOST_NAMED = 8


def analyse(spec: CostingSpec, context: Context) -> Report:
    results = Results(spec)
    report = Report(results.figures(context.request))
    if context.request.figures is not None:
        return report
    report = replace(
        report,
        question="Which pieces are off the cost curve?",
        answer=findings.answer(results),
        findings=tuple(findings.notice(results)),
        headlines=(Headline("Cost of a point", Slice("weight")),),
        inputs=(
            ("Pieces", f"{len(results.names):,}"),
            ("Cost", spec.cost),
            ("Stats", series(spec.stats, most=40)),
        ),
    )
    if not context.request.page:
        return report
    return replace(
        report,
        exhibits=(_scatter(results, report.answer), _pieces(results)),
        sections=(_weights(results), *([_beaten(results)] if results.beaten else [])),
        assumptions=(
            "A fair cost is a base, plus so much for each point of each stat. Card text is not counted.",
            "Each different piece counts once, however many copies there are.",
            f"A piece more than {amount(results.tolerance)} {spec.cost} from the curve is an outlier.",
        ),
        method=(
            "Whatever weights the design does not give are fitted by least squares, in exact fractions.",
        ),
    )


def _scatter(results: Results, alt: str) -> Chart:
    outliers, order = set(results.outliers), results.furthest_first
    named = set(order[: min(len(outliers), _MOST_NAMED)])
    if results.gaps[order[0]]:
        named.add(order[0])
    # Pieces at one spot are drawn once, and a long list is thinned, sparing the furthest.
    spots = list({(results.costs[p], results.gaps[p]): p for p in reversed(order)}.values())
    spots.sort(key=lambda piece: -abs(results.gaps[piece]))
    half = _MOST_DRAWN // 2
    drawn = spots[:half] + spots[half :: math.ceil(len(spots) / half)]
    cheap, dear, near = groups = ("Too cheap", "Too dear", "Near the curve")

    def group_of(piece: int) -> str:
        if piece not in outliers:
            return near
        return dear if results.gaps[piece] > 0 else cheap

    points = tuple(
        Point(
            as_label(float(results.costs[piece] - results.gaps[piece])),
            Value.of(results.costs[piece]),
            group_of(piece),
            name=results.names[piece],
            is_named=piece in named,
        )
        for piece in reversed(drawn)
    )
    cost = results.spec.cost
    return Chart(
        "points",
        alt,
        f"What its stats are worth ({cost})",
        f"What it costs ({cost})",
        "number",
        points,
        series=tuple(group for group in groups if any(point.series == group for point in points)),
        neutral=near if outliers else "",
        guide="A fair price",
    )


def _pieces(results: Results) -> Table:
    titles = ("Piece", *results.stats, results.spec.cost, "Worth", "Overpriced by")
    rows: tuple[tuple[Entry, ...], ...] = tuple(
        (
            results.names[piece],
            *(column[piece] for column in (*results.stats.values(), results.costs)),
            Value.of(results.costs[piece] - results.gaps[piece]),
            Value.of(results.gaps[piece]),
        )
        for piece in results.furthest_first
    )
    return Table(tuple(map(Column, titles)), rows, "Each piece, furthest from the curve first")


def _weights(results: Results) -> Section:
    answer = "These pieces do not pin down every weight, though each piece's worth is still known."
    if None not in results.weights.values():
        terms = [f"{say(results.weight(stat), 'number')} × {stat}" for stat in results.stats]
        formula = " + ".join([*terms, say(results.weight(None), "number")]).replace("+ −", "− ")
        answer = f"A fair cost in {results.spec.cost} is {formula}."
    rows = tuple(
        (
            "Base cost" if term is None else term,
            results.weight(term),
            "fitted" if term in results.fitted else "given",
        )
        for term in (*results.stats, None)
    )
    table = Table(tuple(map(Column, ("Stat", "Cost of a point", "Source"))), rows)
    return Section("weights", "What does each stat cost?", answer, (table,))


def _beaten(results: Results) -> Section:
    def described(piece: int) -> str:
        stats = " / ".join(amount(column[piece]) for column in results.stats.values())
        return f"{results.names[piece]} ({stats} for {amount(results.costs[piece])})"

    rows = tuple((described(loser), described(winner)) for loser, winner in results.beaten.items())
    caption = f"In brackets: {' / '.join(results.stats)} for {results.spec.cost}"
    answer = f"On these stats alone, there is no reason to pick {counted(len(rows), 'piece')}."
    table = Table((Column("Piece"), Column("Beaten by")), rows, caption)
    return Section("beaten", "Which pieces are beaten outright?", answer, (table,))
