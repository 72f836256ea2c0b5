"""Lay a variant, or values from the command line, over a design's tables."""

from collections.abc import Mapping
from typing import Any

from balancebook import kinds
from balancebook.core.errors import DesignError, Key, Problem, Problems, refuse, suggest
from balancebook.core.validation import wrong_type
from balancebook.study.files.source import parse_toml
from balancebook.study.files.tables import section
from balancebook.study.files.toml_lines import split_key

Tables = dict[str, Any]


def with_variant(tables: Tables, variant: str, problems: Problems) -> Tables:
    overlay = tables["variant"][variant]
    design = {key: table for key, table in tables.items() if key != "variant"}
    with problems.at("variant", variant):
        if not isinstance(overlay, dict):
            raise wrong_type(overlay, "a table", f"write `[variant.{variant}]`")
    if not isinstance(overlay, dict):
        return design
    for key in {"variant", "format"}.intersection(overlay):
        problems.add("a variant cannot set this", "remove it", ("variant", variant, key))
    with problems.at("variant", variant, "title"):
        if not isinstance(overlay.get("title", ""), str):
            raise wrong_type(overlay["title"], "text", "put it in quotes")
    with problems.at("variant", variant, "unset"):
        design = _unset_all(design, overlay.get("unset", []))
    own = ("title", "unset", "variant", "format")
    return _merge(design, {key: table for key, table in overlay.items() if key not in own}, ())


def _unset_all(design: Tables, paths: Any) -> Tables:
    if not isinstance(paths, list):
        raise wrong_type(paths, "a list of keys", 'write `["goal.variety"]`')
    problems = Problems()
    for position, path in enumerate(paths):
        with problems.at(position):
            if not isinstance(path, str):
                raise wrong_type(path, "a key", 'write it as `"goal.variety"`')
            design = _without(design, split_key(path))
    problems.stop_if_any()
    return design


def _without(table: Any, path: tuple[str, ...]) -> Tables:
    first = path[0]
    rest = path[1:]
    if not isinstance(table, dict) or first not in table:
        hint = suggest(first, table) if isinstance(table, dict) else ""
        raise refuse(f"the design has no `{first}` there to unset", hint)
    if rest:
        return {**table, first: _without(table[first], rest)}
    return {key: item for key, item in table.items() if key != first}


def _merge(base: Tables, overlay: Tables, key: Key, kind: Any = None) -> Tables:
    kind = base.get("kind") if len(key) == 2 else kind
    rivals = [set(group.split()) for group in _alternatives(key, kind)]
    chosen = [group for group in rivals if not group.isdisjoint(overlay)]
    displaced = {name for group in rivals if chosen and group not in chosen for name in group}
    merged = {name: item for name, item in base.items() if name not in displaced}
    for name, item in overlay.items():
        both_tables = isinstance(item, dict) and isinstance(merged.get(name), dict)
        merged[name] = _merge(merged[name], item, (*key, name), kind) if both_tables else item
    return merged


def _alternatives(key: Key, kind: Any) -> tuple[str, ...]:
    match key:
        case ("components", _):
            return ("values", "pieces", "file sheet columns header encoding blank blank_is")
        case ("goal", _):
            return ("rising", "falling")
        case ("analysis", _, *inner) if kind in kinds.names():
            return kinds.find(kind).Spec.ALTERNATIVES.get(str(inner[-1]) if inner else "", ())
    return ()


def read_settings(settings: list[str]) -> dict[str, Any]:
    """`NAME=VALUE` pairs. A value is an expression, or a list or table as in TOML."""
    values = {}
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or not name:
            raise DesignError([Problem("expected NAME=VALUE", file=f"--set {setting}")])
        values[name] = _collection(value) if value.startswith(("[", "{")) else value
    return values


def _collection(typed: str) -> Any:
    try:
        return parse_toml(f"value = {typed}")["value"]
    except DesignError:
        return typed


def with_settings(tables: Tables, settings: Mapping[str, Any], problems: Problems) -> Tables:
    if not isinstance(tables.get("params", {}), dict):
        return tables
    for name, value in settings.items():
        with problems.at(file=f"--set {name}"):
            overlay = _setting(tables, name, value)
            if "params" in overlay:  # a look-up table is replaced, and not merged
                tables = {**tables, "params": tables["params"] | overlay["params"]}
            else:
                tables = _merge(tables, overlay, ())
    return tables


def _setting(tables: Tables, name: str, value: Any) -> Tables:
    """A param, or a cell as in `units.Goblin.points`. The piece's name may have dots in it."""
    params = section(tables, "params")
    components = section(tables, "components")
    if name in params:
        return {"params": {name: value}}
    component, _, rest = name.partition(".")
    piece, _, field = rest.rpartition(".")
    if component in components and piece:
        return {"components": {component: {"set": {piece.strip("\"'"): {field: value}}}}}
    if component in components:
        raise refuse("this names no cell", f"write `--set {component}.PIECE.FIELD=VALUE`")
    if piece:
        raise refuse(f"there is no component `{component}`", suggest(component, components))
    raise refuse("there is no such param", suggest(name, params) or "define it under `[params]`")
