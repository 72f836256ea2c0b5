"""Put new values into a design file, and leave every other byte as it was."""

import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from balancebook.core import words
from balancebook.core.errors import DesignError, Key, Problem, format_key
from balancebook.core.figure import format_label
from balancebook.core.numbers import Label
from balancebook.core.text import composed, decode, lossless_encoding
from balancebook.study.files.source import DesignFile, parse_toml


def spelled(value: Label, was: Any) -> str:
    """As TOML, in the style of the value that it replaces."""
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


def _edited(text: str, typed: Mapping[Key, str], is_dotted: bool) -> str:
    """Tables that are lacking are added as a dotted key, or else inline."""
    document = tomlkit.parse(text)
    for path, spelling in typed.items():
        table: Any = document
        key: Any
        for depth, part in enumerate(path, 1):
            key = part if isinstance(part, int) else _child(table, part)
            if depth < len(path) and isinstance(key, str) and key not in table:
                if is_dotted:
                    key = tomlkit.key(list(map(str, path[depth - 1 :])))
                    break
                table[key] = tomlkit.inline_table()
            table = table[key] if depth < len(path) else table
        table[key] = tomlkit.value(spelling)
    return tomlkit.dumps(document)


def with_values(source: DesignFile, data: bytes, typed: Mapping[Key, str]) -> bytes:
    """The file's bytes with each key set to some TOML. It is read back, to be sure."""
    expected = parse_toml(source.text)
    for (*path, name), spelling in typed.items():
        table: Any = expected
        for part in path:
            table = table[part] if isinstance(part, int) else table.setdefault(part, {})
        table[name] = parse_toml(f"it = {spelling}")["it"]
    text = data.decode(encoding := lossless_encoding(data))
    bom = text[: len(text) - len(text.lstrip("\ufeff"))]
    text = text.lstrip("\ufeff")
    for is_dotted in (True, False):
        with suppress(TOMLKitError, DesignError, UnicodeEncodeError):
            edited = _edited(text, typed, is_dotted)
            if "\r\n" in text and not re.search(r"(?<!\r)\n", text):
                edited = re.sub(r"(?<!\r)\n", "\r\n", edited)
            if parse_toml(decode(data := (bom + edited).encode(encoding), source.name)) == expected:
                return data
    lines = ", ".join(f"`{format_key(key)} = {spelling}`" for key, spelling in typed.items())
    message = "it is laid out in a way that cannot be edited safely"
    raise DesignError([Problem(message, f"set {lines} by hand", file=source.name)])
