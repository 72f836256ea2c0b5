"""Dice that are written in a cell."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from balancebook.core.cell_text import BLANK, CellText
from balancebook.core.errors import DesignError
from balancebook.language.cell_dice import die_in_cell

D3, D6 = range(1, 4), range(1, 7)


@pytest.mark.parametrize(
    ("cell", "parts"),
    [
        ("D6+1", [D6, [1]]),
        ("2d3", [D3, D3]),
        (" 1d6 \u2212 2 ", [D6, [-2]]),
        ("2D6-d3+1", [D6, D6, [-1, -2, -3], [1]]),
        ("3+D3", [[3], D3]),
        ("4", [[4]]),
        (Fraction(5, 2), [[Fraction(5, 2)]]),
        (CellText("$3", Fraction(3)), [[3]]),
        (BLANK, [[0]]),
    ],
)
def test_every_total_has_its_ways(cell, parts):
    assert dict(die_in_cell(cell).runs) == Counter(map(sum, product(*parts)))


@pytest.mark.parametrize("cell", ["d0", "2d", "1-3", "d6 fire", "2 d6", "d6*2", "d6+", "*"])
def test_other_text_is_refused(cell):
    with pytest.raises(DesignError, match="cannot be read as dice"):
        die_in_cell(cell)


@pytest.mark.parametrize("cell", ["999999999d6", "d999999999"])
def test_huge_dice_are_refused(cell):
    with pytest.raises(DesignError, match="the limit is"):
        die_in_cell(cell)
