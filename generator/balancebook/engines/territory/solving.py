"""The first seat's lead when two players both play perfectly."""

import math
from fractions import Fraction
from statistics import median_low
from typing import Any

import numpy as np

from balancebook.engines.budget import Budget
from balancebook.engines.territory import records
from balancebook.engines.territory.boards import set_up
from balancebook.engines.territory.compiling import entry
from balancebook.engines.territory.deep_search import Search
from balancebook.engines.territory.endgame import best_play, fits_a_table
from balancebook.engines.territory.records import Array, Board, Game, Mind, Rulebook
from balancebook.engines.territory.rulebook import rulebook_of, scale_of
from balancebook.engines.territory.rules import Rules


@entry
def _set_up_and_solve(rules: Rulebook, board: Board, game: Game, mind: Mind, table: Array) -> Any:
    """Whether it could be done in a table of this size, and the lead."""
    set_up(rules, board, game)
    if game.open < 31 and 1 << game.open <= len(table) and fits_a_table(rules, board, game):
        return True, best_play(rules, board, game, mind, table)[0]
    return False, 0


def lines_on(rules: Rules) -> int:
    """On a board with nothing random. This needs no compiling."""
    layout = rules.layout or [(0,) * median_low(rules.columns)] * median_low(rules.rows)
    squares = [(r, c) for r, row in enumerate(layout) for c, it in enumerate(row) if it >= 0]
    steps = ((-1, 0), (1, 0), (0, -1), (0, 1))
    return len({(2 * r + down, 2 * c + across) for r, c in squares for down, across in steps})


def needs_search(rules: Rules) -> bool:
    """Whether the position is more than a set of lines."""
    is_cut_short = 0 < rules.move_cap < lines_on(rules)
    return is_cut_short or any(power_up.bonus is None for power_up in rules.on_the_map())


def perfect_margin(rules: Rules, positions: Budget) -> Fraction:
    """For rules with nothing random or hidden. The budget is for those that need a search."""
    book, board, game = rulebook_of(rules), *map(records.blank, (records.BOARD, records.GAME))
    table = np.empty(0 if needs_search(rules) else 1 << lines_on(rules), np.int32)
    is_solved, lead = _set_up_and_solve(book, board, game, records.blank(records.MIND), table)
    if not is_solved:
        lead = Search(rules, book, board, positions).lead(game, 0, 0, -math.inf, math.inf)
    return Fraction(int(lead), scale_of(rules))
