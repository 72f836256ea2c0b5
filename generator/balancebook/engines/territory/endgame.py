"""Best play for two, by a table over every set of the lines that are still open.

Who took the earlier squares changes nothing about the rest, so a set of lines is a whole position.
"""

from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.records import Vector
from balancebook.engines.territory.records import (
    HIDDEN,
    NOBODY,
    NOTHING,
    OUTSIDE,
    BoardState,
    PackedRules,
    Position,
    Scratch,
)

_WORST = -(2**62)


@compiled
def fits_a_table(rules: PackedRules, board: BoardState, position: Position, entries: int) -> bool:
    """Whether a table of this size can solve the rest of the game.

    It cannot if a visible power-up that is still in play does anything but add points.
    """
    if position.open >= 31 or 1 << position.open > entries:
        return False
    owed = position.extra[0] + position.extra[1] + position.skips[0] + position.skips[1]
    if rules.seats > 2 or owed or position.moves + position.open > board.move_cap:
        return False
    for square in range(board.squares):
        power_up = position.power[square]
        if (
            power_up != NOTHING
            and position.state[square] != HIDDEN
            and not rules.is_bonus[power_up]
        ):
            if position.sides[square] < 4 or position.holder[square] != NOBODY:
                return False
    return True


@compiled
def _prepare_lines(
    rules: PackedRules, board: BoardState, position: Position, scratch: Scratch
) -> None:
    """For each square beside each open line: the lines that it needs, as bits, and its worth."""
    for place in range(position.open):
        line = position.open_lines[place]
        for which, square in enumerate((board.first[line], board.second[line])):
            needs = -1
            gains = 0
            if square != OUTSIDE:
                needs = 0
                gains = board.worth[square]
                if position.power[square] != NOTHING and position.state[square] != HIDDEN:
                    gains += rules.bonus[position.power[square]]
                for side in range(4):
                    if position.drawn_by[board.edges[square, side]] == NOBODY:
                        needs |= 1 << position.place[board.edges[square, side]]
            scratch.needs[place, which] = needs
            scratch.gains[place, which] = gains


@inlined
def _best(
    rules: PackedRules, scratch: Scratch, table: Vector[int], lines: int, drawn: int
) -> tuple[int, int]:
    """The mover's lead from here on, and the line that gets it."""
    best_capture = best_other = _WORST
    for place in range(lines):
        after = drawn | 1 << place
        if after == drawn:
            continue
        first = after & scratch.needs[place, 0] == scratch.needs[place, 0]
        second = after & scratch.needs[place, 1] == scratch.needs[place, 1]
        # The line is packed into the low 5 bits, so that one `max` finds the lead and its line.
        if first or second:
            gain = (scratch.gains[place, 0] if first else 0) + (
                scratch.gains[place, 1] if second else 0
            )
            best_capture = max(best_capture, (gain + table[after]) << 5 | place)
        else:
            best_other = max(best_other, -int(table[after]) << 5 | place)
    is_forced = rules.must_capture and best_capture != _WORST
    best = best_capture if is_forced else max(best_capture, best_other)
    return best >> 5, best & 31


@compiled
def best_play(
    rules: PackedRules, board: BoardState, position: Position, scratch: Scratch, table: Vector[int]
) -> tuple[int, int]:
    """The mover's lead over the rest of the game, and a line that gets it."""
    _prepare_lines(rules, board, position, scratch)
    every = (1 << position.open) - 1
    table[every] = lead = place = 0
    for drawn in range(every - 1, -1, -1):
        lead, place = _best(rules, scratch, table, position.open, drawn)
        table[drawn] = lead
    return lead, int(position.open_lines[place])
