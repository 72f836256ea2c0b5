"""Find names that nothing uses. A misspelt one in a variant or a sweep would silently change nothing."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from balancebook.core.errors import Key, Problem, closest, suggest
from balancebook.study.files.tables import BoardKeys, section
from balancebook.study.scope import mentions


def unused_names(
    design: Mapping[str, Any], merged: Mapping[str, Any], also_read: Collection[str]
) -> Iterator[tuple[Problem, bool]]:
    """Each new name that nothing uses, and whether it looks like a typo for another."""
    for part in ("params", "components"):
        for name in sorted(
            section(merged, part).keys() - section(design, part).keys() - {*also_read}
        ):
            is_a_board = not BoardKeys.model_fields.keys().isdisjoint(section(merged[part], name))
            is_used = name in mentions(dict(merged)) or f"={name}" in str(merged)
            if not is_used and not (is_a_board and part == "components"):
                yield _unused(name, section(design, part), (part, name))
    params = section(merged, "params")
    for analysis, table in section(merged, "analysis").items():
        if not isinstance(table, dict):
            continue
        for name in section(table, "sweep"):
            if name not in {*params, *mentions(table), *also_read} and "file" not in table:
                yield _unused(name, params, ("analysis", analysis, "sweep", name))


def _unused(name: str, known: Iterable[str], key: Key) -> tuple[Problem, bool]:
    jumbled = next((other for other in known if sorted(other) == sorted(name)), None)
    meant = jumbled or closest(name, known, cutoff=0.75)
    hint = f"did you mean `{meant}`?" if meant else "use it, or remove it"
    return Problem("nothing uses this name, so it changes nothing", hint, key), bool(meant)


def unused_labels(tables: Mapping[str, Any]) -> Iterator[Problem]:
    owners: dict[Key, tuple[Any, set[str]]] = {(): (tables, set(section(tables, "params")))}
    for name, table in section(tables, "analysis").items():
        if isinstance(table, dict):
            own = {*section(table, "sweep"), *section(table, "ask")}
            owners[()][1].update(own)
            # A game checks its own, since a name may be in a card's effect.
            if table.get("kind") != "game":
                owners["analysis", name] = table, own
    for key, (table, names) in owners.items():
        for name in (it for it in section(table, "labels") if it not in names):
            message = "no param, ask or swept name here is called this"
            yield Problem(message, suggest(name, sorted(names)), (*key, "labels", name))
