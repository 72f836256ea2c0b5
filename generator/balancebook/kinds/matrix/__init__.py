"""Two players choose at once.

A `RawTable` comes from the design, a CSV file (`spreadsheet`) or a Gambit file (`nfg`). `payoffs`
checks it and evaluates its cells, and `engines.matrix` solves it. `fairness` offers fair versions of
the table, and `resource_board` finds bundles of resources that would pay it.
"""

from balancebook.kinds.kind import Kind, lazy_analyse, lazy_follow_up
from balancebook.kinds.matrix.spec import MatrixSpec

KIND = Kind(
    "matrix",
    MatrixSpec,
    lazy_analyse(f"{__name__}.analysis"),
    follow_up=lazy_follow_up(f"{__name__}.analysis"),
)
