"""What the end of a game is worth to a seat."""

from balancebook.engines.games.bots.constants import HEADS, PROGRESS, WIN
from balancebook.engines.games.bots.features.arrays import Dimensions
from balancebook.engines.games.bots.learner.arrays import Policy
from balancebook.engines.games.bots.network.arrays import Header
from balancebook.engines.games.machine.control import Memory
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.compiler import inlined


@inlined
def result(dimensions: Dimensions, m: Memory, seat: int, head: int, turn: int) -> float:
    """What a head should have predicted on this turn."""
    cells = r.ENDING + layout.SEAT_CELLS + (seat - 1) * layout.SEAT_WIDTH
    if head == WIN:
        return 0.0 if m[cells + layout.PLACE] else 1 / m[r.ENDING + layout.WINNERS]
    if head == PROGRESS and dimensions.is_one_side:
        return float(m[r.LENGTH] - turn)
    is_a_score = dimensions.is_for_a_score or head == PROGRESS
    cell = cells + (layout.SCORE if is_a_score else layout.LEAD)
    return m[cell] / m[cell + 1]


@inlined
def utility_of_ending(
    dimensions: Dimensions, header: Header, policy: Policy, m: Memory, seat: int, turn: int
) -> float:
    utility = 0.0
    for head in range(HEADS):
        gap = result(dimensions, m, seat, head, turn) - header.centres[head]
        utility += policy.mixture[head] * gap / header.scales[head]
    return utility
