"""What a power-up does, and to whom. A set of seats is a number, with a bit for each."""

from balancebook.engines.jit.compiler import compiled
from balancebook.engines.jit.records import Vector
from balancebook.engines.jit.rng import random_below
from balancebook.engines.territory.board_updates import (
    across,
    erase,
    most_sides_beside,
    transfer_square,
)
from balancebook.engines.territory.records import (
    ADD,
    CAPTURER,
    CLEAR,
    COST_TURNS,
    EVENTS,
    EVERYONE,
    GIVE_SQUARES,
    GIVE_TURNS,
    NOBODY,
    NOTHING,
    OPPONENTS,
    OUTSIDE,
    REMOVE_SQUARES,
    SUBTRACT,
    UNDO,
    BoardState,
    PackedRules,
    Position,
)

_CLEARED = -2


@compiled
def fire(
    rules: PackedRules, board: BoardState, position: Position, square: int, power_up: int, seat: int
) -> None:
    effect = rules.first_effect[power_up]
    if rules.effects[power_up] > 1:
        effect += random_below(position.rng, rules.effects[power_up])
    if position.events < EVENTS:
        position.event_effect[position.events] = effect
        position.event_holder[position.events] = seat
        position.events += 1
    seats = _affected(rules, board, position, square, rules.affects[effect], seat)
    if rules.does[effect] == CLEAR:
        _clear(rules, board, position, square, rules.amount[effect], seats)
    elif rules.does[effect] == UNDO:
        _undo(rules, board, position, effect, seats)
    else:
        for step in range(rules.seats):
            target = (seat + step) % rules.seats
            if seats >> target & 1:
                _apply_to_seat(rules, board, position, effect, target)


@compiled
def _affected(
    rules: PackedRules, board: BoardState, position: Position, square: int, affects: int, seat: int
) -> int:
    everyone = (1 << rules.seats) - 1
    if affects == CAPTURER:
        return 1 << seat
    if affects == OPPONENTS:
        return everyone ^ 1 << seat
    if affects == EVERYONE:
        return everyone
    seats = 0
    for side in range(4):
        neighbour = across(board, square, board.edges[square, side])
        if neighbour != OUTSIDE and position.owner[neighbour] != NOBODY:
            seats |= 1 << position.owner[neighbour]
    return seats


@compiled
def _apply_to_seat(
    rules: PackedRules, board: BoardState, position: Position, effect: int, seat: int
) -> None:
    does = rules.does[effect]
    amount = rules.amount[effect]
    if does == GIVE_TURNS:
        position.extra[seat] += amount
    elif does == COST_TURNS:
        position.skips[seat] += amount
    elif does == GIVE_SQUARES or does == REMOVE_SQUARES:  # noqa: SIM109
        _move_squares(rules, board, position, effect, seat)
    elif rules.counts_points:
        if does == ADD:
            score = position.score[seat] + amount
        elif does == SUBTRACT:
            score = position.score[seat] - amount
        else:
            score = position.score[seat] * amount // rules.per[effect]
        position.score[seat] = max(-rules.most_points, min(score, rules.most_points))


@compiled
def _move_squares(
    rules: PackedRules, board: BoardState, position: Position, effect: int, seat: int
) -> None:
    is_gift = rules.does[effect] == GIVE_SQUARES
    for _ in range(rules.amount[effect]):
        chosen = NOTHING
        seen = 0
        for square in range(board.squares):
            if position.owner[square] != NOBODY and (position.owner[square] != seat) == is_gift:
                seen += 1
                if _replaces(rules, position, effect, seen, position.taken_at, square, chosen):
                    chosen = square
        if chosen == NOTHING:
            return
        transfer_square(rules, board, position, chosen, seat if is_gift else NOBODY)


@compiled
def _undo(
    rules: PackedRules, board: BoardState, position: Position, effect: int, seats: int
) -> None:
    for _ in range(rules.amount[effect]):
        chosen = NOTHING
        seen = 0
        for line in range(board.lines):
            is_theirs = position.drawn_at[line] > 0 and seats >> position.drawn_by[line] & 1 == 1
            if is_theirs and most_sides_beside(board, position, line) < 4:
                seen += 1
                if _replaces(rules, position, effect, seen, position.drawn_at, line, chosen):
                    chosen = line
        if chosen == NOTHING:
            return
        erase(board, position, chosen)


@compiled
def _replaces(
    rules: PackedRules,
    position: Position,
    effect: int,
    seen: int,
    times: Vector[int],
    next_one: int,
    chosen: int,
) -> bool:
    """Whether the next candidate replaces the chosen one: the latest, or by reservoir sampling."""
    if rules.at_random[effect]:
        return random_below(position.rng, seen) == 0
    return seen == 1 or times[next_one] >= times[chosen]


@compiled
def _clear(
    rules: PackedRules, board: BoardState, position: Position, centre: int, radius: int, seats: int
) -> None:
    for square in range(board.squares):
        owner = position.owner[square]
        is_hit = owner == NOBODY or seats >> owner & 1 == 1
        if is_hit and position.sides[square] == 4 and _is_within(board, centre, radius, square):
            transfer_square(rules, board, position, square, NOBODY)
            position.owner[square] = _CLEARED
    for square in range(board.squares):
        if board.terrain[square] != NOTHING and _is_within(board, centre, radius, square):
            _clear_sides(board, position, square, seats)
    for square in range(board.squares):
        position.owner[square] = max(position.owner[square], NOBODY)


@compiled
def _is_within(board: BoardState, centre: int, radius: int, square: int) -> bool:
    down = abs(square // board.columns - centre // board.columns)
    return max(down, abs(square % board.columns - centre % board.columns)) <= radius


@compiled
def _clear_sides(board: BoardState, position: Position, square: int, seats: int) -> None:
    for side in range(4):
        line = board.edges[square, side]
        drawer = position.drawn_by[line]
        if drawer != NOBODY and (position.owner[square] == _CLEARED or seats >> drawer & 1 == 1):
            if not _is_spared(position, board.first[line]) and not _is_spared(
                position, board.second[line]
            ):
                erase(board, position, line)


@compiled
def _is_spared(position: Position, square: int) -> bool:
    """A closed square that is not cleared keeps all four of its sides."""
    return position.sides[square] == 4 and position.owner[square] != _CLEARED
