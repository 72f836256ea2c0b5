"""Which use of a card pays, situation by situation."""

from balancebook.kinds.choice.spec import ChoiceSpec
from balancebook.kinds.kind import Kind, lazy_analyse

KIND = Kind("choice", ChoiceSpec, lazy_analyse(f"{__name__}.analysis"))
