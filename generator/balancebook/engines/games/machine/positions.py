"""Pack a position into bytes, and restore it.

The bytes hold the instruction to resume at, the regions that are live there, the piles, their rows and the stack.
Each number takes as few bytes as it needs, and a row of zeros takes two. An ending has the instruction 0.
"""

import numpy as np

from balancebook.engines.games.machine import piles, slots
from balancebook.engines.games.machine.control import Code, Memory
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.records import Vector

Bytes = Vector[int]
BYTES_FOR_A_CELL = 9
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@inlined
def _put(data: Bytes, at: int, number: int) -> int:
    rest = (number << 1) ^ (number >> 63)
    while rest > 127:
        data[at] = rest & 127 | 128
        rest >>= 7
        at += 1
    data[at] = rest
    return at + 1


@inlined
def _get(data: Bytes, at: int) -> tuple[int, int]:
    rest = shift = 0
    while data[at] > 127:
        rest |= int(np.int64(data[at] & 127)) << shift
        shift += 7
        at += 1
    rest |= int(np.int64(data[at])) << shift
    return (rest >> 1) ^ -(rest & 1), at + 1


@inlined
def _plain(m: Memory, value: int) -> int:
    return value if value <= layout.NO_OPTION else slots.as_packed(m, value)


@inlined
def _put_cells(m: Memory, start: int, count: int, data: Bytes, at: int) -> int:
    cell = start
    end = start + count
    while cell < end:
        value = _plain(m, m[cell])
        at = _put(data, at, value)
        cell += 1
        if value == 0:
            first = cell
            while cell < end and _plain(m, m[cell]) == 0:
                cell += 1
            at = _put(data, at, cell - first)
    return at


@inlined
def _get_cells(m: Memory, start: int, count: int, data: Bytes, at: int) -> int:
    cell = start
    while cell < start + count:
        m[cell], at = _get(data, at)
        cell += 1
        if m[cell - 1] == 0:
            zeros, at = _get(data, at)
            for _ in range(zeros):
                m[cell] = 0
                cell += 1
    return at


@inlined
def _put_runs(m: Memory, runs: int, capacity: int, data: Bytes, at: int) -> int:
    at = _put(data, at, m[runs + layout.RUN_COUNT])
    at = _put(data, at, m[runs + layout.SIZE])
    for count in range(runs + layout.COUNTS, runs + layout.COUNTS + m[runs + layout.RUN_COUNT]):
        at = _put(data, _put(data, at, m[count]), _plain(m, m[count + capacity]))
    return at


@inlined
def _get_runs(m: Memory, runs: int, capacity: int, data: Bytes, at: int) -> int:
    m[runs + layout.RUN_COUNT], at = _get(data, at)
    m[runs + layout.SIZE], at = _get(data, at)
    for count in range(runs + layout.COUNTS, runs + layout.COUNTS + m[runs + layout.RUN_COUNT]):
        m[count], at = _get(data, at)
        m[count + capacity], at = _get(data, at)
    return at


@inlined
def put_pile(m: Memory, pile: int, data: Bytes, at: int) -> int:
    """Each kind that it has with its count, and then -1."""
    kind = piles.next_kind(m, pile, -1)
    while kind >= 0:
        at = _put(data, _put(data, at, kind), m[pile + 1 + kind])
        kind = piles.next_kind(m, pile, kind)
    return _put(data, at, -1)


@inlined
def _get_pile(m: Memory, pile: int, data: Bytes, at: int) -> int:
    piles.empty(m, pile)
    kind, at = _get(data, at)
    while kind >= 0:
        copies, at = _get(data, at)
        piles.change(m, pile, kind, copies)
        kind, at = _get(data, at)
    return at


@compiled
def _put_rows(m: Memory, data: Bytes, at: int) -> int:
    """An unsettled slot has how far below it the last of its packet is, or 1 for none."""
    for listed in range(m[r.ROWS] + 1, m[r.ROWS] + 1 + m[m[r.ROWS]]):
        first, end, width = slots.slots_of(m, m[listed])
        for slot in range(first, end, width):
            at = _put(data, _put(data, at, m[slot + layout.KIND]), m[slot + layout.KNOWN_BY])
            below = slot - width if m[slot + layout.IS_UNSETTLED] else slot
            while first <= below < slot and not slots.is_in_packet(
                m, below, m[slot + layout.BATCH]
            ):
                below -= width
            at = _put(data, at, slot - below if below >= first else 1)
            for mark in range(slot + layout.FIRST_MARK, slot + width):
                at = _put(data, at, m[mark])
    return at


@compiled
def _get_rows(m: Memory, data: Bytes, at: int) -> int:
    """A slot's address serves as its serial, and as the number of a packet that starts there."""
    m[r.LAST_NUMBER] = m[r.STACK]
    for listed in range(m[r.ROWS] + 1, m[r.ROWS] + 1 + m[m[r.ROWS]]):
        pile = m[listed]
        first, end, width = slots.slots_of(m, pile)
        m[m[pile + layout.ROW] + layout.ROW_SIZE] = m[pile]
        for cell in range(first, max(end, first + m[pile] * width)):
            m[cell] = 0
        for slot in range(first, first + m[pile] * width, width):
            m[slot + layout.ITS_PILE] = pile
            m[slot + layout.KIND], at = _get(data, at)
            m[slot + layout.KNOWN_BY], at = _get(data, at)
            gap, at = _get(data, at)
            if gap:
                m[slot + layout.IS_UNSETTLED] = 1
                m[slot + layout.BATCH] = slot if gap == 1 else m[slot - gap + layout.BATCH]
            if not gap or width > layout.FIRST_MARK:
                m[slot + layout.SERIAL] = slots.as_serial(slot)
            for mark in range(slot + layout.FIRST_MARK, slot + width):
                m[mark], at = _get(data, at)
    return at


@inlined
def pack(code: Code, m: Memory, ending_width: int, data: Bytes, at: int) -> int:
    """Of a machine that has stopped. Returns where the bytes end."""
    pc = m[r.PC]
    if code[pc].op == i.HALT:
        return _put_cells(m, r.ENDING, ending_width, data, _put(data, at, 0))
    if code[pc].op == i.CHOOSE:
        pc = code[pc].d
    at = _put(data, at, pc + 1)
    live = code[pc].e
    for region in range(live + 1, live + 1 + 2 * m[live], 2):
        if m[region + 1] < 0:
            at = _put_runs(m, m[region], -m[region + 1], data, at)
        else:
            at = _put_cells(m, m[region], m[region + 1], data, at)
    for pile in range(m[r.PILES] + 1, m[r.PILES] + 1 + m[m[r.PILES]]):
        at = put_pile(m, m[pile], data, at)
    if m[m[r.ROWS]]:
        at = _put_rows(m, data, at)
    at = _put(data, at, m[r.DEPTH])
    if m[r.DEPTH]:
        stacked = m[r.STACK_TOP] - m[r.STACK]
        at = _put_cells(m, m[r.STACK], stacked, data, _put(data, at, stacked))
    return at


@compiled
def unpack(code: Code, m: Memory, ending_width: int, data: Bytes, at: int) -> None:
    """Running on from here stops at the same place again."""
    pc, at = _get(data, at)
    if pc == 0:
        _get_cells(m, r.ENDING, ending_width, data, at)
        return
    m[r.PC] = pc - 1
    live = code[pc - 1].e
    for region in range(live + 1, live + 1 + 2 * m[live], 2):
        if m[region + 1] < 0:
            at = _get_runs(m, m[region], -m[region + 1], data, at)
        else:
            at = _get_cells(m, m[region], m[region + 1], data, at)
    for pile in range(m[r.PILES] + 1, m[r.PILES] + 1 + m[m[r.PILES]]):
        at = _get_pile(m, m[pile], data, at)
    if m[m[r.ROWS]]:
        at = _get_rows(m, data, at)
    stacked = 0
    m[r.DEPTH], at = _get(data, at)
    if m[r.DEPTH]:
        stacked, at = _get(data, at)
        _get_cells(m, m[r.STACK], stacked, data, at)
    m[r.STACK_TOP] = m[r.STACK] + stacked


@inlined
def mixed(hashed: np.uint64, number: int) -> np.uint64:
    hashed = (hashed ^ np.uint64(number)) * _MULTIPLIER
    return hashed ^ (hashed >> np.uint64(29))


@inlined
def hash_of(data: Bytes, start: int, end: int) -> np.uint64:
    hashed = np.uint64(end - start)
    at = start
    while at < end:
        word = 0
        for place in range(at, min(at + 7, end)):
            word = word << 8 | int(np.int64(data[place]))
        hashed = mixed(hashed, word)
        at += 7
    return mixed(hashed, 1)
