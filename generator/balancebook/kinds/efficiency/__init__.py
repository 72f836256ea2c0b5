"""What an action costs for each point.

A *rate* is cost over reward. The *baseline* is the plain action, and its best rate is *par*. An
action's *margin* is its chance of beating par, and the *room* is the average of those margins.
"""

from balancebook.kinds.efficiency.spec import EfficiencySpec
from balancebook.kinds.kind import Kind, lazy_analyse

KIND = Kind("efficiency", EfficiencySpec, lazy_analyse(f"{__name__}.analysis"))
