"""Dots and Squares, with terrain and power-ups."""

from balancebook.kinds.kind import Kind, lazy_analyse
from balancebook.kinds.territory.spec import TerritorySpec

KIND = Kind("territory", TerritorySpec, lazy_analyse(f"{__name__}.analysis"), is_slow_to_start=True)
