"""Records that may be published, and how to compare one with a record that holds more or less."""

import re
from collections.abc import Mapping
from dataclasses import replace

from balancebook.diff.records import GameRecord, record_of
from balancebook.language.objects import field_name
from balancebook.study.games import Game
from balancebook.study.public.columns import FieldsByComponent
from balancebook.study.public.games import columns_of, public_cells, public_game
from balancebook.study.run.cache import digest

LONGEST_VALUE = 60
_WITHHELD = "withheld, with digest "
_COMPONENT_KEY = re.compile(r"(?s)((?:variant\..*?\.)?components\.(\w+))(.*)")
_PLAYTEST_KEY = re.compile(r"(?s)(variant\..*?\.)?playtest\.")


def public_record(game: Game) -> GameRecord:
    return _narrowed(record_of(public_game(game)), columns_of(game))


def abridged(record: GameRecord) -> GameRecord:
    """With a digest in place of the rules and each long text, so that the design cannot be rebuilt from it."""
    inputs = {
        key: _withheld(text) if _is_long(key, text) else text for key, text in record.inputs.items()
    }
    return replace(record, inputs=inputs)


def with_texts(record: GameRecord, inputs: Mapping[str, str]) -> GameRecord:
    """With the text in place of each digest that one of these inputs has."""
    known = {key: it for key, it in inputs.items() if _withheld(it) == record.inputs.get(key)}
    return replace(record, inputs=record.inputs | known)


def is_withheld(text: str | None) -> bool:
    return bool(text and text.startswith(_WITHHELD))


def _withheld(text: str) -> str:
    return text if is_withheld(text) else _WITHHELD + digest(text)[:12]


def _is_long(key: str, text: str) -> bool:
    if key.endswith((".title", "]")):  # a page shows a title, and a piece has only public cells
        return False
    return len(text) > LONGEST_VALUE or "\n" in text or key.endswith(".rules")


def aligned(one: GameRecord, other: GameRecord) -> tuple[GameRecord, GameRecord]:
    """Both, with only what both hold. What one of them leaves out is then neither shown nor taken for an edit."""
    known = [it.columns for it in (one, other) if it.columns is not None]
    if not known:
        return one, other
    columns = {name: it & known[-1].get(name, frozenset()) for name, it in known[0].items()}
    one = _narrowed(one, columns)
    other = _narrowed(other, columns)
    return _in_terms_of(one, other), _in_terms_of(other, one)


def is_public_key(key: str, columns: FieldsByComponent) -> bool:
    """`key` is a design's, with dots between its parts."""
    if not (found := _COMPONENT_KEY.fullmatch(key)):
        return not _PLAYTEST_KEY.match(key)
    fields = columns.get(found[2], frozenset())
    rest = found[3]
    if rest.startswith((".pieces[", ".set.", ".columns.")):
        return field_name(rest.rpartition(".")[2]) in fields
    if rest.startswith(("[", ".values")):
        return bool(fields)
    return rest not in (".header", ".pieces")


def _narrowed(record: GameRecord, columns: FieldsByComponent) -> GameRecord:
    inputs = {}
    for key, text in record.inputs.items():
        if (found := _COMPONENT_KEY.fullmatch(key)) and found[3].startswith(".pieces"):
            inputs[f"{found[1]}.pieces"] = "listed"  # so that it is seen to come or go
        if is_public_key(key, columns):
            inputs[key] = text
    cells = {}
    for table, rows in record.cells.items():
        part, _, name = table.partition(".")
        if part == "components":
            rows = public_cells(rows, columns.get(name, frozenset()))
        if rows:
            cells[table] = rows
    return replace(record, inputs=inputs, cells=cells, columns=columns)


def _in_terms_of(record: GameRecord, other: GameRecord) -> GameRecord:
    inputs = {}
    for key, text in record.inputs.items():
        found = _COMPONENT_KEY.fullmatch(key)
        if not found or not found[3].startswith("["):
            inputs[key] = _withheld(text) if is_withheld(other.inputs.get(key)) else text
        elif found[1] not in record.cells or found[1] not in other.cells:
            inputs[key] = _public_part(text, (record.columns or {})[found[2]])
    return replace(record, inputs=inputs)


def _public_part(piece: str, fields: frozenset[str]) -> str:
    """Of a piece spelled as `cost 1, note x`, which is all that a huge file or the first release stores."""
    parts = re.split(r"[,;] ", piece)
    return ", ".join(it for it in parts if field_name(it.partition(" ")[0]) in fields)
