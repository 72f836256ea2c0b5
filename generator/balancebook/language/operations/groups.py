"""Pools of groups: `sets`, `runs` and `groups`. A group is a piece with four fields."""

from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from math import comb
from typing import Any

from balancebook.core import limits
from balancebook.core.errors import excerpt, refuse
from balancebook.language.objects import Missing, Object, Piece, Pool, definite, whole
from balancebook.language.operations import pools

FIELDS = ("size", "total", "low", "high")


def _quick(item: Object) -> Any:
    """Whole numbers are far quicker as ints."""
    number = definite(item)
    return number.numerator if type(number) is Fraction and number.denominator == 1 else number


@lru_cache(maxsize=65_536, typed=True)
def group(size: int, total: Any, low: Any, high: Any) -> Piece:
    numbers = [Fraction(it) if type(it) is int else it for it in (size, total, low, high)]
    span = f"{low}" if low == high else f"{low} to {high}"
    label = f"{size} of {span}" + (f", making {total}" if size > 2 and low != high else "")
    return Piece(label, {"name": label, **dict(zip(FIELDS, numbers, strict=True))})


@lru_cache(maxsize=4_096)
def set_of(face: Any, size: int) -> Piece:
    if not isinstance(face, str):
        return group(size, size * _quick(face), _quick(face), _quick(face))
    hint = "read `.size`, or make sets of a field that holds numbers"
    no_number = Missing.of(refuse(f"a set of `{excerpt(face)}` has no numbers", hint))
    return Piece(
        face,
        {
            "name": face,
            "size": Fraction(size),
            **dict.fromkeys(FIELDS[1:], no_number),
        },
    )


# An empty pool of groups keeps this, with no copies, so that its fields can still be checked.
NO_GROUP = group(0, 0, 0, 0)


def pool_of(groups: Iterable[tuple[Piece, int]]) -> Pool:
    """Its origin is its content, so that `sets(dice).size` pairs up with `sets(dice).low`."""
    runs = tuple(groups) or ((NO_GROUP, 0),)
    return Pool(runs, origin=runs)


def sets(pool: Object) -> Pool:
    return pool_of((set_of(face, size), 1) for face, size in pools.set_sizes(pool).items())


def rows_of(numbers: Iterable[Any]) -> Iterator[tuple[Any, int]]:
    """The lowest number and the length of each longest unbroken row."""
    present = set(numbers)
    for low in sorted(it for it in present if it - 1 not in present):
        size = 1
        while low + size in present:
            size += 1
        yield low, size


def run_of(low: Any, size: int) -> Piece:
    return group(size, size * low + comb(size, 2), low, low + size - 1)


def numbers_in(pool: Object) -> Counter[Any]:
    numbers = Counter[Any]()
    for item, copies in pools.as_pool(pool).present():
        numbers[_quick(item)] += copies
    return numbers


def runs(pool: Object) -> Pool:
    return pool_of((run_of(*row), 1) for row in rows_of(numbers_in(pool)))


def group_size(k: Object) -> int:
    if (size := whole(k)) < 1:
        raise refuse(f"a group cannot have {size} pieces", "use 1 or more")
    return size


def groups(pool: Object, k: Object | None = None) -> Pool:
    """Groups with the same four fields share a run, so they are never listed one by one."""
    numbers = numbers_in(pool)
    limits.check(numbers.total(), limits.GROUPED, "pieces to make groups of")
    most = numbers.total() if k is None else group_size(k)
    found: dict[tuple[int, Any, Any, Any], int] = {}
    growing: dict[tuple[int, Any, Any], int] = {}  # by size, total and low
    for high, copies in sorted(numbers.items()):
        for (size, total, low), ways in [((0, 0, high), 1), *growing.items()]:
            for more in range(1, min(copies, most - size) + 1):
                grown = (size + more, total + more * high, low)
                count = ways * comb(copies, more)
                if size + more < most:
                    growing[grown] = growing.get(grown, 0) + count
                if k is None or size + more == most:
                    found[*grown, high] = found.get((*grown, high), 0) + count
        hint = "give a size, as in `groups(pool, 2)`"
        limits.check(max(len(found), len(growing)), limits.LIST_LENGTH, "different groups", hint)
    return pool_of([(group(*fields), ways) for fields, ways in found.items()])
