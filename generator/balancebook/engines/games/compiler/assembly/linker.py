"""Fill in what depends on the live cells, and give instructions and constants their places."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from balancebook.core import limits as core_limits
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import (
    ENTER,
    LIVE,
    RESTORE,
    SAVE,
    Assembler,
    ConstantTable,
    Emitted,
    Operand,
    Region,
    Target,
)
from balancebook.engines.games.compiler.assembly.liveness import Liveness, successors
from balancebook.engines.games.compiler.assembly.peephole import fused, with_short_jumps
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout


class ConstantPool:
    """Each different constant once."""

    def __init__(self, first: int) -> None:
        self.first = first
        self.values: list[int] = []
        self._addresses: dict[int | ConstantTable, int] = {}

    def address(self, constant: int | ConstantTable) -> int:
        if (found := self._addresses.get(constant)) is None:
            found = self._addresses[constant] = self.first + len(self.values)
            self.values.extend(
                constant.values if isinstance(constant, ConstantTable) else [constant]
            )
        return found


@dataclass
class Linked:
    code: list[Emitted]
    rows: list[tuple[int, ...]]
    places: dict[Target, int]
    constants: ConstantPool
    live_cells: dict[int, list[Region]]  # at each CHOOSE


def _numbered(code: list[Emitted | Target]) -> tuple[list[Emitted], dict[Target, int]]:
    found = list[Emitted]()
    places = dict[Target, int]()
    for it in code:
        if isinstance(it, Target):
            places[it] = len(found)
        else:
            found.append(it)
    return found, places


def _capacity(runs: Region) -> int:
    return (runs.size - layout.COUNTS) // 2


def _saved_or_restored(one: Emitted, runs: list[Region], cells: list[Region]) -> list[Emitted]:
    for_runs, for_cells = (i.PUSH_RUNS, i.PUSH) if one.op == SAVE else (i.POP_RUNS, i.POP)
    found = [Emitted(for_runs, (it, _capacity(it)), one.at, one.note) for it in runs]
    found += [Emitted(for_cells, (it, it.size), one.at, one.note) for it in cells]
    return found if one.op == SAVE else found[::-1]


def _live_list(runs: list[Region], cells: list[Region]) -> ConstantTable:
    pairs = [(it.address, it.size) for it in cells] + [(it.address, -_capacity(it)) for it in runs]
    return ConstantTable((len(pairs), *(n for pair in pairs for n in pair)))


def _finished(
    asm: Assembler, numbers: Sequence[Region], live_at: dict[int, list[Region]]
) -> Iterator[Emitted | Target]:
    """The code with its live cells filled in, and with pairs of instructions fused."""
    code, places = _numbered([*asm.code, *asm.asides])
    live = Liveness(code, places, asm.first_scratch)
    targets: dict[int, list[Target]] = {}
    for target, pc in places.items():
        targets.setdefault(pc, []).append(target)
    restores = {one.note: pc for pc, one in enumerate(code) if one.op == RESTORE}

    def is_only_read_next(pc: int, result: object) -> bool:
        later = successors(pc + 1, code[pc + 1], places)
        return isinstance(result, Region) and all(live.is_dead(it, result) for it in later)

    is_fused = False
    for pc, one in enumerate(code):
        yield from targets.get(pc, ())
        result = one.operands[0] if one.operands else None
        if is_fused:
            is_fused = False
        elif one.op in (SAVE, RESTORE):
            yield from _saved_or_restored(one, *live.runs_and_cells(restores[one.note], one.runs))
        elif one.op == ENTER:
            runs, cells = live.runs_and_cells(pc, one.runs)
            yield from (Emitted(i.EMPTY, (it,), one.at) for it in runs)
            yield from (Emitted(i.CLEAR, (it, it.size), one.at) for it in cells)
        elif one.operands and one.operands[-1] is LIVE:
            runs, cells = live.runs_and_cells(pc, one.runs)
            yield replace(one, operands=(*one.operands[:-1], _live_list(runs, [*numbers, *cells])))
        elif (
            one.op in (i.MOVE, i.LOAD)
            and isinstance(result, Region)
            and live.is_dead(pc + 1, result)
        ):
            continue
        else:
            if one.op == i.CHOOSE:
                begin = one.operands[3]
                assert isinstance(begin, Target)
                live_at[id(one)] = live.regions(places[begin])
            both = (
                fused(one, code[pc + 1]) if pc + 1 < len(code) and pc + 1 not in targets else None
            )
            if both and is_only_read_next(pc, result):
                one = both
                is_fused = True
            yield one


def _stack_size(code: list[Emitted]) -> int:
    frames = Counter[object]()
    for one in code:
        if one.op in (i.PUSH, i.PUSH_RUNS):
            region = one.operands[0]
            assert isinstance(region, Region)
            frames[one.note] += region.size + (one.op == i.PUSH_RUNS)
    return (1 + max(frames.values(), default=0)) * limits.NESTED_RULES


def link(asm: Assembler, numbers: Sequence[Region], landmarks: list[Target]) -> Linked:
    """`numbers` are the declared numbers and lists, which are part of every position."""
    live_at: dict[int, list[Region]] = {}
    code, places = _numbered(list(_finished(asm, numbers, live_at)))
    code = with_short_jumps(code, places, landmarks)
    constants = ConstantPool(asm.highest + _stack_size(code))
    core_limits.check(
        constants.first, limits.CELLS, "numbers in a position", "pass smaller pools to rules"
    )

    def address(operand: Operand | ConstantTable | Target) -> int:
        if isinstance(operand, Region):
            return operand.address
        return places[operand] if isinstance(operand, Target) else constants.address(operand)

    rows = [
        (one.op, *map(address, one.operands), *[0] * (i.OPERANDS - len(one.operands)))
        for one in code
    ]
    live_cells = {pc: live_at[id(one)] for pc, one in enumerate(code) if one.op == i.CHOOSE}
    return Linked(code, rows, places, constants, live_cells)
