"""Operators on single values. They are exact where they can be, and carry estimates' intervals along."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from itertools import product

from balancebook.core import numbers
from balancebook.core.cell_text import is_amount, number_of
from balancebook.core.errors import refuse
from balancebook.core.numbers import Number, compare_numbers
from balancebook.core.spelling import is_same_text
from balancebook.language.objects import (
    Estimate,
    NoValue,
    Object,
    Piece,
    Quantity,
    describe,
    goes_by_name,
    interpreted,
    quantity,
    single,
)

TRUE = Fraction(1)
FALSE = Fraction(0)


def ends(number: Quantity) -> tuple[Number, Number]:
    return (number.low, number.high) if isinstance(number, Estimate) else (number, number)


def centre(number: Quantity) -> Number:
    return number.number if isinstance(number, Estimate) else number


def monotone(function: Callable[..., Number], *arguments: Quantity) -> Quantity:
    """Apply a function whose extremes lie at the ends of its arguments' intervals."""
    if not any(isinstance(argument, Estimate) for argument in arguments):
        return numbers.checked(function(*arguments))
    middle = numbers.checked(function(*map(centre, arguments)))
    corners = [numbers.checked(function(*corner)) for corner in product(*map(ends, arguments))]
    return Estimate(middle, min(corners), max(corners))


def _reaching_zero(result: Quantity, argument: Quantity) -> Quantity:
    """Widen the result of a function that turns at zero, such as a square."""
    low, high = ends(argument)
    if isinstance(result, Estimate) and low < 0 < high:
        return Estimate(result.number, min(result.low, FALSE), result.high)
    return result


def _check_divisor(divisor: Quantity) -> None:
    low, high = ends(divisor)
    if low <= 0 <= high:
        raise NoValue("division by zero" if low == high else "division by what may be zero")


def floor(number: Number) -> Fraction:
    """Round down. A float within rounding error of a whole number counts as that number."""
    if isinstance(number, float) and math.isclose(
        number, round(number), rel_tol=numbers.ROUNDING_ERROR
    ):
        return Fraction(round(number))
    return Fraction(math.floor(number))


def ceil(number: Number) -> Fraction:
    return -floor(-number)


def nearest(number: Number) -> Fraction:
    rounded = floor(numbers.magnitude(number) + Fraction(1, 2))
    return rounded if number >= 0 else -rounded


def absolute(number: Quantity) -> Quantity:
    return _reaching_zero(monotone(abs, number), number)


def root(number: Quantity) -> Quantity:
    if centre(number) < 0:
        raise NoValue("the square root of a negative number")
    return monotone(lambda x: numbers.square_root(max(x, FALSE)), number)


def add(left: Quantity, right: Quantity) -> Quantity:
    return monotone(operator.add, left, right)


def subtract(left: Quantity, right: Quantity) -> Quantity:
    return monotone(operator.sub, left, right)


def multiply(left: Quantity, right: Quantity) -> Quantity:
    return monotone(operator.mul, left, right)


def divide(left: Quantity, right: Quantity) -> Quantity:
    _check_divisor(right)
    return monotone(operator.truediv, left, right)


def _divide_down(left: Quantity, right: Quantity) -> Quantity:
    return monotone(floor, divide(left, right))


def _remainder(left: Quantity, right: Quantity) -> Quantity:
    times = _divide_down(left, right)
    result = subtract(left, multiply(centre(times), right))
    if isinstance(times, Estimate) and times.low != times.high:
        return Estimate(centre(result), min(FALSE, *ends(right)), max(FALSE, *ends(right)))
    return result


def _power(base: Number, exponent: Number) -> Number:
    if base < 0 and exponent != round(exponent):
        raise NoValue("a fractional power of a negative number")
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        if exponent.denominator == 2 and isinstance(half := numbers.square_root(base), Fraction):
            base = half
            exponent = exponent * 2
        if exponent.denominator == 1:
            # The size is checked first, because computing 9^9^9 would never finish.
            if (numbers.bit_length(base) - 1) * abs(exponent) > numbers.FRACTION_BITS:
                grows = (abs(base) > 1) == (exponent > 0)
                raise numbers.too_large() if grows else numbers.too_long()
            return base**exponent.numerator
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        raise numbers.too_large() from None


def power(base: Quantity, exponent: Quantity) -> Quantity:
    if ends(exponent)[0] < 0:
        _check_divisor(base)
    result = monotone(_power, base, exponent)
    return result if centre(exponent) == 0 else _reaching_zero(result, base)


OPERATORS: dict[str, Callable[[Quantity, Quantity], Quantity]] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "//": _divide_down,
    "%": _remainder,
    "^": power,
}
ORDERS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def compare(sign: str, left: Object, right: Object) -> Quantity:
    """1 or 0. When an interval allows either, an estimate from 0 to 1."""
    test = ORDERS[sign]
    if (
        type(right) is Fraction
        and type(number := left.fields.get("value") if type(left) is Piece else left) is Fraction
    ):
        return TRUE if test(number, right) else FALSE
    if sign in ("==", "!=") and isinstance(left, Piece) and isinstance(right, Piece):
        if goes_by_name(left) or goes_by_name(right):
            return Fraction(is_same_text(left.label, right.label) == (sign == "=="))
    if isinstance(left, str) or isinstance(right, str):
        if sign not in ("==", "!="):
            for side in (left, right):
                if type(side) is str:
                    raise refuse(
                        f"{describe(side)} has no order", "compare text with `==`, `!=` or `in`"
                    )
        elif _acts_as_text(left, right) or _acts_as_text(right, left):
            return Fraction(is_same_text(_as_text(left), _as_text(right)) == (sign == "=="))
    left = quantity(left)
    right = quantity(right)
    answer = TRUE if test(compare_numbers(centre(left), centre(right)), 0) else FALSE
    if not isinstance(left, Estimate) and not isinstance(right, Estimate):
        return answer
    left_low, left_high = ends(left)
    right_low, right_high = ends(right)
    gaps = range(compare_numbers(left_low, right_high), compare_numbers(left_high, right_low) + 1)
    possible = [Fraction(test(gap, 0)) for gap in gaps]
    return Estimate(answer, min(possible), max(possible))


def _acts_as_text(obj: Object, other: Object) -> bool:
    """A cell such as `Yes` or `4+` is text beside other text, and its number beside a number."""
    if not isinstance(obj, str):
        return False
    if isinstance(other, Piece):
        return not (is_amount(obj) and "value" in other.fields)
    return number_of(obj) is None


def _as_text(obj: Object) -> Quantity | str:
    """A piece that is compared with text stands for its name, as in `card == 'Ace'`."""
    return obj.label if isinstance(obj, Piece) else single(obj)


def truth(obj: Object) -> Quantity:
    if goes_by_name(obj):
        return TRUE
    found = interpreted(single(obj))
    return Fraction(bool(found)) if isinstance(found, str) else compare("!=", found, FALSE)


def negate(obj: Object) -> Quantity:
    return subtract(TRUE, truth(obj))


def both(left: Object, right: Object) -> Quantity:
    return monotone(min, truth(left), truth(right))


def either(left: Object, right: Object) -> Quantity:
    return monotone(max, truth(left), truth(right))


def choose(test: Object, then: Object, otherwise: Object) -> Object:
    verdict = truth(test)
    chosen = then if centre(verdict) else otherwise
    if isinstance(verdict, Estimate) and verdict.low != verdict.high:
        reach = [*ends(quantity(then)), *ends(quantity(otherwise))]
        return Estimate(centre(quantity(chosen)), min(reach), max(reach))
    return chosen
