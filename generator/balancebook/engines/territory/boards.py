"""Set a game up. Each draw has its own place in the board's luck, whatever the rules, so that two
sets of rules can be tried on boards that are as alike as they can be."""

from balancebook.engines.territory.compiling import compiled, inlined
from balancebook.engines.territory.luck import below, share, skip_to, weighted
from balancebook.engines.territory.records import (
    DRAWN_AT_RANDOM,
    HIDDEN,
    NOBODY,
    NOTHING,
    OUTSIDE,
    SHOWN,
    Array,
    Board,
    Game,
    Rulebook,
)
from balancebook.engines.territory.rules import CAP_FOR_A_LINE, POWER_UPS, SEATS, SIDE

_SIZE, _TERRAIN, _HOLE, _POWER_UP = range(4)


@compiled
def set_up(rules: Rulebook, board: Board, game: Game) -> None:
    """From `board.seed`."""
    _turn_to(board, _SIZE, 0)
    board.rows = _size(rules, board, rules.height, rules.heights)
    board.columns = _size(rules, board, rules.width, rules.widths)
    board.squares = board.rows * board.columns
    board.lines = 2 * board.squares + board.rows + board.columns
    _lay_terrain(rules, board)
    if rules.holes:
        _punch_holes(rules, board)
    _join_squares(board)
    _clear_the_table(board, game)
    if rules.power_ups:
        _place_power_ups(rules, board, game)
    board.move_cap = rules.move_cap or CAP_FOR_A_LINE * game.open


@inlined
def _turn_to(board: Board, matter: int, spot: int) -> None:
    skip_to(board.luck, board.seed, 16 * spot + 4 * matter)


@inlined
def _size(rules: Rulebook, board: Board, sizes: Array, count: int) -> Array:
    drawn = below(board.luck, count)
    return sizes[drawn if share(board.luck) < rules.variety else (count - 1) // 2]


@compiled
def _lay_terrain(rules: Rulebook, board: Board) -> None:
    square = board.present = 0
    for row in range(board.rows):
        for spot in range(row * SIDE, row * SIDE + board.columns):
            terrain = rules.layout[spot]
            if terrain == DRAWN_AT_RANDOM:
                _turn_to(board, _TERRAIN, spot)
                terrain = rules.level_terrain
                if share(board.luck) < rules.variety:
                    terrain = weighted(board.luck, rules.terrain_odds)
            board.spot[square], board.terrain[square] = spot, terrain
            board.worth[square] = rules.terrain_worth[max(terrain, 0)]
            board.present += terrain != NOTHING
            square += 1


@compiled
def _punch_holes(rules: Rulebook, board: Board) -> None:
    """The nearest whole number of squares, sparing those with a power-up set on them."""
    candidates = 0
    for square in range(board.squares):
        candidates += _may_be_a_hole(rules, board, square)
    holes = min(int(rules.holes * board.present + 0.5 + 1e-9), board.present - 1)
    for square in range(board.squares):
        if _may_be_a_hole(rules, board, square):
            _turn_to(board, _HOLE, board.spot[square])
            if share(board.luck) * candidates < holes:
                board.terrain[square] = NOTHING
                board.present -= 1
                holes -= 1
            candidates -= 1


@inlined
def _may_be_a_hole(rules: Rulebook, board: Board, square: int) -> Array:
    return board.terrain[square] != NOTHING and rules.placed[board.spot[square]] == NOTHING


@compiled
def _join_squares(board: Board) -> None:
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
def _clear_the_table(board: Board, game: Game) -> None:
    game.mover = game.moves = game.open = game.ripe = game.closed = game.events = 0
    game.turns = 1
    for seat in range(SEATS):
        game.score[seat] = game.extra[seat] = game.skips[seat] = 0
    for power_up in range(POWER_UPS):
        game.first_holder[power_up] = NOBODY
    for square in range(board.squares):
        game.sides[square] = game.taken_at[square] = game.timer[square] = 0
        game.owner[square] = game.holder[square] = NOBODY
        game.power[square], game.state[square] = NOTHING, SHOWN
    for line in range(board.lines):
        game.drawn_by[line], game.drawn_at[line] = NOBODY, 0
        if board.first[line] != OUTSIDE:
            game.open_lines[game.open], game.place[line] = line, game.open
            game.open += 1


@compiled
def _place_power_ups(rules: Rulebook, board: Board, game: Game) -> None:
    for square in range(board.squares):
        _turn_to(board, _POWER_UP, board.spot[square])
        power_up, drawn = rules.placed[board.spot[square]], share(board.luck)
        if power_up != NOTHING:
            if rules.is_chancy[power_up] and drawn >= rules.variety:
                continue
        elif drawn < rules.density and board.terrain[square] != NOTHING:
            power_up = weighted(board.luck, rules.power_odds)
        if power_up != NOTHING:
            is_hidden = rules.hidden[power_up] or rules.is_left_out[power_up]
            game.power[square], game.state[square] = power_up, HIDDEN if is_hidden else SHOWN
