"""Which cards `costing` leaves out, and which it calls too cheap or too dear."""

import random

import numpy as np
import pytest

from support.builders import FAIR, analysis, cards

MARKET = """Name,Cost,Coins,Cards,Actions,Buys,VP
Copper,0,1,0,0,0,0
Silver,3,2,0,0,0,0
Gold,6,3,0,0,0,0
Estate,2,0,0,0,0,1
Duchy,5,0,0,0,0,3
Province,8,0,0,0,0,6
Smithy,2,0,5,0,0,0
Village,3,0,1,2,0,0
Laboratory,5,0,2,1,0,0
Market,5,1,1,1,1,0
Festival,5,2,0,2,1,0
Woodcutter,3,2,0,0,1,0
"""
UNITS = """Name,Cost,Dice,To Hit,Damage,Armour,HP
Militia,4,1,5,1,6,2
Spearman,9,2,4,1,5,3
Archer,10,3,4,1,6,2
Knight,28,3,3,2,3,4
Ogre,26,2,4,3,5,7
Berserker,14,5,4,1,6,3
Paladin,30,2,3,2,2,4
Goblin,4,1,5,1,6,1
Crossbow,14,1,3,3,5,2
Dragon,60,4,3,3,3,9
"""


def listed(designer, text, extra=""):
    designer.write(text, "designs/c.csv")
    stats = text.splitlines()[0].split(",")[2:]
    body = f'from = "c"\ncost = "cost"\nstats = {stats}\n{extra}'
    return '[components.c]\nfile = "c.csv"\n' + analysis("costing", body)


def off_the_curve(designer, design):
    findings = designer.checked(design)["findings"]
    return " ".join(it["text"] for it in findings if it["text"].startswith("Too "))


def test_a_card_cannot_drag_the_curve_toward_itself(designer):
    said = off_the_curve(designer, listed(designer, MARKET))
    assert said == "Too cheap for their stats: Smithy (by 9.52)."


def test_a_cheap_card_is_judged_by_its_share(designer):
    design = listed(designer, UNITS, 'drawbacks = ["To Hit", "Armour"]\n')
    assert "Goblin" in off_the_curve(designer, design)
    assert "More To Hit is a drawback, yet goes with a higher cost" in designer.findings(design)
    assert "Goblin" not in off_the_curve(designer, design + 'thresholds.share = "500%"')


def test_a_drawback_with_the_right_sign_is_let_be(designer):
    rows = [(name, 9 + hit - life, hit, life) for name, _, hit, life in FAIR]
    assert "wrong sign" not in designer.findings(cards(rows, 'drawbacks = ["life"]'))
    assert "wrong sign" in designer.findings(cards(rows))


@pytest.mark.parametrize("row", ["Draft,,6", "Draft,-,6", "Draft,X,6", "Draft,3,*", "Draft,3,1+*"])
def test_a_card_with_no_cost_or_no_number_is_left_out_and_listed(designer, row):
    rows = "".join(f"C{n},{n},{n}\n" for n in range(1, 7))
    design = listed(designer, f"Name,Cost,Attack\n{rows}{row}\n")
    asked = ("a.weight(stat='Attack')", "a.base", "a.overpriced(piece='Draft')")
    assert designer.exact(design, *asked) == ["1", "0", None]
    assert designer.findings(design).startswith("Left out of the curve: Draft (it")


def test_each_gap_is_that_of_a_fit_without_the_card(designer):
    rng = random.Random(2)
    rows = [(name, cost + rng.choice([0, 0.25, -0.25]), *stats) for name, cost, *stats in FAIR]
    found = designer.figures(cards(rows), *(f"a.off_by(piece='{row[0]}')" for row in rows))
    table = np.array([[1, hit, life, cost] for _, cost, hit, life in rows])
    for position, figure in enumerate(found):
        others = np.delete(table, position, axis=0)
        weights = np.linalg.lstsq(others[:, :3], others[:, 3])[0]
        assert figure["value"] == pytest.approx(table[position] @ [*-weights, 1], abs=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_planted_outliers_are_the_only_ones_found(designer, seed):
    rng = random.Random(seed)
    stats = [(rng.randint(1, 8), rng.randint(1, 8)) for _ in range(24)]
    rows = [
        (f"C{n}", round(0.6 * hit + 0.5 * life), hit, life) for n, (hit, life) in enumerate(stats)
    ]
    said = off_the_curve(designer, cards([*rows, ("Titan", 6, 20, 3), ("Dud", 7, 2, 2)]))
    assert ("Titan" in said, "Dud" in said, said.count("(by")) == (True, True, 2), said


def test_the_only_card_with_a_stat_is_not_called_fair(designer):
    design = cards([*((f"C{n}", n, n, 0) for n in range(1, 9)), ("Wall", 1, 0, 9)])
    assert "No other piece has stats that show a fair cost for Wall" in designer.findings(design)
    assert designer.figures(design, "a.off_by(piece='Wall')")[0]["value"] is None
