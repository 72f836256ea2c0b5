"""The instructions that work on a whole region, runs or a pile. None of them jumps.

One that meets a fault changes nothing that running it again would read.
"""

import math

from balancebook.engines.games import limits
from balancebook.engines.games.machine import piles
from balancebook.engines.games.machine.control import Code, Instruction, Memory, fail, log
from balancebook.engines.games.machine.runs import add_run, copy_runs
from balancebook.engines.games.machine.slots import index_in, serial_in
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import call, records
from balancebook.engines.jit.compiler import compiled, inlined, spliced

FAILED = layout.FAILED
OPCODES = (
    *(i.GCD, i.POWER, i.ROOT, i.COPY, i.CLEAR, i.FIND, i.APPEND, i.INSERT, i.COPY_RUNS, i.SUM),
    *(i.TRANSFER, i.TRANSFER_ALL, i.SWAP, i.SHOW, i.NOTE, i.NOTE_RUNS, i.OFFER, i.FIND_OPTION),
    *(i.PUSH, i.POP, i.PUSH_RUNS, i.POP_RUNS, i.TAG, i.UNTAG),
)


@inlined
def _failed(m: Memory, fault: int, detail: int) -> int:
    fail(m, fault, detail)
    return FAILED


@inlined
def _copy(m: Memory, to: int, start: int, count: int) -> int:
    for cell in range(count):
        m[to + cell] = m[start + cell]
    return count >> 2


@inlined
def _place_among(m: Memory, start: int, count: int, wanted: int) -> int:
    place = 0
    while place < count and m[start + place] != wanted:
        place += 1
    return place


@spliced
def _power(m: Memory, result: int, base: int, exponent: int) -> int:
    if abs(base) < 2:
        exponent = min(exponent, 2 + exponent % 2)
    power = 1
    for _ in range(exponent):
        if abs(float(power) * base) >= limits.NUMBER:
            return _failed(m, r.TOO_LARGE, 0)
        power *= base
    m[result] = power
    return 0


@spliced
def _sum(m: Memory, result: int, pile: int, weights: int, tally: int) -> int:
    if tally and m[pile] < layout.LARGEST_TALLIED_PILE:
        m[result] = m[pile + tally]
        return 0
    total = work = 0
    kind = piles.next_kind(m, pile, -1)
    while kind >= 0:
        total += m[weights + kind] * m[pile + 1 + kind]
        if max(abs(float(m[weights + kind]) * m[pile + 1 + kind]), abs(total)) >= limits.NUMBER:
            return _failed(m, r.TOO_LARGE, 0)
        kind = piles.next_kind(m, pile, kind)
        work += 1
    m[result] = total
    return work


@inlined
def _transfer(m: Memory, source: int, destination: int, kind: int, copies: int, seers: int) -> None:
    if source:
        piles.change(m, source, kind, -copies)
        seers |= m[source + layout.SEERS]
    if destination:
        piles.change(m, destination, kind, copies)
        seers |= m[destination + layout.SEERS]
    if m[r.LOG_END]:
        log(m, ev.MOVED, seers, source, destination, kind, copies)


@spliced
def _transfer_all(m: Memory, source: int, destination: int) -> int:
    if destination and m[destination] + m[source] >= limits.NUMBER:
        return _failed(m, r.TOO_LARGE, 0)
    work = 0
    kind = piles.next_kind(m, source, -1)
    while kind >= 0:
        _transfer(m, source, destination, kind, m[source + 1 + kind], 0)
        kind = piles.next_kind(m, source, kind)
        work += 2
    return work


@spliced
def _show(m: Memory, pile: int, seers: int) -> None:
    log(m, ev.SHOWN, seers, pile, 0, -1, m[pile])
    kind = piles.next_kind(m, pile, -1)
    while kind >= 0:
        log(m, ev.SHOWN, seers, pile, 0, kind, m[pile + 1 + kind])
        kind = piles.next_kind(m, pile, kind)


@spliced
def _note(m: Memory, it: Instruction) -> None:
    value = m[it.d]
    seers = ev.EVERYONE if value == layout.PASS else m[it.b]
    is_label = it.e != r.NOWHERE and value != layout.PASS
    if is_label:
        value = m[it.e + index_in(value)]
    log(m, m[it.a] % ev.NAME_STEP, seers, m[it.c], value, int(is_label), m[it.a] // ev.NAME_STEP)


@spliced
def _note_runs(m: Memory, it: Instruction) -> None:
    for count in range(it.a + layout.COUNTS, it.a + layout.COUNTS + m[it.a + layout.RUN_COUNT]):
        if m[count]:
            item = m[count + m[it.c]]
            value = m[it.d + index_in(item)] if it.d else item
            log(m, ev.MEMBER, m[it.b], m[count], value, int(it.d != r.NOWHERE), 0)


@spliced
def _offer(m: Memory, option: int, may_repeat: int) -> int:
    count = m[r.OPTION_COUNT]
    place = _place_among(m, m[r.OPTIONS], count, option) if may_repeat else count
    if place == limits.OPTIONS:
        return _failed(m, r.TOO_MANY_OPTIONS, 0)
    if place == count:
        m[m[r.OPTIONS] + count] = option
        m[r.OPTION_COUNT] = count + 1
    return place if may_repeat else 0


@spliced
def _push_runs(m: Memory, runs: int, capacity: int) -> int:
    """They are packed into as much room as they need, and then comes how many there are."""
    count = m[runs + layout.RUN_COUNT]
    top = m[r.STACK_TOP]
    copy_runs(m, top, count, runs, capacity)
    m[top + layout.COUNTS + 2 * count] = count
    m[r.STACK_TOP] = top + layout.COUNTS + 2 * count + 1
    return count


@spliced
def _pop_runs(m: Memory, runs: int, capacity: int) -> int:
    count = m[m[r.STACK_TOP] - 1]
    m[r.STACK_TOP] -= layout.COUNTS + 2 * count + 1
    copy_runs(m, runs, capacity, m[r.STACK_TOP], count)
    return count


@compiled
def execute(it: Instruction, m: Memory) -> int:
    """Returns the work that it took beyond one operation, or FAILED."""
    op = it.op
    a = it.a
    b = it.b
    c = it.c
    if op == i.TRANSFER:
        if m[a] and m[m[a] + 1 + m[c]] < m[it.d]:
            return _failed(m, r.NOT_THERE, m[c])
        if m[b] and m[m[b]] + m[it.d] >= limits.NUMBER:
            return _failed(m, r.TOO_LARGE, 0)
        _transfer(m, m[a], m[b], m[c], m[it.d], m[it.e])
        return 2
    if op == i.TRANSFER_ALL:
        return _transfer_all(m, m[a], m[b])
    if op == i.SWAP:
        return piles.swap(m, m[a], m[b])
    if op == i.SUM:
        return _sum(m, a, m[b], c, m[it.d])
    if op == i.APPEND or op == i.INSERT:
        if m[a + layout.SIZE] + m[it.d] >= limits.NUMBER:
            return _failed(m, r.TOO_LARGE, 0)
        steps = add_run(m, a, m[b], m[c], m[it.d], op == i.INSERT)
        return steps if steps >= 0 else _failed(m, r.TOO_MANY_RUNS, m[b])
    if op == i.COPY_RUNS:
        copy_runs(m, a + m[b], m[it.e], c + m[it.d], m[it.e])
        return m[c + m[it.d] + layout.RUN_COUNT]
    if op == i.COPY:
        return _copy(m, a + m[b], c + m[it.d], m[it.e])
    if op == i.CLEAR:
        for cell in range(m[b]):
            m[a + cell] = 0
        return m[b] >> 2
    if op == i.FIND:
        m[a] = _place_among(m, b, m[c], m[it.d])
        return m[a] >> 2
    if op == i.FIND_OPTION:
        m[a] = _place_among(m, m[r.OPTIONS], m[r.OPTION_COUNT], m[b])
        return m[a] >> 2
    if op == i.OFFER:
        return _offer(m, m[a], m[b])
    if op == i.PUSH:
        m[r.STACK_TOP] += m[b]
        return _copy(m, m[r.STACK_TOP] - m[b], a, m[b])
    if op == i.POP:
        m[r.STACK_TOP] -= m[b]
        return _copy(m, a, m[r.STACK_TOP], m[b])
    if op == i.PUSH_RUNS:
        return _push_runs(m, a, m[b])
    if op == i.POP_RUNS:
        return _pop_runs(m, a, m[b])
    if op == i.POWER:
        return _power(m, a, m[b], m[c])
    if i.FIND_SLOT <= op <= i.SORT_RUNS:
        return call(m[r.ROW_ENGINE], m, op, a, b, c, it.d, it.e)
    if op == i.TAG:
        m[a] = serial_in(m[c]) + 2 * m[b] if serial_in(m[c]) else m[b]
    elif op == i.UNTAG:
        m[a] = index_in(m[b])
    elif op == i.GCD:
        m[a] = math.gcd(m[b], m[c])
    elif op == i.ROOT:
        root = int(math.sqrt(m[b]))
        m[a] = root - (root * root > m[b])
    elif op == i.SHOW:
        if m[r.LOG_END]:
            _show(m, m[a], m[b])
    elif op == i.NOTE:
        if m[r.LOG_END]:
            _note(m, it)
    elif op == i.NOTE_RUNS:
        if m[r.LOG_END]:
            _note_runs(m, it)
    else:
        return _failed(m, r.UNKNOWN_INSTRUCTION, op)
    return 0


def execute_at(instruction: Code, m: Memory) -> int:
    """A callback, for native code."""
    return execute(records(instruction)[0], m)
