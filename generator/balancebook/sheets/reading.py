"""What was made of a file, in words for the designer."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from balancebook.core import words
from balancebook.core.errors import Problem, excerpt
from balancebook.core.numbers import Label
from balancebook.sheets.rows.roles import Role, Ruling
from balancebook.sheets.sheet import Sheet

# For each row's name, its cells by heading.
CellsByRow = dict[str, dict[str, str]]

_ROLES: dict[Role, tuple[str, str]] = {
    "total": ("a total", "totals"),
    "heading": ("a heading", "headings"),
    "note": ("a note", "notes"),
    "filler": ("a formula filled down past the data", "formulas filled down past the data"),
    "unfinished": ("an unfinished piece", "unfinished pieces"),
    "run-on": ("the rest of the row above", "the rest of the rows above"),
}
_MOST_NAMED = 4


def cells_of(rows: Iterable[tuple[str, Mapping[str, Label | float]]]) -> CellsByRow:
    """Rows that share a name are numbered."""
    cells: CellsByRow = {}
    seen = Counter[str]()
    for name, row in rows:
        seen[name] += 1
        key = name if seen[name] == 1 else f"{name} ({seen[name]})"
        cells[key] = {heading: str(words.label(value)) for heading, value in row.items()}
    return cells


@dataclass(frozen=True)
class Reading:
    file: str
    remarks: tuple[str, ...]  # the first says how much was read
    guesses: tuple[Problem, ...]
    content: str  # it changes whenever a cell does
    cells: CellsByRow = field(default_factory=dict)  # for a diff
    is_a_file: bool = True  # or else a board that the design itself lists, with its name as `file`

    @staticmethod
    def of(
        sheet: Sheet,
        remarks: Iterable[str],
        guesses: Iterable[Problem],
        cells: CellsByRow | None = None,
    ) -> "Reading":
        grid = sheet.grid
        said = list(remarks)
        if grid.tab:
            said[0] += f", from sheet {grid.tab}"
        if grid.encoding and "utf" not in grid.encoding.lower() and not grid.content.isascii():
            said.append(f"text read as {grid.encoding.replace('cp1252', 'Windows-1252')}")
        return Reading(sheet.file, tuple(said), tuple(guesses), grid.content, cells or {})

    @property
    def name(self) -> str:
        return PurePosixPath(self.file).name

    @property
    def text(self) -> str:
        return "; ".join(self.remarks)


def role_in_words(role: Role, count: int = 1) -> str:
    return _ROLES[role][count != 1]


def left_out_in_words(rulings: Sequence[Ruling], noun: str = "row") -> Iterator[str]:
    """Such as `2 rows left out as totals (Subtotal and Total)`."""
    for role in _ROLES:
        if alike := [it for it in rulings if it.role == role and it.is_left_out]:
            labels = [excerpt(it.label, 30) or f"{noun} {it.row.number}" for it in alike]
            named = words.series(list(dict.fromkeys(labels)), most=_MOST_NAMED)
            count = len(alike)
            yield f"{words.counted(count, noun)} left out as {role_in_words(role, count)} ({named})"


def guess_in_words(ruling: Ruling, noun: str, line: str = "row") -> str:
    """`noun` is what a row of data would be."""
    what = f"`{excerpt(ruling.label)}`" if ruling.label else f"this {line}"
    if ruling.is_left_out:
        return f"{what} is left out, as it looks like {role_in_words(ruling.role)}"
    return f"{what} is read as {noun}, but may be {role_in_words(ruling.role)}"
