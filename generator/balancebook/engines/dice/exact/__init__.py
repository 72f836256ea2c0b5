"""Count every outcome of planned steps, in whole numbers.

For one draw, pieces that no aggregate can tell apart are merged into a *bucket*. `hands` counts the
ways to fill a hand, one bucket at a time, and `aggregates` encodes each aggregate for that count.
`tally` counts several pools together instead, one outcome at a time.
`elimination` joins the steps' tables of weights, and sums a name out after its last use. A *row* is
a tuple with one value for each name, and `closures` compiles expressions to functions of a row.
"""
