"""Dice that are written in a cell, such as `D6+1`, `2d3` or `4`."""

import re
from collections import Counter
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from balancebook.core import limits
from balancebook.core.cell_text import number_of
from balancebook.core.errors import excerpt, refuse
from balancebook.language.dice import Die
from balancebook.language.objects import Object, definite, describe, single

_TERM = r"(\d{0,9})d(\d{1,9})|(\d{1,9})"
_SUM = re.compile(rf"[-+]?({_TERM})([-+]({_TERM}))*")
_SIGNED_TERM = re.compile(rf"([-+]?)(?:{_TERM})")
_MOST_DICE = 100
_HOW_TO_WRITE = "write them as in `D6+1`, `2d3` or `4`"


class WrittenDice(NamedTuple):
    """`2d6-d3+1` is `WrittenDice((6, 6, -3), 1)`."""

    sides: tuple[int, ...]  # of each die; negative if its roll is taken away
    bonus: int


def dice_in(text: str) -> WrittenDice | None:
    """None if the text is not a sum of dice and whole numbers."""
    signed = re.sub("[\u2212\u2013]", "-", text.strip().lower())
    plain = re.sub(r"\s*([-+])\s*", r"\1", signed)
    # `1-3` is a range, and not a sum.
    if not _SUM.fullmatch(plain) or ("d" not in plain and re.search(r"\d[-+]", plain)):
        return None
    sides: list[int] = []
    bonus = 0
    for sign, count, faces, number in _SIGNED_TERM.findall(plain):
        direction = -1 if sign == "-" else 1
        if number:
            bonus += direction * int(number)
            continue
        if not int(faces):
            return None
        dice = int(count or 1)
        limits.check(len(sides) + dice, _MOST_DICE, "dice in one cell")
        sides += [direction * int(faces)] * dice
    return WrittenDice(tuple(sides), bonus)


def die_in_cell(cell: Object) -> Die:
    """A die with a run for each total: the number, and its ways. A number always gives itself."""
    value = single(cell)
    if not isinstance(value, str) or number_of(value) is not None:
        return Die(((definite(value), 1),), origin=("cell", definite(value)))
    return _die_of(str(value))


def die_in_text(text: Object) -> Die:
    """For a value that may not be from a cell, where `roll(6)` is more likely a slip for `roll(d6)`."""
    if not isinstance(text, str):
        message = f"`roll` needs a component first, but this is {describe(text)}"
        raise refuse(message, "write `roll(d6, 2)`")
    return die_in_cell(text)


@lru_cache(maxsize=256)
def _die_of(text: str) -> Die:
    if (written := dice_in(text)) is None:
        raise refuse(f"`{excerpt(text)}` cannot be read as dice to roll", _HOW_TO_WRITE)
    totals = sum(abs(it) - 1 for it in written.sides) + 1
    limits.check(totals, limits.CELL_TOTALS, f"totals for `{excerpt(text)}`")
    ways = Counter({written.bonus: 1})
    for sides in written.sides:
        faces = range(1, sides + 1) if sides > 0 else range(sides, 0)
        before = ways
        ways = Counter()
        for total, count in before.items():
            for face in faces:
                ways[total + face] += count
    runs = tuple((Fraction(total), count) for total, count in sorted(ways.items()))
    return Die(runs, origin=("cell", text))
