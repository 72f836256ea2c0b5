"""How a number, text or a piece is stored in one cell."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from balancebook.core.errors import refuse
from balancebook.engines.games.compiler.assembly.assembler import (
    NOWHERE,
    Assembler,
    ConstantTable,
    Operand,
    Region,
    fits,
)
from balancebook.engines.games.compiler.assembly.catalogue import Entries, is_plain_number
from balancebook.engines.games.compiler.singles import packed_groups, scalars
from balancebook.engines.games.compiler.singles.tables import load_whole, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Indexed,
    Known,
    Meld,
    Ratio,
    Slotted,
)
from balancebook.engines.games.program import instructions as i
from balancebook.language.objects import NONE, Object, Piece, describe, exact

STORING_A_FRACTION = "only whole numbers can be kept, and this is a fraction"


@dataclass(frozen=True)
class Sort:
    """A cell holds a position in `entries`, or with no entries a number of 1/`bottom`s."""

    entries: Entries | None = None
    bottom: int = 1
    is_seat: bool = False
    was_a_piece: bool = False
    is_group: bool = False  # it holds one of `sets`, `runs` or `groups`
    may_be_none: bool = False
    is_slotted: bool = False  # its pieces may be tagged

    def encode(self, asm: Assembler, value: Compiled) -> Operand:
        if self.is_slotted:
            index = Sort(self.entries).encode(asm, value)
            if not isinstance(value, Slotted):
                return index
            asm.emit(i.TAG, tagged := asm.cell(), index, value.tagged)
            return tagged
        if self.may_be_none and scalars.is_none(value):
            return 0
        if self.may_be_none and isinstance(value, Ratio) and value.may_be_none:
            return value.top
        if self.is_group and isinstance(value, Known | Indexed):
            value = packed_groups.as_group(asm, value)
        if self.is_group and isinstance(value, Meld):
            return packed_groups.pack(asm, value)
        if self.entries is None:
            found = scalars.number(asm, value)
            if found.bottom == self.bottom:
                return found.top
            return scalars.whole(
                asm, scalars.multiply(asm, found, Ratio(self.bottom)), STORING_A_FRACTION
            )
        if not isinstance(value, Known | Indexed):
            raise scalars.not_single(value)
        entries = self.entries
        identity = asm.catalogue.identity
        places = asm.catalogue.remembered(
            ("places", id(entries)),
            entries,
            lambda: {identity(it): Fraction(n) for n, it in enumerate(entries)},
        )

        def place(obj: Object) -> Object:
            if (found := places.get(identity(obj))) is None:
                raise refuse(
                    f"no pile can hold {describe(obj)}",
                    "`add` it to one, or put it in a pile's `holds`",
                )
            return found

        return load_whole(asm, tabulate(asm, ("place", id(entries)), place, value))

    def decode(self, asm: Assembler, code: Operand) -> Compiled:
        if self.is_group:
            return packed_groups.unpack(asm, code)
        if self.entries is None:
            return Ratio(code, self.bottom, self.is_seat, self.was_a_piece, self.may_be_none)
        if self.is_slotted:
            asm.emit(i.UNTAG, index := asm.cell(), code)
            return Slotted(index, self.entries, code)
        return Indexed(code, self.entries)

    def labels(self, asm: Assembler) -> tuple[int, ...] | None:
        return None if self.entries is None else asm.catalogue.labels_of(self.entries)

    def label_table(self, asm: Assembler) -> ConstantTable | Region:
        return NOWHERE if (labels := self.labels(asm)) is None else ConstantTable(labels)


# It holds nothing yet, as the items of `[]` do.
EMPTY = Sort(())


def _is_kept_as_a_number(obj: Object) -> bool:
    """A name can hold a piece whose value is a fraction, though it cannot hold the fraction."""
    return is_plain_number(obj) and (not isinstance(obj, Piece) or exact(obj).denominator == 1)


def sort_of(asm: Assembler, value: Compiled) -> Sort:
    if isinstance(value, Ratio):
        bottom = value.bottom if isinstance(value.bottom, int) else 1
        return Sort(None, bottom, value.is_seat, value.was_a_piece, may_be_none=value.may_be_none)
    if isinstance(value, Slotted):
        return Sort(asm.catalogue.in_order(value.entries), is_slotted=True)
    if isinstance(value, Meld):
        return Sort(is_group=True)
    if not isinstance(value, Known | Indexed):
        raise scalars.not_single(value)
    given = asm.catalogue.shared([value.obj]) if isinstance(value, Known) else value.entries

    def work() -> Sort:
        entries = asm.catalogue.in_order(given)
        if not entries or not all(map(_is_kept_as_a_number, entries)):
            return Sort(entries)
        numbers = (asm.catalogue.identity(it) for it in entries)
        return Sort(
            None, fits(math.lcm(*(it.denominator for it in numbers if isinstance(it, Fraction))))
        )

    return asm.catalogue.remembered(("sort", id(given)), given, work)


def widest(asm: Assembler, sorts: Iterable[Sort]) -> Sort:
    """A sort that holds them all. Beside numbers, a piece is kept as its value."""
    filled = [it for it in sorts if it != EMPTY]
    if any(it.is_group for it in filled):
        if not all(map(_holds_groups, filled)):
            raise refuse("groups cannot be kept together with other things", "use two names")
        return Sort(is_group=True)
    if all(it.entries is not None for it in filled):
        entries = asm.catalogue.in_order(*(it.entries or () for it in filled))
        return Sort(entries, is_slotted=any(it.is_slotted for it in filled))
    if all(it.is_seat or it.entries == (NONE,) for it in filled):
        may_be_none = any(it.may_be_none or not it.is_seat for it in filled)
        return Sort(is_seat=True, may_be_none=may_be_none)
    return Sort(
        None,
        fits(math.lcm(*(_bottom_of(it) for it in filled))),
        all(it.is_seat for it in filled),
        any(it.was_a_piece or not all(map(is_plain_number, it.entries or ())) for it in filled),
    )


def _holds_groups(sort: Sort) -> bool:
    if sort.entries is None:
        return sort.is_group
    return all(map(packed_groups.is_a_known_group, sort.entries))


def _bottom_of(sort: Sort) -> int:
    values = (it.fields.get("value") if isinstance(it, Piece) else it for it in sort.entries or ())
    return math.lcm(sort.bottom, *(it.denominator for it in values if isinstance(it, Fraction)))
