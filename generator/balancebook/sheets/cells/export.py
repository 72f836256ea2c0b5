"""Keep text as text in the CSV files that we write."""

import re

from balancebook.core.text import one_line

_FORMULA = re.compile(r"(^|;\s*)(?=[-=+@\uff0b\uff0d\uff1d\uff20])")


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before anything that could start a formula, also after a semicolon."""
    return _FORMULA.sub(r"\1'", one_line(text))


def unescaped(cell: str) -> str:
    """The cell without the apostrophe that stops a spreadsheet from reading it as a formula."""
    return re.sub(r"(^|;\s*)'(?=[-=+@])", r"\1", cell) if "'" in cell else cell
