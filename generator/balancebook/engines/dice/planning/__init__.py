"""Turn a script into the steps that the exact engine follows.

A *step* either draws pieces or computes one name from earlier names. Listing every hand would be too
slow, so the planner pushes work down into the draw. A *projection* is an expression applied to each
drawn piece, such as `hand.cost <= 3`. An *aggregate* is one result that is read from a hand, such as
the sum of a projection over its highest three pieces. A *guard* is the condition under which a draw
happens at all. `planner` decides what to push down, and `builder` makes and names the steps. `schedule`
then keeps only the steps that a result needs, and orders them.

Where that would still list whole hands, as when one pool is compared with another, `choice` tries a
second plan. There a *tally* counts the pools together, one *outcome* (a value, or a name) at a time.
"""
