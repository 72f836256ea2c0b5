"""Seeded matches. The nth board is the same in every match of one analysis."""

from collections.abc import Iterator, Sequence
from typing import Any, get_args

import numpy as np

from balancebook.engines.batches import Trials
from balancebook.engines.territory import records
from balancebook.engines.territory.playing import RESULT, play_games, scrap_paper
from balancebook.engines.territory.records import Array, Board, Rulebook
from balancebook.engines.territory.rulebook import rulebook_of
from balancebook.engines.territory.rules import CAP_FOR_A_LINE, Bot, Rules

LineUp = Sequence[Bot]

_OPERATIONS_IN_A_BATCH = 20_000_000
_LARGEST_BATCH = 20_000


def rotations(bot: Bot, other: Bot, seats: int) -> list[LineUp]:
    """One bot in each seat in turn, with the other in the rest."""
    return [[bot if seat == own else other for seat in range(seats)] for own in range(seats)]


def longest_game(rules: Rules) -> int:
    return rules.move_cap or CAP_FOR_A_LINE * rules.most_lines


def operations(rules: Rules, line_ups: Sequence[LineUp]) -> int:
    """About how much work one board is, at worst."""
    lines = rules.most_lines
    moves = longest_game(rules) if rules.puts_lines_back else lines
    for_a_move = sum(
        lines * (rules.budget // 2 + 1 if bot == "search" else 1) for up in line_ups for bot in up
    )
    return moves * for_a_move // rules.seats


def _play(
    book: Rulebook, line_ups: Sequence[LineUp], trials: Trials, span: slice, film: Array
) -> tuple[Array, Board]:
    stream: Any = trials.generator(0).bit_generator
    seeds = stream.advance(span.start).random_raw(span.stop - span.start)
    bots = np.array([[get_args(Bot).index(bot) for bot in up] for up in line_ups], np.int64)
    results = np.zeros((len(seeds), len(line_ups)), RESULT)
    board, game = records.blank(records.BOARD), records.blank(records.GAME)
    play_games(book, bots, seeds, results, film, board, game, *scrap_paper(book))
    return results, board


def play(rules: Rules, line_ups: Sequence[LineUp], trials: Trials) -> Iterator[Array]:
    """Batches of results, with a row for each of `trials.count` boards and a column for each line-up."""
    book, no_film = rulebook_of(rules), np.zeros(0, records.GAME)
    size = min(1 + _OPERATIONS_IN_A_BATCH // operations(rules, line_ups), _LARGEST_BATCH)
    return trials.share_out(lambda span: _play(book, line_ups, trials, span, no_film)[0], size)


def film_of(
    rules: Rules, line_up: LineUp, trials: Trials, number: int, frames: int
) -> tuple[Board, Array]:
    """The board and the first positions of one game of a match."""
    film = np.zeros(frames, records.GAME)
    results, board = _play(rulebook_of(rules), [line_up], trials, slice(number, number + 1), film)
    return board, film[: results["lines"][0, 0] + 1]
