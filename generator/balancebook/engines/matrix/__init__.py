"""Games in which two players choose at once, solved in whole numbers and fractions.

A *table* holds one player's payoffs, and its rows and columns are *options*. A *mix* says how often
each option is played, and its *oddments* are the smallest whole numbers in that proportion. Mixes are
the *corners* (vertices) of a polytope, which `tableau` pivots between.

`zero_sum` finds the *kernel*, the square part of the table that decides the game. `general_sum` pairs
up the two players' corners, and uses `lemke_howson` when there are too many. `symmetric` is for two
players with the same options. Every equilibrium is
proved exactly before it is returned. `edits` and `bundles` work backward, to a fair table and to the
resources that would pay one.
"""
