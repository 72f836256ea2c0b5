"""Best play with secrets, for one player or two opponents, as a linear program.

A *sequence* is one option in one situation, and stands for all of that player's choices that lead to it.
Sequence 0 is the empty one. A *plan* gives each of a player's sequences the chance that they play all of it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.solving.expansion import CHANCE
from balancebook.engines.games.solving.simplex import TIE
from balancebook.engines.games.solving.tree import Tree

_ITERATIONS = 200_000


@dataclass(frozen=True)
class _Side:
    """One seat's sequences."""

    edges: Array  # of the tree, at which this seat chooses
    sequence: Array  # of each of those edges
    last: Array  # for each node of the tree, the sequence that leads to it
    # For each situation:
    parent: Array
    first: Array
    degree: Array

    @property
    def size(self) -> int:
        return 1 + int(self.degree.sum())

    @property
    def constraints(self) -> Any:
        """Times a plan this is 1 and then zeros: a situation's options add up to the sequence before it."""
        situations = np.arange(1, len(self.first) + 1)
        rows = np.concatenate([[0], np.repeat(situations, self.degree), situations])
        columns = np.concatenate([np.arange(self.size), self.parent])
        entries = np.concatenate([np.ones(self.size), -np.ones(len(situations))])
        return sparse.csr_array((entries, (rows, columns)), (len(situations) + 1, self.size))

    def plan(self, chances: Array) -> Array:
        """From each sequence's chance within its situation."""
        found = chances.copy()
        for parent, first, degree in zip(
            self.parent.tolist(), self.first.tolist(), self.degree.tolist(), strict=True
        ):
            found[first : first + degree] *= found[parent]
        return found

    def best_reply(self, payoffs: Array, tie: float) -> tuple[float, Array]:
        """Given what each sequence pays by itself: the most that can be had, and the chances that get it."""
        totals, chances = payoffs.tolist(), np.eye(1, self.size)[0]
        for parent, first, degree in zip(
            *(it[::-1].tolist() for it in (self.parent, self.first, self.degree)), strict=True
        ):
            options = totals[first : first + degree]
            most = max(options)
            least = most - tie * max(map(abs, options))
            chances[first + next(n for n, it in enumerate(options) if it >= least)] = 1
            totals[parent] += most
        return totals[0], chances

    def chances(self, plan: Array, otherwise: Array) -> Array:
        """`otherwise` serves in situations that the plan never leads to."""
        kept = np.where(plan > 1e-12, plan, 0)
        totals = np.repeat(
            np.add.reduceat(kept, np.append(0, self.first)), np.append(1, self.degree)
        )
        return np.divide(kept, totals, out=otherwise.copy(), where=totals > 0)


def _side(tree: Tree, seat: int) -> _Side:
    graph = tree.graph
    nodes = np.flatnonzero(graph.actor == seat)
    _, firsts, situation = np.unique(tree.situation[nodes], return_index=True, return_inverse=True)
    degree = graph.degree[nodes[firsts]]
    first, edges = 1 + np.cumsum(degree) - degree, graph.edges_of(nodes)
    sequence = np.repeat(first[situation] - graph.first_edge[nodes], graph.degree[nodes]) + edges
    last = np.zeros(graph.size, np.int64)
    last[edges + 1] = sequence
    for level in tree.levels:
        last[1:][level] = np.where(last[1:][level], last[1:][level], last[graph.source[level]])
    return _Side(edges, sequence, last, last[nodes[firsts]], first, degree)


def _safest(own: _Side, other: _Side, payoffs: Any, floor: float | None = None) -> Array | None:
    """The plan that guarantees the most. Given a floor, the plan above it that does best against random play."""
    mine, theirs = own.constraints, other.constraints
    costs, bounds = (
        np.zeros(own.size + theirs.shape[0]),
        np.full((own.size + theirs.shape[0], 2), [-np.inf, np.inf]),
    )
    bounds[: own.size, 0] = 0
    if floor is None:
        costs[own.size] = -1
    else:
        costs[: own.size] = -payoffs @ other.plan(
            np.append(1, np.repeat(1 / other.degree, other.degree))
        )
        bounds[own.size, 0] = floor
    options: Any = {
        "maxiter": _ITERATIONS,
        "primal_feasibility_tolerance": 1e-10,
        "dual_feasibility_tolerance": 1e-10,
    }
    replies: Any = sparse.hstack([-payoffs.T, theirs.T])
    is_a_plan: Any = sparse.hstack([mine, sparse.csr_array((mine.shape[0], theirs.shape[0]))])
    found = linprog(
        costs,
        replies,
        np.zeros(other.size),
        is_a_plan,
        np.eye(1, mine.shape[0])[0],
        bounds.tolist(),
        method="highs-ds",
        options=options,
    )
    return None if found.x is None else found.x[: own.size]


def _equilibrium(sides: tuple[_Side, _Side], payoffs: Any, tie: float) -> list[Array]:
    """Each side's chances. They are checked against a best reply, so the solver need not be trusted."""
    views = [(*sides, payoffs), (*sides[::-1], -payoffs.T)]

    def guarantee(seat: int, plan: Array | None) -> float:
        own, other, paid = views[seat]
        if plan is None:
            return -np.inf
        return -other.best_reply(-(own.plan(own.chances(plan, np.zeros(own.size))) @ paid), 0)[0]

    value = guarantee(0, first := _safest(*views[0]))
    plans = []
    for seat, floor in enumerate((value, -value) if first is not None else ()):
        plan = _safest(*views[seat], floor)
        if guarantee(seat, plan) < floor - tie:
            plan = _safest(*views[seat])
        if guarantee(seat, plan) >= floor - tie:
            plans.append(plan)
    if len(plans) < 2:
        raise OverBudget
    return [
        own.chances(plans[seat], own.best_reply(paid @ plans[1 - seat], TIE)[1])
        for seat, (own, _, paid) in enumerate(views)
    ]


def best_policy(tree: Tree, values: Array, most_sequences: int) -> Array:
    """`values` has the first seat's at each ending. Raises OverBudget."""
    graph, sides = tree.graph, (_side(tree, 1), _side(tree, 2))
    policy, luck = (
        np.where(graph.actor[graph.source] == CHANCE, graph.even_policy, 1.0),
        np.ones(graph.size),
    )
    for level in tree.levels:
        luck[1:][level] = luck[graph.source[level]] * policy[level]
    ends, scale = graph.endings, float(np.abs(values).max()) or 1.0
    places = (sides[0].last[ends], sides[1].last[ends])
    payoffs = sparse.csr_array(
        (luck[ends] * values[ends] / scale, places), (sides[0].size, sides[1].size)
    )
    if min(it.size for it in sides) == 1:
        chances = [
            sides[0].best_reply(payoffs.sum(1), TIE)[1],
            sides[1].best_reply(-payoffs.sum(0), TIE)[1],
        ]
    elif sum(it.size for it in sides) > most_sequences:
        raise OverBudget
    else:
        chances = _equilibrium(sides, payoffs, TIE / 2)
    for side, own in zip(sides, chances, strict=True):
        policy[side.edges] = own[side.sequence]
    return policy
