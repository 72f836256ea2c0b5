"""What to say and show about a collection."""

import math
from collections.abc import Iterator
from dataclasses import replace

from balancebook.core.numbers import compare_numbers
from balancebook.core.report import (
    Chart,
    Column,
    Exhibit,
    Finding,
    Headline,
    Point,
    Report,
    Section,
    Slice,
    Table,
)
from balancebook.core.words import amount, capital, counted, plural, spans
from balancebook.kinds.collection.results import TITLES, Results
from balancebook.kinds.collection.spec import CollectionSpec
from balancebook.kinds.kind import Context


def analyse(spec: CollectionSpec, context: Context) -> Report:
    results = Results(spec)
    report = Report(results.figures(context.request))
    context.charge(40 * math.prod(most + 1 for most in spec.supply.values()))
    if context.request.figures is not None:
        return report
    verdict = _spread_or_specialise(results)
    report = replace(
        report,
        question="Which hands score most, and least?",
        answer=_answer(results),
        findings=(*filter(None, [verdict]), *_harmful_items(results)),
        headlines=tuple(
            Headline(f"Score for {TITLES[name].lower()}", Slice(name))
            for name in ("spread_out", "specialised")
        ),
        inputs=(
            ("Supply", results.in_words(tuple(spec.supply.values()))),
            ("Score", spec.score.source),
        ),
    )
    if not context.request.page:
        return report
    sections = []
    if verdict:
        shown = _pair(results, ("specialised", "spread_out"), verdict.text)
        sections.append(Section("spread", "Specialise, or spread out?", verdict.text, shown))
    return replace(
        report,
        exhibits=_pair(results, ("best", "worst"), report.answer),
        sections=tuple(sections),
        assumptions=(
            "Any hand within the supply can be had, and how hard it is to get is ignored.",
            "Specialising uses as few types as possible, and fills one before starting the next.",
            "Spreading out holds the types as evenly as the supply allows.",
        ),
        method=(f"All {len(results.scores):,} hands are scored.",),
    )


def _answer(results: Results) -> str:
    scores = results.scores
    names = results.spec.words
    n, hands = max(
        results.standouts.items(), key=lambda it: scores[it[1].best] - scores[it[1].worst]
    )
    if not compare_numbers(scores[hands.best], scores[hands.worst]):
        return (
            f"Only the number of {plural(names.item)} matters: hands of one size all score alike."
        )
    return (
        f"The choice matters most with {counted(n, names.item)}: {results.in_words(hands.best)} "
        f"scores {counted(scores[hands.best], names.score)}, "
        f"but {results.in_words(hands.worst)} only {amount(scores[hands.worst])}."
    )


def _spread_or_specialise(results: Results) -> Finding | None:
    scores = results.scores
    items = plural(results.spec.words.item)
    leads = {
        n: compare_numbers(scores[hands.spread_out], scores[hands.specialised])
        for n, hands in results.standouts.items()
    }
    spread, special = ([n for n, lead in leads.items() if lead == side] for side in (1, -1))
    if spread and special:
        text = (
            f"Spreading out beats specialising with {spans(spread, 'or')} {items}, "
            f"and specialising wins with {spans(special, 'or')}."
        )
        return Finding("both pay", text)
    if not spread and not special:
        return None
    loser, winner = (
        ("specialising", "spreading out") if spread else ("spreading out", "specialising")
    )
    gist = f"{loser} never beats {winner}."
    text = f"{capital(gist[:-1])}, which wins with {spans(spread or special, 'or')} {items}."
    return Finding(f"{loser} never pays", text, "warning", gist)


def _harmful_items(results: Results) -> Iterator[Finding]:
    scores = results.scores
    smallest_first = sorted(scores, key=sum)
    for position, name in enumerate(results.types):
        for hand in smallest_first:
            more = (*hand[:position], hand[position] + 1, *hand[position + 1 :])
            if more in scores and compare_numbers(scores[more], scores[hand]) < 0:
                text = (
                    f"One more {name} can lower the score: added to {results.in_words(hand)}, "
                    f"it turns {amount(scores[hand])} into {amount(scores[more])}."
                )
                yield Finding(f"harmful {name}", text)
                break


def _pair(results: Results, figures: tuple[str, str], alt: str) -> tuple[Exhibit, ...]:
    sizes = [n for n in results.standouts if n] or [0]

    def hand(figure: str, n: int) -> str:
        return results.in_words(getattr(results.standouts[n], figure))

    points = tuple(
        Point(n, results.value(f, n), TITLES[f], shows=Slice(f, {"n": n}), name=hand(f, n))
        for f in figures
        for n in sizes
    )
    score = capital(plural(results.spec.words.score))
    titles = (results.size_title, *(title for f in figures for title in (TITLES[f], score)))
    rows = tuple(
        (n, *(it for f in figures for it in (hand(f, n), results.value(f, n)))) for n in sizes
    )
    chart = Chart("lines", alt, results.size_title, score, "number", points)
    return chart, Table(tuple(map(Column, titles)), rows)
