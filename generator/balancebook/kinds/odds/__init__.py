"""One throw or one deal."""

from balancebook.kinds.kind import Kind, lazy_analyse
from balancebook.kinds.odds.spec import OddsSpec

KIND = Kind("odds", OddsSpec, lazy_analyse(f"{__name__}.analysis"))
