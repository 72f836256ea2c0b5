"""Name the edits to a game's spreadsheets as its designer would: by row and heading."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from balancebook.sheets.reading import CellsByRow


@dataclass(frozen=True)
class CellEdit:
    """With no `heading`, a whole row came or went. With no `row`, a whole column did."""

    table: str  # such as `components.units`
    row: str
    heading: str
    before: str | None
    after: str | None


def cell_edits(
    before: Mapping[str, CellsByRow], after: Mapping[str, CellsByRow]
) -> Iterator[CellEdit]:
    for table in after:
        if table in before and before[table] != after[table]:
            yield from _edits(table, before[table], after[table])


def _edits(table: str, old: CellsByRow, new: CellsByRow) -> Iterator[CellEdit]:
    shared = [name for name in new if name in old]
    headings = [{it: None for name in shared for it in side[name]} for side in (old, new)]
    for heading in headings[0] | headings[1]:
        pairs = ((name, old[name].get(heading), new[name].get(heading)) for name in shared)
        edits = [CellEdit(table, name, heading, a, b) for name, a, b in pairs if a != b]
        is_in = [heading in side for side in headings]
        if len(edits) > 2 and not all(is_in):
            yield CellEdit(table, "", heading, *("a column" if it else None for it in is_in))
        else:
            yield from edits
    added = {name: _spelled(row) for name, row in new.items() if name not in old}
    by_cells = {cells: name for name, cells in added.items()}
    for name, row in old.items():
        if name in new:
            continue
        if renamed := by_cells.pop(_spelled(row), None):
            del added[renamed]
            yield CellEdit(table, name, "name", name, renamed)
        else:
            yield CellEdit(table, name, "", _spelled(row), None)
    yield from (CellEdit(table, name, "", None, cells) for name, cells in added.items())


def _spelled(row: Mapping[str, str]) -> str:
    return ", ".join(f"{heading} {cell}" for heading, cell in row.items()) or "a row"
