"""Solve a Markov chain: where it ends, how long it takes, and what it does in the long run.

A caller finds the states and fills in a `Chain`, which holds only state numbers and weights. A `Graph`
adds its structure. A *component* is a strongly connected set of states, and a state is *recurrent*
if it has edges and its component is never left. An *end* is an absorbing state.

Everything rests on one solve: the expected *visits* to each state before a set of states is left.
`RationalSolver` does it in fractions where that is cheap, and `FloatSolver` to nine digits. Both raise
OverBudget when they cannot. `absorption`, `stationary`, `rewards` and `race` build on them.
"""
