"""One roll or one deal.

A *let* names something that is rolled or dealt, and each *ask* becomes a figure: a chance if it is a
condition, else a distribution. `engines.dice` counts it exactly within a budget, or simulates it.
"""

from balancebook.kinds.kind import Kind, lazy_analyse, lazy_follow_up
from balancebook.kinds.odds.spec import OddsSpec

KIND = Kind(
    "odds",
    OddsSpec,
    lazy_analyse(f"{__name__}.analysis"),
    allows_for_inputs=True,
    follow_up=lazy_follow_up(f"{__name__}.analysis"),
)
