"""Find the live cells, and give instructions and constants their places."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from balancebook.core import limits as core_limits
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import (
    LIVE,
    RESTORE,
    SAVE,
    Assembler,
    Constants,
    Emitted,
    Operand,
    Region,
    Target,
)
from balancebook.engines.games.compiler.assembly.peephole import LOOP_HEADS, with_short_jumps
from balancebook.engines.games.program import instructions as i

# These write all of their first operand, and do not read it.
_WRITERS = {
    *range(i.MOVE, i.JUMP),
    i.LOAD,
    i.CLEAR,
    i.FIND,
    i.FIND_OPTION,
    i.ROLL,
    i.DRAW,
    i.CHOOSE,
    i.POP,
}
_DEAD_ENDS = {i.DECIDE, i.RETURN, i.HALT}
_OPPOSITE_JUMPS = {
    i.LESS: (i.JUMP_IF_AT_MOST, -1),
    i.AT_MOST: (i.JUMP_IF_LESS, -1),
    i.EQUAL: (i.JUMP_IF_UNEQUAL, 1),
    i.UNEQUAL: (i.JUMP_IF_EQUAL, 1),
}


class _Liveness:
    """Backward data flow. A set of cells is an int, with a bit for each stretch that is used as one."""

    def __init__(self, code: list[Emitted], places: dict[Target, int], first_scratch: int) -> None:
        cells = {
            it
            for one in code
            for it in one.operands
            if isinstance(it, Region) and it.address >= first_scratch
        }
        self.edges = sorted({edge for it in cells for edge in (it.address, it.address + it.size)})
        bits = {edge: 1 << n for n, edge in enumerate(self.edges)}
        self.masks = {it: bits[it.address + it.size] - bits[it.address] for it in cells}
        steps = []
        for pc, one in enumerate(code):
            masks = [self.masks.get(it, 0) for it in one.operands if isinstance(it, Region)]
            written = masks.pop(0) if one.op in _WRITERS else 0
            read = 0
            if one.op == i.NEXT_KIND:
                written = masks.pop()
            for mask in masks:
                read |= mask
            steps.append((pc, read, ~written, _successors(pc, one, places)))
        self.before = before = [0] * (len(code) + 1)
        is_changing = True
        while is_changing:
            is_changing = False
            for pc, read, kept, successors in reversed(steps):
                live = 0
                for successor in successors:
                    live |= before[successor]
                if (live := live & kept | read) != before[pc]:
                    before[pc] = live
                    is_changing = True

    def has(self, pc: int, cell: Region) -> bool:
        return bool(self.before[pc] & self.masks.get(cell, 0))

    def is_wasted(self, pc: int, one: Emitted) -> bool:
        """Whether it writes a scratch cell that nothing goes on to read."""
        result = one.operands[0]
        return isinstance(result, Region) and result in self.masks and not self.has(pc + 1, result)

    def blocks(self, pc: int) -> list[Region]:
        found: list[Region] = []
        for bit, digit in enumerate(reversed(f"{self.before[pc]:b}")):
            if digit == "1":
                start, end = self.edges[bit : bit + 2]
                if found and found[-1].address + found[-1].size == start:
                    start = found.pop().address
                found.append(Region(start, end - start))
        return found


def _successors(pc: int, one: Emitted, places: dict[Target, int]) -> list[int]:
    if one.op in (i.BRANCH, i.CHOOSE):
        jumps = one.operands[-1]
        assert isinstance(jumps, int)
        return list(range(pc + 1, pc + 1 + jumps + (one.op == i.CHOOSE)))
    if one.op in _DEAD_ENDS or (one.op == i.FAIL and isinstance(one.operands[0], int)):
        return []
    targets = [places[it] for it in one.operands if isinstance(it, Target) and one.op != i.CALL]
    return targets if one.op in (i.JUMP, *LOOP_HEADS) else [pc + 1, *targets]


def _numbered(code: list[Emitted | Target]) -> tuple[list[Emitted], dict[Target, int]]:
    found = list[Emitted]()
    places = dict[Target, int]()
    for it in code:
        if isinstance(it, Target):
            places[it] = len(found)
        else:
            found.append(it)
    return found, places


def _fused(one: Emitted, then: Emitted) -> Emitted | None:
    """One instruction for two, if the second is the only reader of the first's result."""
    result = one.operands[0] if one.op in _WRITERS and one.op <= i.LOAD else None
    if (
        one.op in _OPPOSITE_JUMPS
        and then.op == i.JUMP_IF_EQUAL
        and then.operands[1:] == (result, 0)
    ):
        op, order = _OPPOSITE_JUMPS[one.op]
        return Emitted(op, (then.operands[0], *one.operands[1:][::order]), one.at)
    if result and then.op == i.MOVE and then.operands[1] == result:
        return Emitted(one.op, (then.operands[0], *one.operands[1:]), one.at)
    return None


@dataclass
class Linked:
    code: list[Emitted]
    rows: list[tuple[int, ...]]
    places: dict[Target, int]
    constants: list[int]
    first_constant: int
    live_cells: dict[int, list[Region]]  # at each CHOOSE


def _finished(
    asm: Assembler, declared: Region, live_at: dict[int, list[Region]]
) -> Iterator[Emitted | Target]:
    """The code with its live cells filled in, and with pairs of instructions fused."""
    code, places = _numbered([*asm.code, *asm.asides])
    live = _Liveness(code, places, asm.first_scratch)
    labels: dict[int, list[Target]] = {}
    for label, pc in places.items():
        labels.setdefault(pc, []).append(label)
    restores = {one.note: pc for pc, one in enumerate(code) if one.op == RESTORE}
    is_fused = False
    for pc, one in enumerate(code):
        yield from labels.get(pc, ())
        if is_fused:
            is_fused = False
        elif one.op in (SAVE, RESTORE):
            saved = live.blocks(restores[one.note])
            for block in saved if one.op == SAVE else saved[::-1]:
                yield Emitted(
                    i.PUSH if one.op == SAVE else i.POP, (block, block.size), one.at, one.note
                )
        elif one.operands and one.operands[-1] is LIVE:
            blocks = [declared, *live.blocks(pc)]
            table = Constants((len(blocks), *(n for it in blocks for n in (it.address, it.size))))
            yield Emitted(one.op, (*one.operands[:-1], table), one.at)
        elif one.op in (i.MOVE, i.LOAD) and live.is_wasted(pc, one):
            continue
        else:
            if one.op == i.CHOOSE:
                begin = one.operands[3]
                assert isinstance(begin, Target)
                live_at[id(one)] = live.blocks(places[begin])
            if pc + 1 < len(code) and pc + 1 not in labels and (fused := _fused(one, code[pc + 1])):
                result = one.operands[0]
                assert isinstance(result, Region)
                later = _successors(pc + 1, code[pc + 1], places)
                is_fused = result in live.masks and not any(live.has(it, result) for it in later)
                one = fused if is_fused else one
            yield one


def link(asm: Assembler, declared: Region, landmarks: list[Target]) -> Linked:
    live_at: dict[int, list[Region]] = {}
    code, places = _numbered(list(_finished(asm, declared, live_at)))
    code = with_short_jumps(code, places, landmarks)
    frames = Counter[object]()
    for one in code:
        if one.op == i.PUSH:
            size = one.operands[1]
            assert isinstance(size, int)
            frames[one.note] += size
    first_constant = asm.highest + (1 + max(frames.values(), default=0)) * limits.NESTED_RULES
    core_limits.check(
        first_constant, limits.CELLS, "numbers in a position", "pass smaller pools to rules"
    )
    constants: list[int] = []
    addresses: dict[int | Constants, int] = {}

    def address(operand: Operand | Constants | Target) -> int:
        if isinstance(operand, Region):
            return operand.address
        if isinstance(operand, Target):
            return places[operand]
        if (found := addresses.get(operand)) is None:
            found = addresses[operand] = first_constant + len(constants)
            constants.extend(operand.values if isinstance(operand, Constants) else [operand])
        return found

    rows = [(one.op, *map(address, one.operands), *[0] * (5 - len(one.operands))) for one in code]
    live_cells = {pc: live_at[id(one)] for pc, one in enumerate(code) if one.op == i.CHOOSE}
    return Linked(code, rows, places, constants, first_constant, live_cells)
