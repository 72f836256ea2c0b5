"""Find best play, by whichever method the game needs."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.machine import endings
from balancebook.engines.games.machine.games import Guide
from balancebook.engines.games.machine.instructions import SIDES
from balancebook.engines.games.rules.definition import Aim
from balancebook.engines.games.solving import exact, sequence_form
from balancebook.engines.games.solving.expansion import CHANCE
from balancebook.engines.games.solving.explorer import Room, explore
from balancebook.engines.games.solving.flow import Flow, follow
from balancebook.engines.games.solving.graph import Graph
from balancebook.engines.games.solving.tree import unfolded
from balancebook.engines.games.solving.values import Problem, find_values

_WIDEST_MATRIX = 500
_UNSETTLED = "best play could not be worked out to nine digits"


class Unsolved(Exception):
    """Its one argument is the reason."""


@dataclass(frozen=True)
class Best:
    graph: Graph  # with secrets, the tree of histories
    policy: Array
    values: Array  # as in `values`, less `level`
    level: float  # what endless play is worth to the first seat
    situation: Array  # the same number for nodes that their player cannot tell apart
    is_tree: bool = False
    is_one_side: bool = False

    @cached_property
    def flow(self) -> Flow:
        return follow(self.graph, self.policy)

    @cached_property
    def mixes(self) -> bool:
        is_choice = self.graph.actor[self.graph.source] > CHANCE
        return bool((is_choice & (self.policy > 0) & (self.policy < 1)).any())

    @property
    def guide(self) -> Guide:
        return Guide(self.graph.first_edge, self.graph.target, self.policy)

    def aim_at(self, node: int, seat: int) -> float:
        """What a seat can expect from here."""
        seat = 1 if self.is_one_side else seat
        if seat > self.values.shape[1]:
            return self.level - float(self.values[node, 0])
        return self.level + float(self.values[node, seat - 1])

    def losses(self, edges: Array) -> Array:
        """How much of their aim the player who takes each option gives up, if all play best afterward."""
        source, width = self.graph.source[edges], self.values.shape[1]
        seat = np.ones_like(source) if self.is_one_side else self.graph.actor[source]
        own = np.minimum(seat, width) - 1
        gaps = self.values[source, own] - self.values[self.graph.target[edges], own]
        return np.where(seat > width, -gaps, gaps)


def _has_plain_matrices(graph: Graph) -> bool:
    """Whether nothing is rolled between the two choices of a `together`."""
    if not graph.is_blind.any():
        return True
    leads_to_blind = graph.is_blind[graph.target]
    sources = np.unique(graph.source[leads_to_blind])
    return bool(
        (graph.actor[sources] > CHANCE).all() and leads_to_blind[graph.edges_of(sources)].all()
    )


def _with_secrets(graph: Graph, values: Array, level: float, room: Room) -> Best:
    if graph.has_loops:
        raise Unsolved(
            "something is hidden and positions come round again, so there is no end to what a player could remember"
        )
    try:
        histories = room.positions
        tree = unfolded(explore(graph.image, Room(histories // 4), observes=True), histories)
        values = values[tree.origin, 0]
        policy = sequence_form.best_policy(tree, values, histories // 40)
    except OverBudget:
        raise Unsolved(
            "something is hidden, and there are too many things that a player could have seen"
        ) from None
    for edges in tree.levels[::-1]:
        np.add.at(values, tree.graph.source[edges], policy[edges] * values[1:][edges])
    return Best(tree.graph, policy, values[:, None], level, tree.situation, is_tree=True)


def _in_the_open(graph: Graph, values: Array, level: float, room: Room, is_one_side: bool) -> Best:
    situation, widest = np.arange(graph.size), 0
    if graph.is_blind.any():
        (blind,) = np.nonzero(graph.is_blind[graph.target])
        situation[graph.target[blind]] = graph.target[graph.first_edge[graph.source[blind]]]
        widest = int(graph.degree[np.append(graph.source[blind], graph.target[blind])].max())
    if widest > _WIDEST_MATRIX:
        raise Unsolved(f"players choose together from more than {_WIDEST_MATRIX} options")
    problem = Problem(
        graph.first_edge,
        graph.target,
        np.minimum(graph.actor, 1) if is_one_side else graph.actor,
        graph.is_blind,
        values,
        graph.even_policy.copy(),
        np.ones(graph.size, bool),
        np.zeros((widest, widest)),
        np.zeros((widest + 1, widest + 1)),
        np.zeros(2 * widest, np.int64),
        np.zeros(2 * widest),
    )
    if not find_values(problem, *graph.components, float(np.abs(values).max()), room.operations):
        raise Unsolved(_UNSETTLED)
    return Best(graph, problem.policy, values, level, situation, is_one_side=is_one_side)


def find_best(graph: Graph, aim: Aim, room: Room) -> Best:
    """Raises Unsolved."""
    seats, rows = graph.image.program.seats, graph.ending_rows
    aims = [endings.aim_of(rows, aim, seat) for seat in range(1, seats + 1)]
    total = endings.constant_sum(*aims) if seats == 2 else None
    is_open = not graph.has_secrets and not graph.is_blind.any()
    is_one_side = seats == 1 or (is_open and bool((rows[:, SIDES] == 1).all()))
    if is_one_side or total is not None:
        aims = aims[:1]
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
    if graph.has_secrets or not _has_plain_matrices(graph):
        return _with_secrets(graph, values, level, room)
    best = _in_the_open(graph, values, level, room, is_one_side)
    if is_open and not graph.has_loops and exact.is_possible(graph):
        columns = [list(map(Fraction, top.tolist(), bottom.tolist())) for top, bottom in aims]
        signs = (
            [(seat % len(aims), 1) for seat in range(seats)]
            if is_one_side or len(aims) > 1
            else [(0, 1), (0, -1)]
        )
        with suppress(OverBudget):
            best.policy[:] = exact.best_policy(graph, columns, signs)
    if graph.has_loops:
        _check(best)
    return best


def _check(best: Best) -> None:
    """Played forward, the policy must get what the values promise."""
    ends = best.graph.endings
    try:
        gap = abs((best.flow.visits[ends] * best.values[ends, 0]).sum() - best.values[0, 0])
    except OverBudget:
        gap = np.inf
    if gap > 1e-9 * max(1.0, np.abs(best.values).max()):
        raise Unsolved(_UNSETTLED)
