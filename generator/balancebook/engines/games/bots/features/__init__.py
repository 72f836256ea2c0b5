"""Turn what a seat can see into *inputs*, which are whole numbers, and keep them up to date.

Each input is a sum of *terms*, one for each cell of memory that bears on it, so a move costs only what
it changes. `building` gives the inputs their numbers, with `patterns` for boards. `view` reads them.
"""
