"""Follow a policy forward, in floats."""

from dataclasses import dataclass, replace

import numpy as np

from balancebook.core.stats.distribution import SMALLEST_CHANCE, Distribution
from balancebook.core.value import Value
from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.solving.components import CLOSED, SINGLE
from balancebook.engines.games.solving.graph import Components, GameGraph
from balancebook.engines.jit.compiler import entry

_NEGLIGIBLE = 1e-16
_OPERATIONS = 3_000_000_000
_OPERATIONS_FOR_LENGTHS = 400_000_000
_OPERATIONS_TO_START_A_TURN = 20_000


@entry
def _push(
    first_edge: Array,
    target: Array,
    policy: Array,
    components: Components,
    waiting: Array,
    visits: Array,
) -> int:
    """Pass what is waiting at each node along its edges, until it is all in `visits`. Returns the work, or -1."""
    order, starts, shapes = components
    work = 0
    for component in range(len(shapes) - 1, -1, -1):
        entered = 0.0
        while shapes[component] != CLOSED:
            moved = 0.0
            for place in range(starts[component + 1] - 1, starts[component] - 1, -1):
                node = order[place]
                chance = waiting[node]
                if chance:
                    waiting[node] = 0
                    visits[node] += chance
                    moved += chance
                    for edge in range(first_edge[node], first_edge[node + 1]):
                        if policy[edge]:
                            waiting[target[edge]] += chance * policy[edge]
                    work += first_edge[node + 1] - first_edge[node]
            work += starts[component + 1] - starts[component]
            entered = entered or moved
            if shapes[component] == SINGLE or moved <= _NEGLIGIBLE * entered:
                break
            if work > _OPERATIONS:
                return -1
    return work


@dataclass(frozen=True)
class Flow:
    """How one line-up plays."""

    visits: Array  # none for the nodes of a loop that is never left
    endless: float  # the chance of getting into such a loop
    is_reached: Array
    has_loops: bool


def follow(graph: GameGraph, policy: Array) -> Flow:
    """Raises OverBudget if its loops take too long to leave."""
    components = graph.components_under(policy)
    waiting = np.zeros(graph.size)
    visits = np.zeros(graph.size)
    is_reached = np.zeros(graph.size, bool)
    waiting[0] = 1
    is_reached[components.order] = True
    if _push(graph.first_edge, graph.target, policy, components, waiting, visits) < 0:
        raise OverBudget
    is_closed = np.repeat(components.shapes == CLOSED, np.diff(components.starts))
    endless = (
        max(float(waiting[components.order[is_closed]].sum()), SMALLEST_CHANCE)
        if is_closed.any()
        else 0.0
    )
    if abs(visits[graph.endings].sum() + endless - 1) > 1e-10:
        raise OverBudget
    return Flow(visits, endless, is_reached, bool(components.shapes.any()))


def mean_length(graph: GameGraph, policy: Array, flow: Flow) -> float:
    timed = np.flatnonzero(graph.length)
    turns = flow.visits[graph.source[timed]] * policy[timed] * graph.length[timed]
    return graph.first_length + float(turns.sum())


def lengths(graph: GameGraph, policy: Array, flow: Flow) -> Distribution:
    """Of games that all end. It follows them a turn at a time, and raises OverBudget if that is slow."""
    timed = np.flatnonzero((graph.length > 0) & (policy > 0) & flow.is_reached[graph.source])
    for_a_turn = _OPERATIONS_TO_START_A_TURN + 3 * graph.size + 5 * len(timed)
    if (
        for_a_turn * (4 if flow.has_loops else 1) * mean_length(graph, policy, flow)
        > _OPERATIONS_FOR_LENGTHS
    ):
        raise OverBudget
    within_a_turn = np.where(graph.length > 0, 0.0, policy)
    components = graph.components_under(within_a_turn, np.flatnonzero(flow.is_reached))
    # A loop that is left only as a turn begins looks closed, and is not.
    components.shapes[components.shapes == CLOSED] -= 1
    steps = [(int(n), timed[graph.length[timed] == n]) for n in np.unique(graph.length[timed])]
    waiting = {graph.first_length: np.eye(1, graph.size)[0]}
    ended = {}
    work = 0
    while sum(it.sum() for it in waiting.values()) > (_NEGLIGIBLE if flow.has_loops else 0):
        turn = min(waiting)
        visits = np.zeros(graph.size)
        more = _push(
            graph.first_edge, graph.target, within_a_turn, components, waiting.pop(turn), visits
        )
        work += more + for_a_turn * len(steps)
        if more < 0 or work > 2 * _OPERATIONS_FOR_LENGTHS or len(waiting) * graph.size > 50_000_000:
            raise OverBudget
        ended[turn] = float(visits[graph.endings].sum())
        for turns, edges in steps:
            onward = np.bincount(
                graph.target[edges], visits[graph.source[edges]] * policy[edges], graph.size
            )
            waiting[turn + turns] = waiting.get(turn + turns, 0) + onward
    found = Distribution.of(dict(ended.items()), "numeric")
    if not any(it.any() for it in waiting.values()):
        return found
    return replace(
        found,
        known={
            "max": Value.undefined("its rarest games were not followed to their end", "numeric")
        },
    )
