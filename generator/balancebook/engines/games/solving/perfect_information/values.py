"""Work out each node's value, by value iteration in compiled code.

A value is a row with a column for each seat. For one player, or for two opponents, it has a single
column, which the first seat wants high and the second low. Play that never ends is worth 0.

Where players can keep play inside a component for ever, many sets of values agree with their own
successors, because an option that goes round only repeats the value that it is given. The true set
is an alternating fixed point: no gain is higher, and no loss deeper, than the ways out can bear out.
"""

from typing import NamedTuple

from balancebook.engines.arrays import Array
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.listing.components import SINGLE, fetch_edges, mark_traps
from balancebook.engines.games.solving.perfect_information.simplex import (
    Simplex,
    guarantee,
    solve_matrix,
)
from balancebook.engines.jit.compiler import compiled, entry, inlined, spliced
from balancebook.engines.jit.pointers import pointer

SETTLED = 1e-13
UNSETTLED, WITH_TRAPS, WITHOUT_TRAPS = range(3)


class ValueArrays(NamedTuple):
    first_edge: Array
    target: Array
    actor: Array
    is_blind: Array
    may_pass: Array  # the node's first option is Pass
    chances: Array  # by edge; only chance's are read
    values: Array  # the endings' are given
    rewards: Array  # shaped like the values, or with no rows if there are none
    earlier: Array  # room for a copy of the first column
    steps: Array  # and for how far the last sweep moved each
    can_stay: Array  # room for a mask of nodes


@inlined
def _sign(it: ValueArrays, node: int) -> int:
    return -1 if it.values.shape[1] == 1 and it.actor[node] == 2 else 1


@inlined
def _is_matrix(it: ValueArrays, node: int) -> bool:
    return bool(it.is_blind[it.target[it.first_edge[node]]])


@compiled
def _play_matrix(it: ValueArrays, simplex: Simplex, node: int) -> int:
    """Each of the node's options leads to a blind choice between the same replies. Returns the work, or -1."""
    first = it.first_edge[node]
    sign = _sign(it, node)
    options = it.first_edge[node + 1] - first
    replies = it.first_edge[it.target[first] + 1] - it.first_edge[it.target[first]]
    for option in range(options):
        cells = it.first_edge[it.target[first + option]]
        for reply in range(replies):
            simplex.payoffs[option, reply] = sign * it.values[it.target[cells + reply], 0]
    work = solve_matrix(simplex, options, replies, 0)
    it.values[node, 0] = sign * guarantee(simplex, options, replies)
    return work


@spliced
def _settle(it: ValueArrays, node: int, tie: float) -> None:
    """Of a node whose successors are settled. Between equal options a player passes, or takes each alike."""
    first = it.first_edge[node]
    last = it.first_edge[node + 1]
    width = it.values.shape[1]
    if it.actor[node] == CHANCE:
        for column in range(width):
            total = it.rewards[node, column] if len(it.rewards) else 0.0
            for edge in range(first, last):
                total += it.chances[edge] * it.values[it.target[edge], column]
            it.values[node, column] = total
        return
    own = min(it.actor[node], width) - 1
    sign = _sign(it, node)
    best = -1e300
    for edge in range(first, last):
        best = max(best, sign * it.values[it.target[edge], own])
    if it.may_pass[node] and sign * it.values[it.target[first], own] >= best - tie:
        last = first + 1
    for column in range(width):
        total = count = 0.0
        for edge in range(first, last):
            if sign * it.values[it.target[edge], own] >= best - tie:
                total += it.values[it.target[edge], column]
                count += 1
        it.values[node, column] = total / count
    it.values[node, own] = sign * best


@compiled
def _sweep(
    it: ValueArrays, simplex: Simplex, order: Array, start: int, end: int, ceiling: float
) -> tuple[float, int]:
    """One round, in place, of the values up to the ceiling. Returns the largest change, and the work or -1."""
    change = 0.0
    work = 0
    has_matrices = len(simplex.mix) > 0
    values = pointer(it.values)
    target = pointer(it.target)
    chances = pointer(it.chances)
    first_edge = pointer(it.first_edge)
    actor = pointer(it.actor)
    steps = pointer(it.steps)
    for place in range(start, end):
        node = pointer(order)[place]
        first = first_edge[node]
        last = first_edge[node + 1]
        before = values[node]
        if before > ceiling:
            continue
        if actor[node] == CHANCE:
            value = it.rewards[node, 0] if len(it.rewards) else 0.0
            for edge in range(first, last):
                value += chances[edge] * values[target[edge]]
        elif has_matrices and it.is_blind[node]:
            continue
        elif has_matrices and _is_matrix(it, node):
            more = _play_matrix(it, simplex, node)
            if more < 0:
                return 0.0, -1
            value = values[node]
            work += more
        else:
            value = values[target[first]]
            for edge in range(first + 1, last):
                if (values[target[edge]] > value) == (actor[node] == 1):
                    value = values[target[edge]]
        values[node] = min(value, ceiling)
        steps[node] = values[node] - before
        change = max(change, abs(values[node] - before))
        work += last - first
    return change, work


@inlined
def has_settled(change: float, before: float, scale: float) -> bool:
    """The changes shrink geometrically, so the last two tell how far there is to go."""
    shrinkage = before - change
    return change <= 1e-15 * scale or change * max(change, shrinkage) < SETTLED * scale * shrinkage


@compiled
def _iterate(
    it: ValueArrays,
    simplex: Simplex,
    order: Array,
    start: int,
    end: int,
    ceiling: float,
    scale: float,
    work: int,
) -> int:
    """Sweep until the values settle. Returns how much of the work is left, which is negative if they do not."""
    change = 0.0
    while work >= 0:
        before = change
        change, more = _sweep(it, simplex, order, start, end, ceiling)
        work = work - more - (end - start) if more >= 0 else -1
        if has_settled(change, before, scale):
            break
    return work


@spliced
def _iterate_with_jumps(
    it: ValueArrays, simplex: Simplex, order: Array, start: int, end: int, scale: float, work: int
) -> int:
    """As `_iterate`, with Aitken's extrapolation for as long as that helps.

    With no trap, the values settle from any start, so a jump can do no harm. The test for having
    settled goes by the slowest rate that was seen, since a jump hides that rate for a while.
    """
    change, more = _sweep(it, simplex, order, start, end, 1e300)
    slowest = 0.0
    at_last_jump = 1e300
    while more >= 0 and work >= 0:
        before, more = _sweep(it, simplex, order, start, end, 1e300)
        if more < 0 or (slowest and before * slowest < SETTLED * scale * (1 - slowest)):
            break
        change, more = _sweep(it, simplex, order, start, end, 1e300)
        work -= 2 * (more + end - start)
        if more < 0 or not 0 < change < min(before, at_last_jump / 2):
            return -1 if more < 0 else _iterate(it, simplex, order, start, end, 1e300, scale, work)
        rate = change / before
        slowest = max(slowest, rate)
        at_last_jump = change
        for place in range(start, end):
            it.values[order[place], 0] += it.steps[order[place]] * rate / (1 - rate)
    return work if more >= 0 else -1


@spliced
def _alternate(
    it: ValueArrays, simplex: Simplex, order: Array, start: int, end: int, scale: float, work: int
) -> int:
    """Work the losses down from 0, and then everything up from there, until that changes nothing.

    After each step the first seat can be sure of every value. Returns the work that is left.
    """
    while work >= 0:
        for place in range(start, end):
            it.earlier[order[place]] = it.values[order[place], 0]
            it.values[order[place], 0] = max(it.values[order[place], 0], 0.0)
        work = _iterate(it, simplex, order, start, end, 0.0, scale, work)
        work = _iterate(it, simplex, order, start, end, 1e300, scale, work)
        change = 0.0
        for place in range(start, end):
            change = max(change, abs(it.values[order[place], 0] - it.earlier[order[place]]))
        if change <= 100 * SETTLED * scale:
            break
    return work


@entry
def find_values(
    it: ValueArrays,
    simplex: Simplex,
    order: Array,
    starts: Array,
    shapes: Array,
    scale: float,
    tie: float,
    work: int,
) -> int:
    """`scale` is the size of the largest value. Returns UNSETTLED if the work ran out.

    The blind choices of a `together` are left out, since their values depend on the mix that is taken.
    """
    found = WITHOUT_TRAPS
    for component in range(len(shapes)):
        start = starts[component]
        end = starts[component + 1]
        node = order[start]
        if shapes[component] != SINGLE:
            nodes = order[start:end]
            fetch_edges(it.first_edge, it.target, it.chances, it.values, nodes)
            if mark_traps(it.first_edge, it.target, it.actor, it.chances, nodes, it.can_stay):
                work = _alternate(it, simplex, order, start, end, scale, work)
                found = WITH_TRAPS
                for member in nodes:
                    it.can_stay[member] = False
            else:
                work = _iterate_with_jumps(it, simplex, order, start, end, scale, work)
        elif it.actor[node] < CHANCE or it.is_blind[node]:
            continue
        elif _is_matrix(it, node):
            more = _play_matrix(it, simplex, node)
            work = work - more if more >= 0 else -1
        else:
            _settle(it, node, tie)
        if work < 0:
            return UNSETTLED
    return found
