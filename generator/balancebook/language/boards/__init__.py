"""Boards: components whose pieces are *spaces*, with *links* between them.

A `Board` is a graph, and an `Atlas` holds all of a design's. `grids` has the geometry of squares and
hexes. `routes` and `lines` hold the plain code of the functions. A space's name is enough for any of
them, so `calls` hands each call the atlas.
"""
