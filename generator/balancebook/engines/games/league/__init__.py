"""How line-ups fare in one game: calculated where its graph fits, and otherwise simulated.

A *measure* turns each ending into a number, such as one seat's score. `calculated` and `simulated` each
give a `Performance` for a line-up, and `GameLeague` picks between them, by `solvability`.
`learners` trains several learners apart, and `pooled` makes one estimate of their results.
`losses` finds what they lose by playing differently, and `replies` the most that can be won from a bot.
`edges` weighs each piece, `advice` sums up how the learners play, and `shape` follows their games.

Whatever takes long is a job (`jobs`), whose result is kept and which may run on another machine.
"""
