"""Numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import re
from fractions import Fraction

from balancebook.core.numbers import lone_number

_SPACED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([ \u00a0\u202f'\u2019]\d{3})+([.,]\d+)?")
_POINT_STYLE = re.compile(r"[+-]?([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?([eE][+-]?\d+)?\s*%?")
_COMMA_STYLE = re.compile(r"[+-]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?([eE][+-]?\d+)?\s*%?")


def has_separator(cell: str) -> bool:
    return "." in cell or "," in cell


def interpretations(cell: str) -> dict[str, Fraction]:
    """What the cell means with a decimal point, and with a decimal comma."""
    # Accounting formats put a negative number in brackets, which an expression would drop.
    cell = re.sub(r"^\((.*)\)$", r"-\1", cell.replace("\N{MINUS SIGN}", "-"))
    if _SPACED_THOUSANDS.fullmatch(cell):
        cell = re.sub(r"[^-+\d.,]", "", cell)
    spellings = {}
    if _POINT_STYLE.fullmatch(cell):
        spellings["."] = cell.replace(",", "")
    if has_separator(cell) and _COMMA_STYLE.fullmatch(cell):
        spellings[","] = cell.replace(".", "").replace(",", ".")
    numbers = {mark: lone_number(text) for mark, text in spellings.items()}
    return {mark: number for mark, number in numbers.items() if number is not None}
