"""Read text as people really save it."""

import codecs
import re
import unicodedata

import chardet

from balancebook.core.errors import DesignError, Problem

# A short file gives little evidence, so the choice is kept to what editors and spreadsheets save.
_LIKELY = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SAVE_AS_UTF8 = "save the file as UTF-8"
_END_OF_FILE = b"\x1a"  # as DOS tools mark it


def encoding_of(data: bytes) -> str:
    found = chardet.detect(
        data.removesuffix(_END_OF_FILE),
        include_encodings=_LIKELY,
        max_bytes=len(data) + 1,
        compat_names=False,
    )["encoding"]
    # chardet names no encoding for text that starts as a binary format does, such as `BMW,3`.
    return "utf-8" if found in ("ascii", None) else found


def lossless_encoding(data: bytes, encoding: str = "") -> str:
    """The codec that writes back the bytes that it read."""
    codec = codecs.lookup(encoding or encoding_of(data)).name
    # These two read either byte order, but write only little-endian.
    if codec in ("utf-16", "utf-32") and data.startswith(
        (codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
    ):
        return f"{codec}-be"
    return codec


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
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    """Text that cannot break a line, move the cursor or reverse the words around it."""
    return " ".join(_CONTROLS.sub(" ", text).split())
