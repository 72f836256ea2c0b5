"""Reward and cost curves."""

from balancebook.kinds.kind import Kind, lazy_analyse
from balancebook.kinds.scoring.spec import ScoringSpec

KIND = Kind("scoring", ScoringSpec, lazy_analyse(f"{__name__}.analysis"))
