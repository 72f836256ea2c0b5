"""Find which scratch cells are still to be read at each instruction, by backward data flow."""

from collections.abc import Iterable, Iterator

from balancebook.engines.games.compiler.assembly.assembler import Emitted, Region, Target
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout


def successors(pc: int, one: Emitted, places: dict[Target, int]) -> list[int]:
    if one.op == i.FAIL and isinstance(one.operands[0], int) and one.operands[0]:
        return []
    found = []
    jumps = 0
    for role, operand in one.with_roles():
        if role == i.OperandRole.JUMP:
            assert isinstance(operand, Target)
            found.append(places[operand])
        elif role == i.OperandRole.JUMPS:
            assert isinstance(operand, int)
            jumps = operand
    return [*found, *range(pc + 1, pc + 1 + jumps + one.falls_through)]


class Liveness:
    """A set of cells is an int, with a bit for each stretch that is used as one."""

    def __init__(self, code: list[Emitted], places: dict[Target, int], first_scratch: int) -> None:
        regions = {
            it
            for one in code
            for it in one.operands
            if isinstance(it, Region) and it.address >= first_scratch
        }
        self._edges = sorted({edge for it in regions for edge in (it.address, it.end)})
        bits = {edge: 1 << n for n, edge in enumerate(self._edges)}
        self._masks = {it: bits[it.end] - bits[it.address] for it in regions}
        steps = []
        for pc, one in enumerate(code):
            written = read = 0
            for role, operand in one.with_roles():
                mask = self._masks.get(operand, 0) if isinstance(operand, Region) else 0
                if role == i.OperandRole.WRITE:
                    written |= mask
                else:
                    read |= mask
            steps.append((pc, read, ~written, successors(pc, one, places)))
        self._before = before = [0] * (len(code) + 1)
        is_changing = True
        while is_changing:
            is_changing = False
            for pc, read, kept, later in reversed(steps):
                live = 0
                for successor in later:
                    live |= before[successor]
                if (live := live & kept | read) != before[pc]:
                    before[pc] = live
                    is_changing = True

    def is_dead(self, pc: int, region: Region) -> bool:
        """Whether it is scratch, and nothing reads it from this instruction on."""
        return region in self._masks and not self._before[pc] & self._masks[region]

    def regions(self, pc: int) -> list[Region]:
        digits = enumerate(reversed(f"{self._before[pc]:b}"))
        stretches = (self._edges[bit : bit + 2] for bit, digit in digits if digit == "1")
        return joined(Region(start, end - start) for start, end in stretches)

    def runs_and_cells(self, pc: int, runs: Iterable[Region]) -> tuple[list[Region], list[Region]]:
        """Those of the runs whose contents are live, and the other live regions."""
        cells = self.regions(pc)
        found = []
        for region in runs:
            contents = region.part(layout.COUNTS, region.size - layout.COUNTS)
            if any(it.overlaps(contents) for it in cells):
                found.append(region)
                cells = [part for it in cells for part in _outside(it, region)]
        return found, cells


def joined(regions: Iterable[Region]) -> list[Region]:
    """They ascend. Neighbours become one."""
    found: list[Region] = []
    for it in regions:
        start = found.pop().address if found and found[-1].end == it.address else it.address
        found.append(Region(start, it.end - start))
    return found


def _outside(region: Region, hole: Region) -> Iterator[Region]:
    for start, end in (
        (region.address, min(region.end, hole.address)),
        (max(region.address, hole.end), region.end),
    ):
        if start < end:
            yield Region(start, end - start)
