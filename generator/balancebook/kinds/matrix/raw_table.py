"""A payoff table as someone wrote it, in a design, a spreadsheet or a Gambit file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from balancebook.core.errors import Problem, Problems
from balancebook.sheets.reading import Reading

# Says where a problem lies, given its row and its column (or None for a whole row).
Placer = Callable[[Problem, int, int | None], Problem]


@dataclass(frozen=True)
class RawTable:
    cells: Sequence[Sequence[Any]]
    place: Placer
    players: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    reading: Reading | None = None


def check_labels(labels: Sequence[str], place: Callable[[Problem, int], Problem]) -> None:
    problems = Problems()
    seen = set()
    for position, label in enumerate(labels):
        if not label:
            problems.extend([place(Problem("this option has no name", "name it"), position)])
        elif label in seen:
            problems.extend([place(Problem(f"`{label}` is listed twice", "rename one"), position)])
        seen.add(label)
    problems.stop_if_any()
