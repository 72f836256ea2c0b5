"""Dots and Squares, with terrain and power-ups.

The spec becomes the engine's `Rules`, which `engines.arena` plays in a league. *Skill* is how often the
stronger of two *rival* bots finishes ahead. `experiments` measures it again at each stop of the chance
*slider*, without each power-up, and with each of the `rule_options`.
"""

from balancebook.kinds.kind import Kind, lazy_analyse
from balancebook.kinds.territory.spec import TerritorySpec

KIND = Kind("territory", TerritorySpec, lazy_analyse(f"{__name__}.analysis"), is_slow_to_start=True)
