"""Steps until something happens.

The *state* starts as `start`, and each step draws the *lets* and moves to `next`, until `until` holds.
With no `until`, the asks are averaged over the long run. In a *race*, each player runs it alone.
`engines.dice` solves the chain of states within a budget, or simulates it.
"""

from balancebook.kinds.kind import Kind, lazy_analyse
from balancebook.kinds.process.spec import ProcessSpec

KIND = Kind("process", ProcessSpec, lazy_analyse(f"{__name__}.analysis"), allows_for_inputs=True)
