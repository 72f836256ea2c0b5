"""Find best play, by whichever method the game needs."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.program import endings
from balancebook.engines.games.program.layout import SIDES
from balancebook.engines.games.program.program import Aim
from balancebook.engines.games.solving import exact
from balancebook.engines.games.solving.flow import Flow, follow
from balancebook.engines.games.solving.imperfect_information import sequence_form
from balancebook.engines.games.solving.imperfect_information.tree import Tree, unfolded
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.listing.explorer import GraphLimits, explore
from balancebook.engines.games.solving.listing.graph import GameGraph
from balancebook.engines.games.solving.perfect_information.policy import OpenGame
from balancebook.engines.games.solving.perfect_information.stalling import Stalls

_WIDEST_MATRIX = 500
_EVEN = 1e-11
_UNSETTLED = "best play could not be worked out to nine digits"


class Unsolved(Exception):
    """Its one argument is the reason."""


@dataclass(frozen=True)
class Best:
    graph: GameGraph  # with secrets, the tree of histories
    policy: Array
    values: Array  # as in `values`, less `level`
    level: float  # what endless play is worth to the first seat
    tree: Tree | None = None
    is_one_side: bool = False
    are_ties_settled: bool = True  # if not, this is just one of the best ways to play

    @property
    def is_tree(self) -> bool:
        return self.tree is not None

    @cached_property
    def situation(self) -> Array:
        """The same number for nodes that their player cannot tell apart."""
        graph = self.graph
        if self.tree:
            return self.tree.situation
        return np.where(graph.is_blind, -graph.start_of_choice - 1, np.arange(graph.size))

    @cached_property
    def flow(self) -> Flow:
        return follow(self.graph, self.policy)

    @cached_property
    def is_even(self) -> bool:
        """Whether the options that it takes at a choice are always taken equally often."""
        (edges,) = np.nonzero((self.graph.actor[self.graph.source] > CHANCE) & (self.policy > 0))
        source = self.graph.source[edges]
        return bool((np.abs(self.policy[edges] * np.bincount(source)[source] - 1) < _EVEN).all())

    @property
    def keeps_secrets(self) -> bool:
        """Whether a player may have to vary their choice so that it cannot be foreseen."""
        return self.graph.image.program.seats > 1 and (
            self.is_tree or bool(self.graph.widest_matrix)
        )

    def aim_at(self, node: int, seat: int) -> float:
        """What a seat can expect from here."""
        seat = 1 if self.is_one_side else seat
        if seat > self.values.shape[1]:
            return self.level - float(self.values[node, 0])
        return self.level + float(self.values[node, seat - 1])

    def losses(self, edges: Array) -> Array:
        """How much of their aim the player who takes each option gives up, if all play best afterward."""
        source = self.graph.source_of(edges)
        width = self.values.shape[1]
        seat = np.ones_like(source) if self.is_one_side else self.graph.actor[source]
        own = np.minimum(seat, width) - 1
        gaps = self.values[source, own] - self.values[self.graph.target[edges], own]
        return np.where(seat > width, -gaps, gaps)


def _with_secrets(graph: GameGraph, values: Array, level: float, room: GraphLimits) -> Best:
    if graph.has_loops:
        raise Unsolved(
            "something is hidden and positions come round again, so there is no end to what a player could remember"
        )
    try:
        histories = room.positions
        tree = unfolded(explore(graph.image, GraphLimits(histories // 4), observes=True), histories)
        values = values[tree.origin, 0]
        policy, are_ties_settled = sequence_form.best_policy(tree, values, histories // 40)
    except OverBudget:
        raise Unsolved(
            "something is hidden, and there are too many things that a player could have seen"
        ) from None
    for edges in tree.levels[::-1]:
        np.add.at(values, tree.graph.source[edges], policy[edges] * values[1:][edges])
    return Best(
        tree.graph,
        policy,
        values[:, None],
        level,
        tree,
        are_ties_settled=are_ties_settled,
    )


def _open_policy(
    graph: GameGraph,
    aims: list[endings.Fractions],
    paid: list[list[Fraction]],
    values: Array,
    room: GraphLimits,
) -> Array:
    """`paid` has each reward node's amount for each of the aims. It fills the values in. Raises Unsolved."""
    if graph.widest_matrix > _WIDEST_MATRIX:
        raise Unsolved(f"players choose together from more than {_WIDEST_MATRIX} options")
    rewards = np.zeros((graph.size if len(graph.reward_nodes) else 0, len(aims)))
    rewards[graph.reward_nodes] = np.array(paid, float).T
    game = OpenGame(graph, values, rewards, room.operations)
    are_opponents = len(aims) == 1 and bool((graph.actor == 2).any())
    try:
        game.find_values()
        if not graph.widest_matrix and not graph.has_loops and exact.is_possible(graph):
            columns = [
                [*map(Fraction, top.tolist(), bottom.tolist()), *more]
                for (top, bottom), more in zip(aims, paid, strict=True)
            ]
            with suppress(OverBudget):
                return exact.best_policy(graph, columns, are_opponents)
        return game.best_policy(are_opponents)
    except OverBudget:
        raise Unsolved(_UNSETTLED) from None
    except Stalls:
        raise Unsolved(
            "a player who is ahead does better the longer they wait, so no way to play is the best"
        ) from None


def find_best(graph: GameGraph, aim: Aim, room: GraphLimits) -> Best:
    """Raises Unsolved."""
    seats = graph.image.program.seats
    rows = graph.ending_rows
    aims = [endings.aim_of(rows, aim, seat) for seat in range(1, seats + 1)]
    paid = [graph.rewards(aim, seat) for seat in range(1, seats + 1)]
    is_zero_sum_on_the_way = not any(map(sum, zip(*paid, strict=True)))
    total = endings.constant_sum(*aims) if seats == 2 and is_zero_sum_on_the_way else None
    is_open = not graph.has_secrets and not graph.is_blind.any()
    is_one_side = seats == 1 or (is_open and bool((rows[:, SIDES] == 1).all()))
    if is_one_side or total is not None:
        aims = aims[:1]
        paid = paid[:1]
    elif not is_open or graph.has_loops:
        trouble = (
            "something is hidden"
            if graph.has_secrets
            else "positions come round again"
            if is_open
            else "players choose together"
        )
        who = (
            "more than two play"
            if seats > 2
            else "one player's gain is not always the other's loss"
        )
        raise Unsolved(f"best play is not defined, because {who} and {trouble}")
    values = np.zeros((graph.size, len(aims)))
    ends = np.stack([top / bottom for top, bottom in aims], 1)
    level = float(ends.min(initial=0) if is_one_side else (total or 0) / 2)
    values[graph.endings] = ends - level
    if graph.has_secrets:
        return _with_secrets(graph, values, level, room)
    is_a_team = is_one_side and seats > 1
    sides = replace(graph, actor=np.minimum(graph.actor, 1)) if is_a_team else graph
    policy = _open_policy(sides, aims, paid, values, room)
    best = Best(graph, policy, values, level, is_one_side=is_one_side)
    if graph.has_loops:
        _check(best, paid[0])
    return best


def _check(best: Best, paid: list[Fraction]) -> None:
    """Played forward, the policy must get what the values promise."""
    ends = best.graph.endings
    try:
        on_the_way = (best.flow.visits[best.graph.reward_nodes] * np.array(paid, float)).sum()
        at_the_end = (best.flow.visits[ends] * best.values[ends, 0]).sum()
        gap = abs(on_the_way + at_the_end - best.values[0, 0])
    except OverBudget:
        gap = np.inf
    if gap > 1e-9 * max(1.0, np.abs(best.values).max()):
        raise Unsolved(_UNSETTLED)
