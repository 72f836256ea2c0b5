"""Warn of what was guessed about a list's rows and cells, unless the design has settled it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from balancebook.core import words
from balancebook.core.cell_text import BLANK
from balancebook.core.errors import Problem, excerpt, toml_string
from balancebook.language.objects import Object
from balancebook.sheets.cells.number_formats import looks_numeric
from balancebook.sheets.grid import Row, shows_an_error
from balancebook.sheets.reading import guess_in_words
from balancebook.sheets.rows.roles import Ruling
from balancebook.study.load.components.piece_list import PieceList
from balancebook.study.load.components.pieces import Evaluated, number_in

# Whether `where` surely drops a row, given its value for each field.
RulesOut = Callable[[Callable[[str], Object]], bool]
_FEW_BLANKS = 2  # or in a long list, up to a quarter


def guesses_about(
    pieces: PieceList, kept: dict[int, Evaluated], rules_out: RulesOut
) -> list[Problem]:
    """`kept` are the rows that `where` may keep, by their numbers in the file."""
    found = [*pieces.headings.guesses, *_about_rows(pieces, kept, rules_out)]
    for row, problem in pieces.overflows:
        if row.number in kept or (problem.is_doubtful and _is_filtered_by(pieces, problem.affects)):
            found.append(problem)
    for row, problem in pieces.odd_counts:
        if row.number in kept and "count" not in kept[row.number].fields:
            found.append(problem)
    rows = [(row, kept[row.number]) for row in pieces.sheet.rows if row.number in kept]
    for field in pieces.fields_read:
        found += _about_errors(pieces, field, rows)
        found += _about_blanks(pieces, field, rows)
    return found


def _is_filtered_by(pieces: PieceList, fields: Sequence[str]) -> bool:
    return not pieces.where_fields.isdisjoint(fields)


def _about_rows(
    pieces: PieceList, kept: dict[int, Evaluated], rules_out: RulesOut
) -> Iterator[Problem]:
    doubted = []
    for ruling in (it for it in pieces.rulings if it.verdict != "out"):
        if ruling.role == "run-on":
            yield from _about_running_on(pieces, ruling.row, kept)
        elif ruling.is_left_out:
            if not rules_out(partial(_cell_of, pieces, ruling.row)):
                doubted.append(ruling)
        elif ruling.row.number in kept:
            doubted.append(ruling)
    alike: dict[object, list[Ruling]] = {}
    for ruling in doubted:
        is_nameless = "name" in pieces.columns and not pieces.name_in(ruling.row)
        key = (ruling.role, ruling.verdict) if is_nameless else ruling.row
        alike.setdefault(key, []).append(ruling)
    for first, *others in alike.values():
        message = guess_in_words(first, "a piece")
        if others:
            lines = words.series([str(it.row.number) for it in others], most=4)
            message += f", and so {'are rows' if others[1:] else 'is row'} {lines}"
        hint = _settling(pieces, first) + (" (join several with `and`)" if len(alike) > 1 else "")
        yield pieces.sheet.problem(first.row, message, hint).doubtful()


def _cell_of(pieces: PieceList, row: Row, field: str) -> Object:
    """Of a row that is left out, as `where` would see it."""
    if field == "name" and "name" in pieces.columns:
        return pieces.name_in(row)
    found = pieces.sheet.value(row, pieces.columns[field]) if field in pieces.columns else None
    if found is None:
        return Fraction(1) if field == "count" else BLANK
    return found


def _settling(pieces: PieceList, ruling: Ruling) -> str:
    if "name" in pieces.columns:
        label = pieces.name_in(ruling.row)
        dropping = pieces.where_not("name", label)
    else:
        label = ruling.label
        fields = (it for it, column in pieces.columns.items() if ruling.row.cell(column) == label)
        field = next(filter(str.isidentifier, fields), "")
        dropping = pieces.where_not(field, label) if field else "delete the row"
    return f"if it is a piece add `set.{toml_string(label)} = {{}}`, and if not, {dropping}"


def _about_running_on(pieces: PieceList, row: Row, kept: dict[int, Evaluated]) -> Iterator[Problem]:
    """Only if the design reads the column, of the piece above."""
    above = [it for it in pieces.sheet.rows if it.number < row.number]
    fields = [it for it in pieces.fields_read if row.cell(pieces.columns[it])]
    if above and fields and (above[-1].number in kept or _is_filtered_by(pieces, fields)):
        column = pieces.columns[fields[0]]
        name = excerpt(pieces.name_in(above[-1]))
        message = f"`{excerpt(row.cells[column])}` is left out, as its row has no name"
        hint = f"if it belongs to `{name}`, move it up into that row's cell, and if not, name its row or delete it"
        yield pieces.sheet.problem(row, message, hint, column).doubtful(*fields)


def _about_errors(
    pieces: PieceList, field: str, rows: Sequence[tuple[Row, Evaluated]]
) -> Iterator[Problem]:
    """A CSV holds a formula's error as text, which is unequal to any other."""
    cells = ((row, it.fields.get(field)) for row, it in rows)
    faulty = [
        (row, cell)
        for row, cell in cells
        if isinstance(cell, str) and shows_an_error(cell) and not pieces.usage.quotes(cell)
    ]
    if faulty:
        row, cell = faulty[0]
        hint = "mend it, and save the file"
        if field != "name":
            hint += (
                f", or if it means that nothing is there, add {pieces.sheet.blanks.line_with(cell)}"
            )
        problem = pieces.sheet.problem(row, f"this cell holds {cell}", hint, pieces.columns[field])
        yield _with_more(problem, len(faulty) - 1).doubtful(field)


def _about_blanks(
    pieces: PieceList, field: str, rows: Sequence[tuple[Row, Evaluated]]
) -> Iterator[Problem]:
    """Where no cell is 0 and few are blank, a blank may be a number that is not yet filled in."""
    if pieces.sheet.blanks.number is not None or field not in pieces.number_fields:
        return
    if field in pieces.usage.costs_only or (field in pieces.where_fields and "''" in pieces.where):
        return  # its blanks are told from 0
    column = pieces.columns[field]
    empty = [row for row, it in rows if field not in it.fields and not pieces.is_only_a_name(row)]
    cells = [it.fields[field] for _, it in rows if field in it.fields]
    numbers = set(map(number_in, cells)) - {None}
    is_few = len(empty) <= max(_FEW_BLANKS, len(rows) // 4) and len(empty) < len(cells)
    # In a column of ones, each is a mark, and a blank is the lack of one.
    if (
        empty
        and is_few
        and 0 not in numbers
        and numbers != {1}
        and not _are_a_class(pieces, field, rows)
    ):
        heading = excerpt(pieces.sheet.header.cells[column], 30)
        message = f"this cell is blank and counts as 0, though no other under `{heading}` is 0"
        hint = "fill it in, or if a blank means 0, add `blank_is = 0`"
        problem = pieces.sheet.problem(empty[0], message, hint, column)
        yield _with_more(problem, len(empty) - 1).doubtful(field)


def _are_a_class(pieces: PieceList, field: str, rows: Sequence[tuple[Row, Evaluated]]) -> bool:
    """Whether the pieces that leave it blank are all those of one type, as spells have no health."""
    blank = [row for row, it in rows if field not in it.fields]
    filled = [row for row, it in rows if field in it.fields]
    for column in pieces.sheet.headed if len(blank) > 1 else ():
        sort, *others = {row.cell(column) for row in blank}
        if sort and not others and not looks_numeric(sort):
            if all(row.cell(column) != sort for row in filled):
                return True
    return False


def _with_more(problem: Problem, count: int) -> Problem:
    more = f" (and {count:,} more like it)" if count else ""
    return replace(problem, message=problem.message + more)
