"""Turn a `[components.NAME]` table into a pool of pieces.

An *entry* is one kind of piece as it was written: `inline` gives those in a design, and `piece_list`
those in a file. `headings` decides which column has the names and which the copies, allowing for the
design's `usage` of them, and `nameless` judges the rows that have no name. `summary` says what was
read, and `guesses` warns of what is in doubt. `edits` reads `set`. `pieces` works the entries out
against the params.
"""
