"""The first seat's lead when two players both play perfectly."""

import math
from fractions import Fraction
from statistics import median_low

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.budget import Budget
from balancebook.engines.jit.compiler import entry
from balancebook.engines.jit.records import Vector, blank
from balancebook.engines.territory.alpha_beta import AlphaBeta
from balancebook.engines.territory.board_setup import set_up
from balancebook.engines.territory.endgame import best_play, fits_a_table
from balancebook.engines.territory.packing import pack_rules, scale_of
from balancebook.engines.territory.records import BoardState, PackedRules, Position, Scratch
from balancebook.engines.territory.rules import Rules


@entry
def _set_up_and_solve(
    rules: PackedRules, board: BoardState, position: Position, scratch: Scratch, table: Vector[int]
) -> tuple[bool, int]:
    """Whether the game can be solved in a table of this size, and if so the first seat's lead."""
    set_up(rules, board, position)
    if fits_a_table(rules, board, position, len(table)):
        return True, best_play(rules, board, position, scratch, table)[0]
    return False, 0


def lines_on(rules: Rules) -> int:
    """How many lines a board has, if nothing about it is random. This runs no compiled code."""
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
    packed = pack_rules(rules)
    board = blank(BoardState)
    position = blank(Position)
    table: Array = np.empty(0 if needs_search(rules) else 1 << lines_on(rules), np.int32)
    lead: float
    is_solved, lead = _set_up_and_solve(packed, board, position, blank(Scratch), table)
    if not is_solved:
        lead = AlphaBeta(rules, packed, board, positions).lead(position, 0, 0, -math.inf, math.inf)
    return Fraction(int(lead), scale_of(rules))
