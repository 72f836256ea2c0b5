"""The interpreter, and the ways to drive it.

A machine is one flat array of whole numbers, its *memory*, laid out in `instructions`. `interpreter.run`
goes on until a choice, the end or a *fault*, which is a mistake in the rules that shows only in play.
If asked, it also stops at each roll or draw, and writes *events* to a log.

`games` plays many games between bots. A `Match` plays one, a choice at a time, and `narration` puts its
events into words. `positions` packs a position into bytes, so that equal ones can be recognised.
"""
