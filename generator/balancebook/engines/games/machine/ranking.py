"""Work out who won, from each seat's team and scores."""

from balancebook.engines.games.limits import NUMBER
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.compiler import compiled
from balancebook.engines.jit.records import Vector


@compiled
def _is_higher(m: Vector[int], one: int, other: int) -> bool:
    for key in range(layout.KEYS, layout.KEYS + 2 * m[r.LEVELS], 2):
        # Division rounds correctly, so equal fractions give equal floats.
        own = m[one + key] / m[one + key + 1]
        theirs = m[other + key] / m[other + key + 1]
        if own != theirs:
            return own > theirs
    return False


@compiled
def _stay(m: Vector[int], captain: int, first: int, last: int, width: int) -> int:
    """How long a side stayed in the game."""
    stay = 0
    for other in range(first, last, width):
        if m[other + layout.CAPTAIN] == captain:
            stay = max(stay, m[other + layout.WENT_OUT] or NUMBER)
    return stay


@compiled
def rank(m: Vector[int]) -> bool:
    """Fill in the ending. A side's *captain* is its best player. Returns False if a lead is too large."""
    first = m[r.STANDINGS]
    width = layout.KEYS + 2 * m[r.LEVELS]
    last = first + m[r.SEATS] * width
    for own in range(first, last, width):
        captain = -1
        for other in range(first, last, width):
            if m[other + layout.TEAM] == m[own + layout.TEAM] and (
                captain < 0 or _is_higher(m, other, captain)
            ):
                captain = other
        m[own + layout.CAPTAIN] = captain
    victor = m[first + (m[r.VERDICT] - 1) * width + layout.CAPTAIN] if m[r.VERDICT] > 0 else -1
    winners = sides = 0
    for seat in range(m[r.SEATS]):
        own = m[first + seat * width + layout.CAPTAIN]
        cells = r.ENDING + layout.SEAT_CELLS + seat * layout.SEAT_WIDTH
        place = 0
        rival = -1
        stay = _stay(m, own, first, last, width)
        for other in range(first, last, width):
            if other != own and m[other + layout.CAPTAIN] == other:
                longer = _stay(m, other, first, last, width) - stay
                is_ahead = longer > 0 or (longer == 0 and _is_higher(m, other, own))
                place += own != victor and (other == victor or is_ahead)
                if rival < 0 or _is_higher(m, other, rival):
                    rival = other
        top = m[own + layout.KEYS]
        bottom = m[own + layout.KEYS + 1]
        m[cells + layout.SCORE] = top
        m[cells + layout.SCORE + 1] = bottom
        if rival >= 0:
            less = m[rival + layout.KEYS]
            under = m[rival + layout.KEYS + 1]
            if (abs(float(top)) + bottom) * under + abs(float(less)) * bottom >= 2 * NUMBER:
                return False
            top = top * under - less * bottom
            bottom = bottom * under
        m[cells + layout.LEAD] = top
        m[cells + layout.LEAD + 1] = bottom
        if place == 0:
            m[r.ENDING + layout.MARGIN] = top
            m[r.ENDING + layout.MARGIN + 1] = bottom
        m[cells + layout.PLACE] = 1 if m[r.VERDICT] == r.ALL_LOSE else place
        if own == first + seat * width:
            sides += 1
            winners += m[cells + layout.PLACE] == 0
    m[r.ENDING + layout.WINNERS] = winners
    m[r.ENDING + layout.SIDES] = sides
    for seat in range(m[r.SEATS]):
        cells = r.ENDING + layout.SEAT_CELLS + seat * layout.SEAT_WIDTH
        m[cells + layout.WON] = winners == 1 and m[cells + layout.PLACE] == 0
    return True
