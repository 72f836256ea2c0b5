"""The order of play: a line, its captures, their power-ups, and the start of the next turn."""

from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.territory.board_updates import add_side, mark_drawn, retire_power_up
from balancebook.engines.territory.effects import fire
from balancebook.engines.territory.records import (
    COUNTDOWN,
    COUNTING,
    HELD,
    NOBODY,
    NOTHING,
    SHOWN,
    WORKING,
    BoardState,
    PackedRules,
    Position,
)


@inlined
def is_over(board: BoardState, position: Position) -> bool:
    return position.open == 0 or position.moves >= board.move_cap


@inlined
def draw_line(rules: PackedRules, board: BoardState, position: Position, line: int) -> None:
    position.moves += 1
    position.last_line = line
    position.events = 0
    mark_drawn(position, line)
    first = board.first[line]
    second = board.second[line]
    closes_first = add_side(board, position, first)
    closes_second = add_side(board, position, second)
    if closes_first or closes_second:
        if closes_first and position.power[first] != NOTHING:
            _pick_up(rules, board, position, first)
        if closes_second and position.power[second] != NOTHING:
            _pick_up(rules, board, position, second)
        return
    position.drawn_at[line] = position.moves
    if position.extra[position.mover]:
        position.extra[position.mover] -= 1
        return
    _next_player(rules, position)
    if rules.power_ups:
        _start_turn(rules, board, position)


@compiled
def _pick_up(rules: PackedRules, board: BoardState, position: Position, square: int) -> None:
    power_up = position.power[square]
    if position.state[square] == COUNTING and not rules.permanent[power_up]:
        return
    if position.first_holder[power_up] == NOBODY:
        position.first_holder[power_up] = position.mover
    if rules.is_left_out[power_up]:
        position.power[square] = NOTHING
        position.state[square] = SHOWN
        return
    position.holder[square] = position.mover
    if rules.when[power_up] == COUNTDOWN:
        position.state[square] = COUNTING
        position.timer[square] = rules.countdown[power_up]
    elif rules.when[power_up] != HELD:
        _trigger(rules, board, position, square)
    elif position.owner[square] == position.mover:
        position.state[square] = WORKING
        position.timer[square] = rules.lasts[power_up]
    else:
        retire_power_up(rules, position, square)


@compiled
def _trigger(rules: PackedRules, board: BoardState, position: Position, square: int) -> None:
    power_up = position.power[square]
    holder = position.holder[square]
    # A held power-up whose timer is 0 never runs out.
    if position.state[square] != WORKING or position.timer[square] == 1:
        retire_power_up(rules, position, square)
    elif position.timer[square]:
        position.timer[square] -= 1
    fire(rules, board, position, square, power_up, holder)


@inlined
def _next_player(rules: PackedRules, position: Position) -> None:
    position.turns += 1
    while True:
        position.mover = position.mover + 1 if position.mover + 1 < rules.seats else 0
        if not position.skips[position.mover]:
            return
        position.skips[position.mover] -= 1


@compiled
def _start_turn(rules: PackedRules, board: BoardState, position: Position) -> None:
    holds_any = False
    for square in range(board.squares):
        power_up = position.power[square]
        if power_up == NOTHING:
            continue
        holds_any |= position.state[square] == WORKING
        if position.state[square] == COUNTING:
            position.timer[square] -= 1
            if not position.timer[square]:
                _trigger(rules, board, position, square)
        elif (
            position.state[square] != WORKING
            and 0 < rules.vanishes_after[power_up] < position.turns
        ):
            position.power[square] = NOTHING
            position.state[square] = SHOWN
    if not holds_any:
        return
    for square in range(board.squares):
        if position.state[square] == WORKING and position.holder[square] == position.mover:
            _trigger(rules, board, position, square)


@compiled
def lead_of(rules: PackedRules, position: Position, seat: int) -> int:
    """The seat's score less the best of the others'."""
    best = position.score[(seat + 1) % rules.seats]
    for step in range(2, rules.seats):
        best = max(best, position.score[(seat + step) % rules.seats])
    return position.score[seat] - best
