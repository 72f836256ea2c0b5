"""Translate instructions that have run into one LLVM function, as text.

The function keeps everything in the machine's memory, and counts work as the interpreter does. At an
instruction that it has no code for, or that might fail or write to the log, it *leaves*: it returns
that instruction's number, and the interpreter does it. So results never depend on what was translated.
"""

from collections.abc import Callable, Collection

from balancebook.engines.games import limits
from balancebook.engines.games.machine import bulk, rows
from balancebook.engines.games.machine.control import Instruction
from balancebook.engines.games.machine.ir_builder import IrBuilder, IrValue
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import Program
from balancebook.engines.jit import rng

FUNCTION = "play"
_LONGEST_UNROLLED = 3  # longer copies count as more than one operation
_MOST_PILES_UNROLLED = 4
_COMPARISONS = {i.LESS: "slt", i.AT_MOST: "sle", i.EQUAL: "eq", i.UNEQUAL: "ne"}
_TESTS = {
    i.JUMP_IF_LESS: "slt",
    i.JUMP_IF_AT_MOST: "sle",
    i.JUMP_IF_EQUAL: "eq",
    i.JUMP_IF_UNEQUAL: "ne",
}
_DECLARATIONS = """
declare i64 @llvm.cttz.i64(i64, i1)
declare {i64, i1} @llvm.smul.with.overflow.i64(i64, i64)
!0 = !{!"branch_weights", i32 1, i32 2000}
"""


class _Translator(IrBuilder):
    """Each method writes one sort of instruction, from the addresses of its operands."""

    def __init__(self, program: Program, code_address: int, bulk_address: int) -> None:
        super().__init__(program)
        self._code_address = code_address
        self._bulk_address = bulk_address
        self._kinds = len(program.kinds)
        self._options = len(program.memory)

    def instruction(self, op: int, a: int, b: int, c: int, d: int, e: int) -> None:
        own: dict[int, Callable[[], None]] = {
            i.MOVE: lambda: self.write(a, self.read(b)),
            i.ADD: lambda: self.store(a, self.calculate("add", self.read(b), self.read(c))),
            i.SUBTRACT: lambda: self.store(a, self.calculate("sub", self.read(b), self.read(c))),
            i.MULTIPLY: lambda: self.multiply(a, b, c),
            i.DIVIDE: lambda: self.write(a, self.divided(b, c)[0]),
            i.REMAINDER: lambda: self.write(a, self.divided(b, c)[1]),
            i.MIN: lambda: self.extreme("slt", a, b, c),
            i.MAX: lambda: self.extreme("sgt", a, b, c),
            **dict.fromkeys(_COMPARISONS, lambda: self.compare(_COMPARISONS[op], a, b, c)),
            **dict.fromkeys(_TESTS, lambda: self.jump_if(_TESTS[op], a, b, c)),
            i.JUMP: lambda: self.go_to(a),
            i.BRANCH: lambda: self.take_jump(a, b),
            i.LOOP: lambda: self.loop(a, b),
            i.COUNT_UP: lambda: self.count_up(a, b, c, d),
            i.CHECK: lambda: self.check(a, b, c),
            i.FAIL: lambda: self.leave_unless_zero(a),
            i.LOAD: lambda: self.write(a, self.read(self.add(b, self.read(c)))),
            i.PUT: lambda: self.write(self.add(a, self.read(b)), self.read(c)),
            i.SET: lambda: self.set(a, b, c),
            i.CLEAR: lambda: self.clear(a, b),
            i.FIND: lambda: self.find(a, b, self.read(c), d),
            i.FIND_OPTION: lambda: self.find(a, self._options, self.read(r.OPTION_COUNT), b),
            i.TAG: lambda: self.tag(a, b, c),
            i.UNTAG: lambda: self.untag(a, b),
            i.FIND_SLOT: lambda: self.find_slot(a, b, c),
            i.EMPTY: lambda: self.empty(a),
            **dict.fromkeys((i.APPEND, i.INSERT), lambda: self.add_run(op, a, b, c, d)),
            i.NEXT_KIND: lambda: self.next_kind(a, b, c, d, e),
            i.SUM: lambda: self.tally(a, b, d),
            i.ROLL: lambda: self.roll(a, d),
            **dict.fromkeys(
                (i.SHOW, i.NOTE, i.NOTE_RUNS), lambda: self.leave_unless_zero(r.LOG_END)
            ),
            i.TURN: lambda: self.turn(a),
            i.GUARD: lambda: self.guard(a),
            i.BEGIN: lambda: self.begin(a, b, c),
            i.OFFER: lambda: self.offer(a, b),
            i.CHOOSE: lambda: self.choose(a),
            i.PUSH: lambda: self.push(a, b),
            i.POP: lambda: self.pop(a, b),
            i.CALL: lambda: self.call(a, b),
            i.RETURN: lambda: self.go_back(a),
        }
        if op in own:
            own[op]()
        elif op in rows.OPCODES:
            self.on_rows(op, a, b, c, d, e)
        elif op in bulk.OPCODES:
            self.in_bulk()
        else:
            self.jump(self.exit())

    def constant(self, address: int) -> int:
        return self.program.memory[address]

    def leave_unless_zero(self, address: int) -> None:
        self.leave_if(self.test("ne", self.read(address), 0))

    def in_bulk(self) -> None:
        instruction = self._code_address + self.pc * Instruction.dtype.itemsize
        function = f"inttoptr (i64 {self._bulk_address} to ptr)"
        self.finish_call(self.value(f"call i64 {function}(i64 {instruction}, ptr %m)"))

    def on_rows(self, *parts: int) -> None:
        function = self.value(f"inttoptr i64 {self.read(r.ROW_ENGINE)} to ptr")
        arguments = ", ".join(f"i64 {it}" for it in parts)
        self.finish_call(self.value(f"call i64 {function}(ptr %m, {arguments})"))

    def finish_call(self, work: str) -> None:
        self.leave_if(self.test("eq", work, bulk.FAILED))
        self.count_work(work)

    def store(self, a: int, number: str) -> None:
        shifted = self.add(number, limits.NUMBER - 1)
        self.leave_if(self.test("ugt", shifted, 2 * limits.NUMBER - 2))
        self.write(a, number)

    def multiply(self, a: int, b: int, c: int) -> None:
        factors = f"i64 {self.read(b)}, i64 {self.read(c)}"
        both = self.value(f"call {{i64, i1}} @llvm.smul.with.overflow.i64({factors})")
        self.leave_if(self.value(f"extractvalue {{i64, i1}} {both}, 1"))
        self.store(a, self.value(f"extractvalue {{i64, i1}} {both}, 0"))

    def divided(self, b: int, c: int) -> tuple[IrValue, IrValue]:
        """Rounded down, where LLVM rounds toward 0."""
        top = self.read(b)
        bottom = self.read(c)
        quotient = self.calculate("sdiv", top, bottom)
        rest = self.calculate("srem", top, bottom)
        signs_differ = self.test("slt", self.calculate("xor", rest, bottom), 0)
        borrows = self.value(f"and i1 {signs_differ}, {self.test('ne', rest, 0)}")
        return (
            self.add(quotient, self.select(borrows, -1, 0)),
            self.add(rest, self.select(borrows, bottom, 0)),
        )

    def extreme(self, comparison: str, a: int, b: int, c: int) -> None:
        one = self.read(b)
        other = self.read(c)
        self.write(a, self.select(self.test(comparison, one, other), one, other))

    def compare(self, comparison: str, a: int, b: int, c: int) -> None:
        self.write(a, self.select(self.test(comparison, self.read(b), self.read(c)), 1, 0))

    def go_to(self, pc: int) -> None:
        self.end_block()
        self.jump(self.label(pc))

    def jump_if(self, comparison: str, a: int, b: int, c: int) -> None:
        self.end_block()
        holds = self.test(comparison, self.read(b), self.read(c))
        self.branch(holds, self.label(a), self.label(self.pc + 1))

    def take_jump(self, a: int, b: int) -> None:
        self.end_block()
        jumps = self.program.code[self.pc + 1 :][: self.constant(b)]
        first, *others = (self.label(it[1]) for it in jumps)
        cases = " ".join(f"i64 {n}, label {it}" for n, it in enumerate(others, 1))
        self.lines.append(f"switch i64 {self.read(a)}, label {first} [{cases}]")

    def check_work(self) -> None:
        most = limits.OPERATIONS_IN_A_GAME - self.uncounted - 1
        self.leave_if(self.test("sgt", self.work(), most))

    def count_statements(self, b: int) -> None:
        statements = self.add(self.read(r.STATEMENTS), self.read(b))
        self.leave_if(self.test("sgt", statements, limits.STATEMENTS))
        self.check_work()
        self.write(r.STATEMENTS, statements)

    def loop(self, a: int, b: int) -> None:
        self.count_statements(b)
        self.go_to(a)

    def count_up(self, a: int, b: int, c: int, d: int) -> None:
        self.check_work()
        self.write(a, index := self.add(self.read(a), 1))
        self.end_block()
        self.branch(self.test("sge", index, self.read(b)), self.label(c), self.label(d))

    def check(self, a: int, b: int, c: int) -> None:
        number = self.read(a)
        is_low = self.test("slt", number, self.read(b))
        self.leave_if(self.value(f"or i1 {is_low}, {self.test('sgt', number, self.read(c))}"))

    def set(self, a: int, b: int, c: int) -> None:
        self.leave_unless_zero(r.LOG_END)
        self.write(self.add(a, self.read(b)), self.read(c))

    def clear(self, a: int, b: int) -> None:
        if b < self.program.first_constant or self.constant(b) > _LONGEST_UNROLLED:
            self.in_bulk()
            return
        for cell in range(self.constant(b)):
            self.write(a + cell, 0)

    def find(self, a: int, first: int, count: IrValue, wanted: int) -> None:
        found = self.search(first, self.add(first, count), 1, 0, self.read(wanted))
        self.write(a, place := self.add(found, -first))
        self.count_work(self.calculate("lshr", place, 2))

    def serial_in(self, piece: IrValue) -> str:
        serial = self.calculate("and", piece, -layout.TAG_STEP)
        return self.select(self.test("sgt", piece, layout.NO_OPTION), serial, 0)

    def tag(self, a: int, b: int, c: int) -> None:
        serial = self.serial_in(self.read(c))
        index = self.read(b)
        tagged = self.add(serial, self.add(index, index))
        self.write(a, self.select(self.test("ne", serial, 0), tagged, index))

    def untag(self, a: int, b: int) -> None:
        """As `layout.index_in`."""
        code = self.read(b)
        index = self.calculate("lshr", self.calculate("and", code, layout.TAG_STEP - 1), 1)
        plain = self.calculate("and", code, layout.GROUP_STEP - 1)
        self.write(a, self.select(self.test("sgt", code, layout.NO_OPTION), index, plain))

    def find_slot(self, a: int, b: int, c: int) -> None:
        """As `slots.find_slot`."""
        memory = self.program.memory
        if memory[c] > _MOST_PILES_UNROLLED:
            self.in_bulk()
            return
        self.count_work(2)
        serial = self.serial_in(self.read(b))
        self.write(a, 0)
        done = self.name()
        self.branch(self.test("eq", serial, 0), done, onward := self.name())
        for row in (memory[it + layout.ROW] for it in memory[c + 1 :][: memory[c]]):
            self.start(onward)
            width = memory[row + layout.ROW_WIDTH]
            first = row + layout.FIRST_SLOT
            end = self.add(first, self.calculate("mul", self.read(row + layout.ROW_SIZE), width))
            slot = self.search(first, end, width, layout.SERIAL, serial)
            self.branch(self.test("slt", slot, end), found := self.name(), onward := self.name())
            self.start(found)
            self.write(a, slot)
            self.jump(done)
        self.start(onward)
        self.jump(done)
        self.start(done)

    def empty(self, a: int) -> None:
        self.write(a + layout.RUN_COUNT, 0)
        self.write(a + layout.SIZE, 0)

    def fits_on_the_end(self, op: int, a: int, b: int, c: int, d: int) -> str:
        capacity = self.constant(b)
        runs = self.read(a + layout.RUN_COUNT)
        size = self.add(self.read(a + layout.SIZE), self.read(d))
        has_room = self.test("slt", runs, capacity)
        fits = self.value(f"and i1 {has_room}, {self.test('slt', size, limits.NUMBER)}")
        if op == i.APPEND:
            return fits
        last = self.read(self.add(runs, a + layout.COUNTS + capacity - 1))
        is_last = self.test("slt", last, self.read(c))
        is_last = self.value(f"or i1 {is_last}, {self.test('eq', runs, 0)}")
        return self.value(f"and i1 {fits}, {is_last}")

    def add_run(self, op: int, a: int, b: int, c: int, d: int) -> None:
        """As `runs.add_run`, for a run that goes on the end."""
        runs = self.read(a + layout.RUN_COUNT)
        size = self.add(self.read(a + layout.SIZE), self.read(d))
        count = self.add(runs, a + layout.COUNTS)
        item = self.add(count, self.constant(b))
        fits = self.fits_on_the_end(op, a, b, c, d)
        quick, slow, done = (self.name() for _ in range(3))
        self.branch(fits, quick, slow)
        self.start(quick)
        self.write(item, self.read(c))
        self.write(count, self.read(d))
        self.write(a + layout.RUN_COUNT, self.add(runs, 1))
        self.write(a + layout.SIZE, size)
        self.jump(done)
        self.start(slow)
        self.in_bulk()
        self.jump(done)
        self.start(done)

    def next_kind(self, a: int, b: int, c: int, d: int, e: int) -> None:
        """As `piles.next_kind`."""
        self.check_work()
        self.end_block()
        pile = self.read(b)
        first = self.add(self.read(a), 1)
        before, loop, look, skip, onward, found, kind, later = (self.name() for _ in range(8))
        self.jump(before)
        self.start(before)
        self.jump(loop)
        self.start(loop)
        self.lines.append(f"{kind} = phi i64 [{first}, {before}], [{later}, {onward}]")
        self.branch(self.test("slt", kind, self._kinds), look, self.label(c))
        self.start(look)
        block = self.calculate("lshr", kind, layout.BLOCK_BITS)
        mask = self.read(self.add(self.add(pile, 1 + self._kinds), block))
        bits = self.calculate("lshr", mask, self.calculate("and", kind, layout.BLOCK - 1))
        self.branch(self.test("ne", bits, 0), found, skip)
        self.start(skip)
        following = self.add(block, 1)
        shift = self.select(
            self.test("slt", following, layout.LAST_BIT), following, layout.LAST_BIT
        )
        summary = self.read(self.add(pile, layout.summary(self._kinds)))
        rest = self.calculate("ashr", summary, shift)
        self.branch(self.test("ne", rest, 0), onward, self.label(c))
        self.start(onward)
        start = self.add(following, self.lowest_bit(rest))
        self.lines.append(f"{later} = shl i64 {start}, {layout.BLOCK_BITS}")
        self.jump(loop)
        self.start(found)
        present = self.add(kind, self.lowest_bit(bits))
        self.write(a, present)
        self.write(d, self.read(self.add(self.add(pile, 1), present)))
        self.jump(self.label(e))

    def tally(self, a: int, b: int, d: int) -> None:
        if not self.constant(d):
            self.in_bulk()
            return
        pile = self.read(b)
        self.leave_if(self.test("sge", self.read(pile), layout.LARGEST_TALLIED_PILE))
        self.write(a, self.read(self.add(pile, self.constant(d))))

    def random_below(self, generator: str, limit: IrValue) -> str:
        """As `rng.random_below`."""
        bits = self.add(self.value(f"load i64, ptr {generator}"), int(rng.STEP))
        self.lines.append(f"store i64 {bits}, ptr {generator}")
        for shift, factor in ((30, rng.FIRST_MIX), (27, rng.SECOND_MIX), (31, 1)):
            shifted = self.calculate("lshr", bits, shift)
            bits = self.calculate("mul", self.calculate("xor", bits, shifted), int(factor))
        return self.calculate("lshr", self.calculate("mul", self.calculate("lshr", bits, 32), limit), 32)  # fmt: skip

    def roll(self, a: int, d: int) -> None:
        answer = self.read(r.ANSWER)
        told, free, done = (self.name() for _ in range(3))
        self.branch(self.test("sge", answer, 0), told, free)
        self.start(told)
        self.write(a, answer)
        self.write(r.ANSWER, -1)
        self.jump(done)
        self.start(free)
        self.leave_unless_zero(r.STOPS_AT_CHANCE)
        self.write(a, self.random_below("%chance", self.read(d)))
        self.jump(done)
        self.start(done)

    def turn(self, a: int) -> None:
        if a < self.program.first_constant or self.constant(a) >= 0:
            self.leave_unless_zero(r.LOOKER)
        self.leave_unless_zero(r.LOG_END)
        self.leave_if(self.test("eq", self.read(r.LENGTH), self.read(r.STOPS_AT_LENGTH)))
        self.increase(r.LENGTH, 1)

    def guard(self, a: int) -> None:
        pile = self.read(a)
        seers = self.select(
            self.test("eq", pile, 0),
            0,
            self.read(self.add(self.select(self.test("eq", pile, 0), 1, pile), layout.SEERS)),
        )
        # The lowest bit is for real play, when the looker is 0.
        allowed = self.calculate("or", self.add(seers, seers), 1)
        bit = self.calculate("and", self.calculate("lshr", allowed, self.read(r.LOOKER)), 1)
        self.leave_if(self.test("eq", bit, 0))

    def begin(self, a: int, b: int, c: int) -> None:
        looker = self.read(r.LOOKER)
        is_another = self.test("ne", looker, self.read(c))
        self.leave_if(self.value(f"and i1 {self.test('ne', looker, 0)}, {is_another}"))
        self.write(self._options, self.read(a))
        self.write(r.OPTION_COUNT, self.read(b))

    def offer(self, a: int, b: int) -> None:
        if self.constant(b):
            self.in_bulk()
            return
        options = self.read(r.OPTION_COUNT)
        self.leave_if(self.test("eq", options, limits.OPTIONS))
        self.write(self.add(self._options, options), self.read(a))
        self.write(r.OPTION_COUNT, self.add(options, 1))

    def choose(self, a: int) -> None:
        self.leave_if(self.test("eq", self.read(r.AUTOPLAYS), 0))
        self.write(r.STATEMENTS, 0)
        self.increase(r.AUTOPLAYS, -1)
        place = self.random_below("%choice", self.read(r.OPTION_COUNT))
        self.write(a, self.read(self.add(self._options, place)))
        self.go_to(self.pc + 1 + len(self.program.strategies))

    def push(self, a: int, b: int) -> None:
        if self.constant(b) > _LONGEST_UNROLLED:
            self.in_bulk()
            return
        top = self.read(r.STACK_TOP)
        for cell in range(self.constant(b)):
            self.write(self.add(top, cell), self.read(a + cell))
        self.write(r.STACK_TOP, self.add(top, self.constant(b)))

    def pop(self, a: int, b: int) -> None:
        if self.constant(b) > _LONGEST_UNROLLED:
            self.in_bulk()
            return
        self.write(r.STACK_TOP, top := self.add(self.read(r.STACK_TOP), -self.constant(b)))
        for cell in range(self.constant(b)):
            self.write(a + cell, self.read(self.add(top, cell)))

    def call(self, a: int, b: int) -> None:
        self.leave_if(self.test("sge", self.read(r.DEPTH), limits.NESTED_RULES - 1))
        self.count_statements(b)
        self.increase(r.DEPTH, 1)
        top = self.read(r.STACK_TOP)
        self.write(top, self.pc + 1)
        self.write(r.STACK_TOP, self.add(top, 1))
        self.go_to(a)

    def go_back(self, a: int) -> None:
        self.increase(r.DEPTH, -1)
        self.end_block()
        self.lines.append(f"store i64 {self.read(a)}, ptr %pc")
        self.jump("%dispatch")

    @property
    def has_jumped(self) -> bool:
        return self.lines[-1].startswith(("br ", "switch "))


def _starts(program: Program) -> set[int]:
    """Where a jump may land, or the interpreter may hand back."""
    found = set(program.measures)
    for pc, (op, *operands) in enumerate(program.code):
        roles = zip(i.TABLE[op].roles, operands, strict=False)
        found.update(
            it for role, it in roles if role in (i.OperandRole.JUMP, i.OperandRole.MENTION)
        )
        if op in (i.ROLL, i.SET, i.NOTE, i.TURN):
            found.add(pc if op == i.ROLL else pc + 1)
    return found


def translate(
    program: Program, reached: Collection[int], code_address: int, bulk_address: int
) -> tuple[str, list[int]]:
    """The module, and the instructions at which its function can start."""
    out = _Translator(program, code_address, bulk_address)
    starts = _starts(program)
    is_open = False
    for pc in sorted(reached):
        if is_open and (pc in starts or pc != out.pc + 1):
            out.go_to(out.pc + 1)
            is_open = False
        out.pc = pc
        if is_open:
            out.uncounted += 1
        else:
            starts.add(pc)
            out.start(out.label(pc))
            out.uncounted = 0
        out.instruction(*program.code[pc])
        is_open = not out.has_jumped
    if is_open:
        out.go_to(out.pc + 1)
    entries = sorted(it for it in starts if it in reached)
    out.uncounted = 0
    for pc in sorted(out.labelled.difference(entries)):
        out.pc = pc
        out.start(out.label(pc))
        out.jump(out.exit())
    cases = " ".join(f"i64 {it}, label {out.label(it)}" for it in entries)
    head = f"""
define i64 @{FUNCTION}(ptr noalias %m, i64 %first, i64 %done, ptr %chance, ptr %choice) nounwind {{
%pc = alloca i64
%work = alloca i64
store i64 %first, ptr %pc
store i64 %done, ptr %work
br label %dispatch
dispatch:
%here = load i64, ptr %pc
switch i64 %here, label %elsewhere [{cases}]
elsewhere:
%so_far = load i64, ptr %work
%counter = getelementptr i64, ptr %m, i64 {r.WORK}
store i64 %so_far, ptr %counter
ret i64 %here"""
    return "\n".join([head, *out.lines, *out.exits, "}", _DECLARATIONS]), entries
