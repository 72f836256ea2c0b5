"""Columns: one exact value for each trial of a batch.

Fractions with a common denominator are an array of numerators. Any other values are an array of
codes into a table, so that the evaluator runs once for each different value and not for each trial.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from balancebook.core.cell_text import CellText
from balancebook.core.errors import DesignError
from balancebook.engines.arrays import Array
from balancebook.language.objects import Missing, NoValue, Object, Piece, Pool, goes_by_name
from balancebook.language.operations import arithmetic, pools

# A mask of the trials that count. The others hold arbitrary values, which must raise no error.
Active: TypeAlias = NDArray[np.bool_]

_INT_LIMIT = 2**62
_WIDEST_FOR_COUNTING = 1 << 16
_SMALL_TABLE = 128


@dataclass(frozen=True)
class NumberColumn:
    numerators: Array
    denominator: int = 1

    @cached_property
    def magnitude(self) -> int:
        return max(
            int(np.max(self.numerators, initial=1)), -int(np.min(self.numerators, initial=0))
        )

    def over(self, denominator: int) -> Array:
        return (
            self.numerators
            if denominator == self.denominator
            else self.numerators * (denominator // self.denominator)
        )


@dataclass(frozen=True)
class CodedColumn:
    codes: Array
    table: Sequence[Object]


ScalarColumn = NumberColumn | CodedColumn


class PieceTable(list[Object]):
    """A component's pieces. Every batch shares it, so that a field is read once from a long list."""

    def __init__(self, pool: Pool) -> None:
        super().__init__(item for item, _ in pool.runs)
        self._fields: dict[str, ScalarColumn | None] = {}

    @staticmethod
    def of(pool: Pool) -> "PieceTable":
        return pool.remembered(PieceTable, lambda: PieceTable(pool))

    def field(self, name: str, codes: Array) -> ScalarColumn | None:
        """None if some piece's cannot be read."""
        if name not in self._fields:
            self._fields[name] = self._read(name)
        column = self._fields[name]
        return column and reshaped(column, lambda it: it.take(codes))

    def _read(self, name: str) -> ScalarColumn | None:
        try:
            values = [pools.field_of(it, name) for it in self]
        except DesignError:
            return None
        places = {it: n for n, it in enumerate(dict.fromkeys(values))}
        column = CodedColumn(np.array([places[it] for it in values]), list(places))
        return (all(type(it) is Fraction for it in places) and numbers_in(column)) or column


def column_of(value: ScalarColumn | Object) -> ScalarColumn:
    if isinstance(value, NumberColumn | CodedColumn):
        return value
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) < _INT_LIMIT:
        return NumberColumn(np.int64(value.numerator), value.denominator)
    return CodedColumn(np.intp(0), [value])


def array_of(column: ScalarColumn) -> Array:
    return column.numerators if isinstance(column, NumberColumn) else column.codes


def reshaped(column: ScalarColumn, change: Callable[[Array], Array]) -> ScalarColumn:
    if isinstance(column, NumberColumn):
        return NumberColumn(change(column.numerators), column.denominator)
    return CodedColumn(change(column.codes), column.table)


def numbers_in(column: ScalarColumn, to_add: int = 0) -> NumberColumn | None:
    """None unless every value is a small fraction. `to_add` asks for room to sum that many."""
    if isinstance(column, NumberColumn):
        return column
    values = [it.fields.get("value") if isinstance(it, Piece) else it for it in column.table]
    values = [it.number if isinstance(it, CellText) else it for it in values]
    if len(fractions := [it for it in values if isinstance(it, Fraction)]) < len(values):
        return None
    denominator = math.lcm(*{it.denominator for it in fractions})
    numerators = [it.numerator * (denominator // it.denominator) for it in fractions]
    if max(denominator, magnitude := max(map(abs, numerators))) >= _INT_LIMIT:
        return None
    is_narrow = 0 < to_add * max(magnitude, len(numerators)) < 2**15
    return NumberColumn(
        look_up(numerators, column.codes, np.int16 if is_narrow else np.int64), denominator
    )


def look_up(table: list[int], codes: Array, dtype: Any) -> Array:
    """`table[codes]`. Where the table counts up or down by 1, arithmetic is faster than indexing."""
    for step in (1, -1):
        if table == list(range(table[0], table[0] + step * len(table), step)):
            first = np.array(table[0], dtype)
            offsets = np.asarray(codes).astype(dtype, copy=False)
            return first + offsets if step > 0 else first - offsets
    return np.array(table, dtype).take(codes)


def ranked(array: Array) -> tuple[Array, Array]:
    """The different values in order, and the place of each entry among them."""
    low, high = (int(np.min(array)), int(np.max(array))) if np.size(array) else (0, 0)
    if high - low > min(_WIDEST_FOR_COUNTING, 100 * np.size(array)):
        values, places = np.unique(array, return_inverse=True)
        return values, places.reshape(np.shape(array))
    present = np.zeros(high - low + 1, bool)
    present[shifted := array - low] = True
    return np.flatnonzero(present) + low, (np.cumsum(present) - 1).take(shifted)


def coded(column: ScalarColumn) -> CodedColumn:
    if isinstance(column, CodedColumn):
        return column
    numerators, codes = ranked(column.numerators)
    return CodedColumn(
        codes,
        [Fraction(numerators, column.denominator) for numerators in numerators.tolist()]
        or [Fraction(0)],
    )


def tabulate(
    function: Callable[..., Object],
    values: Sequence[ScalarColumn | Object],
    active: Active,
    lazy: bool = False,
) -> CodedColumn:
    """Apply a function once to each different combination of the columns' values.

    An error is raised only if an active trial has that combination. With `lazy`, arithmetic with
    no answer gives Missing instead, as it does for one piece of a pool.
    """
    codes = np.intp(0)
    cases = list[tuple[Object, ...]]([()])
    for value in values:
        column = (
            coded(value)
            if isinstance(value, NumberColumn | CodedColumn)
            else CodedColumn(np.intp(0), [value])
        )
        size = len(column.table)
        codes = column.codes if len(cases) == 1 else codes.astype(np.intp) * size + column.codes
        present: Sequence[int] = range(len(cases) * size)
        if len(present) > min(_SMALL_TABLE, np.size(codes)):
            found, codes = ranked(codes.astype(np.intp))
            present = found.tolist() or [0]
        cases = [(*cases[code // size], column.table[code % size]) for code in present]
    table: list[Object] = []
    errors: dict[int, DesignError] = {}
    for case in cases:
        try:
            table.append(function(*case))
        except DesignError as error:
            errors[len(table)] = error
            table.append(arithmetic.FALSE)
    if errors:
        for code in np.unique(np.where(active, codes, -1)).tolist():
            if (failure := errors.get(code)) and not (lazy and isinstance(failure, NoValue)):
                raise failure
            if isinstance(failure, NoValue):
                table[code] = Missing(failure.reason)
    return CodedColumn(codes, table)


def truth(value: ScalarColumn | Object, active: Active) -> Array:
    column = column_of(value)
    if isinstance(column, CodedColumn):
        column = numbers_in(tabulate(arithmetic.truth, [column], active)) or column
    return array_of(column) != 0


def flags(array: Array) -> NumberColumn:
    return NumberColumn(np.asarray(array).astype(np.int64))


_ALIGNED: dict[str, Any] = {"+": np.add, "-": np.subtract, "min": np.minimum, "max": np.maximum}


def _has_text(column: ScalarColumn) -> bool:
    return isinstance(column, CodedColumn) and any(
        isinstance(it, str) or goes_by_name(it) for it in column.table
    )


def calculate(sign: str, left: ScalarColumn, right: ScalarColumn) -> NumberColumn | None:
    """Apply an operator to arrays. None if it has no fast path, or might overflow."""
    if sign not in (*_ALIGNED, *arithmetic.ORDERS, "*", "//", "%"):
        return None
    if sign in ("==", "!=") and (_has_text(left) or _has_text(right)):
        return None
    if not (a := numbers_in(left)) or not (b := numbers_in(right)):
        return None
    denominator = (
        a.denominator * b.denominator if sign == "*" else math.lcm(a.denominator, b.denominator)
    )
    if (
        max(
            denominator,
            a.magnitude * b.magnitude if sign == "*" else (a.magnitude + b.magnitude) * denominator,
        )
        >= _INT_LIMIT
    ):
        return None
    if sign == "*":
        return NumberColumn(a.numerators * b.numerators, denominator)
    x = a.over(denominator)
    y = b.over(denominator)
    if sign in _ALIGNED:
        return NumberColumn(_ALIGNED[sign](x, y), denominator)
    if sign in arithmetic.ORDERS:
        return flags(arithmetic.ORDERS[sign](x, y))
    if not np.all(y):
        return None
    return NumberColumn(x // y) if sign == "//" else NumberColumn(x % y, denominator)


def unify(columns: Sequence[ScalarColumn]) -> tuple[list[Array], ScalarColumn]:
    """The columns' arrays in one common encoding, and an empty column that has that encoding."""
    numbers = [it for it in columns if isinstance(it, NumberColumn)]
    denominator = math.lcm(*(it.denominator for it in numbers))
    if len(numbers) == len(columns) and (
        denominator == 1 or all(it.magnitude * denominator < _INT_LIMIT for it in numbers)
    ):
        return [it.over(denominator) for it in numbers], NumberColumn(0, denominator)
    arrays = []
    table = list[Object]()
    for column in map(coded, columns):
        arrays.append(np.asarray(column.codes, np.intp) + len(table))
        table += column.table
    return arrays, CodedColumn(0, table)


def choose(test: Array, then: ScalarColumn, otherwise: ScalarColumn) -> ScalarColumn:
    arrays, like = unify([then, otherwise])
    return reshaped(like, lambda _: np.where(test, *arrays))


def tally(column: ScalarColumn, trials: int) -> dict[Object | int, int]:
    """How many trials have each value. Whole numbers may be ints, which are quicker as keys."""
    if isinstance(column, NumberColumn) and column.denominator == 1 and trials:
        numbers = np.broadcast_to(column.numerators, trials)
        if int(numbers.max()) - (low := int(numbers.min())) <= _WIDEST_FOR_COUNTING:
            seen = np.flatnonzero(counts := np.bincount(numbers - low))
            return dict(zip((seen + low).tolist(), counts[seen].tolist(), strict=True))
    column = coded(column)
    times = np.bincount(np.broadcast_to(column.codes, trials), minlength=len(column.table))
    found: dict[Object | int, int] = {}
    for obj, count in zip(column.table, times.tolist(), strict=True):
        if count:
            found[obj] = found.get(obj, 0) + count
    return found
