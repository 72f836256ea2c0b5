"""A Markov chain as plain data, and its structure as a graph."""

from array import array
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from balancebook.engines.arrays import Array


@dataclass
class Chain:
    """States are numbered from 0 as they are found, and expanded in that order.

    State s has the edges from `first_edges[s]` up to `first_edges[s + 1]`. An edge's chance is its
    weight over its state's total.
    """

    start: dict[int, int] = field(default_factory=dict)  # the weight of each starting state
    depths: list[int] = field(default_factory=list)  # the fewest steps to each state found
    totals: list[int] = field(default_factory=list)  # of each state expanded; 0 if it has no edges
    ends: list[int] = field(default_factory=list)
    first_edges: "array[int]" = field(default_factory=lambda: array("q", [0]))
    targets: "array[int]" = field(default_factory=lambda: array("q"))
    weights: list[int] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(self.depths)

    @property
    def is_complete(self) -> bool:
        """Whether every state either has its edges or is an end."""
        return len(self.totals) == self.size and self.totals.count(0) == len(self.ends)


class Graph:
    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.size = chain.size
        unseen = self.size - len(chain.totals)
        self.first_edges = np.pad(np.array(chain.first_edges), (0, unseen), "edge")
        self.targets = np.array(chain.targets, np.int64)
        self.sources = np.repeat(np.arange(self.size), np.diff(self.first_edges))
        self.has_edges = np.diff(self.first_edges) > 0
        self.is_end = np.zeros(self.size, bool)
        self.is_end[chain.ends] = True

    def matrix(self, weights: Array) -> Any:
        return sparse.csr_array((weights, (self.sources, self.targets)), (self.size, self.size))

    @cached_property
    def components(self) -> Array:
        """The number of each state's strongly connected component."""
        return csgraph.connected_components(
            self.matrix(np.ones(len(self.targets))), connection="strong"
        )[1]

    @cached_property
    def has_loops(self) -> bool:
        return bool((self.components[self.sources] == self.components[self.targets]).any())

    @cached_property
    def is_recurrent(self) -> Array:
        """A mask of the states that have edges, in components that are never left."""
        leaving = self.sources[self.components[self.sources] != self.components[self.targets]]
        return self.has_edges & ~np.isin(self.components, self.components[leaving])
