"""Reward and cost curves."""

from balancebook.kinds.kind import Kind, on_demand
from balancebook.kinds.scoring.spec import ScoringSpec

KIND = Kind("scoring", ScoringSpec, on_demand(f"{__name__}.analysis"))
