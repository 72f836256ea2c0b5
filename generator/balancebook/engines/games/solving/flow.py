"""Follow a policy forward, in floats."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from balancebook.core.stats.distribution import SMALLEST_CHANCE, Distribution
from balancebook.core.value import Value
from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.solving.listing.components import CLOSED, SINGLE, fetch_edges
from balancebook.engines.games.solving.listing.graph import Components, GameGraph
from balancebook.engines.jit.compiler import entry, inlined

_NEGLIGIBLE = 1e-16
_SLOWEST_SUMMED = 0.99  # nearer to 1, the sum would lose digits
_OPERATIONS = 3_000_000_000
_OPERATIONS_FOR_LENGTHS = 400_000_000
_OPERATIONS_TO_START_A_TURN = 20_000


class _FlowArrays(NamedTuple):
    first_edge: Array
    target: Array
    policy: Array
    waiting: Array
    visits: Array


@inlined
def _sweep(it: _FlowArrays, nodes: Array) -> tuple[float, int]:
    """Pass on what is waiting at each of a component's nodes. Returns how much that was, and the work."""
    moved = 0.0
    work = len(nodes)
    for node in nodes[::-1]:
        chance = it.waiting[node]
        if chance:
            it.waiting[node] = 0
            it.visits[node] += chance
            moved += chance
            for edge in range(it.first_edge[node], it.first_edge[node + 1]):
                if it.policy[edge]:
                    it.waiting[it.target[edge]] += chance * it.policy[edge]
            work += it.first_edge[node + 1] - it.first_edge[node]
    return moved, work


@inlined
def _only_waiting(waiting: Array, nodes: Array) -> int:
    """The one node at which anything waits, or -1."""
    found = -1
    for node in nodes:
        if waiting[node]:
            if found >= 0:
                return -1
            found = node
    return found


@entry
def _push(it: _FlowArrays, components: Components) -> int:
    """Pass what is waiting at each node along its edges, until it is all in `visits`. Returns the work, or -1.

    Where play comes round through one node, the same share returns each time. One sweep then does the
    whole geometric series.
    """
    order, starts, shapes = components
    work = 0
    for component in range(len(shapes) - 1, -1, -1):
        nodes = order[starts[component] : starts[component + 1]]
        fetch_edges(it.first_edge, it.target, it.policy, it.waiting, nodes)
        entered = before = 0.0
        hub = -1
        is_summed = False
        while shapes[component] != CLOSED:
            moved, more = _sweep(it, nodes)
            work += more
            if is_summed:
                it.waiting[hub] = 0
                break
            entered = entered or moved
            if shapes[component] == SINGLE or moved <= _NEGLIGIBLE * entered:
                break
            if work > _OPERATIONS:
                return -1
            only = _only_waiting(it.waiting, nodes)
            is_summed = only == hub >= 0 and it.waiting[hub] < _SLOWEST_SUMMED * before
            if is_summed:
                it.waiting[hub] /= 1 - it.waiting[hub] / before
            hub = only
            before = it.waiting[max(hub, 0)]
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
    if _push(_FlowArrays(graph.first_edge, graph.target, policy, waiting, visits), components) < 0:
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


@entry
def _expected_turns(first_edge: Array, length: Array, policy: Array, visits: Array) -> float:
    total = 0.0
    for node in range(len(visits)):
        turns = 0.0
        for edge in range(first_edge[node], first_edge[node + 1]):
            turns += policy[edge] * length[edge]
        total += visits[node] * turns
    return total


def mean_length(graph: GameGraph, policy: Array, flow: Flow) -> float:
    arrays = graph.first_edge, graph.length, policy, flow.visits
    return graph.first_length + _expected_turns(*arrays)


def lengths(graph: GameGraph, policy: Array, flow: Flow) -> Distribution:
    """Of games that all end. It follows them a turn at a time, and raises OverBudget if that is slow."""
    turns_to_follow = (4 if flow.has_loops else 1) * mean_length(graph, policy, flow)
    for_a_turn = _OPERATIONS_TO_START_A_TURN + 3 * graph.size
    if for_a_turn * turns_to_follow > _OPERATIONS_FOR_LENGTHS:
        raise OverBudget
    timed = np.flatnonzero((graph.length > 0) & (policy > 0) & flow.is_reached[graph.source])
    for_a_turn += 5 * len(timed)
    if for_a_turn * turns_to_follow > _OPERATIONS_FOR_LENGTHS:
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
        arrays = _FlowArrays(
            graph.first_edge, graph.target, within_a_turn, waiting.pop(turn), visits
        )
        more = _push(arrays, components)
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
