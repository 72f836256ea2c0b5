"""The most that one seat can get when the others keep to a given policy: the value of a best response."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from balancebook.core.numbers import FRACTION_BITS, Number
from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.program.endings import aim_of
from balancebook.engines.games.program.program import Aim
from balancebook.engines.games.solving import exact
from balancebook.engines.games.solving.imperfect_information.sequences import sequences_of
from balancebook.engines.games.solving.imperfect_information.tree import Tree
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.listing.graph import GameGraph
from balancebook.engines.games.solving.perfect_information.simplex import new_simplex
from balancebook.engines.games.solving.perfect_information.values import (
    UNSETTLED,
    ValueArrays,
    find_values,
)

_OPERATIONS = 3_000_000_000
_MOST_EDGES_IN_FRACTIONS = 100_000


def _paid(graph: GameGraph, aim: Aim, seat: int) -> Array:
    found = np.zeros(graph.size)
    found[graph.endings] = np.divide(*aim_of(graph.ending_rows, aim, seat))
    return found


def in_tree(tree: Tree, policy: Array, aim: Aim, seat: int) -> float:
    """Where something is hidden. The seat remembers all that it has seen."""
    graph = tree.graph
    chances = np.where(graph.actor[graph.source] == seat, 1.0, policy)
    reach = np.ones(graph.size)
    for level in tree.levels:
        reach[1:][level] = reach[graph.source[level]] * chances[level]
    own = sequences_of(tree, seat, reach)
    return own.best_reply(np.bincount(own.last, reach * _paid(graph, aim, seat), own.size))[0]


def _choosing_first(graph: GameGraph, policy: Array, seat: int) -> tuple[GameGraph, Array]:
    """In each `together`, the seat's choice is moved before the others', which it cannot see."""
    edges = np.flatnonzero(graph.is_blind[graph.target] & (graph.actor[graph.source] != seat))
    start = np.arange(graph.size)
    reach = np.ones(graph.size)
    for _ in range(graph.image.program.seats):
        start[graph.target[edges]] = start[graph.source[edges]]
        reach[graph.target[edges]] = reach[graph.source[edges]] * policy[edges]
    blind = np.flatnonzero(graph.is_blind & (graph.actor == seat))
    starts, firsts, group = np.unique(start[blind], return_index=True, return_inverse=True)
    options = graph.degree[blind[firsts]]
    # Each of its options gets a new node, at which chance makes the earlier seats' choices.
    first_new = graph.size + np.cumsum(options) - options
    own = graph.edges_of(blind)
    place = own - graph.first_edge[graph.source[own]]
    kept = ~np.isin(graph.source, starts)
    new = graph.size + np.arange(options.sum())
    source = np.concatenate(
        [
            graph.source[kept],
            np.repeat(starts, options),
            np.repeat(first_new[group], graph.degree[blind]) + place,
        ]
    )
    target = np.concatenate([graph.target[kept], new, graph.target[own]])
    chances = np.concatenate([policy[kept], np.ones(len(new)), reach[graph.source[own]]])
    order = np.argsort(source, kind="stable")
    actor = np.append(graph.actor, np.full(len(new), CHANCE, graph.actor.dtype))
    actor[starts] = seat
    first_edge = np.searchsorted(source[order], np.arange(len(actor) + 1))
    changed = replace(
        graph,
        actor=actor,
        first_edge=first_edge.astype(graph.first_edge.dtype),
        target=target[order].astype(graph.target.dtype),
    )
    return changed, chances[order]


def _in_fractions(graph: GameGraph, policy: Array, aim: Aim, seat: int) -> Fraction:
    first_edge, target, weights, actor, is_taken = (
        it.tolist() for it in (graph.first_edge, graph.target, graph.value, graph.actor, policy > 0)
    )
    values: list[Any] = [None] * graph.size
    tops, bottoms = (it.tolist() for it in aim_of(graph.ending_rows, aim, seat))
    for node, top, bottom in zip(graph.endings.tolist(), tops, bottoms, strict=True):
        values[node] = fmpq(top, bottom)
    for node in graph.components.order.tolist():
        edges = range(first_edge[node], first_edge[node + 1])
        if actor[node] == seat:
            values[node] = max(values[target[it]] for it in edges)
        elif edges:
            odds = [weights[it] if actor[node] == CHANCE else int(is_taken[it]) for it in edges]
            total = sum(values[target[it]] * n for it, n in zip(edges, odds, strict=True))
            values[node] = total / sum(odds)
        if values[node].height_bits() > FRACTION_BITS:
            raise OverBudget
    return exact.as_fraction(values[0])


def in_graph(graph: GameGraph, policy: Array, aim: Aim, seat: int, is_even: bool) -> Number:
    """Where nothing is hidden, and no score is left out. Play that never ends is the worst result.

    If the policy `is_even` between the options that it takes, the answer may be exact. Raises OverBudget.
    """
    is_small = exact.is_possible(graph) and len(policy) <= _MOST_EDGES_IN_FRACTIONS
    if is_even and is_small and not graph.has_loops and not graph.is_blind.any():
        return _in_fractions(graph, policy, aim, seat)
    paid = _paid(graph, aim, seat)
    worst = min(paid.min(), 0.0)
    paid[graph.endings] -= worst
    if (graph.is_blind & (graph.actor == seat)).any():
        graph, policy = _choosing_first(graph, policy, seat)
        paid = np.pad(paid, (0, graph.size - len(paid)))
    is_own = graph.actor == seat
    actor = np.where(is_own, 1, np.minimum(graph.actor, CHANCE)).astype(graph.actor.dtype)
    chances = np.where(np.repeat(is_own, graph.degree), 1.0, policy)
    nowhere = np.zeros(graph.size, bool)
    problem = ValueArrays(
        first_edge=graph.first_edge,
        target=graph.target,
        actor=actor,
        is_blind=nowhere.astype(graph.is_blind.dtype),
        may_pass=nowhere,
        chances=chances,
        values=paid[:, None],
        rewards=np.zeros((0, 1)),
        earlier=np.zeros(graph.size),
        steps=np.zeros(graph.size),
        can_stay=nowhere.copy(),
    )
    # The policy leaves many loops unplayed, and what is left falls into smaller components.
    components = graph.components_under(chances)
    scale = float(paid.max()) or 1.0
    if find_values(problem, new_simplex(0), *components, scale, 0.0, _OPERATIONS) == UNSETTLED:
        raise OverBudget
    return float(paid[0] + worst)
