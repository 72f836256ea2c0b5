"""A chart as a grid: whose result each cell is, and which cells `blank_is` fills."""

import re
from collections.abc import Iterator
from dataclasses import replace

from balancebook.core.errors import Problem, excerpt
from balancebook.kinds.fields import Scope
from balancebook.kinds.matchups.files.cells import (
    LocatedResults,
    ResultLocation,
    is_blank,
    is_result,
)
from balancebook.sheets.labelled.grid import CellTests
from balancebook.sheets.labelled.matching import match_options
from balancebook.sheets.labelled.square import SquareGrid
from balancebook.sheets.sheet import Sheet

_COLUMN_WINS = re.compile(
    r"(?i)\bcol(umn)?s?('s)?( \w+)? (beats?|wins?|win rate|defeats?|vs\.? (the )?row|against (the )?row)\b"
    r"|\brows? loses? to\b"
)
# One option more or less leaves the others' results against each other as they are.
_OF_THE_FIELD = ("average", "mix", "edge", "viable")


def read_grid(sheet: Sheet, where: str, winner: str | None, scope: Scope) -> LocatedResults:
    grid = SquareGrid(sheet, CellTests(is_result, is_blank))
    options = match_options(grid, where, scope, _OF_THE_FIELD)
    found = LocatedResults(grid.sheet, options.names, remarks=grid.remarks, guesses=grid.guesses)
    spots = [ResultLocation(pair, row, column) for pair, (row, column) in options.cells.items()]
    if winner is None:
        found.guesses += _doubt_of_winner(found)
    elif winner == "column":
        spots = [replace(it, pair=(it.pair[1], it.pair[0])) for it in spots]
    found.spots = _sparing_an_empty_half(found.sheet, spots)
    return found


def _doubt_of_winner(found: LocatedResults) -> Iterator[Problem]:
    """If a title, a note or the corner says that the cells are the columns' results."""
    for row in found.sheet.grid.rows:
        for cell in row.cells:
            if _COLUMN_WINS.search(cell):
                message = (
                    f"each cell is read as its row's result, though the file says `{excerpt(cell)}`"
                )
                hint = (
                    'if it is the column\'s, add `winner = "column"`, and if not, `winner = "row"`'
                )
                yield found.sheet.problem(row, message, hint).doubtful()
                return


def _sparing_an_empty_half(sheet: Sheet, spots: list[ResultLocation]) -> list[ResultLocation]:
    """`blank_is` does not fill the unused half of a triangle, which follows from the other half."""
    for side in (1, -1):
        half = {it.pair: it for it in spots if (it.pair[0] - it.pair[1]) * side > 0}
        cells = (it.row.cell(it.column) for it in half.values())
        if all(is_blank(it) or sheet.blanks.matches(it) for it in cells):
            return [replace(it, takes_default=it.pair not in half) for it in spots]
    return spots
