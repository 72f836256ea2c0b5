"""Turn a game's definition into a `Program` of whole-number instructions.

`build` makes the passes, and `finish` the program. Below them come `statement`, `expression`, `boards` and
`names`, `pools`, `singles` and `assembly`, each of which imports only those after it.

An expression compiles to one of the values in `singles.values`. What is the same in every play is
`Known`, and is worked out by the plain evaluator. So is anything that depends on just one piece: it
becomes a table, `Indexed` in play. Other numbers are a `Ratio`, held in two cells. A pool is a `Stream`,
which emits a loop when something reads it, so that `sum(only(hand, hand.cost > 2).coins)` builds no
pool in between.

A *sort* says how a value is stored in a cell. What a scratch name or a pile may hold is found by
compiling again until nothing widens. The assembler collects the instructions. The linker gives them
addresses, and finds which scratch cells are *live* (still to be read) wherever play can stop.
"""
