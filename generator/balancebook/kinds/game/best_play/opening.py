"""The first choice, in a game that always starts with the same one."""

import numpy as np

from balancebook.core import words
from balancebook.core.report import Chart, Column, Point, Section, Table
from balancebook.core.value import Unit, Value
from balancebook.engines.games.play.naming import player
from balancebook.engines.games.solving.best import Best
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.ties import TIE
from balancebook.kinds.game.best_play.situations import Situation, mix_in_words
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import aim_title, choice_name

_MOST_BARS = 60


def _openers(best: Best) -> list[Situation]:
    """Both players, if they choose together."""
    graph = best.graph
    if graph.actor[0] <= CHANCE or graph.degree[0] < 2:
        return []
    reply = int(graph.target[np.argmax(best.policy[: graph.degree[0]])])
    return [Situation(best, node) for node in ([0, reply] if graph.is_blind[reply] else [0])]


def _is_a_mix(best: Best, openers: list[Situation]) -> bool:
    """Where nobody has to guess, several options are taken only because each is as good."""
    return len(openers) > 1 or (best.is_tree and best.keeps_secrets and openers[0].is_mixed)


def _losses(best: Best) -> list[float]:
    return [it if it > TIE else 0.0 for it in best.losses(np.arange(best.graph.degree[0])).tolist()]


def opening_in_words(results: Results, best: Best) -> str:
    openers = _openers(best)
    if not openers:
        return ""
    first = openers[0]
    if _is_a_mix(best, openers):
        told = [f"{player(it.seat)}'s best opening is {mix_in_words(it)}" for it in openers]
        return f"{'; '.join(told)}."
    equal = [name for name, loss in zip(first.options, _losses(best), strict=True) if not loss]
    if len(equal) == len(first.options):
        return "Every opening is equally good."
    return f"The best opening is {words.series(equal, 'or', most=5)}."


def section(results: Results, best: Best) -> Section | None:
    openers = _openers(best)
    answer = opening_in_words(results, best)
    if not openers:
        return None
    first = openers[0]
    x_title = choice_name(results, first.name)
    if _is_a_mix(best, openers):
        points = [
            Point(name, Value.of(share), player(it.seat))
            for it in openers
            for name, share in zip(it.options, it.chances, strict=True)
            if share or len(it.options) < 10
        ]
        chart = Chart("bars", answer, x_title, "How often to choose it", "chance", tuple(points))
        return Section("opening", "What is the best opening?", answer, (chart,))
    unit: Unit = "chance" if results.spec.aim == "win" else "number"
    worth = [Value.of(round(best.aim_at(0, first.seat) - loss, 9) + 0.0) for loss in _losses(best)]
    title = aim_title(results, first.seat)
    rows = tuple(zip(first.options, worth, strict=True))
    table = Table(
        (Column(x_title), Column(title, unit)), rows, "With best play afterward.", is_folded=True
    )
    shown = {name for name, _ in sorted(rows, key=lambda it: -float(it[1]))[:_MOST_BARS]}
    chart = Chart(
        "bars",
        answer,
        x_title,
        title,
        unit,
        tuple(Point(*it) for it in rows if it[0] in shown),
    )
    return Section("opening", "What is the best opening?", answer, (chart, table))
