"""Curly and straight apostrophes are one name, as are plain and non-breaking spaces."""

import shutil
from fractions import Fraction
from pathlib import Path

import pytest

DESIGNS = Path(__file__).parent / "spelling"
STRAIGHT, TYPESET = "King's Men", "King\u2019s\u00a0Men"
EITHER_WAY = pytest.mark.parametrize(("name", "typed"), [(STRAIGHT, TYPESET), (TYPESET, STRAIGHT)])

CARDS = """
[params]
worth = { "TYPED" = 5, B = 1 }
listed = ["TYPED", "NAME"]
[components.cards]
pieces = [{ name = "NAME", value = 3, side = "NAME" }, { name = "B", value = 1, side = "TYPED", count = 3 }]
"""


def spelled(text, name, typed):
    return text.replace("NAME", name).replace("TYPED", typed)


def test_an_effect_names_a_card(designer):
    done = designer.run(
        "eval",
        shutil.copytree(DESIGNS, "copy") + "/apostrophe.toml",
        "g.score(bot='random', seat=1)",
    )
    assert (done.out, done.err) == ("g.score(bot='random', seat=1) = 111 (exact)\n", "")


@EITHER_WAY
@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_in_expressions(designer, name, typed, method):
    asks = {
        "deal(cards) == “TYPED”": "1/4",
        "deal(cards) != “TYPED”": "3/4",
        "“TYPED” in deal(cards, 2)": "1/2",
        "deal(cards).side == “TYPED”": "1",
        "piece(cards, “TYPED”).value + 0 * roll(d2)": "3",
        "get(worth, deal(cards).name)": "2",
        "size(without(deal(cards, 2), “TYPED”))": "3/2",
        "distinct(deal(cards, 4).side)": "1",
        "largest_set(roll(listed, 3))": "3",
    }
    for ask, truth in asks.items():
        design = f'{CARDS}[analysis.q]\nkind = "odds"\nmethod = "{method}"\nask.a = "{ask}"'
        done = designer.run("eval", designer.write(spelled(design, name, typed)), "q.a", "--json")
        assert done.err == ""
        assert done.json[0]["value"] == pytest.approx(Fraction(truth), abs=0.02), ask


@EITHER_WAY
def test_in_a_game_and_its_figures(designer, name, typed):
    game = """
set."TYPED".value = 7
[analysis.g]
kind = "game"
players = 1
bots = ["royal"]
strategy.royal.card = ["TYPED"]
player = { hand = { holds = "cards" }, kept = {}, other = {}, pts = 0 }
score = "pts"
rules = '''
each player:
  choose card from hand
  pts += card.value + 10 * (card == “TYPED”) + 100 * (card.side == piece(cards, 'B').side)
  move “TYPED” from hand to kept
  pts += 1000 * size(kept)
'''
"""
    picked = "g.picked(bot='royal', choice='card', option=\"TYPED\")"
    asked = ["g.score(bot='royal', seat=1)", spelled(picked, name, typed)]
    done = designer.run(
        "eval", designer.write(spelled(CARDS + game, name, typed)), *asked, "--json"
    )
    assert done.err == ""
    assert [it["exact"] for it in done.json] == ["1117", "1"]


@EITHER_WAY
def test_a_page_keeps_the_piece_s_own_spelling(designer, name, typed):
    swept = '[analysis.q]\nkind = "odds"\nsweep.card = "cards"\nask.a = "card.value"\n'
    goals = '[goal.one]\nvalue = "q.a(card=“TYPED”)"\nmin = 3\n[goal.all]\nvalue = "q.a"\nmax = 3'
    one, every = designer.checked(spelled(CARDS + swept + goals, name, typed))["goals"]
    assert (one["status"], every["at"]) == ("met", {"card": name})


def test_an_apostrophe_does_not_close_curly_quotes(designer):
    design = spelled(CARDS, STRAIGHT, STRAIGHT).replace('", "King\'s Men', "")
    assert designer.exact(design, "count(cards == \u2018King\u2019s Men\u2019)") == ["1"]
