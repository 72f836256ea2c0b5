"""Put new values into a design file, and leave every other byte as it was."""

import codecs
import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from balancebook.core import words
from balancebook.core.errors import DesignError, Problem
from balancebook.core.figure import format_label
from balancebook.core.numbers import Label
from balancebook.core.text import composed, decode, encoding_of
from balancebook.study.load.source import Source, parse_toml
from balancebook.study.load.tables import section
from balancebook.study.run.cache import write_atomically

# These codecs keep the mark and the byte order as they are, which "utf-16" and "utf-8-sig" do not.
_MARKED = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


def _spelled(value: Label, was: Any) -> str:
    if isinstance(value, str):
        return tomlkit.string(format_label(value)).as_string()
    if isinstance(was, bool) and value in (0, 1):
        return str(bool(value)).lower()
    is_percent = isinstance(was, str) and was.endswith("%") and "/" not in words.plain(value * 100)
    typed = f"{words.plain(value * 100)}%" if is_percent else words.plain(Fraction(value))
    return f'"{typed}"' if is_percent or "/" in typed else typed


def _child(table: Any, name: str) -> str:
    """The key as the file spells it, accents and all."""
    return next((key for key in table if composed(key) == name), name)


def _edited(text: str, path: tuple[str, ...], typed: Mapping[str, str]) -> str:
    document = tomlkit.parse(text)
    for name, spelling in typed.items():
        table: Any = document
        for part in path:
            if (key := _child(table, part)) not in table:
                table[key] = tomlkit.inline_table()
            table = table[key]
        table[_child(table, name)] = tomlkit.value(spelling)
    return tomlkit.dumps(document)


def write_params(source: Source, variant: str | None, values: Mapping[str, Label]) -> None:
    data, path = (
        source.project.read(source.path),
        ("variant", variant, "params") if variant else ("params",),
    )
    if decode(data, source.name) != source.text:
        raise DesignError(
            [Problem("it was edited during the search", "run `tune` again", file=source.name)]
        )
    expected = parse_toml(source.text)
    table = expected
    for part in path:
        table = table.setdefault(part, {})
    were = section(source.tables, "params") | table
    typed = {name: _spelled(value, were.get(name)) for name, value in values.items()}
    table |= {name: parse_toml(f"it = {spelling}")["it"] for name, spelling in typed.items()}
    encoding = next(
        (codec for bom, codec in _MARKED.items() if data.startswith(bom)), encoding_of(data)
    )
    text = data.decode(encoding)
    bom, text = text[: len(text) - len(text.lstrip("\ufeff"))], text.lstrip("\ufeff")
    with suppress(TOMLKitError, DesignError, UnicodeEncodeError):
        edited = _edited(text, path, typed)
        if "\r\n" in text and not re.search(r"(?<!\r)\n", text):
            edited = re.sub(r"(?<!\r)\n", "\r\n", edited)
        if parse_toml(decode(data := (bom + edited).encode(encoding), source.name)) == expected:
            file = source.path.resolve()
            write_atomically(file, data, file.stat().st_mode)
            return
    lines = ", ".join(f"`{name} = {spelling}`" for name, spelling in typed.items())
    hint = f"set {lines} under `{'.'.join(path)}` by hand"
    raise DesignError(
        [Problem("it is laid out in a way that cannot be edited safely", hint, file=source.name)]
    )


def variants_following(source: Source, names: Mapping[str, Label]) -> list[str]:
    """Those that take any of these params from the design."""
    variants = section(source.tables, "variant").items()
    return [name for name, table in variants if not names.keys() <= section(table, "params").keys()]
