"""Cells that say yes, no or nothing: `Yes`, `x`, a tick, a dash."""

from collections.abc import Iterable
from fractions import Fraction

YES = Fraction(1)
NO = Fraction(0)
DASHES = frozenset(("-", "--", "---", *"–—−\N{FIGURE DASH}\N{HYPHEN}"))
_TICKS = frozenset("✓✔☑✅√")
# These mean the same in any column.
_PLAIN = {
    **dict.fromkeys(("yes", "true", *_TICKS), YES),
    **dict.fromkeys(("no", "false", *"☐❌✗✘", *DASHES), NO),
}
# These are ordinary text too, so they count only in a column that holds nothing but marks.
_IN_CONTEXT = {
    **dict.fromkeys(("y", "x", "×", "ja", "oui", "sí", "si", "sì", "sim", "wahr", "vrai"), YES),
    **dict.fromkeys(("n", "none", "nein", "nee", "nej", "non", "não", "falsch", "faux"), NO),
    **dict.fromkeys(("w", "win", "won"), YES),
    **dict.fromkeys(("l", "loss", "lost", "lose"), NO),
}
# A column of Y and N is still one if it has this many other texts, such as `?`.
_ODD_CELLS = 2
_CROSSES = ("x", "×")


def _folded(cell: str) -> str:
    return cell.casefold().removesuffix("\N{VARIATION SELECTOR-16}")


def marks_in(column: Iterable[str]) -> dict[str, Fraction]:
    """1 or 0 for each of a column's cells that is a mark."""
    folded = {cell: _folded(cell) for cell in set(column) if cell}
    present = set(folded.values())
    meanings = _PLAIN
    # A column of X and Y holds two things, and not two ways to say yes.
    letters = [_IN_CONTEXT.get(it) for it in present if len(it) == 1 and it.isalpha()]
    if present <= {*_PLAIN, *_IN_CONTEXT, "0"} and len(set(letters)) == len(letters):
        meanings = _PLAIN | _IN_CONTEXT
        if not present.isdisjoint(_TICKS):
            meanings |= dict.fromkeys(_CROSSES, NO)
    for pair in ({"y", "n"}, {"w", "l"}):
        if pair <= present and len(present - {*_PLAIN, *pair}) <= _ODD_CELLS:
            meanings = meanings | {it: _IN_CONTEXT[it] for it in pair}
    if "+" in present:  # the dash is then a minus sign, as on a Fudge die
        meanings = {mark: it for mark, it in meanings.items() if mark not in DASHES}
    return {cell: meanings[it] for cell, it in folded.items() if it in meanings}


def marks_only_yes(column: Iterable[str]) -> bool:
    """Whether a column has crosses or ticks, and nothing but a blank or a dash to say no."""
    present = {_folded(cell) for cell in column if cell} - DASHES
    return bool(present) and (present <= _TICKS or present <= set(_CROSSES))
