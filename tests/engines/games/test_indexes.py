"""The interpreter takes bare pointers. Here it runs as plain Python, with every index checked."""

import os
import random
from types import FunctionType, ModuleType, SimpleNamespace

import pytest

from balancebook.engines.games.compiler import finish
from balancebook.engines.games.compiler.assembly.assembler import ConstantTable, Region
from balancebook.engines.games.machine import control, interpreter, rows
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.study.questions import open_design
from support import example_files
from support.whole_games.card_table import CardWriter
from support.whole_games.game_writer import GameWriter
from support.whole_games.secret_writer import SecretWriter

CASES = int(os.environ.get("BALANCEBOOK_CASES", 24))
MOST_STOPS = 300
EXAMPLES = [it for it in example_files() if b'kind = "game"' in it.read_bytes()]


def uncompiled(it, done):
    """The plain Python of a compiled function, or of a module of them, and of all that it calls."""
    if isinstance(it, ModuleType) and it.__name__.startswith(interpreter.__package__):
        return SimpleNamespace(**{name: uncompiled(each, done) for name, each in vars(it).items()})
    function = getattr(
        it, "py_func", it if it is interpreter.interpret or it is rows.execute else None
    )
    if not function or not isinstance(function, FunctionType):
        return it
    if function not in done:
        names = {**function.__globals__}
        done[function] = FunctionType(function.__code__, names)
        names |= {
            name: uncompiled(names[name], done)
            for name in function.__code__.co_names
            if name in names
        }
        names["records"] = lambda code: code
        names["call"] = lambda address, *given: (run if len(given) == 4 else on_rows)(*given)
    return done[function]


run, on_rows, take, consult = (
    uncompiled(it, {})
    for it in (interpreter.interpret, rows.execute, control.take, control.consult)
)


class Memory:
    """It refuses an index that is out of range, a write to a constant, and a read of what was never written."""

    def __init__(self, program, first_constant):
        machine = Image(program).machine(events=50)
        self.size = len(machine.memory)
        self.cells = dict(enumerate(machine.memory[: len(program.memory)].tolist()))
        self.constants = range(first_constant, len(program.memory))

    def __getitem__(self, index):
        assert index in self.cells, f"read of {index}"
        return self.cells[index]

    def __setitem__(self, index, value):
        assert r.NOWHERE < index < self.size, f"write to {index}"
        assert index not in self.constants, f"write to the constant at {index}"
        assert -(2**63) <= value < 2**64  # a mask may use the sign's bit
        self.cells[index] = (int(value) + 2**63) % 2**64 - 2**63


class Instruction:
    """An index must also stay within the block that the compiler meant. `run` marks each as it comes to it."""

    def __init__(self, row, emitted, program, m):
        self.op, self.a, self.b, self.c, self.d, self.e = row
        self.operands, self.program, self.m = emitted.operands, program, m

    def check_within(self, operand, address, start, count=1):
        last = self.program.declared[1]
        if isinstance(operand, ConstantTable):
            assert 0 <= start <= start + count <= len(operand.values)
        elif isinstance(operand, Region) and operand.address >= last:
            assert 0 <= start <= start + count <= operand.size
        else:
            options = range(self.m[r.OPTIONS], self.m[r.OPTIONS] + self.m[r.OPTION_COUNT])
            assert r.ENDING <= address + start <= last - count or address + start in options

    def check(self, _):
        m, (a, b, c, *_) = self.m, (*self.operands, 0, 0, 0)
        if self.op == i.LOAD:
            self.check_within(b, self.b, m[self.c])
        elif self.op in (i.PUT, i.SET):
            self.check_within(a, self.a, m[self.b])
        elif self.op == i.COPY:
            self.check_within(a, self.a, m[self.b], m[self.e])
            self.check_within(c, self.c, m[self.d], m[self.e])
        elif self.op == i.CLEAR:
            self.check_within(a, self.a, 0, m[self.b])
        elif self.op == i.COPY_RUNS:
            self.check_within(a, self.a, m[self.b], layout.COUNTS + 2 * m[self.e])
            self.check_within(c, self.c, m[self.d], layout.COUNTS + 2 * m[self.e])
            assert 0 <= m[self.c + m[self.d] + layout.RUN_COUNT] <= m[self.e]
        elif self.op == i.PUSH_RUNS:
            assert 0 <= m[self.a + layout.RUN_COUNT] <= m[self.b]
        elif self.op == i.SUM:
            self.check_within(c, self.c, 0, m[r.KINDS])
        elif self.op == i.FIND:
            self.check_within(b, self.b, 0, m[self.c])
        elif self.op == i.BRANCH:
            assert 0 <= m[self.a] < m[self.b]
        elif self.op == i.TRANSFER:
            assert 0 <= m[self.c] < m[r.KINDS]
        if self.op in (i.TRANSFER, i.TRANSFER_ALL, i.SWAP):
            assert {m[self.a], m[self.b]} <= {0, *(it.address for it in self.program.piles)}

    tier = property(lambda self: control.UNREACHED, check)


def play_checked(program, linked, seed):
    """Returns how often it stopped."""
    m, rng = Memory(program, program.first_constant), random.Random(seed)
    code = {
        pc: Instruction(*it, program, m)
        for pc, it in enumerate(zip(program.code, linked.code, strict=True))
    }
    m[r.STOPS_AT_CHANCE] = 1
    for stops in range(MOST_STOPS):
        status = run(code, m, None, None)
        it = code[m[r.PC]]
        if status == r.AT_CHANCE and it.op == i.ROLL:
            m[r.ANSWER] = rng.randrange(m[it.d])
        elif status == r.AT_CHANCE:
            counts = [m[it.b + m[it.c] + 1 + n] for n in range(m[it.d])]
            (m[r.ANSWER],) = rng.choices(range(len(counts)), counts)
        elif status == r.AT_CHOICE:
            for strategy in range(m[r.STRATEGIES]):
                if (wanted := consult(code, m, None, strategy)) == -2:
                    return stops
                assert -1 <= wanted < m[r.OPTION_COUNT]
            take(code, m, m[m[r.OPTIONS] + rng.randrange(m[r.OPTION_COUNT])])
        else:
            return stops
    return MOST_STOPS


@pytest.fixture
def compiled(monkeypatch):
    """Gives a design's last game, with the compiler's own account of each operand."""
    links, link = [], finish.link
    monkeypatch.setattr(finish, "link", lambda *it: links.append(link(*it)) or links[-1])

    def last_game(file):
        design = open_design(file, None, {})
        assert design.problems == []
        *_, analysis = (it for it in design.analyses.values() if it.kind.name == "game")
        program = analysis.specs[-1][1].program
        return program, next(it for it in links if it.rows is program.code)

    return last_game


@pytest.mark.slow
@pytest.mark.parametrize("case", range(CASES))
@pytest.mark.parametrize("writer", [GameWriter, SecretWriter, lambda case: CardWriter(case, 2, 12)])
def test_generated_rules(designer, compiled, writer, case):
    game = compiled(designer.write(writer(case).design()))
    for seed in range(3):
        play_checked(*game, seed)


@pytest.mark.slow
@pytest.mark.parametrize("file", EXAMPLES, ids=lambda it: it.stem)
def test_the_examples(compiled, file):
    assert play_checked(*compiled(file), 0) > 0


def test_an_index_that_the_compiler_did_not_check_is_caught(designer, compiled, monkeypatch):
    from balancebook.engines.games.compiler.assembly.assembler import Assembler

    monkeypatch.setattr(Assembler, "check", lambda *_: None)
    design = (
        "[analysis.g]\nkind = 'game'\nplayers = 1\ntable.pot = 9\nrules = 'pot = [3, 1, pot][pot]'"
    )
    with pytest.raises(AssertionError):
        play_checked(*compiled(designer.write(design)), 0)
