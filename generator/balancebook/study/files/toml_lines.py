"""Find the line of each key in valid TOML, which `tomli` does not keep."""

import re

import tomli

from balancebook.core.errors import Key

_STRING = r'"""(?:\\.|[^\\])*?"{3,5}(?!")' r"|'''.*?'{3,5}(?!')" r'|"(?:\\.|[^"\\])*"' r"|'[^']*'"
_PART = r"""(?:[A-Za-z0-9_-]+|"(?:\\.|[^"\\])*"|'[^']*')"""
_KEY = re.compile(rf"{_PART}(?:[ \t]*\.[ \t]*{_PART})*")
_SCALAR = re.compile(rf"{_STRING}|[^,\]}}#\n]+", re.DOTALL)
_GAP = re.compile(r"(?:[\s,=]+|#[^\n]*)*")


def key_lines(text: str) -> dict[Key, int]:
    return _Scanner(text).scan()


def split_key(spelled: str) -> tuple[str, ...]:
    """The parts of a dotted key, which may be quoted."""
    if not _KEY.fullmatch(spelled):
        return tuple(spelled.split("."))
    parts = re.findall(_PART, spelled)
    return tuple(_unquoted(part) if part[0] in "\"'" else part for part in parts)


def _unquoted(part: str) -> str:
    try:
        return str(tomli.loads(f"key = {part}")["key"])
    except tomli.TOMLDecodeError:
        return part


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.line = 1
        self.lines: dict[Key, int] = {}
        self.latest_item: dict[Key, int] = {}

    def take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.position)
        assert match, "the text was valid TOML"
        self.position = match.end()
        self.line += match[0].count("\n")
        return match[0]

    def accept(self, sign: str) -> bool:
        self.take(_GAP)
        if not self.text.startswith(sign, self.position):
            return False
        self.position += len(sign)
        return True

    def note(self, key: Key) -> None:
        for length in range(1, len(key) + 1):
            self.lines.setdefault(key[:length], self.line)

    def scan(self) -> dict[Key, int]:
        table: Key = ()
        self.take(_GAP)
        while self.position < len(self.text):
            if self.accept("[["):
                table = self.heading("]]")
            elif self.accept("["):
                table = self.heading("]")
            else:
                self.pair(table)
            self.take(_GAP)
        return self.lines

    def heading(self, closing: str) -> Key:
        self.take(_GAP)
        parts = split_key(self.take(_KEY))
        key: Key = ()
        for depth, part in enumerate(parts, start=1):
            key = (*key, part)
            if depth == len(parts) and closing == "]]":
                self.latest_item[key] = self.latest_item.get(key, -1) + 1
            if key in self.latest_item:
                key = (*key, self.latest_item[key])
        self.note(key)
        self.lines[key] = self.line
        self.accept(closing)
        return key

    def pair(self, table: Key) -> None:
        self.value((*table, *split_key(self.take(_KEY))))

    def value(self, key: Key) -> None:
        self.note(key)
        if self.accept("["):
            position = 0
            while not self.accept("]"):
                self.value((*key, position))
                position += 1
        elif self.accept("{"):
            while not self.accept("}"):
                self.pair(key)
        else:
            self.take(_SCALAR)
