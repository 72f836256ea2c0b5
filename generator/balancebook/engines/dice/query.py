"""One roll or deal: the distribution of each ask, given a condition."""

from collections.abc import Collection, Mapping
from functools import cached_property

from balancebook.core.errors import under
from balancebook.core.stats.distribution import Distribution
from balancebook.core.value import Value
from balancebook.engines.budget import Budget
from balancebook.engines.dice import distributions
from balancebook.engines.dice.exact.draws import DrawContext
from balancebook.engines.dice.exact.elimination import Elimination
from balancebook.engines.dice.planning.planner import Planner, deck_name
from balancebook.engines.dice.planning.schedule import dealt_at_once, steps_for
from balancebook.engines.dice.script import Script
from balancebook.language.formula import Formula
from balancebook.language.syntax import Node


class Query:
    def __init__(
        self, lets: Mapping[str, Formula], asks: Mapping[str, Formula], given: Formula | None = None
    ) -> None:
        self.script = script = Script()
        self.asks: dict[str, str] = {}
        for name, formula in lets.items():
            script.bind(name, script.add(("let", name), formula))
        for name, formula in asks.items():
            self.asks[name] = script.add(("ask", name), formula, is_scalar=True)
            script.bind(name, self.asks[name])
        self.given = [script.add(("given",), given, is_scalar=True)] if given else []

    @cached_property
    def _planner(self) -> Planner:
        def plan(decks: Collection[Node]) -> Planner:
            planner = Planner(self.script, decks)
            for line in self.script.lines:
                planner.add(line)
            return planner

        # Hands that are dealt at once can share an aggregate. A first plan finds those hands.
        first = plan(())
        decks = [deck for deck, deals in dealt_at_once(first).items() if len(deals) > 1]
        return plan(decks) if decks else first

    def counted(self, ask: str, budget: Budget, needs_ends: bool = True) -> Distribution | Value:
        """The ask's distribution, or an undefined Value. Raises OverBudget if it is too much work.

        With `needs_ends`, a statistic that depends on where exploding dice were cut off is undefined.
        """
        planner, line = self._planner, self.asks[ask]
        results = [
            *(planner.result(it, is_required=True) for it in self.given),
            planner.result(line),
        ]
        steps, decks = steps_for(planner, results), list(map(deck_name, planner.decks))

        def count(context: DrawContext) -> Distribution | None:
            ways = Elimination(context, steps, decks, results[-1:]).ways((None,) * len(decks))
            with under(*self.script.lines[line].key):
                return (
                    distributions.counted(
                        {row[0]: n for row, n in ways.items()}, not context.was_truncated
                    )
                    if ways
                    else None
                )

        context = DrawContext(self.script, steps, budget)
        spread = count(context)
        if context.was_truncated and (self.given or needs_ends):
            earlier = count(DrawContext(self.script, steps, budget, uses_short_tail=True))
            # If the condition is very rare, the truncated tail may be a large share of it.
            if self.given and (
                not spread or not earlier or distributions.distance(spread, earlier) > 1e-7
            ):
                return Value.undefined(
                    "what is `given` is too rare to follow, or cannot happen", "numeric"
                )
            if spread and needs_ends:
                return distributions.with_open_ends(spread, earlier or spread)
        return spread or Value.undefined("what is `given` cannot happen")
