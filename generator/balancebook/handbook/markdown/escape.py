"""Keep a designer's text as text, in Markdown, HTML, addresses and spreadsheets."""

import json
import posixpath
import re
import zlib
from urllib.parse import quote

from markupsafe import Markup

from balancebook.core.text import one_line

# Backslashes and `html.escape` both let some Markdown extension through; numeric entities do not.
# The few signs that mean nothing inside a line are left, to keep the pages readable.
_SPECIAL = re.compile(r"""[!"#$&*+:<=>@\[\\\]^_`{|}~]|^[-,.?%'();/]|-(?=-)|(?<=\d)[.)](?= |$)""")
_LONGEST_SLUG = 60  # in bytes, so that a file's name stays within every system's limit


def entities(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"&#{ord(match[0])};", text)


def escape(obj: object) -> Markup:
    """Safe anywhere on a page. Templates apply this to everything that is not already Markup."""
    return obj if isinstance(obj, Markup) else Markup(entities(one_line(str(obj))))


def code_block(text: str) -> Markup:
    """On one line, so that no Markdown extension can find a line of its own inside."""
    lines = (entities(re.sub(r"[\x00-\x1f]", " ", line)) for line in text.splitlines())
    return Markup(f"<pre><code>{'&#10;'.join(lines)}</code></pre>")


def script_data(data: object) -> Markup:
    """JSON that is safe inside a script tag, and inert as Markdown."""
    text = json.dumps(data, separators=(",", ":"), sort_keys=True, allow_nan=False)
    for sign in "<>&@":
        text = text.replace(sign, f"\\u{ord(sign):04x}")
    return Markup(text)


def slug(text: str) -> str:
    kept = "".join(c if c != "_" and ("a" + c).isidentifier() else "-" for c in text)
    kept = re.sub("-+", "-", kept).strip("-") or "x"
    if len(data := kept.encode()) <= _LONGEST_SLUG:
        return kept
    return f"{data[:_LONGEST_SLUG].decode(errors='ignore')}-{zlib.crc32(data):x}"


def link(source_page: str, target: str) -> Markup:
    """The address of one file of the site, as seen from another."""
    return Markup(quote(posixpath.relpath(target, posixpath.dirname(source_page) or ".")))
