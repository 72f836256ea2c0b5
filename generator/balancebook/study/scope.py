"""A design's params and components, worked out in the order in which they need each other."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, Protocol

from balancebook.core.errors import (
    DesignError,
    Key,
    Problem,
    Problems,
    excerpt,
    refuse,
    under,
)
from balancebook.core.text import composed
from balancebook.core.validation import Unreadable
from balancebook.core.words import Caption
from balancebook.language import evaluator, syntax
from balancebook.language.boards.calls import ATLAS, all_given_atlas, needs_atlas
from balancebook.language.checking import types
from balancebook.language.checking.typecheck import TypeChecker
from balancebook.language.decks import as_deck
from balancebook.language.formula import Formula
from balancebook.language.objects import NONE, Lookup, Missing, Object, Piece, Pool, type_of
from balancebook.language.parser import parse
from balancebook.language.removal import Removals


@dataclass(frozen=True)
class Definition:
    key: Key
    file: str
    needs: frozenset[str]
    build: Callable[["DesignScope"], Object]
    raw: Any = None
    # Of a component: given a field, where each piece's was written, by its label and its value.
    places: Callable[["DesignScope", str], Mapping[tuple[str, Object], Problem]] | None = None


def define_param(name: str, raw: Any, file: str) -> Definition:
    return Definition(("params", name), file, mentions(raw), lambda scope: scope.evaluate(raw), raw)


def mentions(raw: Any) -> frozenset[str]:
    """Every name in a TOML value's strings, taking each that parses as an expression."""
    names: set[str] = set()
    for _, text in strings_in(raw):
        with suppress(DesignError):
            names.update(syntax.names_in(tree := parse(text)))
            names.update([ATLAS] if needs_atlas(tree) else [])
    return frozenset(names)


def strings_in(raw: Any, key: Key = ()) -> Iterator[tuple[Key, str]]:
    """Every string in a TOML value, with its key."""
    if isinstance(raw, str):
        yield key, raw
    elif isinstance(raw, list | dict):
        for part, item in raw.items() if isinstance(raw, dict) else enumerate(raw):
            yield from strings_in(item, (*key, part))


class ReadableFigures(Protocol):
    """The other analyses' figures, as one analysis may read them."""

    def substituted(
        self, source: str, tree: syntax.Node, scope: "DesignScope", own: Collection[str]
    ) -> tuple[syntax.Node, dict[str, Object]]:
        """The tree with a new name in place of each figure, and what those names stand for."""


class DesignScope:
    """A name whose definition failed holds its error, which is raised only if the name is used."""

    def __init__(
        self,
        definitions: Mapping[str, Definition],
        analyses: Collection[str] = (),
        settled: Mapping[str, Object | DesignError] | None = None,
        read_file: Callable[[str], tuple[str, bytes]] | None = None,
        mismatches: dict[str, list[Problem]] | None = None,
    ) -> None:
        self.figures: ReadableFigures | None = None
        self.captions: Mapping[str, Caption] = {}  # from the design's `labels`
        self.definitions = definitions
        self.analyses = analyses
        self._read_file = read_file
        self.slots: dict[str, Object | DesignError] = dict(settled or {})
        self.names = {*definitions, *self.slots}
        # The type mismatches in each expression read so far, by its source.
        self.mismatches = {} if mismatches is None else mismatches
        self._places: dict[str, dict[tuple[str, Object], Problem]] = {}
        self.order = self._ordered()
        for name in self.order:
            definition = definitions[name]
            try:
                with under(*definition.key, file=definition.file):
                    self.slots[name] = as_deck(definition.build(self), name)
            except DesignError as error:
                self.slots[name] = error

    def _ordered(self) -> list[str]:
        while True:
            waiting = {name for name in self.definitions if name not in self.slots}
            needs = {
                name: sorted(definition.needs & waiting)
                for name, definition in self.definitions.items()
                if name in waiting
            }
            try:
                return list(TopologicalSorter(needs).static_order())
            except CycleError as error:
                cycle = error.args[1][::-1]
                first = self.definitions[cycle[0]]
                message = (
                    f"a cycle of params, each needing the next: {excerpt(' → '.join(cycle), 200)}"
                )
                problem = Problem(message, "give one of them a number", first.key, first.file)
                self.slots.update(dict.fromkeys(cycle, DesignError([problem])))

    @cached_property
    def percentages(self) -> set[str]:
        typed = ((name, definition.raw) for name, definition in self.definitions.items())
        return {name for name, raw in typed if isinstance(raw, str) and raw.endswith("%")}

    def depending_on(self, names: Iterable[str]) -> set[str]:
        """These names, and all that would change with them."""
        found = set(names)
        for name in self.order:
            if not found.isdisjoint(self.definitions[name].needs):
                found.add(name)
        return found

    def replacing(
        self, values: Mapping[str, Object | DesignError], redefined: Iterable[Definition] = ()
    ) -> "DesignScope":
        """This scope with some names changed, and whatever depends on them worked out again."""
        new = {str(it.key[-1]): it for it in redefined}
        stale = self.depending_on([*values, *new])
        kept = {name: slot for name, slot in self.slots.items() if name not in stale}
        definitions = {name: d for name, d in self.definitions.items() if name not in values}
        definitions |= new
        scope = DesignScope(
            definitions, self.analyses, {**kept, **values}, self._read_file, self.mismatches
        )
        scope.order = [name for name in self.order if name in definitions]
        scope.figures = self.figures
        scope.captions = self.captions
        return scope

    def reading(self, figures: ReadableFigures) -> "DesignScope":
        """This scope for an analysis, whose expressions may read figures."""
        scope = copy(self)
        scope.figures = figures
        return scope

    def problems(self) -> list[Problem]:
        errors = (slot for slot in self.slots.values() if isinstance(slot, DesignError))
        return [problem for error in errors for problem in error.problems]

    def look_up(self, name: str) -> Object:
        slot = self.slots[name] if name in self.slots else evaluator.standard_die(name)
        if isinstance(slot, DesignError):
            raise DesignError(slot.problems)
        if slot is None and name == "none":
            return NONE
        if slot is None:
            raise evaluator.unknown_name(name, sorted(self.names))
        return slot

    def type_of(self, name: str, own: Collection[str] = ()) -> types.Type:
        """`own` are an analysis's own names, which hide the design's."""
        if name in own:
            return types.UNKNOWN
        if name in self.names:
            slot = self.slots.get(name)
            return types.UNKNOWN if slot is None or isinstance(slot, DesignError) else type_of(slot)
        if evaluator.is_standard_die(name):
            return types.POOL
        if name == "none":
            return types.SCALAR
        raise evaluator.unknown_name(name, [*sorted(self.names), *own])

    def run_check(self, checker: TypeChecker, source: str, tree: syntax.Node) -> None:
        checker.check(tree)
        checker.errors.stop_if_any()
        if checker.mismatches:
            self.mismatches[source] = checker.mismatches

    def without_figures(
        self, source: str, tree: syntax.Node, own: Collection[str]
    ) -> tuple[syntax.Node, dict[str, Object]]:
        """The tree with a new name in place of each figure, and what those names stand for."""
        for name in syntax.names_in(tree):
            if name in self.analyses and name not in self.names and name not in own:
                if self.figures:
                    return self.figures.substituted(source, tree, self, own)
                raise refuse(
                    f"`{name}` is an analysis, and only analyses, goals and notes can read figures",
                    "write the figure in the analysis that needs it",
                )
        return tree, {}

    def parsed(self, source: str, own: Collection[str] = ()) -> syntax.Node:
        tree = parse(composed(source))
        if ATLAS in self.names and needs_atlas(tree):
            tree = all_given_atlas(tree)
        if "without" not in source:
            return tree

        def definition_of(name: str) -> syntax.Node | None:
            is_sound = name in self.slots and not isinstance(self.slots[name], DesignError)
            if name in own or not is_sound or name not in self.definitions:
                return None
            raw = self.definitions[name].raw
            return parse(composed(raw)) if isinstance(raw, str) else None

        def objects() -> Iterator[Object]:
            return (it for it in self.slots.values() if not isinstance(it, DesignError))

        return Removals(definition_of, objects).rewritten(tree)

    def _checked(
        self, source: str, own: Collection[str], with_chance: bool
    ) -> tuple[syntax.Node, dict[str, Object]]:
        tree, figures = self.without_figures(source, self.parsed(source, own), own)

        def type_of_name(name: str) -> types.Type:
            return type_of(figures[name]) if name in figures else self.type_of(name, own)

        self.run_check(TypeChecker(type_of_name, with_chance), source, tree)
        return tree, figures

    def formula(self, source: str, own: Collection[str], with_chance: bool = False) -> Formula:
        tree, figures = self._checked(source, own, with_chance)
        names = (it for it in syntax.names_in(tree) if it not in own and it not in figures)
        return Formula(source, tree, {name: self.look_up(name) for name in names} | figures)

    def evaluate(self, raw: Any) -> Object:
        if isinstance(raw, str):
            if raw in self.slots:
                return self.look_up(raw)
            tree, figures = self._checked(raw, (), False)
            found = evaluator.Evaluator(
                lambda name: figures[name] if name in figures else self.look_up(name)
            ).evaluate(tree)
            if figures and isinstance(found, Missing):
                raise found.error()
            return found
        if isinstance(raw, int):
            return Fraction(raw)
        if isinstance(raw, Unreadable):
            raise DesignError
        if isinstance(raw, list | dict):
            return self._collection(raw)
        obj: Object = raw
        return obj

    def _collection(self, raw: list[Any] | dict[str, Any]) -> Pool | Lookup:
        problems = Problems()
        entries: dict[Fraction | str, Object] = {}
        for key, item in raw.items() if isinstance(raw, dict) else enumerate(raw):
            with problems.at(key):
                entry = Lookup.key(key) if isinstance(key, str) else Fraction(key)
                if entry in entries:
                    raise refuse("this key is the same number as an earlier one", "remove one")
                entries[entry] = item if self._is_text(item) else self.evaluate(item)
        problems.stop_if_any()
        return Lookup(entries) if isinstance(raw, dict) else Pool.listing(entries.values())

    def _is_text(self, item: Any) -> bool:
        """In a list or table, a string is text unless it makes sense as an expression."""
        if not isinstance(item, str):
            return False
        try:
            names = syntax.names_in(parse(item))
        except DesignError:
            return True
        return bool(names) and not any(
            name in self.names or evaluator.is_standard_die(name) for name in names
        )

    def labels(self, name: str) -> list[Any]:
        found = self.evaluate(name) if name in self.names else None
        if not isinstance(found, Pool):
            raise refuse(
                f"expected a list of names, but `{excerpt(name)}` is not a list param",
                'write them as `["First", "Second"]`',
            )
        typed = self.definitions[name].raw if name in self.definitions else None
        if not isinstance(typed, list):
            return found.items()
        # A label stays as it was typed, even if a param has the same name.
        pairs = zip(typed, found.items(), strict=True)
        return [
            raw if isinstance(raw, str) and not isinstance(it, str) else it for raw, it in pairs
        ]

    @property
    def components(self) -> list[str]:
        return [name for name, it in self.definitions.items() if it.places]

    def place_of(self, piece: Piece, field: str) -> Problem | None:
        if field not in self._places:
            self._places[field] = {}
            for name, definition in self.definitions.items():
                if definition.places and isinstance(self.slots[name], Pool):
                    self._places[field] = {**definition.places(self, field), **self._places[field]}
        return self._places[field].get((piece.label, piece.fields[field]))

    def read_file(self, written: str) -> tuple[str, bytes]:
        assert self._read_file, "only a design's own scope reads files"
        return self._read_file(written)
