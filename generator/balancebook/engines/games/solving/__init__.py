"""Solve a game: list its positions, find best play, and work out how any line-up fares.

`listing` builds a `GameGraph`. Its *nodes* are the positions, the rolls and draws between them, and
the endings. A *policy* gives each edge its chance of being taken. `flow` follows
a policy forward to the expected *visits* to each node, in floats, and `exact` does so in fractions.

`best` finds the policy of perfect play, by `perfect_information` where nothing is secret and otherwise
by `imperfect_information`. A *situation*, or information set, is a set of nodes that their player cannot
tell apart. Both settle equal options by one rule, which never looks at the order of the options.
"""
