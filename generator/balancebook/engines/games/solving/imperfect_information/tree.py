"""Unfold a graph into every history, and group them by what their player has seen."""

from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.play.naming import option_in_words
from balancebook.engines.games.program.endings import distinct
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.listing.expansion import HASH_BASE
from balancebook.engines.games.solving.listing.graph import GameGraph


@dataclass(frozen=True)
class Tree:
    """Its nodes are in order of depth, and edge n leads to node n + 1."""

    graph: GameGraph
    origin: Array  # each node's number in the graph that was unfolded
    situation: Array  # of each choice, numbered in order of first appearance; otherwise -1
    levels: list[slice]  # the edges at each depth


def _mixed(hashes: Array, numbers: Array) -> Array:
    found = (hashes ^ numbers.astype(np.uint64)) * HASH_BASE
    return (found ^ (found >> np.uint64(31))) * HASH_BASE + np.uint64(1)


def _text_hash(text: str) -> int:
    return int.from_bytes(sha256(text.encode()).digest()[:8])


def _menus(graph: GameGraph) -> Array:
    """A hash of each choice as it looks: who makes it, its name, and its options in words.

    Two places in the rules may number the same options differently, and a player cannot tell.
    """
    program = graph.image.program
    (edges,) = np.nonzero(graph.actor[graph.source] > CHANCE)
    source = graph.source[edges]
    offers, codes = distinct(graph.site[source].astype(np.int64), graph.value[edges])
    sites = [(program.sites[pc], value) for pc, value in offers]
    texts = [f"{site.name} {option_in_words(program, site, value)}" for site, value in sites]
    looks = np.array(list(map(_text_hash, texts)), np.uint64)[codes]
    found = np.zeros(graph.size, np.uint64)
    np.add.at(found, source, _mixed(looks, edges - graph.first_edge[source]))
    return _mixed(found, graph.actor)


def unfolded(graph: GameGraph, most_nodes: int) -> Tree:
    """The graph has no loops, at most two seats, and what they observe. Raises OverBudget."""
    if not graph.observed[:, 0, 1].all():
        raise OverBudget  # more happened on one edge than its log holds
    menus = _menus(graph)
    level = np.zeros(1, np.int64)
    seen = np.zeros((1, 2), np.uint64)
    nodes = []
    edges = []
    keys = []
    levels = []
    count = 0
    while len(level):
        degree = graph.degree[level]
        chooses = np.flatnonzero(graph.actor[level] > CHANCE)
        if count + degree.sum() >= most_nodes:
            raise OverBudget
        own = graph.actor[level[chooses]] - 1
        key = np.zeros(len(level), np.uint64)
        key[chooses] = seen[chooses, own] = _mixed(seen[chooses, own], menus[level[chooses]])
        onward = graph.edges_of(level)
        seen = np.repeat(seen, degree, 0)
        # A player remembers their own choice, even before it is announced.
        chosen = np.flatnonzero((actor := np.repeat(graph.actor[level], degree)) > CHANCE)
        places = onward[chosen] - graph.first_edge[graph.source[onward[chosen]]]
        seen[chosen, actor[chosen] - 1] = _mixed(seen[chosen, actor[chosen] - 1], places)
        seen = seen * graph.observed[onward, :, 1] + graph.observed[onward, :, 0]
        nodes.append(level)
        edges.append(onward)
        keys.append(key)
        levels.append(slice(count, count := count + len(onward)))
        level = graph.target[onward]
    origin = np.concatenate(nodes)
    copied = np.concatenate(edges)
    tree = replace(
        graph,
        offset=graph.offset[origin],
        first_edge=np.concatenate([[0], np.cumsum(graph.degree[origin])]),
        arrival=np.arange(-1, len(origin) - 1),
        actor=graph.actor[origin],
        site=graph.site[origin],
        is_blind=graph.is_blind[origin],
        decision=graph.decision[origin],
        target=np.arange(1, len(origin), dtype=np.int32),
        value=graph.value[copied],
        length=graph.length[copied],
        observed=graph.observed[:0],
    )
    choices = np.flatnonzero(tree.actor > CHANCE)
    situation = np.full(len(origin), -1)
    _, firsts, numbers = np.unique(
        np.concatenate(keys)[choices], return_index=True, return_inverse=True
    )
    situation[choices] = np.argsort(np.argsort(firsts))[numbers]
    return Tree(tree, origin, situation, levels)
