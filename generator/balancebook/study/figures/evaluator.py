"""Evaluate expressions over computed figures."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from balancebook.core import limits, words
from balancebook.core.cell_text import number_of
from balancebook.core.errors import DesignError, Problem, listing, refuse, suggest
from balancebook.core.figure import Cell, Figure, format_axes, format_label
from balancebook.core.numbers import Label, as_label
from balancebook.core.spelling import as_spelled_in
from balancebook.core.stats.distribution import Distribution
from balancebook.core.stats.unsettled import statistic_of
from balancebook.core.value import Unsettled, Value, weakest
from balancebook.language import objects, syntax
from balancebook.language.evaluator import Evaluator
from balancebook.language.functions import function_for
from balancebook.language.objects import Estimate, NoValue, Object, Piece, Pool
from balancebook.language.operations import arithmetic
from balancebook.language.syntax import Node
from balancebook.study.figures.references import (
    Catalogue,
    Expression,
    Reference,
    as_reference,
    is_reduction,
    open_references,
    unnamed_axes,
)

Case = dict[str, Label]
FiguresByAnalysis = Mapping[str, Mapping[str, Figure]]


class NoSuchCase(DesignError):
    """A figure was asked for at a place where it does not exist."""


class Undefined(Exception):
    """The expression used a figure that has no value."""


class FigureEvaluator(Evaluator):
    def __init__(
        self,
        look_up: Callable[[str], Object],
        catalogue: Catalogue,
        figures: FiguresByAnalysis,
        percentages: Collection[str] = (),
    ) -> None:
        """`percentages` are the params that were typed as such."""
        super().__init__(look_up)
        self.catalogue = catalogue
        self.figures = figures
        self.percentages = percentages
        self._case: Case = {}
        self._read: list[Value] = []
        self._reduced: dict[Node, tuple[Object, list[Value]]] = {}
        self._widest_reduced: dict[Node, tuple[Object, list[Value]]] = {}
        self._labels: dict[tuple[str, str], dict[Label, None]] = {}

    def value(self, expression: Expression, case: Case | None = None) -> Value:
        found = self.value_or_text(expression, case)
        return Value.of(objects.definite(found)) if isinstance(found, str) else found

    def value_or_text(self, expression: Expression, case: Case | None = None) -> Value | str:
        """The result is only as exact as the least exact figure that went into it."""
        if isinstance(tree := expression.tree, syntax.Constant) and not isinstance(tree.value, str):
            return Value.of(tree.value)
        found = self._as_run(expression, case)
        causes = [it.unsettled for it in self._read if it.unsettled]
        if isinstance(found, str) or not causes:
            return found
        cause = max(causes, key=lambda it: it.below + it.above)
        return replace(found, unsettled=self._room(expression, found, cause))

    def _room(self, expression: Expression, found: Value, cause: Unsettled) -> Unsettled:
        """How far the result could move, if each figure in it were anything that it could be."""
        unbounded = cause.unbounded()
        if found.number is None or any(it.unsettled and it.number is None for it in self._read):
            return unbounded
        widest = _WidestEvaluator(self.look_up, self.catalogue, self.figures)
        widest._case = self._case
        widest._reduced = self._widest_reduced
        try:
            low, high = arithmetic.ends(objects.quantity(widest.evaluate(expression.tree)))
        except (Undefined, DesignError):
            return unbounded
        below = max(float(found.ends[0] - low), 0.0)
        above = max(float(high - found.ends[1]), 0.0)
        return replace(cause, below=below, above=above)

    def _as_run(self, expression: Expression, case: Case | None) -> Value | str:
        self._case = case or {}
        self._read = []
        try:
            result = objects.single(self.evaluate(expression.tree))
        except (Undefined, NoValue) as failure:
            if not self._read:
                raise
            reason = failure.reason if isinstance(failure, NoValue) else str(failure)
            return Value.undefined(reason, weakest(value.method for value in self._read))
        if isinstance(result, str):
            return result
        if sampled := [value for value in self._read if value.method == "simulated"]:
            if not isinstance(result, Estimate):
                result = Estimate(result, result, result)
            fewest = min(sampled, key=lambda value: value.trials or 0)
            interval = (float(result.low), float(result.high))
            found = Value(float(result.number), "simulated", interval, fewest.trials, fewest.seed)
            return replace(found, from_training=max(value.from_training for value in sampled))
        number = objects.definite(result)
        is_numeric = any(value.method == "numeric" for value in self._read)
        return Value.of(float(number) if is_numeric else number)

    def cases(self, node: Node) -> list[Case]:
        """Every combination of unnamed axes that exists. Axes of one name pair up."""
        cases: list[Case] = [{}]
        for reference in open_references(node, self.catalogue):
            figure = self.figure(reference)
            fixed = self.fixed_axes(reference)
            free = [axis for axis in figure.axis_names if axis not in fixed]
            if not free or not cases:
                continue
            shared = [axis for axis in free if axis in cases[0]]
            counts = [axis.name for axis in figure.axes if axis.beyond]
            matching: dict[tuple[Label, ...], dict[tuple[Label, ...], Case]] = {}
            for place in figure.where({a: v for a, v in fixed.items() if a not in counts}):
                loose = [axis for axis in figure.axis_names if axis in free or axis in counts]
                own = {a: v for a, v in zip(loose, place, strict=True) if a in free}
                matching.setdefault(tuple(own[a] for a in shared), {})[tuple(own.values())] = own
            pairs = [(case, matching.get(tuple(case[a] for a in shared), {})) for case in cases]
            count = sum(len(others) for _, others in pairs)
            limits.check(count, limits.COMBINATIONS, "combinations of axes", "name more of them")
            cases = [{**case, **own} for case, others in pairs for own in others.values()]
        return cases

    def readings(self, reference: Reference) -> list[tuple[Case, Value]]:
        """Each value that it may stand for, with a label on every axis."""
        figure = self.figure(reference)
        fixed = self.fixed_axes(reference)
        free = [axis for axis in figure.axis_names if axis not in fixed]
        found = []
        for place in figure.where(fixed) if free else [()]:
            self._case = dict(zip(free, place, strict=True))
            found.append((self.place(reference), self._statistic(reference, self._cell(reference))))
        return found

    def figure(self, reference: Reference) -> Figure:
        return self.figures[reference.analysis][reference.figure]

    def fixed_axes(self, reference: Reference) -> Case:
        return {axis: self._label(reference, axis, node) for axis, node in reference.axes}

    def _label(self, reference: Reference, axis: str, node: Node) -> Label:
        figure = self.figure(reference)
        obj = self.evaluate(node)
        if (reference.name, axis) not in self._labels:
            self._labels[reference.name, axis] = dict.fromkeys(figure.labels(axis))
        labels = self._labels[reference.name, axis]
        if isinstance(obj, Piece):
            # A sweep may go over pieces' values, and not their names.
            is_by_value = obj.label not in labels and obj.fields.get("value") in labels
            obj = obj.get("value") if is_by_value else obj.label
        if isinstance(obj, str) and obj not in labels:
            obj = as_spelled_in(obj, labels)
        if type(obj) is str and obj in labels:
            return obj
        label = obj if isinstance(obj, str) else as_label(objects.definite(obj))
        # A piece with no name is labelled with its value, so 10 and '10' are the same label.
        other = objects.Lookup.key(label) if isinstance(label, str) else words.plain(label)
        if (number := number_of(label)) is not None:
            other = number
        for spelling in (label, other if isinstance(other, str) else as_label(other)):
            if spelling in labels:
                return spelling
        known = figure.axes[figure.axis_names.index(axis)]
        if known.levels_off and isinstance(label, int) and label > int(last := list(labels)[-1]):
            return last
        if known.beyond and isinstance(label, int):
            return label
        texts = [name for name in labels if isinstance(name, str)]
        hint = suggest(str(label), texts) or f"it has {listing(map(format_label, labels))}"
        hint = hint if labels else "this analysis has none"
        raise NoSuchCase([Problem(f"`{reference.name}` has no {axis}={format_label(label)}", hint)])

    def evaluate(self, node: Node) -> Object:
        if reference := as_reference(node, self.catalogue):
            return self._figure_value(reference)
        if is_reduction(node) and isinstance(node, syntax.Call):
            if unnamed_axes(node.arguments[0], self.catalogue):
                return self._reduction(node)
        return super().evaluate(node)

    def _reduction(self, call: syntax.Call) -> Object:
        if call not in self._reduced:
            outer = self._case
            start = len(self._read)
            values = []
            cases = self.cases(call.arguments[0])
            if not cases:
                raise NoSuchCase([Problem("the figures have no combination of axes in common")])
            for self._case in cases:
                try:
                    values.append(self.evaluate(call.arguments[0]))
                except Undefined as error:
                    undefined = error
            self._case = outer
            # As in a goal, unnamed axes cover the cases that are defined.
            if not values:
                raise undefined
            methods = {
                (it.method, it.trials, it.unsettled, it.number is None): it
                for it in self._read[start:]
            }
            self._reduced[call] = function_for(call).run(Pool.listing(values)), [*methods.values()]
        result, read = self._reduced[call]
        self._read += read
        return result

    def _figure_value(self, reference: Reference) -> Object:
        value = self._statistic(reference, self._cell(reference))
        self._read.append(value)
        if value.number is None:
            raise Undefined(value.reason)
        return Estimate(value.number, *value.interval) if value.interval else value.number

    def place(self, reference: Reference) -> Case:
        """Its label on every axis, in the present case."""
        axes = {**self._case, **self.fixed_axes(reference)}
        return {name: axes[name] for name in self.figure(reference).axis_names}

    def _cell(self, reference: Reference) -> Cell:
        figure = self.figure(reference)
        axes = self.place(reference)
        if (cell := figure.cells.get(tuple(axes.values()))) is not None:
            return cell
        counts = {axis.name: axis.beyond for axis in figure.axes if axis.beyond}
        if counts and figure.where({name: at for name, at in axes.items() if name not in counts}):
            return next(iter(counts.values()))
        raise NoSuchCase([Problem(f"`{reference.name}` does not exist for {format_axes(axes)}")])

    def _statistic(self, reference: Reference, cell: Cell) -> Value:
        if isinstance(cell, Value) and (not reference.statistic or cell.number is None):
            return cell
        if not isinstance(cell, Distribution):
            raise refuse(
                f"`{reference.name}` is one number, not a distribution",
                f"remove `.{reference.statistic}`",
            )
        arguments = (
            [objects.definite(self.evaluate(reference.argument))] if reference.argument else []
        )
        if reference.statistic == "percentile" and not 0 <= arguments[0] <= 100:
            raise refuse("a percentile runs from 0 to 100", "write `.percentile(p=95)`")
        return statistic_of(cell, reference.statistic or "mean", *arguments)


class _WidestEvaluator(FigureEvaluator):
    """Reads each figure with an interval that holds whatever is unsettled about it."""

    def _statistic(self, reference: Reference, cell: Cell) -> Value:
        return super()._statistic(reference, cell).widest
