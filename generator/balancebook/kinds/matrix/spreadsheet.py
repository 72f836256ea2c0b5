"""Payoff tables to and from spreadsheets: options down the side and across the top."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from balancebook.core import words
from balancebook.core.cell_text import is_amount, number_of
from balancebook.core.errors import DesignError, Problem, Problems
from balancebook.kinds.fields import Scope
from balancebook.kinds.matrix.raw_table import RawTable
from balancebook.sheets.cells.export import spreadsheet_text, unescaped
from balancebook.sheets.cells.marks import DASHES
from balancebook.sheets.grid import Row, SavedError, shows_an_error
from balancebook.sheets.keys import SheetKeys
from balancebook.sheets.labelled.expected import ExpectedTable
from balancebook.sheets.labelled.rectangular import RectangularGrid
from balancebook.sheets.reader import read_sheet
from balancebook.sheets.reading import Reading, cells_of
from balancebook.sheets.sheet import Sheet

_PAIR_SIGN = re.compile(r"\s*[|;]\s*|,\s+")
_TWO_WHOLES = re.compile(r"-?\d+,-?\d+")


def read_spreadsheet(
    file: str,
    data: bytes,
    keys: SheetKeys,
    assigned: Mapping[str, str],
    expected: ExpectedTable,
    scope: Scope,
) -> RawTable:
    grid = RectangularGrid(read_sheet(file, data, keys, assigned, expected.is_header), expected)
    sheet = grid.sheet
    columns = grid.columns
    rows = [_with_defaults(sheet, it, columns) for it in grid.chosen_rows(keys.where, scope)]
    headed = grid.headed_columns
    problems = Problems()
    names, headings = grid.labels(rows, problems)

    def place(problem: Problem, row: int, position: int | None) -> Problem:
        if position is None:
            position = min(len(cells[row]), len(headed))
        column = columns[position] if position < len(columns) else len(rows[row].cells)
        return sheet.place(problem, rows[row], column)

    cells: list[list[Any]] = [[] for _ in rows]
    typed = [[row.cells[it] for it in columns if it < len(row.cells)] for row in rows]
    every = [cell for row in typed for cell in row]
    if sheet.grid.delimiter == "," and every and all(map(_TWO_WHOLES.fullmatch, every)):
        message = f"`{every[0]}` could be a pair of payoffs or a decimal"
        problems.extend([place(Problem(message, "write `[3, 4]` or `3.4`"), 0, 0)])
    if slashed := _pair_with_a_slash(every):
        message = f"`{slashed}` is read as a division"
        hint = f"write a pair of payoffs as `{slashed.replace('/', '|')}`, and a fraction as `={slashed}`"
        doubt = place(Problem(message, hint), 0, 0).doubtful()
        (problems if any(it.endswith("/0") for it in every) else grid.guesses).extend([doubt])
    for i, row in enumerate(typed):
        for j, cell in enumerate(row):
            hint = "write 0 if nobody gains, or add `blank_is = 0`"
            if names and headings[j : j + 1] == names[i : i + 1]:
                hint = "write the result of a mirror match, here or as `blank_is`: 50% among shares of wins, or else 0"
            if not cell:
                problems.extend([place(Problem("this cell is empty", hint), i, j)])
                continue
            if cell in DASHES:
                grid.guesses.append(place(Problem("a dash is read as 0", hint), i, j).doubtful())
            try:
                cells[i].append(_payoff(sheet, rows[i], columns[j]))
            except DesignError as error:
                problems.extend(place(problem, i, j) for problem in error.problems)
    problems.stop_if_any()
    if not headings and len(names) == len(headed) and not expected.columns:
        headings = names
        grid.remarks.append("the columns named after the rows")
    size = f"{words.counted(len(rows), 'option')} against {len(headed):,}"
    labels = headings or [f"column {n + 1}" for n in range(len(headed))]
    written = cells_of(
        (
            name,
            dict(
                zip((f"payoff against {it}" for it in labels), map(words.typed, row), strict=False)
            ),
        )
        for name, row in zip(
            names or (f"Row {n + 1}" for n in range(len(rows))), cells, strict=True
        )
    )
    reading = Reading.of(sheet, [size, *grid.remarks], grid.guesses, written)
    return RawTable(cells, place, rows=names, columns=headings, reading=reading)


def _with_defaults(sheet: Sheet, row: Row, columns: Sequence[int]) -> Row:
    """With `blank_is` in each cell of payoffs that is empty or has a dash."""
    if not (filler := sheet.blanks.filler):
        return row
    wanted = {it for it in columns if it < len(sheet.header.cells)}
    cells = [row.cell(it) for it in range(max(len(row.cells), max(wanted, default=-1) + 1))]
    for column in wanted:
        if not cells[column] or cells[column] in DASHES:
            cells[column] = filler
    return replace(row, cells=tuple(cells))


def _pair_with_a_slash(cells: Sequence[str]) -> str:
    """If every cell is like `3/4`: one that nobody would write as a fraction."""
    matches = [re.fullmatch(r"(-?[0-9]{1,9}) ?/ ?(-?[0-9]{1,9})", cell) for cell in cells]
    if not all(matches):
        return ""
    odd = (it for it in matches if it and (int(it[2]) <= 1 or it[1] in ("0", it[2])))
    return next((it[0] for it in odd), "")


def _payoff(sheet: Sheet, row: Row, column: int) -> Any:
    if (cell := unescaped(row.cells[column])) in DASHES:
        return Fraction(0)
    if type(cell) is str and shows_an_error(cell):
        cell = SavedError(cell)
    is_bracketed = cell[0] + cell[-1] in ("[]", "()")
    inner = cell[1:-1].strip() if is_bracketed else cell
    parts = _PAIR_SIGN.split(inner)
    if len(parts) == 1 and is_bracketed:
        parts = inner.split(",")
    is_pair = len(parts) == 2 and all(part.count("(") == part.count(")") for part in parts)
    found = [(part, sheet.number(part, column)) for part in (parts if is_pair else [cell])]
    if not is_pair and found[0][1] is None and is_amount(value := sheet.value(row, column)):
        return number_of(value)
    payoffs = [part.removeprefix("=") if number is None else number for part, number in found]
    return payoffs if is_pair else payoffs[0]


def write_csv(
    corner: str,
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Sequence[Sequence[Fraction | tuple[Fraction, Fraction]]],
) -> str:
    def spelled(cell: Fraction | tuple[Fraction, Fraction]) -> str:
        if isinstance(cell, tuple):
            return f"[{words.plain(cell[0])}, {words.plain(cell[1])}]"
        return spreadsheet_text(text) if "/" in (text := words.plain(cell)) else text

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(spreadsheet_text, (corner, *columns)))
    for name, row in zip(rows, cells, strict=True):
        writer.writerow([spreadsheet_text(name), *map(spelled, row)])
    return "\ufeff" + text.getvalue()
