"""Work out who won, from each seat's team and scores."""

from balancebook.engines.games.limits import NUMBER
from balancebook.engines.games.program import instructions as i
from balancebook.engines.jit.compiler import compiled
from balancebook.engines.jit.records import Vector


@compiled
def _is_higher(m: Vector[int], one: int, other: int) -> bool:
    for key in range(i.KEYS, i.KEYS + 2 * m[i.LEVELS], 2):
        # Division rounds correctly, so equal fractions give equal floats.
        own = m[one + key] / m[one + key + 1]
        theirs = m[other + key] / m[other + key + 1]
        if own != theirs:
            return own > theirs
    return False


@compiled
def rank(m: Vector[int]) -> bool:
    """Fill in the ending. A side's *captain* is its best player. Returns False if a lead is too large."""
    first = m[i.STANDINGS]
    width = i.KEYS + 2 * m[i.LEVELS]
    last = first + m[i.SEATS] * width
    for own in range(first, last, width):
        captain = -1
        for other in range(first, last, width):
            if m[other + i.TEAM] == m[own + i.TEAM] and (
                captain < 0 or _is_higher(m, other, captain)
            ):
                captain = other
        m[own + i.CAPTAIN] = captain
    victor = m[first + (m[i.VERDICT] - 1) * width + i.CAPTAIN] if m[i.VERDICT] > 0 else -1
    winners = sides = 0
    for seat in range(m[i.SEATS]):
        own = m[first + seat * width + i.CAPTAIN]
        cells = i.ENDING + i.SEAT_CELLS + seat * i.SEAT_WIDTH
        place = 0
        rival = -1
        for other in range(first, last, width):
            if other != own and m[other + i.CAPTAIN] == other:
                place += own != victor and (other == victor or _is_higher(m, other, own))
                if rival < 0 or _is_higher(m, other, rival):
                    rival = other
        top = m[own + i.KEYS]
        bottom = m[own + i.KEYS + 1]
        m[cells + i.SCORE] = top
        m[cells + i.SCORE + 1] = bottom
        if rival >= 0:
            less = m[rival + i.KEYS]
            under = m[rival + i.KEYS + 1]
            if (abs(float(top)) + bottom) * under + abs(float(less)) * bottom >= 2 * NUMBER:
                return False
            top = top * under - less * bottom
            bottom = bottom * under
        m[cells + i.LEAD] = top
        m[cells + i.LEAD + 1] = bottom
        if place == 0:
            m[i.ENDING + i.MARGIN] = top
            m[i.ENDING + i.MARGIN + 1] = bottom
        m[cells + i.PLACE] = 1 if m[i.VERDICT] == i.ALL_LOSE else place
        if own == first + seat * width:
            sides += 1
            winners += m[cells + i.PLACE] == 0
    m[i.ENDING + i.WINNERS] = winners
    m[i.ENDING + i.SIDES] = sides
    for seat in range(m[i.SEATS]):
        cells = i.ENDING + i.SEAT_CELLS + seat * i.SEAT_WIDTH
        m[cells + i.WON] = winners == 1 and m[cells + i.PLACE] == 0
    return True
