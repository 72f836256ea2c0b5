"""Put lines and owners on the board and take them off, keeping the counts in step."""

from balancebook.engines.territory.compiling import compiled, inlined
from balancebook.engines.territory.records import (
    NOBODY,
    NOTHING,
    OUTSIDE,
    SHOWN,
    WORKING,
    Array,
    Board,
    Game,
    Rulebook,
)


@inlined
def ink(game: Game, line: int) -> None:
    game.open -= 1
    last = game.open_lines[game.open]
    game.open_lines[game.place[line]], game.place[last] = last, game.place[line]
    game.drawn_by[line] = game.mover


@inlined
def add_side(board: Board, game: Game, square: int) -> bool:
    """Whether that closes the square, which the mover then takes."""
    sides = game.sides[square] + (square != OUTSIDE)
    game.sides[square] = sides
    game.ripe += sides == 3
    if sides < 4:
        return False
    game.ripe -= 1
    game.closed += 1
    game.owner[square], game.taken_at[square] = game.mover, game.moves
    game.score[game.mover] += board.worth[square]
    return True


@compiled
def erase(board: Board, game: Game, line: int) -> None:
    game.drawn_by[line], game.drawn_at[line] = NOBODY, 0
    game.open_lines[game.open], game.place[line] = line, game.open
    game.open += 1
    for square in (board.first[line], board.second[line]):
        if square != OUTSIDE:
            sides = game.sides[square]
            game.closed -= sides == 4
            game.ripe += int(sides == 4) - int(sides == 3)
            game.sides[square] = sides - 1


@compiled
def hand_over(rules: Rulebook, board: Board, game: Game, square: int, seat: int) -> None:
    """To another seat, or to nobody. A power-up that was held there stops working."""
    if game.owner[square] != NOBODY:
        game.score[game.owner[square]] -= board.worth[square]
    if seat != NOBODY:
        game.score[seat] += board.worth[square]
    game.owner[square] = seat
    game.taken_at[square] = game.moves if seat != NOBODY else 0
    if game.state[square] == WORKING:
        put_down(rules, game, square)


@compiled
def put_down(rules: Rulebook, game: Game, square: int) -> None:
    """A power-up has done its work. A permanent one waits to be captured again."""
    game.state[square], game.holder[square], game.timer[square] = SHOWN, NOBODY, 0
    if not rules.permanent[game.power[square]]:
        game.power[square] = NOTHING


@inlined
def across(board: Board, square: int, line: int) -> Array:
    return board.second[line] if board.first[line] == square else board.first[line]


@inlined
def fuller_side(board: Board, game: Game, line: int) -> Array:
    """3 if the line captures, 2 if it offers a square, and less if it is safe."""
    return max(game.sides[board.first[line]], game.sides[board.second[line]])
