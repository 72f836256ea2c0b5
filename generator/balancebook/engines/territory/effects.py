"""What a power-up does, and to whom. A set of seats is a number, with a bit for each."""

from balancebook.engines.territory.compiling import compiled
from balancebook.engines.territory.luck import below
from balancebook.engines.territory.marks import across, erase, fuller_side, hand_over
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
    Array,
    Board,
    Game,
    Rulebook,
)

_BLASTED = -2


@compiled
def fire(rules: Rulebook, board: Board, game: Game, square: int, power_up: int, seat: int) -> None:
    effect = rules.first_effect[power_up]
    if rules.effects[power_up] > 1:
        effect += below(game.luck, rules.effects[power_up])
    if game.events < EVENTS:
        game.event_effect[game.events], game.event_holder[game.events] = effect, seat
        game.events += 1
    seats = _affected(rules, board, game, square, rules.affects[effect], seat)
    if rules.does[effect] == CLEAR:
        _clear(rules, board, game, square, rules.amount[effect], seats)
    elif rules.does[effect] == UNDO:
        _undo(rules, board, game, effect, seats)
    else:
        for step in range(rules.seats):
            target = (seat + step) % rules.seats
            if seats >> target & 1:
                _work_on(rules, board, game, effect, target)


@compiled
def _affected(
    rules: Rulebook, board: Board, game: Game, square: int, affects: int, seat: int
) -> Array:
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
        if neighbour != OUTSIDE and game.owner[neighbour] != NOBODY:
            seats |= 1 << game.owner[neighbour]
    return seats


@compiled
def _work_on(rules: Rulebook, board: Board, game: Game, effect: int, seat: int) -> None:
    does, amount = rules.does[effect], rules.amount[effect]
    if does == GIVE_TURNS:
        game.extra[seat] += amount
    elif does == COST_TURNS:
        game.skips[seat] += amount
    elif does == GIVE_SQUARES or does == REMOVE_SQUARES:  # noqa: SIM109
        _move_squares(rules, board, game, effect, seat)
    elif rules.counts_points:
        if does == ADD:
            score = game.score[seat] + amount
        elif does == SUBTRACT:
            score = game.score[seat] - amount
        else:
            score = game.score[seat] * amount // rules.per[effect]
        game.score[seat] = max(-rules.most_points, min(score, rules.most_points))


@compiled
def _move_squares(rules: Rulebook, board: Board, game: Game, effect: int, seat: int) -> None:
    is_gift = rules.does[effect] == GIVE_SQUARES
    for _ in range(rules.amount[effect]):
        chosen, seen = NOTHING, 0
        for square in range(board.squares):
            if game.owner[square] != NOBODY and (game.owner[square] != seat) == is_gift:
                seen += 1
                if _replaces(rules, game, effect, seen, game.taken_at, square, chosen):
                    chosen = square
        if chosen == NOTHING:
            return
        hand_over(rules, board, game, chosen, seat if is_gift else NOBODY)


@compiled
def _undo(rules: Rulebook, board: Board, game: Game, effect: int, seats: int) -> None:
    for _ in range(rules.amount[effect]):
        chosen, seen = NOTHING, 0
        for line in range(board.lines):
            is_theirs = game.drawn_at[line] > 0 and seats >> game.drawn_by[line] & 1 == 1
            if is_theirs and fuller_side(board, game, line) < 4:
                seen += 1
                if _replaces(rules, game, effect, seen, game.drawn_at, line, chosen):
                    chosen = line
        if chosen == NOTHING:
            return
        erase(board, game, chosen)


@compiled
def _replaces(
    rules: Rulebook, game: Game, effect: int, seen: int, times: Array, next_one: int, chosen: int
) -> Array:
    """Picks the latest, or one evenly at random, in a single pass."""
    if rules.at_random[effect]:
        return below(game.luck, seen) == 0
    return seen == 1 or times[next_one] >= times[chosen]


@compiled
def _clear(rules: Rulebook, board: Board, game: Game, centre: int, radius: int, seats: int) -> None:
    for square in range(board.squares):
        owner = game.owner[square]
        is_hit = owner == NOBODY or seats >> owner & 1 == 1
        if is_hit and game.sides[square] == 4 and _is_within(board, centre, radius, square):
            hand_over(rules, board, game, square, NOBODY)
            game.owner[square] = _BLASTED
    for square in range(board.squares):
        if board.terrain[square] != NOTHING and _is_within(board, centre, radius, square):
            _clear_sides(board, game, square, seats)
    for square in range(board.squares):
        game.owner[square] = max(game.owner[square], NOBODY)


@compiled
def _is_within(board: Board, centre: int, radius: int, square: int) -> Array:
    down = abs(square // board.columns - centre // board.columns)
    return max(down, abs(square % board.columns - centre % board.columns)) <= radius


@compiled
def _clear_sides(board: Board, game: Game, square: int, seats: int) -> None:
    for side in range(4):
        line = board.edges[square, side]
        drawer = game.drawn_by[line]
        if drawer != NOBODY and (game.owner[square] == _BLASTED or seats >> drawer & 1 == 1):
            if not _stands(game, board.first[line]) and not _stands(game, board.second[line]):
                erase(board, game, line)


@compiled
def _stands(game: Game, square: int) -> Array:
    """A closed square that the blast spares keeps all four of its sides."""
    return game.sides[square] == 4 and game.owner[square] != _BLASTED
