"""The pieces that a design lists itself, under `pieces` or `values`."""

from collections.abc import Collection, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from balancebook.core.errors import Problem, Problems, refuse, under
from balancebook.core.numbers import Number
from balancebook.core.validation import Unreadable, wrong_type
from balancebook.kinds.fields import check_not_dashed
from balancebook.language import objects
from balancebook.language.objects import Pool, field_name
from balancebook.sheets.cells.marks import marks_in
from balancebook.sheets.cells.typed import typed_text
from balancebook.study.load.components.headings import means_count
from balancebook.study.load.components.pieces import (
    Computed,
    PieceEntry,
    TypedField,
    misspelt_parts,
    own_field_warning,
)
from balancebook.study.load.components.usage import Usage
from balancebook.study.scope import DesignScope


def listed_pieces(pieces: list[Any], at: partial[Problem]) -> list[PieceEntry]:
    """`at(problem, *key)` places a problem within the component."""
    problems = Problems()
    for position, raw in enumerate(pieces):
        with problems.at("pieces", position):
            if not isinstance(raw, dict):
                hint = "write `{ value = 1 }`, or use `values` for numbers"
                raise wrong_type(raw, "a piece", hint)
            for field, item in raw.items():
                with problems.at("pieces", position, field):
                    if isinstance(item, list | dict | Unreadable):
                        raise wrong_type(item, "a number or text")
    problems.stop_if_any()
    texts: dict[str, list[str]] = {}
    for raw in pieces:
        for field, item in raw.items():
            texts.setdefault(field, []).append(str(item))
    marks = {field: marks_in(column) for field, column in texts.items()}

    def entry(position: int, raw: dict[str, Any]) -> PieceEntry:
        def place(problem: Problem, field: str) -> Problem:
            return at(problem, "pieces", position, *([field] if field else []))

        def written(field: str, item: Any) -> TypedField:
            if not isinstance(item, str):
                return Fraction(item)
            # Only `value` and `count` are expressions, unless a string starts with =.
            if field in ("value", "count") or item.startswith("="):
                return Computed(item.removeprefix("="), lambda problem: place(problem, field))
            return item if field == "name" else typed_text(item, marks[field])

        return PieceEntry({field: written(field, item) for field, item in raw.items()}, place)

    return [entry(position, raw) for position, raw in enumerate(pieces)]


def with_lists_joined(raw: Any, fields: Collection[str]) -> Any:
    """A space's neighbours may be written as a list."""
    if not isinstance(raw, dict):
        return raw
    return {
        name: "; ".join(map(str, it)) if name in fields and isinstance(it, list) else it
        for name, it in raw.items()
    }


def misspellings(entries: list[PieceEntry], usage: Usage) -> Iterator[Problem]:
    seen: set[str] = set()
    for entry in entries:
        fields = [field for field in entry.fields if field not in seen]
        seen.update(fields)
        slips = dict(misspelt_parts(fields, list(entry.fields)))
        if "count" not in entry.fields:
            slips |= {it: "count" for it in fields if means_count(field_name(it)) or it == "amount"}
        for field, meant in slips.items():
            otherwise = (
                "`count = 1` to this piece" if meant == "count" else f"a `{meant}` to this piece"
            )
            problem = entry.place(own_field_warning(field, meant, otherwise), field)
            is_meant = field in usage.fields_named and not means_count(field_name(field))
            is_count = meant == "count" and isinstance(entry.fields[field], Fraction | Computed)
            yield problem.doubtful() if is_count and not is_meant else problem


def listed_values(values: Any, scope: DesignScope, at: partial[Problem]) -> list[PieceEntry]:
    with under("values"):
        if isinstance(values, dict | bool):
            raise wrong_type(values, "a list or a range")
        if not isinstance(values, list):
            check_not_dashed(values)
            found = scope.evaluate(values)
            values = found.items() if isinstance(found, Pool) else [found]
        if not values:
            raise refuse("there are no values", "add at least one")
        counts: dict[Number, int] = {}
        problems = Problems()
        for position, raw in enumerate(values):
            with problems.at(position):
                value = objects.definite(scope.evaluate(raw))
                counts[value] = counts.get(value, 0) + 1
        problems.stop_if_any()
    return [
        PieceEntry({"value": value, "count": Fraction(count)}, lambda it, _: at(it, "values"))
        for value, count in counts.items()
    ]
