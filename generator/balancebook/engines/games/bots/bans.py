"""Keep a learner that is barred from an option away from the choices where it would be the only one."""

from balancebook.engines.games.bots.layout import Brain, Desk, View
from balancebook.engines.games.bots.worlds import make_up
from balancebook.engines.games.machine.interpreter import Code, Memory, run, take
from balancebook.engines.games.program import instructions as i
from balancebook.engines.jit.compiler import compiled, inlined, spliced
from balancebook.engines.jit.rng import Rng, random_below

_FURTHEST = 6  # choices of its own
_MOST_TRIES = 200


@inlined
def is_banned(m: Memory, view: View, brain: Brain, option: int) -> bool:
    site = view.site_at[m[i.PC]]
    value = m[m[i.OPTIONS] + option]
    if view.sites[site].pool and value != i.PASS:
        value %= i.GROUP_STEP
    return bool(brain.bans[site] == value)


@spliced
def _meets_ban(
    code: Code, m: Memory, view: View, brain: Brain, desk: Desk, rng: Rng, steps: int
) -> int:
    """Take the options on the desk's path, and after those the first each time, to the end of the seat's go.

    Returns how many it has taken when it takes the banned one, or 0 if it never does. The path holds
    each option with how many there were.
    """
    world = desk.world
    path = desk.path
    seat = m[code[m[i.PC]].b]
    make_up(code, m, view, desk, rng)
    world[i.STOPS_AT_CHANCE] = 1
    taken = 0
    while run(code, world, rng, rng) == i.AT_CHOICE and taken < _FURTHEST:
        is_own = world[code[world[i.PC]].b] == seat
        if view.sizes[0].has_turns and world[i.LENGTH] != m[i.LENGTH]:
            break
        # In a `together`, the others' goes come between a choice and the rest of the seat's own.
        if not is_own and not view.sites[view.site_at[m[i.PC]]].is_together:
            break
        option = random_below(rng, world[i.OPTION_COUNT])
        if is_own:
            option = path[2 * taken] if taken < steps else 0
            if option >= world[i.OPTION_COUNT]:
                break
            path[2 * taken] = option
            path[2 * taken + 1] = world[i.OPTION_COUNT]
            taken += 1
            if is_banned(world, view, brain, option):
                return taken
        take(code, world, world[world[i.OPTIONS] + option])
    return 0


@compiled
def leads_to_ban(
    code: Code, m: Memory, view: View, brain: Brain, desk: Desk, rng: Rng, option: int
) -> bool:
    """Whether every way on from this option takes the banned one, with no luck between. It searches depth first."""
    path = desk.path
    path[0] = option
    steps = 1
    for _ in range(_MOST_TRIES):
        steps = _meets_ban(code, m, view, brain, desk, rng, steps)
        desk.thought[0].work += desk.world[i.WORK]
        if not steps:
            return False
        while steps > 1 and path[2 * steps - 2] + 1 == path[2 * steps - 1]:
            steps -= 1
        if steps == 1:
            return True
        path[2 * steps - 2] += 1
    return False


@spliced
def rule_out(desk: Desk, taken: int) -> bool:
    """Share this option's chance out among the rest. Returns False if there are none."""
    rest = 0.0
    for option in range(desk.thought[0].considered):
        rest += desk.chances[option] if option != taken else 0.0
    if rest > 0:
        desk.chances[taken] = 0
        for option in range(desk.thought[0].considered):
            desk.chances[option] /= rest
    return rest > 0
