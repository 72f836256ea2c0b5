"""How a design reads its pieces. A column keeps its old meaning where the design relies on that."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from balancebook.core.errors import DesignError, Key
from balancebook.language import syntax
from balancebook.language.functions import reducer_of, traits_of
from balancebook.language.objects import field_name
from balancebook.language.parser import parse
from balancebook.study.files.tables import section
from balancebook.study.scope import strings_in

# Keys whose text is prose, or names a column without reading it from a piece.
_NOT_READING = (
    "title",
    "summary",
    "text",
    "notes",
    "labels",
    "columns",
    "header",
    "sheet",
    "playtest",
)


def fields_in(text: str) -> set[str]:
    """The fields that a text may name."""
    return {field_name(it) for it in (text, *re.findall(r"\w+", text))}


def _keys_of(key: Key) -> Key:
    """Without the names that a designer chose, since an ask may be called `text`."""
    named = ("params", "components", "analysis", "goal", "variant", "ask", "let")
    return tuple(it for before, it in zip((None, *key), key, strict=False) if before not in named)


@dataclass(frozen=True)
class Usage:
    text: str  # of the design's file
    tables: Mapping[str, Any]  # with its variants, so that they all read a file alike
    names: set[str]  # its params and components

    @cached_property
    def _trees(self) -> list[tuple[str, syntax.Node]]:
        """Each expression, with the last part of its key that is a name."""
        found = []
        for key, text in strings_in(self.tables):
            if set(key).isdisjoint(_NOT_READING):
                with suppress(DesignError):
                    found.append((next(it for it in key[::-1] if type(it) is str), parse(text)))
        return found

    @cached_property
    def fields_of_pieces(self) -> set[str]:
        """The fields that it reads of single pieces, as `deal(deck).qty` does and `sum(deck.qty)` does not."""
        stats = (tree for key, tree in self._trees if key in ("cost", "stats"))
        found = {it.name for it in stats if isinstance(it, syntax.Name)}
        found.update(it for _, tree in self._trees for it in self._piece_fields(tree))
        return set(map(field_name, found))

    def _piece_fields(self, node: syntax.Node) -> Iterator[str]:
        if reducer_of(node) and self._is_over_whole_components(node):
            return
        if isinstance(node, syntax.Field):
            yield node.name
        for child in syntax.children(node):
            yield from self._piece_fields(child)

    def _is_over_whole_components(self, node: syntax.Node) -> bool:
        components = section(self.tables, "components")
        for part in syntax.walk(node):
            if traits_of(part).draws or (type(part) is syntax.Name and part.name not in self.names):
                return False
            if isinstance(part, syntax.Field):
                if not (isinstance(part.owner, syntax.Name) and part.owner.name in components):
                    return False
        return True

    @cached_property
    def strings(self) -> str:
        """All that it has in quotes, a line for each."""
        return "\n".join(text for _, text in strings_in(self.tables))

    @cached_property
    def _texts(self) -> list[tuple[Key, str]]:
        """Each string that may read a field: an expression, a heading or a game's rules."""
        skipped = {*_NOT_READING, "answer", "kind", "file", "blank"}
        found = strings_in(self.tables)
        return [(key, text) for key, text in found if skipped.isdisjoint(_keys_of(key))]

    @cached_property
    def fields_in_rules(self) -> set[str]:
        rules = (text for key, text in self._texts if "rules" in key)
        return {field_name(it) for text in rules for it in re.findall(r"\.(\w+)", text)}

    @cached_property
    def fields_named(self) -> set[str]:
        """All that it may read, of any component."""
        return {it for _, text in self._texts for it in fields_in(text)}

    @cached_property
    def costs_only(self) -> set[str]:
        """The fields that are only the `cost` of a cost curve, which leaves out a piece with none."""
        others = (
            text for key, text in self._texts if key[-1] != "cost" or "ask" in key or "let" in key
        )
        return self.fields_named.difference(*map(fields_in, others))

    def quotes(self, text: str) -> bool:
        return any(f"{quote}{text}{quote}" in it for _, it in self._texts for quote in "'\"")

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.text.casefold()))

    def uses_default_labels(self, has_values: bool) -> bool:
        """Whether it calls a piece by its place in the list, or by its value."""
        pattern = r"""piece *= *['"]?\d""" if has_values else r"""['"]Piece \d"""
        return bool(re.search(pattern, self.text))
