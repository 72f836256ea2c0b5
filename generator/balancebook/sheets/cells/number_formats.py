"""Numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import re
from fractions import Fraction

from balancebook.core.numbers import lone_number

_SPACED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([ \u00a0\u202f'\u2019]\d{3})+([.,]\d+)?")
_POINT_STYLE = re.compile(r"[+-]?([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?([eE][+-]?\d+)?\s*%?")
_COMMA_STYLE = re.compile(r"[+-]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?([eE][+-]?\d+)?\s*%?")
_CURRENCY = r"[$¢£¤¥\u20a0-\u20c0円元]|(?:US|CA|AU|NZ|R)\$|USD|EUR|GBP|CHF|kr\.?|zł"
_MONEY = re.compile(rf"([-+−(]?)\s*(?:(?:{_CURRENCY})\s*(.+)|(.+?)\s*(?:{_CURRENCY})(\)?))")
# A roll to meet or beat, as in 4+, or a distance in inches.
_WITH_A_SUFFIX = re.compile(r'(\d[\d.,]*) ?[+"”″]')
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~"))} | {0xFFE5: "¥"}
_LONGEST_AMOUNT = 40


def bare_amount(cell: str) -> tuple[str, bool]:
    """`$3`, `3 €` or `4+` without its sign, and whether it is money. Other text is unchanged."""
    if len(cell) > _LONGEST_AMOUNT:
        return cell, False
    cell = cell.translate(_FULL_WIDTH)
    if money := _MONEY.fullmatch(cell):
        return "".join(filter(None, money.groups())), True
    return (suffixed[1] if (suffixed := _WITH_A_SUFFIX.fullmatch(cell)) else cell), False


def looks_numeric(cell: str) -> bool:
    """Whether it is a number or an amount in some format. This never raises."""
    return bool(re.fullmatch(r"[-+−(]?[.,]?\d[\d.,\s]*[%)]?", bare_amount(cell)[0]))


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
