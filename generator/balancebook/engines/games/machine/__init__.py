"""The interpreter, which runs any program.

A `Machine` is a program's code and one memory. `control.run` goes on until a choice, the end or a
*fault*, which is a mistake in the rules that shows only in play. If asked, it also stops at each roll
or draw, and writes events to a log. Other compiled code calls the interpreter by its address, so it is
compiled once.

`interpreter` has the quick instructions, and `bulk` those that work on `piles`, `runs` and regions.
When a program has done much work, `native` turns the instructions that have run into machine code.
`positions` packs a position into bytes, so that equal ones can be recognised.
"""
