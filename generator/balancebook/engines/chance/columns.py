"""One value for each trial of a batch, exactly.

Fractions with a common denominator are arrays of whole numbers. Anything else is an array of codes
into a table, and the evaluator works on the table: once for each different value, not each trial.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from balancebook.core.errors import DesignError
from balancebook.core.expressions import arithmetic
from balancebook.core.expressions.things import Missing, NoValue, Piece, Thing

Array: TypeAlias = Any
# Which trials count. The others hold rubbish, which must raise no error.
Active: TypeAlias = Any

_ROOM = 2**62
_COUNTABLE = 1 << 16
_SMALL_TABLE = 128


@dataclass(frozen=True)
class Numbers:
    top: Array
    bottom: int = 1

    @cached_property
    def reach(self) -> int:
        return max(int(np.max(self.top, initial=1)), -int(np.min(self.top, initial=0)))

    def over(self, bottom: int) -> Array:
        return self.top if bottom == self.bottom else self.top * (bottom // self.bottom)


@dataclass(frozen=True)
class Coded:
    codes: Array
    table: Sequence[Thing]


Column = Numbers | Coded


def column_of(value: Column | Thing) -> Column:
    if isinstance(value, Numbers | Coded):
        return value
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) < _ROOM:
        return Numbers(np.int64(value.numerator), value.denominator)
    return Coded(np.intp(0), [value])


def array_of(column: Column) -> Array:
    return column.top if isinstance(column, Numbers) else column.codes


def reshaped(column: Column, change: Callable[[Array], Array]) -> Column:
    if isinstance(column, Numbers):
        return Numbers(change(column.top), column.bottom)
    return Coded(change(column.codes), column.table)


def numbers_in(column: Column, to_add: int = 0) -> Numbers | None:
    """With `to_add`, in the narrowest type that can hold a sum of so many."""
    if isinstance(column, Numbers):
        return column
    values = [it.fields.get("value") if isinstance(it, Piece) else it for it in column.table]
    if len(fractions := [it for it in values if isinstance(it, Fraction)]) < len(values):
        return None
    bottom = math.lcm(*{it.denominator for it in fractions})
    tops = [it.numerator * (bottom // it.denominator) for it in fractions]
    if max(bottom, reach := max(map(abs, tops))) >= _ROOM:
        return None
    is_narrow = 0 < to_add * max(reach, len(tops)) < 2**15
    return Numbers(look_up(tops, column.codes, np.int16 if is_narrow else np.int64), bottom)


def look_up(table: list[int], codes: Array, dtype: Any) -> Array:
    """A plain die's table counts up or down, and arithmetic is far quicker than indexing."""
    for step in (1, -1):
        if table == list(range(table[0], table[0] + step * len(table), step)):
            first, offsets = np.array(table[0], dtype), np.asarray(codes).astype(dtype, copy=False)
            return first + offsets if step > 0 else first - offsets
    return np.array(table, dtype).take(codes)


def ranked(array: Array) -> tuple[Array, Array]:
    """The different values in order, and the place of each entry among them."""
    low, high = (int(np.min(array)), int(np.max(array))) if np.size(array) else (0, 0)
    if high - low > min(_COUNTABLE, 100 * np.size(array)):
        values, places = np.unique(array, return_inverse=True)
        return values, places.reshape(np.shape(array))
    there = np.zeros(high - low + 1, bool)
    there[shifted := array - low] = True
    return np.flatnonzero(there) + low, (np.cumsum(there) - 1).take(shifted)


def coded(column: Column) -> Coded:
    if isinstance(column, Coded):
        return column
    tops, codes = ranked(column.top)
    return Coded(codes, [Fraction(top, column.bottom) for top in tops.tolist()] or [Fraction(0)])


def tabulate(
    function: Callable[..., Thing],
    values: Sequence[Column | Thing],
    active: Active,
    lazy: bool = False,
) -> Coded:
    """If `lazy`, arithmetic with no answer is kept as Missing, as it is for one piece of a pool."""
    codes, cases = np.intp(0), list[tuple[Thing, ...]]([()])
    for value in values:
        column = coded(value) if isinstance(value, Numbers | Coded) else Coded(np.intp(0), [value])
        size = len(column.table)
        codes = column.codes if len(cases) == 1 else codes.astype(np.intp) * size + column.codes
        there: Sequence[int] = range(len(cases) * size)
        if len(there) > min(_SMALL_TABLE, np.size(codes)):
            found, codes = ranked(codes.astype(np.intp))
            there = found.tolist() or [0]
        cases = [(*cases[code // size], column.table[code % size]) for code in there]
    table: list[Thing] = []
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
    return Coded(codes, table)


def truth(value: Column | Thing, active: Active) -> Array:
    column = column_of(value)
    if isinstance(column, Coded):
        column = numbers_in(tabulate(arithmetic.truth, [column], active)) or column
    return array_of(column) != 0


def flags(array: Array) -> Numbers:
    return Numbers(np.asarray(array).astype(np.int64))


_ALIGNED: dict[str, Any] = {"+": np.add, "-": np.subtract, "min": np.minimum, "max": np.maximum}


def calculate(sign: str, left: Column, right: Column) -> Numbers | None:
    """None where only the evaluator will do."""
    if sign not in (*_ALIGNED, *arithmetic.ORDERS, "*", "//", "%"):
        return None
    if not (a := numbers_in(left)) or not (b := numbers_in(right)):
        return None
    bottom = a.bottom * b.bottom if sign == "*" else math.lcm(a.bottom, b.bottom)
    if max(bottom, a.reach * b.reach if sign == "*" else (a.reach + b.reach) * bottom) >= _ROOM:
        return None
    if sign == "*":
        return Numbers(a.top * b.top, bottom)
    x, y = a.over(bottom), b.over(bottom)
    if sign in _ALIGNED:
        return Numbers(_ALIGNED[sign](x, y), bottom)
    if sign in arithmetic.ORDERS:
        return flags(arithmetic.ORDERS[sign](x, y))
    if not np.all(y):
        return None
    return Numbers(x // y) if sign == "//" else Numbers(x % y, bottom)


def unify(columns: Sequence[Column]) -> tuple[list[Array], Column]:
    """Arrays in which equal entries mean equal things, and a column to put one in."""
    numbers = [it for it in columns if isinstance(it, Numbers)]
    bottom = math.lcm(*(it.bottom for it in numbers))
    if len(numbers) == len(columns) and (
        bottom == 1 or all(it.reach * bottom < _ROOM for it in numbers)
    ):
        return [it.over(bottom) for it in numbers], Numbers(0, bottom)
    arrays, table = [], list[Thing]()
    for column in map(coded, columns):
        arrays.append(np.asarray(column.codes, np.intp) + len(table))
        table += column.table
    return arrays, Coded(0, table)


def choose(test: Array, then: Column, otherwise: Column) -> Column:
    arrays, like = unify([then, otherwise])
    return reshaped(like, lambda _: np.where(test, *arrays))


def tally(column: Column, trials: int) -> dict[Thing, int]:
    column = coded(column)
    times = np.bincount(np.broadcast_to(column.codes, trials), minlength=len(column.table))
    found: dict[Thing, int] = {}
    for thing, count in zip(column.table, times.tolist(), strict=True):
        if count:
            found[thing] = found.get(thing, 0) + count
    return found
