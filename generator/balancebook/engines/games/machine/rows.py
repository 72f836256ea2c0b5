"""The instructions that work on a pile's row of slots. They leave its counts to TRANSFER.

They are compiled apart, and only for a game that has such a pile.
"""

from balancebook.engines.games.machine.control import Memory, fail, log
from balancebook.engines.games.machine.slots import (
    as_serial,
    compare,
    exchange,
    exchange_pieces,
    find_slot,
    index_in,
    is_in_packet,
    new_number,
    serial_in,
    slots_of,
    sort_packet,
)
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.layout import (
    BATCH,
    BATCH_KNOWN_BY,
    COUNTS,
    FIRST_MARK,
    IS_UNSETTLED,
    ITS_PILE,
    KIND,
    KNOWN_BY,
    ROW,
    ROW_CAPACITY,
    ROW_IS_ORDERED,
    ROW_SIZE,
    SEERS,
    SERIAL,
)
from balancebook.engines.jit.compiler import compiled, inlined, spliced

OPCODES = range(i.FIND_SLOT, i.SORT_RUNS + 1)


@inlined
def _everyone(m: Memory) -> int:
    return (1 << m[r.SEATS]) - 1


@inlined
def _is_ordered(m: Memory, pile: int) -> bool:
    return m[m[pile + ROW] + ROW_IS_ORDERED] != 0


@inlined
def _matches(m: Memory, slot: int, kind: int, serial: int) -> bool:
    return m[slot + SERIAL] == serial if serial else m[slot + KIND] == kind


@spliced
def _locate(m: Memory, pile: int, kind: int, piece: int) -> int:
    """One can be taken from a packet unsettled, if that leaves the rest of it in a random order."""
    first, end, width = slots_of(m, pile)
    serial = 0
    for slot in range(first, end, width):
        if m[slot + SERIAL] == serial_in(piece):
            serial = serial_in(piece)
    searched = 0
    for slot in range(end - width, first - width, -width):
        if not m[slot + IS_UNSETTLED]:
            if _matches(m, slot, kind, serial):
                return slot
        elif m[slot + BATCH] != searched:
            searched = m[slot + BATCH]
            found = matching = members = lowest = 0
            for other in range(slot, first - width, -width):
                if is_in_packet(m, other, searched):
                    members += 1
                    lowest = other
                    if _matches(m, other, kind, serial):
                        matching += 1
                        found = other
            is_unbroken = slot - lowest == (members - 1) * width
            if matching:
                return found if is_unbroken and matching in (1, members) else -slot
    return 0


@spliced
def _first_alike(m: Memory, slot: int) -> int:
    _, end, width = slots_of(m, m[slot + ITS_PILE])
    other = end - width
    while compare(m, other, slot, width):
        other -= width
    return other


@spliced
def _forget(m: Memory, slot: int, informed: int, witnesses: int) -> int:
    """A piece is picked out, and not taken from a place that all can see. Returns who knows that place.

    They must know which piece was asked for, and all the pieces down to it. Those who only know what
    has gone still know the pieces that they knew from the top down. The rest cannot tell what has shifted.
    """
    first, end, width = slots_of(m, m[slot + ITS_PILE])
    from_the_top = witnesses | informed
    for other in range(slot, end, width):
        informed &= m[other + KNOWN_BY]
    for other in range(end - width, first - width, -width):
        from_the_top &= m[other + KNOWN_BY]
        m[other + KNOWN_BY] &= informed | from_the_top
        m[other + BATCH_KNOWN_BY] &= informed
    return informed


@spliced
def _lift(m: Memory, piece: int, slot: int, destination: int, informed: int, by_place: int) -> int:
    pile = m[slot + ITS_PILE]
    first, end, width = slots_of(m, pile)
    witnesses = m[pile + SEERS] | (m[destination + SEERS] if destination else 0)
    knowers = m[slot + KNOWN_BY] & informed
    work = 0
    if m[r.LOG_END]:
        log(m, ev.POINTED, m[pile + SEERS], 0, slot, 0, 0)
    if _is_ordered(m, pile) and (not by_place or _everyone(m) & ~informed):
        knowers &= _forget(m, slot, informed, witnesses)
        work += m[pile]
    if m[slot + BATCH_KNOWN_BY] & ~(witnesses | knowers) and by_place != layout.WITH_ITS_BATCH:
        for other in range(first, end, width):
            if m[other + BATCH] == m[slot + BATCH]:
                m[other + BATCH_KNOWN_BY] &= witnesses | knowers
        work += m[pile]
    for cell in range(width):
        m[piece + cell] = m[slot + cell]
    m[piece + KNOWN_BY] = (knowers | m[pile + SEERS]) & _everyone(m)
    if by_place != layout.WITH_ITS_BATCH:
        m[piece + BATCH] = m[piece + IS_UNSETTLED] = m[piece + BATCH_KNOWN_BY] = 0
    for cell in range(slot, end - width):
        m[cell] = m[cell + width]
    for cell in range(end - width, end):
        m[cell] = 0
    m[m[pile + ROW] + ROW_SIZE] -= 1
    return work + ((end - slot) >> 2)


@compiled
def _log_marks(m: Memory, slot: int, width: int, seers: int) -> None:
    for mark in range(slot + FIRST_MARK, slot + width):
        if m[mark]:
            log(m, ev.MARKED, seers, mark, m[slot + KIND], m[mark], layout.NO_OPTION)


@spliced
def _drop(m: Memory, piece: int, pile: int, below: int) -> int:
    first, end, width = slots_of(m, pile)
    row = m[pile + ROW]
    if m[row + ROW_SIZE] == m[row + ROW_CAPACITY]:
        fail(m, r.PILE_IS_FULL, pile)
        return layout.FAILED
    m[piece + ITS_PILE] = pile
    m[piece + KNOWN_BY] = (m[piece + KNOWN_BY] | m[pile + SEERS]) & _everyone(m)
    if not m[piece + SERIAL] and not m[piece + IS_UNSETTLED]:
        m[piece + SERIAL] = as_serial(new_number(m))
    slot = first + below * width
    if not _is_ordered(m, pile):
        m[piece + KNOWN_BY] = 0
        slot = end
        while slot > first and compare(m, slot - width, piece, width) <= 0:
            slot -= width
    for cell in range(end - 1, slot - 1, -1):
        m[cell + width] = m[cell]
    for cell in range(width):
        m[slot + cell] = m[piece + cell]
    m[row + ROW_SIZE] += 1
    if m[r.LOG_END]:
        _log_marks(m, slot, width, m[pile + SEERS])
    return 1 + ((end - slot) >> 2)


@spliced
def _set_mark(m: Memory, slot: int, mark: int, value: int) -> int:
    pile = m[slot + ITS_PILE]
    first, end, width = slots_of(m, pile)
    if m[r.LOG_END] and m[slot + mark] != value:
        log(m, ev.MARKED, m[pile + SEERS], slot + mark, m[slot + KIND], value, m[slot + mark])
    m[slot + mark] = value
    work = 0
    while not _is_ordered(m, pile):
        other = slot - width
        if other < first or compare(m, other, slot, width) >= 0:
            other = slot + width
            if other == end or compare(m, slot, other, width) >= 0:
                break
        exchange_pieces(m, slot, other, width)
        slot = other
        work += 2
    return work


@spliced
def _shuffle(m: Memory, pile: int, below: int, count: int) -> int:
    """A name cannot follow a piece through a shuffle, unless the piece has marks to tell it by."""
    if count < 2:
        return 0
    bottom, _, width = slots_of(m, pile)
    first = bottom + below * width
    end = first + count * width
    batch = new_number(m)
    knowers = _everyone(m)
    for slot in range(first, end, width):
        knowers &= m[slot + KNOWN_BY] | m[slot + BATCH_KNOWN_BY]
    for slot in range(first, end, width):
        m[slot + BATCH] = batch
        m[slot + IS_UNSETTLED] = 1
        m[slot + KNOWN_BY] = 0
        m[slot + BATCH_KNOWN_BY] = knowers
        if width == FIRST_MARK:
            m[slot + SERIAL] = 0
    return count + (sort_packet(m, first, end, width, batch) >> 1)


@spliced
def _list_packet(m: Memory, runs: int, capacity: int, wanted: int) -> int:
    first, end, width = slots_of(m, m[wanted + ITS_PILE])
    count = size = last = 0
    for slot in range(first, end, width):
        if is_in_packet(m, slot, m[wanted + BATCH]):
            if not count or width > FIRST_MARK or m[slot + KIND] != m[last + KIND]:
                m[runs + COUNTS + count] = 0
                count += 1
            m[runs + COUNTS + count - 1] += 1
            m[runs + COUNTS + capacity + count - 1] = last = slot
            size += 1
    m[runs + layout.RUN_COUNT] = count
    m[runs + layout.SIZE] = size
    return size >> 1


@spliced
def _settle(m: Memory, slot: int, chosen: int, seers: int) -> int:
    """The pieces between them shift along, so that the packet stays sorted."""
    _, _, width = slots_of(m, m[slot + ITS_PILE])
    step = width if chosen < slot else -width
    work = abs(slot - chosen) // width
    for other in range(chosen + step, slot + step, step):
        if is_in_packet(m, other, m[slot + BATCH]):
            exchange_pieces(m, chosen, other, width)
            chosen = other
    m[slot + IS_UNSETTLED] = 0
    if not m[slot + SERIAL]:
        m[slot + SERIAL] = as_serial(new_number(m))
    if m[r.LOG_END] and _everyone(m) & ~seers:
        log(m, ev.SETTLED, 0, 0, 0, 0, 0)
    return work >> 1


@spliced
def _show(m: Memory, slot: int, seers: int) -> None:
    pile = m[slot + ITS_PILE]
    _, end, width = slots_of(m, pile)
    if _is_ordered(m, pile):
        m[slot + KNOWN_BY] |= seers & _everyone(m)
        if m[r.LOG_END]:
            log(m, ev.PEEKED, seers, pile, (end - slot) // width, m[slot + KIND], 1)
    if m[r.LOG_END]:
        _log_marks(m, slot, width, seers)


@spliced
def _swap(m: Memory, one: int, other: int) -> int:
    first, end, width = slots_of(m, one)
    theirs, their_end, _ = slots_of(m, other)
    cells = max(end - first, their_end - theirs)
    exchange(m, first, theirs, 0, cells)
    exchange(m, m[one + ROW], m[other + ROW], ROW_SIZE, ROW_SIZE + 1)
    for slot in range(first, first + their_end - theirs, width):
        m[slot + ITS_PILE] = one
    for slot in range(theirs, theirs + end - first, width):
        m[slot + ITS_PILE] = other
    return cells >> 2


@compiled
def _is_before(m: Memory, one: int, other: int) -> bool:
    if index_in(one) != index_in(other):
        return index_in(one) < index_in(other)
    slot = find_slot(m, one, m[r.ROWS])
    theirs = find_slot(m, other, m[r.ROWS])
    if not slot or not theirs:
        return slot < theirs
    width = min(slots_of(m, m[slot + ITS_PILE])[2], slots_of(m, m[theirs + ITS_PILE])[2])
    return compare(m, slot, theirs, width) < 0


@spliced
def _sort_runs(m: Memory, runs: int, capacity: int) -> int:
    counts = runs + COUNTS
    work = 0
    for newest in range(counts + 1, counts + m[runs + layout.RUN_COUNT]):
        run = newest
        while run > counts and _is_before(m, m[run + capacity], m[run - 1 + capacity]):
            exchange(m, run, run - 1, 0, 1)
            exchange(m, run, run - 1, capacity, capacity + 1)
            run -= 1
        work += 2 * (1 + newest - run)
    return work


def execute(m: Memory, op: int, a: int, b: int, c: int, d: int, e: int) -> int:
    """A callback, as `bulk.execute` is."""
    if op == i.FIND_SLOT:
        m[a] = find_slot(m, m[b], c)
        return 2
    if op == i.LOCATE:
        m[a] = _locate(m, m[b], m[c], m[d])
        return m[m[b]] >> 1
    if op == i.FIRST_ALIKE:
        m[a] = _first_alike(m, m[b])
        return 2
    if op == i.LIFT:
        return _lift(m, a, m[b], m[c], m[d], m[e])
    if op == i.DROP:
        return _drop(m, a, m[b], m[c])
    if op == i.SET_MARK:
        return _set_mark(m, m[a], m[b], m[c])
    if op == i.SHUFFLE:
        return _shuffle(m, m[a], m[b], m[c])
    if op == i.LIST_PACKET:
        return _list_packet(m, a, m[b], m[c])
    if op == i.SETTLE:
        return _settle(m, m[a], m[b], m[c])
    if op == i.SHOW_SLOT:
        _show(m, m[a], m[b])
        return 0
    if op == i.SWAP_ROWS:
        return _swap(m, m[a], m[b])
    if op == i.SORT_RUNS:
        return _sort_runs(m, a, m[b])
    fail(m, r.UNKNOWN_INSTRUCTION, op)
    return layout.FAILED
