"""Numbers are exact fractions until something irrational makes them floats."""

import math
import re
from fractions import Fraction
from typing import TypeVar

from balancebook.core import limits
from balancebook.core.errors import DesignError, excerpt, refuse

Number = Fraction | float
# One value along a figure's axis. Whole numbers are ints, which hash far faster than fractions.
Label = int | Fraction | str

TOLERANCE = 1e-9
ROUNDING_ERROR = 1e-12
DECIMAL = r"(?:[0-9]+(?:_[0-9]+)*(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"

_LONE = re.compile(rf"\s*([+-]?{DECIMAL})\s*(%?)\s*")
_LARGEST = 10**limits.MAGNITUDE_DIGITS
_SURELY_SMALL_BITS = _LARGEST.bit_length() - 1
FRACTION_BITS = int(limits.FRACTION_DIGITS * math.log2(10))

N = TypeVar("N", bound=Number)


def too_large() -> DesignError:
    return refuse(f"the number is too large: the limit is 1e{limits.MAGNITUDE_DIGITS}")


def too_long() -> DesignError:
    return refuse(f"the number is too long: the limit is {limits.FRACTION_DIGITS:,} digits")


def magnitude(number: N) -> N:
    """`abs`, with a signature that keeps the type of a Fraction or a float."""
    return -number if number < 0 else number  # type: ignore[return-value]


def compare_numbers(left: Number | int, right: Number | int) -> int:
    """1, 0 or -1. Floats that differ only by rounding count as equal."""
    inexact = isinstance(left, float) or isinstance(right, float)
    if left == right or (inexact and math.isclose(left, right, rel_tol=ROUNDING_ERROR)):
        return 0
    return 1 if left > right else -1


def bit_length(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def checked(number: N) -> N:
    """Refuse a number so large that further work on it would be slow, or overflow."""
    if isinstance(number, float):
        if not abs(number) <= float(_LARGEST):
            raise too_large()
    elif (bits := bit_length(number)) > _SURELY_SMALL_BITS:
        if abs(number) > _LARGEST:
            raise too_large()
        if bits > FRACTION_BITS:
            raise too_long()
    return number


def parse_decimal(text: str) -> Fraction:
    """Read a decimal exactly, so that 0.1 is 1/10."""
    text = text.replace("_", "")
    digits, _, exponent = text.lower().partition("e")
    if not any(character.isdigit() for character in digits):
        raise refuse(f"`{excerpt(text)}` is not a number", "use a finite number")
    if len(digits) > limits.FRACTION_DIGITS:
        raise too_long()
    if exponent and (len(exponent) > 10 or abs(int(exponent)) > limits.FRACTION_DIGITS):
        raise too_long() if exponent.startswith("-") else too_large()
    return checked(Fraction(text))


def spells_a_number(text: str) -> bool:
    return bool(_LONE.fullmatch(text))


def lone_number(text: str) -> Fraction | None:
    """The number that the whole text spells, such as `12`, `-0.5` or `5%`."""
    if match := _LONE.fullmatch(text):
        return parse_decimal(match[1]) / (100 if match[2] else 1)
    return None


def as_label(number: Number) -> int | Fraction:
    # A float's shortest spelling is what a designer would type to ask for it.
    exact = Fraction(repr(number)) if isinstance(number, float) else number
    return exact.numerator if exact.denominator == 1 else exact


def square_root(number: Number) -> Number:
    """The root, exact when it is a fraction."""
    if isinstance(number, Fraction):
        top = math.isqrt(number.numerator)
        bottom = math.isqrt(number.denominator)
        if top * top == number.numerator and bottom * bottom == number.denominator:
            return Fraction(top, bottom)
    return math.sqrt(number)


def common_step(numbers: list[Fraction]) -> Fraction:
    """The largest number of which all are whole multiples, or 1 when all are zero."""
    top = math.gcd(*(number.numerator for number in numbers))
    return Fraction(top or 1, math.lcm(*(number.denominator for number in numbers)))
