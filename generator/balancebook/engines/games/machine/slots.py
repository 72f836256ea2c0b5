"""Find a piece's slot, and pack rows of slots into a position. `program.layout` describes them."""

from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.layout import (
    BATCH,
    FIRST_MARK,
    FIRST_SLOT,
    IS_UNSETTLED,
    KIND,
    ROW,
    ROW_SIZE,
    ROW_WIDTH,
    SERIAL,
    TAG_STEP,
    UNTAGGED,
)
from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.records import Vector

index_in = inlined(layout.index_in)


@inlined
def slots_of(m: Vector[int], pile: int) -> tuple[int, int, int]:
    """The bottom slot, the address past the top one, and the width of each."""
    row = m[pile + ROW]
    first = row + FIRST_SLOT
    return first, first + m[row + ROW_SIZE] * m[row + ROW_WIDTH], m[row + ROW_WIDTH]


@inlined
def serial_in(piece: int) -> int:
    """Or 0 if it has no tag."""
    return piece - piece % TAG_STEP if piece > layout.NO_OPTION else 0


@inlined
def new_number(m: Vector[int]) -> int:
    """For a serial or a batch."""
    m[r.LAST_NUMBER] += 1
    return m[r.LAST_NUMBER]


@inlined
def as_serial(number: int) -> int:
    return UNTAGGED + number * TAG_STEP


@compiled
def find_slot(m: Vector[int], piece: int, piles: int) -> int:
    """Among the piles that are listed at this address. It is 0 if none of them has this very piece."""
    serial = serial_in(piece)
    for listed in range(piles + 1, piles + 1 + (m[piles] if serial else 0)):
        first, end, width = slots_of(m, m[listed])
        for slot in range(first, end, width):
            if m[slot + SERIAL] == serial:
                return slot
    return 0


@compiled
def as_packed(m: Vector[int], piece: int) -> int:
    """Serials depend on how play went, so a position has the piece's slot in place of one."""
    slot = find_slot(m, piece, m[r.ROWS])
    return as_serial(slot) + piece % TAG_STEP if slot else index_in(piece)


@inlined
def compare(m: Vector[int], one: int, other: int, width: int) -> int:
    """By their kinds, and then by their marks. It is below 0 if the first is less."""
    gap = m[one + KIND] - m[other + KIND]
    mark = FIRST_MARK
    while not gap and mark < width:
        gap = m[one + mark] - m[other + mark]
        mark += 1
    return gap


@inlined
def is_in_packet(m: Vector[int], slot: int, batch: int) -> bool:
    return m[slot + IS_UNSETTLED] != 0 and m[slot + BATCH] == batch


@inlined
def exchange(m: Vector[int], one: int, other: int, start: int, end: int) -> None:
    for cell in range(start, end):
        m[one + cell], m[other + cell] = m[other + cell], m[one + cell]


@inlined
def exchange_pieces(m: Vector[int], one: int, other: int, width: int) -> None:
    """What is known of each place stays with the place."""
    exchange(m, one, other, KIND, SERIAL + 1)
    exchange(m, one, other, FIRST_MARK, width)


@compiled
def sort_packet(m: Vector[int], first: int, end: int, width: int, batch: int) -> int:
    """An insertion sort of these slots that are in the packet, from the bottom up. Returns the work."""
    work = 0
    for newest in range(first, end, width):
        slot = newest
        below = newest - width if is_in_packet(m, newest, batch) else first - width
        while below >= first:
            if is_in_packet(m, below, batch):
                if compare(m, below, slot, width) <= 0:
                    break
                exchange_pieces(m, below, slot, width)
                slot = below
            below -= width
            work += 1
    return work
