"""A payoff table as someone wrote it, in a design, a spreadsheet or a Gambit file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from balancebook.core.errors import Problem
from balancebook.sheets.reading import Reading

# Says where a problem lies, given its row and its column (or None for a whole row).
CellLocator = Callable[[Problem, int, int | None], Problem]


@dataclass(frozen=True)
class RawTable:
    cells: Sequence[Sequence[Any]]
    place: CellLocator
    players: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    reading: Reading | None = None
