"""Solve a game: list its positions, find best play, and work out how any line-up fares.

`explorer` drives the interpreter to build a `Graph`. Its *nodes* are the positions, the single rolls and
draws between them, and the endings. A *policy* gives each edge its chance of being taken. `flow` follows
a policy forward to the expected *visits* to each node, in floats, and `exact` does so in fractions.

`best` finds the policy of perfect play. Where nothing is secret, `values` works backward one strongly
connected *component* at a time, with a matrix at each `together`. Otherwise `tree` unfolds the graph
into every history, and `sequence_form` solves that as a linear program. A *situation*, or information
set, is a set of nodes that their player cannot tell apart.
"""
