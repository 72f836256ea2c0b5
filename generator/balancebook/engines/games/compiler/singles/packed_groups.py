"""Keep one of `sets`, `runs` or `groups` in a single cell, with its fields as digits."""

import math
from fractions import Fraction
from functools import partial

from balancebook.engines.games.compiler.assembly.assembler import Assembler, Operand
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.tables import load_whole, tabulate
from balancebook.engines.games.compiler.singles.values import Compiled, Indexed, Known, Meld, Ratio
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program.program import THE_NUMBER
from balancebook.language.objects import Object, Piece
from balancebook.language.operations import pools

# What a digit of 0 would stand for, and the digit's base. The last digit is listed first.
_DIGITS = {
    "size": (0, 2**10),
    "total": (-(2**16), 2**17),
    "high": (-(2**12), 2**13),
    "low": (-(2**12), 2**13),
}
_NUMBERS = ("total", "high", "low")


def _unit(name: str) -> int:
    return math.prod(base for _, base in list(_DIGITS.values())[: list(_DIGITS).index(name)])


def is_a_known_group(obj: Object) -> bool:
    """The plain evaluator makes the groups of a pool that never changes, as pieces."""
    return isinstance(obj, Piece) and obj.fields.keys() == {"name", *_DIGITS}


def as_group(asm: Assembler, known: Known | Indexed) -> Meld:
    def field(name: str) -> Compiled:
        return tabulate(asm, ("group's", name), lambda it: pools.field_of(it, name), known)

    def has_numbers() -> Operand:
        found = tabulate(
            asm, "has numbers", lambda it: Fraction(isinstance(it.fields["low"], Fraction)), known
        )
        return load_whole(asm, found)

    return Meld({name: partial(field, name) for name in _DIGITS}, has_numbers)


def pack(asm: Assembler, group: Meld) -> Operand:
    """A set of text has only a size, so its code is below the unit of the next digit."""

    def add(name: str) -> None:
        least, base = _DIGITS[name]
        number = scalars.whole(
            asm, group.fields[name](), "only a group of whole numbers can be kept"
        )
        message = f"a group whose `{name}` is {THE_NUMBER} cannot be kept"
        asm.check(
            number,
            least + 1,
            least + base - 1,
            message,
            f"keep one field, as in `sets(hand).{name}`",
        )
        asm.emit(i.ADD, code, code, asm.multiply(asm.subtract(number, least), _unit(name)))

    code = asm.copy(0)
    add("size")
    if has_numbers := group.has_numbers():
        with asm.when(has_numbers):
            for name in _NUMBERS:
                add(name)
    return code


def unpack(asm: Assembler, code: Operand) -> Meld:
    def has_numbers() -> Operand:
        return asm.compute(i.AT_MOST, _unit("total"), code)

    def field(name: str) -> Ratio:
        if name in _NUMBERS:
            hint = "read `.size`, or make sets of a field that holds numbers"
            asm.check(has_numbers(), 1, 1, "a set of text has no numbers", hint)
        least, base = _DIGITS[name]
        digit = asm.compute(i.REMAINDER, asm.compute(i.DIVIDE, code, _unit(name)), base)
        return Ratio(asm.add(digit, least))

    return Meld({name: partial(field, name) for name in _DIGITS}, has_numbers)
