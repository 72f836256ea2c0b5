"""Check the text in all of a design's expressions."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from balancebook.core import words
from balancebook.core.errors import DesignError, Key, Problem
from balancebook.core.report import Finding
from balancebook.language import syntax
from balancebook.language.checking.text_check import UNKNOWN, Doubt, Possible, TextChecker
from balancebook.language.parser import parse
from balancebook.study.figures.references import Expression
from balancebook.study.files.tables import PROSE, section
from balancebook.study.load.analyses import Analysis
from balancebook.study.scope import DesignScope, mentions, strings_in

_NOT_EXPRESSIONS = (*PROSE, "kind", "text", "file", "sheet", "where", "sweep", "words")
# An analysis's tables whose keys are names that its other expressions can use.
_NAMING = ("let", "ask", "start", "next")
_CONDITIONS = ("given", "until", "reshuffle")


@dataclass(frozen=True)
class PlacedDoubt:
    key: Key
    doubt: Doubt
    place: Problem | None = None  # where that is finer than the key

    @property
    def warning(self) -> Problem:
        return self.place or Problem(self.doubt.message, self.doubt.hint, self.key)

    @property
    def finding(self) -> Finding:
        text = ". ".join(map(_sentence, (self.doubt.message, self.doubt.hint)))
        return Finding(
            f"slip {self.doubt.text}", text if text[-1] == "?" else f"{text}.", "warning"
        )


def _sentence(text: str) -> str:
    return words.capital(words.in_quotes(text))


def _expressions(table: Any) -> Iterator[tuple[Key, syntax.Node]]:
    for key, text in strings_in(table):
        if not key or key[0] not in _NOT_EXPRESSIONS:
            with suppress(DesignError):
                yield key, parse(text)


class _PossibleObjects:
    """What each name could be, among the design's own and those of one analysis."""

    def __init__(self, scope: DesignScope) -> None:
        self.scope = scope
        self.known: dict[str, Possible] = {}
        self.checker = TextChecker(self.possible_for)

    def possible_for(self, name: str) -> Possible:
        if name not in self.known:
            try:
                self.known[name] = Possible.of(self.scope.look_up(name))
            except DesignError:
                self.known[name] = UNKNOWN
        return self.known[name]


def text_doubts(
    tables: Mapping[str, Any], scope: DesignScope, analyses: Mapping[str, Analysis]
) -> Iterator[PlacedDoubt]:
    outer = _PossibleObjects(scope)
    for part in ("params", "goal"):
        for name, raw in section(tables, part).items():
            for key, tree in _expressions(raw):
                yield from (
                    PlacedDoubt((part, name, *key), it) for it in outer.checker.doubts(tree)
                )
    for name, analysis in analyses.items():
        names = _PossibleObjects(scope)
        expressions = list(_expressions(tables["analysis"][name]))
        for swept, values in analysis.swept_values.items():
            names.known[swept] = Possible.among(values)
        for own in analysis.specs[0][1].stands_for:
            every = {it for _, spec in analysis.specs for it in spec.stands_for[own]}
            are_names = all(isinstance(it, str) for it in every)
            names.known[own] = (
                Possible.in_column("name", every) if are_names else Possible.among(every)
            )
        names.known |= dict.fromkeys(_varying(tables, scope, analysis.swept), UNKNOWN)
        names.checker.learn(
            [(str(key[1]), it) for key, it in expressions if key[0] in _NAMING and key[1:]]
        )
        for key, tree in expressions:
            for doubt in names.checker.doubts(tree, is_condition=key[0] in _CONDITIONS):
                yield PlacedDoubt(("analysis", name, *key), doubt)
        yield from _slips(name, analysis)


def _slips(name: str, analysis: Analysis) -> Iterator[PlacedDoubt]:
    """Those that every point of a sweep has."""
    first, *others = (spec.slips() for _, spec in analysis.specs)
    for text, problem, meant in first:
        if all(any(it.text == text for it in slips) for slips in others):
            doubt = Doubt(problem.message, problem.hint, text, True, meant)
            yield PlacedDoubt(("analysis", name), doubt, problem.under("analysis", name))


def doubts_in(expression: Expression, scope: DesignScope) -> Iterator[Doubt]:
    return _PossibleObjects(scope).checker.doubts(expression.tree)


def _varying(tables: Mapping[str, Any], scope: DesignScope, swept: Iterable[str]) -> set[str]:
    """The names that may hold other pieces at other points of a sweep."""
    stale = scope.depending_on(swept)
    components = section(tables, "components")
    filtered = (
        name
        for name, table in components.items()
        if isinstance(table, dict) and not stale.isdisjoint(mentions(table.get("where")))
    )
    return scope.depending_on([*filtered, *(stale - {*swept, *components})]) - set(swept)
