"""Pack a position into bytes, and restore it.

The bytes hold the instruction to resume at, the cells that are live there, and the stack. Each number
takes as few bytes as it needs, and a row of zeros takes two. An ending has the instruction 0.
"""

import numpy as np

from balancebook.engines.games.machine.interpreter import Code, Memory
from balancebook.engines.games.program import instructions as i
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
def _put_cells(m: Memory, start: int, count: int, data: Bytes, at: int) -> int:
    cell = start
    end = start + count
    while cell < end:
        at = _put(data, at, m[cell])
        cell += 1
        if m[cell - 1] == 0:
            first = cell
            while cell < end and m[cell] == 0:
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


@compiled
def pack(code: Code, m: Memory, ending_width: int, data: Bytes, at: int) -> int:
    """Of a machine that has stopped. Returns where the bytes end."""
    pc = m[i.PC]
    if code[pc].op == i.HALT:
        return _put_cells(m, i.ENDING, ending_width, data, _put(data, at, 0))
    if code[pc].op == i.CHOOSE:
        pc = code[pc].d
    at = _put(data, at, pc + 1)
    live = code[pc].e
    for block in range(live + 1, live + 1 + 2 * m[live], 2):
        at = _put_cells(m, m[block], m[block + 1], data, at)
    at = _put(data, at, m[i.DEPTH])
    if m[i.DEPTH]:
        stacked = m[i.STACK_TOP] - m[i.STACK]
        at = _put_cells(m, m[i.STACK], stacked, data, _put(data, at, stacked))
    return at


@compiled
def unpack(code: Code, m: Memory, ending_width: int, data: Bytes, at: int) -> None:
    """Running on from here stops at the same place again."""
    pc, at = _get(data, at)
    if pc == 0:
        _get_cells(m, i.ENDING, ending_width, data, at)
        return
    m[i.PC] = pc - 1
    live = code[pc - 1].e
    for block in range(live + 1, live + 1 + 2 * m[live], 2):
        at = _get_cells(m, m[block], m[block + 1], data, at)
    stacked = 0
    m[i.DEPTH], at = _get(data, at)
    if m[i.DEPTH]:
        stacked, at = _get(data, at)
        _get_cells(m, m[i.STACK], stacked, data, at)
    m[i.STACK_TOP] = m[i.STACK] + stacked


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
        at = at + 7
    return mixed(hashed, 1)
