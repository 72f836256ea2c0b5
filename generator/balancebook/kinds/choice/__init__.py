"""Which use of a card pays, situation by situation."""

from balancebook.kinds.choice.spec import ChoiceSpec
from balancebook.kinds.kind import Kind, on_demand

KIND = Kind("choice", ChoiceSpec, on_demand(f"{__name__}.analysis"))
