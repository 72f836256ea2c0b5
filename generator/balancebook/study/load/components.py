"""Turn a component's table, or its CSV file, into a pool of pieces."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from balancebook.core import limits, words
from balancebook.core.errors import DesignError, Problem, Problems, closest, refuse, under
from balancebook.core.numbers import Number
from balancebook.core.validation import read_table, wrong_type
from balancebook.kinds.fields import check_not_dashed
from balancebook.language import objects
from balancebook.language.objects import Piece, Pool, fold
from balancebook.study.load.piece_lists import OWN_FIELDS, Entry, read_pieces
from balancebook.study.load.scope import Definition, Scope, mentions
from balancebook.study.load.tables import SOURCES, ComponentTable

_COUNTS = ("quantity", "qty", "copies", "amount", "anzahl", "aantal", "cantidad", "quantité")


def define_component(
    name: str, raw: Any, file: str, read_file: Callable[[str], tuple[str, bytes]]
) -> tuple[Definition, list[Problem]]:
    """The definition, and warnings about it."""
    key = ("components", name)
    table = read_table(ComponentTable, raw)
    given = [source for source in SOURCES if source in raw]
    if len(given) != 1:
        found = f"this one has {words.series([f'`{source}`' for source in given])}"
        raise refuse(
            "a component needs one of `values`, `pieces` and `file`", found if given else ""
        )
    if given == ["values"]:
        return Definition(key, file, mentions(table.values), lambda s: _from_values(table, s)), []
    with under(given[0]):
        entries, warnings = (
            read_pieces(*read_file(table.file)) if given == ["file"] else (_inline(table), [])
        )
        limits.check(len(entries), limits.COMPONENT_ROWS, "sorts of piece")
        if not entries:
            raise refuse("there are no pieces", "add at least one")
    formulas = [_formula(field, raw) for entry in entries for field, raw in entry.fields.items()]
    definition = Definition(key, file, mentions(formulas), lambda scope: _pool(entries, scope))
    return definition, [warning.under(*key) for warning in (*warnings, *_misspellings(entries))]


def _inline(table: ComponentTable) -> list[Entry]:
    def entry(position: int, raw: Any) -> Entry:
        return Entry(raw, lambda problem: problem.under("pieces", position))

    problems = Problems()
    for position, raw in enumerate(table.pieces):
        with problems.at(position):
            if not isinstance(raw, dict):
                raise wrong_type(
                    raw, "a piece", "write `{ value = 1 }`, or use `values` for numbers"
                )
    problems.stop_if_any()
    return [entry(position, raw) for position, raw in enumerate(table.pieces)]


def _from_values(table: ComponentTable, scope: Scope) -> Pool:
    with under("values"):
        if isinstance(table.values, dict | bool):
            raise wrong_type(table.values, "a list or a range")
        listed = table.values
        if not isinstance(listed, list):
            check_not_dashed(listed)
            found = scope.evaluate(listed)
            listed = found.items() if isinstance(found, Pool) else [found]
        if not listed:
            raise refuse("there are no values", "add at least one")
        counts: dict[Number, int] = {}
        problems = Problems()
        for position, raw in enumerate(listed):
            with problems.at(position):
                value = objects.definite(scope.evaluate(raw))
                counts[value] = counts.get(value, 0) + 1
        problems.stop_if_any()
        limits.check(len(counts), limits.COMPONENT_ROWS, "sorts of piece")
    return Pool(tuple((_piece({"value": value}, 0), count) for value, count in counts.items()))


def _formula(field: str, raw: Any) -> str | None:
    """Only `value` and `count` are expressions; other strings are text unless they start with =."""
    if isinstance(raw, str) and (field in ("value", "count") or raw.startswith("=")):
        return raw.removeprefix("=")
    return None


def _field(field: str, raw: Any, scope: Scope) -> Number | str:
    formula = _formula(field, raw)
    if formula is None and isinstance(raw, str):
        return raw
    if isinstance(raw, list | dict):
        raise wrong_type(raw, "a number or text")
    found = scope.evaluate(raw if formula is None else formula)
    if field != "count":
        return found if isinstance(found, str) else objects.definite(found)
    if (count := objects.whole(found)) < 0:
        raise refuse(f"there cannot be {count:,} of a piece", "use 0 or more")
    limits.check(count, limits.PIECE_COUNT, "copies of one piece")
    return Fraction(count)


def _pool(entries: list[Entry], scope: Scope) -> Pool:
    problems = Problems()
    blank = {field: Fraction(0) for entry in entries for field in entry.fields}
    blank.pop("count", None)
    blank.pop("name", None)
    runs = []
    for position, entry in enumerate(entries):
        fields: dict[str, Number | str] = dict(blank)
        for field, raw in entry.fields.items():
            try:
                fields[field] = _field(field, raw, scope)
            except DesignError as error:
                problems.failed = True
                problems.extend(
                    p if p.file else entry.place(p.under(field)) for p in error.problems
                )
        count = objects.whole(fields.pop("count", Fraction(1)))
        runs.append((_piece(fields, position), count))
    problems.stop_if_any()
    return Pool(tuple(runs))


def _piece(fields: dict[str, Number | str], position: int) -> Piece:
    """A piece with no name is labelled with its value, or else with its place in the list."""
    name = fields.get("name", "")
    name = fields.get("value", f"Piece {position + 1}") if name == "" else name
    label = name.strip() if isinstance(name, str) else words.plain(name)
    return Piece(label, {**fields, "name": label})


def _misspellings(entries: list[Entry]) -> Iterator[Problem]:
    """Warn of fields that look like typos. Any field is allowed, so `cuont = 3` would make one piece."""
    seen = set(OWN_FIELDS)
    for entry in entries:
        for field in [field for field in entry.fields if field not in seen]:
            seen.add(field)
            lacking = [own for own in OWN_FIELDS if own not in entry.fields]
            is_count = fold(field) in _COUNTS and "count" in lacking
            if meant := "count" if is_count else closest(field, lacking, cutoff=0.75):
                message = f"`{field}` is read as a field of its own"
                yield entry.place(Problem(message, f"did you mean `{meant}`?", (field,)))
