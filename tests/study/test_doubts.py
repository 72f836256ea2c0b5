"""Text that no piece has, and text that is used as a condition."""

import pytest

DECK = """
[params]
kinds = ["item", "lnad"]
worth = { item = 2, Land = 1, spare = 3 }
[components.deck]
pieces = [
  { name = "Key", type = "item", rank = 10, count = 4 },
  { name = "Other", type = "land", rank = 2, count = 56 },
]
"""
ODDS = DECK + '[analysis.q]\nkind = "odds"\nlet.hand = "deal(deck, 2)"\n'


def warned(designer, design):
    done = designer.run("eval", designer.write(design), "1")
    assert done.status == 0, done.err
    return done.err


@pytest.mark.parametrize(
    ("ask", "warning"),
    [
        ("'key' in hand", "no piece is `key`; did you mean `Key`?"),
        ("'Dragon' in hand", "no piece is `Dragon`; choose from `Key`, `Other`"),
        ("'land' in hand", "it is a `type`"),
        ("count(hand.type != 'Land')", "no piece has `Land` as its `type`"),
        ("count(hand.type == 'Key')", "no piece has `Key` as its `type`"),
        ("count(hand.type in kinds)", "no piece has `lnad`"),
        ("count(hand.rank == '10')", "write 10 without quotes"),
        ("sum(get(worth, hand.type, 0))", "no piece has `Land`"),
        ("nth(highest(hand.rank, 1), 1) if deal(deck).type == 'Item' else 0", "`Item`"),
        ("count(hand.type)", "any text counts as true"),
        ("deal(deck) == 'Key' or 'Other'", "`Other` is text, and any text counts as true"),
    ],
)
def test_eval_warns(designer, ask, warning):
    (line,) = warned(designer, ODDS + f'ask.a = "{ask}"').splitlines()
    assert "game.toml:13: analysis.q.ask.a: " in line
    assert warning in line


@pytest.mark.parametrize(
    "ask",
    ["'Key' in hand", "count(hand)", "count(hand.name)", "count(hand.type != 0)", "'a' == 'b'"],
)
def test_sound_text_is_let_be(designer, ask):
    assert warned(designer, ODDS + f'ask.a = "{ask}"') == ""


def test_eval_warns_of_its_own_expression(designer):
    done = designer.run("eval", designer.write(DECK), "count(deck == 'key')")
    assert done.err == "warning: `count(deck == 'key')`: no piece is `key`; did you mean `Key`?\n"


def test_text_is_followed_through_sweeps_and_state(designer):
    swept = ODDS + 'sweep.kind = ["item", "Land"]\nask.a = "count(hand.type == kind)"'
    assert "no piece has `Land`" in warned(designer, swept)
    process = (
        '[analysis.p]\nkind = "process"\nstart.last = "\'none\'"\nnext.last = "roll(deck).type"\n'
        "until = \"last == 'Item' or last == 'land' or last == 'none'\""
    )
    (line,) = warned(designer, DECK + process).splitlines()
    assert "analysis.p.until: no piece has `Item`" in line


def test_only_a_goal_that_reads_the_slip_is_in_doubt(designer):
    asks = {
        "slip": "count(hand.type == 'Land') >= 2",
        "gone": "'Dragon' in hand",
        "fine": "'Key' in hand",
    }
    design = ODDS + "".join(f'ask.{name} = "{ask}"\n' for name, ask in asks.items())
    design += "".join(f'[goal.{name}]\nvalue = "q.{name}"\nmax = "50%"\n' for name in asks)
    goals = [(goal["status"], goal["doubt"]) for goal in designer.checked(design)["goals"]]
    assert goals == [
        ("inconclusive", "no piece has `Land` as its `type`"),
        ("inconclusive", "no piece is `Dragon`"),
        ("met", None),
    ]
    done = designer.run("check")
    assert "1 of 3 goals met, 2 in doubt" in done.out
    assert "0% (but no piece is “Dragon”; choose from “Key”, “Other”)" in done.out
    assert "trials" not in done.err


def test_a_slip_in_a_param_or_a_filter_reaches_the_goal(designer):
    goal = '[goal.g]\nvalue = "lands"\nmax = 60\n'
    in_param = DECK.replace("[params]", "[params]\nlands = \"count(deck.type == 'Land')\"")
    in_where = DECK.replace("[params]", '[params]\nlands = "count(deck.name)"')
    for design in (in_param, in_where + "where = \"type != 'Item'\"\n"):
        assert designer.checked(design + goal)["goals"][0]["status"] == "inconclusive"


def test_a_variant_may_drop_a_piece_that_is_asked_about(designer):
    variant = '[variant.v]\ncomponents.deck.pieces = [{ name = "Other", count = 9 }]'
    designer.write(ODDS + "ask.a = \"'Key' in hand\"\n" + variant)
    assert designer.run("check").err == ""
