"""Reward and cost curves.

A *curve* gives the total for each *size* of set, by a formula or a list. A *gain* is what one more
item adds. A *trip* covers a distance in moves whose costs follow the curve.
"""

from balancebook.kinds.kind import Kind, lazy_analyse
from balancebook.kinds.scoring.spec import ScoringSpec

KIND = Kind("scoring", ScoringSpec, lazy_analyse(f"{__name__}.analysis"))
