"""Make up a position to look ahead from, which fits what the seat that is to choose has seen."""

from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.features.arrays import FeatureMap
from balancebook.engines.games.bots.features.building import Features
from balancebook.engines.games.bots.interface import STOPPED, observer_callback
from balancebook.engines.games.bots.recall import determinise
from balancebook.engines.games.machine.control import Code, Memory, chooser
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import Callback, records, unpacked
from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.primitives import copy_cells
from balancebook.engines.jit.rng import Rng


class World(NamedTuple):
    memory: Array
    root: Array  # the true position at the start of a `together`
    unseen: Array  # room for one seat's recall


class _RootState(NamedTuple):
    feature_map: FeatureMap
    world: World


def new_world(features: Features) -> World:
    return World(
        features.image.machine(bot_cells=features.bot_cells).memory,
        np.zeros(len(features.image.memory), np.int64),
        np.zeros(features.map.traits[0].recall_width, np.int64),
    )


def _keep_root(state: _RootState, instructions: Code, m: Memory, moment: int, number: int) -> int:
    feature_map, world = unpacked(state)
    it = records(instructions)[m[r.PC]]
    if moment == STOPPED and it.op == i.CHOOSE and not m[it.c]:
        if feature_map.sites[feature_map.site_at[m[r.PC]]].is_together:
            copy_cells(world.root, 0, m, 0, m[r.STACK_TOP])
    return 0


def world_observers(features: Features, world: World) -> tuple[Callback, ...]:
    if not any(it.is_together for it in features.image.program.sites.values()):
        return ()
    return (observer_callback(_keep_root, _RootState(features.map, world)),)


@inlined
def has_hidden_marks(code: Code, m: Memory) -> bool:
    """From the seat that is to choose. They cannot be made up."""
    for listed in range(m[r.ROWS] + 1, m[r.ROWS] + 1 + m[m[r.ROWS]]):
        pile = m[listed]
        has_marks = m[m[pile + layout.ROW] + layout.ROW_WIDTH] > layout.FIRST_MARK
        if has_marks and m[pile] and not m[pile + layout.SEERS] >> (chooser(code, m) - 1) & 1:
            return True
    return False


@inlined
def can_make_up(code: Code, m: Memory, feature_map: FeatureMap) -> bool:
    """Only piles with no marks can be made up, so all else must be proved to be in the seat's sight."""
    if has_hidden_marks(code, m):
        return False
    is_held_by_a_caller = m[r.DEPTH] > 0 and feature_map.traits[0].callers_hide_scratch
    return (
        feature_map.sites[feature_map.site_at[m[r.PC]]].is_in_plain_sight
        and not is_held_by_a_caller
    )


@compiled
def make_up(code: Code, m: Memory, feature_map: FeatureMap, world: World, rng: Rng) -> None:
    """Running the world leads to this choice, or to the first of its `together`."""
    made = world.memory
    # In a `together`, the position holds the earlier seats' choices.
    root = world.root if feature_map.sites[feature_map.site_at[m[r.PC]]].is_together else m
    copy_cells(made, 0, root, 0, root[r.STACK_TOP])
    made[r.PC] = code[root[r.PC]].d
    made[r.STOPS_AT_LENGTH] = -1
    made[r.LOG_END] = made[r.STOPS_AT_CHANCE] = made[r.WORK] = made[r.BOTS_WORK] = 0
    m[r.BOTS_WORK] += 10 + (root[r.STACK_TOP] >> 4)
    if feature_map.traits[0].recall:
        m[r.BOTS_WORK] += determinise(m, feature_map, made, world.unseen, chooser(code, m) - 1, rng)
