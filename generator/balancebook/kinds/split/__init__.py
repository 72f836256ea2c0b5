"""A bag dealt into containers that two sides divide."""

from balancebook.kinds.kind import Kind, lazy_analyse
from balancebook.kinds.split.spec import SplitSpec

KIND = Kind("split", SplitSpec, lazy_analyse(f"{__name__}.analysis"))
