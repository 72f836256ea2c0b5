"""Make up a position to search from, which fits what the seat that is to choose has seen."""

from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots import recall
from balancebook.engines.games.bots.features import view
from balancebook.engines.games.bots.features.arrays import FeatureMap
from balancebook.engines.games.bots.features.building import Features
from balancebook.engines.games.bots.interface import STOPPED, observer_callback
from balancebook.engines.games.machine.control import Code, Memory, chooser, run
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import Callback, Handle, call, handles, records, unpacked
from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.primitives import copy_cells
from balancebook.engines.jit.records import Vector
from balancebook.engines.jit.rng import Rng

_EVENTS = 5_000  # between two choices


class World(NamedTuple):
    memory: Array
    log: Array  # where its log begins and ends
    observers: Vector[Handle]  # that keep up what its seats recall
    root: Array  # the true position at the start of a `together`
    unseen: Array  # room for one seat's recall


class _RootState(NamedTuple):
    feature_map: FeatureMap
    world: World


def new_world(features: Features) -> World:
    observers = features.recall_observers
    memory = features.image.machine(_EVENTS if observers else 0, features.bot_cells).memory
    return World(
        memory,
        memory[[r.LOG, r.LOG_END]],
        handles(*observers),
        np.zeros(len(features.image.memory), np.int64),
        np.zeros(features.map.recall.sizes[0].width, np.int64),
    )


def _keep_root(state: _RootState, instructions: Code, m: Memory, moment: int, number: int) -> int:
    feature_map, world = unpacked(state)
    it = records(instructions)[m[r.PC]]
    if moment == STOPPED and it.op == i.CHOOSE and not m[it.c]:
        if view.site_of(feature_map, m, 1).is_together:
            copy_cells(world.root, 0, m, 0, m[r.STACK_TOP])
    return 0


def world_observers(features: Features, world: World) -> tuple[Callback, ...]:
    found = features.onlooker
    if any(it.is_together for it in features.image.program.sites.values()):
        found += (observer_callback(_keep_root, _RootState(features.map, world)),)
    return found


@inlined
def _has_hidden_marks(code: Code, m: Memory) -> bool:
    """From the seat that is to choose."""
    for listed in range(m[r.ROWS] + 1, m[r.ROWS] + 1 + m[m[r.ROWS]]):
        pile = m[listed]
        has_marks = m[m[pile + layout.ROW] + layout.ROW_WIDTH] > layout.FIRST_MARK
        if has_marks and m[pile] and not m[pile + layout.SEERS] >> (chooser(code, m) - 1) & 1:
            return True
    return False


@inlined
def can_make_up(code: Code, m: Memory, feature_map: FeatureMap) -> bool:
    """Only piles with no marks can be made up, so all else must be proved to be in the seat's sight."""
    if _has_hidden_marks(code, m) or view.hides_the_stack(feature_map, m):
        return False
    return view.site_of(feature_map, m, 1).is_in_plain_sight


@compiled
def make_up(code: Code, m: Memory, feature_map: FeatureMap, world: World, rng: Rng) -> None:
    """Running the world leads to this choice, or to the first of its `together`."""
    made = world.memory
    seat = chooser(code, m) - 1
    # In a `together`, the position holds the earlier seats' choices.
    root = world.root if view.site_of(feature_map, m, 1).is_together else m
    copy_cells(made, 0, root, 0, root[r.STACK_TOP])
    made[r.PC] = code[root[r.PC]].d
    made[r.STOPS_AT_LENGTH] = -1
    made[r.STOPS_AT_CHANCE] = made[r.WORK] = made[r.BOTS_WORK] = 0
    made[r.LOG] = made[r.LOG_AT] = world.log[0]
    made[r.LOG_END] = world.log[1]
    m[r.BOTS_WORK] += 10 + (root[r.STACK_TOP] >> 3)
    choices = feature_map.choices_seen
    copy_cells(made, choices.first[0], m, choices.first[0], m[r.SEATS] * len(choices.noted))
    if feature_map.recall.sizes[0].first:
        m[r.BOTS_WORK] += recall.determinise(m, feature_map.recall, made, world.unseen, seat, rng)
        recall.lend_recall(m, feature_map.recall, made, seat)


@inlined
def run_world(code: Code, world: World, rng: Rng) -> int:
    """As `run` does, and its seats take in what they see."""
    m = world.memory
    status = run(code, m, rng, rng)
    for place in range(len(world.observers)):
        observer = world.observers[place]
        call(observer.function, observer.state, code, m, STOPPED, m[r.LOG])
    m[r.LOG_AT] = m[r.LOG]
    return status
