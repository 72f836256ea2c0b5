"""Read and change a pile through its index, at a cost that goes by what it holds.

Nothing else may change a pile's counts, or its index and tallies would no longer match them.
"""

from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.layout import BLOCK, BLOCK_BITS, LAST_BIT, TALLY_TABLE
from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.primitives import lowest_bit
from balancebook.engines.jit.records import Vector


@inlined
def _blocks(m: Vector[int]) -> int:
    return (m[r.KINDS] + BLOCK - 1) >> BLOCK_BITS


@inlined
def _masks(m: Vector[int], pile: int) -> int:
    return pile + 1 + m[r.KINDS]


@inlined
def _summary(m: Vector[int], pile: int) -> int:
    return _masks(m, pile) + 2 * _blocks(m)


@inlined
def _with_bit(bits: int, place: int, is_set: bool) -> int:
    return bits & ~(1 << place) | int(is_set) << place


@inlined
def change(m: Vector[int], pile: int, kind: int, copies: int) -> None:
    """Add so many, or with a negative number take them away."""
    block = kind >> BLOCK_BITS
    mask = _masks(m, pile) + block
    total = mask + _blocks(m)
    summary = _summary(m, pile)
    m[pile] += copies
    m[pile + 1 + kind] += copies
    m[total] += copies
    m[mask] = _with_bit(m[mask], kind & BLOCK - 1, m[pile + 1 + kind] != 0)
    if block < LAST_BIT:
        m[summary] = _with_bit(m[summary], block, m[total] != 0)
    table = m[pile + TALLY_TABLE]
    if table:
        for pair in range(table + m[table + 1 + kind], table + m[table + 2 + kind], 2):
            m[pile + m[pair]] += m[pair + 1] * copies


@inlined
def next_kind(m: Vector[int], pile: int, after: int) -> int:
    """The first kind that it has after this one, or -1. To begin, give -1."""
    kind = after + 1
    masks = _masks(m, pile)
    while kind < m[r.KINDS]:
        bits = m[masks + (kind >> BLOCK_BITS)] >> (kind & BLOCK - 1)
        if bits:
            return kind + lowest_bit(bits)
        block = (kind >> BLOCK_BITS) + 1
        later = m[_summary(m, pile)] >> min(block, LAST_BIT)
        if not later:
            break
        kind = (block + lowest_bit(later)) << BLOCK_BITS
    return -1


@inlined
def kind_at(m: Vector[int], pile: int, place: int) -> int:
    """Of the piece at this place from 0, with the pieces in order of kind."""
    masks = _masks(m, pile)
    totals = masks + _blocks(m)
    block = 0
    while place >= m[totals + block]:
        place -= m[totals + block]
        block += 1
    bits = m[masks + block]
    while True:
        kind = (block << BLOCK_BITS) + lowest_bit(bits)
        place -= m[pile + 1 + kind]
        if place < 0:
            return kind
        bits &= bits - 1


@compiled
def empty(m: Vector[int], pile: int) -> None:
    kind = next_kind(m, pile, -1)
    while kind >= 0:
        change(m, pile, kind, -m[pile + 1 + kind])
        kind = next_kind(m, pile, kind)


@inlined
def _exchange(m: Vector[int], one: int, other: int) -> None:
    m[one], m[other] = m[other], m[one]


@inlined
def swap(m: Vector[int], one: int, other: int) -> int:
    """Of two piles with one name. Returns how many kinds they have."""
    kinds = 0
    kind = next_kind(m, one, -1)
    while kind >= 0:
        _exchange(m, one + 1 + kind, other + 1 + kind)
        kind = next_kind(m, one, kind)
        kinds += 1
    kind = next_kind(m, other, -1)
    while kind >= 0:
        # The masks are not yet swapped, so they show which kinds have been done.
        if not m[_masks(m, one) + (kind >> BLOCK_BITS)] >> (kind & BLOCK - 1) & 1:
            _exchange(m, one + 1 + kind, other + 1 + kind)
        kind = next_kind(m, other, kind)
        kinds += 1
    table = m[one + TALLY_TABLE]
    for cell in range(2 * _blocks(m) + 1 + (m[table] if table else 0)):
        _exchange(m, _masks(m, one) + cell, _masks(m, other) + cell)
    _exchange(m, one, other)
    return kinds
