"""One roll or deal: the distribution of each ask, given a condition."""

from collections.abc import Mapping, Sequence

from balancebook.core.errors import under
from balancebook.core.stats.distribution import Distribution
from balancebook.core.value import Value
from balancebook.engines.budget import Budget
from balancebook.engines.dice import distributions
from balancebook.engines.dice.decks import share_decks
from balancebook.engines.dice.exact.counting import Plan
from balancebook.engines.dice.exact.elimination import Ways
from balancebook.engines.dice.script import Script
from balancebook.language.formula import Formula


class Query:
    def __init__(
        self,
        lets: Mapping[str, Formula],
        asks: Mapping[str, Formula],
        given: Formula | None = None,
        outcomes: Mapping[str, Sequence[str]] = {},
    ) -> None:
        """An ask that is in `outcomes` gives one of those texts, and is answered by its position."""
        self.script = script = Script()
        self.asks: dict[str, str] = {}
        for name, formula in lets.items():
            script.bind(name, script.add(("let", name), formula))
        for name, formula in asks.items():
            self.asks[name] = script.add(("ask", name), formula, is_scalar=True)
            script.bind(name, self.asks[name])
            if name in outcomes:
                self.asks[name] = script.add_numbered(self.asks[name], outcomes[name])
        self.given = [script.add(("given",), given, is_scalar=True)] if given else []
        share_decks(script)

    def joint_ways(self, budget: Budget) -> Ways:
        """The ways for each row of all the asks' values. Raises OverBudget."""
        first, *others = self.asks.values()
        return Plan(self.script, first, self.given, beside=others).ways(budget)[0]

    def counted(self, ask: str, budget: Budget, needs_ends: bool = True) -> Distribution | Value:
        """The ask's distribution, or an undefined Value. Raises OverBudget if it is too much work.

        With `needs_ends`, a statistic that depends on where exploding dice were cut off is undefined.
        """
        plan = Plan(self.script, self.asks[ask], self.given)

        def count(uses_short_tail: bool) -> tuple[Distribution | None, bool]:
            ways, was_truncated = plan.ways(budget, uses_short_tail)
            if not ways:
                return None, was_truncated
            with under(*self.script.lines[self.asks[ask]].key):
                weights = {row[0]: n for row, n in ways.items()}
                return distributions.counted(weights, not was_truncated), was_truncated

        spread, was_truncated = count(False)
        if was_truncated and (self.given or needs_ends):
            earlier, _ = count(True)
            # If the condition is very rare, the truncated tail may be a large share of it.
            if self.given and (
                not spread or not earlier or distributions.distance(spread, earlier) > 1e-7
            ):
                return distributions.TOO_RARE
            if spread and needs_ends:
                return distributions.with_open_ends(spread, earlier or spread)
        return spread or Value.undefined(distributions.IMPOSSIBLE)
