"""Boil a learner's play down to advice that a person could follow, and have a bot follow it.

The advice for a choice is a *decision list*: take the first of these options that you can, where each may have
one condition on a *fact*, which is a number that the player can count. `fitting` finds the list that gives up
least by the learner's ratings. It is fitted again to the positions that the advice itself leads to, as in DAgger
(Ross, Gordon and Bagnell, 2011).
"""
