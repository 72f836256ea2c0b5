"""Zero-sum games in which both players have the same options, as in a matchup chart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

import numpy as np

from balancebook.engines.budget import Budget
from balancebook.engines.matrix import zero_sum
from balancebook.engines.matrix.game import WholeTable, dot, prove, smallest, transposed


@dataclass(frozen=True)
class BestMix:
    shares: tuple[Fraction, ...]
    is_unique: bool


def best_mix(table: WholeTable) -> BestMix:
    """A strictly complementary one: it plays every option that is in any best mix, and beats the rest.

    The table holds what the row wins, and is skew-symmetric. Identical options share equally.
    """
    rows = list(map(tuple, table))
    copies = Counter(rows)
    kept = [rows.index(row) for row in copies]
    weights, is_unique = _weights([[table[i][j] for j in kept] for i in kept])
    total = sum(weights)
    by_row = dict(zip(copies, weights, strict=True))
    shares = tuple(Fraction(by_row[row], total * copies[row]) for row in rows)
    return BestMix(shares, is_unique and all(copies[row] == 1 for row in rows if by_row[row]))


def _weights(table: WholeTable) -> tuple[Sequence[int], bool]:
    """Average enough corners that each option is played or beaten (Goldman and Tucker, 1956)."""
    budget = Budget(zero_sum.WORK)
    size = len(table)
    face = zero_sum.best_faces(table, budget)[0]
    weights = smallest(face.point(range(size)))
    corners = 1
    while undecided := [i for i in range(size) if not weights[i] and not dot(table[i], weights)]:
        # An option's slack, which is variable `size + i`, is what it loses to the mix.
        face = face.maximised({v: 1 for i in undecided for v in (i, size + i)}, budget)
        corner = smallest(face.point(range(size)))
        earlier = corners * sum(corner)
        latest = sum(weights)
        weights = smallest([a * earlier + b * latest for a, b in zip(weights, corner, strict=True)])
        corners += 1
    prove(table, transposed(table), (weights, weights), -1)
    # A strictly complementary mix lies inside the set of best mixes, so at a corner it is the only one.
    return weights, corners == 1


def circle(leads: Sequence[Sequence[float]], among: Sequence[int]) -> list[int]:
    """Options that each beat the next, with the last beating the first. Empty if there are none.

    Of the circles of three, it is the one whose narrowest win is widest.
    """
    part = np.array(leads)[np.ix_(among, among)]
    widest = 0.0
    found = []
    for first in range(len(among)):
        narrowest = np.minimum(np.minimum(part[first][:, None], part), part[:, first][None, :])
        if narrowest.max() > widest:
            widest = narrowest.max()
            found = [first, *map(int, np.unravel_index(narrowest.argmax(), part.shape))]
    if found:
        return [among[it] for it in found]
    try:
        TopologicalSorter({j: [i for i in among if leads[i][j] > 0] for j in among}).prepare()
    except CycleError as error:
        return list(error.args[1][:-1])
    return []
