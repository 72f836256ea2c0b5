"""Text that differs only in its typography is the same name. Each keeps its spelling where it is shown."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

# Word processors, phones and web pages put these in without being asked.
_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | dict.fromkeys("\u00a0\u2007\u202f", " ")
)


def straightened(text: T) -> T:
    """With straight quotes and plain spaces, for comparing. Anything but text is unchanged."""
    if not isinstance(text, str) or text.isascii():
        return text
    plain = text.translate(_PLAIN)
    # A cell's text may also stand for a number, which only the original knows.
    return text if plain == text else plain  # type: ignore[return-value]


def is_same_text(one: object, other: object) -> bool:
    return straightened(one) == straightened(other)


def as_spelled_in(text: T, known: Iterable[object]) -> T:
    """The known spelling of the text, or else the text itself."""
    alike: list[T] = [it for it in known if is_same_text(it, text)]  # type: ignore[misc]
    return alike[0] if alike and text not in alike else text
