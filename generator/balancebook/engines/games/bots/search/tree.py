"""Play one simulation down the tree, and on until the evaluator can judge it."""

import math
from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.features import view
from balancebook.engines.games.bots.features.arrays import FeatureMap
from balancebook.engines.games.bots.worlds import World, run_world
from balancebook.engines.games.machine.control import Code, chooser, take
from balancebook.engines.games.machine.positions import mixed
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import Handle, call, unpacked
from balancebook.engines.jit.compiler import compiled, inlined, spliced
from balancebook.engines.jit.records import Record, Vector
from balancebook.engines.jit.rng import Rng, random_float

DEEPEST = 200
IDENTIFY, RATE, FINISH, FALLBACK = range(4)
_LEAST_EXPLORATION = 0.08
_FURTHEST = 40  # choices past the tree


class SearchCounters(Record):
    budget: int  # choices to play out before each of its own
    most_work: int  # in one game
    error: float  # as in `Evaluator`
    horizon: (
        int  # the fewest choices past the tree, after which a simulation ends at the seat's next
    )
    searches: int
    simulations: int
    edges: int
    depth: int
    spread: float  # of the results
    weight: float  # how many results a rating is worth


class SearchNode(Record):
    key: int
    search: int  # the one that it belongs to, so that the table need not be cleared
    visits: int
    total: float
    first: int  # of its edges
    options: int


class SearchEdge(Record):
    visits: int
    total: float
    utility: float
    chance: float


class SearchStep(Record):
    node: int
    edge: int
    seat: int


class Candidate(Record):
    """An option at the root."""

    option: int
    utility: float
    visits: int
    total: float
    gaps: float  # of its results from the others' with the same luck
    squares: float  # of those
    latest: float


class SearchState(NamedTuple):
    feature_map: FeatureMap
    world: World
    callbacks: Vector[
        Handle
    ]  # the evaluator's three, and the bot to ask where it cannot look ahead
    counters: Vector[SearchCounters]
    nodes: Vector[SearchNode]  # a hash table
    edges: Vector[SearchEdge]
    path: Vector[SearchStep]
    candidates: Vector[Candidate]
    utilities: Array
    chances: Array
    returns: Array  # for each seat
    luck: Rng


@spliced
def _slot_for(code: Code, it: SearchState, rng: Rng) -> tuple[int, int]:
    """Of the node for the world's choice, or the empty one where it belongs; and its key."""
    world = it.world.memory
    identify = it.callbacks[IDENTIFY]
    hashed = np.uint64(call(identify.function, identify.state, code, world, rng))
    hashed = mixed(mixed(hashed, 0), view.site_of(it.feature_map, world, 1).choice)
    key = int(np.int64(mixed(mixed(hashed, world[r.OPTION_COUNT]), 0)))
    last = len(it.nodes) - 1
    slot = key & last
    while it.nodes[slot].search == it.counters[0].searches and it.nodes[slot].key != key:
        slot = (slot + 1) & last
    return slot, key


@spliced
def _expand(code: Code, it: SearchState, node: SearchNode, key: int, rng: Rng) -> None:
    counters = it.counters[0]
    node.key = key
    node.search = counters.searches
    node.options = it.world.memory[r.OPTION_COUNT]
    node.first = counters.edges
    node.visits = 0
    node.total = 0.0
    counters.edges += node.options
    rate = it.callbacks[RATE]
    call(rate.function, rate.state, code, it.world.memory, rng, it.utilities, it.chances)
    for option in range(node.options):
        edge = it.edges[node.first + option]
        edge.visits = 0
        edge.total = 0.0
        edge.utility = it.utilities[option]
        edge.chance = it.chances[option]


@inlined
def _estimate(counters: SearchCounters, node: SearchNode, edge: SearchEdge) -> float:
    rating = edge.utility if counters.error else node.total / max(node.visits, 1)
    return (edge.total + counters.weight * rating) / (edge.visits + counters.weight)


@spliced
def _select(it: SearchState, node: SearchNode, is_blind: bool, rng: Rng) -> int:
    """By an upper confidence bound. The first visit follows the chances, and so does a choice made blind."""
    counters = it.counters[0]
    reach = (_LEAST_EXPLORATION + counters.spread) * math.sqrt(math.log(1 + node.visits))
    best = 0
    highest = -1e300
    ticket = random_float(rng)
    for option in range(node.options):
        edge = it.edges[node.first + option]
        if node.visits and not is_blind:
            doubt = reach / math.sqrt(edge.visits + counters.weight)
            promise = _estimate(counters, node, edge) + doubt
        else:
            promise = float(option if ticket >= 0 and edge.chance else -1)
            ticket -= edge.chance
        if promise > highest:
            best = option
            highest = promise
    return best


@spliced
def _descend(
    code: Code, it: SearchState, seat: int, first: int, most: int, rng: Rng
) -> tuple[int, bool]:
    """The seat begins with this option. Returns the choices made, and whether ratings gave the returns.

    Each seat's return is its own latest estimate, since nobody else's allows for what it knows.
    """
    world = it.world.memory
    counters = it.counters[0]
    choices = counters.depth = 0
    beyond = -1  # choices since it left the tree
    while run_world(code, it.world, it.luck) == r.AT_CHOICE:
        count = world[r.OPTION_COUNT]
        mover = chooser(code, world)
        is_full = counters.depth == DEEPEST or counters.edges + count > len(it.edges)
        if first < 0 and (is_full or choices >= most or (beyond >= 0 and not counters.error)):
            return choices, counters.error > 0
        option = 0
        if mover == seat and first >= 0:
            option = first if first < count else 0
            first = -1
        elif count > 1 and not is_full:
            step = it.path[counters.depth]
            step.node, key = _slot_for(code, it, rng)
            node = it.nodes[step.node]
            if node.search != counters.searches:
                _expand(code, it, node, key, rng)
                beyond = max(beyond, 0)
            option = _select(it, node, view.site_of(it.feature_map, world, 1).is_together, rng)
            it.returns[mover] = _estimate(counters, node, it.edges[node.first + option])
            if first < 0 and beyond >= (counters.horizon if mover == seat else _FURTHEST):
                return choices, True
            step.edge = node.first + option
            step.seat = mover
            counters.depth += 1
            beyond += beyond >= 0
        take(code, world, world[world[r.OPTIONS] + option])
        choices += 1
    return choices, False


@compiled
def simulate(state: SearchState, code: Code, seat: int, option: int, rng: Rng) -> int:
    """From the world as it was made up. It leaves the returns. Gives the choices made, or less than 0 at a fault."""
    it = unpacked(state)
    counters = it.counters[0]
    world = it.world.memory
    most = max(counters.budget // 2, world[r.SEATS])
    choices, is_rated = _descend(code, it, seat, option, most, rng)
    if world[r.FAULT]:
        return -1 - choices
    if not is_rated:
        finish = it.callbacks[FINISH]
        more = call(
            finish.function, finish.state, code, world, it.luck, max(most - choices, 0), it.returns
        )
        if more < 0:
            return -1 - choices
        choices += more
    for depth in range(counters.depth):
        step = it.path[depth]
        it.nodes[step.node].visits += 1
        it.nodes[step.node].total += it.returns[step.seat]
        it.edges[step.edge].visits += 1
        it.edges[step.edge].total += it.returns[step.seat]
    return choices
