"""The functions that an expression may call."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from balancebook.core.errors import refuse, suggest
from balancebook.core.expressions import arithmetic, dice, pools
from balancebook.core.expressions.syntax import Call, Name
from balancebook.core.expressions.things import (
    Lookup,
    Piece,
    Pool,
    Quantity,
    Thing,
    definite,
    describe,
    die,
    quantity,
    whole,
)
from balancebook.core.numbers import as_label
from balancebook.core.words import plain

# No designer can type this name. It marks where a result has to be one number or text.
ONE_VALUE = "one value"


@dataclass(frozen=True)
class Function:
    run: Callable[..., Thing]
    usage: str
    fewest: int = 1
    most: int | None = 1


def _piece_by_piece(function: Callable[..., Quantity]) -> Callable[..., Thing]:
    return lambda *things: pools.each(lambda *items: function(*map(quantity, items)), *things)


def _rounding(function: Callable[..., Fraction]) -> Callable[..., Thing]:
    return _piece_by_piece(lambda number: arithmetic.monotone(function, number))


def _clamp(number: Quantity, low: Quantity, high: Quantity) -> Quantity:
    if arithmetic.centre(low) > arithmetic.centre(high):
        raise refuse("the lower bound of `clamp` is above the upper", "write `clamp(x, lo, hi)`")
    return arithmetic.monotone(lambda x, lo, hi: max(lo, min(x, hi)), number, low, high)


def _triangular(n: Quantity) -> Quantity:
    return arithmetic.divide(arithmetic.multiply(n, arithmetic.add(n, Fraction(1))), Fraction(2))


def _nth(items: Thing, position: Thing) -> Thing:
    if not isinstance(items, Pool) or not items.ordered:
        raise pools.not_a_list(describe(items))

    def pick(wanted: Thing) -> Thing:
        left = place = whole(wanted)
        if 1 <= place <= items.size:
            if items.size == len(items.runs):
                return items.runs[place - 1][0]
            for item, copies in items.runs:
                if (left := left - copies) <= 0:
                    return item
        raise pools.no_such_item(items.size, place)

    return pools.each(pick, position)


def _get(table: Thing, key: Thing, *default: Thing) -> Thing:
    if not isinstance(table, Lookup):
        raise refuse(
            f"`get` needs a look-up table, but this is {describe(table)}", "read a list with `nth`"
        )

    def look_up(wanted: Thing, *fallback: Thing) -> Thing:
        if isinstance(wanted, Piece) and "value" not in wanted.fields:
            wanted = wanted.label
        found = Lookup.key(wanted) if isinstance(wanted, str) else as_label(definite(wanted))
        if found in table.entries:
            return table.entries[found]  # type: ignore[index]  # an int equals its Fraction
        if fallback:
            return fallback[0]
        spelled = found if isinstance(found, str) else plain(found)
        raise refuse(
            f"the table has no key `{spelled}`",
            "add it, or give a default: `get(table, key, 0)`",
        )

    return pools.each(look_up, key, *default) if isinstance(key, Pool) else look_up(key, *default)


def _die(sides: Thing) -> Pool:
    if (count := whole(sides)) < 1:
        raise refuse(f"a die cannot have {count} sides", "use 1 or more")
    return die(count)


FUNCTIONS = {
    "min": Function(pools.least, "min(a, b, ...)` or `min(pool)", most=None),
    "max": Function(pools.most, "max(a, b, ...)` or `max(pool)", most=None),
    "abs": Function(_piece_by_piece(arithmetic.absolute), "abs(x)"),
    "floor": Function(_rounding(arithmetic.floor), "floor(x)"),
    "ceil": Function(_rounding(arithmetic.ceil), "ceil(x)"),
    "round": Function(_rounding(arithmetic.nearest), "round(x)"),
    "sqrt": Function(_piece_by_piece(arithmetic.root), "sqrt(x)"),
    "clamp": Function(_piece_by_piece(_clamp), "clamp(x, lo, hi)", 3, 3),
    "triangular": Function(_piece_by_piece(_triangular), "triangular(n)"),
    "nth": Function(_nth, "nth(list, i)", 2, 2),
    "get": Function(_get, "get(table, key, default)", 2, 3),
    "sum": Function(pools.total, "sum(pool)"),
    "mean": Function(pools.mean, "mean(pool)"),
    "count": Function(pools.count, "count(pool)"),
    "distinct": Function(pools.distinct, "distinct(pool)"),
    "largest_set": Function(pools.largest_set, "largest_set(pool)"),
    "longest_run": Function(pools.longest_run, "longest_run(pool)"),
    "highest": Function(pools.highest, "highest(pool, k)", 2, 2),
    "lowest": Function(pools.lowest, "lowest(pool, k)", 2, 2),
    "join": Function(pools.join, "join(a, b, ...)", most=None),
    "d": Function(_die, "d(sides)"),
}


def _needs_an_engine(*_: Thing) -> Thing:
    raise AssertionError("only the engines for chance roll and deal")


CHANCE_FUNCTIONS = {
    "roll": Function(_needs_an_engine, "roll(component)` or `roll(component, n)", most=2),
    "deal": Function(_needs_an_engine, "deal(component)` or `deal(component, n)", most=2),
    "explode": Function(dice.explode, "roll(explode(d6))"),
    "reroll": Function(dice.reroll, "roll(reroll(d6, [1, 2]))", 2, 2),
}
_ALL = {**FUNCTIONS, **CHANCE_FUNCTIONS, ONE_VALUE: Function(pools.face_of, "")}


def function_for(call: Call, with_chance: bool = True) -> Function:
    """The function that a call names, once its arguments are known to fit."""
    if not isinstance(call.target, Name):
        raise refuse("only functions and figures take arguments", "remove the brackets")
    name = call.target.name
    if name in CHANCE_FUNCTIONS and not with_chance:
        hint = "roll and deal in the `let` of an `odds` or `process` analysis"
        raise refuse(f"`{name}` involves chance, but a definite number is needed here", hint)
    if name not in _ALL:
        known = [*FUNCTIONS, *(CHANCE_FUNCTIONS if with_chance else ())]
        raise refuse(f"there is no function `{name}`", suggest(name, known))
    function = _ALL[name]
    given = len(call.arguments)
    if call.named or not function.fewest <= given <= (function.most or given):
        raise refuse(f"`{name}` has the wrong arguments", f"write `{function.usage}`")
    return function
