"""A process's figures, by the best engine that its method and budget allow."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from balancebook.core import words
from balancebook.core.errors import refuse
from balancebook.core.figure import Axis, Cell, Figure
from balancebook.core.stats.distribution import Distribution
from balancebook.core.value import Value
from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.dice.chains.process_solver import ProcessSolution
from balancebook.engines.dice.simulation.long_run import long_run
from balancebook.engines.dice.simulation.process_runs import ProcessSample, simulate_process
from balancebook.engines.markov import race
from balancebook.kinds import chance_report
from balancebook.kinds.chance_fields import types_in_order
from balancebook.kinds.kind import Context
from balancebook.kinds.process.spec import ProcessSpec
from balancebook.language.checking import types

# The most states, and the most operations to find them.
BUDGETS = {"auto": (300_000, 25_000_000), "exact": (2_000_000, 200_000_000)}
_ENDLESS = Value.undefined("without `until` the process does not end")

T = TypeVar("T")


def _conditions_asked(spec: ProcessSpec) -> set[str]:
    """A state name is a condition if its `next` is one, or its `start` where it has no `next`."""

    def stored(given: types.Type) -> types.Type:
        return types.TRUTH if given.is_condition else types.SCALAR

    state = {name: stored(formula.result_type({})) for name, formula in spec.start.items()}
    in_step = types_in_order(spec.let, state)
    state |= {name: stored(formula.result_type(in_step)) for name, formula in spec.next.items()}
    asked = types_in_order(spec.ask, state if spec.until else types_in_order(spec.let, state))
    return {name for name in spec.ask if asked[name].is_condition}


class Results:
    def __init__(self, spec: ProcessSpec, context: Context) -> None:
        self.spec = spec
        self.context = context
        self.process = spec.process()
        self._suspect = ""
        self.conditions = _conditions_asked(spec)

    @cached_property
    def solution(self) -> ProcessSolution | None:
        if self.spec.method != "simulate":
            states, operations = BUDGETS[self.spec.method]
            budget = Budget(operations)
            try:
                return ProcessSolution(self.process, states, budget)
            except OverBudget as over:
                self._suspect = "".join(over.args)
            finally:
                self.context.charge(10_000 + 2 * (operations - max(budget.left, 0)))
        return None

    @cached_property
    def _sample(self) -> ProcessSample:
        trials = self.context.trials(self.spec)
        if self.spec.until:
            found = simulate_process(self.process, trials, self.spec.players, self._suspect)
        else:
            found = ProcessSample(long_run(self.process, trials), None, [])
        steps = float(found.steps.mean()) if found.steps else 100
        self.context.charge(self.spec.trials * self.spec.players * steps / 5)
        return found

    def _best(
        self, solve: Callable[[ProcessSolution], T], sample: Callable[[ProcessSample], T]
    ) -> T:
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
        return sample(self._sample)

    @cached_property
    def steps(self) -> Distribution | Value:
        if self.spec.given:
            return self._best(lambda it: it.steps_given(), lambda it: it.steps_given)
        return self._steps_of_all

    @cached_property
    def _steps_of_all(self) -> Distribution | Value:
        return (
            self.spec.until and self._best(lambda it: it.steps, lambda it: it.steps)
        ) or _ENDLESS

    @cached_property
    def wins(self) -> list[Value]:
        """The race is among all plays, whatever is `given`."""
        if isinstance(steps := self._steps_of_all, Value):
            return [steps]
        return (
            self._sample.wins
            if steps.method == "simulated"
            else race.wins(steps, self.spec.players)
        )

    def _ask(self, name: str) -> Cell:
        needs_ends = name not in (*self.conditions, *self.spec.outcomes)
        return self._best(lambda it: it.ask(name, needs_ends), lambda it: it.asks[name])

    def figures(self) -> dict[str, Figure]:
        wants = self.context.request.wants
        figures = {
            name: chance_report.figure_of(
                name,
                self.spec.caption(name),
                self._ask(name),
                name in self.conditions,
                self.spec.outcomes.get(name),
            )
            for name in self.spec.ask
            if wants(name)
        }
        if wants("steps"):
            title = words.capital(words.plural(self.spec.words.step))
            figures["steps"] = Figure(title, "number", (), {(): self.steps})
        if wants("wins"):
            axes = (Axis("seat", "Seat"),)
            seats = enumerate(self.wins, 1)
            figures["wins"] = Figure(
                "Chance of winning the race", "chance", axes, {(n,): it for n, it in seats}
            )
        return figures
