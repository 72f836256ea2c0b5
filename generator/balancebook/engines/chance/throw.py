"""One throw or one deal: the distribution of each ask, given a condition."""

from collections.abc import Collection, Mapping
from functools import cached_property

from balancebook.core.distribution import Distribution
from balancebook.core.errors import under
from balancebook.core.expressions.formula import Formula
from balancebook.core.expressions.syntax import Node
from balancebook.core.value import Value
from balancebook.engines.budget import Budget
from balancebook.engines.chance import answers
from balancebook.engines.chance.counting import Counting
from balancebook.engines.chance.drawing import Tabletop
from balancebook.engines.chance.planning import Planner, deck_name
from balancebook.engines.chance.script import Script
from balancebook.engines.chance.slicing import dealt_at_once, steps_for


class Throw:
    def __init__(
        self, lets: Mapping[str, Formula], asks: Mapping[str, Formula], given: Formula | None = None
    ) -> None:
        self.script = script = Script()
        self.asks: dict[str, str] = {}
        for name, formula in lets.items():
            script.show(name, script.add(("let", name), formula))
        for name, formula in asks.items():
            self.asks[name] = script.add(("ask", name), formula, is_one_value=True)
            script.show(name, self.asks[name])
        self.given = [script.add(("given",), given, is_one_value=True)] if given else []

    @cached_property
    def _planner(self) -> Planner:
        def plan(decks: Collection[Node]) -> Planner:
            planner = Planner(self.script, decks)
            for line in self.script.lines:
                planner.add(line)
            return planner

        # Hands that are dealt at once can be read as one, but only a plan shows which those are.
        first = plan(())
        decks = [deck for deck, deals in dealt_at_once(first).items() if deals[1:]]
        return plan(decks) if decks else first

    def counted(self, ask: str, budget: Budget, needs_ends: bool = True) -> Distribution | Value:
        planner, line = self._planner, self.asks[ask]
        results = [
            *(planner.result(it, is_required=True) for it in self.given),
            planner.result(line),
        ]
        steps, decks = steps_for(planner, results), list(map(deck_name, planner.decks))

        def count(table: Tabletop) -> Distribution | None:
            ways = Counting(table, steps, decks, results[-1:]).ways((None,) * len(decks))
            with under(*self.script.lines[line].key):
                return (
                    answers.counted({row[0]: n for row, n in ways.items()}, not table.was_cut)
                    if ways
                    else None
                )

        table = Tabletop(self.script, steps, budget)
        spread = count(table)
        if table.was_cut and (self.given or needs_ends):
            earlier = count(Tabletop(self.script, steps, budget, stops_earlier=True))
            # What is given may itself be so rare that the cut takes a real share of it.
            if self.given and (
                not spread or not earlier or answers.distance(spread, earlier) > 1e-7
            ):
                return Value.undefined(
                    "what is `given` is too rare to follow, or cannot happen", "numeric"
                )
            if spread and needs_ends:
                return answers.with_open_ends(spread, earlier or spread)
        return spread or Value.undefined("what is `given` cannot happen")
