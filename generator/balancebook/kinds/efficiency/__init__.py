"""What an action costs for each point."""

from balancebook.kinds.efficiency.spec import EfficiencySpec
from balancebook.kinds.kind import Kind, lazy_analyse

KIND = Kind("efficiency", EfficiencySpec, lazy_analyse(f"{__name__}.analysis"))
