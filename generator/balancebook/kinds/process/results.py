"""A process's figures, by the best engine that its method and budget allow."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from balancebook.core import words
from balancebook.core.distribution import Distribution
from balancebook.core.errors import refuse
from balancebook.core.figure import Axis, Cell, Figure
from balancebook.core.value import Value
from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.chance import lengths
from balancebook.engines.chance.long_run import long_run
from balancebook.engines.chance.process import Process
from balancebook.engines.chance.solving import Solution
from balancebook.engines.chance.walking import Walked, walked
from balancebook.kinds import spreads
from balancebook.kinds.asking import conditions_among, is_condition
from balancebook.kinds.kind import Context
from balancebook.kinds.process.spec import ProcessSpec

# The most states, and the most operations to find them.
BUDGETS = {"auto": (300_000, 25_000_000), "exact": (2_000_000, 200_000_000)}
_ENDLESS = Value.undefined("without `until` the process does not end")

T = TypeVar("T")


class Results:
    def __init__(self, spec: ProcessSpec, context: Context) -> None:
        self.spec, self.context = spec, context
        self.process = Process(
            spec.start, spec.let, spec.next, spec.ask, spec.until, spec.reshuffle
        )
        self._suspect = ""
        flags = conditions_among(spec.start)
        in_step = conditions_among(spec.let, flags)
        flags = {
            it for it in spec.start if is_condition(spec.next.get(it, spec.start[it]), in_step)
        }
        self.conditions = conditions_among(
            spec.ask, flags if spec.until else conditions_among(spec.let, flags)
        )

    @cached_property
    def solution(self) -> Solution | None:
        if self.spec.method != "simulate":
            states, operations = BUDGETS[self.spec.method]
            budget = Budget(operations)
            try:
                return Solution(self.process, states, budget)
            except OverBudget as over:
                self._suspect = "".join(over.args)
            finally:
                self.context.charge(10_000 + 2 * (operations - max(budget.left, 0)))
        return None

    @cached_property
    def _walked(self) -> Walked:
        trials = self.context.trials(self.spec)
        if self.spec.until:
            found = walked(self.process, trials, self.spec.players, self._suspect)
        else:
            found = Walked(long_run(self.process, trials), None, [])
        steps = float(found.steps.mean()) if found.steps else 100
        self.context.charge(self.spec.trials * self.spec.players * steps / 5)
        return found

    def _best(self, solve: Callable[[Solution], T], sample: Callable[[Walked], T]) -> T:
        if self.solution:
            with suppress(OverBudget):
                return solve(self.solution)
        if self.spec.method == "exact":
            states, operations = BUDGETS["exact"]
            raise refuse(
                f"this process is too large to solve, or never ends: the limit is {states:,} states "
                f"and {operations:,} operations",
                'use `method = "auto"`, which simulates it',
                ("method",),
            )
        return sample(self._walked)

    @cached_property
    def steps(self) -> Distribution | Value:
        return (
            self.spec.until and self._best(lambda it: it.steps, lambda it: it.steps)
        ) or _ENDLESS

    @cached_property
    def wins(self) -> list[Value]:
        if isinstance(self.steps, Value):
            return [self.steps]
        is_simulated = self.steps.method == "simulated"
        return self._walked.wins if is_simulated else lengths.wins(self.steps, self.spec.players)

    def _ask(self, name: str) -> Cell:
        return self._best(
            lambda it: it.ask(name, name not in self.conditions), lambda it: it.asks[name]
        )

    def figures(self) -> dict[str, Figure]:
        wants = self.context.request.wants
        figures = {
            name: spreads.figure_of(name, self._ask(name), name in self.conditions)
            for name in self.spec.ask
            if wants(name)
        }
        if wants("steps"):
            title = words.capital(words.plural(self.spec.words.step))
            figures["steps"] = Figure(title, "number", (), {(): self.steps})
        if wants("wins"):
            axes, seats = (Axis("seat", "Seat"),), enumerate(self.wins, 1)
            figures["wins"] = Figure(
                "Chance of winning the race", "chance", axes, {(n,): it for n, it in seats}
            )
        return figures
