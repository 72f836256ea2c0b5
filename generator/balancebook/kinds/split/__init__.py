"""A bag dealt into containers that two sides divide."""

from balancebook.kinds.kind import Kind, on_demand
from balancebook.kinds.split.spec import SplitSpec

KIND = Kind("split", SplitSpec, on_demand(f"{__name__}.analysis"))
