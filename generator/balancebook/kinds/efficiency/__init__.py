"""What an action costs for each point."""

from balancebook.kinds.efficiency.spec import EfficiencySpec
from balancebook.kinds.kind import Kind, on_demand

KIND = Kind("efficiency", EfficiencySpec, on_demand(f"{__name__}.analysis"))
