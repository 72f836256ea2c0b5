"""The outcomes of a process's step, from any state.

The draws in a step seldom depend on the whole state. So their outcomes are counted once for each
set of values that they do depend on, and reused.
"""

from collections.abc import Sequence
from math import gcd

from balancebook.core.errors import DesignError
from balancebook.engines.dice.exact.closures import Compiler, ValueRow, picker
from balancebook.engines.dice.exact.draws import DrawContext
from balancebook.engines.dice.exact.elimination import Elimination, cost_of, located
from balancebook.engines.dice.planning.steps import Compute, PlanStep
from balancebook.engines.dice.resolved import ResolvedScript
from balancebook.language.syntax import Name

_REMEMBERED = 20_000


class Transitions:
    def __init__(
        self,
        context: DrawContext,
        steps: Sequence[PlanStep],
        inputs: Sequence[str],
        results: Sequence[str],
    ) -> None:
        script = context.script
        self.budget = context.budget
        needs = {it: set(script.inputs_of(*it.nodes)) for it in steps}
        random_steps = _random_steps(steps, needs, script)
        random_names = [name for step in random_steps for name in step.names]
        names = list(inputs)
        before = []
        for step in steps:
            if step not in random_steps and isinstance(step, Compute) and needs[step] <= set(names):
                before.append(step)
                names.append(step.name)
        after = [
            it
            for it in steps
            if isinstance(it, Compute) and it not in random_steps and it not in before
        ]
        given = [name for name in names if any(name in needs[step] for step in random_steps)]
        used = [
            name
            for name in random_names
            if name in results or any(name in needs[it] for it in after)
        ]
        names += [*used, *(step.name for step in after)]
        compiler = Compiler(script, names, context.budget)
        self._before, self._after = (
            [(it.key, compiler.closure(it.tree)) for it in part] for part in (before, after)
        )
        self._cost = 0.8 + sum(cost_of(step.tree) for step in after)
        self._elimination = Elimination(context, random_steps, given, used)
        self._given = picker(names, given)
        self._results = picker(names, results)
        self._outcomes: dict[ValueRow, tuple[list[ValueRow], list[int]]] = {}

    def __call__(self, row: ValueRow) -> tuple[list[ValueRow], list[int]]:
        """The rows that can follow from this one, and their weights. A row may be repeated."""
        try:
            for key, closure in self._before:  # noqa: B007
                row += (closure(row),)
            key = ()
            outcomes, weights = self._outcomes.get(given := self._given(row)) or self._count(given)
            self.budget.spend(3 + len(outcomes) * self._cost)
            rows = [row + outcome for outcome in outcomes]
            for key, closure in self._after:  # noqa: B007
                rows = [it + (closure(it),) for it in rows]  # noqa: RUF005
        except DesignError as error:
            raise located(error, key) from None
        return list(map(self._results, rows)), weights

    def _count(self, given: ValueRow) -> tuple[list[ValueRow], list[int]]:
        ways = self._elimination.ways(given)
        common = gcd(*ways.values())
        found = list(ways), [weight // common for weight in ways.values()]
        if len(self._outcomes) < _REMEMBERED:
            self._outcomes[given] = found
        return found


def _random_steps(
    steps: Sequence[PlanStep], needs: dict[PlanStep, set[str]], script: ResolvedScript
) -> list[PlanStep]:
    """The steps to count together: the draws, the steps that read only draws or read a drawn pool,
    and the random steps that those depend on.
    """
    after_a_draw: set[str] = set()
    random_names: set[str] = set()
    for step in steps:
        is_drawn = not isinstance(step, Compute) or step.is_required
        if is_drawn or needs[step] & after_a_draw:
            after_a_draw.update(step.names)
            drawn = needs[step] & after_a_draw
            reads_a_pool = any(script.may_be_pool(Name(name)) for name in drawn)
            if is_drawn or needs[step] <= random_names or reads_a_pool:
                random_names.update(step.names)
    for step in reversed(steps):
        if random_names.intersection(step.names):
            random_names |= needs[step] & after_a_draw
    return [step for step in steps if random_names.intersection(step.names)]
