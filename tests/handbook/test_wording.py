"""What the pages say."""

import html
import json
import re
from fractions import Fraction

import pytest

from balancebook.core import words
from balancebook.core.value import Value
from support.builders import example
from support.samples import BLAGGARDS

DICE = """
[params]
dice = 2
[labels]
dice = { label = "the pool", unit = "die" }
total = { label = "damage", unit = "wound" }
[analysis.roll]
kind = "odds"
ask.total = "sum(roll(d6, dice))"
ask.six = "6 in roll(d6, dice)"
labels.six = "a six"
"""
COIN = """[analysis.a]\nkind = "odds"\nask.won = "roll(d2) == 1"
[playtest.club]\nfile = "log.csv"\nfigure = "a.won"\noutcome = "winner == 'Pirates'"\n"""


def text_of(designer, page="games/game"):
    markdown = re.sub(r"(?s)<script.*?</script>", "", designer.read(f"site/{page}.md"))
    return html.unescape(re.sub(r"<[^>]+>", "", markdown))


def built(designer, design, page="games/game"):
    designer.write(design)
    designer.build()
    return text_of(designer, page)


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("", "The damage averages 7 wounds, and at least 9 times in 10 is from 3 to 11. The chance of a six is 30.6%"),
        ('headline = "six"', "¶The chance of a six is 30.6%.\n"),
        ('answer = "A *six* in {{ roll.six }}."', "¶A *six* in 30.6%.\n"),
        ('sweep.dice = "1..3"\nheadline = "six"', "As the pool goes from 1 to 3, the chance of a six rises from 16.7% to 42.1%."),
        ('sweep.dice = "1..2"', "When the pool is 2 dice"),
    ],
    ids=range(5),
)  # fmt: skip
def test_labels_headlines_and_answers(designer, more, said):
    assert said in built(designer, DICE + more).replace("}\n\n", "¶")


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ('headline = "sx"', "did you mean `six`?"),
        ('headline = "six * 2"', "write an `answer`"),
        ('answer = "{{ roll.sx }}"', "did you mean `six`?"),
        ("labels.total = { unt = 'x' }", "did you mean `unit`?"),
        ("labels.totl = 'x'", "did you mean `total`?"),
    ],
)
def test_their_mistakes_are_placed(designer, more, said):
    designer.write(DICE + more)
    assert re.search(rf"game.toml:12: .*{re.escape(said)}", designer.run("check").err)


def test_a_length_that_never_varies_is_said_once(designer):
    design = '[analysis.a]\nkind = "process"\nmethod = "simulate"\ntrials = 500\nstart.x = 0\nnext.x = "x + 1"\nuntil = "x == 8"'
    said = built(designer, design)
    assert "It always took 8 steps, in 500 tries." in said
    assert "Look-up table" not in said


def test_a_tie_for_highest_is_said(designer):
    design = '[analysis.a]\nkind = "odds"\nsweep.n = "5..9"\nask.it = "abs(sum(roll(d6, 2)) - n) == 0 and n != 7"'
    assert "highest when n = 6 or 8, at 13.9%" in built(designer, design)


def test_a_ratio_of_estimates_from_the_same_rolls_is_tight(designer):
    design = '[analysis.a]\nkind = "odds"\nmethod = "simulate"\nlet.d = "roll(d100)"\nask = { wide = "d <= 50", narrow = "d <= 49" }'
    (ratio,) = designer.figures(design, "a.narrow / a.wide")
    assert 0.977 < ratio["interval"][0] <= 0.98 <= ratio["interval"][1] < 0.983


def test_a_look_up_table_has_every_length(designer):
    built(designer, example("race"))
    tables = (it.read_text(encoding="utf-8-sig") for it in (designer.root / "site").rglob("*.csv"))
    (rows,) = [it.splitlines()[1:] for it in tables if "At least" in it]
    assert [int(it.partition(",")[0]) for it in rows[:150]] == list(range(7, 157))
    assert "| 100 |" in text_of(designer)


def test_matrix_advice_agrees_with_the_findings(designer):
    said = built(designer, example("matrices"))
    assert "Left: swerve (75.0%) and hold (25.0%); Right: swerve (75.0%) and hold (25.0%)." in said
    assert "Left: always down; Right: always near." in said


def test_a_fair_table_says_what_it_would_break(designer):
    said = built(designer, example("food-gold-meeples"))
    assert "nobody would play A. It would break the goal “Every card is worth playing”." in said
    assert "| meeple; gold + 2 × food |" in said
    # A cell that a fair table leaves alone keeps its pieces.
    assert "| 4 (as it is: meeple; food) |" in said
    assert "5 (1 meeple against nothing)" in said


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("Pirate\nNavy\n", "No row of the log matches “Pirates”"),
        ("P\nN\nn\n", "The log has “P”."),
        ("Corsairs\n" * 12, "No row of the log matches “Pirates”"),
        ("Pirates\n" + "Pirate\n" * 12, "“Pirate”, which does not match “Pirates”"),
        ("?\n?\n", "Every row of the log is left out: each needs something under “Winner”."),
        ("Navy\nNavy\n", "Over 2 plays it came to 0%"),
    ],
    ids=range(6),
)
def test_a_log_that_does_not_match_never_blames_the_model(designer, rows, said):
    designer.write(
        "Game,Winner\n" + "".join(f"{n},{it}\n" for n, it in enumerate(rows.split())),
        "designs/log.csv",
    )
    (log,) = designer.checked(COIN)["playtests"]
    assert said in log["text"]
    assert "model lacks" not in log["text"]


def test_the_sheet_has_its_version_and_the_logs_words(designer):
    designer.write("Date,Winner,Fun\nMay,Navy,3\nMay,pirates,4\n", "designs/log.csv")
    said = built(designer, COIN, "playtester-sheets/game")
    assert "DateWinnerPirates or something elseversiondraft" in said
    designer.commit()
    assert designer.run("publish", "1.4").status == 0
    assert "Playtester sheet, version 1.4" in html.unescape(
        designer.git("show", "gh-pages:1.4/playtester-sheets/game/index.html")
    )


def test_a_blank_log_can_be_filled_in_and_read(designer):
    assert "winnerPirates or Blaggards" in built(designer, BLAGGARDS, "playtester-sheets/game")
    (blank,) = (designer.root / "site").rglob("blank-log*.csv")
    designer.write(blank.read_text(encoding="utf-8-sig") + "May,3,Pirates\n", "designs/log.csv")
    playtest = """[playtest.club]\nfile = "log.csv"\nfigure = "chests.win(side='Pirates')"
outcome = "winner == 'Pirates'"\naxes.taken = "opened"\n"""
    assert designer.checked(f"{BLAGGARDS}\n{playtest}")["playtests"][0]["plays"] == 1


@pytest.mark.slow
def test_what_changed_leads_with_the_verdict_in_the_games_words(designer):
    designer.write(BLAGGARDS)
    designer.write(DICE, "designs/quiet.toml")
    designer.commit()
    assert designer.run("publish", "1.0").status == 0
    said = built(designer, BLAGGARDS.replace("tens = 2\n", "tens = 1\n"), "changes")
    in_order = [
        "1 goal is now missed, in Blaggards.",
        "“With three chests open, the Pirates are slight favourites” is now missed.",
        "Ten-doubloon tokens: 2 → 1",
        "It was 52.0% and is now 50.8%. Goal: 51% to 55%.",
        "The other goals and figures",
        "1 game with no clear change",
    ]
    assert sorted(in_order, key=said.index) == in_order
    home = text_of(designer, "index")
    assert (
        home.index("What needs attention?")
        < home.index("50.8%")
        < home.index("What changed since 1.0?")
    )


def test_odds_and_estimates_at_the_edges():
    assert words.odds(Value.of(Fraction(4, 9))) == "4 in 9"
    assert words.amount(8.33e-17) == "0"
    assert (
        words.rough(Value(-1e-9, "simulated", (-0.01, 0.01)), "chance gap") == "0 percentage points"
    )
    assert words.margin_of(Value(0.0, "simulated", (0.0, 0.64), 900), "chance") == "0% to 64.0%"


def test_the_lead_picture_is_of_the_figure_that_the_answer_reads(designer):
    built(designer, DICE + 'answer = "A six comes in {{ roll.six }}."')
    lead = designer.read("site/games/game.md").split("A six comes in")[1].split("</script>")[0]
    assert "30.6%" in lead.partition("<script")[2]


def test_two_goals_on_one_figure_make_one_band(designer):
    goals = '[goal.a]\nvalue = "roll.six"\nmin = "35%"\n[goal.b]\nvalue = "roll.six"\nmax = "60%"'
    built(designer, DICE + goals)
    (bands,) = re.findall(r'"bands":\s*(\[\{.*?\])', designer.read("site/games/game.md"))
    assert [(it["low"], it["high"]) for it in json.loads(bands)] == [(0.35, 0.6)]
