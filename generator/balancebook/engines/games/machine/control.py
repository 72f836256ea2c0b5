"""What compiled code needs to drive a machine."""

from typing import Annotated

import numpy as np

from balancebook.engines.games.machine.piles import kind_at
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import call, pointer_to
from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.records import Record, Storage, Vector
from balancebook.engines.jit.rng import Rng, random_below, random_float

# Unsigned, so that numba leaves out its test for a negative index.
_Address = Annotated[int, Storage(np.uint32)]
UNREACHED, INTERPRETED = range(2)
# What a strategy or a bot gives in place of an option.
ANY_OPTION = -1
AT_A_FAULT = -2


class Instruction(Record):
    op: _Address
    a: _Address
    b: _Address
    c: _Address
    d: _Address
    e: _Address
    tier: int  # UNREACHED, INTERPRETED, or the address of native code that can start here


Code = Vector[Instruction]
Memory = Vector[int]
# For the signatures of callbacks.
CODE = pointer_to(Instruction.dtype)
MEMORY = pointer_to(np.int64)
RNG = pointer_to(np.uint64)


@inlined
def run(code: Code, m: Memory, chance_rng: Rng, choice_rng: Rng) -> int:
    """Returns why it stopped, with PC at that instruction."""
    return call(m[r.INTERPRETER], code, m, chance_rng, choice_rng)


@inlined
def chooser(code: Code, m: Memory) -> int:
    """At a choice: whose it is."""
    return m[code[m[r.PC]].b]


@inlined
def take(code: Code, m: Memory, option: int) -> None:
    """At a choice, take the option with this value."""
    m[code[m[r.PC]].a] = option
    m[r.PC] += 1 + m[r.STRATEGIES]


@inlined
def consult(code: Code, m: Memory, rng: Rng, strategy: int) -> int:
    """At a choice: the place of the option that a strategy takes, ANY_OPTION or AT_A_FAULT."""
    choice = m[r.PC]
    m[r.PC] += 1 + strategy
    if run(code, m, rng, rng) == r.FAULTED:
        return AT_A_FAULT
    m[r.PC] = choice
    return m[r.DETAIL]


@inlined
def random_outcome(it: Instruction, m: Memory, rng: Rng) -> int:
    """Of a ROLL, a SAMPLE or a DRAW."""
    if it.op == i.ROLL:
        return random_below(rng, m[it.d])
    total = it.b + m[it.c]
    ticket = int(random_float(rng) * m[total])
    if it.op == i.DRAW:
        return kind_at(m, total, ticket)
    outcome = 0
    while ticket >= m[total + 1 + outcome]:
        ticket -= m[total + 1 + outcome]
        outcome += 1
    return outcome


@compiled
def log(m: Memory, event: int, seers: int, a: int, b: int, c: int, d: int) -> None:
    """LOG_AT goes on counting when the log is full, which shows that events were lost."""
    at = m[r.LOG_AT]
    if at + ev.EVENT_WIDTH <= m[r.LOG_END]:
        m[at] = event
        m[at + 1] = seers
        m[at + 2] = a
        m[at + 3] = b
        m[at + 4] = c
        m[at + 5] = d
    m[r.LOG_AT] = at + ev.EVENT_WIDTH


@inlined
def fail(m: Memory, fault: int, detail: int) -> int:
    m[r.FAULT] = fault
    m[r.DETAIL] = detail
    return r.FAULTED
