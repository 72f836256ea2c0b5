"""One round of worker placement, in which players take *spaces* in turn.

A space has *slots* for workers and gives resources. A *holding* is how much of each resource a player
has, and a *line* is the space taken at each turn. `lookahead` finds best play by backward induction.
`plans` makes a matrix game for two, in which a *plan* is an order of preference fixed in advance.
"""
