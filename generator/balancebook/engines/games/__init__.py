"""Whole games, written as rules: read them, compile them, play them and solve them.

`rules` reads the statements and checks them. `compiler` turns them into a `program` of whole-number
instructions, and `machine` is the one interpreter that runs any program. `play` seats `bots` at it.
`solving` lists a game's positions through that interpreter, and finds best play. `league` gets each
line-up's results by whichever way fits.

A *position* is the place in the rules, the declared names, and the scratch names still to be read.
A *choice* offers *options* to one seat. A *line-up* names the bot in each seat.
"""
