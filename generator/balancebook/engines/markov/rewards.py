"""The distribution of a total that each edge of a chain adds to, at each end."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.markov.solvers import FloatSolver

_MULTIPLICATIONS = 6e9
_MOST_CELLS = 20_000_000
# Keeps a possible total from being rounded away to nothing.
_SMALLEST = 1e-250


def totals_at_ends(
    solver: FloatSolver, starts: Sequence[tuple[int, int, float]], gains: Array, enough: float
) -> tuple[int, Array]:
    """The lowest total, and for each end a row with the chance of each total from that one up.

    A start is a state, a total and a chance. Plays are followed until `enough` or less is left.
    """
    graph = solver.graph
    least = int(gains.min(initial=0))
    spread = int(gains.max(initial=0)) - int(gains.min(initial=0))
    low = min(it[1] for it in starts)
    high = max(it[1] for it in starts)
    if graph.size * (high - low + spread + 1) > _MOST_CELLS:
        raise OverBudget
    moves = [(int(gain) - least, *_moves(solver, gains == gain)) for gain in np.unique(gains)]
    chances = np.zeros((graph.size, high - low + 1))
    work = 0.0
    for state, total, chance in starts:
        chances[state, total - low] += chance
    ended: list[tuple[int, Array]] = []
    while True:
        ended.append((low, chances[graph.chain.ends]))
        chances[~graph.has_edges] = 0
        by_total = chances.sum(0)
        if by_total.sum() <= enough:
            return _added_up(ended)
        first, last = np.flatnonzero(by_total > enough**2)[[0, -1]].tolist()
        going = np.ascontiguousarray(chances[:, first : last + 1])
        width = last + 1 - first
        work += 3_000 * len(moves) + (len(gains) + 4 * graph.size) * (width + spread)
        if work > _MULTIPLICATIONS or graph.size * (width + spread) > _MOST_CELLS:
            raise OverBudget
        if not enough:
            going[(going > 0) & (going < _SMALLEST)] = _SMALLEST
        chances = np.zeros((graph.size, width + spread))
        low = low + first + least
        for shift, targets, matrix in moves:
            chances[targets, shift : shift + width] += matrix @ going
        if len(ended) > 100:
            ended = [_added_up(ended)]


def _moves(solver: FloatSolver, edges: Array) -> tuple[Array, sparse.csr_array]:
    """The states that some edges lead to, and a row of chances into each."""
    graph = solver.graph
    targets, rows = np.unique(graph.targets[edges], return_inverse=True)
    return targets, sparse.csr_array(
        (solver.chances[edges], (rows, graph.sources[edges])), (len(targets), graph.size)
    )


def _added_up(ended: list[tuple[int, Array]]) -> tuple[int, Array]:
    low = min(it[0] for it in ended)
    high = max(first + it.shape[1] for first, it in ended)
    if len(ended[0][1]) * (high - low) > _MOST_CELLS:
        raise OverBudget
    total = np.zeros((len(ended[0][1]), high - low))
    for first, chances in ended:
        total[:, first - low : first - low + chances.shape[1]] += chances
    return low, total
