"""Best play with secrets, for one player or two opponents."""

from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse

from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.solving.imperfect_information.safe_plans import SafePlans
from balancebook.engines.games.solving.imperfect_information.sequences import (
    Sequences,
    sequences_of,
)
from balancebook.engines.games.solving.imperfect_information.tree import Tree
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.ties import TIE


def _equilibrium(sides: tuple[Sequences, Sequences], payoffs: Any) -> tuple[list[Array], bool]:
    """Each side's chances, and whether equal options were settled by the usual rule.

    The plans are checked against a best reply, so the solver need not be trusted.
    """
    views = [(*sides, payoffs), (*sides[::-1], -payoffs.T)]

    def guarantee(seat: int, plan: Array) -> float:
        own, other, paid = views[seat]
        return -other.best_reply(-(own.plan(own.chances(plan, np.zeros(own.size))) @ paid))[0]

    solvers = [SafePlans(*it) for it in views]
    plans = [it.safest for it in solvers]
    floors = [guarantee(*it) for it in enumerate(plans)]
    if sum(floors) < -TIE / 2:
        raise OverBudget
    settled = 0
    for seat, solver in enumerate(solvers):
        with suppress(OverBudget):
            plan = solver.preferred()
            if guarantee(seat, plan) >= floors[seat] - TIE / 4:
                plans[seat] = plan
                settled += 1
    chances = [
        own.chances(plans[seat], own.best_reply(paid @ plans[1 - seat])[1])
        for seat, (own, _, paid) in enumerate(views)
    ]
    return chances, settled == len(solvers)


def best_policy(tree: Tree, values: Array, most_sequences: int) -> tuple[Array, bool]:
    """`values` has the first seat's at each ending. Also says if ties are settled. Raises OverBudget."""
    graph = tree.graph
    policy = np.where(graph.actor[graph.source] == CHANCE, graph.even_policy(), 1.0)
    luck = np.ones(graph.size)
    for level in tree.levels:
        luck[1:][level] = luck[graph.source[level]] * policy[level]
    sides = sequences_of(tree, 1, luck), sequences_of(tree, 2, luck)
    ends = graph.endings
    scale = float(np.abs(values).max()) or 1.0
    places = (sides[0].last[ends], sides[1].last[ends])
    payoffs = sparse.csr_array(
        (luck[ends] * values[ends] / scale, places), (sides[0].size, sides[1].size)
    )
    if min(it.size for it in sides) == 1:
        chances = [sides[0].best_reply(payoffs.sum(1))[1], sides[1].best_reply(-payoffs.sum(0))[1]]
        are_ties_settled = True
    elif sum(it.size for it in sides) > most_sequences:
        raise OverBudget
    else:
        chances, are_ties_settled = _equilibrium(sides, payoffs)
    for side, own in zip(sides, chances, strict=True):
        policy[side.edges] = own[side.sequence]
    return policy, are_ties_settled
