"""Run instructions until play needs a decision."""

import math
from typing import Annotated

import numpy as np

from balancebook.engines.games import limits
from balancebook.engines.games.machine.ranking import rank
from balancebook.engines.games.machine.runs import add_run, next_group
from balancebook.engines.games.program import instructions as i
from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.records import Record, Storage, Vector
from balancebook.engines.jit.rng import Rng, random_below, random_float

# Unsigned, so that numba leaves out its test for a negative index.
_Operand = Annotated[int, Storage(np.uint32)]


class Instruction(Record):
    op: _Operand
    a: _Operand
    b: _Operand
    c: _Operand
    d: _Operand
    e: _Operand
    reached: _Operand  # whether it has ever run
    padding: _Operand  # 32 bytes are quicker to index than 28


Code = Vector[Instruction]
Memory = Vector[int]


@compiled
def log(m: Memory, event: int, seers: int, a: int, b: int, c: int, d: int) -> None:
    """LOG_AT goes on counting when the log is full, which shows that events were lost."""
    at = m[i.LOG_AT]
    if at + i.EVENT_WIDTH <= m[i.LOG_END]:
        m[at] = event
        m[at + 1] = seers
        m[at + 2] = a
        m[at + 3] = b
        m[at + 4] = c
        m[at + 5] = d
    m[i.LOG_AT] = at + i.EVENT_WIDTH


@inlined
def _transfer(m: Memory, source: int, destination: int, kind: int, copies: int) -> None:
    seers = 0
    if source:
        m[source] -= copies
        m[source + 1 + kind] -= copies
        seers |= m[source - 1]
    if destination:
        m[destination] += copies
        m[destination + 1 + kind] += copies
        seers |= m[destination - 1]
    if m[i.LOG_END]:
        log(m, i.MOVED, seers, source, destination, kind, copies)


@compiled
def _power(base: int, exponent: int) -> int:
    """Or a number past the limit."""
    if abs(base) < 2:
        exponent = min(exponent, 2 + exponent % 2)
    result = 1
    for _ in range(exponent):
        if abs(float(result) * base) >= limits.NUMBER:
            return limits.NUMBER
        result *= base
    return result


@inlined
def _fault(m: Memory, fault: int, detail: int) -> int:
    m[i.FAULT] = fault
    m[i.DETAIL] = detail
    return i.FAULTED


@inlined
def _place_among(m: Memory, start: int, count: int, wanted: int) -> int:
    place = 0
    while place < count and m[start + place] != wanted:
        place += 1
    return place


@inlined
def _past_note(code: Code, m: Memory, pc: int) -> int:
    """A NOTE follows most rolls and choices, and does nothing unless there is a log."""
    if not m[i.LOG_END] and code[pc].op == i.NOTE:
        return _taken(m, pc + 1)
    return pc


@inlined
def _after_choice(code: Code, m: Memory, pc: int) -> int:
    """Past the strategies' jumps, and on to the block of a labelled option."""
    pc = _past_note(code, m, pc + m[i.STRATEGIES])
    if code[pc].op == i.BRANCH:
        return code[pc + 1 + m[code[pc].a]].a
    return pc


@inlined
def _taken(m: Memory, target: int) -> int:
    """The store makes LLVM keep the jump, which the processor predicts. A conditional move would stall it."""
    m[i.PC] = target
    return target


@compiled
def run(code: Code, m: Memory, rng: Rng, whims: Rng) -> int:
    """Returns why it stopped, with PC at that instruction. `rng` is for rolls, and `whims` for choices."""
    pc = m[i.PC]
    work = m[i.WORK]
    status = i.FAULTED
    while True:
        it = code[np.uint64(pc)]  # type: ignore[call-overload]
        it.reached = 1
        op = it.op
        a = it.a
        b = it.b
        c = it.c
        pc += 1
        work += 1
        if op == i.MOVE:
            m[a] = m[b]
        elif op == i.ADD:
            total = m[b] + m[c]
            if abs(total) >= limits.NUMBER:
                status = _fault(m, i.TOO_LARGE, 0)
                break
            m[a] = total
        elif op == i.SUBTRACT:
            total = m[b] - m[c]
            if abs(total) >= limits.NUMBER:
                status = _fault(m, i.TOO_LARGE, 0)
                break
            m[a] = total
        elif op == i.MULTIPLY:
            if abs(float(m[b]) * m[c]) >= limits.NUMBER:
                status = _fault(m, i.TOO_LARGE, 0)
                break
            m[a] = m[b] * m[c]
        elif op == i.DIVIDE:
            m[a] = m[b] // m[c]
        elif op == i.REMAINDER:
            m[a] = m[b] % m[c]
        elif op == i.MIN:
            m[a] = min(m[b], m[c])
        elif op == i.MAX:
            m[a] = max(m[b], m[c])
        elif op == i.GCD:
            m[a] = math.gcd(m[b], m[c])
        elif op == i.POWER:
            total = _power(m[b], m[c])
            if total >= limits.NUMBER:
                status = _fault(m, i.TOO_LARGE, 0)
                break
            m[a] = total
        elif op == i.ROOT:
            root = int(math.sqrt(m[b]))
            m[a] = root - (root * root > m[b])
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
            m[i.STATEMENTS] += m[b]
            if m[i.STATEMENTS] > limits.STATEMENTS or work > limits.OPERATIONS_IN_A_GAME:
                status = _fault(
                    m, i.ENDLESS if m[i.STATEMENTS] > limits.STATEMENTS else i.TOO_LONG, 0
                )
                break
            pc = a
        elif op == i.COUNT_UP:
            if work > limits.OPERATIONS_IN_A_GAME:
                status = _fault(m, i.TOO_LONG, 0)
                break
            m[a] += 1
            pc = _taken(m, c) if m[a] >= m[b] else it.e
        elif op == i.NEXT_KIND:
            kind = m[a] + 1
            counts = m[b] + 1
            kinds = m[i.KINDS]
            while kind < kinds and m[counts + kind] == 0:
                kind += 1
            work += (kind - m[a]) >> 2
            if work > limits.OPERATIONS_IN_A_GAME:
                status = _fault(m, i.TOO_LONG, 0)
                break
            m[a] = kind
            if kind == kinds:
                pc = _taken(m, c)
            else:
                m[it.d] = m[counts + kind]
                pc = it.e
        elif op == i.LOAD:
            m[a] = m[b + m[c]]
        elif op == i.PUT:
            m[a + m[b]] = m[c]
        elif op == i.SET:
            at = a + m[b]
            if m[i.LOG_END] and m[at] != m[c]:
                log(m, i.CHANGED, i.EVERYONE, at, m[c], m[at], 0)
            m[at] = m[c]
        elif op == i.COPY:
            target = a + m[b]
            source = c + m[it.d]
            for cell in range(m[it.e]):
                m[target + cell] = m[source + cell]
            work += m[it.e] >> 2
        elif op == i.CLEAR:
            for cell in range(m[b]):
                m[a + cell] = 0
            work += m[b] >> 2
        elif op == i.FIND:
            m[a] = _place_among(m, b, m[c], m[it.d])
            work += m[a] >> 2
        elif op == i.CHECK:
            if not m[b] <= m[a] <= m[c]:
                status = _fault(m, m[it.d], m[a])
                break
        elif op == i.FAIL:
            if m[a]:
                status = _fault(m, m[a], m[b])
                break
        elif op == i.APPEND or op == i.INSERT:
            steps = add_run(m, a, m[b], m[c], m[it.d], op == i.INSERT)
            if steps < 0 or m[a + i.SIZE] >= limits.NUMBER:
                status = _fault(m, i.TOO_MANY_RUNS if steps < 0 else i.TOO_LARGE, m[b])
                break
            work += steps
        elif op == i.NEXT_GROUP:
            work += m[b + i.RUN_COUNT]
            if work > limits.OPERATIONS_IN_A_GAME:
                status = _fault(m, i.TOO_LONG, 0)
                break
            if not next_group(m, a, b, m[it.d]):
                pc = it.e
        elif op == i.ROLL or op == i.DRAW:
            outcome = m[i.ANSWER]
            if outcome >= 0:
                m[i.ANSWER] = -1
            elif m[i.STOPS_AT_CHANCE]:
                status = i.AT_CHANCE
                break
            else:
                outcome = random_outcome(it, m, rng)
            m[a], pc = outcome, _past_note(code, m, pc)
            work += outcome >> 2 if op == i.DRAW else 0
        elif op == i.TRANSFER:
            if m[a] and m[m[a] + 1 + m[c]] < m[it.d]:
                status = _fault(m, i.NOT_THERE, m[c])
                break
            if m[b] and m[m[b]] + m[it.d] >= limits.NUMBER:
                status = _fault(m, i.TOO_LARGE, 0)
                break
            _transfer(m, m[a], m[b], m[c], m[it.d])
        elif op == i.TRANSFER_ALL:
            if m[b] and m[m[b]] + m[m[a]] >= limits.NUMBER:
                status = _fault(m, i.TOO_LARGE, 0)
                break
            for kind in range(m[i.KINDS]):
                copies = m[m[a] + 1 + kind]
                if copies:
                    _transfer(m, m[a], m[b], kind, copies)
            work += m[i.KINDS] >> 2
        elif op == i.SHOW:
            for kind in range(-1, m[i.KINDS] if m[i.LOG_END] else -1):
                if kind < 0 or m[m[a] + 1 + kind]:
                    log(m, i.SHOWN, m[b], m[a], 0, kind, m[m[a] + 1 + kind])
        elif op == i.NOTE:
            if m[i.LOG_END]:
                value = m[it.d]
                seers = m[b]
                is_label = it.e != i.NOWHERE and value != i.PASS
                if is_label:
                    value = m[it.e + value]
                elif value == i.PASS:
                    seers = i.EVERYONE
                log(m, m[a] % i.NAME_STEP, seers, m[c], value, int(is_label), m[a] // i.NAME_STEP)
        elif op == i.NOTE_RUNS:
            for place in range(m[a + i.RUN_COUNT] if m[i.LOG_END] else 0):
                copies = m[a + i.COUNTS + place]
                value = m[a + i.COUNTS + m[c] + place]
                if copies:
                    value = m[it.e + value] if it.e else value
                    log(m, i.MEMBER, m[b], copies, value, int(it.e != i.NOWHERE), 0)
        elif op == i.TURN:
            if m[i.LENGTH] == m[i.STOPS_AT_LENGTH]:
                m[i.VERDICT] = i.BY_SCORE
                pc = m[i.SCORING]
            else:
                m[i.LENGTH] += 1
                if m[i.LOG_END] and m[a] >= 0:
                    log(m, i.BEGAN_TURN, i.EVERYONE, m[a], 0, 0, 0)
        elif op == i.BEGIN:
            m[i.OPTION_COUNT], m[m[i.OPTIONS]] = m[b], m[a]
        elif op == i.OFFER:
            count = m[i.OPTION_COUNT]
            options = m[i.OPTIONS]
            place = 0 if m[b] else count
            while place < count and m[options + place] != m[a]:
                place += 1
                work += 1
            if place == limits.OPTIONS:
                status = _fault(m, i.TOO_MANY_OPTIONS, 0)
                break
            if place == count:
                m[options + count] = m[a]
                m[i.OPTION_COUNT] = count + 1
        elif op == i.CHOOSE:
            m[i.STATEMENTS] = 0
            if not m[i.AUTOPLAYS]:
                status = i.AT_CHOICE
                break
            m[i.AUTOPLAYS] -= 1
            m[a] = m[m[i.OPTIONS] + random_below(whims, m[i.OPTION_COUNT])]
            pc = _after_choice(code, m, pc)
        elif op == i.FIND_OPTION:
            m[a] = _place_among(m, m[i.OPTIONS], m[i.OPTION_COUNT], m[b])
            work += m[a] >> 2
        elif op == i.DECIDE:
            m[i.DETAIL] = m[a]
            status = i.DECIDED
            break
        elif op == i.PUSH:
            for cell in range(m[b]):
                m[m[i.STACK_TOP] + cell] = m[a + cell]
            m[i.STACK_TOP] += m[b]
            work += m[b] >> 2
        elif op == i.POP:
            m[i.STACK_TOP] -= m[b]
            for cell in range(m[b]):
                m[a + cell] = m[m[i.STACK_TOP] + cell]
        elif op == i.CALL:
            m[i.DEPTH] += 1
            m[i.STATEMENTS] += m[b]
            if m[i.DEPTH] >= limits.NESTED_RULES or m[i.STATEMENTS] > limits.STATEMENTS:
                status = _fault(
                    m, i.TOO_DEEP if m[i.DEPTH] >= limits.NESTED_RULES else i.ENDLESS, 0
                )
                break
            if work > limits.OPERATIONS_IN_A_GAME:
                status = _fault(m, i.TOO_LONG, 0)
                break
            m[m[i.STACK_TOP]] = pc
            m[i.STACK_TOP] += 1
            pc = a
        elif op == i.RETURN:
            m[i.DEPTH] -= 1
            pc = m[a]
        elif op == i.RANK:
            if not rank(m):
                status = _fault(m, i.TOO_LARGE, 0)
                break
            if m[i.STOPS_AT_LENGTH] >= 0:
                status = i.OVER
                break
        else:
            status = i.OVER
            break
    m[i.PC] = pc - 1
    m[i.WORK] = work
    return status


@inlined
def random_outcome(it: Instruction, m: Memory, rng: Rng) -> int:
    """Of a ROLL or a DRAW."""
    if it.op == i.ROLL:
        return random_below(rng, m[it.d])
    total = it.b + m[it.c]
    outcome = 0
    ticket = int(random_float(rng) * m[total])
    while ticket >= m[total + 1 + outcome]:
        ticket -= m[total + 1 + outcome]
        outcome += 1
    return outcome


@inlined
def take(code: Code, m: Memory, option: int) -> None:
    """At a choice, take the option with this value."""
    m[code[m[i.PC]].a] = option
    m[i.PC] = _after_choice(code, m, m[i.PC] + 1)


@inlined
def consult(code: Code, m: Memory, rng: Rng, strategy: int) -> int:
    """At a choice: the number of the option that a strategy takes, -1 if it does not care, or -2 at a fault."""
    choice = m[i.PC]
    m[i.PC] += 1 + strategy
    if run(code, m, rng, rng) == i.FAULTED:
        return -2
    m[i.PC] = choice
    return m[i.DETAIL]
