"""Write the lines of an LLVM function over a machine's memory."""

from itertools import count

from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import Program

# An int is a constant, and text names an LLVM value.
IrValue = int | str


class IrBuilder:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.lines: list[str] = []
        self.exits: list[str] = []
        self.labelled: set[int] = set()
        self.pc = 0
        self.uncounted = 0  # instructions in this block before the present one
        self._names = count()
        self._exit_of: dict[int, str] = {}

    def name(self) -> str:
        return f"%v{next(self._names)}"

    def value(self, text: str) -> str:
        self.lines.append(f"{(name := self.name())} = {text}")
        return name

    def calculate(self, operation: str, left: IrValue, right: IrValue) -> str:
        return self.value(f"{operation} i64 {left}, {right}")

    def add(self, left: IrValue, right: IrValue) -> IrValue:
        if isinstance(left, int) and isinstance(right, int):
            return left + right
        return self.calculate("add", left, right)

    def test(self, comparison: str, left: IrValue, right: IrValue) -> str:
        return self.calculate(f"icmp {comparison}", left, right)

    def select(self, test: str, then: IrValue, otherwise: IrValue) -> str:
        return self.value(f"select i1 {test}, i64 {then}, i64 {otherwise}")

    def lowest_bit(self, bits: IrValue) -> str:
        return self.value(f"call i64 @llvm.cttz.i64(i64 {bits}, i1 true)")

    def cell(self, address: IrValue) -> str:
        return self.value(f"getelementptr inbounds i64, ptr %m, i64 {address}")

    def read(self, address: IrValue) -> IrValue:
        if isinstance(address, int) and address >= self.program.first_constant:
            if address < len(self.program.memory):
                return self.program.memory[address]
        return self.value(f"load i64, ptr {self.cell(address)}")

    def write(self, address: IrValue, term: IrValue) -> None:
        self.lines.append(f"store i64 {term}, ptr {self.cell(address)}")

    def increase(self, address: int, by: IrValue) -> None:
        self.write(address, self.add(self.read(address), by))

    def work(self, more: IrValue = 0) -> IrValue:
        return self.add(self.value("load i64, ptr %work"), more)

    def count_work(self, more: IrValue) -> None:
        self.lines.append(f"store i64 {self.work(more)}, ptr %work")

    def start(self, label: str) -> None:
        self.lines.append(f"{label.removeprefix('%')}:")

    def label(self, pc: int) -> str:
        self.labelled.add(pc)
        return f"%at{pc}"

    def exit(self) -> str:
        """A block that leaves at the present instruction, of which nothing must have been done."""
        if self.pc not in self._exit_of:
            lines, self.lines = self.lines, self.exits
            self.start(self._exit_of.setdefault(self.pc, self.name()))
            self.write(r.WORK, self.work(self.uncounted))
            self.lines.append(f"ret i64 {self.pc}")
            self.lines = lines
        return self._exit_of[self.pc]

    def leave_if(self, test: str) -> None:
        onward = self.name()
        self.lines.append(f"br i1 {test}, label {self.exit()}, label {onward}, !prof !0")
        self.start(onward)

    def jump(self, label: str) -> None:
        self.lines.append(f"br label {label}")

    def branch(self, test: str, then: str, otherwise: str) -> None:
        self.lines.append(f"br i1 {test}, label {then}, label {otherwise}")

    def search(self, first: IrValue, end: IrValue, step: int, offset: int, wanted: IrValue) -> str:
        """The first address, going by steps, that has what is wanted `offset` cells on. Failing that, the end."""
        before, loop, look, done, address, following = (self.name() for _ in range(6))
        self.jump(before)
        self.start(before)
        self.jump(loop)
        self.start(loop)
        self.lines.append(f"{address} = phi i64 [{first}, {before}], [{following}, {look}]")
        self.branch(self.test("slt", address, end), look, done)
        self.start(look)
        self.lines.append(f"{following} = add i64 {address}, {step}")
        self.branch(self.test("eq", self.read(self.add(address, offset)), wanted), done, loop)
        self.start(done)
        return address

    def end_block(self) -> None:
        """Count this instruction and those before it, since a jump is to follow."""
        self.count_work(self.uncounted + 1)
