"""Dots and Squares, with terrain and power-ups."""

from balancebook.kinds.kind import Kind, on_demand
from balancebook.kinds.territory.spec import TerritorySpec

KIND = Kind("territory", TerritorySpec, on_demand(f"{__name__}.analysis"), is_slow_to_start=True)
