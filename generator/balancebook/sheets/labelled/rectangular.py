"""A grid with its own options on each side: which rows and columns they are, and their names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from balancebook.core import words
from balancebook.core.errors import DesignError, Problem, Problems, closest, excerpt, toml_string
from balancebook.language.objects import fold
from balancebook.language.parser import parse
from balancebook.sheets.cells.marks import DASHES
from balancebook.sheets.cells.number_formats import interpretations
from balancebook.sheets.grid import Row
from balancebook.sheets.labelled.expected import ExpectedTable, is_number
from balancebook.sheets.labelled.grid import LabelledGrid
from balancebook.sheets.labelled.labels import check_labels
from balancebook.sheets.labelled.margins import holds_remarks, margins
from balancebook.sheets.reading import guess_in_words, left_out_in_words
from balancebook.sheets.rows.formula import DesignNames
from balancebook.sheets.rows.roles import Ruling, rule_on_rows
from balancebook.sheets.rows.totals import RunningSums
from balancebook.sheets.sheet import Sheet

_TWO_PLAYERS = re.compile(r"[/\\]|\bvs?\b", re.IGNORECASE)


class RectangularGrid(LabelledGrid):
    def __init__(self, sheet: Sheet, expected: ExpectedTable) -> None:
        self.expected = expected
        self._doubted: list[tuple[Ruling, str, Row, int | None]] = []
        rows = (sheet.header, *sheet.rows) if sheet.header.number else sheet.rows
        # A table may start at any column of a workbook.
        left = min((next(n for n, it in enumerate(row.cells) if it) for row in rows), default=0)
        super().__init__(sheet, sheet.assigned.get("name", left))
        if "name" not in sheet.assigned:
            self._find_headings(left)
        if not self.sheet.rows:
            hint = "add a row for each option"
            raise DesignError([sheet.problem(sheet.header, "there are no payoffs", hint)])
        start = left if self.name_column is None else self.name_column + 1
        self.columns = list(range(start, self.width))
        if self.name_column is not None:
            self._leave_out_rows()
        self._leave_out_columns()
        self.sheet = self.sheet.emptied([self.name_column])
        if self.sheet.rows:
            self._leave_out_margins()
        self.guesses += [self._warning(*it) for it in self._doubted]

    def chosen_rows(self, where: str, scope: DesignNames) -> list[Row]:
        """Those that `rows` lists, and that `where` keeps."""
        listed = set(self.expected.rows)
        rows = self.rows_where(self.sheet.rows, where, scope)
        if (
            self.name_column is None
            or not listed
            or not listed < set(map(self.name_of, self.sheet.rows))
        ):
            return rows
        kept = [row for row in rows if self.name_of(row) in listed]
        self.remarks.append(f"{words.counted(len(rows) - len(kept), 'row')} left out by “rows”")
        return kept

    @property
    def headed_columns(self) -> list[int]:
        """A cell with no heading over it makes its row too long."""
        return [it for it in self.columns if it < len(self.sheet.header.cells)]

    def labels(
        self, rows: Sequence[Row], problems: Problems
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The names of these rows, and of the columns. Either is empty if the file has none."""
        sheet = self.sheet
        headed = self.headed_columns
        names = () if self.name_column is None else tuple(map(self.name_of, rows))
        headings = tuple(map(self.heading, headed)) if self.is_headed else ()
        with problems.at():
            check_labels(headings, lambda problem, j: sheet.place(problem, sheet.header, headed[j]))
        with problems.at():
            check_labels(names, lambda problem, i: sheet.place(problem, rows[i], self.name_column))
        return names, headings

    def _find_headings(self, left: int) -> None:
        header = self.sheet.header
        rows = self.sheet.rows
        corner, *others = header.cells[left:] or ("",)
        is_payoff = self.expected.is_payoff
        if not corner:
            return
        # A remark at the end of the first row does not make it a header.
        while len(others) > 1 and self._is_a_remark(others[-1], left + len(others)):
            others.pop()
        if header.number and all(map(is_payoff, (corner, *others))):
            if not any(map(is_number, header.cells)):
                message = "this row could be payoffs or the names of options"
                hint = "add a header row with an empty first cell"
                raise DesignError([self.header_problem(message, hint)])
            self.name_column = None
            self._without_header()
        elif rows and all(len(row.cells) == len(header.cells) + 1 for row in rows):
            self.add_corner()
        elif header.number and others and all(map(is_payoff, others)):
            if self._is_payoff_row(left, corner, others):
                self._without_header()
        elif all(is_payoff(row.cell(left)) for row in rows):
            self._doubt_row_names(left)

    def _is_a_remark(self, cell: str, column: int) -> bool:
        cells = (cell, *self.sheet.column(column))
        return not holds_remarks(cell) and not any(map(self.expected.is_payoff, cells))

    def _without_header(self) -> None:
        sheet = self.sheet
        self.is_headed = False
        rows = tuple(row for row in sheet.grid.rows if row.number >= sheet.header.number)
        blank = Row(0, 0, ("",) * len(sheet.header.cells))
        self.sheet = replace(sheet, header=blank, rows=rows)
        self.remarks.append("no header row")

    def _is_payoff_row(self, left: int, corner: str, cells: list[str]) -> bool:
        """Whether a first row of a name and numbers is an option, or the other player's options."""
        rows = self.sheet.rows
        names = [row.cell(left) for row in rows]
        if _TWO_PLAYERS.search(corner) or all(map(is_number, names)) or set(cells) == set(names):
            return False
        if corner in self.expected.rows or set(cells) == set(self.expected.columns):
            return corner in self.expected.rows
        if all(cell.isidentifier() for cell in cells):
            return False
        numbers = [next(iter(interpretations(cell).values()), None) for cell in cells]
        plain = [number for number in numbers if number is not None]
        if len(set(plain)) < len(cells):
            return True
        is_square = len(rows) + 1 == len(cells)
        is_in_order = plain in (sorted(plain), sorted(plain, reverse=True))
        is_header = is_in_order and (not is_square or all(it.denominator == 1 for it in plain))
        if is_in_order or not is_square:
            taken = "the column player's options" if is_header else "payoffs"
            hint = (
                f"if it is a header add {_list_line('columns', cells)}, "
                f"and if it is payoffs, {_list_line('rows', [corner, *names])}"
            )
            self.guesses.append(
                self.header_problem(f"this row is taken for {taken}", hint).doubtful()
            )
        return not is_header

    def _doubt_row_names(self, left: int) -> None:
        """The first column has a heading and holds payoffs, so the rows may have no names."""
        header = self.sheet.header
        names = self.sheet.column(left)
        corner = header.cells[left]
        if corner in self.expected.columns or not header.number:
            self.name_column = None
            return
        numbers = [int(name) for name in names if re.fullmatch(r"-?[0-9]{1,9}", name)]
        counts_up = len(numbers) == len(names) and all(a < b for a, b in pairwise(numbers))
        is_settled = set(names) == set(self.expected.rows) or _TWO_PLAYERS.search(corner)
        if any(map(is_number, names)) and not counts_up and not is_settled:
            hint = (
                f"if so add `columns.name = {toml_string(corner)}`, "
                f"and if it holds payoffs, {_list_line('columns', header.cells[left:])}"
            )
            message = "this column is taken for the names of the rows"
            self.guesses.append(self.header_problem(message, hint, left).doubtful())

    def _leave_out_rows(self) -> None:
        sheet = self.sheet
        if not self.is_headed:
            sheet = replace(sheet, header=Row.of(0, 0, ["?"] * len(sheet.header.cells)))
        elif self.name_column not in sheet.headed:
            cells = (
                cell or ("?" if n == self.name_column else "")
                for n, cell in enumerate(sheet.header.cells)
            )
            sheet = replace(sheet, header=replace(sheet.header, cells=tuple(cells)))
        rulings = rule_on_rows(sheet, self.name_column, None, set(map(fold, self.expected.rows)))
        # One option's payoffs often add up those of others, so `margins` decides on totals.
        rulings = [it for it in rulings if it.role != "total" or it.row.filled == 1]
        dropped = {it.row.number for it in rulings if it.is_left_out}
        self.sheet = self.sheet.with_rows(it for it in sheet.rows if it.number not in dropped)
        for ruling in rulings:
            self._rule(ruling, "row", ruling.row)

    def _leave_out_columns(self) -> None:
        named = [self.heading(column) for column in self.columns]
        if self.expected.columns and set(self.expected.columns) < set(named) - {""}:
            others = [it for it in named if it and it not in self.expected.columns]
            self.remarks.append(f"{words.series(others)} left out by “columns”")
            self.columns = [it for it in self.columns if self.heading(it) in self.expected.columns]
            return
        unused = filter(self.is_unused, self.columns)
        if (gap := next(unused, None)) is not None and gap > self.columns[0]:
            beyond = [it for it in self.columns if it > gap]
            # A spacer between options has options after it, and not a table of its own.
            if not all(self.heading(it) and all(self.sheet.column(it)) for it in beyond):
                self.columns = [it for it in self.columns if it < gap]
                self.remarks.append("the cells beside the table left out")
            else:
                self.columns.remove(gap)
        wordy = [it for it in self.columns if self._holds_remarks(it)]
        if wordy and len(wordy) < len(self.columns):
            self._leave_out_remarks(wordy)

    def _holds_remarks(self, column: int) -> bool:
        cells = [it for it in self.sheet.column(column) if it and it not in DASHES]
        payoffs = sum(map(self.expected.is_payoff, cells))
        heading = self.heading(column)
        names = [] if self.name_column is None else self.sheet.column(self.name_column)
        if heading and heading in (*self.expected.columns, *names):
            return False
        if holds_remarks(heading):
            return payoffs < len(self.sheet.rows)
        is_slip = any(closest(cell, self.expected.names, cutoff=0.75) for cell in cells)
        is_slip |= bool(heading) and all(re.match(r"\W*\d", cell) for cell in cells)
        return bool(cells) and not (payoffs or is_slip or any(map(_has_operators, cells)))

    def _leave_out_remarks(self, wordy: list[int]) -> None:
        self.columns = [it for it in self.columns if it not in wordy]
        for column in wordy:
            heading = self.heading(column)
            cells = filter(None, self.sheet.column(column))
            if heading and not holds_remarks(heading):
                if not any(" " in cell for cell in cells):
                    options = _list_line("columns", [self.heading(it) for it in self.columns])
                    hint = f"if they are remarks add {options}, and if not, define them as params"
                    if self.name_column is not None and all(
                        map(is_number, self.sheet.column(self.name_column))
                    ):
                        hint = f"if they name the rows, move the column to the left; {hint}"
                    message = "this column holds words, and no payoffs"
                    raise DesignError([self.header_problem(message, hint, column)])
        headings = words.series([excerpt(self.heading(it), 30) for it in wordy if self.heading(it)])
        said = f"{words.counted(len(wordy), 'column')} left out as remarks"
        self.remarks.append(f"{said} ({headings})" if headings else said)

    def _leave_out_margins(self) -> None:
        rows = self.sheet.rows
        columns = self.columns
        names = ["?" if self.name_column is None else row.cell(self.name_column) for row in rows]
        headings = [self.heading(it) if self.is_headed else "?" for it in columns]
        sums = RunningSums(self.sheet, columns, None)
        table = [[sums.number(row, column) for column in columns] for row in rows]
        by_column = list(zip(headings, zip(*table, strict=True), strict=True))
        for n, verdict in margins(by_column, names, self.expected.columns):
            ruling = Ruling(Row(0, columns[n] + 1, ()), headings[n], "total", verdict)
            self._rule(ruling, "column", self.sheet.header, columns[n])
            self.columns = [it for it in self.columns if it != columns[n] or not ruling.is_left_out]
        kept = [n for n, column in enumerate(columns) if column in self.columns]
        by_row = [(name, [row[n] for n in kept]) for name, row in zip(names, table, strict=True)]
        for n, verdict in margins(by_row, headings, self.expected.rows):
            self._rule(ruling := Ruling(rows[n], names[n], "total", verdict), "row", rows[n])
            if ruling.is_left_out:
                self.sheet = self.sheet.with_rows(it for it in self.sheet.rows if it is not rows[n])

    def _rule(self, ruling: Ruling, line: str, row: Row, column: int | None = None) -> None:
        self.remarks += left_out_in_words([ruling], line)
        if ruling.verdict != "out" and not (line == "row" and self.expected.rows):
            self._doubted.append((ruling, line, row, column))

    def _warning(self, ruling: Ruling, line: str, row: Row, column: int | None) -> Problem:
        if column is not None:
            place = column
            options = {it: self.heading(it) for it in self.columns}
        else:
            rows = self.sheet.rows if self.name_column is not None else ()
            place = row.number
            options = {it.number: self.name_of(it) for it in rows}
        every = [label for _, label in sorted((options | {place: ruling.label}).items())]
        others = [label for it, label in options.items() if it != place]
        hint = f"list the options under `{line}s` to be sure"
        if ruling.label and others:
            key = f"{line}s"
            hint = f"if it is an option add {_list_line(key, every)}, and if not, {_list_line(key, others)}"
        message = guess_in_words(ruling, "an option", line)
        return self.sheet.problem(row, message, hint, column).doubtful()


def _has_operators(cell: str) -> bool:
    """Whether it is an expression with more than a name, such as `2 * gold`."""
    try:
        return bool(re.search(r"[-+*/(]", cell) and parse(cell))
    except DesignError:
        return bool(re.fullmatch(r"[\[(].*,.*[\])]|.*\|.*", cell))


def _list_line(key: str, names: Sequence[str]) -> str:
    return f"`{key} = [{', '.join(map(toml_string, names))}]`"
