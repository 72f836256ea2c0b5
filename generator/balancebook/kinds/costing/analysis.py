"""Put a cost curve's report together, with its chart and tables."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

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
from balancebook.core.words import amount, bound, capital, counted, series
from balancebook.kinds.costing import findings
from balancebook.kinds.costing.results import Results, Term
from balancebook.kinds.costing.spec import CostingSpec
from balancebook.kinds.kind import Context

_MOST_DRAWN = 1_500
_MOST_NAMED = 8
_CHEAP = "Too cheap"
_DEAR = "Too dear"
_NEAR = "Near enough"


def analyse(spec: CostingSpec, context: Context) -> Report:
    results = Results(spec)
    report = Report(results.figures(context.request), warnings=findings.guesses(results))
    if context.request.figures is not None:
        return report
    report = replace(
        report,
        question="Which pieces are off the cost curve?",
        answer=findings.answer(results),
        findings=tuple(findings.notice(results)),
        redundant=("off_by",),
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
        sections=(
            _weights(results),
            *([_beaten(results)] if results.beaten else []),
            *([_left_out(results)] if results.left_out else []),
        ),
        assumptions=(
            "A fair cost is a base, plus so much for each point of each stat. Card text is not counted.",
            "Each different piece counts once, however many copies there are.",
            "Each piece is held against the curve of the other pieces, less any outlier found before it.",
            _what_is_an_outlier(results),
        ),
        method=(
            "Whatever weights the design does not give are fitted by least squares, in exact fractions.",
            "The curves that leave pieces out are fitted in floating point.",
        ),
    )


def _what_is_an_outlier(results: Results) -> str:
    tolerance = results.tolerance
    said = f"An outlier is off by more than {amount(results.allowed_gap)} {results.spec.cost}"
    if tolerance.share is not None:
        said += f", or by {bound(tolerance.share, 'chance')} of its cost"
    if tolerance.own is None and results.fitted:
        return f"{said}. A piece unlike the others is harder to price, and is allowed more."
    return f"{said}."


def _scatter(results: Results, alt: str) -> Chart:
    outliers = set(results.outliers)
    order = results.worst_first
    named = set(order[: min(len(outliers), _MOST_NAMED)])
    if results.gaps[order[0]]:
        named.add(order[0])
    # Pieces at one spot are drawn once, and a long list is thinned, sparing the furthest.
    spots = list(
        {(results.costs[p], round(results.gaps[p], 9)): p for p in reversed(order)}.values()
    )
    spots.sort(key=lambda piece: (piece not in outliers, -abs(results.gaps[piece])))
    half = _MOST_DRAWN // 2
    drawn = spots[:half] + spots[half :: math.ceil(len(spots) / half)]
    points = tuple(
        Point(
            as_label(round(results.costs[piece] - results.gaps[piece], 9)),
            Value.of(results.costs[piece]),
            _off_the_curve(results, piece) if piece in outliers else _NEAR,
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
        series=tuple(
            group
            for group in (_CHEAP, _DEAR, _NEAR)
            if any(point.series == group for point in points)
        ),
        neutral=_NEAR if outliers else "",
        guide="A fair price",
    )


def _off_the_curve(results: Results, piece: int) -> str:
    return _DEAR if results.gaps[piece] > 0 else _CHEAP


def _pieces(results: Results) -> Table:
    outliers = set(results.outliers)
    allowed = results.allowed_gap

    def row(piece: int) -> tuple[Entry, ...]:
        cost = results.costs[piece]
        gap = results.off_by(piece).number
        if piece in outliers:
            verdict = _off_the_curve(results, piece)
        elif gap is None or abs(float(gap)) > allowed:
            verdict = "Hard to price"
        else:
            verdict = _NEAR
        judged = ("", "") if gap is None else (Value.of(cost - gap), Value.of(gap))
        stats = (column[piece] for column in results.stats.values())
        return results.names[piece], verdict, cost, *judged, *stats

    titles = ("Piece", "Verdict", results.spec.cost, "Worth", "Off by", *results.stats)
    caption = "Each piece against the curve of the others, the least well explained first"
    return Table(tuple(map(Column, titles)), tuple(map(row, results.worst_first)), caption)


def _formula(weights: Mapping[Term, Fraction | None], stats: Iterable[str]) -> str:
    """Empty if any weight is unknown."""
    known = {term: amount(weight) for term, weight in weights.items() if weight is not None}
    if len(known) < len(weights):
        return ""
    return " + ".join([*(f"{known[it]} × {it}" for it in stats), known[None]]).replace("+ −", "− ")


def _weights(results: Results) -> Section:
    answer = "These pieces do not pin down every weight, though each piece's worth is still known."
    sound = results.sound_weights
    differs = sound != results.weights
    if formula := _formula(results.weights, results.stats):
        answer = f"A fair cost{results.in_unit} is {formula}."
        if differs and (without := _formula(sound, results.stats)):
            answer = f"Without the outliers, a fair cost{results.in_unit} is {without}."
    rows = tuple(
        (
            "Base cost" if term is None else term,
            *(
                [Value.undefined("unknown") if (it := sound[term]) is None else Value.of(it)]
                * differs
            ),
            results.weight(term),
            "fitted" if term in results.fitted else "given",
        )
        for term in (*results.stats, None)
    )
    titles = ("Without the outliers", "With every piece") if differs else ("Cost of a point",)
    table = Table(tuple(map(Column, ("Stat", *titles, "Source"))), rows)
    return Section("weights", "What does each stat cost?", answer, (table,))


def _left_out(results: Results) -> Section:
    rows = tuple((name, capital(reason)) for name, reason in results.left_out.items())
    answer = f"The curve cannot price {counted(len(rows), 'piece')}."
    table = Table((Column("Piece"), Column("Why")), rows)
    return Section("left-out", "Which pieces are left out?", answer, (table,))


def _beaten(results: Results) -> Section:
    def described(piece: int) -> str:
        stats = " / ".join(amount(column[piece]) for column in results.stats.values())
        return f"{results.names[piece]} ({stats} for {amount(results.costs[piece])})"

    rows = tuple((described(loser), described(winner)) for loser, winner in results.beaten.items())
    caption = f"In brackets: {' / '.join(results.stats)} for {results.spec.cost}"
    answer = f"On these stats alone, there is no reason to pick {counted(len(rows), 'piece')}."
    table = Table((Column("Piece"), Column("Beaten by")), rows, caption)
    return Section("beaten", "Which pieces are beaten outright?", answer, (table,))
