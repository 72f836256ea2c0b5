"""The plain implementations of the functions on single numbers, lists and tables."""

from collections.abc import Callable
from fractions import Fraction

from balancebook.core.cell_text import number_of
from balancebook.core.errors import refuse
from balancebook.core.numbers import as_label
from balancebook.core.spelling import straightened
from balancebook.core.words import plain
from balancebook.language.objects import (
    LazyLookup,
    Lookup,
    Object,
    Piece,
    Pool,
    Quantity,
    definite,
    describe,
    die,
    quantity,
    whole,
)
from balancebook.language.operations import arithmetic, pools


def over_pieces(function: Callable[..., Quantity]) -> Callable[..., Object]:
    return lambda *operands: pools.each(lambda *items: function(*map(quantity, items)), *operands)


def rounding(function: Callable[..., Fraction]) -> Callable[..., Object]:
    return over_pieces(lambda number: arithmetic.monotone(function, number))


def clamp(number: Quantity, low: Quantity, high: Quantity) -> Quantity:
    if arithmetic.centre(low) > arithmetic.centre(high):
        raise refuse("the lower bound of `clamp` is above the upper", "write `clamp(x, lo, hi)`")
    return arithmetic.monotone(lambda x, lo, hi: max(lo, min(x, hi)), number, low, high)


def triangular(n: Quantity) -> Quantity:
    return arithmetic.divide(arithmetic.multiply(n, arithmetic.add(n, Fraction(1))), Fraction(2))


def nth(items: Object, position: Object) -> Object:
    if not isinstance(items, Pool) or not items.ordered:
        raise pools.not_a_list(items)

    def pick(wanted: Object) -> Object:
        left = place = whole(wanted)
        if 1 <= place <= items.size:
            if items.size == len(items.runs):
                return items.runs[place - 1][0]
            for item, copies in items.runs:
                if (left := left - copies) <= 0:
                    return item
        raise pools.no_such_item(items.size, place)

    return pools.each(pick, position)


def get(table: Object, key: Object, *default: Object) -> Object:
    if isinstance(table, LazyLookup):
        return pools.each(table.at, key)
    if not isinstance(table, Lookup):
        hint = "define one under `[params]`, as in `prices = { wood = 1, gold = 3 }`"
        if isinstance(table, Pool):
            hint = (
                "write `nth(list, i)`"
                if table.ordered
                else "write `piece(component, 'Name')`, and then a field such as `.cost`"
            )
        raise refuse(f"`get` needs a look-up table, but this is {describe(table)}", hint)

    def look_up(wanted: Object, *fallback: Object) -> Object:
        if isinstance(wanted, Piece) and "value" not in wanted.fields:
            wanted = wanted.label
        found = Lookup.key(wanted) if isinstance(wanted, str) else as_label(definite(wanted))
        for spelling in (found, number_of(wanted), table.spellings.get(straightened(found))):
            if spelling in table.entries:
                return table.entries[spelling]  # type: ignore[index]  # an int equals its Fraction
        if fallback:
            return fallback[0]
        spelled = found if isinstance(found, str) else plain(found)
        raise refuse(
            f"the table has no key `{spelled}`",
            "add it, or give a default: `get(table, key, 0)`",
        )

    return pools.each(look_up, key, *default) if isinstance(key, Pool) else look_up(key, *default)


def numbered_die(sides: Object) -> Pool:
    if (count := whole(sides)) < 1:
        raise refuse(f"a die cannot have {count} sides", "use 1 or more")
    return die(count)
