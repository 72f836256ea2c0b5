"""Play whole games between bots, and record each one's result."""

import numpy as np

from balancebook.engines.arena.game import CAPPED, DRAW
from balancebook.engines.arrays import Array
from balancebook.engines.jit.compiler import compiled, entry, spliced
from balancebook.engines.jit.records import Vector, blank, blanks
from balancebook.engines.jit.rng import random_bits
from balancebook.engines.territory.board_setup import set_up
from balancebook.engines.territory.bots.chains import chains_line
from balancebook.engines.territory.bots.search import search_line
from balancebook.engines.territory.bots.simple import greedy_line, random_line
from balancebook.engines.territory.records import (
    CHAINS,
    GREEDY,
    RANDOM,
    BoardState,
    PackedRules,
    Position,
    Scratch,
    TerritoryResult,
)
from balancebook.engines.territory.turns import draw_line, is_over, lead_of


def working_memory(rules: PackedRules) -> tuple[Scratch, Vector[Position], Vector[int]]:
    """Scratch space, two positions for `search` to play out, and room for an endgame's table."""
    table: Array = np.empty(max(rules.budget, 2), np.int32)
    return blank(Scratch), blanks(Position, 2), table


@spliced
def _choose_line(
    bot: int,
    rules: PackedRules,
    board: BoardState,
    position: Position,
    scratch: Scratch,
    copies: Vector[Position],
    table: Vector[int],
) -> int:
    if bot == RANDOM:
        return int(random_line(rules, board, position, scratch))
    if bot == GREEDY:
        return int(greedy_line(board, position, scratch))
    if bot == CHAINS:
        return chains_line(rules, board, position, scratch)
    return search_line(rules, board, position, scratch, copies, table)


@entry
def play_games(
    rules: PackedRules,
    line_ups: Array,
    seeds: Vector[np.uint64],
    results: Array,
    history: Vector[Position],
    board: BoardState,
    position: Position,
    scratch: Scratch,
    copies: Vector[Position],
    table: Vector[int],
) -> None:
    """Play every line-up on every seed's board. `history` gets as many positions as it has room for."""
    for number in range(len(seeds)):
        for seating in range(len(line_ups)):
            board.seed = seeds[number]
            set_up(rules, board, position)
            _seed_the_play(board, position, scratch, seating)
            trailing = -1
            while True:
                if position.moves < len(history):
                    history[position.moves] = position
                if is_over(board, position):
                    break
                bot = line_ups[seating, position.mover]
                line = _choose_line(bot, rules, board, position, scratch, copies, table)
                draw_line(rules, board, position, line)
                if trailing < 0 and 2 * position.closed >= board.present:
                    trailing = _who_trails(rules, position)
            _store_result(rules, position, trailing, results[number, seating])


@compiled
def _seed_the_play(board: BoardState, position: Position, scratch: Scratch, seating: int) -> None:
    """These streams are separate from the board's, so that what is hidden on it cannot sway a bot."""
    board.rng[0] = ~board.seed
    for _ in range(seating + 1):
        position.rng[0] = random_bits(board.rng)
        scratch.rng[0] = random_bits(board.rng)


@compiled
def _who_trails(rules: PackedRules, position: Position) -> int:
    seats = 0
    for seat in range(rules.seats):
        seats |= int(lead_of(rules, position, seat) < 0) << seat
    return seats


@compiled
def _store_result(
    rules: PackedRules, position: Position, trailing: int, result: TerritoryResult
) -> None:
    result.lines = position.moves
    result.turns = position.turns
    result.winner = CAPPED if position.open else DRAW
    result.is_comeback = False
    for seat in range(rules.seats):
        result.score[seat] = position.score[seat]
        if not position.open and lead_of(rules, position, seat) > 0:
            result.winner = seat
            result.is_comeback = (trailing >> seat & 1) == 1
    for power_up in range(rules.power_ups):
        result.first_holder[power_up] = position.first_holder[power_up]
