"""What a design tells of its rectangular grid, and so which cells are values and which are labels."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from balancebook.sheets.cells.blanks import Blanks
from balancebook.sheets.cells.number_formats import looks_numeric
from balancebook.sheets.grid import Row, SavedNumber, shows_an_error

_NUMBERS = re.compile(r"[-+−(\[]*[\d.,][\d.,/|;%\s\-−)\]eE]*")


def is_number(cell: str) -> bool:
    """A number or a pair of them, however it is written."""
    return isinstance(cell, SavedNumber) or bool(_NUMBERS.fullmatch(cell)) or looks_numeric(cell)


@dataclass(frozen=True)
class ExpectedTable:
    """What the design tells of its table."""

    names: Collection[str]  # its resources and params, which make a cell a payoff and not a heading
    rows: Sequence[str]
    columns: Sequence[str]
    blanks: Blanks

    def is_payoff(self, cell: str) -> bool:
        if is_number(cell) or shows_an_error(cell) or self.blanks.matches(cell):
            return True
        used = re.findall(r"[^\W\d]\w*", cell)
        return bool(used) and all(name in self.names for name in used)

    def is_header(self, row: Row) -> bool:
        return row.filled > 1 and (not row.cells[0] or not any(map(self.is_payoff, row.cells[1:])))
