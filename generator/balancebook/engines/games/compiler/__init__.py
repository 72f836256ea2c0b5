"""Turn a game's definition into a `Program` of whole-number instructions.

An expression compiles to one of the `values`. What is the same in every play is `Known`, and is worked
out by the plain evaluator. So is anything that depends on just one piece: it becomes a table, `Indexed`
in play. Other `scalars` are fractions held in two cells. A pool is a `Stream`, which emits a loop when
something reads it, so that `sum(only(hand, hand.cost > 2).coins)` builds no pool in between.

A *sort* says how a value is stored in a cell. What a scratch name or a pile may hold is found by
compiling again until nothing widens. `assembler` collects the instructions. `linker` gives them
addresses, and finds which scratch cells are *live* (still to be read) wherever play can stop.
"""
