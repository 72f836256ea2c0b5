"""Keep a learner that is barred from an option away from the choices where it would be the only one."""

from balancebook.engines.games.bots.learner.afterstates import may_look_ahead, world_at
from balancebook.engines.games.bots.learner.arrays import FURTHEST, LearnerState
from balancebook.engines.games.bots.learner.rating import is_banned
from balancebook.engines.games.machine.control import Code, run, take
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import records, unpacked
from balancebook.engines.jit.compiler import compiled, spliced
from balancebook.engines.jit.primitives import copy_cells
from balancebook.engines.jit.rng import Rng

_MOST_TRIES = 200


@spliced
def _meets_ban(it: LearnerState, code: Code, seat: int, steps: int, rng: Rng) -> int:
    """Take the options on the path, and after those the first each time, as far as it can look ahead.

    Returns how many it has taken when it takes the banned one, or 0 if it never does. The path holds
    each option with how many there were.
    """
    seen = world_at(it, 0)
    world = world_at(it, 1)
    copy_cells(world, 0, seen, 0, seen[r.STACK_TOP])
    copy_cells(world, seen[r.OPTIONS], seen, seen[r.OPTIONS], seen[r.OPTION_COUNT])
    for taken in range(FURTHEST):
        if not may_look_ahead(it.feature_map, world, seat):
            break
        if taken >= steps:
            it.path[2 * taken] = 0
        it.path[2 * taken + 1] = world[r.OPTION_COUNT]
        value = world[world[r.OPTIONS] + it.path[2 * taken]]
        if is_banned(it, world, seat, value):
            return taken + 1
        take(code, world, value)
        if run(code, world, rng, rng) != r.AT_CHOICE:
            break
    return 0


@compiled
def leads_to_ban(state: LearnerState, instructions: Code, seat: int, option: int, rng: Rng) -> bool:
    """After `rate_options`: whether every way on from this option takes the banned one. It searches depth first."""
    it = unpacked(state)
    path = it.path
    path[0] = option
    steps = 1
    for _ in range(_MOST_TRIES):
        steps = _meets_ban(it, records(instructions), seat, steps, rng)
        if not steps:
            return False
        while steps > 1 and path[2 * steps - 2] + 1 == path[2 * steps - 1]:
            steps -= 1
        if steps == 1:
            return True
        path[2 * steps - 2] += 1
    return False
