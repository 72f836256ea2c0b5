"""Whole games, written as rules: read them, compile them, play them and solve them.

`rules` reads the statements and checks them. `compiler` turns them into a `Program` of whole-number
instructions, and `machine` is the one interpreter that runs any program, so an edit compiles no
machine code. `solving` lists a game's positions through that interpreter, and finds best play.

A *position* is the place in the rules, the declared names, and the scratch names still to be read.
A *choice* offers *options* to one seat. A *line-up* names the bot in each seat.
"""
