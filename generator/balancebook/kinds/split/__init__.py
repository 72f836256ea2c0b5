"""A bag dealt into containers that two sides divide.

Each figure is for a number of containers *taken* by the first side. An *upset* is a win by the side
with fewer containers. `engines.split` counts the deals within a budget, or simulates them.
"""

from balancebook.kinds.kind import Kind, lazy_analyse
from balancebook.kinds.split.spec import SplitSpec

KIND = Kind("split", SplitSpec, lazy_analyse(f"{__name__}.analysis"))
