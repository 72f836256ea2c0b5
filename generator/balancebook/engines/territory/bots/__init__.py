"""The bots. Each takes a position and returns the line to draw, using only what a player can see.

A *chain* is a run of squares with two sides each, which all fall to whoever moves after it is opened.
A *loop* is a closed chain. To *double-deal* is to leave the last two squares of a chain, or four of a
loop, so that the opponent must open the next one. Whoever does so keeps *control*.
"""
