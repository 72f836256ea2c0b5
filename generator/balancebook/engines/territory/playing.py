"""Play whole games between bots, and note how each one went."""

from typing import Any

import numpy as np

from balancebook.engines.territory import records
from balancebook.engines.territory.boards import set_up
from balancebook.engines.territory.bots import greedy_line, random_line
from balancebook.engines.territory.chains import chains_line
from balancebook.engines.territory.compiling import compiled, entry, pasted
from balancebook.engines.territory.luck import bits
from balancebook.engines.territory.records import (
    CHAINS,
    GREEDY,
    RANDOM,
    Array,
    Board,
    Game,
    Mind,
    Rulebook,
)
from balancebook.engines.territory.rules import POWER_UPS, SEATS
from balancebook.engines.territory.search import search_line
from balancebook.engines.territory.turns import draw_line, is_over, lead_of

DRAW, CAPPED = -1, -2
RESULT: np.dtype[Any] = np.dtype(
    [
        ("score", "i8", SEATS),
        ("lines", "i2"),
        ("turns", "i2"),
        ("winner", "i1"),
        ("is_comeback", "?"),
        ("first_holder", "i1", POWER_UPS),
    ],
    align=True,
)


def scrap_paper(rules: Rulebook) -> tuple[Mind, Array, Array]:
    """A mind, two games to think in, and room for an endgame's table."""
    table = np.empty(max(rules["budget"], 2), np.int32)
    return records.blank(records.MIND), np.zeros(2, records.GAME), table


@pasted
def _choose_line(
    bot: int, rules: Rulebook, board: Board, game: Game, mind: Mind, thoughts: Array, table: Array
) -> Array:
    if bot == RANDOM:
        return int(random_line(rules, board, game, mind))
    if bot == GREEDY:
        return int(greedy_line(board, game, mind))
    if bot == CHAINS:
        return chains_line(rules, board, game, mind)
    return search_line(rules, board, game, mind, thoughts, table)


@entry
def play_games(
    rules: Rulebook,
    line_ups: Array,
    seeds: Array,
    results: Array,
    film: Array,
    board: Board,
    game: Game,
    mind: Mind,
    thoughts: Array,
    table: Array,
) -> None:
    """Every line-up on every seed's board. A `film` with room in it gets each position."""
    for number in range(len(seeds)):
        for seating in range(len(line_ups)):
            board.seed = seeds[number]
            set_up(rules, board, game)
            _seed_the_play(board, game, mind, seating)
            trailing = -1
            while True:
                if game.moves < len(film):
                    film[game.moves] = game
                if is_over(board, game):
                    break
                bot = line_ups[seating, game.mover]
                line = _choose_line(bot, rules, board, game, mind, thoughts, table)
                draw_line(rules, board, game, line)
                if trailing < 0 and 2 * game.closed >= board.present:
                    trailing = _who_trails(rules, game)
            _note_result(rules, game, trailing, results[number, seating])


@compiled
def _seed_the_play(board: Board, game: Game, mind: Mind, seating: int) -> None:
    """Apart from the board's luck, so that what is hidden on it cannot sway a bot."""
    board.luck[0] = ~board.seed
    for _ in range(seating + 1):
        game.luck[0], mind.luck[0] = bits(board.luck), bits(board.luck)


@compiled
def _who_trails(rules: Rulebook, game: Game) -> int:
    seats = 0
    for seat in range(rules.seats):
        seats |= int(lead_of(rules, game, seat) < 0) << seat
    return seats


@compiled
def _note_result(rules: Rulebook, game: Game, trailing: int, result: Array) -> None:
    result.lines, result.turns = game.moves, game.turns
    result.winner, result.is_comeback = CAPPED if game.open else DRAW, False
    for seat in range(rules.seats):
        result.score[seat] = game.score[seat]
        if not game.open and lead_of(rules, game, seat) > 0:
            result.winner, result.is_comeback = seat, trailing >> seat & 1
    for power_up in range(rules.power_ups):
        result.first_holder[power_up] = game.first_holder[power_up]
