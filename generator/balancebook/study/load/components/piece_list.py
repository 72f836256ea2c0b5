"""Read a component's entries from a spreadsheet."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

from balancebook.core import words
from balancebook.core.cell_text import CellText, is_amount, number_of
from balancebook.core.errors import DesignError, Problem, Problems, excerpt, toml_string
from balancebook.language.objects import Missing, field_name, fold
from balancebook.sheets.grid import Row, SavedError
from balancebook.sheets.number_formats import looks_numeric
from balancebook.sheets.reader import overflows, read_sheet
from balancebook.sheets.reading import Cells, Reading, cells_of, guess_in_words, left_out_in_words
from balancebook.sheets.row_roles import Ruling, rule_on_rows, without
from balancebook.sheets.sheet import Sheet
from balancebook.study.load.components.headings import TIMES, is_header, read_headings
from balancebook.study.load.components.pieces import (
    Computed,
    Entry,
    Evaluated,
    Written,
    copies_in,
)
from balancebook.study.load.components.usage import Usage
from balancebook.study.load.scope import mentions
from balancebook.study.load.tables import ComponentTable

_DATE = re.compile(r"\d+-\d+(-\d+)?( [\d:]+)?|\d+/\d+/\d+")
_PIECES = re.compile(r"(card|tile|token|unit)s?|(deck)s?|(di)c?e")


class PieceList:
    def __init__(self, file: str, data: bytes, table: ComponentTable, usage: Usage) -> None:
        whole = read_sheet(file, data, table, table.columns, is_header)
        _check_has_header(whole)
        self.usage, self.where = usage, table.where
        self.headings = read_headings(whole, usage)
        self.columns = self.headings.columns
        spared = set(map(fold, table.edits))
        self.rulings = rule_on_rows(
            whole, self.columns.get("name"), self.columns.get("count"), spared
        )
        self.sheet = without(whole, self.rulings)
        self.guesses = [*self.headings.guesses, *self._doubts_of_rows()]
        problems = Problems()
        for problem, is_error in overflows(self.sheet):
            (problems if is_error else self.guesses).extend([problem])
        problems.stop_if_any()
        cells = {field: self._column(field, column) for field, column in self.columns.items()}
        self.entries = [
            Entry(
                {field: it for field, column in cells.items() if (it := column[n]) is not None},
                partial(self._place, row),
            )
            for n, row in enumerate(self.sheet.rows)
        ]
        # A `value` column with nothing in it gives no values.
        self.fields = [
            it for it, column in cells.items() if it != "value" or any(map(_is_filled, column))
        ]

    def _place(self, row: Row, problem: Problem, field: str) -> Problem:
        return self.sheet.place(problem, row, self.columns.get(field))

    def _column(self, field: str, column: int) -> Sequence[Written | None]:
        rows = self.sheet.rows
        if twins := self.sheet.twin_problem(column):
            return [Missing.of(DesignError([twins]))] * len(rows)
        if field == "name":
            return [self._name(row, column) for row in rows]
        if field == "count":
            return [self._count(row, column) for row in rows]
        values = [self._cell(row, column, field == "value") for row in rows]
        if not any(
            isinstance(it, Fraction) or is_amount(it) or str(it)[0].isdigit() for it in values
        ):
            return values
        return [
            self._text_among_numbers(row, column) if type(it) is str else it
            for row, it in zip(rows, values, strict=True)
        ]

    def _name(self, row: Row, column: int) -> Written | None:
        cell = row.cell(column)
        if isinstance(cell, SavedError):
            return self.sheet.value(row, column)
        if cell.startswith("=") and field_name(self.sheet.header.cells[column]) == "name":
            return self._computed(row, column)
        return str(cell) or None

    def _computed(self, row: Row, column: int) -> Computed:
        place = partial(self.sheet.place, row=row, column=column)
        return Computed(row.cells[column].removeprefix("="), place)

    def _cell(self, row: Row, column: int, is_expression: bool) -> Written | None:
        """In `value` and `count`, text is an expression. Elsewhere an expression starts with =."""
        value = self.sheet.value(row, column)
        if not isinstance(value, str):
            return value
        if is_expression and _DATE.fullmatch(value):
            message = f"`{value}` looks like a date or a range"
            problem = self.sheet.problem(row, message, "give one number", column)
            return Missing.of(DesignError([problem]))
        is_a_number = isinstance(value, CellText) and mentions(value).isdisjoint(self.usage.names)
        if value.startswith("=") or (is_expression and not is_a_number):
            return self._computed(row, column)
        return value

    def _count(self, row: Row, column: int) -> Written | None:
        cell = row.cell(column)
        if times := TIMES.fullmatch(cell):
            return Fraction(times[1] or times[2])
        value = self._cell(row, column, is_expression=True)
        value = number if (number := number_of(value)) is not None else value
        if value is None or not self.headings.is_count_inferred or self._is_a_count(value):
            return value
        if isinstance(cell, SavedError):
            return value
        message = f"`{excerpt(cell)}` is not a number of copies, so this row is counted once"
        self.guesses.append(self.sheet.problem(row, message, "give a whole number", column))
        return None

    def _is_a_count(self, value: Written) -> bool:
        if isinstance(value, Computed):
            return bool(used := mentions(value.source)) and used <= self.usage.names
        try:
            copies_in(value)
        except DesignError:
            return False
        return True

    def _text_among_numbers(self, row: Row, column: int) -> CellText:
        hint = "give a number"
        if name := row.cell(self.columns["name"]) if "name" in self.columns else "":
            hint += f", or leave the row out with {self._where_not(name)}"
        return self.sheet.not_a_number(row, column, hint)

    def _doubts_of_rows(self) -> Iterator[Problem]:
        doubted = [it for it in self.rulings if it.verdict != "out"]
        doubted = [it for it in doubted if not (it.label and it.label in self.where)]
        for ruling in doubted:
            hint = self._settling(ruling) + (" (join several with `and`)" if doubted[1:] else "")
            yield self.sheet.problem(ruling.row, guess_in_words(ruling, "a piece"), hint)

    def _settling(self, ruling: Ruling) -> str:
        if "name" not in self.columns or not ruling.row.cell(self.columns["name"]):
            return "give it a name if it is a piece, and otherwise delete it"
        keep = f"`set.{toml_string(ruling.label)} = {{}}`"
        return f"if it is a piece add {keep}, and if not, {self._where_not(ruling.label)}"

    def _where_not(self, name: str) -> str:
        """The line that leaves a row out. A table has only one `where`, so it repeats what is there."""
        quote = '"' if "'" in name else "'"
        test = f"name != {quote}{name}{quote}"
        return f"`where = {toml_string(f'({self.where}) and {test}' if self.where else test)}`"

    def reading(self, component: str, rows: Sequence[Evaluated], size: int, edits: int) -> Reading:
        """`rows` are those that `where` kept, and hold `size` pieces."""
        header, remarks = self.sheet.header, []
        noun = _noun([component, self.sheet.file.rpartition("/")[2], *header.cells])
        if "count" in self.columns or size != len(rows):
            remarks.append(f"{words.counted(len(rows), 'kind')} and {words.counted(size, noun)}")
        else:
            remarks.append(f"{words.counted(size, noun)}, one for each row")
        for part, what in (("count", "copies"), ("name", "names"), ("value", "values")):
            if part in self.fields:
                heading = excerpt(header.cells[self.columns[part]], 30)
                if part == "count" or field_name(heading) != part:
                    remarks.append(f"{what} from {heading}")
        if "count" in self.columns and (once := sum("count" not in it.fields for it in rows)):
            remarks.append(f"{words.counted(once, 'row')} with no number of copies counted once")
        remarks += left_out_in_words(self.rulings)
        if dropped := len(self.entries) - len(rows):
            remarks.append(f"{words.counted(dropped, 'row')} left out by “where”")
        if edits:
            remarks.append(f"{words.counted(edits, 'cell')} changed by “set”")
        return Reading.of(self.sheet, remarks, self.guesses, self._cells(rows))

    def _cells(self, rows: Sequence[Evaluated]) -> Cells:
        fields = {column: field for field, column in self.columns.items() if field in self.fields}
        fields.pop(self.columns.get("name", -1), None)
        return cells_of(
            (
                row.label,
                {
                    self.sheet.header.cells[column]: "unreadable" if isinstance(it, Missing) else it
                    for column, field in fields.items()
                    if (it := row.fields.get(field)) is not None
                },
            )
            for row in rows
        )


def _is_filled(value: Written | None) -> bool:
    return value is not None


def _check_has_header(sheet: Sheet) -> None:
    header = sheet.header
    # The first cell is skipped, because in a file with no header it is usually a name.
    cells = header.cells[1:] or header.cells
    is_data = all(not cell or looks_numeric(cell) for cell in cells)
    if is_data and header.number and not is_header(header) and not sheet.assigned:
        hint = 'name the columns in its first row, or in the design, as in `header = ["name", "count"]`'
        raise DesignError([sheet.problem(header, "there is no header row", hint)])


def _noun(texts: Sequence[str]) -> str:
    """What the designer calls the pieces."""
    for word in re.findall(r"[a-z]+", " ".join(texts).lower()):
        if found := _PIECES.fullmatch(word):
            return found[1] or ("card" if found[2] else "face")
    return "piece"
