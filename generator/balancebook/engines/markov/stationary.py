"""The long-run behaviour of a chain that never ends."""

from typing import Any

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.markov.graph import Graph
from balancebook.engines.markov.solvers import FloatSolver, Solver, arrivals

_STEPS_TO_SETTLE = 100


def edge_frequencies(solver: Solver) -> dict[int, Any]:
    """For each edge between recurrent states, the share of all steps that take it in the long run.

    Each closed component is entered with some chance. Within it, a state's share is its expected
    visits between two visits to one anchor state.
    """
    graph, recurrent = solver.graph, solver.graph.is_recurrent
    arriving = arrivals(solver, ~recurrent)
    anchors, is_anchor = solver.zeros(), _anchors(graph)
    anchors[is_anchor] += 1
    visits = anchors + solver.visits(recurrent & ~is_anchor, solver.after(anchors))
    entered, cycle_length, components = solver.zeros(), solver.zeros(), graph.components[recurrent]
    np.add.at(entered, components, arriving[recurrent])
    np.add.at(cycle_length, components, visits[recurrent])
    visits[recurrent] *= entered[components] / cycle_length[components]
    edges = np.flatnonzero(recurrent[graph.sources])
    shares = solver.numbers(visits[graph.sources[edges]] * solver.chances[edges])
    return dict(zip(edges.tolist(), shares, strict=True))


def _anchors(graph: Graph) -> Array:
    """A mask of one state in each closed component. An often visited one keeps the solve stable."""
    solver = FloatSolver(graph)
    chances = graph.is_recurrent.astype(float)
    for _ in range(_STEPS_TO_SETTLE):
        chances = (chances + solver.after(chances)) / 2
    order = np.lexsort((-chances.round(9), graph.components))
    is_anchor = np.zeros(graph.size, bool)
    is_anchor[order[np.unique(graph.components[order], return_index=True)[1]]] = True
    return is_anchor & graph.is_recurrent
