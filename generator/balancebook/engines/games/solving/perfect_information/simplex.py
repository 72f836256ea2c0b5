"""Find one player's best mix in a small zero-sum matrix, in floats and in compiled code.

`engines.matrix` is too slow for every position. This is the lexicographic simplex method: it finds
the mixes that guarantee most, and among them the best for each further goal in turn.
"""

from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.solving.ties import TIE
from balancebook.engines.jit.compiler import compiled, entry, inlined, spliced

MOST_GOALS = 3
_ATTEMPTS = 3
_TINY = 1e-12
_DUST = 1e-10


class Simplex(NamedTuple):
    """One matrix, and the arrays to solve it in."""

    payoffs: Array  # by option and reply
    goals: Array  # by goal and option; each is wanted high
    mix: Array  # the result
    tableau: Array  # a row for each reply, and then for the guarantee and each goal
    names: Array  # the variable of each column, and then of each row
    is_settled: Array  # for each column: bringing it in would spoil an earlier objective
    was_basic: Array  # for each variable, at the end of the last attempt


def new_simplex(widest: int) -> Simplex:
    return Simplex(
        np.zeros((widest, widest)),
        np.zeros((MOST_GOALS, widest)),
        np.zeros(widest),
        np.zeros((widest + 1 + MOST_GOALS, widest + 1)),
        np.zeros(2 * widest, np.int64),
        np.zeros(widest, bool),
        np.zeros(2 * widest, bool),
    )


@compiled
def _pivot(it: Simplex, options: int, rows: int, row: int, column: int) -> None:
    tableau = it.tableau
    pivot = tableau[row, column]
    for other in range(rows):
        if other != row:
            factor = tableau[other, column] / pivot
            for place in range(options + 1):
                tableau[other, place] -= factor * tableau[row, place]
            tableau[other, column] = -factor
    for place in range(options + 1):
        tableau[row, place] /= pivot
    tableau[row, column] = 1 / pivot
    it.names[column], it.names[options + row] = it.names[options + row], it.names[column]


@spliced
def _entering(it: Simplex, objective: int, options: int, by_name: bool) -> int:
    """The steepest column, or by Bland's rule the first."""
    column = -1
    for place in range(options):
        slope = it.tableau[objective, place]
        if slope < -_TINY and not it.is_settled[place]:
            is_earlier = it.names[place] < it.names[column]
            if column < 0 or (is_earlier if by_name else slope < it.tableau[objective, column]):
                column = place
    return column


@spliced
def _leaving(it: Simplex, column: int, options: int, replies: int, by_name: bool) -> int:
    """Of the rows that allow nearly the shortest step, that with the largest pivot (Harris's test)."""
    step = 1e300
    for place in range(replies):
        if it.tableau[place, column] > _TINY:
            room = max(it.tableau[place, options], 0.0) + _TINY / 100
            step = min(step, room / it.tableau[place, column])
    row = -1
    for place in range(replies):
        pivot = it.tableau[place, column]
        if pivot > _TINY and it.tableau[place, options] <= step * pivot:
            is_earlier = it.names[options + place] < it.names[options + row]
            if row < 0 or (is_earlier if by_name else pivot > it.tableau[row, column]):
                row = place
    return row


@spliced
def _set_up(it: Simplex, options: int, replies: int, goals: int) -> float:
    """Payoffs become costs from 1 to 2, and the mix is scaled up as far as they allow. Returns their range."""
    low = 1e300
    high = -1e300
    for option in range(options):
        for reply in range(replies):
            low = min(low, it.payoffs[option, reply])
            high = max(high, it.payoffs[option, reply])
    spread = high - low if high - low > TIE else 1.0
    for option in range(options):
        for reply in range(replies):
            it.tableau[reply, option] = 1 + (high - it.payoffs[option, reply]) / spread
        it.tableau[replies, option] = -1
        for goal in range(goals):
            it.tableau[replies + 1 + goal, option] = -it.goals[goal, option]
        it.is_settled[option] = False
    for row in range(replies + 1 + goals):
        it.tableau[row, options] = row < replies
    for place in range(options + replies):
        it.names[place] = place
    return spread


@inlined
def guarantee(it: Simplex, options: int, replies: int) -> float:
    """The least that the mix gets against any reply."""
    least = 1e300
    for reply in range(replies):
        paid = 0.0
        for option in range(options):
            paid += it.mix[option] * it.payoffs[option, reply]
        least = min(least, paid)
    return least


@spliced
def _ceiling(it: Simplex, options: int, replies: int) -> float:
    """The most that any option gets against the other player's best mix, which is the dual solution."""
    most = -1e300
    for option in range(options):
        paid = total = 0.0
        for column in range(options):
            if it.names[column] >= options:
                weight = max(it.tableau[replies, column], 0.0)
                paid += weight * it.payoffs[option, it.names[column] - options]
                total += weight
        most = max(most, paid / total)
    return most


@spliced
def _restore_basis(it: Simplex, options: int, replies: int, goals: int) -> None:
    """Go straight to where the last attempt ended, by the largest pivots."""
    while True:
        row = column = -1
        largest = _TINY
        for place in range(replies):
            for other in range(options):
                is_wanted = it.was_basic[it.names[other]] > it.was_basic[it.names[options + place]]
                if is_wanted and abs(it.tableau[place, other]) > largest:
                    row = place
                    column = other
                    largest = abs(it.tableau[place, other])
        if row < 0:
            return
        _pivot(it, options, replies + 1 + goals, row, column)


@spliced
def _optimise(it: Simplex, options: int, replies: int, goals: int, spread: float) -> int:
    """Returns how many pivots it took."""
    pivots = 0
    for objective in range(replies, replies + 1 + goals):
        while pivots < 100 * (options + replies):
            # Bland's rule is slow and takes small pivots, but it never goes round in a circle.
            by_name = pivots > 10 * (options + replies)
            column = _entering(it, objective, options, by_name)
            row = _leaving(it, column, options, replies, by_name) if column >= 0 else -1
            if row < 0:
                break
            _pivot(it, options, replies + 1 + goals, row, column)
            pivots += 1
        # Rounding in the payoffs counts for more in a matrix whose range is small.
        slack = _DUST / min(spread, 1.0) if objective == replies else TIE
        for column in range(options):
            it.is_settled[column] |= it.tableau[objective, column] > slack
    return pivots


@spliced
def _read_mix(it: Simplex, options: int, replies: int) -> None:
    for option in range(options):
        it.mix[option] = 0
    total = 0.0
    for row in range(replies):
        if it.names[options + row] < options and it.tableau[row, options] > _TINY:
            it.mix[it.names[options + row]] = it.tableau[row, options]
            total += it.tableau[row, options]
    for option in range(options):
        it.mix[option] /= total


@compiled
def solve_matrix(it: Simplex, options: int, replies: int, goals: int) -> int:
    """Fill in the mix. Returns the work, or -1 if the two players' mixes do not prove each other best."""
    work = 0
    for attempt in range(_ATTEMPTS):
        spread = _set_up(it, options, replies, goals)
        # A small pivot on the way can spoil the digits, though it leads to the right place.
        if attempt:
            _restore_basis(it, options, replies, goals)
        work += (4 + _optimise(it, options, replies, goals, spread)) * options * replies
        _read_mix(it, options, replies)
        gap = _ceiling(it, options, replies) - guarantee(it, options, replies)
        if gap <= (TIE if attempt else _DUST) * max(spread, 1):
            return work
        for place in range(options + replies):
            it.was_basic[it.names[place]] = place >= options
    return -1


@entry
def solve_from_python(it: Simplex, options: int, replies: int, goals: int) -> int:
    return solve_matrix(it, options, replies, goals)
