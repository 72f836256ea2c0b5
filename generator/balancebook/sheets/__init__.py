"""Read a designer's table files. Components, payoff matrices and playtest logs all come through here.

`formats` turns a file into a `Grid`: rows of text. `header` finds the headings in it, and `reader`
returns the two as a `Sheet`. A heading gives its column a *field* name. `Sheet.value` reads a cell as a
number, as text, or as both (`Yes`, `$3`), using `cells`.

`rows` picks out the rows that are not data, such as totals, and evaluates `where` on the rest. `labelled`
reads a grid with options down the side and across the top. A `Reading` tells the designer what was made
of the file, and warns of each *guess*.
"""
