"""Figures as inputs to another analysis.

The kinds and engines know nothing of figures. Before they see an expression, each figure in it is
replaced by its value. One that depends on the analysis's own names becomes a look-up table.
"""

import hashlib
import random
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from balancebook.core import codec
from balancebook.core.errors import DesignError, refuse
from balancebook.core.figure import Cell, Figure, full_name, value_of
from balancebook.core.stats.distribution import CHANCE_STATISTICS, as_outcome
from balancebook.core.stats.resampling import PAIRS, Sampling, moved, standardised
from balancebook.core.value import Method, Unsettled, Value, is_open, weakest
from balancebook.language import objects, syntax
from balancebook.language.functions import FUNCTIONS, traits_of
from balancebook.language.objects import LazyLookup, Missing, Object
from balancebook.language.syntax import Node
from balancebook.study.figures.evaluator import Case, FigureEvaluator, NoSuchCase, Undefined
from balancebook.study.figures.references import (
    Catalogue,
    Reference,
    as_reference,
    checked_expression,
    is_reduction,
    unnamed_axes,
)
from balancebook.study.scope import DesignScope

OUTCOME_STATISTICS = ("min", "max", "median", "percentile")
# Past this share of its size, the ends of an input's range say little about what lies between.
_MOST_ROOM = 0.1


def _fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class Perturbation(NamedTuple):
    """Read an unsettled figure as the least or the most that it could be."""

    name: str  # in full, with its axes; empty for every such figure
    is_up: bool


@dataclass(frozen=True)
class FigureSupply:
    """One analysis's figures, for others to read."""

    figures: Mapping[str, Figure]
    # The same with other luck, once for each pair of replicas. They show which estimates err together.
    pilots: tuple[Mapping[str, Figure], ...] = ()

    @cached_property
    def digest(self) -> str:
        return _fingerprint(codec.dumps([dict(it) for it in (self.figures, *self.pilots)]))


class FigureReader(FigureEvaluator):
    """Reads each figure as a definite number. In a replica, estimates are moved."""

    def __init__(
        self,
        look_up: Callable[[str], Object],
        catalogue: Catalogue,
        supplies: Mapping[str, FigureSupply],
        replica: int | Perturbation | None,
    ) -> None:
        super().__init__(look_up, catalogue, {name: it.figures for name, it in supplies.items()})
        self.supplies = supplies
        self.replica = replica

    def number(self, tree: Node, case: Case | None = None) -> Fraction:
        self._case = case or {}
        self._read = []
        self._reduced = {}
        try:
            found = objects.definite(self.evaluate(tree))
        except Undefined as failure:
            raise refuse(str(failure), "read another figure, or guard it with `if`") from None
        return found if isinstance(found, Fraction) else Fraction(as_outcome(found))

    def _figure_value(self, reference: Reference) -> Object:
        value = self._statistic(reference, self._cell(reference))
        if value.number is None:
            raise Undefined(f"`{self._name(reference)}` is undefined: {value.reason}")
        if isinstance(self.replica, Perturbation):
            return self._pushed(reference, value, self.replica)
        if not value.interval:
            return value.number
        if any(map(is_open, value.interval)):
            message = f"`{self._name(reference)}` is only the furthest that a simulation saw"
            raise refuse(message, "read `.percentile(p=99)` or `.percentile(p=1)` instead")
        if self.replica is None:
            return value.number
        pair, is_opposite = divmod(self.replica, 2)
        errors = self._errors(reference)[pair] * (-1 if is_opposite else 1)
        is_chance = reference.statistic in CHANCE_STATISTICS or (
            self.figure(reference).unit == "chance"
        )
        number = moved(value, errors, is_chance)
        is_whole = all(it == round(it) for it in (value.number, *value.interval))
        return (
            float(round(number))
            if is_whole and reference.statistic in OUTCOME_STATISTICS
            else number
        )

    def _pushed(self, reference: Reference, value: Value, push: Perturbation) -> Object:
        assert value.number is not None
        if not value.unsettled or push.name not in ("", self._name(reference)):
            return value.number
        room = value.unsettled.above if push.is_up else -value.unsettled.below
        return float(value) + room if room and not _is_wide(value) else value.number

    def is_wide(self, reference: Reference, cell: Cell) -> bool:
        """Whether what is unsettled about it is too much to be pushed."""
        try:
            return _is_wide(self._statistic(reference, cell))
        except (KeyError, DesignError):  # its argument is known only when the analysis runs
            as_a_chance = Value(0.5, "numeric", unsettled=cell.unsettled)
            return reference.statistic not in CHANCE_STATISTICS or _is_wide(as_a_chance)

    def _name(self, reference: Reference) -> str:
        return _spelled(reference, self.place(reference))

    def _errors(self, reference: Reference) -> list[float]:
        """How many standard errors each pair of replicas moves this estimate by."""
        place = tuple(self.place(reference).values())
        seen = []
        for pilot in self.supplies[reference.analysis].pilots:
            cell = pilot[reference.figure].cells.get(place) if reference.figure in pilot else None
            value = cell and self._statistic(reference, cell)
            seen.append(float(value) if value and value.number is not None else None)
        known = [it for it in seen if it is not None]
        if len(set(known)) > 1:
            mean = fmean(known)
            return standardised([0.0 if it is None else it - mean for it in seen])
        luck = random.Random(self._name(reference))
        return standardised([luck.gauss() for _ in range(PAIRS)])


def _is_wide(value: Value) -> bool:
    if not value.unsettled or value.number is None:
        return False
    room = max(value.unsettled.below, value.unsettled.above)
    return room > _MOST_ROOM * max(1.0, abs(float(value)))


def _spelled(reference: Reference, place: Case) -> str:
    name = full_name(reference.name, place)
    return f"{name}.{reference.statistic}" if reference.statistic else name


@dataclass
class _FigureLookup:
    """A figure's value for any keys. It can be sent to a worker process."""

    tree: Node
    outer: dict[str, Object]
    catalogue: Catalogue
    supplies: Mapping[str, FigureSupply] | None
    replica: int | Perturbation | None

    @cached_property
    def reader(self) -> FigureReader:
        if self.supplies is None:
            raise DesignError  # it will be read again, once the figures are known
        return FigureReader(self.outer.__getitem__, self.catalogue, self.supplies, self.replica)

    def __call__(self, keys: tuple[Object, ...]) -> Object:
        self.outer.update((f"key {n}", key) for n, key in enumerate(keys))
        return self.reader.number(self.tree)


@dataclass
class FigureInputs:
    """Supplies the figures that one analysis reads, and notes how exact they were.

    Without `supplies` it only checks them, and anything that needs their values fails in silence.
    """

    catalogue: Catalogue
    supplies: Mapping[str, FigureSupply] | None = None
    replica: int | Perturbation | None = None
    needs: dict[str, set[str]] = field(default_factory=dict)  # each analysis read, with its figures
    methods: set[Method] = field(default_factory=set)
    estimates: dict[str, Sampling] = field(default_factory=dict)  # by analysis
    # By analysis and figure: what is unsettled about those read, and about those that cannot be pushed.
    unsettled: dict[tuple[str, str], Unsettled] = field(default_factory=dict)
    too_wide: dict[tuple[str, str], Unsettled] = field(default_factory=dict)
    to_push: dict[str, None] = field(default_factory=dict)  # the rest, named in full
    _noted: set[object] = field(default_factory=set)

    @property
    def method(self) -> Method:
        return weakest(self.methods)

    def substituted(
        self, source: str, tree: Node, scope: DesignScope, own: Collection[str]
    ) -> tuple[Node, dict[str, Object]]:
        hidden = {*own, *scope.names}
        catalogue = {name: it for name, it in self.catalogue.items() if name not in hidden}
        values: dict[str, Object] = {}

        def visit(node: Node) -> Node:
            is_figure = as_reference(node, catalogue) or (
                is_reduction(node) and unnamed_axes(syntax.children(node)[0], catalogue)
            )
            if not is_figure:
                return syntax.mapped(node, visit)
            keys: list[Node] = []
            figure = _with_keys(node, own, catalogue, keys)
            name = f"figure {_fingerprint(repr(figure))}"
            values[name] = self._value(source, figure, len(keys), scope, catalogue)
            found: Node = syntax.Name(name)
            for key in keys:
                found = syntax.call("get", found, key)
            return found

        return visit(tree), values

    def _value(
        self, source: str, tree: Node, depth: int, scope: DesignScope, catalogue: Catalogue
    ) -> Object:
        keys = {f"key {n}": DesignError() for n in range(depth)}
        with_keys = scope.replacing(keys) if keys else scope
        references = checked_expression(source, tree, with_keys, catalogue, True).references
        for it in references:
            self.needs.setdefault(it.analysis, set()).add(it.figure)
        names = (it for it in syntax.names_in(tree) if it not in keys and it not in catalogue)
        outer = {name: scope.look_up(name) for name in names}
        supplies = self._supplies_for(references)
        entries = _FigureLookup(tree, dict(outer), catalogue, supplies, self.replica)
        for it in references if supplies is not None else ():
            self._note_method(it, entries.reader, keys)
        if depth:
            digests = [it.digest for it in (supplies or {}).values()]
            return LazyLookup({}, depth, (tree, outer, digests, self.replica), entries)
        try:
            return entries(())
        except DesignError as error:
            return Missing.of(error)

    def _supplies_for(self, references: Collection[Reference]) -> dict[str, FigureSupply] | None:
        if self.supplies is None:
            return None
        for it in references:
            if (
                it.analysis not in self.supplies
                or it.figure not in self.supplies[it.analysis].figures
            ):
                hint = "put it in a key of this analysis that is read earlier, such as `resources`"
                raise refuse(f"`{it.name}` is met too late to be worked out", hint)
        return {it.analysis: self.supplies[it.analysis] for it in references}

    def _note_method(
        self, reference: Reference, reader: FigureReader, keys: Collection[str]
    ) -> None:
        """Every cell that the reference could reach counts."""
        axes = [it for it in reference.axes if set(keys).isdisjoint(syntax.names_in(it[1]))]
        figure = reader.figure(reference)
        try:
            fixed = reader.fixed_axes(replace(reference, axes=tuple(axes)))
        except (NoSuchCase, Undefined):
            return  # it is an error if it is used
        if (noted := (reference.name, reference.statistic, *fixed.items())) in self._noted:
            return
        self._noted.add(noted)
        counts = [axis.name for axis in figure.axes if axis.beyond]
        fixed = {a: it for a, it in fixed.items() if a not in counts}
        cells = figure.reaching(fixed)
        if any(cell.unsettled for cell in cells):
            self._note_unsettled(reference, reader, fixed)
        for cell in cells:
            is_sd = reference.statistic == "sd"
            value = cell.sd() if is_sd and not isinstance(cell, Value) else value_of(cell)
            self.methods |= {cell.method, value.method}
            if value.interval:
                self.estimates.setdefault(reference.analysis, Sampling(value.trials, value.seed))

    def _note_unsettled(self, reference: Reference, reader: FigureReader, fixed: Case) -> None:
        figure = reader.figure(reference)
        read = (reference.analysis, reference.figure)
        free = [axis for axis in figure.axis_names if axis not in fixed]
        for place, cell in figure.where(fixed).items():
            if cell.unsettled:
                axes = {**fixed, **dict(zip(free, place, strict=True))}
                in_order = {axis: axes[axis] for axis in figure.axis_names}
                self.unsettled.setdefault(read, cell.unsettled)
                if reader.is_wide(reference, cell):
                    self.too_wide[read] = cell.unsettled
                else:
                    self.to_push[_spelled(reference, in_order)] = None


def _with_keys(node: Node, own: Collection[str], catalogue: Catalogue, keys: list[Node]) -> Node:
    """Put `key N` in place of each part that only the analysis can work out, and list those parts."""
    if not catalogue.keys().isdisjoint(syntax.names_in(node)):
        return syntax.mapped(node, lambda part: _with_keys(part, own, catalogue, keys))
    if not any(_is_own(part, own) for part in syntax.walk(node)):
        return node
    if node not in keys:
        keys.append(node)
    return syntax.Name(f"key {keys.index(node)}")


def _is_own(node: Node, own: Collection[str]) -> bool:
    if isinstance(node, syntax.Name):
        return node.name in own
    name = syntax.called(node)
    return traits_of(node).needs_chance or (name in own and name not in FUNCTIONS)
