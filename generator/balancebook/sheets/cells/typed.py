"""Text that was typed in a design, read as it would be in a cell."""

from collections.abc import Mapping
from fractions import Fraction

from balancebook.core.cell_text import CellText
from balancebook.sheets.cells.number_formats import bare_amount, interpretations


def typed_text(text: str, marks: Mapping[str, Fraction]) -> str:
    """`marks` are those of the other values of its field. A design always has a decimal point."""
    if text in marks:
        return CellText(text, marks[text])
    bare, _ = bare_amount(text)
    amount = None if bare == text else interpretations(bare).get(".")
    return text if amount is None else CellText(text, amount)
