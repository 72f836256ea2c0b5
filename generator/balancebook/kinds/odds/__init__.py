"""One throw or one deal."""

from balancebook.kinds.kind import Kind, on_demand
from balancebook.kinds.odds.spec import OddsSpec

KIND = Kind("odds", OddsSpec, on_demand(f"{__name__}.analysis"))
