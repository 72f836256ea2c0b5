"""Workers take spaces in turn."""

from balancebook.kinds.kind import Kind, lazy_analyse
from balancebook.kinds.placement.spec import PlacementSpec

KIND = Kind("placement", PlacementSpec, lazy_analyse(f"{__name__}.analysis"))
