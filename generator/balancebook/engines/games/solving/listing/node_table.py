"""Give each different position one number, through a hash table with linear probing."""

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.machine.control import Code
from balancebook.engines.games.machine.positions import Bytes, mixed
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.solving.listing.arrays import (
    CHANCE,
    REWARD,
    Expansion,
    GraphArrays,
    PendingEdge,
)
from balancebook.engines.jit.compiler import entry, inlined, spliced
from balancebook.engines.jit.pointers import pointer
from balancebook.engines.jit.primitives import prefetch

WORD = 8  # bytes
_LAG = 6  # edges
_LOW_HALF = 2**32 - 1


@inlined
def padded(data: Bytes, end: int) -> int:
    """Fill a position out to whole words, which are quicker to hash and to compare than bytes."""
    for at in range(WORD):
        data[end + at] = 0
    return (end + WORD - 1) & -WORD


@inlined
def tag_of(words: Array, start: int, end: int) -> int:
    hashed = np.uint64(0)
    for at in range(start // WORD, end // WORD):
        hashed = mixed(hashed, words[at])
    return int(np.int64(mixed(hashed, 1) >> np.uint64(32)))


@inlined
def _has_tag(slot: int, tag: int) -> bool:
    return (slot >> 32) & _LOW_HALF == tag


@inlined
def slot_for(
    slots: Array,
    count: int,
    words: Array,
    offset: Array,
    wanted: Array,
    start: int,
    end: int,
    tag: int,
) -> int:
    """The slot of the node with these bytes, or the empty one where it belongs."""
    slot = tag & (count - 1)
    while slots[slot]:
        if _has_tag(slots[slot], tag):
            shift = (offset[node_in(slots[slot])] - start) // WORD
            at = start // WORD
            while at < end // WORD and words[at + shift] == wanted[at]:
                at += 1
            if at == end // WORD:
                break
        slot = (slot + 1) & (count - 1)
    return slot


@inlined
def node_in(slot: int) -> int:
    """Or -1 if it is empty."""
    return (slot & _LOW_HALF) - 1


@inlined
def fetch_ahead(store: GraphArrays, progress: Expansion) -> None:
    """Ask for what the batch's look-ups will read. Each step needs the last one's result, so it lags behind."""
    last = progress.slot_count - 1
    newest = progress.pending - 1
    prefetch(store.slots, store.batch[newest].tag & last)
    if newest >= _LAG:
        edge = store.batch[newest - _LAG]
        slot = edge.tag & last
        # Most are in their own slot or the next, and a choice between two costs no branch.
        first = store.slots[slot]
        edge.likely = max(
            node_in(first if _has_tag(first, edge.tag) else store.slots[(slot + 1) & last]), 0
        )
        prefetch(store.offset, edge.likely)
    if newest >= 2 * _LAG:
        prefetch(store.data, store.offset[store.batch[newest - 2 * _LAG].likely])


@spliced
def _node_for(store: GraphArrays, progress: Expansion, edge: PendingEdge) -> int:
    """It is added if it is new."""
    words = store.words
    slot = slot_for(
        store.slots, progress.slot_count, words, store.offset, words, edge.start, edge.end, edge.tag
    )
    if store.slots[slot]:
        return node_in(store.slots[slot])
    node = progress.nodes
    progress.nodes += 1
    store.slots[slot] = edge.tag << 32 | node + 1
    start = store.offset[node]
    for at in range((edge.end - edge.start) // WORD):
        words[start // WORD + at] = words[edge.start // WORD + at]
    store.offset[node + 1] = start + edge.end - edge.start
    store.arrival[node] = progress.edges
    store.actor[node] = edge.actor
    store.site[node] = edge.site
    if progress.counts_rolls:
        store.outcome[node] = edge.outcome
        store.latest[node] = -1
    progress.positions += edge.actor > CHANCE
    return node


@spliced
def add_batch(code: Code, store: GraphArrays, progress: Expansion) -> None:
    """The ways of a counted roll that lead to one node become one edge."""
    for place in range(progress.pending):
        edge = store.batch[place]
        is_the_start = not progress.nodes
        node = _node_for(store, progress, edge)
        if is_the_start:
            progress.first_length = edge.length
            continue
        while progress.expanded <= edge.source:
            store.first_edge[progress.expanded] = progress.edges
            progress.expanded += 1
        site = store.site[edge.source]
        if progress.counts_rolls and site != REWARD and code[site].op == i.COUNTED_ROLL:
            twin = store.latest[node]
            if twin >= store.first_edge[edge.source] and store.length[twin] == edge.length:
                store.value[twin] += edge.value
                continue
            store.latest[node] = progress.edges
        store.target[progress.edges] = node
        store.value[progress.edges] = edge.value
        store.length[progress.edges] = edge.length
        progress.edges += 1
    progress.pending = 0
    progress.data_reached = max(progress.data_reached, progress.data_end)
    progress.data_end = store.offset[progress.nodes]


@entry
def rehash(old: Array, new: Array) -> None:
    slots = pointer(new)
    for filled in old:
        if filled:
            slot = (filled >> 32) & (len(new) - 1)
            while slots[slot]:
                slot = (slot + 1) & (len(new) - 1)
            slots[slot] = filled
