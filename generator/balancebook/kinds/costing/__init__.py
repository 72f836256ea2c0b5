"""A card list against its cost curve."""

from balancebook.kinds.costing.spec import CostingSpec
from balancebook.kinds.kind import Kind, on_demand

KIND = Kind("costing", CostingSpec, on_demand(f"{__name__}.analysis"))
