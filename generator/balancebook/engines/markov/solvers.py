"""The expected visits to each state of a chain: in fractions where that is cheap, else in floats."""

from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import bicgstab, splu

from balancebook.core.numbers import FRACTION_BITS
from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.markov.graph import Graph
from balancebook.engines.markov.residual import Residual, two_sum

EXACT_EDGES = 30_000
EXACT_LOOPING_STATES = 150
NEGLIGIBLE = 1e-17
_QUICK_TO_FACTOR = 1e9
_HARDEST_TO_FACTOR = 2e11
_MULTIPLICATIONS = 3e8
_ROUNDS = 4
_ITERATIONS = 600
_SETTLED = 1e-13  # after so small a step, the next would change no digit


class RationalSolver:
    """Raises OverBudget where it would be slow."""

    def __init__(self, graph: Graph) -> None:
        chain = graph.chain
        self.graph = graph
        if len(graph.targets) > EXACT_EDGES or not chain.is_complete:
            raise OverBudget
        pairs = zip(chain.weights, graph.sources.tolist(), strict=True)
        self.chances = np.array([fmpq(weight, chain.totals[at]) for weight, at in pairs], object)
        self.start = self.zeros()
        total = sum(chain.start.values())
        for state, weight in chain.start.items():
            self.start[state] = fmpq(weight, total)

    def zeros(self) -> Array:
        return np.full(self.graph.size, fmpq(0), object)

    def after(self, chances: Array) -> Array:
        found = self.zeros()
        np.add.at(found, self.graph.targets, chances[self.graph.sources] * self.chances)
        return found

    def visits(self, inside: Array, entering: Array) -> Array:
        """The expected visits to each state in the mask, from `entering` until the mask is left."""
        graph = self.graph
        states = np.flatnonzero(inside).tolist()
        edges = inside[graph.sources] & inside[graph.targets]
        into: dict[int, dict[int, Any]] = {state: {} for state in states}
        for source, target, chance in zip(
            graph.sources[edges].tolist(),
            graph.targets[edges].tolist(),
            self.chances[edges],
            strict=True,
        ):
            into[target][source] = into[target].get(source, 0) + chance
        leaves = {state: 1 - into[state].pop(state, fmpq(0)) for state in states}
        found = self.zeros()
        try:
            for state in TopologicalSorter(into).static_order():
                arriving = sum(found[source] * chance for source, chance in into[state].items())
                found[state] = (entering[state] + arriving) / leaves[state]
                if found[state].height_bits() > FRACTION_BITS:
                    raise OverBudget
        except CycleError:
            if len(states) > EXACT_LOOPING_STATES:
                raise OverBudget from None
            balance = [
                [leaves[a] if a == b else -into[a].get(b, 0) for b in states] for a in states
            ]
            found[states] = (
                fmpq_mat(balance).solve(fmpq_mat(len(states), 1, list(entering[states]))).entries()
            )
        return found

    @staticmethod
    def numbers(chances: Array) -> list[Any]:
        return [Fraction(int(chance.p), int(chance.q)) for chance in chances]


class FloatSolver:
    """Raises OverBudget where it cannot be sure of nine digits."""

    def __init__(self, graph: Graph) -> None:
        chain = graph.chain
        self.graph = graph
        self.totals = np.ones(graph.size)
        if max(chain.totals, default=0) < 2**53:
            # Floats hold these whole weights exactly. A rounded 1/6 would add error at every step.
            self.totals[: len(chain.totals)] = np.maximum(chain.totals, 1)
            weights = np.array(chain.weights, float)
        else:
            pairs = zip(chain.weights, graph.sources.tolist(), strict=True)
            weights = np.array([weight / chain.totals[at] for weight, at in pairs])
        self.weights = graph.matrix(weights)
        self.chances = weights / self.totals[graph.sources]
        self.steps = graph.matrix(self.chances)
        self.start = self.zeros()
        total = sum(chain.start.values())
        self.start[list(chain.start)] = [weight / total for weight in chain.start.values()]

    def zeros(self) -> Array:
        return np.zeros(self.graph.size)

    def after(self, chances: Array) -> Array:
        return self.steps.T @ chances

    def visits(self, inside: Array, entering: Array) -> Array:
        found = self.zeros()
        states = np.flatnonzero(inside)
        if not len(states):
            return found
        within = self.weights[states][:, states]
        components = csgraph.connected_components(within, connection="strong")[1]
        has_loops = bool(np.bincount(components).max() > 1)
        if not has_loops:
            # SciPy numbers components in reverse topological order. Sorted so, the matrix is
            # triangular, and its factors have no fill-in.
            states = states[np.argsort(-components)]
        widest = np.bincount(np.array(self.graph.chain.depths)[states]).max()
        work = float(len(states)) * float(widest) ** 2 if has_loops else 0.0
        solved = self._by_stepping(states, entering[states]) if work > _QUICK_TO_FACTOR else None
        if solved is None:
            solved = self._by_algebra(
                states, entering[states], has_loops, work <= _HARDEST_TO_FACTOR
            )
        found[states] = solved
        leaving = found[self.graph.sources] @ (self.chances * ~inside[self.graph.targets])
        if not abs(leaving - entering[inside].sum()) <= 1e-10 * entering[inside].sum():
            raise OverBudget
        return found

    def _by_stepping(self, states: Array, chances: Array) -> Array | None:
        onward = self.steps[states][:, states].T.tocsr()
        visits = np.zeros(len(states))
        enough = NEGLIGIBLE * chances.sum()
        for _ in range(int(_MULTIPLICATIONS / onward.nnz)):
            visits += chances
            if (chances := onward @ chances).sum() <= enough:
                return visits
        return None

    def _by_algebra(
        self, states: Array, entering: Array, has_loops: bool, can_factor: bool
    ) -> Array:
        balance = (
            sparse.diags_array(self.totals[states]) - self.weights[states][:, states]
        ).T.tocsc()
        try:
            order: Any = "COLAMD" if has_loops else "NATURAL"
            factors = splu(balance, order, diag_pivot_thresh=0) if can_factor else None
        except RuntimeError:
            raise OverBudget from None
        residual = Residual(balance, entering)
        solved = np.zeros(len(states))
        remainder = np.zeros(len(states))
        left = entering
        # Iterative refinement: each round solves for what is left, worked out more finely.
        for _ in range(_ROUNDS):
            if not (size := abs(left).sum()):
                break
            if factors:
                step = factors.solve(left)
            else:
                # BiCGSTAB can break down on a start in one state, so its first guess is uniform.
                even = np.full(len(left), 1 / len(left))
                step = (
                    size * bicgstab(balance, left / size, even, rtol=1e-5, maxiter=_ITERATIONS)[0]
                )
            solved, remainder = two_sum(solved, remainder + step)
            if factors and np.all(abs(step) <= _SETTLED * abs(solved)):
                break
            left = residual.of(solved, remainder)
        if not factors and not abs(left).sum() <= 1e-12 * entering.sum():
            raise OverBudget
        return np.maximum(solved * self.totals[states], 0)

    @staticmethod
    def numbers(chances: Array) -> list[Any]:
        return list(chances.tolist())


Solver = RationalSolver | FloatSolver


def arrivals(solver: Solver, inside: Array) -> Array:
    """For each state outside the mask, the chance that it is the first such state reached."""
    return solver.start + solver.after(solver.visits(inside, solver.start))


def unexplored_chance(graph: Graph) -> float:
    """The chance of reaching a state that was not expanded. Above NEGLIGIBLE it is not precise."""
    solver = FloatSolver(graph)
    is_open = ~graph.has_edges & ~graph.is_end
    # In most incomplete chains the chance is large, and a few steps show that without a solve.
    chances = solver.start
    for _ in range(min(graph.chain.depths[-1] + 1, 300)):
        chances = solver.after(chances)
        if (lost := chances[is_open].sum()) >= NEGLIGIBLE:
            return float(lost)
    try:
        return float(arrivals(solver, graph.has_edges)[is_open].sum())
    except OverBudget:
        return 1.0
