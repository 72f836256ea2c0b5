"""Best play as a `Bot`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots import interface
from balancebook.engines.games.bots.interface import Agent, chooser_callback, observer_callback
from balancebook.engines.games.machine.control import AT_A_FAULT, Code, Memory, fail
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.solving.best import Best
from balancebook.engines.games.solving.listing.node_table import (
    WORD,
    node_in,
    padded,
    slot_for,
    tag_of,
)
from balancebook.engines.games.solving.listing.size import addresses_of, pack_without
from balancebook.engines.jit.callbacks import records, unpacked
from balancebook.engines.jit.compiler import inlined
from balancebook.engines.jit.rng import Rng, random_float


class _LookUpState(NamedTuple):
    first_edge: Array
    policy: Array
    slots: Array
    slot_count: Array
    words: Array
    offset: Array
    dropped: Array
    held: Array
    packed: Array
    packed_words: Array


class _TreeState(NamedTuple):
    first_edge: Array
    policy: Array
    node: Array  # the one that play has come to


@inlined
def _by_weight(first_edge: Array, policy: Array, node: int, rng: Rng) -> int:
    ticket = random_float(rng)
    option = 0
    for edge in range(first_edge[node], first_edge[node + 1]):
        if policy[edge] > 0:
            option = edge - first_edge[node]
            ticket -= policy[edge]
            if ticket < 0:
                break
    return option


def _choose_by_position(state: _LookUpState, code: Code, m: Memory, rng: Rng) -> int:
    it = unpacked(state)
    end = pack_without(records(code), m, it.dropped, it.held, it.packed, 0)
    end = padded(it.packed, end)
    tag = tag_of(it.packed_words, 0, end)
    slot = slot_for(it.slots, it.slot_count[0], it.words, it.offset, it.packed_words, 0, end, tag)
    if not it.slots[slot]:
        fail(m, r.UNLISTED_POSITION, 0)
        return AT_A_FAULT
    return _by_weight(it.first_edge, it.policy, node_in(it.slots[slot]), rng)


def _choose_by_history(state: _TreeState, code: Code, m: Memory, rng: Rng) -> int:
    it = unpacked(state)
    return _by_weight(it.first_edge, it.policy, it.node[0], rng)


def _follow_history(state: _TreeState, code: Code, m: Memory, moment: int, number: int) -> int:
    """The tree has no edge for an outcome that cannot happen, and its edge n leads to node n + 1."""
    it = unpacked(state)
    if moment == interface.STARTED:
        it.node[0] = 0
    elif moment == interface.ROLLING or moment == interface.CHOOSING:
        here = records(code)[m[r.PC]]
        edge = it.first_edge[it.node[0]] + number
        for outcome in range(number if here.op == i.DRAW or here.op == i.SAMPLE else 0):
            edge -= m[here.b + m[here.c] + 1 + outcome] == 0
        it.node[0] = edge + 1
    return 0


@dataclass(frozen=True, eq=False)
class BestBot:
    """Its policy is the same wherever its seat cannot tell two nodes apart, so it uses no secret."""

    best: Best
    name: str = "best"

    def agent(self) -> Agent:
        graph = self.best.graph
        if self.best.is_tree:
            tree = _TreeState(graph.first_edge, self.best.policy, np.zeros(1, np.int64))
            follower = observer_callback(_follow_history, tree)
            return Agent(chooser_callback(_choose_by_history, tree), (follower,), sees_chance=True)
        words = np.empty(graph.image.longest_position // WORD + 2, np.int64)
        state = _LookUpState(
            graph.first_edge,
            self.best.policy,
            graph.slots,
            np.array([len(graph.slots)], np.int64),
            graph.data.view(np.int64),
            graph.offset,
            addresses_of(graph.dropped),
            addresses_of(graph.dropped),
            words.view(np.uint8),
            words,
        )
        return Agent(chooser_callback(_choose_by_position, state))
