"""What the compiler makes and the machine runs. Nothing here runs a game.

A `Program` is rows of `instructions`, and the *memory* that they start from: one flat array of whole
numbers, which begins with the `registers` and is arranged as `layout` says. Play can write `events` to a
log. The `verifier` checks a program against the table of instructions, and the `disassembler` prints it.
"""
