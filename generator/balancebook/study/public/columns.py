"""Which fields of each component a design reads.

This must never count too many, so it goes by syntax: a param called `fee` does not publish a column
called Fee. The search behind a goal's doubts must never count too few, and so is separate.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from balancebook.core.errors import DesignError
from balancebook.language import syntax
from balancebook.language.boards.calls import ATLAS
from balancebook.language.functions import traits_of
from balancebook.language.objects import field_among
from balancebook.language.parser import parse
from balancebook.study.files.tables import section, without_prose
from balancebook.study.load.components.pieces import PARTS
from balancebook.study.load.design import Design
from balancebook.study.scope import mentions, strings_in

# By component. One that nothing reads has no entry.
FieldsByComponent = dict[str, frozenset[str]]


def public_columns(designs: Iterable[Design]) -> FieldsByComponent:
    """For a design and its variants together."""
    found: FieldsByComponent = {}
    for design in designs:
        for name, named in _fields_named(design).items():
            component = design.components[name]
            aliases = component.fields_by_column
            wanted = (*named, *PARTS, *(component.face or ()), *mentions(component.table.where))
            wanted += (
                () if component.table.neighbours == ("columns",) else (*component.link_fields,)
            )
            fields = filter(None, (field_among(it, aliases) for it in wanted))
            found[name] = found.get(name, frozenset()).union(*(aliases[it] for it in fields))
    return found


def _trees(raw: Any) -> Iterator[syntax.Node]:
    for _, text in strings_in(raw):
        with suppress(DesignError):
            yield parse(text)


def _fields_named(design: Design) -> dict[str, set[str]]:
    search = _Search(design)
    for name, table in section(design.tables, "analysis").items():
        specs = [it for _, it in design.analyses[name].specs] if name in design.analyses else []
        names = {it.strip() for spec in specs for it in spec.also_reads}
        fields = {it for spec in specs for it in spec.also_reads_fields}
        trees = _trees(without_prose(table) if isinstance(table, dict) else table)
        for component in search.follow(trees, names, fields):
            if any(it.shows_faces for it in specs):
                is_listed = design.components[component].face is not None
                search.found[component] |= {"colour", *(() if is_listed else ("text",))}
    for goal in design.goals.values():
        search.follow(it.tree for it in goal.expressions)
    for notes in design.notes.values():
        search.follow(it.tree for it in notes.expressions)
    for raw in section(design.tables, "params").values():
        search.follow(_trees(raw))
    if design.tune_ranges:
        search.follow(design.tune_ranges.keep)
        for cell in design.tune_ranges.cells.values():
            search.found.setdefault(cell.component, set()).add(cell.field)
    return search.found


class _Search:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.found: dict[str, set[str]] = {}

    def follow(
        self, trees: Iterable[syntax.Node], names: Iterable[str] = (), fields: Iterable[str] = ()
    ) -> set[str]:
        """Note what one table's expressions read, and give the components that they reach."""
        names = set(names)
        fields = set(fields)
        for node in (node for tree in trees for node in syntax.walk(tree)):
            match node:
                case syntax.Name(name):
                    names.add(name)
                case syntax.Field(syntax.Name(owner), field) if owner in self.design.components:
                    self.found.setdefault(owner, set()).add(field)
                case syntax.Field(syntax.Name(owner)) if owner in self.design.catalogue:
                    pass  # a figure
                case syntax.Field(_, field):
                    fields.add(field)
                case syntax.Call() if traits_of(node).needs_atlas:
                    names.add(ATLAS)
        reached = self._components_behind(names)
        for component in reached:
            self.found.setdefault(component, set()).update(fields)
        return reached

    def _components_behind(self, names: set[str]) -> set[str]:
        """Those named, and those that the named params are made from."""
        params = self.design.scope.definitions
        components = self.design.components
        while (
            more := {
                need
                for it in names & params.keys() - components.keys()
                for need in params[it].needs
            }
            - names
        ):
            names = names | more
        return names & components.keys()
