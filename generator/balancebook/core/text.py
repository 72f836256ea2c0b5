"""Read text as people really save it."""

import codecs
import re
import unicodedata
from contextlib import suppress

import chardet

from balancebook.core.errors import DesignError, Problem

# A short file gives little evidence, so the choice is kept to what editors and spreadsheets save.
_LIKELY_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SAVE_AS_UTF8 = "save the file as UTF-8"
# These codecs keep the mark and the byte order as they are, which "utf-16" and "utf-8-sig" do not.
_MARKED = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


def encoding_of(data: bytes) -> str:
    # DOS tools end a file with Ctrl-Z, which would make a short one look binary.
    data = data.removesuffix(b"\x1a")
    found = chardet.detect(
        data, include_encodings=_LIKELY_ENCODINGS, max_bytes=len(data) + 1, compat_names=False
    )
    return found["encoding"] or "utf-8"


def lossless_encoding(data: bytes, encoding: str = "") -> str:
    """A codec that writes back the bytes that it read, with any byte order mark."""
    marked = (codec for mark, codec in _MARKED.items() if data.startswith(mark))
    is_ascii = data.isascii() and b"\0" not in data
    return next(marked, "") or ("utf-8" if is_ascii else encoding or encoding_of(data))


def decode(data: bytes, file: str, encoding: str = "") -> str:
    """Text with plain line ends and composed accents, so that equal names compare equal."""
    encoding = encoding or encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        message = f"the byte 0x{data[error.start]:02X} is not valid {encoding.upper()}"
        raise DesignError([Problem(message, _SAVE_AS_UTF8, file=file, line=line)]) from None
    except UnicodeError:
        message = f"this is not valid {encoding.upper()}"
        raise DesignError([Problem(message, _SAVE_AS_UTF8, file=file)]) from None
    text = re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").rstrip("\x1a"))
    if "\0" in text:
        line = text[: text.index("\0")].count("\n") + 1
        raise DesignError([Problem("this is not plain text", _SAVE_AS_UTF8, file=file, line=line)])
    return composed(text)


def composed(text: str) -> str:
    if not text.isascii():
        # In an ASCII locale, the command line's UTF-8 arrives as escaped bytes.
        with suppress(UnicodeError):
            text = text.encode("utf-8", "surrogateescape").decode()
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    """Text that cannot break a line, move the cursor or reverse the words around it."""
    return " ".join(_CONTROLS.sub(" ", text).split())
