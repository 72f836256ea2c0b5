"""Estimate each piece's edge: what a learner gains by it, against what else it could have had there.

A *way* is one choice, or the draws from one pile, by which pieces come to players. An *occasion* is one
time that it happens. `ways` lists them, `watcher` adds up what follows each occasion while learners play,
and `estimates` makes figures of those sums.

A draw is an experiment already, since luck decides it. A choice is made one by a random option in some games.
The learner's ratings give a steady first estimate, which may be biased. The games' results give an unbiased
*correction* to it, which is noisy. This is a doubly robust estimator (Dudík, Langford and Li, 2011), with the
correction shrunk as far as its noise calls for.
"""
