"""Best play for two, by a table over every set of the lines that are still open.

Who took the earlier squares changes nothing about the rest, so a set of lines is a whole position.
"""

from balancebook.engines.territory.compiling import compiled, inlined
from balancebook.engines.territory.records import (
    HIDDEN,
    NOBODY,
    NOTHING,
    OUTSIDE,
    Array,
    Board,
    Game,
    Mind,
    Rulebook,
)

_WORST = -(2**62)


@compiled
def fits_a_table(rules: Rulebook, board: Board, game: Game) -> bool:
    """Whether nothing in sight can do more than change what a square is worth."""
    owed = game.extra[0] + game.extra[1] + game.skips[0] + game.skips[1]
    if rules.seats > 2 or owed or game.moves + game.open > board.move_cap:
        return False
    for square in range(board.squares):
        power_up = game.power[square]
        if power_up != NOTHING and game.state[square] != HIDDEN and not rules.is_bonus[power_up]:
            if game.sides[square] < 4 or game.holder[square] != NOBODY:
                return False
    return True


@compiled
def _weigh_lines(rules: Rulebook, board: Board, game: Game, mind: Mind) -> None:
    """For each square beside each open line: the lines that it needs, as bits, and its worth."""
    for place in range(game.open):
        line = game.open_lines[place]
        for which, square in enumerate((board.first[line], board.second[line])):
            needs, gains = -1, 0
            if square != OUTSIDE:
                needs, gains = 0, board.worth[square]
                if game.power[square] != NOTHING and game.state[square] != HIDDEN:
                    gains += rules.bonus[game.power[square]]
                for side in range(4):
                    if game.drawn_by[board.edges[square, side]] == NOBODY:
                        needs |= 1 << game.place[board.edges[square, side]]
            mind.needs[place, which], mind.gains[place, which] = needs, gains


@inlined
def _best(rules: Rulebook, mind: Mind, table: Array, lines: int, drawn: int) -> tuple[int, int]:
    """The mover's lead from here on, and the line that gets it."""
    best_capture = best_other = _WORST
    for place in range(lines):
        after = drawn | 1 << place
        if after == drawn:
            continue
        first = after & mind.needs[place, 0] == mind.needs[place, 0]
        second = after & mind.needs[place, 1] == mind.needs[place, 1]
        # The line rides in the low bits, so that one `max` finds both.
        if first or second:
            gain = first * mind.gains[place, 0] + second * mind.gains[place, 1]
            best_capture = max(best_capture, (gain + table[after]) << 5 | place)
        else:
            best_other = max(best_other, -int(table[after]) << 5 | place)
    is_forced = rules.must_capture and best_capture != _WORST
    best = best_capture if is_forced else max(best_capture, best_other)
    return best >> 5, best & 31


@compiled
def best_play(
    rules: Rulebook, board: Board, game: Game, mind: Mind, table: Array
) -> tuple[int, Array]:
    """The mover's lead over the rest of the game, and a line that gets it."""
    _weigh_lines(rules, board, game, mind)
    every = (1 << game.open) - 1
    table[every] = lead = place = 0
    for drawn in range(every - 1, -1, -1):
        lead, place = _best(rules, mind, table, game.open, drawn)
        table[drawn] = lead
    return lead, int(game.open_lines[place])
