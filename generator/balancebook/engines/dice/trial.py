"""The die that `trial` makes."""

from collections.abc import Callable
from dataclasses import dataclass, field

from balancebook.core.errors import refuse
from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.dice.decks import share_decks
from balancebook.engines.dice.resolved import ResolvedScript
from balancebook.language.dice import Die
from balancebook.language.objects import Object

_OPERATIONS_TO_LIST = 3_000_000


@dataclass(frozen=True, kw_only=True)
class Trial(Die):
    """It has no runs. Counting works its faces out, and simulating plays its script for each roll."""

    body: ResolvedScript
    line: str
    # Counting is passed in, because it in turn meets trials among the dice that it rolls.
    counter: Callable[["Trial", Budget], Die] = field(compare=False, repr=False)
    slots_in: tuple[str, ...] = ()  # the names in its script that are given from outside
    inputs: tuple[Object, ...] = ()

    @property
    def script(self) -> ResolvedScript:
        share_decks(self.body)
        return self.body

    def counted(self, budget: Budget) -> Die:
        """A die with its faces. Raises OverBudget."""
        return self.counter(self, budget)

    def listed(self) -> Die:
        try:
            return self.counted(Budget(_OPERATIONS_TO_LIST))
        except OverBudget:
            message = "this `trial` has too many cases to be exploded or rerolled"
            raise refuse(message, "put the second roll inside the trial, with `if`") from None
