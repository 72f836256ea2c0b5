"""Work out each node's value under best play, and the policy that gets it, in compiled code.

A value is a row with a column for each seat. For one player, or for two opponents, it has a single
column, which the first seat wants high and the second low. Play that never ends is worth 0.
"""

from typing import NamedTuple

from balancebook.engines.arrays import Array
from balancebook.engines.games.solving.components import SINGLE
from balancebook.engines.games.solving.expansion import CHANCE
from balancebook.engines.games.solving.simplex import TIE, solve_matrix
from balancebook.engines.jit.compiler import compiled, entry, inlined, spliced
from balancebook.engines.jit.pointers import pointer

_SETTLED = 1e-13


class Problem(NamedTuple):
    first_edge: Array
    target: Array
    actor: Array
    is_blind: Array
    values: Array  # the endings' are given
    policy: Array  # chance's is given
    is_safe: Array  # whether play from a node is known not to stall
    # Room for one matrix.
    table: Array
    tableau: Array
    names: Array
    mix: Array


@inlined
def _sign(it: Problem, node: int) -> int:
    return -1 if it.values.shape[1] == 1 and it.actor[node] == 2 else 1


@inlined
def _is_matrix(it: Problem, node: int) -> bool:
    return bool(it.is_blind[it.target[it.first_edge[node]]])


@compiled
def _play_matrix(it: Problem, node: int, tie: float) -> int:
    """Each of the node's options leads to a blind choice between the same replies. Returns the work, or -1."""
    first, sign = it.first_edge[node], _sign(it, node)
    rows, columns = (
        it.first_edge[node + 1] - first,
        it.first_edge[it.target[first] + 1] - it.first_edge[it.target[first]],
    )
    for row in range(rows):
        for column in range(columns):
            it.table[row, column] = (
                sign * it.values[it.target[it.first_edge[it.target[first + row]] + column], 0]
            )
    work = solve_matrix(it.table, rows, columns, it.tableau, it.names, it.mix, tie)
    value = 0.0
    for row in range(rows):
        reply, expected = it.target[first + row], 0.0
        for column in range(columns):
            it.policy[it.first_edge[reply] + column] = it.mix[rows + column]
            expected += it.mix[rows + column] * sign * it.table[row, column]
        it.policy[first + row], it.values[reply, 0] = it.mix[row], expected
        value += it.mix[row] * expected
    it.values[node, 0] = value
    return work


@inlined
def _settle(it: Problem, node: int, tie: float) -> None:
    """At a roll take the average, and at a choice the first option that is as good as any."""
    first, last, width = it.first_edge[node], it.first_edge[node + 1], it.values.shape[1]
    if it.actor[node] == CHANCE:
        for column in range(width):
            total = 0.0
            for edge in range(first, last):
                total += it.policy[edge] * it.values[it.target[edge], column]
            it.values[node, column] = total
        return
    own, sign, best = min(it.actor[node], width) - 1, _sign(it, node), -1e300
    for edge in range(first, last):
        best = max(best, sign * it.values[it.target[edge], own])
    chosen = first
    while sign * it.values[it.target[chosen], own] < best - tie:
        chosen += 1
    for edge in range(first, last):
        it.policy[edge] = edge == chosen
    for column in range(width):
        it.values[node, column] = it.values[it.target[chosen], column]
    it.values[node, own] = sign * best


@spliced
def _sweep(it: Problem, order: Array, start: int, end: int) -> tuple[float, int]:
    """One round of value iteration, in place. Returns the largest change, and the work or -1."""
    change, work, has_matrices = 0.0, 0, len(it.mix) > 0
    values, target, policy = pointer(it.values), pointer(it.target), pointer(it.policy)
    first_edge, actor = pointer(it.first_edge), pointer(it.actor)
    for place in range(start, end):
        node = pointer(order)[place]
        first, last, before = first_edge[node], first_edge[node + 1], values[node]
        if actor[node] == CHANCE:
            value = 0.0
            for edge in range(first, last):
                value += policy[edge] * values[target[edge]]
        elif has_matrices and it.is_blind[node]:
            continue
        elif has_matrices and _is_matrix(it, node):
            more = _play_matrix(it, node, 0.0)
            if more < 0:
                return 0.0, -1
            value, work = values[node], work + more
        else:
            value = values[target[first]]
            for edge in range(first + 1, last):
                if (values[target[edge]] > value) == (actor[node] == 1):
                    value = values[target[edge]]
        values[node], change, work = value, max(change, abs(value - before)), work + last - first
    return change, work


@inlined
def _is_tied(it: Problem, node: int, edge: int, tie: float) -> bool:
    return bool(abs(it.values[it.target[edge], 0] - it.values[node, 0]) <= tie)


@spliced
def _leads_on(it: Problem, node: int, ahead: int, may_switch: bool, tie: float) -> bool:
    """Whether the node leads to a safe one. The side that is behind may take any of its equal options."""
    first, last = it.first_edge[node], it.first_edge[node + 1]
    is_free = it.actor[node] != CHANCE and not it.is_blind[node] and not _is_matrix(it, node)
    if is_free and _sign(it, node) == -ahead:
        for edge in range(first, last):
            if _is_tied(it, node, edge, tie) and not it.is_safe[it.target[edge]]:
                return False
        return True
    for edge in range(first, last):
        if it.policy[edge] > 0 and it.is_safe[it.target[edge]]:
            return True
    for edge in range(first, last if is_free and may_switch else first):
        if _is_tied(it, node, edge, tie) and it.is_safe[it.target[edge]]:
            for other in range(first, last):
                it.policy[other] = other == edge
            return True
    return False


@spliced
def _avoid_stalling(
    it: Problem, order: Array, start: int, end: int, tie: float, most_work: int
) -> int:
    """Swap options that would go round for ever for equal ones that do not. Returns the work.

    First each side does so where it is ahead, whatever the other does. Then both do where they are level.
    """
    work = 0
    for turn in range(3):
        ahead, left = 1 if turn == 0 else turn - 2, 0
        for place in range(start, end):
            value = it.values[order[place], 0]
            it.is_safe[order[place]] = (value > tie) - (value < -tie) != ahead
            left += not it.is_safe[order[place]]
        may_switch = False
        while left and work < most_work:
            before = left
            for place in range(start, end):
                if not it.is_safe[order[place]] and _leads_on(
                    it, order[place], ahead, may_switch, tie
                ):
                    it.is_safe[order[place]], left = True, left - 1
            if left == before and may_switch:
                break
            may_switch, work = left == before, work + end - start
    for place in range(start, end):
        it.is_safe[order[place]] = True
    return work


@entry
def find_values(
    it: Problem, order: Array, starts: Array, shapes: Array, scale: float, most_work: int
) -> bool:
    """`scale` is the size of the largest value. Returns whether the values settled within the work."""
    tie, work = max(TIE, 10 * _SETTLED * scale), 0
    for component in range(len(shapes)):
        start, end, change = starts[component], starts[component + 1], 0.0
        while shapes[component] != SINGLE:
            before = change
            change, more = _sweep(it, order, start, end)
            work += more
            if more < 0 or work > most_work:
                return False
            # The changes shrink geometrically, so the last two tell how far there is to go.
            if change <= 1e-15 * scale or change * max(
                change, before - change
            ) < _SETTLED * scale * (before - change):
                break
        for place in range(start, end):
            node = order[place]
            if it.actor[node] < CHANCE or it.is_blind[node]:
                continue
            if not _is_matrix(it, node):
                _settle(it, node, tie)
                continue
            more = _play_matrix(it, node, tie)
            work += more
            if more < 0 or work > most_work:
                return False
        if shapes[component] != SINGLE:
            work += _avoid_stalling(it, order, start, end, tie, most_work - work)
    return work <= most_work
