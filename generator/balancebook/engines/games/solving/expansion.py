"""Find a game's nodes breadth first, in compiled code."""

from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.machine.interpreter import Code, Memory, consult, run, take
from balancebook.engines.games.machine.positions import Bytes, hash_of, mixed, pack, unpack
from balancebook.engines.games.program import instructions as i
from balancebook.engines.jit.compiler import announced_entry, compiled, entry, inlined, spliced
from balancebook.engines.jit.pointers import pointer
from balancebook.engines.jit.records import Record

# A node's actor is a seat, or one of these.
CHANCE = 0
ENDING = -1
DONE, FULL, FAULTED = range(3)
HASH_BASE = np.uint64(0xD6E8FEB86659FD93)
_LOW_HALF = np.uint64(2**32 - 1)


class Store(NamedTuple):
    """Arrays with room to spare. Python makes one longer whenever `expand` finds it full."""

    data: Array  # every node's packed position
    slots: Array  # a hash table: half of a hash, and a node's number plus 1
    # For each node:
    offset: Array  # in `data`
    first_edge: Array
    actor: Array
    site: Array  # its CHOOSE instruction
    is_blind: Array  # an earlier choice in its `together` has not been shown
    decision: Array  # of each strategy: an option, -1 for any, or -2 for a fault
    # For each edge:
    target: Array
    value: Array  # an option, or an outcome's weight
    length: Array  # the turns that begin on it
    observed: (
        Array  # if wanted, for each of two seats: a hash of what it sees, and the hash's scale
    )
    rng: Array  # never drawn from, because the machine stops at each roll


class Expansion(Record):
    ending_width: int
    first_declared: int
    longest_position: int
    most_work: int
    nodes: int
    expanded: int
    edges: int
    positions: int
    work: int
    first_length: int
    wanted_edges: int  # of the node that did not fit
    faulty_edge: int
    has_secrets: bool


@spliced
def _observe(m: Memory, observed: Array, edge: int, progress: Expansion) -> None:
    """A hash is a polynomial in the events, so it does not matter how a history is cut into edges."""
    is_lost = m[i.LOG_AT] > m[i.LOG_END]
    progress.has_secrets |= is_lost
    for seat in range(m[i.SEATS]):
        hashed = np.uint64(0)
        scale = np.uint64(not is_lost)
        for at in range(m[i.LOG], min(m[i.LOG_AT], m[i.LOG_END]), i.EVENT_WIDTH):
            event = mixed(mixed(mixed(np.uint64(m[at] + 1), 1), m[at + 2]), m[at + 3])
            if m[at + 1] >> seat & 1:
                hashed = hashed * HASH_BASE + mixed(mixed(event, m[at + 4]), m[at + 5])
                scale = scale * HASH_BASE
            elif m[at] == i.MOVED:
                # Only the total of unseen pieces shows, and not how many kinds they were.
                hashed += event * np.uint64(m[at + 5])
                progress.has_secrets = True
            elif m[at] == i.ROLLED and m[at + 1] != i.AS_ITS_PILE:
                progress.has_secrets = True
        if edge >= 0 and seat < 2 and len(observed):
            observed[4 * edge + 2 * seat] = hashed
            observed[4 * edge + 2 * seat + 1] = scale


@inlined
def _is_same(data: Bytes, one: int, other: int, size: int) -> bool:
    place = 0
    while place < size and data[one + place] == data[other + place]:
        place += 1
    return place == size


@compiled
def _arrive(code: Code, m: Memory, store: Store, progress: Expansion, edge: int) -> int:
    """Run on to the next node, and add it if it is new. Returns its number, or -1 at a fault."""
    m[i.LENGTH] = m[i.WORK] = m[i.STATEMENTS] = 0
    m[i.LOG_AT] = m[i.LOG]
    if run(code, m, pointer(store.rng), pointer(store.rng)) == i.FAULTED:
        return -1
    if m[i.LOG_END]:
        _observe(m, store.observed, edge, progress)
    data = pointer(store.data)
    slots = store.slots
    start = store.offset[progress.nodes]
    end = pack(code, m, progress.ending_width, data, start)
    progress.work += m[i.WORK] + end - start + (m[i.STACK_TOP] >> 2)
    tag = hash_of(data, start, end) >> np.uint64(32)
    slot = int(np.int64(tag)) & (len(slots) - 1)
    while slots[slot]:
        if slots[slot] >> np.uint64(32) == tag:
            node = int(np.int64(slots[slot] & _LOW_HALF)) - 1
            if _is_same(data, store.offset[node], start, end - start):
                return node
        slot = (slot + 1) & (len(slots) - 1)
    node = progress.nodes
    progress.nodes += 1
    slots[slot] = tag << np.uint64(32) | np.uint64(node + 1)
    store.offset[node + 1] = end
    op = code[m[i.PC]].op
    store.actor[node] = ENDING if op == i.HALT else CHANCE
    progress.positions += op == i.CHOOSE
    return node


@spliced
def _list_edges(code: Code, m: Memory, store: Store, progress: Expansion, node: int) -> int:
    """Of the node that the machine is at. Returns how many it has, or -1 if there may not be room."""
    it = code[m[i.PC]]
    first = progress.edges
    count = m[i.OPTION_COUNT] if it.op == i.CHOOSE else m[it.d]
    progress.wanted_edges = count
    nodes = progress.nodes + count + 1
    if (
        first + count > len(store.target)
        or nodes > len(store.actor)
        or 2 * nodes > len(store.slots)
    ):
        return -1
    for edge in range(count):
        if it.op == i.CHOOSE:
            store.value[first + edge] = m[m[i.OPTIONS] + edge]
        else:
            store.value[first + edge] = 1 if it.op == i.ROLL else m[it.b + m[it.c] + 1 + edge]
    if it.op == i.CHOOSE:
        store.actor[node] = m[it.b]
        store.site[node] = m[i.PC]
        store.is_blind[node] = m[it.c]
        choice = m[i.PC]
        for strategy in range(m[i.STRATEGIES]):
            store.decision[node * m[i.STRATEGIES] + strategy] = consult(
                code, m, pointer(store.rng), strategy
            )
            m[i.PC] = choice
    return count


@announced_entry("the solver")
def expand(code: Code, memory: Memory, spare: Memory, store: Store, progress: Expansion) -> int:
    """Go on until every node has its edges. After FULL it starts the same node again."""
    m = pointer(memory)
    saved = pointer(spare)
    if not progress.nodes:
        if _arrive(code, m, store, progress, -1) < 0:
            return FAULTED
        progress.first_length = m[i.LENGTH]
    while progress.expanded < progress.nodes:
        node = progress.expanded
        edge = store.first_edge[node] = progress.edges
        if store.actor[node] != ENDING:
            unpack(code, m, progress.ending_width, pointer(store.data), store.offset[node])
            m[i.VERDICT] = i.BY_SCORE
            m[i.ANSWER] = -1
            m[i.WORK] = 0
            m[i.STATEMENTS] = 0
            is_choice = run(code, m, pointer(store.rng), pointer(store.rng)) == i.AT_CHOICE
            count = _list_edges(code, m, store, progress, node)
            if count < 0:
                return FULL
            progress.work += m[i.WORK]
            pc = m[i.PC]
            depth = m[i.DEPTH]
            size = m[i.STACK_TOP]
            for cell in range(progress.first_declared, size):
                saved[cell] = m[cell]
            for outcome in range(count):
                value = store.value[progress.edges + outcome]
                if not is_choice and not value:
                    continue
                is_full = store.offset[progress.nodes] + progress.longest_position > len(store.data)
                if is_full or progress.work > progress.most_work:
                    return FULL
                m[i.PC] = pc
                m[i.DEPTH] = depth
                m[i.STACK_TOP] = size
                m[i.VERDICT] = i.BY_SCORE
                for cell in range(progress.first_declared, size):
                    m[cell] = saved[cell]
                if is_choice:
                    take(code, m, value)
                else:
                    m[i.ANSWER] = outcome
                target = _arrive(code, m, store, progress, edge)
                if target < 0:
                    progress.faulty_edge = edge - progress.edges
                    return FAULTED
                store.target[edge] = target
                store.value[edge] = value
                store.length[edge] = m[i.LENGTH]
                edge += 1
        progress.edges = edge
        progress.expanded = node + 1
    store.first_edge[progress.nodes] = progress.edges
    return DONE


@entry
def rehash(old: Array, new: Array) -> None:
    for filled in old:
        if filled:
            slot = int(np.int64(filled >> np.uint64(32))) & (len(new) - 1)
            while new[slot]:
                slot = (slot + 1) & (len(new) - 1)
            new[slot] = filled


@entry
def read_cells(
    code: Code,
    m: Memory,
    ending_width: int,
    data: Bytes,
    offsets: Array,
    addresses: Array,
    found: Array,
) -> None:
    """Fill a row for each packed position. The cells must be part of the positions."""
    for row in range(len(offsets)):
        unpack(code, pointer(m), ending_width, pointer(data), offsets[row])
        for column in range(len(addresses)):
            found[row, column] = m[addresses[column]]
