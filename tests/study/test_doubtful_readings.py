"""A doubtful reading reaches the goals that rest on it, and no others."""

import json
from dataclasses import replace

import pytest

from balancebook import kinds
from balancebook.core.errors import Problem
from balancebook.study.load.components.definition import Component

CARDS = (
    """
[params]
dear = "count(cards.cost >= 2)"
bonus = 1
[components.cards]
pieces = [
  { name = "A", cost = 1, power = 3, text = "pts += sum(cards.cost)" },
  { name = "B", cost = 2, power = 5, text = "pts += 1" },
]
[components.strong]
values = [1, "dear"]
[analysis.q]
kind = "odds"
let.card = "deal(cards)"
let.price = "card.cost"
ask.price_paid = "price"
ask.power = "card.power"
[analysis.later]
kind = "odds"
ask.of_price = "q.price_paid + roll(d6)"
[analysis.other]
kind = "odds"
ask.of_power = "q.power + roll(d6)"
[analysis.swept]
kind = "odds"
sweep.card = "cards"
ask.price = "card.cost + roll(d6)"
[analysis.g]
kind = "game"
players = 1
bots = ["random"]
player.pts = 0
score = "pts"
rules = """
    + '"""'
    + """
each player:
  for card in cards: do card.text
"""
    + '"""'
)
ON_COST = ["dear", "sum(strong)", "q.price_paid", "later.of_price", "swept.price", "g.score"]
ON_POWER = ["q.power", "other.of_power", "sum(cards.power)"]
GUESS = Problem("this may be misread", "say which")


def goals(values):
    return "".join(f'\n[goal.g{n}]\nvalue = "{it}"\nmax = 99' for n, it in enumerate(values))


def in_doubt(checked):
    assert {it["status"] for it in checked["goals"]} <= {"met", "inconclusive"}
    return [it["expression"] for it in checked["goals"] if it["status"] == "inconclusive"]


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    """These tests give one design different warnings."""
    monkeypatch.setenv("BALANCEBOOK_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def doubt_cards(monkeypatch):
    def mark(warning):
        monkeypatch.setattr(Component, "warnings", lambda it: [warning] * (it.name == "cards"))

    return mark


@pytest.mark.parametrize(
    ("warning", "expected"),
    [
        (GUESS, []),
        (GUESS.doubtful(), [*ON_COST, *ON_POWER]),
        (GUESS.doubtful("cost"), ON_COST),
        (GUESS.doubtful("power"), ON_POWER),
    ],
)
def test_a_doubt_about_a_component(designer, doubt_cards, warning, expected):
    doubt_cards(warning)
    variant = "\n[variant.v]\nparams.bonus = 2"
    checked = designer.checked(CARDS + goals([*ON_COST, *ON_POWER, "bonus"]) + variant)
    assert in_doubt(checked) == in_doubt(checked["variants"][0]) == expected


def test_a_doubt_from_a_run(designer, monkeypatch):
    odds = kinds.find("odds")

    def analyse(spec, context):
        warnings = (GUESS.doubtful("price_paid"),) if context.analysis_id == "q" else ()
        return replace(odds.analyse(spec, context), warnings=warnings)

    find = kinds.find
    doubting = replace(odds, analyse=analyse)
    monkeypatch.setattr(kinds, "find", lambda name: doubting if name == "odds" else find(name))
    designer.write(CARDS + goals([*ON_COST, *ON_POWER]))
    done = designer.run("check", "--json", "--jobs", "1")
    assert in_doubt(json.loads(done.out)["games"][0]) == ["q.price_paid", "later.of_price"]
    assert "analysis.q: this may be misread; say which" in done.err


def test_a_miss_stands(designer, doubt_cards):
    doubt_cards(GUESS.doubtful())
    designer.write(CARDS + '\n[goal.g]\nvalue = "q.power"\nmax = 1')
    done = designer.run("check")
    assert done.status == 1
    assert "(but this may be misread; say which)" in done.out


def test_tune_meets_no_goal_that_is_in_doubt(designer, doubt_cards):
    doubt_cards(GUESS.doubtful("cost"))
    file = designer.write(CARDS + goals(["dear + bonus"]) + '\n[tune]\nvary.bonus = "1..2"')
    done = designer.run("tune", file, "--jobs", "1")
    assert done.status == 1
    assert "`g0` cannot be met while it is in doubt: this may be misread; say which" in done.out


DIE = '[analysis.q]\nkind = "odds"\nask.hit = "roll(d6) > 2"\n'


@pytest.mark.parametrize(
    ("design", "doubt"),
    [
        (DIE + '[goal.g]\nvalue = "q.hit"\nmax = 5', "a chance is never above 1"),
        (
            DIE + 'sweep.dice = "1..3"\n[goal.g]\nvalue = "q.hit"\nrising = "dice"',
            "nothing uses this name, so it changes nothing",
        ),
        (
            '[params]\nn = 1\ntwice = "2 * n"\n' + DIE + 'let.n = "roll(d6)"\nask.a = "twice + n"\n'
            '[goal.g]\nvalue = "q.a"\nmax = 6',
            "`twice` reads the param `n`, and does not change when this `n` does",
        ),
    ],
)
def test_warnings_that_could_change_a_verdict(designer, design, doubt):
    (goal,) = designer.checked(design)["goals"]
    assert (goal["status"], goal["doubt"]) == ("inconclusive", doubt)
    assert goal["settled_by"]


def test_a_piece_that_a_filter_leaves_out_is_no_mistake(designer):
    design = """
[components.deck]
pieces = [{ name = "Key", set = 1 }, { name = "Curse", set = 2 }]
where = "set == 1"
[analysis.q]
kind = "odds"
ask.cursed = "deal(deck) == 'Curse'"
"""
    assert in_doubt(designer.checked(design + goals(["q.cursed"]).replace("99", "0"))) == []


@pytest.mark.parametrize(("last", "status"), [("", "inconclusive"), (", power = 0", "met")])
def test_a_cost_curve_through_a_piece_with_no_stats(designer, last, status):
    rows = "".join(f"{{ cost = {n}, power = {n} }}, " for n in range(1, 6))
    design = f"""
[components.cards]
pieces = [{rows}{{ name = "Spell", cost = 0{last} }}]
[analysis.c]
kind = "costing"
from = "cards"
cost = "cost"
stats = ["power"]
"""
    found = designer.checked(design + goals(["c.weight", "c.weight + 100"]))["goals"]
    assert [it["status"] for it in found] == [status, "missed"]
