"""Best play and visits in fractions, for a graph with no loops."""

from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpq_poly

from balancebook.core.numbers import FRACTION_BITS
from balancebook.core.stats.distribution import Distribution
from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.solving.expansion import CHANCE
from balancebook.engines.games.solving.graph import Graph

POSITIONS, _EDGES, _TERMS = 200_000, 10_000_000, 200_000_000


def is_possible(graph: Graph) -> bool:
    """Loops apart."""
    is_small = graph.positions <= POSITIONS and len(graph.target) <= _EDGES
    return is_small and not graph.image.program.is_approximate


def as_fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def best_policy(graph: Graph, aims: list[list[Fraction]], signs: list[tuple[int, int]]) -> Array:
    """`aims` has a column of the endings' values for each aim. Each seat has a column, and 1 or -1 for high or low."""
    first_edge, target, weights, actors = (
        it.tolist() for it in (graph.first_edge, graph.target, graph.value, graph.actor)
    )
    columns: list[list[Any]] = [[None] * graph.size for _ in aims]
    for column, values in zip(columns, aims, strict=True):
        for node, value in zip(graph.endings.tolist(), values, strict=True):
            column[node] = fmpq(value.numerator, value.denominator)
    chosen = []
    for node in graph.components.order.tolist():
        first, last = first_edge[node : node + 2]
        if actors[node] == CHANCE:
            for column in columns:
                column[node] = sum(
                    column[target[edge]] * weights[edge] for edge in range(first, last)
                ) / sum(weights[first:last])
            if columns[0][node].height_bits() > FRACTION_BITS:
                raise OverBudget
        elif last > first:
            own, sign = signs[actors[node] - 1]
            values = [columns[own][it] for it in target[first:last]]
            chosen.append(first + values.index(max(values) if sign > 0 else min(values)))
            for column in columns:
                column[node] = column[target[chosen[-1]]]
    policy = np.where(graph.actor[graph.source] == CHANCE, graph.even_policy, 0.0)
    policy[chosen] = 1
    return policy


def visits(graph: Graph, policy: Array, by_length: bool = False) -> list[Any]:
    """The policy must take its options at each choice equally often. By length, a power of x counts the turns."""
    edges = np.flatnonzero(policy)
    first_edge = np.searchsorted(edges, np.asarray(graph.first_edge)).tolist()
    weights = np.where(graph.actor[graph.source[edges]] == CHANCE, graph.value[edges], 1).tolist()
    target, length = graph.target[edges].tolist(), graph.length[edges].tolist() if by_length else []
    found: list[Any] = [fmpq(0)] * graph.size
    found[0], terms = fmpq_poly([1]) if by_length else fmpq(1), 0
    for node in graph.components_under(policy).order[::-1].tolist():
        first, last = first_edge[node], first_edge[node + 1]
        if last == first:
            continue
        share = found[node] / sum(weights[first:last])
        if by_length:
            found[node], terms = (
                None,
                terms + (last - first) * (share.degree() + max(length[first:last])),
            )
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


def lengths(graph: Graph, policy: Array) -> Distribution:
    found = visits(graph, policy, by_length=True)
    total = sum((found[node] for node in graph.endings.tolist()), fmpq_poly())
    return Distribution.calculated(
        {graph.first_length + n: as_fraction(it) for n, it in enumerate(total.coeffs()) if it}
    )
