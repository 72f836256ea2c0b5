"""What the slider, each power-up and each rule do to skill and luck."""

from dataclasses import replace
from fractions import Fraction

from balancebook.core import words
from balancebook.core.numbers import as_label
from balancebook.core.report import (
    Chart,
    Column,
    Compared,
    Entry,
    Point,
    Rows,
    Section,
    Slice,
    Table,
)
from balancebook.kinds.territory.experiments import MORE_LUCK, MORE_SKILL, SLIDER, Try
from balancebook.kinds.territory.findings import chance, luckiest_power_up
from balancebook.kinds.territory.results import Results
from balancebook.kinds.territory.wording import title_of

_MEASURES = {
    "skill": Column("Skill", "chance"),
    "first": Column("First seat wins", "chance"),
    "draws": Column("Draws", "chance"),
    "turns": Column("Turns"),
}


def _skill_in_words(results: Results) -> str:
    strong, weak = results.spec.rivals
    return (
        f"Skill is how often {strong} finishes ahead of {weak}, with level scores as half: "
        f"50% is pure luck. The other columns have {strong} in every seat."
    )


def _compared(after: Try, before: Try, measure: str, comparisons: int) -> Compared:
    change = after.change_from(before, measure, comparisons)
    return Compared(after.value(measure), before.value(measure), change)


def slider(results: Results) -> Section:
    tries, (strong, weak) = results.experiments, results.spec.rivals
    stops = sorted({*SLIDER, results.spec.chance})
    pure, wild = tries.at(Fraction(0)), tries.at(Fraction(1))
    answer = (
        f"{words.capital(strong)} finishes ahead of {weak} in {chance(pure.value('skill'))} of pure "
        f"games, {chance(results.skill())} as designed, and {chance(wild.value('skill'))} with the slider at 1."
    )
    points = tuple(
        Point(
            as_label(stop),
            tries.at(stop).value("skill"),
            shows=Slice("skill_at", {"slider": as_label(stop)}),
        )
        for stop in stops
    )
    chart = Chart(
        "lines",
        answer,
        "Chance slider",
        "Stronger bot finishes ahead",
        "chance",
        points,
        guide="Pure luck",
        guide_at=0.5,
    )
    rows: Rows = tuple(
        (
            words.label(stop) + " (as designed)" * (stop == results.spec.chance),
            *(tries.at(stop).value(measure) for measure in _MEASURES),
        )
        for stop in stops
    )
    table = Table((Column("Slider"), *_MEASURES.values()), rows, _skill_in_words(results))
    return Section("slider", "How much is skill, and how much luck?", answer, (chart, table))


def power_ups(results: Results) -> Section:
    tries, count = results.experiments, len(results.power_ups)
    design = tries.design
    found = luckiest_power_up(results)
    answer = (
        f"{title_of(found[1])} adds the most luck"
        if found
        else "No single power-up clearly adds luck"
    )
    pulls = {
        n: (design.capturer_wins(n), tries.without(n).capturer_wins(n)) for n in results.power_ups
    }
    lifts = {
        n: float(a) - float(b) for n, (a, b) in pulls.items() if None not in (a.number, b.number)
    }
    if lifts:
        best = max(lifts, key=lambda n: abs(lifts[n]))
        answer += (
            f". Whoever first takes {title_of(results.power_ups[best])} wins {chance(pulls[best][0])} of "
            f"games, against {chance(pulls[best][1])} when the same square is empty"
        )
    answer += "."
    points = tuple(
        point
        for n, name in results.power_ups.items()
        for point in (
            Point(
                title_of(name),
                pulls[n][0],
                "With the power-up",
                shows=Slice("capturer_wins", {"power_up": name}),
            ),
            Point(title_of(name), pulls[n][1], "The same square, empty"),
        )
    )
    chart = Chart(
        "bars",
        answer,
        "Power-up",
        "First capturer wins",
        "chance",
        points,
        neutral="The same square, empty",
    )
    capturers = Table(
        (
            Column("Power-up"),
            *(
                Column(it, "chance")
                for it in ("Games with one taken", "First capturer wins", "If the square is empty")
            ),
        ),
        tuple(
            (title_of(name), design.captured(n), *pulls[n]) for n, name in results.power_ups.items()
        ),
        "Winners take most squares, so even an empty square's capturer tends to win.",
    )
    others = [
        (f"No {words.lower_first(title_of(name))}", tries.without(n))
        for n, name in results.power_ups.items()
    ]
    table = _weighed(results, others, count, "With each one left out")
    return Section("power-ups", "What does each power-up do?", answer, (chart, capturers, table))


def rule_options(results: Results) -> Section:
    tries = results.experiments
    others = [(name, tries.tried(rules)) for name, rules in tries.options()]
    parts = []
    for verdict, pick in ((MORE_SKILL, max), (MORE_LUCK, min)):
        alike = [pair for pair in others if pair[1].verdict(tries.design, len(others)) == verdict]
        if alike:
            name, tried = pick(alike, key=lambda pair: float(pair[1].value("skill")))
            parts.append(
                f"“{name}” adds the most {verdict.split()[1]} (skill {chance(tried.value('skill'))})"
            )
    answer = f"{words.series(parts)}." if parts else "No one change clearly adds skill or luck."
    table = _weighed(results, others, len(others), "With one rule changed")
    if results.power_ups and "search" not in results.spec.rivals:
        blind = " These bots ignore power-ups: to weigh hiding them, name search as a rival."
        table = replace(table, caption=table.caption + blind)
    return Section("rules", "What does each rule do to skill and luck?", answer, (table,))


def _weighed(results: Results, others: list[tuple[str, Try]], count: int, title: str) -> Table:
    design = results.experiments.design
    rows: list[tuple[Entry, ...]] = [("As designed", "", *map(design.value, _MEASURES))]
    for name, tried in others:
        verdict = tried.verdict(design, count)
        rows.append((name, verdict, *(_compared(tried, design, it, count) for it in _MEASURES)))
    caption = f"{_skill_in_words(results)} A clear change is shown beneath its figure."
    return Table(
        (Column("Rules"), Column("Effect"), *_MEASURES.values()),
        tuple(rows),
        caption,
        title,
        is_folded=False,
    )
