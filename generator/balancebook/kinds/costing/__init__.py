"""A card list against its cost curve.

The *curve* is a base cost plus a *weight* for each point of each stat, fitted by least squares. A
piece's *gap* is its cost less the curve's, and a piece whose gap is large is an *outlier*.
"""

from balancebook.kinds.costing.spec import CostingSpec
from balancebook.kinds.kind import Kind, lazy_analyse

KIND = Kind("costing", CostingSpec, lazy_analyse(f"{__name__}.analysis"))
