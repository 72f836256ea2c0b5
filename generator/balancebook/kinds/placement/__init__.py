"""Workers take spaces in turn.

`engines.placement` finds best play for one round. A seat's *compensation* is how far it ends behind
the leader, and the *spread* is the gap from the best seat to the worst.
"""

from balancebook.kinds.kind import Kind, lazy_analyse, lazy_follow_up
from balancebook.kinds.placement.spec import PlacementSpec

KIND = Kind(
    "placement",
    PlacementSpec,
    lazy_analyse(f"{__name__}.analysis"),
    follow_up=lazy_follow_up(f"{__name__}.analysis"),
)
