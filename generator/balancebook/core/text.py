"""Read text as people really save it."""

import codecs
import re
import unicodedata
from contextlib import suppress

from balancebook.core.errors import DesignError, Problem

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SAVE_AS_UTF8 = "save the file as UTF-8"


def encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero beside each digit and sign.
    even, odd = data[0:2000:2].count(0), data[1:2000:2].count(0)
    if max(even, odd) > len(data[:2000]) / 10:
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def decode(data: bytes, file: str, *, or_windows: bool = False) -> str:
    """Text with plain line ends and composed accents, so that equal names compare equal."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise DesignError([Problem("this is a workbook, not text", "export it as CSV", file=file)])
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        text = _as_windows(data) if or_windows and encoding == "utf-8" else ""
        if not text:
            line = data[: error.start].decode(encoding, "replace").count("\n") + 1
            message = f"the byte 0x{data[error.start]:02X} is not valid {encoding.upper()}"
            raise DesignError([Problem(message, _SAVE_AS_UTF8, file=file, line=line)]) from None
    # DOS tools end a file with Ctrl-Z.
    text = re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").rstrip("\x1a"))
    if "\0" in text:
        line = text[: text.index("\0")].count("\n") + 1
        raise DesignError([Problem("this is not plain text", _SAVE_AS_UTF8, file=file, line=line)])
    return composed(text)


def _as_windows(data: bytes) -> str:
    try:
        return data.decode("cp1252")
    except UnicodeDecodeError:
        return ""


def composed(text: str) -> str:
    if not text.isascii():
        # In an ASCII locale, the command line's UTF-8 arrives as escaped bytes.
        with suppress(UnicodeError):
            text = text.encode("utf-8", "surrogateescape").decode()
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    """Text that cannot break a line, move the cursor or reverse the words around it."""
    return " ".join(_CONTROLS.sub(" ", text).split())
