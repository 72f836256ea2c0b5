"""A card list against its cost curve."""

from balancebook.kinds.costing.spec import CostingSpec
from balancebook.kinds.kind import Kind, lazy_analyse

KIND = Kind("costing", CostingSpec, lazy_analyse(f"{__name__}.analysis"))
