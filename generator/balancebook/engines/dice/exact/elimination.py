"""Follow steps through every outcome, by variable elimination.

Independent names stay in separate tables of weights until a step needs them together. A name is
summed out after its last use.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from math import lcm, prod
from typing import NamedTuple

from balancebook.core.errors import DesignError, Key
from balancebook.engines.budget import Budget
from balancebook.engines.dice.exact.closures import Closure, Compiler, ValueRow, holds, picker
from balancebook.engines.dice.exact.draws import DrawContext, DrawOutcomes, WeightedRows
from balancebook.engines.dice.exact.tally import TallyOutcomes
from balancebook.engines.dice.planning.steps import Assume, Compute, DrawStep, PlanStep, Tally
from balancebook.language import syntax
from balancebook.language.operations import arithmetic

Ways = dict[ValueRow, int]
_RowsWithWays = list[tuple[ValueRow, int]]
_SAMPLE = 6


class _CompiledStep(NamedTuple):
    key: Key
    sources: list[int]  # the earlier stages whose tables it joins
    run: Callable[[_RowsWithWays], Ways]
    cost: float
    opposed_sign: str = ""  # set if it only compares one number from each of two tables


def located(error: DesignError, key: Key) -> DesignError:
    return DesignError(problem.under(*key) for problem in error.problems)


def cost_of(tree: syntax.Node) -> float:
    return 0.12 * len(syntax.walk(tree))


class Elimination:
    def __init__(
        self,
        table: DrawContext,
        steps: Sequence[PlanStep],
        inputs: Sequence[str],
        results: Sequence[str],
    ) -> None:
        self.table = table
        self._stages = list[_CompiledStep]()
        needs = [table.script.inputs_of(*step.nodes) for step in steps]
        last_use = {
            name: number for number, names in enumerate([*needs, results]) for name in names
        }
        open_tables: dict[int, list[str]] = {}
        for number, step in enumerate(steps):
            sources = [
                n for n, names in open_tables.items() if not set(names).isdisjoint(needs[number])
            ]
            before = [*inputs, *(name for source in sources for name in open_tables.pop(source))]
            after = [*before, *step.names]
            kept = [name for name in after[len(inputs) :] if last_use.get(name, 0) > number]
            open_tables[number] = kept
            stage = self._stage(step, sources, before, picker(after, kept))
            if len(sources) == 2 and kept == step.names and isinstance(step, Compute):
                stage = stage._replace(opposed_sign=_opposed_sign(step, before[len(inputs) :]))
            self._stages.append(stage)
        names = [*inputs, *(name for names in open_tables.values() for name in names)]
        finish = picker(names, results)
        self._stages.append(
            _CompiledStep((), list(open_tables), lambda rows: _regrouped(rows, finish), 0.5)
        )

    def _stage(
        self,
        step: PlanStep,
        sources: list[int],
        names: list[str],
        keep: Callable[[ValueRow], ValueRow],
    ) -> _CompiledStep:
        if isinstance(step, Compute):
            closure = Compiler(self.table.script, names, self.table.budget).closure(step.tree)
            compute = _requiring if step.is_required else _computing
            return _CompiledStep(
                step.key, sources, compute(closure, keep), 0.6 + cost_of(step.tree)
            )
        drawing = _outcomes_of(step, self.table)
        pick = picker(names, drawing.inputs)
        keeps_only_outcomes = keep((*names, *step.names)) == tuple(step.names)

        def draw(rows: _RowsWithWays) -> Ways:
            if len(rows) == 1:
                row, _ = rows[0]
                outcomes = drawing.outcomes(pick(rows[0][0]))[0]
                self.table.budget.spend(len(outcomes))
                if keeps_only_outcomes:
                    return dict(outcomes)
                return _regrouped([(row + outcome, ways) for outcome, ways in outcomes], keep)
            cases = _each_case(drawing.outcomes, [pick(row) for row, _ in rows], self.table.budget)
            drawn = [cases[pick(row)] for row, _ in rows]
            self.table.budget.spend(sum(len(outcomes) for outcomes, _ in drawn))
            common = lcm(*{total for _, total in drawn})
            found: Ways = {}
            for (row, weight), (outcomes, total) in zip(rows, drawn, strict=True):
                weight *= common // total
                for outcome, ways in outcomes:
                    kept = outcome if keeps_only_outcomes else keep(row + outcome)
                    found[kept] = found.get(kept, 0) + weight * ways
            return found

        return _CompiledStep(step.key, sources, draw, 1)

    def ways(self, inputs: ValueRow = ()) -> Ways:
        """The results' values, with weights in proportion to their chances."""
        tables: dict[int, Ways] = {}
        for number, stage in enumerate(self._stages):
            rows = [(inputs, 1)]
            sources = [tables.pop(source) for source in stage.sources]
            if stage.opposed_sign and all(type(row[0]) is int for it in sources for row in it):
                combine = _extreme if stage.opposed_sign in ("min", "max") else _compared
                tables[number] = combine(stage.opposed_sign, *sources)
                continue
            bits = sum(next(iter(table.values()), 0).bit_length() for table in sources)
            self.table.budget.spend(prod(map(len, sources)) * (stage.cost + (bits / 1_500) ** 1.5))
            for table in sources:
                rows = [
                    (row + more, weight * ways)
                    for row, weight in rows
                    for more, ways in table.items()
                ]
            try:
                tables[number] = stage.run(rows)
            except DesignError as error:
                raise located(error, stage.key) from None
            if not tables[number]:
                return {}
        return tables.popitem()[1]


def _each_case(
    outcomes: Callable[[ValueRow], WeightedRows], inputs: list[ValueRow], budget: Budget
) -> dict[ValueRow, WeightedRows]:
    """A few cases, spread over the list, go first. They show early if the rest cannot be afforded."""
    cases = list(dict.fromkeys(inputs))
    before = budget.left
    sample = cases[:: 1 + len(cases) // _SAMPLE]
    found = {case: outcomes(case) for case in sample}
    budget.expect((before - budget.left) * (len(cases) / len(sample) - 1) / 2)
    return {case: found.get(case) or outcomes(case) for case in cases}


class _AssumedValues:
    """Each value that the target can have, with a weight of 1."""

    def __init__(self, step: Assume, context: DrawContext) -> None:
        self.inputs = step.inputs
        self._elimination = Elimination(context, step.steps, step.inputs, [step.target])
        self.outcomes = cache(self._outcomes)

    def _outcomes(self, inputs: ValueRow) -> WeightedRows:
        return [(row, 1) for row in self._elimination.ways(inputs)], 1


def _outcomes_of(
    step: DrawStep | Assume | Tally, context: DrawContext
) -> DrawOutcomes | TallyOutcomes | _AssumedValues:
    if isinstance(step, Assume):
        return _AssumedValues(step, context)
    return TallyOutcomes(step, context) if isinstance(step, Tally) else DrawOutcomes(step, context)


def _opposed_sign(step: Compute, names: list[str]) -> str:
    match step.tree:
        case syntax.Comparison((sign,), (syntax.Name(left), syntax.Name(right))):
            if names == [left, right] and sign in arithmetic.ORDERS and not step.is_required:
                return sign
        case syntax.Call(
            syntax.Name("min" | "max" as name), (syntax.Name(left), syntax.Name(right))
        ):
            if names == [left, right] and not step.is_required:
                return name
    return ""


def _compared(sign: str, left: Ways, right: Ways) -> Ways:
    """Compare two independent numbers by cumulative sums, without listing every pair."""
    values = sorted(right)
    below = [0, *accumulate(right[value] for value in values)]
    test = arithmetic.ORDERS[sign]
    found = [0, 0]
    for value, weight in left.items():
        less = below[bisect_left(values, value)]
        no_more = below[bisect_right(values, value)]
        for gap, ways in ((1, less), (0, no_more - less), (-1, below[-1] - no_more)):
            found[test(gap, 0)] += weight * ways
    return {(outcome,): ways for outcome, ways in enumerate(found) if ways}


def _extreme(name: str, left: Ways, right: Ways) -> Ways:
    """The lower or higher of two independent numbers, likewise."""
    found: Ways = {}
    ours = theirs = before = 0
    for value in sorted({*left, *right}, reverse=name == "min"):
        ours = ours + left.get(value, 0)
        theirs = theirs + right.get(value, 0)
        if ours * theirs > before:
            found[value] = ours * theirs - before
            before = ours * theirs
    return found


def _regrouped(rows: _RowsWithWays, keep: Callable[[ValueRow], ValueRow]) -> Ways:
    found: Ways = {}
    for row, weight in rows:
        kept = keep(row)
        found[kept] = found.get(kept, 0) + weight
    return found


def _computing(
    closure: Closure, keep: Callable[[ValueRow], ValueRow]
) -> Callable[[_RowsWithWays], Ways]:
    def compute(rows: _RowsWithWays) -> Ways:
        found: Ways = {}
        for row, weight in rows:
            kept = keep(row + (closure(row),))  # noqa: RUF005
            found[kept] = found.get(kept, 0) + weight
        return found

    return compute


def _requiring(
    closure: Closure, keep: Callable[[ValueRow], ValueRow]
) -> Callable[[_RowsWithWays], Ways]:
    return lambda rows: _regrouped(
        [((*row, 1), weight) for row, weight in rows if holds(closure(row))],
        keep,
    )
