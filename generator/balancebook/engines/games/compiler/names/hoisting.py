"""Work out once what is the same for every option, in a `where` or a strategy's rating.

This is loop-invariant code motion, done lazily: a part is worked out when it is first wanted. So one
that is guarded by a test, or that no option reaches, can meet no new fault.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from balancebook.engines.games.compiler.assembly.assembler import Assembler, Emitted, Region, Target
from balancebook.engines.games.compiler.singles.values import Compiled, Ratio
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout

_MOST_PARTS = 16
_SHORTEST_PART = 5  # instructions; fewer cost no more than looking the result up
_NOT_YET = layout.NO_OPTION


class Invariants:
    def __init__(self, asm: Assembler) -> None:
        self._asm = asm
        self._code = asm.code
        self._room = asm.cell(_MOST_PARTS)
        self.cells: list[Region] = []
        self.regions: list[Region] = []

    def filled_once(self, fill: Callable[[], Region]) -> Region:
        """For work whose result is a whole region."""
        asm = self._asm
        if asm.code is not self._code or len(self.cells) == _MOST_PARTS:
            return fill()
        self.cells.append(is_filled := self._room.part(len(self.cells)))
        asm.emit(i.JUMP_IF_UNEQUAL, done := Target(), is_filled, _NOT_YET)
        self.regions.append(found := fill())
        asm.emit(i.MOVE, is_filled, 0)
        asm.place(done)
        return found

    def once(self, compile_part: Callable[[], Compiled]) -> Compiled:
        asm = self._asm
        if asm.code is not self._code or len(self.cells) == _MOST_PARTS:
            return compile_part()
        start = len(asm.code)
        found = compile_part()
        is_costly = len(asm.code) - start >= _SHORTEST_PART or any(map(_walks, asm.code[start:]))
        if not is_costly or not isinstance(found, Ratio) or not isinstance(found.bottom, int):
            return found
        if not isinstance(found.top, Region):
            return found
        self.cells.append(kept := self._room.part(len(self.cells)))
        done = Target()
        asm.code.insert(start, Emitted(i.JUMP_IF_UNEQUAL, (done, kept, _NOT_YET), asm.at))
        asm.emit(i.MOVE, kept, found.top)
        asm.place(done)
        return replace(found, top=kept)


def _walks(one: Emitted | Target) -> bool:
    return isinstance(one, Emitted) and one.op == i.SUM and not one.operands[-1]


@contextmanager
def invariants(asm: Assembler) -> Iterator[Invariants]:
    """The loop is emitted inside."""
    found = Invariants(asm)
    start = len(asm.code)
    yield found
    asm.code[start:start] = [Emitted(i.MOVE, (it, _NOT_YET), asm.at) for it in found.cells]
    # Clearing none of its cells tells the linker that a region is not live before the loop.
    asm.code[start:start] = [Emitted(i.CLEAR, (it, 0), asm.at) for it in found.regions]
