"""Work a component's entries out into a pool."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from balancebook.core import limits, words
from balancebook.core.cell_text import CellText, is_amount, number_of
from balancebook.core.errors import DesignError, Problem, Problems, closest, condensed, refuse
from balancebook.language import objects
from balancebook.language.objects import FieldValue, Missing, Piece, Pool
from balancebook.study.scope import DesignScope

# The fields that mean something to Balancebook.
PARTS = ("name", "value", "count")


@dataclass(frozen=True)
class Computed:
    """A field that is an expression."""

    source: str
    place: Callable[[Problem], Problem]


TypedField = FieldValue | Computed


@dataclass(frozen=True)
class PieceEntry:
    fields: dict[str, TypedField]  # without its blanks
    place: Callable[[Problem, str], Problem]  # at a field's key or cell, or for "" at the row

    @property
    def formulas(self) -> list[str]:
        return [it.source for it in self.fields.values() if isinstance(it, Computed)]


def label_of(fields: dict[str, FieldValue], position: int) -> str:
    """A piece with no name is labelled with its value, or else with its place in the list."""
    for found in (fields.get("name"), fields.get("value")):
        if isinstance(found, str) and found:
            return found.strip()
        if isinstance(found, Fraction | float):
            return words.plain(found)
    return f"Piece {position + 1}"


def number_in(cell: object) -> Fraction | float | None:
    """The number in a cell such as `3` or `$3`. A yes, a no and a dash have none."""
    if isinstance(cell, Fraction | float):
        return cell
    return number_of(cell) if is_amount(cell) else None


def evaluated(written: TypedField, scope: DesignScope) -> FieldValue:
    if not isinstance(written, Computed):
        return written
    try:
        found = scope.evaluate(written.source)
        return found if isinstance(found, str) else objects.definite(found)
    except DesignError as error:
        return Missing.of(DesignError(map(written.place, error.problems)))


def copies_in(value: FieldValue) -> int:
    if (count := objects.whole(value)) < 0:
        raise refuse(f"there cannot be {count:,} of a piece", "use 0 or more")
    limits.check(count, limits.PIECE_COUNT, "copies of one piece")
    return count


@dataclass(frozen=True)
class Evaluated:
    """An entry with its expressions worked out."""

    entry: PieceEntry
    label: str
    fields: dict[str, FieldValue]

    @staticmethod
    def of(entry: PieceEntry, position: int, scope: DesignScope) -> "Evaluated":
        fields = {name: evaluated(it, scope) for name, it in entry.fields.items()}
        return Evaluated(entry, label_of(fields, position), fields)


def pool_of(
    name: str,
    rows: Sequence[Evaluated],
    fields: Sequence[str],
    needed: Sequence[str],
    counted_by: tuple[str, ...] = (),
    defaults: Mapping[str, Fraction] | None = None,
) -> Pool:
    """A fault in a `needed` field is an error. Any other waits until something reads the field.

    `defaults` says what a blank is in some fields. In the others it is 0, and stays known as a blank.
    """
    defaults = defaults or {}
    faults = {field: _faults(rows, field) for field in fields}
    problems = Problems()
    runs = []
    zeros = {field: Fraction(0) for field in fields if field not in ("name", "count")}
    for row in rows:
        found: dict[str, FieldValue] = {**zeros, **defaults, **row.fields, "name": row.label}
        for field, value in row.fields.items():
            if isinstance(value, Missing):
                found[field] = Missing(value.reason, faults[field], is_mistake=True)
                if field in needed:
                    problems.record(value.error())
            elif isinstance(value, CellText) and value.problems:
                found[field] = CellText(value, None, faults[field])
        count = found.pop("count", Fraction(1))
        try:
            copies = 0 if isinstance(count, Missing) else copies_in(count)
        except DesignError as error:
            problems.extend(row.entry.place(it, "count") for it in error.problems)
            continue
        blanks = tuple(
            field for field in zeros if field not in row.fields and field not in defaults
        )
        runs.append((Piece(row.label, found, blanks), copies))
    problems.stop_if_any()
    return Pool(tuple(runs), origin=name, counted_by=counted_by, deck=name)


def _faults(rows: Sequence[Evaluated], field: str) -> tuple[Problem, ...]:
    """All of a column's, so that reading one bad cell reports the others too."""
    values = (row.fields.get(field) for row in rows)
    found = (p for it in values if isinstance(it, Missing | CellText) for p in it.problems)
    return tuple(condensed(found))


def misspelt_parts(fields: Sequence[str], present: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each field that looks like a slip, and the part meant. `cuont = 3` would make one piece."""
    lacking = [part for part in PARTS if part not in present]
    for field in fields:
        if field not in PARTS and (meant := closest(field, lacking, cutoff=0.75)):
            yield field, meant


def own_field_warning(field: str, meant: str, otherwise: str) -> Problem:
    hint = f"did you mean `{meant}`? If not, add {otherwise}"
    return Problem(f"`{field}` is read as a field of its own", hint)
