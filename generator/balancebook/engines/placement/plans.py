"""Two-player worker placement as a matrix: each player fixes an order of preference in advance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

from balancebook.engines.placement.lookahead import HoldingIndex, PlacementBoard, Points

MOST_CELLS = 60_000

PreferenceOrder = tuple[int, ...]


@dataclass(frozen=True)
class PlanTable:
    """Plans that pay the same against every reply are listed once."""

    plans: tuple[list[PreferenceOrder], list[PreferenceOrder]]
    leads: list[list[Fraction]]  # the first player's points less the second's
    reordered: int  # how many of the richest spaces the plans differ over


def plan_table(board: PlacementBoard, turns: Sequence[int]) -> PlanTable:
    ranked = sorted(range(len(board.slots)), key=lambda space: -board.space_worths[space])
    # By a player's last turn only so many spaces can be full, so later preferences never matter.
    last_turns = [
        max((t for t, p in enumerate(turns) if p == player), default=0) for player in (0, 1)
    ]
    depths = [1 + _most_full(board.slots, turn) for turn in last_turns]
    reordered = max(
        size
        for size in range(1, len(ranked) + 1)
        if math.prod(math.perm(size, min(size, depth)) for depth in depths) <= MOST_CELLS
    )
    first, second = (
        [
            (*top, *ranked[reordered:])[:depth]
            for top in permutations(ranked[:reordered], min(reordered, depth))
        ]
        for depth in depths
    )
    holdings = HoldingIndex(board)
    rows: dict[tuple[Points, ...], PreferenceOrder] = {}
    for plan in first:
        rows.setdefault(tuple(_lead((plan, reply), turns, holdings) for reply in second), plan)
    columns: dict[tuple[Points, ...], PreferenceOrder] = {}
    for reply, column in zip(second, zip(*rows, strict=True), strict=True):
        columns.setdefault(column, reply)
    leads = [[Fraction(lead) for lead in row] for row in zip(*columns, strict=True)]
    return PlanTable((list(rows.values()), list(columns.values())), leads, reordered)


def _most_full(slots: Sequence[int], workers: int) -> int:
    full = 0
    for size in sorted(slots):
        workers -= size
        if workers >= 0:
            full += 1
    return full


def _lead(
    plans: tuple[PreferenceOrder, PreferenceOrder], turns: Sequence[int], holdings: HoldingIndex
) -> Points:
    free = list(holdings.board.slots)
    held = [0, 0]
    for player in turns:
        space = next(space for space in plans[player] if free[space])
        free[space] -= 1
        held[player] = holdings.after(held[player], space)
    return holdings.points(held[0]) - holdings.points(held[1])
