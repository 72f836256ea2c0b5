"""Dots and Squares: the rules, the bots and the solver, compiled by numba.

`Rules` is plain data, which `packing` writes into a record. `board_setup` makes a `Board` and its first
`Position` from a seed, and `turns` plays one line on it, with the power-ups' `effects`. `simulation`
plays whole games, which `game` offers to the arena. `solver` finds best play, by the `endgame` table
where a position is only a set of lines, and else by `alpha_beta`.

A *spot* is a square's place on the largest board, which stays the same when the size varies. A line
is *open* until it is drawn. A square with three sides drawn is *capturable*.
"""
