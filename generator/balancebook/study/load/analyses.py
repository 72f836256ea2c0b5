"""An analysis as written, expanded into one Spec for each point of its sweep."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from balancebook import kinds
from balancebook.core import limits, words
from balancebook.core.errors import DesignError, Problem, Problems, listing, refuse, under
from balancebook.core.figure import format_axes
from balancebook.core.numbers import Label
from balancebook.core.validation import read_table, wrong_type
from balancebook.core.words import Caption
from balancebook.kinds.fields import read_choices
from balancebook.kinds.kind import FigureAxes, Kind, Spec, names_under
from balancebook.language.lexer import check_name
from balancebook.language.objects import Object, Piece
from balancebook.study.files.tables import without_prose
from balancebook.study.scope import DesignScope, strings_in

SweepPoint = dict[str, Label]


@dataclass(frozen=True)
class Analysis:
    id: str
    kind: Kind
    title: str
    swept: tuple[str, ...]
    specs: tuple[tuple[SweepPoint, Spec], ...]
    swept_values: dict[str, set[Object]]  # all that each swept name stands for

    def caption(self, name: str) -> Caption:
        return self.specs[0][1].caption(name)

    def situation(self, point: SweepPoint) -> str:
        return words.situation(point, captions=self.specs[0][1].labels)


def kind_of(table: Any) -> Kind:
    if not isinstance(table, dict):
        raise wrong_type(table, "a table", "give each analysis its own `[analysis.NAME]` heading")
    with under("kind"):
        if "kind" not in table:
            raise refuse("this key is missing", f"add it: one of {listing(kinds.names())}")
        if not isinstance(table["kind"], str):
            raise wrong_type(table["kind"], "the name of a kind", "put it in quotes")
        return kinds.find(table["kind"])


def figure_axes(table: dict[str, Any]) -> FigureAxes:
    """Each figure's axes, the swept names last."""
    own = kind_of(table).Spec.figure_axes(table)
    swept = names_under(table, "sweep")
    return {name: tuple(dict.fromkeys((*axes, *swept))) for name, axes in own.items()}


def read_analysis(name: str, table: dict[str, Any], scope: DesignScope) -> Analysis:
    kind = kind_of(table)
    sweep = table["sweep"] if isinstance(table.get("sweep"), dict) else {}
    problems = Problems()
    if isinstance(own := table.get("labels", {}), dict):
        named = (*sweep, *names_under(table, "ask"))
        shared = {
            name: {"label": it.label, "unit": it.unit}
            for name, it in scope.captions.items()
            if name in named
        }
        table = table | {"labels": shared | own}
    points: list[tuple[SweepPoint, DesignScope]] = []
    with problems.at("sweep"):
        _check_swept_names(sweep, kind.Spec.figure_axes(table), scope)
        points = _points(sweep, scope, table)
    # With a broken sweep the other keys can still be checked, as far as they do not need it.
    points = points or [({}, scope.replacing(dict.fromkeys(sweep, DesignError())))]
    specs = []
    failures = []
    for point, inner in points:
        try:
            specs.append((point, read_table(kind.Spec, table, inner)))
        except DesignError as error:
            failures.append((point, error))
            problems.failed = True
    known = set(scope.problems())
    problems.extend(across_sweep(failures, len(points), known))
    problems.stop_if_any()
    more = specs[0][1].more_axes
    for point, spec in specs:
        for figure in more.keys() ^ spec.more_axes.keys():
            message = f"this gives text in some cases and a number in others, such as when {format_axes(point)}"
            raise refuse(message, "make it two analyses", ("ask", figure))
    for axis in {it for axes in more.values() for it in axes} & sweep.keys():
        raise refuse(
            f"`{axis}` is already an axis of this kind", "sweep another name", ("sweep", axis)
        )
    values = {it: {inner.look_up(it) for _, inner in points} for it in sweep}
    return Analysis(name, kind, specs[0][1].title, tuple(sweep), tuple(specs), values)


def across_sweep(
    failures: list[tuple[SweepPoint, DesignError]], points: int, known: Iterable[Problem] = ()
) -> Iterator[Problem]:
    """One problem for each key, naming the first point that has it unless all do."""
    times: dict[Problem, int] = {}
    for _, error in failures:
        for problem in error.problems:
            times[problem] = times.get(problem, 0) + 1
    everywhere = {problem for problem, count in times.items() if count == points}.union(known)
    reported: set[object] = set()
    for point, error in failures:
        fresh = [p for p in error.problems if (p.file, p.line, p.key) not in reported]
        for problem in fresh:
            reported.add((problem.file, problem.line, problem.key))
            when = "" if problem in everywhere else f" (when {format_axes(point)})"
            yield replace(problem, message=problem.message + when)


def _check_swept_names(sweep: dict[str, Any], own: FigureAxes, scope: DesignScope) -> None:
    problems = Problems()
    for name in sweep:
        with problems.at(name):
            check_name(name)
            if any(name in axes for axes in own.values()):
                raise refuse(f"`{name}` is already an axis of this kind", "sweep another name")
            if name in scope.definitions and scope.definitions[name].key[0] == "components":
                raise refuse(f"`{name}` is a component", "sweep a param that it uses")
    problems.stop_if_any()


def _points(
    sweep: dict[str, Any], scope: DesignScope, table: dict[str, Any]
) -> list[tuple[SweepPoint, DesignScope]]:
    """Each range sees the names swept before it, and its own name's outer value."""
    points: list[tuple[SweepPoint, DesignScope]] = [({}, scope)]
    limit = limits.SWEEP_POINTS
    for name, raw in sweep.items():
        with under(name):
            ranges = []
            count = 0
            has_fields = _has_its_fields_read(name, table, scope)
            for _, outer in points:
                ranges.append(read_choices(raw, outer, by_name=has_fields))
                count += len(ranges[-1])
                if any(isinstance(it, Piece) for it in ranges[-1].values()):
                    limit = limits.PIECE_SWEEP_POINTS
                limits.check(count, limit, "or more points in a sweep", "narrow it")
        points = [
            ({**point, name: label}, outer.replacing({name: obj}))
            for (point, outer), choices in zip(points, ranges, strict=True)
            for label, obj in choices.items()
        ]
    return points


def _has_its_fields_read(name: str, table: dict[str, Any], scope: DesignScope) -> bool:
    """A game's rules are not one expression, so this looks at the text."""
    params = [scope.definitions[it].raw for it in scope.depending_on([name]) - {name}]
    texts = (text for _, text in strings_in([without_prose(table), params]))
    return any(re.search(rf"(?<![\w.]){re.escape(name)}\.[^\W\d]", text) for text in texts)
