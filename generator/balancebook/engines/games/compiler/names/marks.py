"""Read and set a piece's marks, and tell one piece from another that is like it."""

from balancebook.core.errors import refuse
from balancebook.engines.games.compiler.assembly.assembler import Assembler, Operand, Region
from balancebook.engines.games.compiler.names import rosters
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import filters
from balancebook.engines.games.compiler.pools.rows import cell_of, slot_of
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.values import Compiled, Ratio, Slotted
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r


def slot_among(frame: Frame, piece: Compiled, piles: list[str]) -> Operand:
    """It is 0 unless the piece is in one of these."""
    if not isinstance(piece, Slotted) or not piles:
        return 0
    if piece.slot is not None:
        return piece.slot if piece.pile in piles else 0
    asm = frame.asm
    slot = slot_of(asm, piece, frame.whole.memory_map.listed(piles))
    if any(frame.game.piles[it].seen_by != "everyone" for it in piles):
        # Whether a piece that is out of sight is in one of these may be a secret too.
        with (
            asm.when(Region(r.LOOKER)),
            asm.when(asm.compute(i.LESS, layout.NO_OPTION - 1, piece.tagged)),
        ):
            with asm.when(asm.compute(i.EQUAL, slot, 0)):
                asm.emit(i.GUARD, 0)
            asm.emit(i.GUARD, cell_of(asm, slot, layout.ITS_PILE))
    return slot


def any_slot(frame: Frame, piece: Compiled) -> Operand:
    return slot_among(frame, piece, [name for name, it in frame.game.piles.items() if it.has_slots])


def marked_slot(frame: Frame, piece: Compiled) -> Operand:
    return slot_among(frame, piece, [name for name, it in frame.game.piles.items() if it.marks])


def _slot_with(frame: Frame, piece: Compiled, mark: str) -> Operand:
    piles = [name for name, it in frame.game.piles.items() if mark in it.marks]
    if not isinstance(piece, Slotted) and not scalars.is_none(piece):
        hint = f"name a piece that is in `{piles[0]}`, as `choose piece from {piles[0]}` does"
        raise refuse(f"this piece has no mark `{mark}`, since it is not from `{piles[0]}`", hint)
    scalars.check_is_something(frame.asm, piece, f"`none` has no mark `{mark}`")
    return slot_among(frame, piece, piles)


def read(frame: Frame, piece: Compiled, mark: str) -> Compiled:
    asm = frame.asm
    slot = _slot_with(frame, piece, mark)
    cell = frame.whole.memory_map.marks[mark]
    if isinstance(piece, Slotted) and slot is piece.slot:
        code = cell_of(asm, slot, cell)
    else:
        code = asm.copy(0)
        with asm.when(slot):
            asm.emit(i.MOVE, code, cell_of(asm, slot, cell))
    return rosters.decoded(asm, frame.game.marks[mark].one_of, code)


def encoded(frame: Frame, mark: str, value: Compiled) -> Operand:
    return rosters.encoded(frame.asm, frame.game.marks[mark].one_of, value, mark)


def write(frame: Frame, piece: Compiled, mark: str, code: Operand) -> None:
    asm = frame.asm
    with asm.when(slot := _slot_with(frame, piece, mark)):
        asm.emit(i.SET_MARK, slot, frame.whole.memory_map.marks[mark], code)


def owner(frame: Frame, piece: Compiled) -> Compiled:
    asm = frame.asm
    if not isinstance(piece, Slotted) and not scalars.is_none(piece):
        hint = "name a piece from a pile that has `marks`, or test `piece in PILE`"
        raise refuse(
            "only a piece from a pile with marks, an order or `active` has an `owner`", hint
        )
    seat = asm.copy(0)
    with asm.when(slot := any_slot(frame, piece)):
        row = cell_of(asm, cell_of(asm, slot, layout.ITS_PILE), layout.ROW)
        asm.emit(i.MOVE, seat, cell_of(asm, row, layout.ROW_OWNER))
    return rosters.SEAT_OR_NONE.decode(asm, seat)


def is_same(frame: Frame, one: Compiled, other: Compiled) -> Compiled:
    """`a is b`. Pieces that have no marks both have the slot 0."""
    asm = frame.asm
    if isinstance(one, Ratio) or isinstance(other, Ratio):
        if any(isinstance(it, Ratio) and it.is_seat for it in (one, other)):
            return Ratio(scalars.equal(asm, one, other))
    is_one_slot = asm.compute(i.EQUAL, marked_slot(frame, one), marked_slot(frame, other))
    return Ratio(
        asm.multiply(asm.compute(i.UNEQUAL, filters.is_alike(asm, one, other), 0), is_one_slot)
    )


def matchers(frame: Frame) -> list[filters.Matcher]:
    """How `without` finds a piece. One that has marks stands only for itself."""

    def is_itself(asm: Assembler, item: Compiled, wanted: Compiled) -> Operand:
        if not isinstance(item, Slotted) or not isinstance(wanted, Slotted):
            return 0
        slot = any_slot(frame, wanted)
        return asm.multiply(asm.compute(i.EQUAL, any_slot(frame, item), slot), slot)

    def is_alike(asm: Assembler, item: Compiled, wanted: Compiled) -> Operand:
        found = filters.is_alike(asm, item, wanted)
        if not isinstance(item, Slotted) or found == 0:
            return found
        return asm.multiply(found, asm.compute(i.EQUAL, marked_slot(frame, wanted), 0))

    return [is_itself, is_alike]
