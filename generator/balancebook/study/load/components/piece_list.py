"""Read a component's entries from a spreadsheet."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial

from balancebook.core import words
from balancebook.core.cell_text import CellText, is_amount, number_of
from balancebook.core.errors import DesignError, Problem, Problems, excerpt, toml_string
from balancebook.language.objects import Missing, field_name, fold
from balancebook.sheets.grid import Row, SavedError, address
from balancebook.sheets.number_formats import looks_numeric
from balancebook.sheets.reader import overflows, read_sheet
from balancebook.sheets.reading import Cells, Reading, cells_of, left_out_in_words
from balancebook.sheets.row_roles import Ruling, rule_on_rows, without
from balancebook.sheets.sheet import Sheet
from balancebook.study.load.components.headings import (
    TIMES,
    is_header,
    read_headings,
    with_a_name_heading,
)
from balancebook.study.load.components.nameless import with_nameless_rows
from balancebook.study.load.components.pieces import (
    Computed,
    Entry,
    Evaluated,
    Written,
    copies_in,
    holds_dice,
    number_in,
)
from balancebook.study.load.components.usage import Usage, fields_in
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
        named = None if "name" in self.headings.columns else with_a_name_heading(whole, usage)
        self.has_unheaded_names = named is not None
        if named:
            whole, self.headings = named, read_headings(named, usage)
        self.columns = self.headings.columns
        self.spared = set(map(fold, table.edits))
        self.rulings = self._rulings(whole)
        pieces = without(whole, self.rulings)
        self.overflows = self._overflows(pieces)
        self.sheet = pieces.emptied([self.columns.get("name")])
        self.odd_counts: list[tuple[Row, Problem]] = []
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
        problems, found = Problems(), []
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
        is_literal = isinstance(value, CellText) or holds_dice(value)
        is_a_number = is_literal and mentions(value).isdisjoint(self.usage.names)
        if value.startswith("=") or (is_expression and not is_a_number):
            return self._computed(row, column)
        return value

    def _count(self, row: Row, column: int) -> Written | None:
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

    def _is_a_count(self, value: Written) -> bool:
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

    def reading(
        self,
        component: str,
        rows: Sequence[Evaluated],
        size: int,
        edits: int,
        guesses: Sequence[Problem],
    ) -> Reading:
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
        if self.has_unheaded_names:
            remarks.append("names from the column with no heading")
        if unheaded := self._unheaded():
            remarks.append(
                f"{words.counted(len(unheaded), 'column')} with no heading left out ({words.series(unheaded, most=4)})"
            )
        if "count" in self.columns and (once := sum("count" not in it.fields for it in rows)):
            remarks.append(f"{words.counted(once, 'row')} with no number of copies counted once")
        remarks += left_out_in_words([self._without_private_text(it) for it in self.rulings])
        if dropped := len(self.entries) - len(rows):
            remarks.append(f"{words.counted(dropped, 'row')} left out by “where”")
        if edits:
            remarks.append(f"{words.counted(edits, 'cell')} changed by “set”")
        return Reading.of(self.sheet, remarks, guesses, self._cells(rows))

    def _without_private_text(self, ruling: Ruling) -> Ruling:
        """The reading is published, so it quotes no note from a column that the design does not read."""
        columns = [0, *(self.columns[it] for it in self.fields_read)]
        is_public = ruling.role == "total" or ruling.label in map(ruling.row.cell, columns)
        return ruling if is_public else replace(ruling, label="")

    def _unheaded(self) -> list[str]:
        """The letters of the columns that hold something, and that `header` does not skip."""
        header = self.sheet.header
        columns = (it for it in range(header.width) if header.number and not header.cell(it))
        return [address(it, 1).removesuffix("1") for it in columns if any(self.sheet.column(it))]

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
