"""The order of play: a line, its captures, their power-ups, and the start of the next turn."""

from balancebook.engines.territory.compiling import compiled, inlined
from balancebook.engines.territory.effects import fire
from balancebook.engines.territory.marks import add_side, ink, put_down
from balancebook.engines.territory.records import (
    COUNTDOWN,
    COUNTING,
    HELD,
    NOBODY,
    NOTHING,
    SHOWN,
    WORKING,
    Array,
    Board,
    Game,
    Rulebook,
)


@inlined
def is_over(board: Board, game: Game) -> Array:
    return game.open == 0 or game.moves >= board.move_cap


@inlined
def draw_line(rules: Rulebook, board: Board, game: Game, line: int) -> None:
    game.moves += 1
    game.last_line, game.events = line, 0
    ink(game, line)
    first, second = board.first[line], board.second[line]
    closes_first, closes_second = add_side(board, game, first), add_side(board, game, second)
    if closes_first or closes_second:
        if closes_first and game.power[first] != NOTHING:
            _pick_up(rules, board, game, first)
        if closes_second and game.power[second] != NOTHING:
            _pick_up(rules, board, game, second)
        return
    game.drawn_at[line] = game.moves
    if game.extra[game.mover]:
        game.extra[game.mover] -= 1
        return
    _pass_the_pencil(rules, game)
    if rules.power_ups:
        _start_turn(rules, board, game)


@compiled
def _pick_up(rules: Rulebook, board: Board, game: Game, square: int) -> None:
    power_up = game.power[square]
    if game.state[square] == COUNTING and not rules.permanent[power_up]:
        return
    if game.first_holder[power_up] == NOBODY:
        game.first_holder[power_up] = game.mover
    if rules.is_left_out[power_up]:
        game.power[square], game.state[square] = NOTHING, SHOWN
        return
    game.holder[square] = game.mover
    if rules.when[power_up] == COUNTDOWN:
        game.state[square], game.timer[square] = COUNTING, rules.countdown[power_up]
    elif rules.when[power_up] != HELD:
        _set_off(rules, board, game, square)
    elif game.owner[square] == game.mover:
        game.state[square], game.timer[square] = WORKING, rules.lasts[power_up]
    else:
        put_down(rules, game, square)


@compiled
def _set_off(rules: Rulebook, board: Board, game: Game, square: int) -> None:
    power_up, holder = game.power[square], game.holder[square]
    # A timer of 0 on one that is held means that it lasts for good.
    if game.state[square] != WORKING or game.timer[square] == 1:
        put_down(rules, game, square)
    elif game.timer[square]:
        game.timer[square] -= 1
    fire(rules, board, game, square, power_up, holder)


@inlined
def _pass_the_pencil(rules: Rulebook, game: Game) -> None:
    game.turns += 1
    while True:
        game.mover = game.mover + 1 if game.mover + 1 < rules.seats else 0
        if not game.skips[game.mover]:
            return
        game.skips[game.mover] -= 1


@compiled
def _start_turn(rules: Rulebook, board: Board, game: Game) -> None:
    holds_any = False
    for square in range(board.squares):
        power_up = game.power[square]
        if power_up == NOTHING:
            continue
        holds_any |= game.state[square] == WORKING
        if game.state[square] == COUNTING:
            game.timer[square] -= 1
            if not game.timer[square]:
                _set_off(rules, board, game, square)
        elif game.state[square] != WORKING and 0 < rules.vanishes_after[power_up] < game.turns:
            game.power[square], game.state[square] = NOTHING, SHOWN
    for square in range(board.squares if holds_any else 0):
        if game.state[square] == WORKING and game.holder[square] == game.mover:
            _set_off(rules, board, game, square)


@compiled
def lead_of(rules: Rulebook, game: Game, seat: int) -> Array:
    """Over the best of the others."""
    best = game.score[(seat + 1) % rules.seats]
    for step in range(2, rules.seats):
        best = max(best, game.score[(seat + step) % rules.seats])
    return game.score[seat] - best
