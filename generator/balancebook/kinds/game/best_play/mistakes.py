"""What it costs to take the wrong option, in the situations that best play leads to."""

import numpy as np

from balancebook.core import words
from balancebook.core.report import Column, Rows, Section, Table
from balancebook.core.value import Unit, Value
from balancebook.engines.games.league import options
from balancebook.engines.games.program.endings import distinct, ranks
from balancebook.engines.games.solving.best import Best
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import choice_name

_MOST_MISTAKES = 8
_MOST_OPTIONS = 25_000_000  # in all the positions together; more would take gigabytes to sort
_SMALLEST_LOSS = 1e-8


def _mistakes(results: Results, best: Best) -> list[tuple[str, str, str, float, float]]:
    """The choice, the wrong option, the right one, how many times a game it is possible, and its average cost."""
    graph = best.graph
    visits = best.flow.visits
    (nodes,) = np.nonzero((graph.actor > CHANCE) & (graph.degree > 1) & (visits > 0))
    if not len(nodes):
        return []
    edges = graph.edges_of(nodes)
    source = graph.source_of(edges)
    names, codes = options.named(results.program, graph.site[source], graph.value[edges])
    # A player who cannot tell nodes apart loses the average over them.
    alike = ranks(
        best.situation[source] * int(graph.degree.max()) + edges - graph.first_edge[source]
    )
    losses = (
        np.bincount(alike, visits[source] * best.losses(edges)) / np.bincount(alike, visits[source])
    )[alike]
    starts = np.cumsum(graph.degree[nodes]) - graph.degree[nodes]
    right = np.repeat(codes[np.lexsort((-best.policy[edges], source))[starts]], graph.degree[nodes])
    is_wrong = losses > _SMALLEST_LOSS
    pairs, places = distinct(codes[is_wrong], right[is_wrong])
    source = source[is_wrong]
    losses = losses[is_wrong]
    costs = np.bincount(places, visits[source] * losses) / np.bincount(places, visits[source])
    # Several wrong groups of one size are one chance to go wrong.
    once = np.unique(source.astype(np.int64) * len(pairs) + places, return_index=True)[1]
    times = np.bincount(places[once], visits[source[once]])
    found = []
    for place in np.lexsort((costs.round(12), -times.round(12)))[:_MOST_MISTAKES]:
        wrong, instead = (names[it] for it in pairs[place])
        taken = (
            f"the wrong {results.option_name(wrong)}"
            if wrong == instead
            else results.option_name(wrong)
        )
        found.append(
            (
                wrong[0],
                taken,
                results.option_name(instead),
                float(times[place]),
                float(costs[place]),
            )
        )
    return found


def section(results: Results, best: Best) -> Section | None:
    graph = best.graph
    if graph.degree[(graph.actor > CHANCE) & (best.flow.visits > 0)].sum() > _MOST_OPTIONS:
        return None
    title = "What do mistakes cost?"
    found = _mistakes(results, best)
    if not found:
        return Section(
            "mistakes",
            title,
            "Nothing: wherever best play leads, every option is as good as any other.",
        )
    unit: Unit = "chance gap" if results.spec.aim == "win" else "number"
    what = (
        "the chance of winning" if results.spec.aim == "win" else f"the player's {results.spec.aim}"
    )
    _, wrong, right, _, cost = found[0]
    answer = (
        f"The commonest chance to go wrong is choosing {wrong} when {right} is best. On average "
        f"that takes {words.number_in(cost, unit)} off {what}."
    )
    columns = (
        *map(Column, ("Choice", "Mistake", "Best play", "Chances in a game")),
        Column("Average cost", unit),
    )
    rows: Rows = tuple(
        (choice_name(results, it[0]), *it[1:3], Value.of(it[3]), Value.of(it[4])) for it in found
    )
    caption = f"The cost is what one mistake takes off {what}, with best play afterward."
    return Section("mistakes", title, answer, (Table(columns, rows, caption),))
