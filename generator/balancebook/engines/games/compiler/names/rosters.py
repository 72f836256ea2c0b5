"""Turn a piece or a seat into its place in a roster, and back."""

from fractions import Fraction

from balancebook.core.errors import DesignError, refuse
from balancebook.engines.games.compiler.assembly.assembler import Assembler, Operand
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.sorts import Sort, sort_of
from balancebook.engines.games.compiler.singles.tables import load_whole, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Indexed,
    Known,
    Ratio,
    is_pool,
)
from balancebook.engines.games.program.program import THE_NUMBER
from balancebook.engines.games.rules.rosters import Roster
from balancebook.language.objects import NONE, Missing, Object, Piece, is_none

SEAT_OR_NONE = Sort(is_seat=True, may_be_none=True)


def place_of(asm: Assembler, roster: Roster, value: Compiled) -> Operand:
    """From 0."""
    if isinstance(value, Known | Indexed) and not is_pool(value):
        return load_whole(
            asm,
            tabulate(asm, ("place in", id(roster)), lambda it: Fraction(roster.place(it)), value),
        )
    values = roster.values
    if not values and not is_pool(value):
        hint = "give one of them, or its name"
        raise refuse(f"this is a number or a seat, and `{roster.name}` has no values", hint)
    if values and list(map(roster.place, values)) == [it - values[0] for it in values]:
        number = scalars.whole(asm, value)
        message = f"{THE_NUMBER} is not one of `{roster.name}`"
        asm.check(
            number, int(values[0]), int(values[-1]), message, f"use {values[0]} to {values[-1]}"
        )
        return asm.subtract(number, int(values[0]))
    absent = Missing.of(
        refuse(f"none of `{roster.name}` has this value", "give one of them, or its name")
    )
    return place_of(asm, roster, scalars.among(asm, value, values, absent))


def _as_a_piece(item: Object) -> Object:
    """Beside `none` it must be true, even if it is 0."""
    return (
        Piece("0", {"name": "0", "value": item})
        if isinstance(item, Fraction) and not item
        else item
    )


def decoded(asm: Assembler, one_of: Roster | None, code: Operand) -> Compiled:
    """What a declared name or a mark holds."""
    if not one_of:
        return Ratio(code)
    if one_of.is_seats:
        return SEAT_OR_NONE.decode(asm, code)
    entries = asm.catalogue.remembered(
        ("one of", id(one_of)),
        one_of,
        lambda: asm.catalogue.shared((NONE, *map(_as_a_piece, one_of.items))),
    )
    return Indexed(code, entries)


def encoded(asm: Assembler, one_of: Roster | None, value: Compiled, name: str) -> Operand:
    if not one_of:
        return _number(asm, value, name)
    if isinstance(value, Ratio) and value.is_seat and one_of.is_seats:
        return value.top
    if not isinstance(value, Known | Indexed) or is_pool(value):
        return asm.add(place_of(asm, one_of, value), 1)

    def code(obj: Object) -> Object:
        return Fraction(0 if is_none(obj) else 1 + one_of.place(obj))

    return load_whole(asm, tabulate(asm, ("code in", id(one_of)), code, value))


def _number(asm: Assembler, value: Compiled, name: str) -> Operand:
    hint = "keep a number, such as `card.cost`, or declare it with `one_of`"
    error = refuse(f"`{name}` holds numbers, and this is text or a piece with no `value`", hint)
    if isinstance(value, Known) and is_none(value.obj):
        raise error
    try:
        return Sort().encode(asm, value)
    except DesignError:
        if is_pool(value) or not sort_of(asm, value).entries:
            raise
        raise error from None
