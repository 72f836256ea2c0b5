"""Set a game up from its seed.

Each draw has a fixed place in the board's random stream, whatever the rules are. So two sets of
rules get boards that are as alike as they can be.
"""

from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.records import Vector
from balancebook.engines.jit.rng import random_below, random_choice, random_float, skip_to
from balancebook.engines.territory.records import (
    DRAWN_AT_RANDOM,
    HIDDEN,
    NOBODY,
    NOTHING,
    OUTSIDE,
    SHOWN,
    BoardState,
    PackedRules,
    Position,
)
from balancebook.engines.territory.rules import CAP_FOR_A_LINE, POWER_UPS, SEATS, SIDE

_SIZE, _TERRAIN, _HOLE, _POWER_UP = range(4)


@compiled
def set_up(rules: PackedRules, board: BoardState, position: Position) -> None:
    """Fill in the board and the first position, from `board.seed`."""
    _seek(board, _SIZE, 0)
    board.rows = _size(rules, board, rules.height, rules.heights)
    board.columns = _size(rules, board, rules.width, rules.widths)
    board.squares = board.rows * board.columns
    board.lines = 2 * board.squares + board.rows + board.columns
    _lay_terrain(rules, board)
    if rules.holes:
        _punch_holes(rules, board)
    _join_squares(board)
    _reset_position(board, position)
    if rules.power_ups:
        _place_power_ups(rules, board, position)
    board.move_cap = rules.move_cap or CAP_FOR_A_LINE * position.open


@inlined
def _seek(board: BoardState, purpose: int, spot: int) -> None:
    skip_to(board.rng, board.seed, 16 * spot + 4 * purpose)


@inlined
def _size(rules: PackedRules, board: BoardState, sizes: Vector[int], count: int) -> int:
    drawn = random_below(board.rng, count)
    return sizes[drawn if random_float(board.rng) < rules.variety else (count - 1) // 2]


@compiled
def _lay_terrain(rules: PackedRules, board: BoardState) -> None:
    square = board.present = 0
    for row in range(board.rows):
        for spot in range(row * SIDE, row * SIDE + board.columns):
            terrain = rules.layout[spot]
            if terrain == DRAWN_AT_RANDOM:
                _seek(board, _TERRAIN, spot)
                terrain = rules.level_terrain
                if random_float(board.rng) < rules.variety:
                    terrain = random_choice(board.rng, rules.terrain_odds)
            board.spot[square] = spot
            board.terrain[square] = terrain
            board.worth[square] = rules.terrain_worth[max(terrain, 0)]
            if terrain != NOTHING:
                board.present += 1
            square += 1


@compiled
def _punch_holes(rules: PackedRules, board: BoardState) -> None:
    """Remove the share of squares that the rules give, sparing those with a power-up placed on them."""
    candidates = 0
    for square in range(board.squares):
        if _may_be_a_hole(rules, board, square):
            candidates += 1
    holes = min(int(rules.holes * board.present + 0.5 + 1e-9), board.present - 1)
    for square in range(board.squares):
        if _may_be_a_hole(rules, board, square):
            _seek(board, _HOLE, board.spot[square])
            if random_float(board.rng) * candidates < holes:
                board.terrain[square] = NOTHING
                board.present -= 1
                holes -= 1
            candidates -= 1


@inlined
def _may_be_a_hole(rules: PackedRules, board: BoardState, square: int) -> bool:
    return board.terrain[square] != NOTHING and rules.placed[board.spot[square]] == NOTHING


@compiled
def _join_squares(board: BoardState) -> None:
    for line in range(board.lines):
        board.first[line] = board.second[line] = OUTSIDE
    for square in range(board.squares):
        left = board.squares + board.columns + square + board.spot[square] // SIDE
        for side, line in enumerate((square, square + board.columns, left, left + 1)):
            board.edges[square, side] = line
            if board.terrain[square] == NOTHING:
                continue
            if board.first[line] == OUTSIDE:
                board.first[line] = square
            else:
                board.second[line] = square


@compiled
def _reset_position(board: BoardState, position: Position) -> None:
    position.mover = position.moves = position.open = position.capturable = position.closed = (
        position.events
    ) = 0
    position.turns = 1
    for seat in range(SEATS):
        position.score[seat] = position.extra[seat] = position.skips[seat] = 0
    for power_up in range(POWER_UPS):
        position.first_holder[power_up] = NOBODY
    for square in range(board.squares):
        position.sides[square] = position.taken_at[square] = position.timer[square] = 0
        position.owner[square] = position.holder[square] = NOBODY
        position.power[square] = NOTHING
        position.state[square] = SHOWN
    for line in range(board.lines):
        position.drawn_by[line] = NOBODY
        position.drawn_at[line] = 0
        if board.first[line] != OUTSIDE:
            position.open_lines[position.open] = line
            position.place[line] = position.open
            position.open += 1


@compiled
def _place_power_ups(rules: PackedRules, board: BoardState, position: Position) -> None:
    for square in range(board.squares):
        _seek(board, _POWER_UP, board.spot[square])
        power_up = rules.placed[board.spot[square]]
        drawn = random_float(board.rng)
        if power_up != NOTHING:
            if rules.is_chancy[power_up] and drawn >= rules.variety:
                continue
        elif drawn < rules.density and board.terrain[square] != NOTHING:
            power_up = random_choice(board.rng, rules.power_odds)
        if power_up != NOTHING:
            is_hidden = rules.hidden[power_up] or rules.is_left_out[power_up]
            position.power[square] = power_up
            position.state[square] = HIDDEN if is_hidden else SHOWN
