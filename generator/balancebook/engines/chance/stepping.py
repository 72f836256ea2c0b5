"""Every outcome of some steps, from one state after another.

The luck in a step seldom depends on the whole state, so it is counted once for each set of values
that it does depend on.
"""

from collections.abc import Sequence
from math import gcd

from balancebook.core.errors import DesignError
from balancebook.engines.chance.closures import Compiler, Row, picker
from balancebook.engines.chance.counting import Counting, cost_of, located
from balancebook.engines.chance.drawing import Tabletop
from balancebook.engines.chance.steps import Compute, Draw, Step

_REMEMBERED = 20_000


class Stepper:
    def __init__(
        self, table: Tabletop, steps: Sequence[Step], inputs: Sequence[str], results: Sequence[str]
    ) -> None:
        script, self.budget = table.script, table.budget
        needs = {it: set(script.inputs_of(*it.nodes)) for it in steps}
        luck = _luck_in(steps, needs, script.pools)
        lucky = [name for step in luck for name in step.names]
        names = list(inputs)
        before = []
        for step in steps:
            if step not in luck and isinstance(step, Compute) and needs[step] <= set(names):
                before.append(step)
                names.append(step.name)
        after = [
            it for it in steps if isinstance(it, Compute) and it not in luck and it not in before
        ]
        given = [name for name in names if any(name in needs[step] for step in luck)]
        used = [name for name in lucky if name in results or any(name in needs[it] for it in after)]
        names += [*used, *(step.name for step in after)]
        compiler = Compiler(script, names, table.budget)
        self._before, self._after = (
            [(it.key, compiler.closure(it.tree)) for it in part] for part in (before, after)
        )
        self._cost = 0.8 + sum(cost_of(step.tree) for step in after)
        self._counting = Counting(table, luck, given, used)
        self._given, self._results = picker(names, given), picker(names, results)
        self._luck: dict[Row, tuple[list[Row], list[int]]] = {}

    def __call__(self, row: Row) -> tuple[list[Row], list[int]]:
        """The results, and their weights. One result may come more than once."""
        try:
            for key, closure in self._before:  # noqa: B007
                row += (closure(row),)
            key = ()
            outcomes, weights = self._luck.get(given := self._given(row)) or self._count(given)
            self.budget.spend(3 + len(outcomes) * self._cost)
            rows = [row + outcome for outcome in outcomes]
            for key, closure in self._after:  # noqa: B007
                rows = [it + (closure(it),) for it in rows]  # noqa: RUF005
        except DesignError as error:
            raise located(error, key) from None
        return list(map(self._results, rows)), weights

    def _count(self, given: Row) -> tuple[list[Row], list[int]]:
        ways = self._counting.ways(given)
        common = gcd(*ways.values())
        found = list(ways), [weight // common for weight in ways.values()]
        if len(self._luck) < _REMEMBERED:
            self._luck[given] = found
        return found


def _luck_in(steps: Sequence[Step], needs: dict[Step, set[str]], pools: set[str]) -> list[Step]:
    """The draws, what looks at their pools or at them alone, and the luck that those need."""
    random: set[str] = set()
    lucky: set[str] = set()
    for step in steps:
        if isinstance(step, Draw) or needs[step] & random:
            random.update(step.names)
            if isinstance(step, Draw) or needs[step] <= lucky or needs[step] & random & pools:
                lucky.update(step.names)
    for step in reversed(steps):
        if lucky.intersection(step.names):
            lucky |= needs[step] & random
    return [step for step in steps if lucky.intersection(step.names)]
