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
from balancebook.engines.arena.experiments import Experiment, ExperimentMeasure, PairedEffect
from balancebook.kinds.territory.experiments import SLIDER, captured, capturer_wins
from balancebook.kinds.territory.findings import chance, luckiest_power_up
from balancebook.kinds.territory.results import Results
from balancebook.kinds.territory.wording import title_of

_EFFECTS = {
    PairedEffect.MORE_SKILL: "More skill",
    PairedEffect.MORE_LUCK: "More luck",
    PairedEffect.NONE_CLEAR: "None clear",
    PairedEffect.OFTEN_CAPPED: "Often stopped at the cap",
    PairedEffect.WEAKER_BOT_LEADS: "The weaker bot leads",
}
_MEASURES: dict[ExperimentMeasure, Column] = {
    "skill": Column("Skill", "chance"),
    "first seat wins": Column("First seat wins", "chance"),
    "draws": Column("Draws", "chance"),
    "turns": Column("Turns"),
}


def _skill_in_words(results: Results) -> str:
    strong, weak = results.spec.rivals
    return (
        f"Skill is how often {strong} finishes ahead of {weak}, with level scores as half: "
        f"50% is pure luck. The other columns have {strong} in every seat."
    )


def _compared(
    after: Experiment, before: Experiment, measure: ExperimentMeasure, comparisons: int
) -> Compared:
    change = after.change_from(before, measure, comparisons)
    return Compared(after.value(measure), before.value(measure), change.size)


def slider(results: Results) -> Section:
    experiments = results.experiments
    strong, weak = results.spec.rivals
    stops = sorted({*SLIDER, results.spec.chance})
    pure = experiments.at(Fraction(0))
    wild = experiments.at(Fraction(1))
    answer = (
        f"{words.capital(strong)} finishes ahead of {weak} in {chance(pure.value('skill'))} of pure "
        f"games, {chance(results.skill())} as designed, and {chance(wild.value('skill'))} with the slider at 1."
    )
    points = tuple(
        Point(
            as_label(stop),
            experiments.at(stop).value("skill"),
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
            words.label(stop) + (" (as designed)" if stop == results.spec.chance else ""),
            *(experiments.at(stop).value(measure) for measure in _MEASURES),
        )
        for stop in stops
    )
    table = Table((Column("Slider"), *_MEASURES.values()), rows, _skill_in_words(results))
    return Section("slider", "How much is skill, and how much luck?", answer, (chart, table))


def power_ups(results: Results) -> Section:
    experiments = results.experiments
    count = len(results.power_ups)
    design = experiments.design
    found = luckiest_power_up(results)
    answer = (
        f"{title_of(found[1])} adds the most luck"
        if found
        else "No single power-up clearly adds luck"
    )
    pulls = {
        n: (capturer_wins(design, n), capturer_wins(experiments.without(n), n))
        for n in results.power_ups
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
            (title_of(name), captured(design, n), *pulls[n])
            for n, name in results.power_ups.items()
        ),
        "Winners take most squares, so even an empty square's capturer tends to win.",
    )
    others = [
        (f"No {words.lower_first(title_of(name))}", experiments.without(n))
        for n, name in results.power_ups.items()
    ]
    table = _weighed(results, others, count, "With each one left out")
    return Section("power-ups", "What does each power-up do?", answer, (chart, capturers, table))


def rule_options(results: Results) -> Section:
    experiments = results.experiments
    others = [(name, experiments.with_rules(rules)) for name, rules in experiments.options()]
    parts = []
    for effect, word, pick in (
        (PairedEffect.MORE_SKILL, "skill", max),
        (PairedEffect.MORE_LUCK, "luck", min),
    ):
        alike = [
            it for it in others if it[1].effect_on_skill(experiments.design, len(others)) is effect
        ]
        if alike:
            name, tried = pick(alike, key=lambda pair: float(pair[1].value("skill")))
            parts.append(f"“{name}” adds the most {word} (skill {chance(tried.value('skill'))})")
    answer = f"{words.series(parts)}." if parts else "No one change clearly adds skill or luck."
    table = _weighed(results, others, len(others), "With one rule changed")
    if results.power_ups and "search" not in results.spec.rivals:
        blind = " These bots ignore power-ups: to weigh hiding them, name search as a rival."
        table = replace(table, caption=table.caption + blind)
    return Section("rules", "What does each rule do to skill and luck?", answer, (table,))


def _weighed(
    results: Results, others: list[tuple[str, Experiment]], count: int, title: str
) -> Table:
    design = results.experiments.design
    rows: list[tuple[Entry, ...]] = [("As designed", "", *map(design.value, _MEASURES))]
    for name, tried in others:
        verdict = _EFFECTS[tried.effect_on_skill(design, count)]
        rows.append((name, verdict, *(_compared(tried, design, it, count) for it in _MEASURES)))
    caption = f"{_skill_in_words(results)} A clear change is shown beneath its figure."
    return Table(
        (Column("Rules"), Column("Effect"), *_MEASURES.values()),
        tuple(rows),
        caption,
        title,
        is_folded=False,
        comparisons=count,
    )
