"""The distribution of the number of steps until a chain ends."""

import math
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import Any

import numpy as np
from scipy.sparse import csgraph

from balancebook.core.stats.distribution import SMALLEST_CHANCE, USE_A_PERCENTILE, Distribution
from balancebook.core.value import Value
from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.markov.graph import Graph
from balancebook.engines.markov.solvers import NEGLIGIBLE, FloatSolver, RationalSolver, arrivals

STEPS = 400_000
_EXACT_WORK = 300_000
_MULTIPLICATIONS = 4e9
_BLOCK = 32
_STEPS_BEFORE_SOLVING = 64 * _BLOCK
_LARGE_CHAIN = 3_000


def longest_path(graph: Graph) -> int:
    """For a chain with no loops."""
    edges = graph.first_edges.tolist()
    targets = graph.targets.tolist()
    onward = {state: targets[edges[state] : edges[state + 1]] for state in range(graph.size)}
    left = [0] * graph.size
    for state in TopologicalSorter(onward).static_order():
        left[state] = 1 + max([left[target] for target in onward[state]], default=-1)
    return max(left[state] for state in graph.chain.start)


def exact_steps(solver: RationalSolver, counted: Array | None = None) -> Distribution | None:
    """`counted` gives each end the chance that a play which ends there counts."""
    graph = solver.graph
    if graph.has_loops or len(graph.targets) * (longest := longest_path(graph)) > _EXACT_WORK:
        return None
    chances = solver.start
    ended = []
    for _ in range(longest + 1):
        ended.append((chances if counted is None else chances * counted)[graph.is_end].sum())
        chances = solver.after(chances)
    return Distribution.calculated({n: it for n, it in enumerate(solver.numbers(ended)) if it})


def numeric_steps(solver: FloatSolver) -> Distribution:
    graph = solver.graph
    propagator = _Propagator(solver)
    known = {}
    has_limit = graph.chain.is_complete and not graph.has_loops
    enough = 0 if has_limit else NEGLIGIBLE
    if propagator.follow(_STEPS_BEFORE_SOLVING, enough) > enough:
        known = _moments(solver)
        if 2 * float(known["mean"]) < STEPS or has_limit:
            propagator.follow(STEPS, enough)
    rest = propagator.rest if propagator.rest > NEGLIGIBLE else 0.0
    known = known if rest else {}
    known["min"] = Value.of(float(graph.chain.depths[graph.chain.ends[0]]))
    reason = (
        "it can go on for any number of steps"
        if graph.has_loops
        else "its rarest games were not followed to their end"
    )
    known["max"] = Value.out_of_reach(reason, USE_A_PERCENTILE)
    if has_limit:
        known["max"] = Value.of(float(longest_path(graph)))
    ended: dict[Any, float] = dict(enumerate(propagator.ended))
    if rest:
        # The last outcome must have some weight, because it marks how far the tail was followed.
        ended[len(ended) - 1] += SMALLEST_CHANCE
    return replace(Distribution.of(ended, "numeric"), known=known, rest=rest)


def numeric_steps_given(solver: FloatSolver, counted: Array) -> Distribution:
    """As `numeric_steps`, among the plays that count. Raises OverBudget if their tail is too long."""
    graph = solver.graph
    propagator = _Propagator(solver, counted)
    backward = graph.matrix(np.ones(len(graph.targets))).T
    distances = csgraph.dijkstra(
        backward, indices=np.flatnonzero(counted), unweighted=True, min_only=True
    )
    propagator.has_edges = leads_on = graph.has_edges & np.isfinite(distances)
    loops = leads_on[graph.sources] & (
        graph.components[graph.sources] == graph.components[graph.targets]
    )
    has_limit = graph.chain.is_complete and not loops.any()
    share = float(arrivals(solver, graph.has_edges) @ counted)
    if propagator.follow(STEPS, 0 if has_limit else NEGLIGIBLE * share) > NEGLIGIBLE * share:
        raise OverBudget
    known = {"min": Value.of(float(distances[list(graph.chain.start)].min()))}
    if not has_limit:
        reason = "its rarest games were not followed to their end"
        known["max"] = Value.out_of_reach(reason, USE_A_PERCENTILE)
    ended: dict[Any, float] = {steps: it / share for steps, it in enumerate(propagator.ended)}
    return replace(Distribution.of(ended, "numeric"), known=known)


def _moments(solver: FloatSolver) -> dict[str, Value]:
    visits = solver.visits(solver.graph.has_edges, solver.start)
    mean = math.fsum(visits)
    square = 2 * math.fsum(solver.visits(solver.graph.has_edges, visits)) - mean
    return {"mean": Value.of(mean), "sd": Value.of(math.sqrt(max(square - mean * mean, 0.0)))}


class _Propagator:
    """Steps the state distribution forward. In a large chain it skips the states that have no chance."""

    def __init__(self, solver: FloatSolver, counted: Array | None = None) -> None:
        graph = solver.graph
        self.steps = solver.steps
        counted = graph.is_end.astype(float) if counted is None else counted
        self.ending = solver.steps @ counted
        self.has_edges = graph.has_edges
        self.chances = np.where(graph.has_edges, solver.start, 0.0)
        self.work = 0.0
        self.ended = [float((solver.start * counted).sum())]
        self.rest = float(self.chances.sum())
        self.low = 0
        self.high = graph.size
        self.onward = solver.steps.T.tocsr()
        self.furthest = np.arange(graph.size)
        self.nearest = np.arange(graph.size)
        if graph.size > _LARGE_CHAIN:
            np.maximum.at(self.furthest, graph.sources, graph.targets)
            np.minimum.at(self.nearest, graph.sources, graph.targets)
            self.furthest = np.maximum.accumulate(self.furthest)
            self.nearest = np.minimum.accumulate(self.nearest[::-1])[::-1]

    def follow(self, steps: int, enough: float) -> float:
        while self.rest > enough and len(self.ended) <= steps and self.work < _MULTIPLICATIONS:
            if len(self.chances) > _LARGE_CHAIN:
                self._narrow()
            span = slice(self.low, self.high)
            chances = self.chances[span]
            ending = self.ending[span]
            for _ in range(_BLOCK):
                self.ended.append(float(_dot(chances, ending)))
                chances = self.onward @ chances
            self.chances[span] = np.where(self.has_edges[span], chances, 0.0)
            self.rest = float(self.chances[span].sum())
            self.work += _BLOCK * self.onward.nnz
        return self.rest

    def _narrow(self) -> None:
        chances = self.chances[self.low : self.high]
        chances[chances < min(1e-30, chances.max())] = 0
        low, high = (np.flatnonzero(chances)[[0, -1]] + self.low).tolist()
        for _ in range(_BLOCK):
            low = self.nearest[low]
            high = self.furthest[high]
        if (low, high + 1) != (self.low, self.high):
            self.low = low
            self.high = high + 1
            self.onward = self.steps[low : high + 1, low : high + 1].T


def _dot(left: Array, right: Array) -> Array:
    """This avoids BLAS, whose rounding depends on the number of threads."""
    return np.einsum("i,i", left, right)
