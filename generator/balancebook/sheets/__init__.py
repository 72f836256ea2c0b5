"""Read a designer's table files. Components, payoff matrices and playtest logs all come through here.

`reader` finds a file's delimiter and header row, and returns a `Sheet`. A sheet's *cells* are text,
and each *row* keeps its line number for errors. `Sheet.number` reads a cell as a number, and uses the
other cells to settle whether a comma is a decimal mark. `export` is for the files that we write.
"""
