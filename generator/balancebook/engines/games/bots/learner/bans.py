"""Keep a learner that is barred from an option away from the choices where it would be the only one."""

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.features import arrays
from balancebook.engines.games.bots.features.arrays import FeatureMap
from balancebook.engines.games.bots.learner.arrays import Workspace
from balancebook.engines.games.bots.worlds import World, has_hidden_marks, make_up
from balancebook.engines.games.machine.control import Code, Memory, chooser, run, take
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.compiler import compiled, inlined, spliced
from balancebook.engines.jit.rng import Rng, random_below

_FURTHEST = 6  # choices of its own
_MOST_TRIES = 200
PATH_CELLS = 2 * _FURTHEST


@inlined
def is_banned(m: Memory, feature_map: FeatureMap, bans: Array, option: int) -> bool:
    site = feature_map.site_at[m[r.PC]]
    value = m[m[r.OPTIONS] + option]
    is_labelled = feature_map.sites[site].encoding == arrays.LABEL
    if (feature_map.sites[site].pool or is_labelled) and value != layout.PASS:
        value %= layout.GROUP_STEP
    return bool(bans[site] == value)


@spliced
def _meets_ban(
    code: Code,
    m: Memory,
    feature_map: FeatureMap,
    bans: Array,
    made: World,
    path: Array,
    rng: Rng,
    steps: int,
) -> int:
    """Take the options on the path, and after those the first each time, to the end of the seat's go.

    Returns how many it has taken when it takes the banned one, or 0 if it never does. The path holds
    each option with how many there were.
    """
    world = made.memory
    seat = chooser(code, m)
    make_up(code, m, feature_map, made, rng)
    world[r.STOPS_AT_CHANCE] = 1
    taken = 0
    while run(code, world, rng, rng) == r.AT_CHOICE and taken < _FURTHEST:
        is_own = chooser(code, world) == seat
        if feature_map.traits[0].has_turns and world[r.LENGTH] != m[r.LENGTH]:
            break
        # In a `together`, the others' goes come between a choice and the rest of the seat's own.
        if not is_own and not feature_map.sites[feature_map.site_at[m[r.PC]]].is_together:
            break
        option = random_below(rng, world[r.OPTION_COUNT])
        if is_own:
            option = path[2 * taken] if taken < steps else 0
            if option >= world[r.OPTION_COUNT]:
                break
            path[2 * taken] = option
            path[2 * taken + 1] = world[r.OPTION_COUNT]
            taken += 1
            if is_banned(world, feature_map, bans, option):
                return taken
        take(code, world, world[world[r.OPTIONS] + option])
    return 0


@compiled
def leads_to_ban(
    code: Code,
    m: Memory,
    feature_map: FeatureMap,
    bans: Array,
    made: World,
    path: Array,
    rng: Rng,
    option: int,
) -> bool:
    """Whether every way on from this option takes the banned one, with no luck between. It searches depth first."""
    if has_hidden_marks(code, m):
        return False
    path[0] = option
    steps = 1
    for _ in range(_MOST_TRIES):
        steps = _meets_ban(code, m, feature_map, bans, made, path, rng, steps)
        m[r.BOTS_WORK] += made.memory[r.WORK]
        if not steps:
            return False
        while steps > 1 and path[2 * steps - 2] + 1 == path[2 * steps - 1]:
            steps -= 1
        if steps == 1:
            return True
        path[2 * steps - 2] += 1
    return False


@spliced
def rule_out(space: Workspace, taken: int) -> bool:
    """Share this option's chance out among the rest. Returns False if there are none."""
    rest = 0.0
    for option in range(space.weighing[0].considered):
        rest += space.chances[option] if option != taken else 0.0
    if rest > 0:
        space.chances[taken] = 0
        for option in range(space.weighing[0].considered):
            space.chances[option] /= rest
    return rest > 0
