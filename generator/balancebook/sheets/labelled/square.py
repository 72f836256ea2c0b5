"""A grid with options down the side, and the same ones across the top or in the same order."""

import re
from collections.abc import Sequence
from dataclasses import replace

from balancebook.core import words
from balancebook.core.errors import Problems, excerpt
from balancebook.language.objects import field_name
from balancebook.sheets.cells.blanks import Blanks
from balancebook.sheets.grid import Row
from balancebook.sheets.labelled.grid import CellTests, LabelledGrid
from balancebook.sheets.labelled.labels import abbreviates, name_key
from balancebook.sheets.labelled.margins import holds_remarks, is_summary
from balancebook.sheets.labelled.square_labels import (
    header_by_names,
    header_by_shape,
    names_on_the_right,
)
from balancebook.sheets.reader import is_ruled_line
from balancebook.sheets.rows.totals import label_kind
from balancebook.sheets.sheet import Sheet

_NO_HEADER = Row(0, 0, ())
_STATISTICS = re.compile(
    r"tier|games|matches|wins|losses|points|rating|elo|usage|pick_rate|popularity"
)


def _with_dashes(row: Row, blanks: Blanks, tests: CellTests) -> Row:
    """A word that `blank` lists would pass for a name, so it becomes a dash."""
    cells = ("-" if blanks.matches(it) and tests.is_text(it) else it for it in row.cells)
    return replace(row, cells=tuple(cells)) if blanks.written else row


class SquareGrid(LabelledGrid):
    """`rows` and `names` hold each option that has a row, by the `name_key` of its name."""

    def __init__(self, sheet: Sheet, tests: CellTests) -> None:
        is_whole_file = sheet.header.number or sheet.grid.is_records
        every = sheet.grid.rows if is_whole_file else (sheet.header, *sheet.rows)
        rows = [_with_dashes(row, sheet.blanks, tests) for row in every if not is_ruled_line(row)]
        position, name_column = header_by_names(rows, tests) or header_by_shape(rows, tests)
        header = rows[position] if position >= 0 and rows[position].filled > 1 else _NO_HEADER
        body = tuple(rows[position + 1 :])
        super().__init__(replace(sheet, header=header, rows=body), name_column)
        self.tests = tests
        self.is_headed = header is not _NO_HEADER
        if name_column is None:
            self.name_column = names_on_the_right(header, body, tests)
        elif self._lacks_its_corner(header, body):
            self.add_corner()
        self._find_columns(body)
        self.rows: dict[str, Row] = {}
        self.names: dict[str, str] = {}
        self._name_rows(body)
        self._leave_out_columns()

    def _find_columns(self, body: Sequence[Row]) -> None:
        start = 0 if self.name_column is None else self.name_column + 1
        names = {name_key(row.cell(start - 1)) for row in body if start} - {""}
        self.columns = [it for it in range(start - 1) if name_key(self.heading(it)) in names]
        self.columns += [it for it in range(start, self.width) if not self.is_unused(it)]
        if self.name_column is None and len(self.columns) == len(body) + 1:
            # The column of names may be there, and empty.
            if not any(row.cell(self.columns[0]) for row in body):
                del self.columns[0]

    def _lacks_its_corner(self, header: Row, body: Sequence[Row]) -> bool:
        assert self.name_column is not None
        first = name_key(header.cell(self.name_column))
        return bool(body and first) and first == name_key(body[0].cell(self.name_column))

    def _name_rows(self, body: Sequence[Row]) -> None:
        headings = {name_key(self.heading(it)) for it in self.columns} - {""}
        sheet = self.sheet
        problems = Problems()
        left_out = []
        for row in body:
            cells = [row.cell(it) for it in self.columns]
            has_results = any(map(self.tests.is_value, cells))
            name = self._name_or_heading(row) if has_results or self.name_column is not None else ""
            is_total = bool(name) and is_summary(name) and not self._is_mirrored(row, name)
            is_empty_row = not any(map(self.tests.is_text, cells)) and any(cells)
            if (
                name
                and not is_total
                and (has_results or is_empty_row or self._has_a_heading(name, headings))
            ):
                if self.rows.setdefault(name_key(name), row) is not row:
                    hint = "rename one, or move a second table to a sheet of its own"
                    problems.extend(
                        [
                            sheet.problem(
                                row, f"`{excerpt(name)}` is listed twice", hint, self.name_column
                            )
                        ]
                    )
                self.names[name_key(name)] = name
            elif has_results and not name and row is not body[-1]:
                problems.extend(
                    [sheet.problem(row, "this row has no name", "name it", self.name_column)]
                )
            elif name or has_results:
                left_out.append(excerpt(name, 30) or f"row {row.number}")
        problems.stop_if_any()
        self._remark(left_out, "row")

    def _name_or_heading(self, row: Row) -> str:
        if self.name_column is not None:
            return self.name_of(row)
        place = len(self.rows)
        return (self.heading(self.columns[place]) if place < len(self.columns) else "") or str(
            place + 1
        )

    def _has_a_heading(self, name: str, headings: set[str]) -> bool:
        return name_key(name) in headings or (
            len(self.rows) < len(headings) and any(abbreviates(it, name) for it in headings)
        )

    def _is_mirrored(self, row: Row, name: str) -> bool:
        """Whether a name such as Max is an option, and not a statistic."""
        if label_kind(name, ()) in ("total", "average"):
            return False
        own = [it for it in self.columns if abbreviates(self.heading(it), name)]
        is_last = row is self.sheet.rows[-1]
        return bool(own) if self.is_headed else not is_last or len(self.rows) < len(self.columns)

    def _leave_out_columns(self) -> None:
        left_out = []
        for column in list(self.columns):
            heading = self.heading(column)
            cells = [it.cell(column) for it in self.rows.values()]
            if name_key(heading) in self.rows:
                continue
            is_wordy = any(map(self.tests.is_text, cells)) and not any(
                map(self.tests.is_value, cells)
            )
            is_statistic = is_summary(heading) or bool(_STATISTICS.fullmatch(field_name(heading)))
            if (
                is_wordy
                or holds_remarks(heading)
                or is_statistic
                or (self.is_headed and not heading)
            ):
                self.columns.remove(column)
                left_out.append(excerpt(heading, 30) or f"column {column + 1}")
        self._remark(left_out, "column")

    def _remark(self, left_out: list[str], line: str) -> None:
        if left_out:
            count = words.counted(len(left_out), line)
            named = words.series(left_out, most=4)
            self.remarks.append(f"{count} left out as totals or notes ({named})")
