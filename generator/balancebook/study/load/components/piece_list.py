"""Read a component's entries from a spreadsheet."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial

from balancebook.core.cell_text import CellText, holds_dice, is_amount, number_of
from balancebook.core.errors import DesignError, Problem, Problems, excerpt, toml_string
from balancebook.language.objects import Missing, field_name, fold
from balancebook.sheets.cells.number_formats import looks_numeric
from balancebook.sheets.grid import Row, SavedError
from balancebook.sheets.reader import overflows, read_sheet
from balancebook.sheets.rows.roles import Ruling, rule_on_rows, without
from balancebook.sheets.sheet import Sheet
from balancebook.study.files.tables import ComponentTable
from balancebook.study.load.boards.linked import names_in
from balancebook.study.load.components.headings import (
    TIMES,
    is_header,
    read_headings,
    with_a_name_heading,
)
from balancebook.study.load.components.nameless import with_nameless_rows
from balancebook.study.load.components.pieces import (
    Computed,
    PieceEntry,
    TypedField,
    copies_in,
    number_in,
)
from balancebook.study.load.components.usage import Usage, fields_in
from balancebook.study.scope import mentions

_DATE = re.compile(r"\d+-\d+(-\d+)?( [\d:]+)?|\d+/\d+/\d+")


class PieceList:
    def __init__(self, file: str, data: bytes, table: ComponentTable, usage: Usage) -> None:
        whole = read_sheet(file, data, table, table.columns, is_header)
        if table.neighbours != ("columns",):
            _check_has_header(whole)
        self.usage = usage
        self.where = table.where
        self.headings = read_headings(whole, usage)
        named = None if "name" in self.headings.columns else with_a_name_heading(whole, usage)
        self.has_unheaded_names = named is not None
        if named:
            whole = named
            self.headings = read_headings(named, usage)
        elif table.is_board and self.headings.columns.keys().isdisjoint(("name", "value")):
            whole = _with_first_column_named(whole)
            self.headings = read_headings(whole, usage)
        self.columns = self.headings.columns
        self.spared = set(map(fold, table.edits))
        if table.neighbours:
            self.spared |= _spaces_mentioned(whole, self.columns.get("name"))
        self.rulings = self._rulings(whole)
        pieces = without(whole, self.rulings)
        self.overflows = self._overflows(pieces)
        self.sheet = pieces.emptied([self.columns.get("name")])
        self.odd_counts: list[tuple[Row, Problem]] = []
        cells = {field: self._column(field, column) for field, column in self.columns.items()}
        self.entries = [
            PieceEntry(
                {field: it for field, column in cells.items() if (it := column[n]) is not None},
                partial(self._place, row),
            )
            for n, row in enumerate(self.sheet.rows)
        ]
        # A `value` column with nothing in it gives no values.
        self.fields = [
            it for it, column in cells.items() if it != "value" or any(map(_is_filled, column))
        ]

    def _rulings(self, sheet: Sheet) -> list[Ruling]:
        name = self.columns.get("name")
        # With a column of names, "" stands for the rows that have none.
        labels = self.spared if name is None else self.spared - {""}
        rulings = rule_on_rows(sheet, name, self.columns.get("count"), labels)
        if len(sheet.headed) == 2 and sheet.blanks.number is not None:
            # A name by itself is then a piece whose one number is blank.
            rulings = [it for it in rulings if it.is_left_out or it.row.filled > 1]
        return with_nameless_rows(sheet, self.columns, rulings, "" in self.spared)

    def _overflows(self, sheet: Sheet) -> list[tuple[Row, Problem]]:
        problems = Problems()
        found = []
        for it in overflows(sheet):
            fields = [field for field, column in self.columns.items() if column in it.unsure]
            problems.extend([it.problem] if it.is_error else [])
            found.append((it.row, it.problem.doubtful(*fields) if fields else it.problem))
        problems.stop_if_any()
        return found

    @cached_property
    def number_fields(self) -> set[str]:
        """The fields whose cells are mostly numbers, other than the names and the copies."""
        others = (self.columns.get("name"), self.columns.get("count"))
        found = set()
        for field in (it for it in self.fields if self.columns[it] not in others):
            cells = [it.fields[field] for it in self.entries if field in it.fields]
            dice = sum(map(holds_dice, cells))
            numbers = sum(isinstance(it, Computed) or number_in(it) is not None for it in cells)
            texts = sum(isinstance(it, str) and number_of(it) is None for it in cells)
            if numbers + dice >= max(1, texts - dice):
                found.add(field)
        return found

    @cached_property
    def defaults(self) -> dict[str, Fraction]:
        """What a blank is in each field that `blank_is` applies to."""
        number = self.sheet.blanks.number
        return {} if number is None else dict.fromkeys(sorted(self.number_fields), number)

    @cached_property
    def fields_read(self) -> list[str]:
        """Those that the design may read, itself or through an effect or a formula in a cell."""
        named = {"name", "value", *self.usage.fields_named}
        for field in named.intersection(self.fields) - {"name"}:
            for cell in {it.fields.get(field) for it in self.entries}:
                text = cell.source if isinstance(cell, Computed) else cell
                named |= fields_in(text) if isinstance(text, str) and "." in text else set()
        return [it for it in self.fields if it in named]

    @cached_property
    def where_fields(self) -> set[str]:
        return set(map(field_name, mentions(self.where)))

    def is_unlabelled(self, text: str) -> bool:
        """Whether this stands for rows that have no name: it is empty, or is a cell of such a row."""
        nameless = (row for row in self.sheet.rows if not self.name_in(row))
        return not text or any(text in row.cells for row in nameless)

    def is_only_a_name(self, row: Row) -> bool:
        """Whether it has no other cell, and the designer is asked or has said whether it is a piece."""
        is_raised = fold(self.name_in(row)) in self.spared or any(
            it.row.number == row.number for it in self.rulings
        )
        return row.filled == 1 and len(self.sheet.headed) > 2 and is_raised

    def name_in(self, row: Row) -> str:
        return str(row.cell(self.columns["name"])) if "name" in self.columns else ""

    def _place(self, row: Row, problem: Problem, field: str) -> Problem:
        return self.sheet.place(problem, row, self.columns.get(field))

    def _column(self, field: str, column: int) -> Sequence[TypedField | None]:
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

    def _name(self, row: Row, column: int) -> TypedField | None:
        cell = row.cell(column)
        if isinstance(cell, SavedError):
            return self.sheet.value(row, column)
        if cell.startswith("=") and field_name(self.sheet.header.cells[column]) == "name":
            return self._computed(row, column)
        return str(cell) or None

    def _computed(self, row: Row, column: int) -> Computed:
        place = partial(self.sheet.place, row=row, column=column)
        return Computed(row.cells[column].removeprefix("="), place)

    def _cell(self, row: Row, column: int, is_expression: bool) -> TypedField | None:
        """In `value` and `count`, text is an expression. Elsewhere an expression starts with =."""
        value = self.sheet.value(row, column)
        if not isinstance(value, str):
            return value
        if is_expression and _DATE.fullmatch(value):
            message = f"`{value}` looks like a date or a range"
            problem = self.sheet.problem(row, message, "give one number", column)
            return Missing.of(DesignError([problem]))
        is_literal = isinstance(value, CellText) or holds_dice(value)
        is_a_number = is_literal and mentions(value).isdisjoint(self.usage.names)
        if value.startswith("=") or (is_expression and not is_a_number):
            return self._computed(row, column)
        return value

    def _count(self, row: Row, column: int) -> TypedField | None:
        cell = row.cell(column)
        if times := TIMES.fullmatch(cell):
            return Fraction(times[1] or times[2])
        value = (
            self._computed(row, column)
            if holds_dice(cell)
            else self._cell(row, column, is_expression=True)
        )
        value = number if (number := number_of(value)) is not None else value
        if value is None or not self.headings.is_count_inferred or self._is_a_count(value):
            return value
        if isinstance(cell, SavedError):
            return value
        message = f"`{excerpt(cell)}` is not a number of copies, so this row is counted once"
        problem = self.sheet.problem(row, message, "give a whole number", column)
        self.odd_counts.append((row, problem.doubtful()))
        return None

    def _is_a_count(self, value: TypedField) -> bool:
        if isinstance(value, Computed):
            return bool(used := mentions(value.source)) and used <= self.usage.names
        try:
            copies_in(value)
        except DesignError:
            return False
        return True

    def _text_among_numbers(self, row: Row, column: int) -> CellText:
        if holds_dice(row.cells[column]):
            field = field_name(self.sheet.header.cells[column])
            return self.sheet.not_a_number(row, column, f"roll it, as in `roll(card.{field})`")
        hint = f"give a number, or add {self.sheet.blanks.line_with(row.cells[column])} if it means none"
        if name := self.name_in(row):
            hint += f", or leave the row out with {self.where_not('name', name)}"
        return self.sheet.not_a_number(row, column, hint)

    def where_not(self, field: str, text: str) -> str:
        """The line that leaves a row out. A table has only one `where`, so it repeats what is there."""
        quote = '"' if "'" in text else "'"
        test = f"{field} != {quote}{text}{quote}"
        return f"`where = {toml_string(f'({self.where}) and {test}' if self.where else test)}`"


def _with_first_column_named(sheet: Sheet) -> Sheet:
    """A board's spaces must have names."""
    first = next((it for it in range(sheet.headed[0]) if any(sheet.column(it))), sheet.headed[0])
    cells = [*sheet.header.cells]
    cells[first] = cells[first] or "Name"
    header = replace(sheet.header, cells=tuple(cells))
    return replace(sheet, header=header, assigned={**sheet.assigned, "name": first})


def _spaces_mentioned(sheet: Sheet, names: int | None) -> set[str]:
    """A row that is another's neighbour is a space, however little it holds."""
    known = {fold(it) for it in sheet.column(names or 0)}
    rows = (sheet.header, *sheet.rows)
    cells = (cell for row in rows for column, cell in enumerate(row.cells) if column != names)
    return {fold(it) for cell in cells for it in names_in(cell, known)} - {""}


def _is_filled(value: TypedField | None) -> bool:
    return value is not None


def _check_has_header(sheet: Sheet) -> None:
    header = sheet.header
    # The first cell is skipped, because in a file with no header it is usually a name.
    cells = header.cells[1:] or header.cells
    is_data = all(not cell or looks_numeric(cell) for cell in cells)
    if is_data and header.number and not is_header(header) and not sheet.assigned:
        hint = 'name the columns in its first row, or in the design, as in `header = ["name", "count"]`'
        raise DesignError([sheet.problem(header, "there is no header row", hint)])
