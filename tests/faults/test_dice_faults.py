"""Dice and cards: designs that once gave wrong answers."""

import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from balancebook.engines.markov.residual import Residual

DESIGNS = Path(__file__).parent / "dice"
BOTH = pytest.mark.parametrize("method", ["exact", "simulate"])


def design(stem, method):
    text = (DESIGNS / f"{stem}.toml").read_text(encoding="utf-8")
    return text.replace("\nkind", f'\nmethod = "{method}"\nkind')


def assert_right(designer, text, truths):
    for found, truth in zip(designer.figures(text, *truths), truths.values(), strict=True):
        if found["interval"]:
            low, high = found["interval"]
            assert low <= truth <= high < low + 0.05
        else:
            assert Fraction(found["exact"]) == truth


@BOTH
def test_a_kept_card_is_not_dealt_again(designer, method):
    text = design("deal-again", method)
    assert_right(designer, text, {"q.dup": 0, "q.same": Fraction(1, 3)})
    done = designer.run("check")
    assert (done.status, done.err) == (1, "")


@BOTH
def test_a_hand_is_dealt_from_twice(designer, method):
    text = design("deal-again", method).partition("let.back")[0]
    text += """let.first = "deal(hand)"
    ask.twice = "first == deal(without(hand, first))"
    ask.apart = "deal(roll(d6, 1)) == deal(roll(d6, 1))"
    """
    assert_right(designer, text, {"q.twice": 0, "q.apart": Fraction(1, 6)})
    assert designer.run("check").err == ""


@BOTH
def test_without_a_condition(designer, method):
    text = design("without-condition", method) + 'ask.inline = "sum(without(dice, dice <= 2))"'
    assert_right(designer, text, {"q.letw": 9, "q.letn": 2, "q.leto": 1, "q.inline": 9})


def test_without_a_condition_in_a_game(designer):
    text = """
[analysis.g]
kind = "game"
players = 1
bots = ["random"]
table.left = 0
ask.a = "left"
rules = '''
dice = roll(d6, 3)
left = sum(without(dice, dice <= 2))
'''
"""
    assert designer.exact(text, "g.a(bot='random')") == ["9"]
    # A game's scratch name does not remember which pool it came from.
    named = text.replace(
        "left = sum(without(dice, dice <= 2))", "low = dice <= 2\nleft = sum(without(dice, low))"
    )
    assert "is about another pool" in designer.errors(named)[0]


def test_without_a_condition_in_params_and_goals(designer):
    text = """
    [params]
    cheap = "deck.value <= 2"
    dear = "sum(without(deck, cheap))"
    [components.deck]
    pieces = [{ value = 0, land = "yes" }, { value = 1, land = "no" }, { value = 2, land = "no" }, { value = 7, land = "yes" }]
    """
    asked = ["dear", "sum(without(deck, deck > 1))", "sum(without(deck, deck.land))"]
    assert designer.exact(text, *asked) == ["7", "1", "3"]


@BOTH
def test_dice_in_cells(designer, method):
    (designer.root / "designs").mkdir(exist_ok=True)
    shutil.copy(DESIGNS / "dice-cells.csv", designer.root / "designs")
    text = design("dice-cells", method) + (
        """ask.flail = "sum(roll(piece(weapons, 'Flail').d, roll(piece(weapons, 'Flail').a))) / 4"
        ask.pike = "roll(piece(weapons, 'Pike').d)"
        ask.one_of_them = "roll(weapons.s)"
        """
    )
    truths = {"q.damage": "27/10", "q.flail": "7/2", "q.pike": "2", "q.one_of_them": "29/5"}
    assert_right(designer, text, {name: Fraction(it) for name, it in truths.items()})


def test_a_column_with_nothing_but_dice(designer):
    text = """
    [components.arms]
    pieces = [{ name = "Axe", hit = "d6" }, { name = "Bow", hit = "2d3+1" }]
    [analysis.q]
    kind = "odds"
    let.arm = "deal(arms)"
    ask = { rolled = "roll(arm.hit)", picked = "roll(arms.hit)", best = "roll(reroll(arm.hit, [1]))" }
    """
    asked = ["q.rolled", "q.picked(outcome='d6')", "q.best"]
    assert designer.exact(text, *asked) == ["17/4", "1/2", "107/24"]
    assert "roll it, as in" in designer.errors(text.replace("roll(arm.hit)", "arm.hit + 1"))[0]


def test_a_column_of_sides_is_pointed_out(designer):
    text = """
    [components.heroes]
    pieces = [{ hit_die = 6 }, { hit_die = 8 }]
    [analysis.q]
    kind = "odds"
    ask.hp = "roll(deal(heroes).hit_die)"
    [goal.g]
    value = "q.hp"
    min = 5
    """
    (goal,) = designer.checked(text)["goals"]
    assert goal["status"] == "inconclusive"
    assert "roll(d(card.hit_die))" in goal["settled_by"]


def test_a_long_wait_needs_no_long_double(designer, monkeypatch):
    monkeypatch.setattr(np, "longdouble", np.float64)
    steps, zero = designer.figures(design("long-wait", "exact"), "streak.steps", "streak.zero")
    assert steps["value"] == pytest.approx(sum(6**n for n in range(1, 10)), rel=1e-13)
    assert zero["value"] == pytest.approx(0.05, rel=1e-5)


def test_a_residual_is_finer_than_a_float():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(8, 8)) * 10.0 ** rng.integers(-3, 9, (8, 8))
    solution, remainder = rng.normal(size=8), rng.normal(size=8) * 1e-17
    right = matrix @ solution
    exact = np.vectorize(Fraction, [object])
    truth = exact(right) - exact(matrix) @ (exact(solution) + exact(remainder))
    found = Residual(sparse.csr_array(matrix), right).of(solution, remainder)
    assert found == pytest.approx(truth.astype(float), rel=1e-9, abs=0)
