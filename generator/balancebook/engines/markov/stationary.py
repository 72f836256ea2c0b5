"""The long-run behaviour of a chain that never ends."""

from array import array
from dataclasses import replace
from typing import Any

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.markov.graph import Chain, Graph
from balancebook.engines.markov.solvers import NEGLIGIBLE, FloatSolver, Solver, arrivals

_STEPS_TO_SETTLE = 100


def edge_frequencies(solver: Solver) -> dict[int, Any]:
    """For each edge between recurrent states, the share of all steps that take it in the long run.

    Each closed component is entered with some chance. Within it, a state's share is its expected
    visits between two visits to one anchor state.
    """
    graph = solver.graph
    recurrent = solver.graph.is_recurrent
    arriving = arrivals(solver, ~recurrent)
    anchors = solver.zeros()
    is_anchor = _anchors(graph)
    anchors[is_anchor] += 1
    visits = anchors + solver.visits(recurrent & ~is_anchor, solver.after(anchors))
    entered = solver.zeros()
    cycle_length = solver.zeros()
    components = graph.components[recurrent]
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


def steady_part(chain: Chain) -> Graph | None:
    """The expanded states as a chain of their own, if play almost never goes past them.

    An edge that leads further is turned back to its own state. Those edges must be negligible both in
    the long run and on the way to it.
    """
    size = len(chain.totals)
    whole = Graph(chain)
    if not all(chain.totals) or max(chain.start) >= size:
        return None
    is_turned = whole.targets >= size
    targets = array("q", np.where(is_turned, whole.sources, whole.targets).tolist())
    graph = Graph(replace(chain, depths=chain.depths[:size], targets=targets))
    solver = FloatSolver(graph)
    try:
        on_the_way = solver.visits(~graph.is_recurrent, solver.start)[graph.sources] @ (
            solver.chances * is_turned
        )
        if on_the_way >= NEGLIGIBLE:
            return None
        in_the_long_run = sum(
            share for edge, share in edge_frequencies(solver).items() if is_turned[edge]
        )
    except OverBudget:
        return None
    return graph if in_the_long_run < NEGLIGIBLE else None
