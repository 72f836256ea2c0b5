"""Read a labelled grid: options down the side, options across the top, and a value where they meet.

A `LabelledGrid` says where the names and the values are, and what was left out. A kind tells it which
cells are values, and keeps what they mean. The labels are found in one of two ways:

- A `RectangularGrid` has its own options on each side, so only the cells' contents can tell a label
  from a value. `margins` finds its totals by their numbers.
- A `SquareGrid` has the same options on both sides, so `square_labels` looks for the row and the column
  that share names, and `matching` pairs each column with its row.
"""
