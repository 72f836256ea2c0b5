"""Which use of a card pays, situation by situation.

A *situation* is one combination of the ranges that the design gives. Each *option* is a formula for
its payoff, which is evaluated in every situation. Where the best options tie, they *break even*.
"""

from balancebook.kinds.choice.spec import ChoiceSpec
from balancebook.kinds.kind import Kind, lazy_analyse

KIND = Kind("choice", ChoiceSpec, lazy_analyse(f"{__name__}.analysis"))
