"""How many steps a process takes, and who wins a race of several."""

import math
from dataclasses import replace
from fractions import Fraction
from graphlib import TopologicalSorter
from typing import Any

import numpy as np

from balancebook.core.distribution import Distribution
from balancebook.core.value import Value
from balancebook.engines.chance import answers
from balancebook.engines.chance.columns import Array
from balancebook.engines.chance.flows import NEGLIGIBLE, Floats, Fractions, Graph

STEPS = 400_000
_EXACT_WORK = 300_000
_MULTIPLICATIONS = 4e9
_BLOCK = 32
_STEPS_BEFORE_SOLVING = 64 * _BLOCK
_LARGE_CHAIN = 3_000


def longest_game(graph: Graph) -> int:
    """For a chain with no loops."""
    edges, targets = graph.first_edges.tolist(), graph.targets.tolist()
    onward = {state: targets[edges[state] : edges[state + 1]] for state in range(graph.size)}
    left = [0] * graph.size
    for state in TopologicalSorter(onward).static_order():
        left[state] = 1 + max([left[target] for target in onward[state]], default=-1)
    return max(left[state] for state in graph.chain.start)


def in_fractions(flows: Fractions) -> Distribution | None:
    graph = flows.graph
    if graph.has_loops or len(graph.targets) * (longest := longest_game(graph)) > _EXACT_WORK:
        return None
    chances, ended = flows.start, []
    for _ in range(longest + 1):
        ended.append(chances[graph.is_end].sum())
        chances = flows.after(chances)
    return answers.counted({n: it for n, it in enumerate(flows.numbers(ended)) if it})


def in_floats(flows: Floats) -> Distribution:
    graph, follower, known = flows.graph, _Follower(flows), {}
    has_limit = graph.chain.is_whole and not graph.has_loops
    enough = 0 if has_limit else NEGLIGIBLE
    if follower.follow(_STEPS_BEFORE_SOLVING, enough) > enough:
        known = _moments(flows)
        if 2 * float(known["mean"]) < STEPS or has_limit:
            follower.follow(STEPS, enough)
    rest = follower.rest if follower.rest > NEGLIGIBLE else 0.0
    known = known if rest else {}
    known["min"] = Value.of(float(graph.chain.depths[graph.chain.ends[0]]))
    reason = (
        "it can go on for any number of steps"
        if graph.has_loops
        else "its rarest games were not followed to their end"
    )
    known["max"] = Value.undefined(reason, "numeric")
    if has_limit:
        known["max"] = Value.of(float(longest_game(graph)))
    ended: dict[Any, float] = dict(enumerate(follower.ended))
    ended[len(ended) - 1] += answers.FAINTEST * bool(rest)  # marks how far it was followed
    return replace(Distribution.of(ended, "numeric"), known=known, rest=rest)


def _moments(flows: Floats) -> dict[str, Value]:
    visits = flows.visits(flows.graph.goes_on, flows.start)
    mean = math.fsum(visits)
    square = 2 * math.fsum(flows.visits(flows.graph.goes_on, visits)) - mean
    return {"mean": Value.of(mean), "sd": Value.of(math.sqrt(max(square - mean * mean, 0.0)))}


class _Follower:
    """Pushes the chance along step by step. In a large chain it works only where the chance is."""

    def __init__(self, flows: Floats) -> None:
        graph, self.steps = flows.graph, flows.steps
        self.ending, self.goes_on = flows.steps @ graph.is_end.astype(float), graph.goes_on
        self.chances, self.work = flows.start * graph.goes_on, 0.0
        self.ended, self.rest = [float(flows.start[graph.is_end].sum())], float(self.chances.sum())
        self.low, self.high, self.onward = 0, graph.size, flows.steps.T.tocsr()
        self.furthest, self.nearest = np.arange(graph.size), np.arange(graph.size)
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
            chances, ending = self.chances[span], self.ending[span]
            for _ in range(_BLOCK):
                self.ended.append(float(_dot(chances, ending)))
                chances = self.onward @ chances
            self.chances[span] = chances * self.goes_on[span]
            self.rest = float(self.chances[span].sum())
            self.work += _BLOCK * self.onward.nnz
        return self.rest

    def _narrow(self) -> None:
        chances = self.chances[self.low : self.high]
        chances[chances < min(1e-30, chances.max())] = 0
        low, high = (np.flatnonzero(chances)[[0, -1]] + self.low).tolist()
        for _ in range(_BLOCK):
            low, high = self.nearest[low], self.furthest[high]
        if (low, high + 1) != (self.low, self.high):
            self.low, self.high = low, high + 1
            self.onward = self.steps[low : high + 1, low : high + 1].T


def _dot(left: Array, right: Array) -> Array:
    """Not BLAS, whose sums depend on how many threads it has."""
    return np.einsum("i,i", left, right)


def wins(steps: Distribution, players: int) -> list[Value]:
    """A seat wins if those before it take longer, and those after it at least as long."""
    if steps.rest**players > 1e-10:
        return [Value.undefined("the race is too long to follow to its end", "numeric")] * players
    is_exact = steps.method == "exact"
    shares = [
        Fraction(int(w), int(steps.total)) if is_exact else w / steps.total for w in steps.weights
    ]
    found: list[Any] = [0] * players
    longer: Any = Fraction(0) if is_exact else steps.rest
    for share in reversed(shares):
        for seat in range(players):
            found[seat] += share * longer**seat * (longer + share) ** (players - 1 - seat)
        longer += share
    return [Value.of(min(chance, 1.0) if not is_exact else chance) for chance in found]
