"""Payoff tables to and from CSV: options down the side and across the top."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from balancebook.core import words
from balancebook.core.errors import DesignError, Problem, Problems, refuse
from balancebook.kinds.matrix.raw_table import RawTable, check_labels
from balancebook.sheets.export import spreadsheet_text
from balancebook.sheets.reader import read_sheet
from balancebook.sheets.sheet import TOTALS, Row, Sheet

_NUMBER = re.compile(r"[-+−(\[]*[\d.,][\d.,/|;%\s\-−)\]eE]*")
_PAIR_SIGN = re.compile(r"\s*[|;]\s*|,\s+")
_TWO_WHOLES = re.compile(r"-?\d+,-?\d+")


def _cell_name(column: int, row: Row) -> str:
    """The cell's address in a spreadsheet, such as B3."""
    letters = ""
    while column >= 0:
        column, letter = divmod(column, 26)
        letters, column = chr(ord("A") + letter) + letters, column - 1
    return f"{letters}{row.line}"


def _text(cell: str) -> str:
    """The cell without the apostrophe that stops a spreadsheet from reading it as a formula."""
    return re.sub(r"(^|;\s*)'(?=[-=+@])", r"\1", cell)


def read_csv(file: str, data: bytes, names_in_use: Collection[str]) -> RawTable:
    """`names_in_use` are the resources and params, which make a cell a payoff and not a heading."""

    def is_payoff(cell: str) -> bool:
        used = re.findall(r"[^\W\d]\w*", cell)
        return bool(
            _NUMBER.fullmatch(cell) or (used and all(name in names_in_use for name in used))
        )

    def is_header(row: Row) -> bool:
        return row.filled > 1 and (not row.cells[0] or not any(map(is_payoff, row.cells[1:])))

    sheet = read_sheet(data, file, is_header)
    header, rows = sheet.header, list(sheet.rows)
    is_bare = all(map(is_payoff, header.cells))
    if is_bare and not any(map(_NUMBER.fullmatch, header.cells)):
        message = "this row could be payoffs or the names of options"
        raise DesignError(
            [sheet.problem(header, message, "add a header row with an empty first cell")]
        )
    rows, start = ([header, *rows], 0) if is_bare else (rows, 1)
    if not rows:
        raise DesignError(
            [sheet.problem(header, "there are no payoffs", "add a row for each option")]
        )
    # Some tools leave out the corner cell.
    has_corner = not header.cells[0] or any(len(row.cells) != len(header.cells) + 1 for row in rows)
    first_heading = 1 if has_corner else 0
    columns = () if is_bare else tuple(map(_text, header.cells[first_heading:]))
    names = () if is_bare else tuple(_text(row.cells[0]) for row in rows)

    def at(problem: Problem, row: Row, column: int) -> Problem:
        return replace(problem, file=file, line=row.line, key=(_cell_name(column, row),))

    def place(problem: Problem, row: int, column: int | None) -> Problem:
        width = len(columns) or len(rows[0].cells)
        first_wrong = min(len(rows[row].cells), start + width)
        return at(problem, rows[row], first_wrong if column is None else column + start)

    problems = Problems()
    with problems.at():
        check_labels(columns, lambda problem, j: at(problem, header, j + first_heading))
    with problems.at():
        check_labels(names, lambda problem, i: at(problem, rows[i], 0))
    ends = (
        [(names[-1], rows[-1], 0), (columns[-1], header, len(header.cells) - 1)] if columns else []
    )
    for name, row, column in ends:
        if name.lower().rstrip(":") in (*TOTALS, "average"):
            problems.extend(
                [
                    at(
                        Problem(f"`{name}` is a total, not an option", "delete or rename it"),
                        row,
                        column,
                    )
                ]
            )
    typed = [cell for row in rows for cell in row.cells[start:]]
    if sheet.delimiter == "," and typed and all(map(_TWO_WHOLES.fullmatch, typed)):
        message = f"`{typed[0]}` could be a pair of payoffs or a decimal"
        problems.extend([place(Problem(message, "write `[3, 4]` or `3.4`"), 0, 0)])
    cells: list[list[Any]] = [[] for _ in rows]
    for i, row in enumerate(rows):
        for j, cell in enumerate(row.cells[start:]):
            try:
                cells[i].append(_payoff(sheet, _text(cell)))
            except DesignError as error:
                problems.extend(place(problem, i, j) for problem in error.problems)
    problems.stop_if_any()
    return RawTable(cells, place, rows=names, columns=columns)


def _payoff(sheet: Sheet, cell: str) -> Any:
    if not cell:
        raise refuse("this cell is empty", "write 0 if nobody gains")
    is_bracketed = cell[0] + cell[-1] in ("[]", "()")
    inner = cell[1:-1].strip() if is_bracketed else cell
    parts = _PAIR_SIGN.split(inner)
    if len(parts) == 1 and is_bracketed:
        parts = inner.split(",")
    is_pair = len(parts) == 2 and all(part.count("(") == part.count(")") for part in parts)
    found = [(part, sheet.number(part)) for part in (parts if is_pair else [cell])]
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
