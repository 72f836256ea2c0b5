"""Keep track of where hidden pieces are, from just the events that a seat saw.

For each pile a seat has a *note*: its size, its *lot*, and how many of each kind it is sure to hold.
A lot is the pieces that may be in any of several piles, which unseen moves have connected. It has how
many came unseen from the box, the pile that they came to, and how many of each kind besides.
"""

from balancebook.engines.games.bots.layout import Desk, View
from balancebook.engines.games.machine.interpreter import Memory
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program.program import Program
from balancebook.engines.jit.compiler import compiled, inlined, spliced
from balancebook.engines.jit.rng import Rng, random_float

SIZE, LOT, COUNTS = range(3)
FRESH, ENTRANCE = range(2)


def width(program: Program) -> int:
    """Of one seat's notes and lots."""
    return 2 * len(program.piles) * (COUNTS + len(program.kinds)) * program.has_hidden_piles


def address_of_counts(first: int, program: Program, seat: int, pile: int) -> int:
    return first + (seat - 1) * width(program) + pile * (COUNTS + len(program.kinds)) + COUNTS


@inlined
def _note(m: Memory, view: View, seat: int, pile: int) -> int:
    """Seats count from 0 here. The lots follow the notes."""
    return view.sizes[0].recall + seat * view.sizes[0].recall_width + pile * (COUNTS + m[i.KINDS])


@spliced
def start_recall(m: Memory, view: View) -> None:
    """Everyone knows how the game starts."""
    piles = view.sizes[0].piles
    for seat in range(m[i.SEATS]):
        for pile in range(piles):
            note = _note(m, view, seat, pile)
            lot = _note(m, view, seat, piles + pile)
            m[note + SIZE] = m[view.piles[pile]]
            m[note + LOT] = lot
            m[lot + FRESH] = 0
            m[lot + ENTRANCE] = pile
            for kind in range(m[i.KINDS]):
                m[note + COUNTS + kind] = m[view.piles[pile] + 1 + kind]
                m[lot + COUNTS + kind] = 0


@inlined
def _found(m: Memory, note: int, kind: int, copies: int) -> None:
    """The pile turns out to hold at least so many."""
    more = copies - m[note + COUNTS + kind]
    lot = m[note + LOT]
    if more > 0:
        taken = min(more, m[lot + COUNTS + kind])
        m[note + COUNTS + kind] = copies
        m[lot + COUNTS + kind] -= taken
        m[lot + FRESH] = max(m[lot + FRESH] - more + taken, 0)


@spliced
def _moved_unseen(
    m: Memory, view: View, seat: int, source: int, destination: int, copies: int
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
        for kind in range(m[i.KINDS]):
            m[lot + COUNTS + kind] += m[other + COUNTS + kind]
        for pile in range(view.sizes[0].piles):
            if m[_note(m, view, seat, pile) + LOT] == other:
                m[_note(m, view, seat, pile) + LOT] = lot
    for kind in range(m[i.KINDS]):
        sure = m[source + COUNTS + kind]
        if sure:
            stayed = max(sure - copies, 0)
            went = max(sure - m[source + SIZE], 0)
            m[source + COUNTS + kind] = stayed
            m[lot + COUNTS + kind] += sure - stayed - went
            if destination:
                m[destination + COUNTS + kind] += went


@spliced
def _passed(m: Memory, view: View, seat: int, first: int, step: int) -> None:
    last = m[i.SEATS] - 1
    for turn in range(last):
        pile = first + (last - 1 - turn if step > 0 else turn)
        one = _note(m, view, seat, pile)
        other = _note(m, view, seat, pile + 1)
        for cell in range(other - one):
            m[one + cell], m[other + cell] = m[other + cell], m[one + cell]


@inlined
def _next_noticed(m: Memory, at: int, end: int, seat: int) -> int:
    at += i.EVENT_WIDTH
    while at < end and not (m[at + 5] if m[at] == i.MOVED else m[at + 1] >> seat & 1):
        at += i.EVENT_WIDTH
    return at


@compiled
def recall_events(m: Memory, view: View, first: int) -> None:
    """Take in the log from this address on."""
    end = min(m[i.LOG_AT], m[i.LOG_END])
    for seat in range(m[i.SEATS]):
        unseen = 0
        for at in range(first, end, i.EVENT_WIDTH):
            event = m[at]
            is_seen = m[at + 1] >> seat & 1
            kind = m[at + 4]
            copies = m[at + 5]
            if event == i.PASSED:
                _passed(m, view, seat, view.first_pile[copies], m[at + 3])
            elif event == i.SHOWN and is_seen and kind >= 0:
                _found(m, _note(m, view, seat, view.pile_at[m[at + 2]]), kind, copies)
            elif event == i.MOVED and copies and m[at + 2] != m[at + 3]:
                source = _note(m, view, seat, view.pile_at[m[at + 2]]) if m[at + 2] else 0
                destination = _note(m, view, seat, view.pile_at[m[at + 3]]) if m[at + 3] else 0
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
                        _moved_unseen(m, view, seat, source, destination, unseen)
                        unseen = 0
                    continue
                if source:
                    _found(m, source, kind, copies)
                    m[source + SIZE] -= copies
                    m[source + COUNTS + kind] -= copies
                if destination:
                    m[destination + SIZE] += copies
                    m[destination + COUNTS + kind] += copies


@spliced
def _any_of_lot(lot: Memory, at: int, kinds: int, view: View, rng: Rng) -> int:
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
    while kind < kinds - 1 and chance >= view.added[lot[at + ENTRANCE] * kinds + kind]:
        kind += 1
    return kind


@spliced
def determinise(m: Memory, view: View, desk: Desk, seat: int, rng: Rng) -> int:
    """Fill the world's piles that this seat, from 0, cannot see. Returns the work."""
    world = desk.world
    kinds = m[i.KINDS]
    first = _note(m, view, seat, 0)
    work = 0
    for cell in range(view.sizes[0].recall_width):
        desk.unseen[cell] = m[first + cell]
    for pile in range(view.sizes[0].piles):
        address = view.piles[pile]
        note = _note(m, view, seat, pile)
        if m[address - 1] >> seat & 1:
            continue
        missing = m[address]
        for kind in range(kinds):
            world[address + 1 + kind] = min(max(m[note + COUNTS + kind], 0), missing)
            missing -= world[address + 1 + kind]
        # A huge pile is filled in equal batches.
        batch = 1 + missing // 1_000
        while missing > 0:
            kind = _any_of_lot(desk.unseen, m[note + LOT] - first, kinds, view, rng)
            world[address + 1 + kind] += min(batch, missing)
            missing = missing - batch
            work = work + 2 + (kinds >> 1)
    return work


@spliced
def lend_recall(m: Memory, view: View, world: Memory, seat: int) -> None:
    """In a made-up world the searcher recalls what it does now. What the others recall is their secret."""
    first = view.sizes[0].recall
    own = _note(m, view, seat, 0)
    for cell in range(first, _note(m, view, m[i.SEATS], 0)):
        world[cell] = m[cell] if own <= cell < own + view.sizes[0].recall_width else 0
