"""Keep one of `sets`, `runs` or `groups` in a single cell, with its fields as digits."""

from functools import partial

from balancebook.core.errors import DesignError
from balancebook.engines.games.compiler import scalars
from balancebook.engines.games.compiler.assembler import Assembler, Operand
from balancebook.engines.games.compiler.program import THE_NUMBER
from balancebook.engines.games.compiler.values import Group, Number
from balancebook.engines.games.machine import instructions as i

# Each field's least value and how many it can take, from the last digit to the first.
_DIGITS = {
    "total": (-(2**16), 2**17),
    "size": (0, 2**10),
    "high": (-(2**12), 2**13),
    "low": (-(2**12), 2**13),
}


def fields_of(asm: Assembler, group: Group) -> tuple[str, ...]:
    """A set of text has only a size."""
    try:
        with asm.rehearsal():
            group.fields["low"]()
    except (DesignError, KeyError):
        return ("size",)
    return tuple(_DIGITS)


def pack(asm: Assembler, group: Group, fields: tuple[str, ...]) -> Operand:
    code: Operand = 0
    for name in reversed(fields):
        least, base = _DIGITS[name]
        number = scalars.whole(
            asm, group.fields[name](), "only a group of whole numbers can be kept"
        )
        message = f"a group whose `{name}` is {THE_NUMBER} cannot be kept"
        asm.check(
            number, least, least + base - 1, message, f"keep one field, as in `sets(hand).{name}`"
        )
        code = asm.add(asm.multiply(code, base), asm.subtract(number, least))
    return code


def unpack(asm: Assembler, code: Operand, fields: tuple[str, ...]) -> Group:
    def field(unit: int, least: int, base: int) -> Number:
        return Number(
            asm.add(asm.compute(i.REMAINDER, asm.compute(i.DIVIDE, code, unit), base), least)
        )

    readers, unit = {}, 1
    for name in fields:
        readers[name] = partial(field, unit, *_DIGITS[name])
        unit *= _DIGITS[name][1]
    return Group(dict(readers))
