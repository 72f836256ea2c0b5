"""Try a design with other values for its params and cells.

A *candidate* is one value for each name in `[tune]`, and the `SearchSpace` is all of them. Its *change*
is its total distance from the present values. `evaluation` judges one candidate, and runs only the
analyses that its goals read and its changes `reach`. A goal's *shortfall* is how far it is from being met.
`search` tries every candidate if the budget allows, and else uses `stepwise` for many values and
`heuristic` for few. `writing` saves a solution. `nearby` works out the designs behind a page's sliders.
*Effort* is work in operations of about a microsecond.
"""
