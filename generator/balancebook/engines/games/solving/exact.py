"""Best play and visits in fractions, for a graph with no loops."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpq_poly

from balancebook.core.numbers import FRACTION_BITS
from balancebook.core.stats.distribution import Distribution
from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.listing.graph import GameGraph

POSITIONS = 200_000
_EDGES = 10_000_000
_TERMS = 200_000_000


def is_possible(graph: GameGraph) -> bool:
    """Loops apart."""
    is_small = graph.positions <= POSITIONS and len(graph.target) <= _EDGES
    return is_small and not graph.is_approximate


def as_fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def best_policy(graph: GameGraph, aims: list[list[Fraction]], are_opponents: bool) -> Array:
    """By the rule for equal options that `ties` describes.

    `aims` has the values of the endings and then of the rewards, for each seat, or for just the first of two opponents.
    """
    first_edge, target, weights, actors, may_pass = (
        it.tolist()
        for it in (graph.first_edge, graph.target, graph.value, graph.actor, graph.may_pass)
    )
    # Two opponents have two more columns: the value when the first, or the second, meets random play.
    columns: list[list[Any]] = []
    for values in aims * 3 if are_opponents else aims:
        columns.append([None] * graph.size)
        for node, value in zip([*graph.endings, *graph.reward_nodes], values, strict=True):
            columns[-1][node] = fmpq(value.numerator, value.denominator)

    def best_of(edges: Sequence[int], column: list[Any], pick: Any) -> list[int]:
        best = pick(column[target[edge]] for edge in edges)
        return [edge for edge in edges if column[target[edge]] == best]

    policy = np.where(graph.actor[graph.source] == CHANCE, graph.even_policy(), 0.0)
    for node in graph.components.order.tolist():
        edges = range(first_edge[node], first_edge[node + 1])
        seat = actors[node]
        if seat == CHANCE:
            total = sum(weights[edges.start : edges.stop])
            for column in columns:
                onward = sum(column[target[edge]] * weights[edge] for edge in edges) / total
                column[node] = onward + (column[node] or 0)
        elif edges:
            pick = min if are_opponents and seat == 2 else max
            kept = best_of(edges, columns[0 if are_opponents else seat - 1], pick)
            if may_pass[node] and kept[0] == edges[0]:
                kept = kept[:1]
            if are_opponents:
                kept = best_of(kept, columns[seat], pick)
            policy[kept] = 1 / len(kept)
            for number, column in enumerate(columns):
                taken = edges if are_opponents and number == 3 - seat else kept
                column[node] = sum(column[target[edge]] for edge in taken) / len(taken)
        if any(column[node].height_bits() > FRACTION_BITS for column in columns):
            raise OverBudget
    return policy


def visits(graph: GameGraph, policy: Array, by_length: bool = False) -> list[Any]:
    """The policy must take its options at each choice equally often. By length, a power of x counts the turns."""
    edges = np.flatnonzero(policy)
    first_edge = np.searchsorted(edges, np.asarray(graph.first_edge)).tolist()
    weights = np.where(graph.actor[graph.source[edges]] == CHANCE, graph.value[edges], 1).tolist()
    target = graph.target[edges].tolist()
    length = graph.length[edges].tolist() if by_length else []
    found: list[Any] = [fmpq(0)] * graph.size
    found[0] = fmpq_poly([1]) if by_length else fmpq(1)
    terms = 0
    for node in graph.components_under(policy).order[::-1].tolist():
        first = first_edge[node]
        last = first_edge[node + 1]
        if last == first:
            continue
        share = found[node] / sum(weights[first:last])
        if by_length:
            found[node] = None
            terms = terms + (last - first) * (share.degree() + max(length[first:last]))
            if terms > _TERMS:
                raise OverBudget
            for edge in range(first, last):
                found[target[edge]] += (share * weights[edge]).left_shift(length[edge])
        elif share.height_bits() > FRACTION_BITS:
            raise OverBudget
        else:
            for edge in range(first, last):
                found[target[edge]] += share if weights[edge] == 1 else share * weights[edge]
    return found


def lengths(graph: GameGraph, policy: Array) -> Distribution:
    found = visits(graph, policy, by_length=True)
    total = sum((found[node] for node in graph.endings.tolist()), fmpq_poly())
    return Distribution.calculated(
        {graph.first_length + n: as_fraction(it) for n, it in enumerate(total.coeffs()) if it}
    )
