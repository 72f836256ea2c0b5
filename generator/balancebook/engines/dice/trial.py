"""The die that `trial` makes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from balancebook.core.errors import refuse
from balancebook.engines.budget import Budget, OverBudget
from balancebook.language.dice import Die
from balancebook.language.objects import Object

if TYPE_CHECKING:
    from balancebook.engines.dice.script import Script

_OPERATIONS_TO_LIST = 3_000_000


@dataclass(frozen=True)
class Trial(Die):
    """It has no runs. Counting works its faces out, and simulating plays its script for each roll."""

    body: "Script | None" = None
    line: str = ""
    slots_in: tuple[str, ...] = ()  # the names in its script that are given from outside
    inputs: tuple[Object, ...] = ()

    @property
    def script(self) -> "Script":
        from balancebook.engines.dice.decks import share_decks

        assert self.body
        share_decks(self.body)
        return self.body

    def listed(self) -> Die:
        from balancebook.engines.dice.exact.counting import faces_of_trial

        try:
            return faces_of_trial(self, Budget(_OPERATIONS_TO_LIST))
        except OverBudget:
            message = "this `trial` has too many cases to be exploded or rerolled"
            raise refuse(message, "put the second roll inside the trial, with `if`") from None
