"""Number the options of a choice between pieces that have slots.

The pieces are listed beside the options. An option is its piece's place in that list times GROUP_STEP,
plus the piece's index in its sort, which gives its label. Those that are alike share a number.
"""

from collections.abc import Callable
from dataclasses import dataclass

from balancebook.engines.games.compiler.assembly.assembler import Assembler, Operand
from balancebook.engines.games.compiler.names import marks
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.streams import Runs
from balancebook.engines.games.compiler.singles.sorts import Sort
from balancebook.engines.games.compiler.singles.values import Compiled, Stream
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout


@dataclass(frozen=True)
class ListedSort(Sort):
    pieces: Runs | None = None

    def decode(self, asm: Assembler, code: Operand) -> Compiled:
        assert self.pieces
        return self.pieces.stream(asm).item(asm.compute(i.DIVIDE, code, layout.GROUP_STEP))


class PieceList:
    """The first piece of each likeness."""

    def __init__(self, frame: Frame, sort: Sort, capacity: int) -> None:
        asm = frame.asm
        self._frame = frame
        self._keys = Runs.allocated(asm, Sort(), capacity, True)
        self._pieces = Runs.allocated(asm, Sort(sort.entries, is_slotted=True), capacity, True)
        self._keys.clear(asm)
        self._pieces.clear(asm)
        self.sort = ListedSort(sort.entries, pieces=self._pieces)

    def _key(self, piece: Compiled, index: Operand) -> Operand:
        """Marked pieces are alike if they are in one pile, and their kinds and marks are the same."""
        asm = self._frame.asm
        key = asm.copy(asm.subtract(-1, index))
        with asm.when(slot := marks.marked_slot(self._frame, piece)):
            asm.emit(i.FIRST_ALIKE, key, slot)
        return key

    def option_for(
        self, piece: Compiled, if_new: Callable[[Operand], None] = lambda option: None
    ) -> Operand:
        asm = self._frame.asm
        keys = self._keys
        index = Sort(self.sort.entries).encode(asm, piece)
        key = self._key(piece, index)
        asm.emit(i.FIND, place := asm.cell(), keys.codes, keys.run_count, key)
        option = asm.add(asm.multiply(place, layout.GROUP_STEP), index)
        with asm.when(asm.compute(i.EQUAL, place, keys.run_count)):
            asm.emit(i.APPEND, keys.block, keys.capacity, key, 1)
            self._pieces.add(asm, piece, 1)
            if_new(option)
        return option

    def counted(self, pool: Stream) -> Runs:
        """How many there are of each likeness."""
        asm = self._frame.asm
        found = Runs.allocated(asm, Sort(), pool.capacity, False)
        found.clear(asm)
        streams.each(
            asm,
            pool,
            lambda it, copies: asm.emit(
                i.INSERT, found.block, found.capacity, self.option_for(it), copies
            ),
        )
        return Runs(found.block, self.sort, is_list=False)

    def members(self, pool: Stream, group: Runs) -> Runs:
        """The first so many of each likeness, as the group says. It uses the group up."""
        asm = self._frame.asm
        found = Runs.allocated(asm, self._pieces.sort, pool.capacity, False)
        found.clear(asm)

        def take(piece: Compiled, copies: Operand) -> None:
            run = asm.compute(i.DIVIDE, self.option_for(piece), layout.GROUP_STEP)
            with asm.when(
                taken := asm.compute(i.MIN, wanted := asm.load(group.counts, run), copies)
            ):
                asm.emit(i.PUT, group.counts, run, asm.subtract(wanted, taken))
                found.add(asm, piece, taken)

        streams.each(asm, pool, take)
        return found
