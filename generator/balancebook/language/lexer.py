"""Cut an expression into numbers, names, text and signs."""

import re
from typing import Literal, NamedTuple

from balancebook.core.errors import DesignError, excerpt, refuse
from balancebook.core.numbers import DECIMAL

KEYWORDS = frozenset({"and", "or", "not", "if", "else", "in", "true", "false"})

_NUMBER = re.compile(DECIMAL)
_SIGN = re.compile(r"\*\*|//|<=|>=|==|!=|\.\.|[-+*/%^<>()\[\],.=]")
# Word processors and phones curl quotes, and a copied figure has a real minus sign.
_CLOSING_QUOTE = {"'": "'", '"': '"', "\u2018": "\u2019", "\u201c": "\u201d"}
_APOSTROPHE = re.compile(r"(?<=\w)\u2019(?=\w)")
_TYPESET = {"\u2212": "-", "\u00d7": "*", "\u00f7": "/", "≤": "<=", "≥": ">=", "≠": "!="}
_HINTS = {"&": "write `and`", "|": "write `or`", "!": "write `not`, or `!=` for unequal"}


class Token(NamedTuple):
    kind: Literal["number", "name", "text", "sign", "end"]
    text: str
    start: int


def check_name(name: str) -> None:
    if not name.isidentifier() or name in KEYWORDS:
        raise refuse(
            "this name cannot be used in an expression",
            "use letters, digits and `_`, start with a letter, and avoid words like `if` and `in`",
        )


def syntax_error(source: str, position: int, message: str, hint: str = "") -> DesignError:
    where = "at the end" if position >= len(source) else f"at character {position + 1}"
    return refuse(f"{message} {where} of `{excerpt(source)}`", hint)


def tokenise(source: str) -> list[Token]:
    tokens = []
    position = 0
    while position < len(source):
        character = source[position]
        end = position + 1
        if character.isspace():
            pass
        elif match := _NUMBER.match(source, position):
            tokens.append(Token("number", match[0], position))
            end = match.end()
        elif match := _SIGN.match(source, position):
            tokens.append(Token("sign", "^" if match[0] == "**" else match[0], position))
            end = match.end()
        elif character in _TYPESET:
            tokens.append(Token("sign", _TYPESET[character], position))
        elif character in _CLOSING_QUOTE:
            text, end = _quoted(source, position)
            tokens.append(Token("text", text, position))
        elif character.isidentifier():
            while end < len(source) and ("a" + source[end]).isidentifier():
                end += 1
            word = source[position:end]
            tokens.append(Token("sign" if word in KEYWORDS else "name", word, position))
        else:
            hint = _HINTS.get(character, "")
            raise syntax_error(source, position, f"unexpected `{character}`", hint)
        position = end
    return [*tokens, Token("end", "", len(source))]


def _quoted(source: str, start: int) -> tuple[str, int]:
    closing = _CLOSING_QUOTE[source[start]]
    text = ""
    position = start + 1
    while position < len(source):
        if source[position] == closing and not _APOSTROPHE.match(source, position):
            return text, position + 1
        if source[position] == "\\" and source[position + 1 : position + 2] in (closing, "\\"):
            position += 1
        text += source[position]
        position += 1
    raise syntax_error(
        source, start, "a quote that is never closed", f"end the text with {closing}"
    )
