from fractions import Fraction

import pytest

from balancebook.core import words
from balancebook.core.stats.intervals import proportion
from balancebook.core.value import Value


@pytest.mark.parametrize(
    ("chance", "said"),
    [
        ("0", "0%"),
        ("1", "100%"),
        ("1/2", "50.0% (1 in 2)"),
        ("0.5204", "52.0% (about 1 in 2)"),
        ("0.597", "59.7% (about 3 in 5)"),
        ("0.88", "88.0% (about 7 in 8)"),
        ("0.0002", "0.02% (1 in 5,000)"),
        ("0.99997", "99.997% (about 32,999 in 33,000)"),
        ("1e-9", "<0.001% (1 in 1,000,000,000)"),
        ("0.99999999999999999999", ">99.999%"),
    ],
)
def test_the_possible_never_reads_as_impossible_or_certain(chance, said):
    assert words.chance_and_odds(Value.of(Fraction(chance))) == said


def test_an_estimate_reads_as_one():
    said = [
        words.say(proportion(*it, 0), "chance")
        for it in (
            (1_726, 2_000),
            (5_040, 100_000),
            (3, 10_000),
            (1_995, 2_000),
            (2_000, 2_000),
            (0, 10_000),
            (2, 2),
        )
    ]
    assert said == [
        "about 86%",
        "about 5%",
        "about 0.03%",
        "about 99.8%",
        "over 99.8%",
        "under 0.04%",
        "about 100% (could be 12% to 100%)",
    ]
    assert words.say(Value(1234.5, "simulated", (1174.0, 1295.0)), "number") == "about 1,200"
    assert words.precisely(proportion(5_000, 10_000, 0), "chance") == "≈50.0% ±1.0"


@pytest.mark.parametrize(
    ("number", "said"),
    [("1234", "1,234"), ("5/2", "2.5"), ("-1/3", "−0.33"), ("2.999", "3.00"), ("1/700", "0.0014")],
)
def test_amounts(number, said):
    assert words.amount(Fraction(number)) == said


@pytest.mark.parametrize(
    "pair",
    [
        "chest:chests", "box:boxes", "treasury:treasuries", "key:keys", "hero:heroes", "wolf:wolves",
        "die:dice", "Elf:Elves", "thief:thieves", "sheep:sheep", "mine:mines", "bonus:bonuses",
        "talisman:talismans", "Shaman:Shamans", "Roman:Romans", "swordsman:swordsmen", "VP:VPs",
        "victory point:victory points", "points:points", "pièce:pièces", "金:金", "staff/staves:staves",
    ],
)  # fmt: skip
def test_plurals(pair):
    one, many = pair.split(":")
    assert words.plural(one) == many
