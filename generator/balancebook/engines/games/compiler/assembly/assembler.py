"""Collect instructions, and hand out the cells and labels that they use."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from balancebook.core import limits as core_limits
from balancebook.core.errors import DesignError, Problem, refuse
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.catalogue import Inventory
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.location import Location


@dataclass(frozen=True, slots=True)
class Region:
    """One cell of memory, or several side by side."""

    address: int
    size: int = 1

    @property
    def end(self) -> int:
        return self.address + self.size

    def overlaps(self, other: "Region") -> bool:
        return self.address < other.end and other.address < self.end

    def part(self, offset: int, size: int = 1) -> "Region":
        return Region(self.address + offset, size)


@dataclass(frozen=True, slots=True)
class ConstantTable:
    """Constants that lie side by side."""

    values: tuple[int, ...]


class Target:
    """A place in the code."""


# An int is a constant.
Operand = Region | int
NOWHERE = Region(r.NOWHERE)
# The linker fills these in from what is live: a list of it, pushing and popping it around a call,
# and clearing it as a routine begins, so that no position holds what an earlier one left.
LIVE = ConstantTable((-1,))
SAVE = -1
RESTORE = -2
ENTER = -3


@dataclass(slots=True)
class Emitted:
    op: int
    operands: tuple[Operand | ConstantTable | Target, ...]
    at: Location
    note: Any = None
    runs: tuple[Region, ...] = ()  # those in use, where the linker needs to know

    @property
    def falls_through(self) -> bool:
        return self.op < 0 or i.TABLE[self.op].falls_through

    def with_roles(self) -> Iterator[tuple[i.OperandRole, Operand | ConstantTable | Target]]:
        return zip(i.TABLE[self.op].roles if self.op >= 0 else (), self.operands, strict=True)


FOLDED: dict[int, Callable[[int, int], int]] = {
    i.ADD: operator.add,
    i.SUBTRACT: operator.sub,
    i.MULTIPLY: operator.mul,
    i.DIVIDE: operator.floordiv,
    i.REMAINDER: operator.mod,
    i.MIN: min,
    i.MAX: max,
    i.GCD: math.gcd,
    i.LESS: operator.lt,
    i.AT_MOST: operator.le,
    i.EQUAL: operator.eq,
    i.UNEQUAL: operator.ne,
}
_COMPARISONS = (i.LESS, i.AT_MOST, i.EQUAL, i.UNEQUAL)
_NEUTRAL = {i.ADD: 0, i.SUBTRACT: 0, i.MULTIPLY: 1, i.DIVIDE: 1}
BUILT_IN_FAULTS = [
    ("", ""),
    ("a number grows too large: the limit is 2^53", "hold it down with `min`"),
    (
        f"{limits.STATEMENTS:,} statements have run with no choice",
        "see that the loop has a way to `stop` or `end`",
    ),
    (
        f"one game takes too much work: the limit is {limits.OPERATIONS_IN_A_GAME:,} operations",
        "loop over smaller pools, or lower `move_cap`",
    ),
    (
        f"rules are nested {limits.NESTED_RULES} deep",
        "see that a rule, an effect or a `when` does not set itself off for ever",
    ),
    (
        f"a choice has too many options: the limit is {limits.OPTIONS:,}",
        "use a smaller range, or choose one piece at a time",
    ),
    ("a pool holds more different things than the \0 that it has room for", "keep it in a pile"),
    ("the pile has no `\0` to move", "test for it first, as in `if 'Name' in PILE:`"),
    ("the pile is full: \0", "raise its `most`, or test its `size` first"),
]


_TAKE_APART = "work parts of it out in scratch names"


class TooLarge(Exception):
    """Compiling stops at once. It is no DesignError, so nothing on the way out records it and goes on."""

    def __init__(self, problems: list[Problem]) -> None:
        self.problems = problems


def fits(number: int) -> int:
    if abs(number) >= limits.NUMBER:
        raise refuse(
            "a number is too large or too fine for a game: the limit is 2^53",
            "round it, or scale it down",
        )
    return number


class Assembler:
    def __init__(self, catalogue: Inventory, first_scratch: int, at: Location) -> None:
        self.catalogue = catalogue
        self.at = at
        self.first_scratch = self.top = self.highest = first_scratch
        self.code: list[Emitted | Target] = []
        self.asides: list[Emitted | Target] = []
        self.faults: dict[tuple[Problem, ...], int] = {
            (Problem(*it),): n for n, it in enumerate(BUILT_IN_FAULTS)
        }
        self.emitted = self.steps = 0
        self.is_approximate = False
        self.runs: tuple[Region, ...] = ()  # the regions of runs that are in use
        # For each pile's name: what each kind adds to each of its running sums.
        self.tallies: dict[str, list[tuple[int, ...]]] = {}
        self.adds_tallies = True

    def cell(self, size: int = 1) -> Region:
        self.top += size
        self.highest = max(self.highest, self.top)
        core_limits.check(self.top, limits.CELLS, "numbers in a position", "use smaller pools")
        return Region(self.top - size, size)

    @contextmanager
    def scope(self, at: Location | None = None) -> Iterator[None]:
        """Cells that are handed out inside are free again afterward."""
        before = self.top, self.at, self.runs
        if at:
            self.at = at
            self.steps = 0
        try:
            yield
        finally:
            self.top, self.at, self.runs = before

    @contextmanager
    def rehearsal(self, is_counted: bool = True) -> Iterator[None]:
        """Compile something only to see what it gives. One that seeks a quicker way counts toward no limit."""
        before = self.code, self.asides
        counts = self.emitted, self.steps
        self.code = []
        self.asides = []
        try:
            with self.scope():
                yield
        finally:
            self.code, self.asides = before
            if not is_counted:
                self.emitted, self.steps = counts

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Code that is only ever jumped to. It goes after the rest."""
        before = self.code
        self.code = self.asides
        try:
            with self.scope():
                yield
        finally:
            self.code = before

    def _count(self) -> None:
        self.emitted += 1
        if self.emitted > limits.INSTRUCTIONS:
            message = f"the rules are too large: the limit is {limits.INSTRUCTIONS:,} instructions"
            raise TooLarge([self.at.problem(message, _TAKE_APART)])

    def step(self) -> None:
        """Count work that may emit nothing. Functions that call others twice double it each time."""
        self._count()
        self.steps += 1
        if self.steps > limits.STEPS_IN_A_STATEMENT:
            raise self.too_intricate()

    def too_intricate(self) -> "TooLarge":
        message = "the expression is too long, once its functions are written out"
        return TooLarge([self.at.problem(message, _TAKE_APART)])

    def emit(self, op: int, *operands: Operand | ConstantTable | Target, note: Any = None) -> None:
        self._count()
        self.code.append(Emitted(op, operands, self.at, note, self.runs))

    def place(self, label: Target) -> None:
        self.code.append(label)

    def copy(self, value: Operand) -> Region:
        self.emit(i.MOVE, cell := self.cell(), value)
        return cell

    def compute(self, op: int, left: Operand, right: Operand) -> Operand:
        if isinstance(left, int) and isinstance(right, int) and op in FOLDED:
            return fits(int(FOLDED[op](left, right)))
        if right == _NEUTRAL.get(op):
            return left
        if left == _NEUTRAL.get(op) and op in (i.ADD, i.MULTIPLY):
            return right
        if op == i.UNEQUAL and right == 0 and self._has_just_compared(left):
            return left
        self.emit(op, cell := self.cell(), left, right)
        return cell

    def _has_just_compared(self, result: Operand) -> bool:
        last = self.code[-1] if self.code else None
        return isinstance(last, Emitted) and last.op in _COMPARISONS and last.operands[0] == result

    def add(self, left: Operand, right: Operand) -> Operand:
        return self.compute(i.ADD, left, right)

    def subtract(self, left: Operand, right: Operand) -> Operand:
        return self.compute(i.SUBTRACT, left, right)

    def multiply(self, left: Operand, right: Operand) -> Operand:
        return self.compute(i.MULTIPLY, left, right)

    def load(self, block: Region | ConstantTable, index: Operand) -> Operand:
        """The index must be within the block."""
        if isinstance(block, ConstantTable):
            if isinstance(index, int) or len(set(block.values)) < 2:
                return block.values[index if isinstance(index, int) else 0] if block.values else 0
            if block.values == tuple(range(len(block.values))):
                return index
        self.emit(i.LOAD, cell := self.cell(), block, index)
        return cell

    def jump_unless(self, condition: Operand, label: Target) -> None:
        if isinstance(condition, Region):
            self.emit(i.JUMP_IF_EQUAL, label, condition, 0)
        elif not condition:
            self.emit(i.JUMP, label)

    @contextmanager
    def when(self, condition: Operand) -> Iterator[None]:
        self.jump_unless(condition, after := Target())
        yield
        self.place(after)

    @contextmanager
    def counting(self, limit: Operand) -> Iterator[Region]:
        """A loop from 0 to just below the limit."""
        index = self.copy(-1)
        again = Target()
        done = Target()
        self.place(again)
        self.emit(i.COUNT_UP, index, limit, done, body := Target())
        self.place(body)
        yield index
        self.emit(i.JUMP, again)
        self.place(done)

    def fault(self, problems: Iterable[Problem]) -> int:
        return self.faults.setdefault(tuple(problems), len(self.faults))

    def fail(self, error: DesignError, detail: Operand = 0) -> None:
        """Stop with this error, if play gets here."""
        self.emit(i.FAIL, self.fault(error.problems), detail)

    def check(self, value: Operand, low: Operand, high: Operand, message: str, hint: str) -> None:
        if (
            isinstance(value, int)
            and isinstance(low, int)
            and isinstance(high, int)
            and low <= value <= high
        ):
            return
        self.emit(i.CHECK, value, low, high, self.fault([Problem(message, hint)]))
