"""A design's `[tune]` table: the values that each param or cell may take, and the conditions to keep."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from balancebook.core import limits
from balancebook.core.errors import Key, Problems, refuse, suggest
from balancebook.core.numbers import Label
from balancebook.core.text import composed
from balancebook.core.validation import read_table
from balancebook.kinds.fields import read_range
from balancebook.language import syntax
from balancebook.language.boards.calls import ATLAS
from balancebook.language.checking.typecheck import TypeChecker
from balancebook.language.objects import Object
from balancebook.language.parser import parse
from balancebook.language.syntax import Node
from balancebook.study.files.tables import TuneTable, section
from balancebook.study.load.components.cells import EVERY_PIECE, TunedCell, cells_named
from balancebook.study.load.components.definition import Component
from balancebook.study.scope import DesignScope


@dataclass(frozen=True)
class TuneRanges:
    ranges: dict[str, list[Label]] = field(default_factory=dict)  # numbers are in order
    cells: dict[str, TunedCell] = field(
        default_factory=dict
    )  # the names in `ranges` that are no params
    keep: list[Node] = field(default_factory=list)


def read_tune_ranges(
    raw: dict[str, Any],
    params: dict[str, Any],
    components: Mapping[str, Component],
    scope: DesignScope,
) -> TuneRanges:
    written = dict(_flattened(section(raw, "vary"), scope, ()))
    if written:
        raw = raw | {"vary": {".".join(map(str, key)): it for key, it in written.items()}}
    table = read_table(TuneTable, raw)
    problems = Problems()
    found = TuneRanges()
    with problems.at("vary"):
        limits.check(len(table.vary), limits.TUNED_VALUES, "params to vary")
    problems.stop_if_any()
    for key in written:
        name = ".".join(map(str, key))
        with problems.at("vary", *key):
            if name in params:
                found.ranges[name] = _in_order(read_range(table.vary[name], scope))
            else:
                _add_cells(found, name, table.vary[name], components, scope)
    with_cells = scope.replacing({name: _object(it.present) for name, it in found.cells.items()})
    for position, condition in enumerate(table.keep):
        with problems.at("keep", position):
            found.keep.append(_condition(condition, found.cells, with_cells))
    problems.stop_if_any()
    return found


def _flattened(table: dict[str, Any], scope: DesignScope, key: Key) -> Iterator[tuple[Key, Any]]:
    """A cell's name may be typed without quotes, which TOML takes for tables in tables."""
    for name, item in table.items():
        if isinstance(item, dict) and item and (key or name in scope.components):
            yield from _flattened(item, scope, (*key, name))
        else:
            yield (*key, name), item


def _add_cells(
    found: TuneRanges,
    name: str,
    written: Any,
    components: Mapping[str, Component],
    scope: DesignScope,
) -> None:
    owner, is_a_cell, _ = name.partition(".")
    if owner not in components:
        if owner in scope.names:
            scope.look_up(owner)  # a broken component has its own error
        if is_a_cell:
            raise refuse(f"there is no component `{owner}`", suggest(owner, components))
        raise refuse("there is no such param", _hint(name, components, scope))
    cells = cells_named(name, components, scope)
    is_a_column = f".{EVERY_PIECE}." in name
    count = len({*found.ranges, *(it.name for it in cells)})
    limits.check(count, limits.TUNED_VALUES, "values to vary", "name fewer, or use `where`")
    for cell in cells:
        # A cell's own range comes before its column's.
        if not is_a_column or cell.name not in found.cells:
            found.cells[cell.name] = cell
            own = scope.replacing({cell.field: _object(cell.present)})
            found.ranges[cell.name] = _in_order(list(map(cell.read, read_range(written, own))))


def _hint(name: str, components: Mapping[str, Component], scope: DesignScope) -> str:
    for owner, component in components.items():
        if name in component.fields:
            return f'for a whole column write `"{owner}.*.{name}"`'
    return suggest(name, [it for it in scope.definitions if it not in (*scope.components, ATLAS)])


def _object(label: Label) -> Object:
    return label if isinstance(label, str) else Fraction(label)


def _in_order(labels: list[Label]) -> list[Label]:
    return labels if any(isinstance(it, str) for it in labels) else sorted(labels)


def _condition(source: str, cells: Mapping[str, TunedCell], scope: DesignScope) -> Node:
    """It may name a varied cell, as in `units.Goblin.points < units.Ogre.points`."""

    names = sorted(cells, key=len, reverse=True)
    # A piece's name may have spaces, so each cell is given a plain name while this is parsed.
    plain = composed(source)
    stand_ins = {}
    for number, name in enumerate(it for it in names if it in plain):
        plain = re.sub(rf"(?<![\w.]){re.escape(name)}(?!\w)", f"_cell{number}", plain)
        stand_ins[f"_cell{number}"] = name

    def visit(node: Node) -> Node:
        if isinstance(node, syntax.Name):
            return syntax.Name(stand_ins.get(node.name, node.name))
        return syntax.mapped(node, visit)

    tree, _ = scope.without_figures(source, visit(parse(plain)), ())
    scope.run_check(TypeChecker(scope.type_of), source, tree)
    return tree
