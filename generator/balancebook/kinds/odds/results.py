"""Each ask, by the best engine that its method and budget allow."""

from functools import cached_property

from balancebook.core.errors import refuse
from balancebook.core.figure import Figure
from balancebook.core.stats.distribution import Distribution
from balancebook.core.value import Value
from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.dice.distributions import UNSEEN
from balancebook.kinds import chance_report
from balancebook.kinds.chance_fields import types_in_order
from balancebook.kinds.kind import Context
from balancebook.kinds.odds.spec import OddsSpec

BUDGETS = {"auto": 3_000_000, "exact": 60_000_000}


class Results:
    def __init__(self, spec: OddsSpec, context: Context) -> None:
        self.spec = spec
        self.context = context
        self.query = spec.query()
        asked = types_in_order(spec.ask, types_in_order(spec.let, {}))
        self.conditions = {name for name in spec.ask if asked[name].is_condition}

    @cached_property
    def _sampled(self) -> dict[str, Distribution | None]:
        from balancebook.engines.dice.simulation.sampler import (
            simulate_query,
        )  # counting needs no NumPy

        self.context.charge(self.spec.trials)
        return simulate_query(self.query, self.context.trials(self.spec))

    def _spread(self, name: str) -> Distribution | Value:
        method = self.spec.method
        if method != "simulate":
            budget = Budget(BUDGETS[method])
            try:
                return self.query.counted(
                    name, budget, name not in (*self.conditions, *self.spec.outcomes)
                )
            except OverBudget:
                if method == "exact":
                    raise refuse(
                        f"this has too many cases to count: the limit is {BUDGETS[method]:,} operations",
                        'use `method = "auto"`, which simulates it',
                        ("ask", name),
                    ) from None
            finally:
                self.context.charge(BUDGETS[method] - max(budget.left, 0))
        return self._sampled[name] or Value.undefined(UNSEEN, "simulated")

    def figures(self) -> dict[str, Figure]:
        return {
            name: chance_report.figure_of(
                name,
                self.spec.caption(name),
                self._spread(name),
                name in self.conditions,
                self.spec.outcomes.get(name),
            )
            for name in self.spec.ask
            if self.context.request.wants(name)
        }
