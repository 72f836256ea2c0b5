"""Arithmetic on estimates that come from the same rolls, and so err together."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from balancebook.core.errors import DesignError
from balancebook.core.stats.resampling import REPLICAS, Sampling
from balancebook.core.value import Value
from balancebook.language import syntax
from balancebook.study.figures.evaluator import Case, FigureEvaluator
from balancebook.study.figures.inputs import OUTCOME_STATISTICS, FigureReader, FigureSupply
from balancebook.study.figures.references import Expression, as_reference, is_reduction


def figures_combined(expressions: Iterable[Expression]) -> dict[str, set[str]]:
    """By analysis, the figures that some expression reads two or more of."""
    found: dict[str, set[str]] = {}
    for expression in filter(_combines, expressions):
        for reference in expression.references:
            found.setdefault(reference.analysis, set()).add(reference.figure)
    return found


def _combines(expression: Expression) -> bool:
    references = set(expression.references)
    is_one_analysis = len({it.analysis for it in references}) == 1
    return (
        is_one_analysis
        and len(references) > 1
        and not any(map(is_reduction, syntax.walk(expression.tree)))
    )


class PairedEvaluator(FigureEvaluator):
    """Carrying intervals end to end assumes the worst. Pilot runs show how the errors really go."""

    supplies: Mapping[str, FigureSupply] = {}

    def value_or_text(self, expression: Expression, case: Case | None = None) -> Value | str:
        found = super().value_or_text(expression, case)
        if isinstance(found, str) or not found.interval or not _combines(expression):
            return found
        supply = self.supplies.get(expression.references[0].analysis)
        # An event that was never seen, or always, shows nothing of how it errs.
        if not supply or not supply.pilots or any(it.number in (0, 1) for it in self._read):
            return found
        if any(it.figure not in supply.pilots[0] for it in expression.references):
            return found
        with suppress(DesignError):
            readers = (
                FigureReader(self.look_up, self.catalogue, self.supplies, n)
                for n in range(REPLICAS)
            )
            replicas = [Value.of(it.number(expression.tree, case)) for it in readers]
            paired = Sampling(found.trials, found.seed).widened(
                Value.of(float(found)), replicas, False
            )
            low, high = found.ends
            paired_low, paired_high = paired.ends
            # A comparison does not move until it flips, so it keeps the wider interval.
            if len(set(replicas)) > 2 or self._is_arithmetic(expression.tree):
                interval = (float(max(low, paired_low)), float(min(high, paired_high)))
                return replace(found, interval=interval)
        return found

    def _is_arithmetic(self, node: syntax.Node) -> bool:
        match node:
            case syntax.Binary("+" | "-" | "*" | "/") | syntax.Unary("+" | "-"):
                return all(map(self._is_arithmetic, syntax.children(node)))
            case syntax.Constant() | syntax.Name():
                return True
        reference = as_reference(node, self.catalogue)
        return reference is not None and reference.statistic not in OUTCOME_STATISTICS
