"""Work out the inputs of an *afterstate*: the position that an option leads to, as its seat would see it.

It steps a copy that holds only what the seat has seen, as far as the next roll, draw, turn, choice or secret.
"""

import numpy as np

from balancebook.engines.games.bots.constants import (
    BIAS,
    CHOICE,
    MEASURES,
    MOST_FORCED,
    NEXT_OPTIONS,
    NEXT_SEAT,
    PASSES,
    STOP,
)
from balancebook.engines.games.bots.features import view
from balancebook.engines.games.bots.features.arrays import FeatureMap
from balancebook.engines.games.bots.learner.arrays import LearnerState
from balancebook.engines.games.bots.network.rows import row_for
from balancebook.engines.games.machine import piles
from balancebook.engines.games.machine.control import Code, Memory, run, take
from balancebook.engines.games.machine.runs import next_group
from balancebook.engines.games.machine.slots import index_in
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import records, unpacked
from balancebook.engines.jit.compiler import compiled, inlined, spliced
from balancebook.engines.jit.lanes import Lanes, load, store
from balancebook.engines.jit.pointers import further
from balancebook.engines.jit.primitives import copy_cells
from balancebook.engines.jit.rng import Rng

# What `add_afterstate` may find in place of one.
NOT_STEPPED, ENDING, MENU = range(-3, 0)


@inlined
def world_at(it: LearnerState, depth: int) -> Memory:
    return further(it.worlds, depth * it.feature_map.dimensions[0].memory)


@inlined
def may_look_ahead(feature_map: FeatureMap, m: Memory, seat: int) -> bool:
    site = view.site_of(feature_map, m, seat)
    return site.allows_look_ahead and not view.hides_the_stack(feature_map, m)


@compiled
def add_differences(state: LearnerState, seat: int, before: Memory, after: Memory) -> int:
    it = unpacked(state)
    return view.add_differences(it.feature_map, it.changes, seat, before, after)


@compiled
def add_scratch(state: LearnerState, seat: int, depth: int) -> None:
    it = unpacked(state)
    view.add_scratch(it.feature_map, it.changes, world_at(it, depth), seat)


@inlined
def with_changes(it: LearnerState, seat: int, sums: Lanes, hashed: int) -> tuple[Lanes, int]:
    """The sum of the rows, and the hash, once the changes are made. They are then forgotten."""
    changes = it.changes
    own = (seat - 1) * it.feature_map.dimensions[0].inputs
    for place in range(1, changes.listed[0] + 1):
        number = changes.listed[place]
        amount = changes.amounts[number]
        changes.amounts[number] = changes.is_listed[number] = 0
        if amount:
            hashed += amount * it.network.inputs[np.uint64(number)].salt  # type: ignore[call-overload]
            held = it.views.inputs[np.uint64(own + number)]  # type: ignore[call-overload]
            row = row_for(it.network, number, held.value + amount)
            sums = sums + (load(it.network.weights, row) - load(it.network.weights, held.row))
    changes.listed[0] = 0
    return sums, hashed


@spliced
def _take_in_changes(it: LearnerState, seat: int) -> None:
    views = it.views
    changes = it.changes
    weights = it.network.weights
    seen = views.seats[seat - 1]
    own = (seat - 1) * it.feature_map.dimensions[0].inputs
    sums = load(views.sums, seat - 1)
    for place in range(1, changes.listed[0] + 1):
        number = changes.listed[place]
        held = views.inputs[own + number]
        held.value += changes.amounts[number]
        seen.hashed += changes.amounts[number] * it.network.inputs[number].salt
        changes.amounts[number] = changes.is_listed[number] = 0
        row = row_for(it.network, number, held.value)
        sums = sums + (load(weights, row) - load(weights, held.row))
        if row and not held.row:
            views.active[own + seen.active] = number
            held.place = seen.active
            seen.active += 1
        elif held.row and not row:
            seen.active -= 1
            last = views.active[own + seen.active]
            views.active[own + held.place] = last
            views.inputs[own + last].place = held.place
        held.row = row
    changes.listed[0] = 0
    if seen.version != it.network.header[0].version:
        seen.version = it.network.header[0].version
        sums = load(weights, BIAS)
        for place in range(own, own + seen.active):
            sums = sums + load(weights, views.inputs[own + views.active[place]].row)
    store(views.sums, seat - 1, sums)


@compiled
def look(state: LearnerState, m: Memory, seat: int) -> int:
    """Bring the seat's view up to date, and make the first world from it. Returns the work."""
    it = unpacked(state)
    dimensions = it.feature_map.dimensions[0]
    seen = world_at(it, 0)
    view.copy_what_is_seen(it.feature_map, m, seat, seen)
    seen[r.LOOKER] = seat
    seen[r.STOPS_AT_CHANCE] = 1
    seen[r.STOPS_AT_LENGTH] = seen[r.ANSWER] = -1
    seen[r.LOG_END] = seen[r.WORK] = seen[r.AUTOPLAYS] = seen[r.COUNTS_ROLLS] = 0
    if it.views.seats[seat - 1].version < 0:
        for number in range(dimensions.inputs):
            view.change(it.changes, number, 0)
    before = further(it.views.memories, (seat - 1) * dimensions.last_cell)
    add_differences(state, seat, before, seen)
    view.add_choices_seen(it.feature_map, it.changes, m, seat, it.views.inputs)
    copy_cells(before, 0, seen, 0, dimensions.last_cell)
    work: int = 100 + 12 * it.changes.listed[0] + (m[r.STACK_TOP] >> 2)
    _take_in_changes(it, seat)
    return work


@inlined
def _is_sure_draw(code: Code, world: Memory) -> bool:
    """If so, it is answered."""
    draw = code[world[r.PC]]
    if draw.op != i.DRAW:
        return False
    pile = draw.b + world[draw.c]
    kind = piles.next_kind(world, pile, -1)
    world[r.ANSWER] = kind if world[pile + 1 + kind] == world[pile] else -1
    return world[r.ANSWER] >= 0


@spliced
def _step(code: Code, feature_map: FeatureMap, world: Memory, seat: int, rng: Rng) -> int:
    """It goes on through whatever has just one outcome. Returns why it stopped."""
    status = run(code, world, rng, rng)
    for _ in range(MOST_FORCED):
        if status == r.AT_CHOICE:
            if world[r.OPTION_COUNT] > 1 or not may_look_ahead(feature_map, world, seat):
                break
            take(code, world, world[world[r.OPTIONS]])
        elif status != r.AT_CHANCE or not _is_sure_draw(code, world):
            break
        status = run(code, world, rng, rng)
    return status


@spliced
def _add_option(it: LearnerState, seat: int, depth: int, value: int) -> None:
    feature_map = it.feature_map
    m = world_at(it, depth)
    site = view.site_of(feature_map, m, seat)
    term = feature_map.terms[site.option]
    view.change(it.changes, CHOICE, site.choice)
    if value == layout.PASS:
        view.change(it.changes, PASSES, 1)
    elif not site.pool and not site.is_labelled:
        view.add_term(feature_map, it.changes, term, value, 1, 0)
    elif not site.pool:
        view.add_term(feature_map, it.changes, term, index_in(value), 1, 0)
        kind = feature_map.kinds[site.kinds_at + index_in(value)]
        if kind >= 0:
            view.add_relatives(feature_map, it.changes, m, seat, kind)
    else:
        node = it.nodes[depth]
        group = feature_map.dimensions[0].group
        if node.group < 0 or node.group > value // layout.GROUP_STEP:
            node.group = -1
            m[group + layout.SIZE] = m[site.least] - 1
            for run_number in range(m[site.pool + layout.RUN_COUNT]):
                m[group + layout.COUNTS + run_number] = 0
        while node.group < value // layout.GROUP_STEP:
            next_group(m, group, site.pool, layout.NO_OPTION)
            node.group += 1
        view.add_runs(feature_map, it.changes, term, m, group, site.pool, site.capacity)


@spliced
def _add_measures(code: Code, it: LearnerState, world: Memory, seat: int, rng: Rng) -> None:
    """One that reads a secret, or meets a fault, is left at 0."""
    seats = world[r.SEATS]
    for number in range(len(it.feature_map.measures)):
        first = MEASURES + number * (seats + 1)
        own = 0
        rival = layout.PASS
        measure = it.feature_map.measures[number]
        work = world[r.WORK]
        for distance in range(measure.seats):
            world[r.WORK] += 10
            world[r.PC] = measure.instruction
            world[r.DETAIL] = (seat + distance - 1) % seats + 1
            if run(code, world, rng, rng) == r.DECIDED:
                view.change(it.changes, first + distance, world[r.DETAIL])
                if distance:
                    rival = max(rival, world[r.DETAIL])
                else:
                    own = world[r.DETAIL]
        it.costs[number] += world[r.WORK] - work
        if rival != layout.PASS:
            view.change(it.changes, first + seats, own - rival)


@compiled
def add_afterstate(
    state: LearnerState,
    instructions: Code,
    seat: int,
    depth: int,
    value: int,
    may_go_on: bool,
    rng: Rng,
) -> int:
    """Take an option in the next world, and list the changes to the inputs.

    Returns ENDING or MENU with none listed, if it ends the game or only leads to another choice.
    """
    it = unpacked(state)
    code = records(instructions)
    feature_map = it.feature_map
    m = world_at(it, depth)
    world = world_at(it, depth + 1)
    copy_cells(world, 0, m, 0, m[r.STACK_TOP])
    world[r.WORK] = 0
    status = NOT_STEPPED
    if may_look_ahead(feature_map, m, seat):
        take(code, world, value)
        status = _step(code, feature_map, world, seat, rng)
        # In a `together`, the others' goes may come first.
        is_certain = not view.site_of(feature_map, m, seat).is_together
        if status == r.OVER and is_certain:
            return ENDING
        if status != r.FAULTED:
            add_differences(state, seat, world_at(it, 0), world)
        if status == r.AT_CHOICE and is_certain and may_go_on and not it.changes.listed[0]:
            if may_look_ahead(feature_map, world, seat):
                return MENU
        stop = code[world[r.PC]]
        view.change(it.changes, STOP, feature_map.stop_at[world[r.PC]])
        if status == r.AT_CHOICE:
            view.change(it.changes, NEXT_OPTIONS, world[r.OPTION_COUNT])
        elif stop.op == i.TURN or stop.op == i.BEGIN:
            following = world[stop.a if stop.op == i.TURN else stop.c]
            if following:
                view.change(it.changes, NEXT_SEAT, (following - seat) % world[r.SEATS] + 1)
    _add_option(it, seat, depth, value)
    if status != r.FAULTED:
        _add_measures(code, it, world, seat, rng)
    return status
