"""Make up a position to look ahead from, which fits what the seat that is to choose has seen."""

from balancebook.engines.games.bots.layout import Desk, View
from balancebook.engines.games.bots.recall import determinise
from balancebook.engines.games.machine.interpreter import Code, Memory
from balancebook.engines.games.program import instructions as i
from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.rng import Rng


@inlined
def can_make_up(m: Memory, view: View) -> bool:
    """Only piles can be made up, so all else must be proved to be in the seat's sight."""
    is_held_by_a_caller = m[i.DEPTH] > 0 and view.sizes[0].callers_hide_scratch
    return view.sites[view.site_at[m[i.PC]]].is_in_plain_sight and not is_held_by_a_caller


@compiled
def make_up(code: Code, m: Memory, view: View, desk: Desk, rng: Rng) -> None:
    """Running the desk's world leads to this choice, or to the first of its `together`."""
    world = desk.world
    # In a `together`, the position holds the earlier seats' choices.
    root = desk.root if view.sites[view.site_at[m[i.PC]]].is_together else m
    for cell in range(root[i.STACK_TOP]):
        world[cell] = root[cell]
    world[i.PC] = code[root[i.PC]].d
    world[i.STOPS_AT_LENGTH] = -1
    world[i.LOG_END] = world[i.STOPS_AT_CHANCE] = world[i.WORK] = 0
    desk.thought[0].work += 10 + (root[i.STACK_TOP] >> 2)
    if view.sizes[0].recall:
        desk.thought[0].work += determinise(m, view, desk, m[code[m[i.PC]].b] - 1, rng)
