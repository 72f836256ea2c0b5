"""Change single cells of a component, by `set` or `--set`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from balancebook.core.cell_text import CellText, holds_dice
from balancebook.core.errors import DesignError, Problem, Problems, excerpt, refuse, suggest
from balancebook.core.numbers import lone_number
from balancebook.core.validation import wrong_type
from balancebook.language import evaluator, syntax
from balancebook.language.objects import FieldValue, field_among, fold, interpreted
from balancebook.language.parser import parse
from balancebook.sheets.cells.marks import marks_in
from balancebook.sheets.cells.typed import typed_text
from balancebook.study.load.components.pieces import (
    Computed,
    Evaluated,
    PieceEntry,
    TypedField,
    evaluated,
    label_of,
)
from balancebook.study.scope import DesignScope

ProblemLocator = Callable[[Problem], Problem]


@dataclass(frozen=True)
class PieceEdit:
    piece: str
    fields: tuple[str, ...]  # one column may give several
    written: TypedField
    place: ProblemLocator


def read_edits(
    table: Mapping[str, Any],
    entries: Sequence[PieceEntry],
    fields: Mapping[str, Sequence[str]],
    names: Collection[str],
    placer: Callable[..., ProblemLocator],
) -> list[PieceEdit]:
    """`fields` gives each field with the others of its column. `placer(piece, field)` locates an edit."""
    problems = Problems()
    edits = []
    for piece, cells in table.items():
        if not isinstance(cells, dict):
            error = wrong_type(cells, "a table", "name the field, as in `set.Goblin.points = 3`")
            problems.record(DesignError(map(placer(piece), error.problems)))
            continue
        edits += [] if cells else [PieceEdit(piece, (), "", placer(piece))]
        for typed, raw in cells.items():
            place = placer(piece, typed)
            try:
                if (field := field_among(typed, fields)) is None:
                    raise refuse(f"no piece has a field `{excerpt(typed)}`", suggest(typed, fields))
                column = [entry.fields[field] for entry in entries if field in entry.fields]
                written = _written(raw, fields[field], column, names, place)
                edits.append(PieceEdit(piece, tuple(fields[field]), written, place))
            except DesignError as error:
                problems.record(DesignError(map(place, error.problems)))
    problems.stop_if_any()
    return edits


def _written(
    raw: Any,
    fields: Sequence[str],
    column: list[TypedField],
    names: Collection[str],
    place: ProblemLocator,
) -> TypedField:
    """Text is read as it would be in the cell. Among numbers, it may also be an expression."""
    if str(raw).lower() in ("true", "false") and "name" not in fields:
        truth = Fraction(str(raw).lower() == "true")
        # In the column's own word, so that `flies == 'Yes'` holds too.
        words = (it for it in column if isinstance(it, CellText) and it.isalpha())
        return next((it for it in words if it.number == truth), truth)
    if isinstance(raw, int | Fraction):
        return Fraction(raw)
    if not isinstance(raw, str):
        raise wrong_type(raw, "a number or text")
    if raw.startswith("="):
        return Computed(raw[1:], place)
    tree = None
    with suppress(DesignError):
        tree = parse(raw)
    if isinstance(tree, syntax.Constant) and isinstance(tree.value, str):
        raw = tree.value
        tree = None
    if "name" in fields:
        return str(raw)
    if (number := lone_number(raw)) is not None:
        return number
    if holds_dice(raw) and "count" not in fields and raw not in names:
        message = f"expected a number, but this is the text `{excerpt(raw)}`"
        return CellText(raw, None, (place(Problem(message, "`roll` it, or give a number")),))
    values = [it for it in column if isinstance(it, Fraction | str)]
    has_numbers = "count" in fields or "value" in fields or len(values) < len(column)
    has_numbers |= any(isinstance(interpreted(it), Fraction) for it in values)
    used = syntax.names_in(tree) if tree else []
    if tree and has_numbers and all(it in names or evaluator.is_standard_die(it) for it in used):
        return Computed(raw, place)
    text = typed_text(raw, marks_in([raw, *map(str, values)]))
    if isinstance(text, CellText) or not has_numbers:
        return text
    unknown = next((it for it in used if it not in names), raw)
    hint = suggest(unknown, names) if len(used) > 1 or unknown != raw else ""
    message = f"expected a number, but this is the text `{excerpt(raw)}`"
    return CellText(raw, None, (place(Problem(message, hint or "give a number or a param")),))


def edited(
    rows: Sequence[Evaluated], edits: Sequence[PieceEdit], scope: DesignScope
) -> list[Evaluated]:
    """An edit changes every row that has the piece's name."""
    found = list(rows)
    problems = Problems()
    for edit in edits:
        if not (positions := positions_of(rows, edit.piece)):
            hint = suggest(edit.piece, [row.label for row in rows])
            problems.extend([edit.place(Problem(f"no piece is `{excerpt(edit.piece)}`", hint))])
        value = evaluated(edit.written, scope)
        for position in positions:
            found[position] = _with_value(found[position], position, edit, value)
    problems.stop_if_any()
    return found


def positions_of(rows: Sequence[Evaluated], piece: str) -> list[int]:
    exact = [position for position, row in enumerate(rows) if row.label == piece]
    return exact or [n for n, row in enumerate(rows) if fold(row.label) == fold(piece)]


def _with_value(row: Evaluated, position: int, edit: PieceEdit, value: FieldValue) -> Evaluated:
    def place(problem: Problem, field: str) -> Problem:
        return edit.place(problem) if field in edit.fields else row.entry.place(problem, field)

    fields = row.fields | dict.fromkeys(edit.fields, value)
    if value == "":
        fields = {name: it for name, it in fields.items() if name not in edit.fields}
    return Evaluated(replace(row.entry, place=place), label_of(fields, position), fields)
