"""Run a short stretch of code while compiling, for each value of one cell."""

from collections.abc import Sequence

from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import (
    FOLDED,
    ConstantTable,
    Emitted,
    Region,
    Target,
)
from balancebook.engines.games.program import instructions as i

Cases = Sequence[int]
_TESTS = {i.JUMP_IF_EQUAL: i.EQUAL, i.JUMP_IF_UNEQUAL: i.UNEQUAL}


class _NotFixed(Exception):
    """The result depends on play, or the code may meet a fault."""


class _Folder:
    def __init__(self, given: dict[Region, Cases], cases: int) -> None:
        self.cells = dict(given)
        self.cases = cases
        self.running = list(range(cases))
        self.waiting: dict[Target, list[int]] = {}

    def read(self, operand: object) -> Cases:
        """For each case that is running."""
        if isinstance(operand, int):
            return [operand] * len(self.running)
        if not isinstance(operand, Region) or operand not in self.cells:
            raise _NotFixed
        held = self.cells[operand]
        return held if len(self.running) == self.cases else [held[it] for it in self.running]

    def write(self, operand: object, results: Cases) -> None:
        assert isinstance(operand, Region)
        if results and max(max(results), -min(results)) >= limits.NUMBER:
            raise _NotFixed
        if len(self.running) < self.cases:
            merged = list(self.cells.get(operand, [0] * self.cases))
            for case, result in zip(self.running, results, strict=True):
                merged[case] = result
            results = merged
        self.cells[operand] = results

    def calculated(self, op: int, left: object, right: object) -> Cases:
        if op in (i.DIVIDE, i.REMAINDER) and 0 in self.read(right):
            raise _NotFixed
        return list(map(int, map(FOLDED[op], self.read(left), self.read(right))))

    def jump(self, target: object, tests: Cases) -> None:
        assert isinstance(target, Target)
        pairs = list(zip(self.running, tests, strict=True))
        self.waiting.setdefault(target, []).extend(case for case, holds in pairs if holds)
        self.running = [case for case, holds in pairs if not holds]

    def step(self, one: Emitted) -> None:
        a, b, c, *_ = (*one.operands, 0, 0, 0)
        if one.op == i.MOVE:
            self.write(a, self.read(b))
        elif one.op in FOLDED:
            self.write(a, self.calculated(one.op, b, c))
        elif one.op == i.LOAD and isinstance(b, ConstantTable):
            self.write(a, [b.values[it] for it in self.read(c)])
        elif one.op == i.JUMP:
            self.jump(a, self.read(1))
        elif one.op in _TESTS:
            self.jump(a, self.calculated(_TESTS[one.op], b, c))
        elif one.op != i.FAIL or any(self.read(a)):
            raise _NotFixed


def folded(
    code: Sequence[Emitted | Target], given: dict[Region, Cases], result: Region
) -> tuple[int, ...] | None:
    """What the code leaves in `result` in each case, if it reads only what is given and cannot fail."""
    folder = _Folder(given, len(next(iter(given.values()))))
    try:
        for it in code:
            if isinstance(it, Emitted):
                folder.step(it)
            elif it in folder.waiting:
                folder.running = sorted(folder.running + folder.waiting.pop(it))
    except _NotFixed:
        return None
    # A case that still waits has jumped backward.
    return None if folder.waiting else tuple(folder.cells[result])
