"""One player's side of a `together`: their options, what each pays, and their best mixes."""

from dataclasses import dataclass

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.solving.listing.graph import GameGraph
from balancebook.engines.games.solving.perfect_information.simplex import Simplex, solve_from_python
from balancebook.engines.games.solving.ties import most_even

_DUST = 1e-10


@dataclass(frozen=True)
class MatrixSide:
    sign: int  # 1 for the first seat, which wants values high, and -1 for the second
    nodes: Array  # at which this player chooses: one, or one for each of the other's options
    edges: Array  # by node and option
    cells: Array  # the node that each option and reply lead to


def sides_of(graph: GameGraph, node: int) -> tuple[MatrixSide, MatrixSide]:
    """The node is the first choice of a `together`."""
    rows = np.arange(graph.first_edge[node], graph.first_edge[node + 1])
    blind = graph.target[rows]
    columns = graph.first_edge[blind][:, None] + np.arange(graph.degree[blind[0]])
    cells = graph.target[columns]
    sign = 1 if graph.actor[node] == 1 else -1
    return (
        MatrixSide(sign, np.array([node]), rows[None], cells),
        MatrixSide(-sign, blind, columns, cells.T),
    )


def _best_mix(simplex: Simplex, payoffs: Array, goals: list[Array]) -> Array:
    options, replies = payoffs.shape
    simplex.payoffs[:options, :replies] = payoffs
    simplex.goals[: len(goals), :options] = goals
    if solve_from_python(simplex, options, replies, len(goals)) < 0:
        raise OverBudget
    return simplex.mix[:options].copy()


def even_mix(simplex: Simplex, payoffs: Array, goals: list[Array]) -> Array:
    """The most even of the best mixes that do best at each goal in turn. Raises OverBudget."""
    mix = _best_mix(simplex, payoffs, goals)
    if not simplex.is_settled[: len(mix)].all():
        mix = most_even(mix, lambda costs: _best_mix(simplex, payoffs, [*goals, -costs]))
    mix[mix < _DUST] = 0
    return mix / mix.sum()


def widest_mix(simplex: Simplex, payoffs: Array) -> Array:
    """A best mix that uses every option which any best mix uses. Raises OverBudget."""
    mixes = np.array([even_mix(simplex, payoffs, [goal]) for goal in np.eye(len(payoffs))])
    return mixes[mixes.diagonal() > 0].mean(0)
