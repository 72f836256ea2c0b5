"""Run instructions until play needs a decision."""

import numpy as np

from balancebook.engines.games import limits
from balancebook.engines.games.machine import bulk
from balancebook.engines.games.machine.control import (
    INTERPRETED,
    UNREACHED,
    Code,
    Memory,
    fail,
    log,
    random_outcome,
)
from balancebook.engines.games.machine.piles import next_kind
from balancebook.engines.games.machine.ranking import rank
from balancebook.engines.games.machine.runs import next_group
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import call, records
from balancebook.engines.jit.compiler import inlined
from balancebook.engines.jit.rng import Rng, random_below

_RUNNING = -1


@inlined
def _taken(m: Memory, target: int) -> int:
    """The store makes LLVM keep the jump, which the processor predicts. A conditional move would stall it."""
    m[r.PC] = target
    return target


@inlined
def _store(m: Memory, cell: int, number: int) -> int:
    if abs(number) >= limits.NUMBER:
        return fail(m, r.TOO_LARGE, 0)
    m[cell] = number
    return _RUNNING


@inlined
def _check_work(m: Memory, work: int) -> int:
    return fail(m, r.TOO_LONG, 0) if work > limits.OPERATIONS_IN_A_GAME else _RUNNING


@inlined
def _count_statements(m: Memory, statements: int, work: int) -> int:
    m[r.STATEMENTS] += statements
    return fail(m, r.ENDLESS, 0) if m[r.STATEMENTS] > limits.STATEMENTS else _check_work(m, work)


def interpret(instructions: Code, m: Memory, chance_rng: Rng, choice_rng: Rng) -> int:
    """The callback behind `control.run`."""
    code = records(instructions)
    pc = here = m[r.PC]
    work = m[r.WORK]
    status = _RUNNING
    while status == _RUNNING:
        it = code[np.uint64(pc)]  # type: ignore[call-overload]
        if it.tier != INTERPRETED:
            if it.tier != UNREACHED:
                # Native code goes on as far as it can, and leaves the next instruction to be done here.
                pc = call(it.tier, m, pc, work, chance_rng, choice_rng)
                work = m[r.WORK]
                it = code[np.uint64(pc)]  # type: ignore[call-overload]
            if it.tier == UNREACHED:
                it.tier = INTERPRETED
        op = it.op
        a = it.a
        b = it.b
        c = it.c
        here = pc
        pc += 1
        work += 1
        if op == i.MOVE:
            m[a] = m[b]
        elif op == i.ADD:
            status = _store(m, a, m[b] + m[c])
        elif op == i.SUBTRACT:
            status = _store(m, a, m[b] - m[c])
        elif op == i.MULTIPLY:
            fits = abs(float(m[b]) * m[c]) < limits.NUMBER
            status = _store(m, a, m[b] * m[c] if fits else limits.NUMBER)
        elif op == i.DIVIDE:
            m[a] = m[b] // m[c]
        elif op == i.REMAINDER:
            m[a] = m[b] % m[c]
        elif op == i.MIN:
            m[a] = min(m[b], m[c])
        elif op == i.MAX:
            m[a] = max(m[b], m[c])
        elif op == i.LESS:
            m[a] = m[b] < m[c]
        elif op == i.AT_MOST:
            m[a] = m[b] <= m[c]
        elif op == i.EQUAL:
            m[a] = m[b] == m[c]
        elif op == i.UNEQUAL:
            m[a] = m[b] != m[c]
        elif op == i.JUMP:
            pc = a
        elif op == i.JUMP_IF_LESS:
            if m[b] < m[c]:
                pc = _taken(m, a)
        elif op == i.JUMP_IF_AT_MOST:
            if m[b] <= m[c]:
                pc = _taken(m, a)
        elif op == i.JUMP_IF_EQUAL:
            if m[b] == m[c]:
                pc = _taken(m, a)
        elif op == i.JUMP_IF_UNEQUAL:
            if m[b] != m[c]:
                pc = _taken(m, a)
        elif op == i.BRANCH:
            pc = code[pc + m[a]].a
        elif op == i.LOOP:
            status = _count_statements(m, m[b], work)
            pc = a
        elif op == i.COUNT_UP:
            status = _check_work(m, work)
            m[a] += 1
            pc = _taken(m, c) if m[a] >= m[b] else it.d
        elif op == i.CHECK:
            if not m[b] <= m[a] <= m[c]:
                status = fail(m, m[it.d], m[a])
        elif op == i.FAIL:
            if m[a]:
                status = fail(m, m[a], m[b])
        elif op == i.LOAD:
            m[a] = m[b + m[c]]
        elif op == i.PUT:
            m[a + m[b]] = m[c]
        elif op == i.SET:
            cell = a + m[b]
            if m[r.LOG_END] and m[cell] != m[c]:
                log(m, ev.CHANGED, ev.EVERYONE, cell, m[c], m[cell], 0)
            m[cell] = m[c]
        elif op == i.EMPTY:
            m[a + layout.RUN_COUNT] = m[a + layout.SIZE] = 0
        elif op == i.NEXT_GROUP:
            work += m[b + layout.RUN_COUNT]
            status = _check_work(m, work)
            if not next_group(m, a, b, m[c]):
                pc = it.d
        elif op == i.NEXT_KIND:
            status = _check_work(m, work)
            kind = next_kind(m, m[b], m[a])
            if kind < 0:
                pc = _taken(m, c)
            else:
                m[a] = kind
                m[it.d] = m[m[b] + 1 + kind]
                pc = it.e
        elif op == i.ROLL or op == i.SAMPLE or op == i.DRAW:
            if m[r.ANSWER] >= 0:
                m[a] = m[r.ANSWER]
                m[r.ANSWER] = -1
            elif m[r.STOPS_AT_CHANCE]:
                status = r.AT_CHANCE
            else:
                m[a] = random_outcome(it, m, chance_rng)
                work += m[a] >> 2 if op == i.SAMPLE else 0
        elif op == i.COUNTED_ROLL:
            status = r.AT_CHANCE
        elif op == i.TURN:
            if m[r.LOOKER] and m[a] >= 0:
                status = r.AT_THE_HORIZON
            elif m[r.LENGTH] == m[r.STOPS_AT_LENGTH]:
                m[r.VERDICT] = r.BY_SCORE
                pc = m[r.SCORING]
            else:
                m[r.LENGTH] += 1
                if m[r.LOG_END] and m[a] >= 0:
                    log(m, ev.BEGAN_TURN, ev.EVERYONE, m[a], 0, 0, 0)
        elif op == i.GUARD:
            if m[r.LOOKER] and not (m[a] and m[m[a] + layout.SEERS] >> (m[r.LOOKER] - 1) & 1):
                status = r.AT_THE_HORIZON
        elif op == i.BEGIN:
            if m[r.LOOKER] and m[r.LOOKER] != m[c]:
                status = r.AT_THE_HORIZON
            m[m[r.OPTIONS]] = m[a]
            m[r.OPTION_COUNT] = m[b]
        elif op == i.CHOOSE:
            m[r.STATEMENTS] = 0
            if m[r.AUTOPLAYS]:
                m[r.AUTOPLAYS] -= 1
                m[a] = m[m[r.OPTIONS] + random_below(choice_rng, m[r.OPTION_COUNT])]
                pc += m[r.STRATEGIES]
            else:
                status = r.AT_CHOICE
        elif op == i.DECIDE:
            m[r.DETAIL] = m[a]
            status = r.DECIDED
        elif op == i.CALL:
            m[r.DEPTH] += 1
            if m[r.DEPTH] >= limits.NESTED_RULES:
                status = fail(m, r.TOO_DEEP, 0)
            else:
                status = _count_statements(m, m[b], work)
                m[m[r.STACK_TOP]] = pc
                m[r.STACK_TOP] += 1
                pc = a
        elif op == i.RETURN:
            m[r.DEPTH] -= 1
            pc = m[a]
        elif op == i.RANK:
            if not rank(m):
                status = fail(m, r.TOO_LARGE, 0)
            elif m[r.STOPS_AT_LENGTH] >= 0 or m[r.LOOKER]:
                status = r.OVER
        elif op == i.HALT:
            status = r.OVER
        else:
            more = bulk.execute(it, m)
            if more == bulk.FAILED:
                status = r.FAULTED
            else:
                work += more
    m[r.PC] = here
    m[r.WORK] = work
    return status
