"""The chances of expressions that roll dice and deal cards, for `odds` and `process`.

A `Script` takes an analysis's formulas. The engines read it as a `ResolvedScript`: named lines, with
constants folded. A `Query` is one roll or deal with its asks, and a `Process` repeats a step on a state.
`planning` lowers a script to steps, `exact` counts every outcome of those steps within a budget of
operations, and `chains` solves a process from those counts. `simulation` evaluates the script itself on
arrays. Both counting and simulating leave anything unusual to the language's evaluator.

A *draw* is one `roll` or `deal`, and a *hand* is the pieces that it gives. An *ask* is a line whose
distribution is wanted. *Weights* (or *ways*) are whole numbers in proportion to chances.
"""
