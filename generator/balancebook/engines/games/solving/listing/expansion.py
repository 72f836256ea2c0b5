"""Find a game's nodes breadth first, in compiled code.

Edges are made a batch at a time, and only then are their positions looked up. By then what the look-ups
read has been fetched from memory.
"""

from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.machine.control import Code, Memory, consult, run, take
from balancebook.engines.games.machine.positions import mixed, pack, unpack
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.solving.listing import node_table
from balancebook.engines.games.solving.listing.arrays import (
    CHANCE,
    ENDING,
    REWARD,
    Expansion,
    GraphArrays,
)
from balancebook.engines.games.solving.listing.dice import Outcomes, find_roll
from balancebook.engines.jit.callbacks import records, unpacked
from balancebook.engines.jit.compiler import compiled, inlined, spliced
from balancebook.engines.jit.primitives import copy_cells
from balancebook.engines.jit.records import Vector

DONE, FULL, FAULTED, NEEDS_ROLL = range(4)
_MORE = -1
HASH_BASE = np.uint64(0xD6E8FEB86659FD93)
BATCH = 384  # edges


class ExpansionState(NamedTuple):
    progress: Vector[Expansion]
    store: GraphArrays
    rolls: Outcomes
    dropped: Array  # how many running scores are left out of positions, and each one's address and whether it counts
    saved: Array  # room for the cells of the node that is being expanded
    options: Array  # and for its options
    rng: Array  # never drawn from, because the machine stops at each roll


@spliced
def _observe(m: Memory, observed: Array, edge: int, progress: Expansion) -> None:
    """A hash is a polynomial in the events, so it does not matter how a history is cut into edges."""
    is_lost = m[r.LOG_AT] > m[r.LOG_END]
    progress.has_secrets |= is_lost
    for seat in range(m[r.SEATS]):
        hashed = np.uint64(0)
        scale = np.uint64(not is_lost)
        for at in range(m[r.LOG], min(m[r.LOG_AT], m[r.LOG_END]), ev.EVENT_WIDTH):
            event = mixed(mixed(mixed(np.uint64(m[at] + 1), 1), m[at + 2]), m[at + 3])
            if m[at + 1] >> seat & 1:
                hashed = hashed * HASH_BASE + mixed(mixed(event, m[at + 4]), m[at + 5])
                scale = scale * HASH_BASE
            elif m[at] == ev.MOVED:
                # Only the total of unseen pieces shows, and not how many kinds they were.
                hashed += event * np.uint64(m[at + 5])
                progress.has_secrets = True
            elif m[at] == ev.SETTLED or (m[at] == ev.ROLLED and m[at + 1] != ev.AS_ITS_PILE):
                progress.has_secrets = True
        if progress.observes and seat < 2:
            observed[4 * edge + 2 * seat] = hashed
            observed[4 * edge + 2 * seat + 1] = scale


@inlined
def _has_reward(m: Memory, dropped: Array) -> bool:
    """It forgets the running scores that do not count."""
    found = False
    for pair in range(1, 1 + 2 * dropped[0], 2):
        m[dropped[pair]] *= dropped[pair + 1]
        found |= m[dropped[pair]] != 0
    return found


@inlined
def _arrive(code: Code, m: Memory, it: ExpansionState, value: int, outcome: int) -> bool:
    """Run on to the next node, and add an edge to the batch. Returns False at a fault."""
    progress = it.progress[0]
    m[r.LENGTH] = m[r.WORK] = m[r.STATEMENTS] = 0
    m[r.LOG_AT] = m[r.LOG]
    if run(code, m, it.rng, it.rng) == r.FAULTED:
        return False
    if m[r.LOG_END]:
        _observe(m, it.store.observed, progress.edges + progress.pending, progress)
    edge = it.store.batch[progress.pending]
    op = code[m[r.PC]].op
    edge.actor = ENDING if op == i.HALT else CHANCE
    edge.site = REWARD if _has_reward(m, it.dropped) and op != i.HALT else m[r.PC]
    if edge.site != REWARD and op == i.CHOOSE:
        edge.actor = m[code[m[r.PC]].b]
    edge.start = progress.data_end
    end = pack(code, m, progress.ending_width, it.store.data, edge.start)
    progress.data_end = edge.end = node_table.padded(it.store.data, end)
    edge.tag = node_table.tag_of(it.store.words, edge.start, edge.end)
    edge.value = value
    edge.outcome = outcome
    edge.length = m[r.LENGTH]
    edge.source = progress.generated
    progress.pending += 1
    node_table.fetch_ahead(it.store, progress)
    progress.work += m[r.WORK] + edge.end - edge.start + (m[r.STACK_TOP] >> 4)
    return True


@spliced
def _list_options(code: Code, m: Memory, it: ExpansionState, node: int) -> int:
    """Returns how many there are."""
    run(code, m, it.rng, it.rng)
    choice = m[r.PC]
    it.store.is_blind[node] = m[code[choice].c]
    for strategy in range(m[r.STRATEGIES]):
        it.store.decision[node * m[r.STRATEGIES] + strategy] = consult(code, m, it.rng, strategy)
        m[r.PC] = choice
    for option in range(m[r.OPTION_COUNT]):
        it.options[option] = m[m[r.OPTIONS] + option]
    return m[r.OPTION_COUNT]


@spliced
def _restore(code: Code, m: Memory, it: ExpansionState, node: int) -> int:
    """Put the machine at the node. Returns how many edges it may have, or -1 at a roll that is not yet counted."""
    unpack(code, m, it.progress[0].ending_width, it.store.data, it.store.offset[node])
    m[r.VERDICT] = r.BY_SCORE
    m[r.ANSWER] = -1
    m[r.WORK] = m[r.STATEMENTS] = 0
    site = it.store.site[node]
    if site == REWARD:
        for pair in range(1, 1 + 2 * it.dropped[0], 2):
            m[it.dropped[pair]] = 0
        return 1
    if code[site].op == i.CHOOSE:
        return _list_options(code, m, it, node)
    if code[site].op == i.COUNTED_ROLL:
        rows = it.progress[0].roll_rows = find_roll(it.rolls, m, site, code[site].b)
        return int(it.rolls.rows[rows]) if rows >= 0 else -1
    return int(m[code[site].d])


@inlined
def _set_out(code: Code, m: Memory, it: ExpansionState, site: int, way: int) -> tuple[int, int]:
    """Take one of the node's ways. Returns the edge's value, and for a counted roll where its row is."""
    if site == REWARD:
        return 1, 0
    here = code[site]
    if here.op == i.CHOOSE:
        take(code, m, it.options[way])
        return it.options[way], 0
    if here.op != i.COUNTED_ROLL:
        m[r.ANSWER] = way
        return (1 if here.op == i.ROLL else m[here.b + m[here.c] + 1 + way]), 0
    first_row = it.progress[0].roll_rows + 1
    readings = it.rolls.rows[first_row + 1]
    row = first_row + way * (2 + readings)
    copy_cells(m, here.a, it.rolls.rows, row + 2, readings)
    m[r.PC] = site + 1 if readings else here.d
    return it.rolls.rows[row], row


@inlined
def _has_room(it: ExpansionState, edges: int) -> bool:
    progress = it.progress[0]
    pending = progress.pending + edges
    return (
        pending <= len(it.store.batch)
        and progress.edges + pending <= progress.edge_room
        and progress.nodes + pending < min(progress.node_room, progress.slot_count // 2)
    )


@spliced
def _generate(code: Code, m: Memory, it: ExpansionState) -> int:
    """Add the next node's edges to the batch."""
    progress = it.progress[0]
    if it.store.actor[progress.generated] == ENDING:
        return _MORE
    site = it.store.site[progress.generated]
    is_a_choice = it.store.actor[progress.generated] > CHANCE
    progress.wanted_edges = ways = _restore(code, m, it, progress.generated)
    if ways < 0:
        progress.wanted_edges = 0
        return NEEDS_ROLL
    if not _has_room(it, ways):
        return FULL
    progress.work += m[r.WORK]
    pc = m[r.PC]
    depth = m[r.DEPTH]
    first = progress.first_declared
    top = m[r.STACK_TOP]
    copy_cells(it.saved, first, m, first, top - first)
    edges = 0
    for way in range(ways):
        if progress.data_end > progress.data_room or progress.work > progress.stop_at:
            return FULL
        value, row = _set_out(code, m, it, site, way)
        if not value and not is_a_choice:
            continue
        if not _arrive(code, m, it, value, row):
            progress.faulty_outcome = row or edges
            return FAULTED
        edges += 1
        if way + 1 < ways:
            m[r.PC] = pc
            m[r.DEPTH] = depth
            m[r.STACK_TOP] = top
            m[r.VERDICT] = r.BY_SCORE
            copy_cells(m, first, it.saved, first, top - first)
    return _MORE


@compiled
def _begin(code: Code, m: Memory, it: ExpansionState) -> int:
    return _MORE if _arrive(code, m, it, 1, 0) else FAULTED


def expand(state: ExpansionState, instructions: Code, m: Memory) -> int:
    """A callback. It goes on until every node has its edges. Called again, it starts the same node afresh."""
    it = unpacked(state)
    code = records(instructions)
    progress = it.progress[0]
    status = _MORE if progress.nodes else _begin(code, m, it)
    while status == _MORE:
        while status == _MORE and progress.generated < progress.nodes and progress.pending < BATCH:
            pending = progress.pending
            status = _generate(code, m, it)
            if status == _MORE:
                progress.generated += 1
            else:
                progress.pending = pending
        node_table.add_batch(code, it.store, progress)
        if status == _MORE and progress.generated == progress.nodes:
            status = DONE
        elif status == _MORE and progress.work > progress.pause_at:
            status = FULL
    return status
