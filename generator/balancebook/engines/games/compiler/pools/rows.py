"""Read the slots of a pile that has an order, marks or active pieces."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from balancebook.engines.games.compiler.assembly.assembler import (
    LIVE,
    Assembler,
    ConstantTable,
    Operand,
    Region,
)
from balancebook.engines.games.compiler.assembly.catalogue import Entries
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.streams import Runs
from balancebook.engines.games.compiler.singles.sorts import Sort
from balancebook.engines.games.compiler.singles.values import Slotted, Stream
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout


def cell_of(asm: Assembler, address: Operand, offset: int) -> Operand:
    """So many cells on from an address in the declared names."""
    if offset < 0:
        return asm.load(Region(0), asm.add(address, offset))
    return asm.load(Region(offset), address)


def slot_of(asm: Assembler, piece: Slotted, piles: ConstantTable) -> Operand:
    """It is 0 if the piece is in none of these."""
    asm.emit(i.FIND_SLOT, slot := asm.cell(), piece.tagged, piles)
    return slot


@dataclass(frozen=True)
class Row:
    name: str
    pile: Operand
    offset: int  # from the pile to its row
    width: int
    capacity: int
    kinds: Entries

    def size(self, asm: Assembler) -> Operand:
        return cell_of(asm, self.pile, self.offset + layout.ROW_SIZE)

    def slot(self, asm: Assembler, below: Operand) -> Operand:
        """The one that has so many below it."""
        first = asm.add(self.pile, self.offset + layout.FIRST_SLOT)
        return asm.add(first, asm.multiply(below, self.width))

    def piece_in(self, asm: Assembler, slot: Operand) -> Slotted:
        kind = cell_of(asm, slot, layout.KIND)
        return Slotted(kind, self.kinds, cell_of(asm, slot, layout.SERIAL), slot, self.name)

    def slots(self, asm: Assembler, count: Operand, below: Operand | None = None) -> Stream:
        """So many, from the top down. By default they are the top ones."""
        past = self.size(asm) if below is None else asm.add(below, count)
        top = self.slot(asm, asm.subtract(past, 1))

        def piece(place: Operand) -> Slotted:
            return self.piece_in(asm, asm.subtract(top, asm.multiply(place, self.width)))

        return replace(streams.listing(asm, count, piece, self.capacity), is_one_row=True)

    def pieces(self, asm: Assembler, origin: Hashable, is_list: bool) -> Stream:
        found = replace(self.slots(asm, self.size(asm)), origin=(origin, "slots"))
        return found if is_list else replace(found, length=None)

    def settle(self, asm: Assembler, slot: Operand, seers: Operand) -> None:
        """Decide which piece of its packet is there, if that is still open. The seers will see it."""
        is_marked = self.width > layout.FIRST_MARK
        with asm.scope(), asm.when(cell_of(asm, slot, layout.IS_UNSETTLED)):
            room = self.capacity if is_marked else min(self.capacity, len(self.kinds))
            packet = Runs.allocated(asm, Sort(), room, False)
            packet.clear(asm)
            asm.emit(i.LIST_PACKET, packet.block, packet.capacity, slot)
            weights = packet.block.part(layout.SIZE, 1 + packet.capacity)
            asm.emit(i.SAMPLE, outcome := asm.cell(), weights, 0, packet.run_count, LIVE)
            asm.emit(i.SETTLE, slot, asm.load(packet.codes, outcome), seers)
