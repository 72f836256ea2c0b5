"""Workers take spaces in turn."""

from balancebook.kinds.kind import Kind, on_demand
from balancebook.kinds.placement.spec import PlacementSpec

KIND = Kind("placement", PlacementSpec, on_demand(f"{__name__}.analysis"))
