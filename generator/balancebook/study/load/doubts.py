"""Find which goals rest on a doubtful reading. Such a goal is never met: it is *in doubt*.

Mark a warning as doubtful if the other reading could change a figure. Its hint must say what settles it.

    Problem(message, hint).doubtful()          # everything that its owner gives is in doubt
    Problem(message, hint).doubtful("cost")    # only these fields of a component, or figures of an analysis

Then report it as any other warning: in `Reading.guesses`, `Component.warnings`, `Spec.warnings`, or from
a run in `Report.warnings`. Its *owner* is the param, component, analysis or goal that reported it.
One with a key under `let.NAME` or `ask.NAME` reaches only the figures that need that name.
A run's doubts travel with its figures instead (as `Unsettled`), as they differ from run to run.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from balancebook.core.errors import DesignError, Key, Problem
from balancebook.language import syntax
from balancebook.language.functions import FUNCTIONS
from balancebook.language.objects import field_among
from balancebook.language.parser import parse
from balancebook.sheets.reading import Reading
from balancebook.study.files.tables import without_prose
from balancebook.study.goals.goal import Goal
from balancebook.study.load.components.definition import Component
from balancebook.study.load.components.pieces import PARTS, Computed
from balancebook.study.load.dependencies import Needs
from balancebook.study.scope import DesignScope, strings_in

# Kinds read these fields without a design naming them.
_ALWAYS_READ = (*PARTS, "symbol")


@dataclass(frozen=True)
class OwnedDoubt:
    owner: Key  # such as ("components", "deck"), or () for the whole design
    warning: Problem


@dataclass
class Basis:
    """All that one goal rests on."""

    goal: str
    figures: dict[str, set[str]]  # by analysis
    needed: dict[str, set[str]]  # by analysis: those figures, and the lets and asks behind them
    names: set[str]  # params and components
    fields: dict[str, set[str]]  # by component

    def includes(self, doubt: OwnedDoubt) -> bool:
        only = doubt.warning.affects
        match doubt.owner:
            case ("goal", name):
                return name == self.goal
            case ("params", name):
                return name in self.names
            case ("components", str() as name):
                read = self.fields.get(name)
                return read is not None and (not only or any(field_among(it, read) for it in only))
            case ("analysis", str() as name) if name in self.figures:
                if only and self.figures[name].isdisjoint(only):
                    return False
                return _is_needed(doubt.warning.key[2:], self.needed[name])
        return not doubt.owner


def _is_needed(key: Key, needed: set[str]) -> bool:
    """Whether a key of an analysis bears on the figures that need these names."""
    return len(key) < 2 or key[0] not in ("let", "ask") or key[1] in needed


def _words_in(text: str) -> set[str]:
    """The names and fields that a text may read. It may be an expression, a heading or a game's rules."""
    try:
        nodes = syntax.walk(parse(text))
    except DesignError:
        return {text, *re.findall(r"\w+", text)}
    names = (it.name for it in nodes if isinstance(it, syntax.Name | syntax.Field))
    return {text, *names, *filter(None, map(syntax.called, nodes))}


def _words_of(texts: Iterable[str]) -> set[str]:
    return {word for text in set(texts) for word in _words_in(text)}


def _keys_in(raw: Any) -> Iterator[str]:
    """A table may be keyed by fields, as a list of weights is."""
    for key, item in raw.items() if isinstance(raw, dict) else ():
        yield key
        yield from _keys_in(item)


def words_behind(table: Mapping[str, Any], figures: set[str]) -> set[str]:
    """The words in an analysis, less those in the lets and asks that these figures do not need."""
    table = without_prose(table)
    weighted = _keys_in({key: it for key, it in table.items() if key not in ("let", "ask")})
    texts = [(key, text) for key, text in strings_in(table) if key[0] != "kind"]
    needed = {*figures, *(it for it in weighted if it not in table)}
    while True:
        used = _words_of(text for key, text in texts if _is_needed(key, needed))
        if used <= needed:
            return needed
        needed |= used


@dataclass
class Tracer:
    """Follows what goals read, back to the cells of the components."""

    tables: Mapping[str, Any]
    scope: DesignScope
    components: Mapping[str, Component]
    readings: Mapping[Key, Reading]
    needs: dict[str, Needs]  # of the analyses that read others, in order of need

    def basis(self, goal: Goal) -> Basis:
        figures = self._figures_read(goal)
        needed = {
            name: words_behind(self.tables["analysis"][name], read)
            for name, read in figures.items()
        }
        words = _words_of(it.source for it in goal.expressions).union(*needed.values())
        for name in figures:
            if reading := self.readings.get(("analysis", name)):
                cells = (it for row in reading.cells.values() for it in row.values())
                words |= _words_of(cells) | set(re.findall(r"\w+", reading.content))
        has_effects = any("rules" in self.tables["analysis"][name] for name in figures)
        while not (more := self._behind_names(words, has_effects)) <= words:
            words |= more
        fields = {
            name: self._fields_read(component, words)
            for name, component in self.components.items()
            if name in words
        }
        return Basis(goal.id, figures, needed, words & self.scope.names, fields)

    def _figures_read(self, goal: Goal) -> dict[str, set[str]]:
        """By analysis, even through others."""
        figures: dict[str, set[str]] = {}
        for reference in (it for each in goal.expressions for it in each.references):
            figures.setdefault(reference.analysis, set()).add(reference.figure)
        for name, needs in reversed(self.needs.items()):
            if name in figures:
                words = words_behind(self.tables["analysis"][name], figures[name])
                for source in needs.keys() & words:
                    figures.setdefault(source, set()).update(needs[source] & words)
        return figures

    def _behind_names(self, words: set[str], has_effects: bool) -> set[str]:
        """The words in the params and components that these words name."""
        texts: list[str] = []
        for name in words & self.scope.definitions.keys():
            if component := self.components.get(name):
                texts += _texts_behind(component, self._fields_read(component, words), has_effects)
            else:
                texts += (text for _, text in strings_in(self.scope.definitions[name].raw))
        found = _words_of(texts)
        if any(it in FUNCTIONS and FUNCTIONS[it].needs_atlas for it in words):
            for it in (it for it in self.components.values() if it.table.is_board or it.links_of):
                found |= {it.name, *it.link_fields}
        return found

    def _fields_read(self, component: Component, words: set[str]) -> set[str]:
        columns = component.fields_by_column
        named = filter(None, (field_among(word, columns) for word in (*words, *_ALWAYS_READ)))
        return {*PARTS, *(field for it in named for field in columns[it])}


def _texts_behind(component: Component, fields: set[str], has_effects: bool) -> Iterator[str]:
    """Its filter, and the formulas in these fields. A game may also run a cell's text as rules."""
    table = component.table
    yield from (text for _, text in strings_in([table.where, table.values, component.sizes]))
    cells = [it.fields[field] for it in component.entries for field in fields & it.fields.keys()]
    cells += [it.written for it in component.edits if not fields.isdisjoint(it.fields)]
    for cell in cells:
        if isinstance(cell, Computed):
            yield cell.source
        elif has_effects and isinstance(cell, str):
            yield cell
