"""Each finding fires on a flawed design, and a repaired design silences it."""

import pytest

from support.builders import (
    BAZAAR,
    ELEVEN,
    FAIR,
    GEMS,
    SELL,
    SETS,
    analysis,
    cards,
    curves,
    example,
)

# The finding, a design that has it, and the edit that repairs it.
FLAWS = [
    ("The list for c is triangular.", curves("curves.c = [1, 3, 6, 10]"), "10]", "11]"),
    ("The list for c is square times 2.", curves("curves.c = [2, 8, 18, 18]"), "8, 18,", "7, 18,"),
    ("The list for c is shifted triangular.", curves("curves.c = [1, 2, 4, 7]"), "7]", "9]"),
    ("The list for c is doubling.", curves("curves.c = [1, 2, 4, 8]"), "8]", "9]"),
    ("nothing is added after the third", curves("curves.c = [2, 5, 9]"), "9]", "9, 14, 20, 27]"),
    ("The gains of c dip at the fourth item: +2 after +3", curves("curves.c = [1, 3, 6, 8, 13]"), "8, 13", "10, 15"),
    ("The gains of c dip", curves("curves.c = [5, 9, 10, 14]"), "10, 14", "12, 14"),
    ("the fourth item lowers the total", curves('curves.c = "n * (6 - n)"'), "6 - n", "16 - n"),
    ("At the fifth card, doubling passes triangular", SETS, '"2^(n-1)"', '"n"'),
    ("a budget of 1 point buys nothing", curves('curves.c = "2 * n"', "budget = 1"), "budget = 1", "budget = 2"),
    ("Spreading out never beats specialising", GEMS, "0 * min", "3 * min"),
    ("Specialising never beats spreading out", GEMS.replace("0 * min", "9 * min"), "9 * min", "3 * min"),
    ("Spreading out beats specialising with 3 or 6 to 10 cards", SETS, "+ 7 *", "+ 0 *"),
    ("One more b can lower the score", GEMS.replace("+ b^2", "- b"), "- b", "+ b"),
    ("The margin for cleverness is narrow", BAZAAR, "first_tent = 3", "first_tent = 2"),
    ("If Tent 1 gave 2 points and not 3", BAZAAR, "baseline =", 'thresholds.narrow = "20%"\nbaseline ='),
    ("Tent 2 and Tent 3 can never beat Tent 1", BAZAAR, "first_tent = 3", "first_tent = 1"),
    ("no beating Tent 1 with the plan Two, then", BAZAAR.replace(', "Tent 4"]', "]"), '"Tent 3"]', '"Tent 4"]'),
    ("There is no reward for Tent 7", BAZAAR.replace("reward = 2", "reward = 0"), "reward = 0", "reward = 2"),
    ("Choosing raise is hardly ever best: it pays in 1 of 24 situations", ELEVEN, "11 = 3", "11 = 1"),
    ("Choosing raise is hardly ever best", ELEVEN, "situations =", 'thresholds.hardly_ever = "4%"\nsituations ='),
    ("Choosing sell is never best, in any of 4 situations; it only breaks even, in 1", SELL, "sell = 1", "sell = 3"),
    ("No situation meets", SELL + 'where = "x > 9"', "x > 9", "x > 1"),
    ("(always when the card is 11 or 12), choosing raise is never or hardly ever best", example("take-stock").split("[analysis.stall]")[0], "(held - rival + commission)", "(held + 99)"),
    ("Too cheap for their stats in mana: Imp", cards([*FAIR, ("Imp", 2, 3, 3)]), "mana = 2, hit = 3", "mana = 6, hit = 3"),
    ("Too dear for their stats in mana: Imp", cards([*FAIR, ("Imp", 9, 3, 3)]), "stats =", "thresholds.outlier = 5\nstats ="),
    ("Too dear for their stats", cards([(n, m + 20, h, v) for n, m, h, v in FAIR], "weights = { hit = 1, life = 1 }\nbase = 0"), "base = 0", "base = 20"),
    ("If A gave 99 points and not 100", analysis("efficiency", 'baseline = "A"\nactions = [{ name = "A", cost = 100, reward = 100 }, { name = "B", cost = 101, reward = 100 }]'), "101", "99"),
    ("Imp by C", cards([*FAIR, ("Imp", 7, 3, 3)]), "mana = 7, hit = 3", "mana = 6, hit = 3"),
    ("The stats hit and life are collinear", cards([(f"C{n}", 3 * n, n, 2 * n) for n in range(1, 11)]), "life = 2 ", "life = 30 "),
    ("nearly collinear", cards([(f"C{n}", 2 * n, n, n + n % 2) for n in range(1, 13)]), "stats =", "thresholds.collinear = 1\nstats ="),
    ("Every piece has the same life", cards([(f"C{n}", n, n, 1) for n in range(9)]), "hit = 4, life = 1", "hit = 4, life = 2"),
    ("too few pieces to trust the curve: 5 for 3 weights", cards(FAIR[:5]), "stats =", "weights = { hit = 1, life = 1 }\nstats ="),
    ("More life goes with a lower cost", cards([(n, h - v, h, v) for n, _, h, v in FAIR]), "stats =", 'drawbacks = ["life"]\nstats ='),
]  # fmt: skip


@pytest.mark.parametrize(
    ("finding", "design", "flaw", "repair"), FLAWS, ids=[f[0][:30] for f in FLAWS]
)
def test_a_finding_fires_and_a_repair_silences_it(designer, finding, design, flaw, repair):
    assert finding in designer.findings(design)
    assert flaw in design
    assert finding not in designer.findings(design.replace(flaw, repair, 1))


def test_sound_designs_have_no_warnings(designer):
    for design in (
        cards(FAIR),
        curves("curves.c = [5, 9, 12, 14, 15, 15]", 'curves.r = "sqrt(n)"'),
    ):
        assert [f for f in designer.checked(design)["findings"] if f["tone"] == "warning"] == []


@pytest.mark.parametrize(
    ("design", "error"),
    [
        (SELL.replace('"x"', '"6 / (x - 2)"'), "4: analysis.a.options.keep: division by zero in `6 / (x - 2)` (when x=2)"),
        (SELL + 'where = "1 / (x - 3)"', "6: analysis.a.where: division by zero in `1 / (x - 3)` (when x=3)"),
        (curves('curves.c = "1 / (n - 4)"'), "4: analysis.a.curves.c: division by zero in `1 / (n - 4)` (when n=4)"),
        (GEMS.replace("0 * min(a, b)", "1 / b"), "4: analysis.a.score: division by zero in `a^2 + b^2 + 1 / b` (when a=3, b=0)"),
        (SELL.replace('"x"', '"y"'), "4: analysis.a.options.keep: unknown name `y`"),
        (SELL + 'sweep.x = "1..2"', "6: analysis.a.sweep.x: `x` is already an axis"),
        (curves('curves.c = "9^9^n"'), "4: analysis.a.curves.c: the number is too large"),
        (GEMS.replace("3", "999"), "3: analysis.a.supply: 1,000,000 different hands: the limit is 100,000"),
        (BAZAAR.replace('= "Tent 1"\n', '= "Tent1"\n'), "11: analysis.tents.baseline: there is no action `Tent1`; did you mean `Tent 1`?"),
        (BAZAAR.replace('"Tent 7"]', '"Tent 8"]'), '25: analysis.tents.plans."Full encampment"[7]: there is no action'),
        (BAZAAR.replace("reward = 2", "reward = 2, odds = [1]"), "19: analysis.tents.actions[7].odds: the list has 1 weight; give 4"),
        (cards(FAIR).replace('"life"]', '"lief"]'), "7: analysis.a.stats[2]: no piece has a field `lief`; did you mean `life`?"),
        (cards([("Imp", '"X"', 1, 1)]), "6: analysis.a.cost: `Imp` has `X` as its `mana`"),
    ],
    ids=range(13),
)  # fmt: skip
def test_errors_name_the_formula_and_the_situation(designer, design, error):
    (found,) = designer.errors(design)
    assert found.startswith(f"designs/game.toml:{error}")
