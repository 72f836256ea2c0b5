"""Move pieces from one pile to another, keeping their order, their marks and who knows of them."""

from dataclasses import dataclass, replace

from balancebook.core.errors import refuse
from balancebook.engines.games.compiler.assembly.assembler import NOWHERE, Operand, Region, Target
from balancebook.engines.games.compiler.expression import places
from balancebook.engines.games.compiler.expression.expressions import value
from balancebook.engines.games.compiler.names import marks
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.rows import Row, cell_of
from balancebook.engines.games.compiler.pools.streams import Runs
from balancebook.engines.games.compiler.singles.sorts import Sort
from balancebook.engines.games.compiler.singles.values import Compiled, Indexed, Slotted, index_of
from balancebook.engines.games.compiler.statement.assignments import set_to
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import Pile
from balancebook.language.objects import Pool
from balancebook.language.syntax import Node

_PLAIN = Pile(Pool(()), "nobody", says_who_sees=True)


@dataclass(frozen=True)
class End:
    """Where pieces come from, or go to. By default it is the box."""

    address: Operand = 0
    name: str = ""
    pile: Pile = _PLAIN
    row: Row | None = None
    is_bottom: bool = False
    keeper: Node | None = None  # a name with `one_of`, which takes the piece out of play

    @staticmethod
    def at(frame: Frame, name: str, address: Operand, is_bottom: bool = False) -> "End":
        pile = frame.game.piles[name]
        row = frame.whole.memory_map.row(name, address) if pile.has_slots else None
        return End(address, name, pile, row, is_bottom)

    @staticmethod
    def named(
        frame: Frame, node: Node | None, is_bottom: bool = False, is_read: bool = True
    ) -> "End":
        if not node:
            return End()
        address = places.address_of_pile(frame, node, value, is_read)
        found = End.at(frame, st.pile_name(node), address)
        if is_bottom and not found.pile.is_ordered:
            raise refuse(
                f"`{found.name}` has no order, and so no bottom", "declare it with `ordered = true`"
            )
        if is_bottom:
            frame.asm.emit(i.NOTE, ev.AT_BOTTOM, ev.EVERYONE, 0, address, NOWHERE)
        return replace(found, is_bottom=is_bottom)

    @staticmethod
    def destination(frame: Frame, node: Node | None, is_bottom: bool) -> "End":
        name = node and places.declared_name(frame, st.indexed(node)[0])
        if name and frame.game.declared[name].one_of and not is_bottom:
            return End(name=name, keeper=node)
        return End.named(frame, node, is_bottom, is_read=False)

    @property
    def keeps_names(self) -> bool:
        """Whether a name that brings a piece here goes on to mean that very piece."""
        return bool(self.pile.marks or self.pile.active)

    def seers(self, frame: Frame) -> Operand:
        return cell_of(frame.asm, self.address, layout.SEERS) if self.address else 0


def show_slots(frame: Frame, row: Row, pieces: Compiled, seers: Operand) -> None:
    """They are settled first."""
    asm = frame.asm

    def show(piece: Compiled, _: Operand) -> None:
        assert isinstance(piece, Slotted)
        assert piece.slot is not None
        if frame.game.piles[row.name].is_ordered:
            row.settle(asm, piece.slot, seers)
        asm.emit(i.SHOW_SLOT, piece.slot, seers)

    streams.each(asm, streams.stream(asm, pieces), show)


def shuffle(frame: Frame, end: End, count: Operand) -> None:
    """So many pieces at this end. Whoever sees the pile sees how they fall."""
    asm = frame.asm
    assert end.row
    below = 0 if end.is_bottom else asm.subtract(end.row.size(asm), count)
    asm.emit(i.SHUFFLE, end.address, below, count)
    if not end.pile.is_lazy:
        with asm.when(asm.compute(i.LESS, 1, count)):
            show_slots(frame, end.row, end.row.slots(asm, count, below), end.seers(frame))


class Mover:
    """For one statement. `informed` are the seats that know what it asks for."""

    def __init__(
        self,
        frame: Frame,
        source: End,
        destination: End,
        informed: Operand = ev.EVERYONE,
        also_seen_by: int = 0,
    ) -> None:
        self.frame = frame
        self.asm = frame.asm
        self.kinds = frame.whole.memory_map.kinds
        self.source = source
        self.destination = destination
        self.informed = informed
        self.also_seen_by = ev.EVERYONE if destination.keeper else also_seen_by
        self.how = layout.BY_NAME
        self.under: Operand = 0  # how many of those that arrive on top, the next goes under
        self.count: Region | None = None
        self.arrivals: Runs | None = None

    @property
    def is_plain(self) -> bool:
        return not (self.source.row or self.destination.row or self.destination.keeper)

    def begin_several(self, has_order: bool) -> None:
        """The first of a list ends up highest. Pieces that have no order arrive shuffled."""
        if self.destination.keeper:
            raise refuse(
                f"`{self.destination.name}` holds one piece", "move one, or declare it as a pile"
            )
        if self.destination.pile.is_ordered:
            self.count = self.asm.copy(0)
            self.under = self.count if has_order else 0

    def end_several(self) -> None:
        if self.count and self.under == 0:
            shuffle(self.frame, self.destination, self.count)

    def note_arrivals(self, capacity: int, is_list: bool) -> Runs:
        row = self.destination.row
        sort = Sort(self.kinds, is_slotted=bool(row and self.destination.keeps_names))
        self.arrivals = Runs.allocated(
            self.asm, sort, row.capacity if row and sort.is_slotted else capacity, is_list
        )
        self.arrivals.clear(self.asm)
        return self.arrivals

    def transfer(self, kind: Operand, copies: Operand, piece: Compiled | None = None) -> None:
        """`piece` may say which of that kind."""
        asm = self.asm
        if self.is_plain:
            asm.emit(
                i.TRANSFER,
                self.source.address,
                self.destination.address,
                kind,
                copies,
                self.also_seen_by,
            )
            if self.arrivals:
                self.arrivals.add(asm, Indexed(kind, self.kinds), copies)
        elif copies == 1:
            self.one(kind, self.located(kind, piece))
        else:
            with asm.counting(asm.copy(copies)):
                self.one(kind, self.located(kind, piece))

    def located(self, kind: Operand, piece: Compiled | None) -> Operand | None:
        asm = self.asm
        if self.source.address and isinstance(piece, Slotted):
            with asm.when(slot := marks.marked_slot(self.frame, piece)):
                hint = "leave out `from`, or test `owner(piece)` first"
                asm.check(
                    cell_of(asm, slot, layout.ITS_PILE),
                    self.source.address,
                    self.source.address,
                    "this very piece is in another pile",
                    hint,
                )
        if not (row := self.source.row):
            return None
        asm.place(again := Target())
        tagged = piece.tagged if isinstance(piece, Slotted) else 0
        asm.emit(i.LOCATE, slot := asm.cell(), self.source.address, kind, tagged)
        if self.source.pile.is_lazy:
            with asm.when(asm.compute(i.LESS, slot, 0)):
                row.settle(asm, asm.subtract(0, slot), 0)
                asm.emit(i.JUMP, again)
        with asm.when(asm.compute(i.EQUAL, slot, 0)):
            asm.emit(i.FAIL, r.NOT_THERE, kind)
        return slot

    def _fresh_marks(self, kind: Operand) -> dict[str, Operand]:
        frame = replace(
            self.frame,
            scratch=frozenset(),
            bound={"this": Indexed(kind, self.kinds)},
            roll_seers=None,
            look_seers=None,
        )
        if (
            frame.me is None
            and self.destination.name
            and frame.game.declared[self.destination.name].is_personal
        ):
            row = cell_of(self.asm, self.destination.address, layout.ROW)
            frame = replace(frame, me=cell_of(self.asm, row, layout.ROW_OWNER))
        found: dict[str, Operand] = {}
        for mark in (it for it in self.destination.pile.marks if it not in self.source.pile.marks):
            written = frame.game.mark_starts[self.destination.name, mark]
            found[mark] = self.asm.cell()
            with frame.whole.compiling(written.at, written.tree):
                self.asm.emit(
                    i.MOVE, found[mark], marks.encoded(frame, mark, value(frame, written.tree))
                )
        return found

    def one(self, kind: Operand, slot: Operand | None) -> Compiled:
        """From this slot, if the source has them. Gives the piece where it now is."""
        asm = self.asm
        source, destination = self.source, self.destination
        kind = asm.copy(kind)
        fresh = self._fresh_marks(kind)
        lifted = asm.cell(self.frame.whole.memory_map.widest_slot)
        knowers = lifted.part(layout.KNOWN_BY)
        if slot is None or not self.frame.game.marks:
            asm.emit(i.CLEAR, lifted, lifted.size)
        if slot is None:
            asm.emit(i.MOVE, lifted.part(layout.KIND), kind)
            asm.emit(i.MOVE, knowers, self.also_seen_by or source.seers(self.frame))
        else:
            asm.emit(i.LIFT, lifted, slot, destination.address, self.informed, self.how)
        is_told = self.how != layout.WITH_ITS_BATCH
        asm.emit(
            i.TRANSFER,
            source.address,
            destination.address,
            kind,
            1,
            self.also_seen_by or (knowers if is_told else 0),
        )
        piece: Compiled = Indexed(kind, self.kinds)
        if destination.keeper:
            set_to(self.frame, destination.keeper, piece)
        if destination.row:
            for mark, cell in self.frame.whole.memory_map.marks.items():
                if mark in fresh or mark not in destination.pile.marks:
                    asm.emit(i.MOVE, lifted.part(cell), fresh.get(mark, 0))
            below = (
                0 if destination.is_bottom else asm.subtract(destination.row.size(asm), self.under)
            )
            asm.emit(i.DROP, lifted, destination.address, below)
            piece = (
                Slotted(kind, self.kinds, lifted.part(layout.SERIAL))
                if destination.keeps_names
                else piece
            )
        if self.count:
            asm.emit(i.ADD, self.count, self.count, 1)
        if self.arrivals:
            self.arrivals.add(asm, piece, 1)
        return piece

    def every_piece(self, keeps_order: bool = True) -> None:
        asm = self.asm
        source, destination = self.source, self.destination
        if self.is_plain:
            asm.emit(i.TRANSFER_ALL, source.address, destination.address)
            return
        has_order = keeps_order and source.pile.is_ordered and destination.pile.is_ordered
        self.begin_several(has_order)
        if source.row:
            if source.pile.is_ordered and not has_order:
                # They leave in sorted order, so that nobody learns how they lay.
                asm.emit(i.SHUFFLE, source.address, 0, source.row.size(asm))
            self.how = layout.WITH_ITS_BATCH if has_order else layout.BY_PLACE
            is_elsewhere = asm.compute(i.UNEQUAL, source.address, destination.address)
            with asm.when(is_elsewhere), asm.counting(source.row.size(asm)):
                top = source.row.slot(asm, asm.subtract(source.row.size(asm), 1))
                self.one(cell_of(asm, top, layout.KIND), top)
        else:
            pile = streams.of_pile(asm, "", source.address, self.kinds, None)
            pile.walk(lambda kind: self.transfer(index_of(kind), pile.copies(kind)))
        self.end_several()
        if has_order and source.pile.is_lazy and not destination.pile.is_lazy:
            assert destination.row
            assert self.count
            arrived = destination.row.slots(asm, self.count, 0 if destination.is_bottom else None)
            show_slots(self.frame, destination.row, arrived, destination.seers(self.frame))
