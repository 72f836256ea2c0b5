"""Keep track of where hidden pieces are, from just the events that a seat saw.

For each pile a seat has a *note*: its size, its *lot*, and how many of each kind it is sure to hold.
A lot is the pieces that may be in any of several piles, which unseen moves have connected. It has how
many came unseen from the box, the pile that they came to, and how many of each kind besides.
"""

from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.interface import STARTED, STOPPED
from balancebook.engines.games.machine import piles, slots
from balancebook.engines.games.machine.control import Code, Memory
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import Program
from balancebook.engines.jit.callbacks import unpacked
from balancebook.engines.jit.compiler import compiled, inlined, spliced
from balancebook.engines.jit.primitives import copy_cells
from balancebook.engines.jit.records import Record, Vector, blanks
from balancebook.engines.jit.rng import Rng, random_float

SIZE, LOT, COUNTS = range(3)
FRESH, ENTRANCE = range(2)


class RecallSizes(Record):
    first: int  # where the seats' recall starts in memory, or 0 if nothing is hidden
    width: int  # of each seat's
    piles: int
    # Those that it is kept for, from 0. One past the last player is an onlooker, who sees what they all do.
    first_seat: int
    last_seat: int


class RecallMap(NamedTuple):
    sizes: Vector[RecallSizes]
    pile_at: Array  # by address
    piles: Array  # addresses
    first_pile: Array  # by the label of a name that each player has
    # For each pile, the cumulative odds of the kinds that come to it unseen from the box.
    added: Array


def recall_map(image: Image, events: Array) -> RecallMap:
    """The events are those of some random games."""
    program = image.program
    sizes = blanks(RecallSizes, 1)
    sizes[0].first = image.first_bot_cell if program.has_hidden_piles else 0
    sizes[0].width = width(program)
    sizes[0].piles = len(program.piles)
    sizes[0].last_seat = program.seats
    pile_at = np.zeros(program.declared[1], np.int64)
    first_pile = np.zeros(len(program.labels), np.int64)
    for number, it in reversed(list(enumerate(program.piles))):
        pile_at[it.address] = number
        if it.name in program.labels:
            first_pile[program.labels.index(it.name)] = number
    piles = np.array([it.address for it in program.piles], np.int64)
    added = np.full((len(piles), len(program.kinds)), 1e-9)
    fresh = events[(events[:, 0] == ev.MOVED) & (events[:, 2] == 0)]
    for name in {it.name for it in program.piles}:
        alike = [n for n, it in enumerate(program.piles) if it.name == name]
        own = fresh[np.isin(fresh[:, 3], piles[alike])]
        added[alike] += np.bincount(own[:, 4], own[:, 5], len(program.kinds))
    odds = np.cumsum(added, 1)
    return RecallMap(sizes, pile_at, piles, first_pile, (odds / odds[:, -1:]).ravel())


def for_an_onlooker(recall: RecallMap) -> RecallMap:
    sizes: Vector[RecallSizes] = recall.sizes[:].copy()
    sizes[0].first_seat = sizes[0].last_seat
    sizes[0].last_seat += 1
    return recall._replace(sizes=sizes)


def width(program: Program) -> int:
    """Of one seat's notes and lots."""
    return 2 * len(program.piles) * (COUNTS + len(program.kinds)) if program.has_hidden_piles else 0


def address_of_counts(first: int, program: Program, seat: int, pile: int) -> int:
    return first + (seat - 1) * width(program) + pile * (COUNTS + len(program.kinds)) + COUNTS


@inlined
def note_of(m: Memory, recall: RecallMap, seat: int, pile: int) -> int:
    """Seats count from 0 here. The lots follow the notes."""
    return recall.sizes[0].first + seat * recall.sizes[0].width + pile * (COUNTS + m[r.KINDS])


@spliced
def know_everything(m: Memory, recall: RecallMap) -> None:
    """As everyone does when the game starts."""
    count = recall.sizes[0].piles
    for seat in range(recall.sizes[0].first_seat, recall.sizes[0].last_seat):
        for pile in range(count):
            note = note_of(m, recall, seat, pile)
            lot = note_of(m, recall, seat, count + pile)
            m[note + SIZE] = m[recall.piles[pile]]
            m[note + LOT] = lot
            m[lot + FRESH] = 0
            m[lot + ENTRANCE] = pile
            for kind in range(m[r.KINDS]):
                m[note + COUNTS + kind] = m[recall.piles[pile] + 1 + kind]
                m[lot + COUNTS + kind] = 0


@inlined
def _found(m: Memory, note: int, kind: int, copies: int, first: int) -> None:
    """The pile turns out to hold at least so many. In a copy of the notes, `first` is where they came from."""
    more = copies - m[note + COUNTS + kind]
    lot = m[note + LOT] - first
    if more > 0:
        taken = min(more, m[lot + COUNTS + kind])
        m[note + COUNTS + kind] = copies
        m[lot + COUNTS + kind] -= taken
        m[lot + FRESH] = max(m[lot + FRESH] - more + taken, 0)


@spliced
def _moved_unseen(
    m: Memory, recall: RecallMap, seat: int, source: int, destination: int, copies: int
) -> None:
    """The piles are notes, or 0 for the box."""
    if destination:
        m[destination + SIZE] += copies
    if not source:
        m[m[destination + LOT] + FRESH] += copies
        return
    m[source + SIZE] -= copies
    lot = m[source + LOT]
    other = m[(destination or source) + LOT]
    if other != lot:
        if m[other + FRESH] > m[lot + FRESH]:
            m[lot + ENTRANCE] = m[other + ENTRANCE]
        m[lot + FRESH] += m[other + FRESH]
        for kind in range(m[r.KINDS]):
            m[lot + COUNTS + kind] += m[other + COUNTS + kind]
            m[other + COUNTS + kind] = 0
        for pile in range(recall.sizes[0].piles):
            if m[note_of(m, recall, seat, pile) + LOT] == other:
                m[note_of(m, recall, seat, pile) + LOT] = lot
    for kind in range(m[r.KINDS]):
        sure = m[source + COUNTS + kind]
        if sure:
            stayed = max(sure - copies, 0)
            went = max(sure - m[source + SIZE], 0)
            m[source + COUNTS + kind] = stayed
            m[lot + COUNTS + kind] += sure - stayed - went
            if destination:
                m[destination + COUNTS + kind] += went


@spliced
def _passed(m: Memory, recall: RecallMap, seat: int, first: int, step: int, out: int) -> None:
    """`out` has a bit for each seat that sits out."""
    one = 0
    for turn in range(m[r.SEATS]):
        owner = m[r.SEATS] - 1 - turn if step > 0 else turn
        if not out >> owner & 1:
            other = note_of(m, recall, seat, first + owner)
            for cell in range(COUNTS + m[r.KINDS] if one else 0):
                m[one + cell], m[other + cell] = m[other + cell], m[one + cell]
            one = other


@inlined
def _sees(m: Memory, seers: int, seat: int) -> bool:
    wanted = 1 << seat if seat < m[r.SEATS] else (1 << seat) - 1
    return seers & wanted == wanted


@inlined
def _next_noticed(m: Memory, at: int, end: int, seat: int) -> int:
    at += ev.EVENT_WIDTH
    while at < end and not (m[at + 5] if m[at] == ev.MOVED else _sees(m, m[at + 1], seat)):
        at += ev.EVENT_WIDTH
    return at


@spliced
def _recall_events(m: Memory, recall: RecallMap, first: int) -> None:
    """Take in the log from this address on."""
    end = min(m[r.LOG_AT], m[r.LOG_END])
    for seat in range(recall.sizes[0].first_seat, recall.sizes[0].last_seat):
        unseen = 0
        for at in range(first, end, ev.EVENT_WIDTH):
            event = m[at]
            is_seen = _sees(m, m[at + 1], seat)
            kind = m[at + 4]
            copies = m[at + 5]
            if event == ev.PASSED:
                _passed(m, recall, seat, recall.first_pile[copies], m[at + 3], m[at + 2])
            elif (event == ev.SHOWN or event == ev.PEEKED) and is_seen and kind >= 0:
                _found(m, note_of(m, recall, seat, recall.pile_at[m[at + 2]]), kind, copies, 0)
            elif event == ev.MOVED and copies and m[at + 2] != m[at + 3]:
                source = note_of(m, recall, seat, recall.pile_at[m[at + 2]]) if m[at + 2] else 0
                destination = (
                    note_of(m, recall, seat, recall.pile_at[m[at + 3]]) if m[at + 3] else 0
                )
                if not is_seen:
                    # Unseen pieces are counted together, because their split into kinds is secret too.
                    unseen += copies
                    then = _next_noticed(m, at, end, seat)
                    if not (
                        then < end
                        and m[then] == event
                        and m[then + 2] == m[at + 2]
                        and m[then + 3] == m[at + 3]
                    ):
                        _moved_unseen(m, recall, seat, source, destination, unseen)
                        unseen = 0
                    continue
                if source:
                    _found(m, source, kind, copies, 0)
                    m[source + SIZE] -= copies
                    m[source + COUNTS + kind] -= copies
                if destination:
                    m[destination + SIZE] += copies
                    m[destination + COUNTS + kind] += copies


def keep_track(state: RecallMap, code: Code, m: Memory, moment: int, number: int) -> int:
    """An observer."""
    if moment == STARTED:
        know_everything(m, unpacked(state))
    elif moment == STOPPED:
        _recall_events(m, unpacked(state), number)
    return 0


@spliced
def _any_of_lot(lot: Memory, at: int, kinds: int, recall: RecallMap, rng: Rng) -> int:
    """Take a piece at random. One from the box is drawn afresh, so that the true one gives nothing away."""
    total = lot[at + FRESH]
    for kind in range(kinds):
        total += lot[at + COUNTS + kind]
    ticket = int(random_float(rng) * total)
    for kind in range(kinds):
        ticket -= lot[at + COUNTS + kind]
        if ticket < 0:
            lot[at + COUNTS + kind] -= 1
            return kind
    lot[at + FRESH] = max(lot[at + FRESH] - 1, 0)
    kind = 0
    chance = random_float(rng)
    while kind < kinds - 1 and chance >= recall.added[lot[at + ENTRANCE] * kinds + kind]:
        kind += 1
    return kind


@compiled
def _keep_known_places(
    world: Memory, pile: int, seat: int, unseen: Memory, note: int, first_note: int
) -> int:
    """Count the pieces whose places or batches the seat knows, and blank the rest. Returns the work.

    Whether someone else has looked at a place is forgotten too.
    """
    first, end, width = slots.slots_of(world, pile)
    unknown = slots.new_number(world)
    for slot in range(first, end, width):
        is_known = world[slot + layout.KNOWN_BY] >> seat & 1
        if is_known or world[slot + layout.BATCH_KNOWN_BY] >> seat & 1:
            kind = world[slot + layout.KIND]
            piles.change(world, pile, kind, 1)
            _found(unseen, note, kind, world[pile + 1 + kind], first_note)
        else:
            world[slot + layout.KIND] = -1
            world[slot + layout.BATCH] = unknown
        if not is_known:
            world[slot + layout.IS_UNSETTLED] = 1
            world[slot + layout.SERIAL] = 0
        world[slot + layout.KNOWN_BY] = world[slot + layout.BATCH_KNOWN_BY] = 0
    batch = 0
    for slot in range(first, end, width):
        if world[slot + layout.IS_UNSETTLED] and world[slot + layout.BATCH] != batch:
            batch = world[slot + layout.BATCH]
            slots.sort_packet(world, slot, end, width, batch)
    return (end - first) // width


@compiled
def _fill_unknown_places(world: Memory, pile: int) -> int:
    """With the pieces that its counts have and its other slots do not, in sorted order."""
    first, end, width = slots.slots_of(world, pile)
    for slot in range(first, end, width):
        if world[slot + layout.KIND] >= 0:
            piles.change(world, pile, world[slot + layout.KIND], -1)
    for slot in range(first, end, width):
        if world[slot + layout.KIND] < 0:
            world[slot + layout.KIND] = piles.next_kind(world, pile, -1)
            piles.change(world, pile, world[slot + layout.KIND], -1)
    for slot in range(first, end, width):
        piles.change(world, pile, world[slot + layout.KIND], 1)
    return 2 * world[pile]


@compiled
def _settle_at_random(world: Memory, pile: int, rng: Rng) -> int:
    """The rules settle only a pile that nobody sees. This is Fisher and Yates's shuffle, for each packet."""
    first, end, width = slots.slots_of(world, pile)
    for slot in range(first, end, width):
        if world[slot + layout.IS_UNSETTLED]:
            chosen = slot
            members = 0
            for other in range(slot, end, width):
                if slots.is_in_packet(world, other, world[slot + layout.BATCH]):
                    members += 1
                    chosen = other if random_float(rng) * members < 1 else chosen
            slots.exchange_pieces(world, slot, chosen, width)
            world[slot + layout.IS_UNSETTLED] = 0
            world[slot + layout.SERIAL] = slots.as_serial(slots.new_number(world))
    return world[pile] ** 2 >> 2


@spliced
def determinise(
    m: Memory, recall: RecallMap, world: Memory, unseen: Memory, seat: int, rng: Rng
) -> int:
    """Fill the world's piles that this seat, from 0, cannot see. Returns the work."""
    kinds = m[r.KINDS]
    first = note_of(m, recall, seat, 0)
    work = 0
    for cell in range(recall.sizes[0].width):
        unseen[cell] = m[first + cell]
    for pile in range(recall.sizes[0].piles):
        address = recall.piles[pile]
        if not m[address + layout.SEERS] >> seat & 1:
            piles.empty(world, address)
            if m[address + layout.ROW]:
                note = note_of(m, recall, seat, pile) - first
                work += _keep_known_places(world, address, seat, unseen, note, first)
    for pile in range(recall.sizes[0].piles):
        address = recall.piles[pile]
        note = note_of(m, recall, seat, pile) - first
        if m[address + layout.SEERS] >> seat & 1:
            continue
        missing = m[address] - world[address]
        for kind in range(kinds):
            sure = min(unseen[note + COUNTS + kind] - world[address + 1 + kind], missing)
            if sure > 0:
                piles.change(world, address, kind, sure)
                missing -= sure
        # A huge pile is filled in equal batches.
        batch = 1 + missing // 1_000
        while missing > 0:
            kind = _any_of_lot(unseen, unseen[note + LOT] - first, kinds, recall, rng)
            piles.change(world, address, kind, min(batch, missing))
            missing -= batch
            work = work + 2 + (kinds >> 1)
        if m[address + layout.ROW]:
            work += _fill_unknown_places(world, address)
            if m[address + layout.SEERS]:
                work += _settle_at_random(world, address, rng)
    return work


@spliced
def lend_recall(m: Memory, recall: RecallMap, world: Memory, seat: int) -> None:
    """In a made-up world, the others recall what an onlooker does, and know the piles that they see."""
    count = recall.sizes[0].piles
    for other in range(m[r.SEATS]):
        first = note_of(m, recall, other, 0)
        lent = note_of(m, recall, seat if other == seat else m[r.SEATS], 0)
        copy_cells(world, first, m, lent, recall.sizes[0].width)
        for pile in range(count):
            world[note_of(m, recall, other, pile) + LOT] += first - lent
        for pile in range(count):
            address = recall.piles[pile]
            kind = piles.next_kind(world, address, -1)
            while kind >= 0 and world[address + layout.SEERS] >> other & 1:
                _found(world, note_of(m, recall, other, pile), kind, world[address + 1 + kind], 0)
                kind = piles.next_kind(world, address, kind)
