"""Exact arithmetic and comparison of single values, in whole-number instructions."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from fractions import Fraction

from balancebook.core.cell_text import number_of
from balancebook.core.errors import DesignError, refuse
from balancebook.core.spelling import straightened
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import (
    Assembler,
    ConstantTable,
    Operand,
    Region,
    Target,
    fits,
)
from balancebook.engines.games.compiler.singles.tables import guard, load_whole, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Indexed,
    Known,
    Meld,
    Ratio,
    Root,
    entries_of,
    is_pool,
)
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program.program import THE_NUMBER
from balancebook.language import objects
from balancebook.language.objects import Missing, NoValue, Object, Piece
from balancebook.language.operations import arithmetic, pools

_GUARD = "guard it with `a if condition else b`"
_COMPARISONS = {
    "==": i.EQUAL,
    "!=": i.UNEQUAL,
    "<": i.LESS,
    ">": i.LESS,
    "<=": i.AT_MOST,
    ">=": i.AT_MOST,
}


def not_single(value: Compiled) -> DesignError:
    if isinstance(value, Root):
        return refuse(
            "a square root is seldom a fraction", "round it at once, as in `floor(sqrt(x))`"
        )
    if isinstance(value, Meld):
        return refuse(
            "a group is not a number or a piece", "use one of its fields, as in `sets(hand).size`"
        )
    return refuse(
        "expected one number, but this is a pool",
        "reduce it with `sum`, `size`, `count`, `min` or `max`",
    )


def only_its_value() -> DesignError:
    return refuse(
        "this is a piece in some places and a number in others, so only the piece's `value` is kept",
        "start the name as a piece, such as `piece(cards, 'Name')`, or use two names",
    )


def is_none(value: Compiled) -> bool:
    """Whether it can be nothing else."""
    return bool(entries_of(value)) and all(map(objects.is_none, entries_of(value)))


def check_is_something(asm: Assembler, value: Compiled, message: str) -> None:
    def checked(obj: Object) -> Object:
        if objects.is_none(obj):
            raise NoValue(message)
        return obj

    if isinstance(value, Known | Indexed) and objects.NONE in _texts_in(asm, entries_of(value)):
        found = tabulate(asm, message, checked, value)
        assert isinstance(found, Known | Indexed)
        guard(asm, found)


def _exact(obj: Object) -> Object:
    """A name that starts as `none` may be given a number later, so that is no mistake until play shows it."""
    if type(obj) is str and not obj:
        raise NoValue("expected a number or a seat, but this is `none`")
    return objects.exact(obj)


def number(asm: Assembler, value: Compiled) -> Ratio:
    if isinstance(value, Ratio) and value.may_be_none:
        hint = "test it first, as in `if owner:`"
        asm.check(value.top, 1, limits.PLAYERS, "expected a seat, but this is `none`", hint)
        return replace(value, may_be_none=False)
    if isinstance(value, Ratio):
        return value
    if not isinstance(value, Known | Indexed) or is_pool(value):
        raise not_single(value)
    exact = tabulate(asm, "exact or none", _exact, value)
    entries = entries_of(exact)
    bottom = asm.catalogue.remembered(
        ("bottom", id(entries)),
        entries,
        lambda: math.lcm(*(it.denominator for it in entries if isinstance(it, Fraction))),
    )
    if bottom > 1:
        exact = tabulate(
            asm, "scaled", lambda it, by: it * by, exact, Known(Fraction(fits(bottom)))
        )
    return Ratio(load_whole(asm, exact), bottom)


def whole(
    asm: Assembler, value: Compiled, what: str = "expected a whole number, but this is a fraction"
) -> Operand:
    found = number(asm, value)
    if found.bottom != 1:
        rest = asm.compute(i.REMAINDER, found.top, found.bottom)
        asm.check(rest, 0, 0, what, "use `//`, `round`, `floor` or `ceil`")
    return asm.compute(i.DIVIDE, found.top, found.bottom)


def count(asm: Assembler, value: Compiled, verb: str) -> Operand:
    """A number of pieces."""
    found = whole(asm, value)
    asm.check(
        found,
        0,
        limits.NUMBER,
        f"cannot {verb} {THE_NUMBER} pieces",
        "keep it at 0 or more with `max(n, 0)`",
    )
    return found


def _texts_in(asm: Assembler, entries: tuple[Object, ...]) -> set[str]:
    return asm.catalogue.remembered(
        ("texts", id(entries)), entries, lambda: {it for it in entries if type(it) is str}
    )


def _is_something(obj: Object) -> Object:
    """Beside `none`, a piece is true whatever its value."""
    return Fraction(1) if isinstance(obj, Piece) else arithmetic.truth(obj)


def as_condition(asm: Assembler, value: Compiled) -> Compiled:
    """So that the plain evaluator, which sees one entry at a time, takes it as `truth` does."""
    if isinstance(value, Indexed) and objects.NONE in _texts_in(asm, value.entries):
        return tabulate(asm, "is something", _is_something, value)
    return value


def truth(asm: Assembler, value: Compiled) -> Operand:
    """Not 0 when it holds."""
    if isinstance(value, Ratio):
        return value.top
    if not isinstance(value, Known | Indexed) or is_pool(value):
        if is_pool(value):
            hint = "write `size(pool) > 0`, `count(pool.cost > 2) > 0` or `'Name' in pool`"
            raise refuse("expected a yes or a no, but this is a pool", hint)
        raise not_single(value)
    value = as_condition(asm, value)
    return load_whole(
        asm, tabulate(asm, "truth", lambda it: arithmetic.truth(pools.face_of(it)), value)
    )


def _reduced(asm: Assembler, top: Operand, bottom: Operand) -> Ratio:
    if isinstance(bottom, int) and not isinstance(top, int):
        return Ratio(top, bottom)
    common = asm.compute(i.GCD, top, bottom)
    return Ratio(asm.compute(i.DIVIDE, top, common), asm.compute(i.DIVIDE, bottom, common))


def _over_one_bottom(
    asm: Assembler, a: Ratio, b: Ratio
) -> tuple[Operand, Operand, Callable[[], Operand]]:
    if isinstance(a.bottom, int) and isinstance(b.bottom, int):
        common = fits(math.lcm(a.bottom, b.bottom))
        return (
            asm.multiply(a.top, common // a.bottom),
            asm.multiply(b.top, common // b.bottom),
            lambda: common,
        )
    return (
        asm.multiply(a.top, b.bottom),
        asm.multiply(b.top, a.bottom),
        lambda: asm.multiply(a.bottom, b.bottom),
    )


def combine(asm: Assembler, op: int, a: Ratio, b: Ratio) -> Ratio:
    """ADD, SUBTRACT, REMAINDER, MIN or MAX."""
    left, right, bottom = _over_one_bottom(asm, a, b)
    return _reduced(asm, asm.compute(op, left, right), bottom())


def multiply(asm: Assembler, a: Ratio, b: Ratio) -> Ratio:
    return _reduced(asm, asm.multiply(a.top, b.top), asm.multiply(a.bottom, b.bottom))


def _divisor(asm: Assembler, b: Ratio) -> Ratio:
    if b.top == 0:
        asm.fail(NoValue("division by zero"))
        return Ratio(1)
    asm.check(asm.compute(i.EQUAL, b.top, 0), 0, 0, "division by zero", _GUARD)
    return b


def _sign(asm: Assembler, top: Operand) -> Operand:
    """1 or -1."""
    return asm.subtract(1, asm.multiply(2, asm.compute(i.LESS, top, 0)))


def divide(asm: Assembler, a: Ratio, b: Ratio) -> Ratio:
    b = _divisor(asm, b)
    sign = _sign(asm, b.top)
    return multiply(asm, a, Ratio(asm.multiply(b.bottom, sign), asm.multiply(b.top, sign)))


def _power(asm: Assembler, base: Ratio, exponent: Ratio) -> Ratio:
    times = whole(asm, exponent, "in a game, a power must be a whole number")

    def raised(count: Operand) -> Ratio:
        if count == 0:
            return Ratio(1)
        bottom = 1 if base.bottom == 1 else asm.compute(i.POWER, base.bottom, count)
        return Ratio(asm.compute(i.POWER, base.top, count), bottom)

    above, below = (asm.compute(i.MAX, it, 0) for it in (times, asm.subtract(0, times)))
    return divide(asm, raised(above), raised(below))


def calculate(asm: Assembler, sign: str, left: Compiled, right: Compiled) -> Ratio:
    a = number(asm, left)
    b = number(asm, right)
    match sign:
        case "+" | "-":
            return combine(asm, i.ADD if sign == "+" else i.SUBTRACT, a, b)
        case "*":
            return multiply(asm, a, b)
        case "/":
            return divide(asm, a, b)
        case "//":
            return Ratio(asm.compute(i.DIVIDE, *_over_one_bottom(asm, a, _divisor(asm, b))[:2]))
        case "%":
            return combine(asm, i.REMAINDER, a, _divisor(asm, b))
        case "^":
            return _power(asm, a, b)
    raise NotImplementedError(f"games have no operator {sign}")


def _rounded_root(asm: Assembler, name: str, square: Ratio) -> Ratio:
    asm.check(square.top, 0, limits.NUMBER, "the square root of a negative number", _GUARD)
    # The nearest whole number to a root is half of one more than twice the root, rounded down.
    scaled = asm.multiply(square.top, 4 if name == "round" else 1)
    asm.emit(i.ROOT, root := asm.cell(), asm.compute(i.DIVIDE, scaled, square.bottom))
    if name == "round":
        return Ratio(asm.compute(i.DIVIDE, asm.add(root, 1), 2))
    if name == "ceil":
        return Ratio(asm.add(root, order(asm, "<", Ratio(asm.multiply(root, root)), square)))
    return Ratio(root)


def function(asm: Assembler, name: str, arguments: list[Compiled]) -> Compiled:
    """One of those that work piece by piece."""
    if isinstance(arguments[0], Root) and name in ("floor", "ceil", "round"):
        return _rounded_root(asm, name, arguments[0].square)
    x, *others = (number(asm, it) for it in arguments)
    match name:
        case "min" | "max":
            for other in others:
                x = combine(asm, i.MIN if name == "min" else i.MAX, x, other)
            return x
        case "clamp":
            low, high = others
            is_reversed = order(asm, ">", low, high)
            asm.check(
                is_reversed,
                0,
                0,
                "the lower bound of `clamp` is above the upper",
                "write `clamp(x, lo, hi)`",
            )
            return combine(asm, i.MAX, low, combine(asm, i.MIN, x, high))
        case "abs":
            return Ratio(asm.compute(i.MAX, x.top, asm.subtract(0, x.top)), x.bottom)
        case "floor":
            return Ratio(asm.compute(i.DIVIDE, x.top, x.bottom))
        case "ceil":
            return Ratio(asm.subtract(0, asm.compute(i.DIVIDE, asm.subtract(0, x.top), x.bottom)))
        case "round":
            sign = _sign(asm, x.top)
            raised = asm.add(asm.multiply(asm.multiply(x.top, sign), 2), x.bottom)
            return Ratio(
                asm.multiply(asm.compute(i.DIVIDE, raised, asm.multiply(x.bottom, 2)), sign)
            )
        case "triangular":
            twice = multiply(asm, x, combine(asm, i.ADD, x, Ratio(1)))
            return (
                Ratio(asm.compute(i.DIVIDE, twice.top, 2))
                if x.bottom == 1
                else divide(asm, twice, Ratio(2))
            )
        case "sqrt":
            return Root(x)
    raise NotImplementedError(f"games have no function {name}")


def order(asm: Assembler, sign: str, left: Compiled, right: Compiled) -> Operand:
    """1 or 0, for any comparison of two numbers."""
    a, b, _ = _over_one_bottom(asm, number(asm, left), number(asm, right))
    if sign in (">", ">="):
        a, b = b, a
    return asm.compute(_COMPARISONS[sign], a, b)


def _is_text(obj: Object) -> bool:
    return isinstance(obj, str) and number_of(obj) is None


def _has_no_number(obj: Object) -> bool:
    return _is_text(obj) or (isinstance(obj, Piece) and "value" not in obj.fields)


def same_key(
    asm: Assembler,
    name: Hashable,
    key: Callable[[Object], Hashable],
    left: Compiled,
    right: Compiled,
) -> Operand:
    """Whether two tables' entries have equal keys."""
    sides = [asm.catalogue.shared(entries_of(it)) for it in (left, right)]

    def numbered() -> dict[Hashable, Fraction]:
        keys = dict.fromkeys(
            key(it) for side in sides for it in side if not isinstance(it, Missing)
        )
        return {it: Fraction(n) for n, it in enumerate(keys)}

    numbers = asm.catalogue.remembered((name, *map(id, sides)), sides, numbered)
    a, b = (
        load_whole(asm, tabulate(asm, id(numbers), lambda it: numbers[key(it)], side))
        for side in (left, right)
    )
    return asm.compute(i.EQUAL, a, b)


def _is_seat(asm: Assembler, seat: Ratio, other: Compiled) -> Operand:
    if is_none(other):
        return asm.compute(i.EQUAL, seat.top, 0)
    if isinstance(other, Ratio) and other.is_seat:
        return asm.compute(i.EQUAL, seat.top, other.top)
    return asm.multiply(asm.compute(i.UNEQUAL, seat.top, 0), equal(asm, Ratio(seat.top), other))


def equal(asm: Assembler, left: Compiled, right: Compiled) -> Operand:
    """As `==` does it. Pieces that have no value are equal when their names are."""
    for seat, other in ((left, right), (right, left)):
        if isinstance(seat, Ratio) and (seat.may_be_none or (seat.is_seat and is_none(other))):
            return _is_seat(asm, seat, other)
    entries = [it for side in (left, right) for it in entries_of(side)]
    has_spaces = any(map(objects.goes_by_name, entries)) and all(
        any(isinstance(it, Piece | str) for it in entries_of(side)) for side in (left, right)
    )
    if not has_spaces and not any(map(_has_no_number, entries)):
        return order(asm, "==", left, right)
    if isinstance(right, Known | Indexed) and not isinstance(left, Known | Indexed):
        left, right = right, left
    if not isinstance(right, Known | Indexed):
        if all(map(_has_no_number, entries_of(left))):
            hint = "compare it with a number; to keep a piece in a declared name, give it `one_of`"
            raise refuse(f"a number never equals {objects.describe(entries_of(left)[0])}", hint)
        is_number = tabulate(asm, "is a number", lambda it: Fraction(not _has_no_number(it)), left)
        or_zero = tabulate(
            asm, "or zero", lambda it: Fraction(0) if _has_no_number(it) else it, left
        )
        return asm.multiply(load_whole(asm, is_number), order(asm, "==", or_zero, right))
    by_name = has_spaces or any(_is_text(it) and it != objects.NONE for it in entries)

    def key(obj: Object) -> Hashable:
        if isinstance(obj, Piece) and (by_name or "value" not in obj.fields):
            return straightened(str(obj.label))
        if isinstance(obj, Piece):
            return pools.set_key(obj.get("value"))
        return straightened(str(obj)) if isinstance(obj, str) and by_name else pools.set_key(obj)

    return same_key(asm, ("equal", by_name), key, left, right)


def among(
    asm: Assembler, value: Compiled, candidates: Iterable[Fraction], otherwise: Object
) -> Indexed:
    """A number as one of some known ones, or else as `otherwise`."""
    known = list(candidates)
    found = number(asm, value)
    bottom = fits(math.lcm(*(it.denominator for it in known)))
    table = ConstantTable(tuple(fits(int(it * bottom)) for it in known))
    scaled = asm.multiply(found.top, bottom)
    asm.emit(
        i.FIND, index := asm.cell(), table, len(known), asm.compute(i.DIVIDE, scaled, found.bottom)
    )
    if found.bottom != 1:
        asm.emit(
            i.JUMP_IF_EQUAL, fitting := Target(), asm.compute(i.REMAINDER, scaled, found.bottom), 0
        )
        asm.emit(i.MOVE, index, len(known))
        asm.place(fitting)
    return Indexed(index, (*known, otherwise))


class Accumulator:
    """Cells that can hold any of some numbers, and any sum of them."""

    def __init__(self, asm: Assembler, samples: Iterable[Ratio]) -> None:
        bottoms = [it.bottom for it in samples]
        fixed = [it for it in bottoms if isinstance(it, int)]
        self.asm = asm
        self.top = asm.cell()
        self.value = Ratio(self.top, fits(math.lcm(*fixed)) if fixed == bottoms else asm.cell())

    def put(self, new: Ratio) -> None:
        bottom = self.value.bottom
        if isinstance(bottom, Region):
            self.asm.emit(i.MOVE, self.top, new.top)
            self.asm.emit(i.MOVE, bottom, new.bottom)
        else:
            assert isinstance(new.bottom, int)
            self.asm.emit(
                i.MOVE,
                self.top,
                self.asm.compute(i.DIVIDE, self.asm.multiply(new.top, bottom), new.bottom)
                if bottom != new.bottom
                else new.top,
            )
