"""Put lines and owners on the board and take them off, keeping the counts in step."""

from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.territory.records import (
    NOBODY,
    NOTHING,
    OUTSIDE,
    SHOWN,
    WORKING,
    BoardState,
    PackedRules,
    Position,
)


@inlined
def mark_drawn(position: Position, line: int) -> None:
    position.open -= 1
    last = position.open_lines[position.open]
    position.open_lines[position.place[line]] = last
    position.place[last] = position.place[line]
    position.drawn_by[line] = position.mover


@inlined
def add_side(board: BoardState, position: Position, square: int) -> bool:
    """Count one more side, and return whether that closes the square. If so, the mover takes it."""
    # This runs for every line, and adding the comparisons avoids branches that are hard to predict.
    sides = position.sides[square] + int(square != OUTSIDE)
    position.sides[square] = sides
    position.capturable += int(sides == 3)
    if sides < 4:
        return False
    position.capturable -= 1
    position.closed += 1
    position.owner[square] = position.mover
    position.taken_at[square] = position.moves
    position.score[position.mover] += board.worth[square]
    return True


@compiled
def erase(board: BoardState, position: Position, line: int) -> None:
    position.drawn_by[line] = NOBODY
    position.drawn_at[line] = 0
    position.open_lines[position.open] = line
    position.place[line] = position.open
    position.open += 1
    for square in (board.first[line], board.second[line]):
        if square != OUTSIDE:
            sides = position.sides[square]
            if sides == 4:
                position.closed -= 1
                position.capturable += 1
            elif sides == 3:
                position.capturable -= 1
            position.sides[square] = sides - 1


@compiled
def transfer_square(
    rules: PackedRules, board: BoardState, position: Position, square: int, seat: int
) -> None:
    """Give a square to another seat, or to NOBODY. A power-up that was held there stops working."""
    if position.owner[square] != NOBODY:
        position.score[position.owner[square]] -= board.worth[square]
    if seat != NOBODY:
        position.score[seat] += board.worth[square]
    position.owner[square] = seat
    position.taken_at[square] = position.moves if seat != NOBODY else 0
    if position.state[square] == WORKING:
        retire_power_up(rules, position, square)


@compiled
def retire_power_up(rules: PackedRules, position: Position, square: int) -> None:
    """Remove a spent power-up. A permanent one stays, to be captured again."""
    position.state[square] = SHOWN
    position.holder[square] = NOBODY
    position.timer[square] = 0
    if not rules.permanent[position.power[square]]:
        position.power[square] = NOTHING


@inlined
def across(board: BoardState, square: int, line: int) -> int:
    return board.second[line] if board.first[line] == square else board.first[line]


@inlined
def most_sides_beside(board: BoardState, position: Position, line: int) -> int:
    """3 if the line captures, 2 if it offers a square, and less if it is safe."""
    return max(position.sides[board.first[line]], position.sides[board.second[line]])
