"""Rate each option of a choice, by what the network makes of the position after it."""

import math

from balancebook.engines.games.bots.constants import (
    DEEPEST_CHOICE,
    HEADS,
    MOST_AFTERSTATES,
    MOST_OPTIONS,
)
from balancebook.engines.games.bots.features import view
from balancebook.engines.games.bots.learner import afterstates
from balancebook.engines.games.bots.learner.afterstates import world_at
from balancebook.engines.games.bots.learner.arrays import AT_RANDOM, BANNED, LearnerState, Rating
from balancebook.engines.games.bots.learner.results import result, utility_of_ending
from balancebook.engines.games.bots.network.heads import leaky, output
from balancebook.engines.games.bots.network.table import entry_for
from balancebook.engines.games.machine.control import Code, Memory, chooser
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import records, unpacked
from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.lanes import load, store
from balancebook.engines.jit.rng import Rng, random_below

_NEGLIGIBLE = 20.0  # in temperatures


@inlined
def is_banned(it: LearnerState, m: Memory, seat: int, value: int) -> bool:
    site = view.site_of(it.feature_map, m, seat)
    if (site.pool or site.is_labelled) and value != layout.PASS:
        value %= layout.GROUP_STEP
    return bool(it.bans[it.feature_map.site_at[m[r.PC]]] == value)


@compiled
def _begin(state: LearnerState, seat: int, depth: int, rng: Rng) -> None:
    it = unpacked(state)
    node = it.nodes[depth]
    options = world_at(it, depth)[r.OPTION_COUNT]
    node.stride = 1 + (options - 1) // MOST_OPTIONS
    node.first = random_below(rng, node.stride) if node.stride > 1 else 0
    node.count = 1 + (options - 1 - node.first) // node.stride
    node.done = 0
    node.group = -1
    afterstates.add_scratch(state, seat, depth)
    sums, node.hashed = afterstates.with_changes(
        it, seat, load(it.views.sums, seat - 1), it.views.seats[seat - 1].hashed
    )
    store(it.sums, depth, sums)


@compiled
def share_out(state: LearnerState, depth: int) -> int:
    """Give each option its chance, by a softmax. Returns the best one's place in `ratings`."""
    it = unpacked(state)
    best = first = depth * MOST_OPTIONS
    last = first + it.nodes[depth].count
    for place in range(first, last):
        if it.ratings[place].utility > it.ratings[best].utility:
            best = place
    is_at_random = it.bans[it.feature_map.site_at[world_at(it, depth)[r.PC]]] == AT_RANDOM
    coldness = 0.0 if is_at_random else 1 / it.policy[0].temperature
    total = 0.0
    for place in range(first, last):
        gap = (it.ratings[best].utility - it.ratings[place].utility) * coldness
        it.ratings[place].chance = math.exp(-gap) if gap < _NEGLIGIBLE else 0.0
        total += it.ratings[place].chance
    for place in range(first, last):
        it.ratings[place].chance /= total
    return best


@inlined
def _next_rating(it: LearnerState, depth: int) -> Rating:
    node = it.nodes[depth]
    node.done += 1
    rating = it.ratings[depth * MOST_OPTIONS + node.done - 1]
    rating.is_an_afterstate = False
    return rating


@compiled
def rate_options(state: LearnerState, instructions: Code, m: Memory, rng: Rng) -> int:
    """It leaves them first in `ratings`, and returns the best one's place.

    An option that only leads to another choice is worth what that choice's options are.
    """
    it = unpacked(state)
    header = it.network.header[0]
    dimensions = it.feature_map.dimensions[0]
    seat = chooser(records(instructions), m)
    work = afterstates.look(state, m, seat)
    depth = rated = 0
    _begin(state, seat, depth, rng)
    if it.policy[0].only_looks:
        m[r.BOTS_WORK] += work
        return 0
    while True:
        node = it.nodes[depth]
        if node.done == node.count:
            best = share_out(state, depth)
            if not depth:
                m[r.BOTS_WORK] += work
                it.tally[0].afterstates += rated
                return best
            depth -= 1
            rating = _next_rating(it, depth)
            rating.utility = it.ratings[best].utility
            for head in range(HEADS):
                rating.heads[head] = it.ratings[best].heads[head]
            continue
        here = world_at(it, depth)
        value = here[here[r.OPTIONS] + node.first + node.done * node.stride]
        if is_banned(it, here, seat, value):
            _next_rating(it, depth).utility = BANNED
            continue
        may_go_on = depth + 1 < DEEPEST_CHOICE and rated < MOST_AFTERSTATES
        found = afterstates.add_afterstate(state, instructions, seat, depth, value, may_go_on, rng)
        world = world_at(it, depth + 1)
        work += 100 + world[r.WORK] + 8 * it.changes.listed[0] + (here[r.STACK_TOP] >> 3)
        rated += 1
        if found == afterstates.MENU:
            depth += 1
            _begin(state, seat, depth, rng)
            continue
        rating = _next_rating(it, depth)
        if found == afterstates.ENDING:
            rating.utility = utility_of_ending(
                dimensions, header, it.policy[0], world, seat, m[r.LENGTH]
            )
            for head in range(HEADS):
                rating.heads[head] = result(dimensions, world, seat, head, m[r.LENGTH])
            continue
        sums, rating.hashed = afterstates.with_changes(it, seat, load(it.sums, depth), node.hashed)
        place = entry_for(it.network, rating.hashed)
        entry = it.network.table[max(place, 0)]
        trust = entry.count / (entry.count + header.prior) if place >= 0 else 0.0
        hidden = leaky(sums, sums)
        rating.is_an_afterstate = True
        rating.utility = 0.0
        for head in range(HEADS):
            guess = header.centres[head] + header.scales[head] * output(it.network, hidden, head)
            if head == it.policy[0].aim:
                rating.guess = guess
            rating.heads[head] = guess + trust * (entry.means[head] - guess)
            scaled = (rating.heads[head] - header.centres[head]) / header.scales[head]
            rating.utility += it.policy[0].mixture[head] * scaled
