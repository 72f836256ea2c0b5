"""Grow a tree of simulations from one choice, and pick an option."""

import math
from typing import NamedTuple

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.features.arrays import FeatureMap, Observation
from balancebook.engines.games.bots.features.observation import observe
from balancebook.engines.games.bots.interface import ask
from balancebook.engines.games.bots.recall import lend_recall
from balancebook.engines.games.bots.worlds import World, can_make_up, make_up
from balancebook.engines.games.machine.control import ANY_OPTION, Code, Memory, chooser, run, take
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import Handle, call, records, unpacked
from balancebook.engines.jit.compiler import spliced
from balancebook.engines.jit.records import Record, Vector
from balancebook.engines.jit.rng import Rng, random_float

DEEPEST = 200
PRIOR, EVALUATE, FALLBACK = range(3)
# About how many standard errors better an option must look, to be preferred to the prior's.
_CAUTION = 3.0
_EVEN_SHARE = 0.05  # of the prior, which is spread over all the options


class SearchCounters(Record):
    budget: int  # choices to play out before each of its own
    most_work: int  # in one game
    searches: int
    simulations: int
    edges: int
    depth: int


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
    prior: float


class SearchStep(Record):
    node: int
    edge: int
    seat: int


class SearchState(NamedTuple):
    feature_map: FeatureMap
    seen: Observation
    world: World
    callbacks: Vector[Handle]  # the evaluator's two, and the bot to ask where it cannot look ahead
    counters: Vector[SearchCounters]
    nodes: Vector[SearchNode]  # a hash table
    edges: Vector[SearchEdge]
    path: Vector[SearchStep]
    priors: Array
    returns: Array


@spliced
def _slot_for(it: SearchState, key: int, options: int) -> int:
    """Of the node with this key, or the empty one where it belongs."""
    last = len(it.nodes) - 1
    slot = key & last
    while it.nodes[slot].search == it.counters[0].searches:
        if it.nodes[slot].key == key and it.nodes[slot].options == options:
            break
        slot = (slot + 1) & last
    return slot


@spliced
def _expand(code: Code, it: SearchState, node: SearchNode, key: int, rng: Rng) -> None:
    counters = it.counters[0]
    count = it.world.memory[r.OPTION_COUNT]
    node.key = key
    node.search = counters.searches
    node.options = count
    node.first = counters.edges
    node.visits = 0
    node.total = 0.0
    counters.edges += count
    prior = it.callbacks[PRIOR]
    call(prior.function, prior.state, code, it.world.memory, rng, it.priors)
    for option in range(count):
        edge = it.edges[node.first + option]
        edge.visits = 0
        edge.total = 0.0
        edge.prior = _EVEN_SHARE / count + (1 - _EVEN_SHARE) * it.priors[option]


@spliced
def _select(it: SearchState, node: SearchNode, spread: float, rng: Rng) -> int:
    """A node's first visit follows the prior at random, so that it is no more predictable than the policy."""
    mean = node.total / max(node.visits, 1)
    reach = _CAUTION * spread * math.sqrt(node.visits)
    best = 0
    highest = -1e300
    ticket = random_float(rng)
    for option in range(node.options):
        edge = it.edges[node.first + option]
        if node.visits:
            promise = (edge.total + mean + reach * edge.prior) / (1 + edge.visits)
        else:
            promise = float(option if ticket >= 0 else 0)
            ticket -= edge.prior
        if promise > highest:
            best = option
            highest = promise
    return best


@spliced
def _descend(code: Code, it: SearchState, most: int, spread: float, rng: Rng) -> int:
    """Play the world down the tree, and add one node. Returns the choices made."""
    world = it.world.memory
    counters = it.counters[0]
    choices = counters.depth = 0
    is_in_tree = True
    while is_in_tree and choices < most and run(code, world, rng, rng) == r.AT_CHOICE:
        count = world[r.OPTION_COUNT]
        option = 0
        if counters.depth == DEEPEST or counters.edges + count > len(it.edges):
            break
        if count > 1:
            key = observe(code, world, it.feature_map, it.seen)
            step = it.path[counters.depth]
            step.node = _slot_for(it, key, count)
            node = it.nodes[step.node]
            if node.search != counters.searches:
                _expand(code, it, node, key, rng)
                # The players of a `together` all get their nodes.
                is_together = it.feature_map.sites[it.feature_map.site_at[world[r.PC]]].is_together
                is_in_tree = is_together and counters.depth < world[r.SEATS]
            option = _select(it, node, spread, rng)
            step.edge = node.first + option
            step.seat = chooser(code, world)
            counters.depth += 1
        take(code, world, world[world[r.OPTIONS] + option])
        choices += 1
    return choices


@spliced
def _back_up(it: SearchState, seat: int) -> int:
    """Returns the seat's first node on the path, or -1."""
    own = -1
    for depth in range(it.counters[0].depth - 1, -1, -1):
        step = it.path[depth]
        it.nodes[step.node].visits += 1
        it.nodes[step.node].total += it.returns[step.seat]
        it.edges[step.edge].visits += 1
        it.edges[step.edge].total += it.returns[step.seat]
        if step.seat == seat:
            own = step.node
    return own


@spliced
def _most_tried(it: SearchState, node: SearchNode, mixes: bool, rng: Rng) -> int:
    """Where others cannot see the choice coming, any option that was tried often may be taken."""
    best = 0
    for option in range(node.options):
        edge = it.edges[node.first + option]
        leader = it.edges[node.first + best]
        if edge.visits + edge.prior > leader.visits + leader.prior:
            best = option
    most = it.edges[node.first + best].visits
    total = 0.0
    for option in range(node.options if mixes else 0):
        visits = it.edges[node.first + option].visits
        if 3 * visits > most:
            total += visits
            if random_float(rng) * total < visits:
                best = option
    return best


@spliced
def _grow(code: Code, m: Memory, it: SearchState, rng: Rng) -> int:
    """Returns the node of the choice itself, or -1 if no simulation got a result."""
    world = it.world.memory
    counters = it.counters[0]
    counters.searches += 1
    counters.edges = 0
    seat = chooser(code, m)
    most = max(counters.budget // 2, m[r.SEATS])
    evaluate = it.callbacks[EVALUATE]
    root = -1
    spent = results = 0
    total = squares = 0.0
    while spent < counters.budget:
        make_up(code, m, it.feature_map, it.world, rng)
        variance = max(squares + 0.1 - total * total / max(results, 1), 0.01) / (results + 1)
        choices = _descend(code, it, most, math.sqrt(variance), rng)
        more = -1
        if not world[r.FAULT]:
            more = call(
                evaluate.function, evaluate.state, code, world, rng, most - choices, it.returns
            )
        spent += max(choices + more, 1)
        counters.simulations += 1
        m[r.BOTS_WORK] += world[r.WORK] + world[r.BOTS_WORK]
        if more >= 0 and counters.depth:
            own = _back_up(it, seat)
            root = own if own >= 0 else root
            results += 1
            total += it.returns[seat]
            squares += it.returns[seat] ** 2
        if m[r.BOTS_WORK] > counters.most_work:
            break
    return root


def search(state: SearchState, instructions: Code, m: Memory, rng: Rng) -> int:
    if m[r.OPTION_COUNT] == 1:
        return ANY_OPTION
    it = unpacked(state)
    code = records(instructions)
    has_secrets = it.feature_map.traits[0].recall > 0
    root = -1
    if can_make_up(code, m, it.feature_map):
        if has_secrets:
            lend_recall(m, it.feature_map, it.world.memory, chooser(code, m) - 1)
        root = _grow(code, m, it, rng)
    if root < 0 or it.nodes[root].options != m[r.OPTION_COUNT]:
        return ask(it.callbacks[FALLBACK], code, m, rng)
    is_together = it.feature_map.sites[it.feature_map.site_at[m[r.PC]]].is_together
    return _most_tried(it, it.nodes[root], m[r.SEATS] > 1 and (is_together or has_secrets), rng)
