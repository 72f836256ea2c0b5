"""Which analyses read which others' figures, and so the order in which to run them."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any

from balancebook.core.errors import excerpt, refuse
from balancebook.language import syntax
from balancebook.language.parser import parse
from balancebook.study.figures.references import Catalogue
from balancebook.study.files.tables import without_prose
from balancebook.study.scope import strings_in

# For one analysis: each analysis that it reads, with the figures.
Needs = Mapping[str, frozenset[str]]


def named_figures(table: Mapping[str, Any], catalogue: Catalogue) -> dict[str, set[str]]:
    """The figures that a table's expressions seem to read, found without validating it."""
    own = {key for it in table.values() if isinstance(it, dict) for key in it}
    found: dict[str, set[str]] = {}
    for _, text in strings_in(without_prose(table)):
        with suppress(ValueError):
            for node in syntax.walk(parse(text)):
                if isinstance(node, syntax.Field) and isinstance(node.owner, syntax.Name):
                    name = node.owner.name
                    if name not in own and node.name in (catalogue.get(name) or ()):
                        found.setdefault(name, set()).add(node.name)
    return found


def in_order_of_need(needs: Mapping[str, Collection[str]]) -> list[str]:
    """The analyses that read others, each after those that it reads."""
    try:
        order = TopologicalSorter({name: sorted(it) for name, it in needs.items()}).static_order()
        return [name for name in order if name in needs]
    except CycleError as error:
        circle = error.args[1][::-1]
        if len(circle) == 2:
            message = "this analysis reads its own figure"
            hint = "make it two analyses"
        else:
            message = (
                f"a circle of analyses, each reading the next: {excerpt(' → '.join(circle), 200)}"
            )
            hint = "give one of them a number in place of the figure"
        raise refuse(message, hint, ("analysis", circle[0])) from None
