"""A piece that is out of line is named, mended, tuned and shown first in a diff."""

import html
import re

import pytest

from balancebook.study.run.runner import Task
from support.whole_games.designs import GAMES, game

pytestmark = pytest.mark.slow

# Each card is worth about a point for each coin.
SHEET = "Name,Count,Cost,Points\n" + "".join(
    f"{name},3,{cost},{cost}\n"
    for name, cost in zip(
        ["Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Oak", "Yew"],
        [1, 1, 2, 2, 3, 3, 4, 4],
        strict=True,
    )
)
BROKEN = SHEET.replace("Elm,3,2,2", "Elm,3,2,7")
ORCHARD = game(
    """repeat 3:
  each player:
    draw 3 from deck to row
    pick tree from row to orchard
    coins += roll(d6) - tree.cost
    move all from row to deck""",
    """table.deck = { holds = "trees", seen_by = "nobody" }
table.row = {}
player.orchard = {}
player.coins = 0
score = "coins + sum(orchard.points)"
bots = ["learner"]
method = "simulate"
training = 0.05
trials = 2000""",
    before='[components.trees]\nfile = "trees.csv"',
)
CLANS = game(
    "repeat 2:\n  each player:\n    choose dice from 1..2\n    gold += sum(roll(d6, dice)) + role.bonus",
    "roles = 'clans'\nplayer.gold = 0\nscore = 'gold'\nbots = ['best']",
    before="""[components.clans]
pieces = [{ name = "Ox", bonus = 1 }, { name = "Owl", bonus = 4 }, { name = "Elk", bonus = 1 }, { name = "Eel", bonus = 1 }]""",
)


def learning(name):
    design = (GAMES / f"learning/{name}.toml").read_text()
    return re.sub(r"(kind ?= ?\"game\")", r"\1\ntraining = 0.2", design)


def page_of(designer):
    designer.build()
    return html.unescape(designer.read("site/games/game.md"))


def test_a_broken_card_is_named_and_the_line_that_is_offered_mends_it(designer):
    designer.write(BROKEN, "designs/trees.csv")
    findings = designer.checked(ORCHARD)["findings"]
    assert findings[0]["text"].startswith("Elm is too strong. Taking it raises")
    assert str(findings).count("too strong") == 1
    page = page_of(designer)
    assert 'href="#g--pieces">See the evidence' in page
    (line,) = re.findall(r'set\."Elm" = \{.*?\}', page)
    # One point over the rest is worth about 7 in 100 games, so nothing short of level will do.
    assert line in ('set."Elm" = { cost = 7 }', 'set."Elm" = { points = 2 }')
    assert "too " not in designer.findings(ORCHARD.replace('"trees.csv"', f'"trees.csv"\n{line}'))


def test_the_diff_of_a_changed_card_leads_with_its_edge(designer):
    for folder, sheet in (("old", SHEET), ("new", BROKEN)):
        designer.write(sheet, f"{folder}/trees.csv")
        designer.write(ORCHARD, f"{folder}/game.toml")
    text = designer.run("diff", "old/game.toml", "new/game.toml").out
    titles, first, *_ = [it.split() for it in text.splitlines() if it.startswith("  ")]
    assert (titles[0], first[:2]) == ("Piece", ["Elm's", "edge"])
    (changed,) = designer.run("diff", "old/game.toml", "new/game.toml", "--format", "json").json[
        "games"
    ]
    assert changed["figures"][0]["name"] == changed["pieces"][0]["name"] == "g.edge(piece='Elm')"
    assert changed["pieces"][0]["change"] > 0.2


def test_tune_changes_one_number_of_the_piece_and_writes_it_to_the_sheet(designer):
    designer.write(BROKEN, "designs/trees.csv")
    goal = "[goal.level]\ntext = 'No tree is far ahead'\nvalue = 'g.edge'\nmax = '12%'\n"
    done = designer.run("tune", designer.write(ORCHARD + goal), "--write")
    assert done.status == 0, done.out + done.err
    assert designer.read("designs/trees.csv") in (
        SHEET.replace("Elm,3,2,2", it) for it in ("Elm,3,6,7", "Elm,3,2,3")
    )


def test_a_role_is_named_in_a_tier_list_and_mended_exactly(designer):
    assert designer.findings(CLANS).startswith("Owl is too strong")
    page = page_of(designer)
    assert re.search(r"\| S \|[^|]+\| Owl \|", page)
    assert "change its bonus from 4 to 1" in page
    assert "Owl finishes ahead of Ox" in page
    goal = "[goal.even]\ntext = 'Even'\nvalue = \"g.role_share(bot='best')\"\nmax = '70%'\n"
    (found,) = designer.run("tune", designer.write(CLANS + goal), "--json").json["solutions"]
    assert found["params"] == {"clans.Owl.bonus": 2}


def test_a_number_in_an_effect_is_mended_in_a_variant(designer):
    design = CLANS.replace(" + role.bonus", "\n    do role.gift")
    design = re.sub(r"bonus = \d", 'gift = "gold += 1"', design)
    variant = "[variant.rich]\ncomponents.clans.set.Owl = { gift = 'gold += 5' }\n"
    designer.write(design + variant)
    page = page_of(designer)
    assert "change the 5 in its gift to 1" in page
    assert 'components.clans.set."Owl" = { gift = "gold += 1" }' in page


def test_every_point_of_a_sweep_has_its_table(designer):
    designer.write(SHEET, "designs/trees.csv")
    design = ORCHARD.replace("training", "sweep.bonus = [0, 5]\ntraining")
    designer.write(design.replace("- tree.cost", "- tree.cost + bonus * (tree == 'Fir')"))
    page = page_of(designer)
    assert re.search(r"\{ #g--pieces \}\s+<p[^>]*>When bonus = 5: Fir is too strong", page)
    assert re.search(r"<summary>When bonus = 0</summary>\s+<p[^>]*>It cannot be told", page)


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("instant-win", ["Doomsday is too strong"], ["too weak"]),
        ("twins", ["Sword is too strong", "Axe is too strong"], []),
        ("deterrent", [], ["hardly matters", "too strong"]),
        ("counter", [], ["dud", "too strong", "too weak"]),
        ("combo", ["clearly beats the learner"], ["Study", "too strong"]),
    ],
)
def test_designs_on_which_findings_are_easily_wrong(designer, name, said, unsaid):
    findings = designer.findings(learning(name))
    assert [it for it in said + unsaid if it in findings] == said


def test_no_option_is_worth_less_than_nothing(designer):
    found = designer.figures(
        learning("counter"),
        *(f"counter.worth(choice='a', option='{it}')" for it in ("Farm", "Rush", "Wall")),
    )
    assert all(it["interval"][0] >= 0 for it in found)


def test_a_basic_action_is_never_too_strong(designer):
    rules = """repeat 6:
  each player:
    choose act:
      "Build" if wood >= 2 and stone >= 1: wood -= 2; stone -= 1; gold += roll(d6) + 9
      "Chop": wood += 1
      "Dig": stone += 1
      "Beg": gold += 1"""
    keys = "player = { wood = 0, stone = 0, gold = 0 }\nscore = 'gold'\nbots = ['learner']\ntraining = 0.1"
    design = game(rules, keys)
    assert designer.figures(design, "g.edge(piece='Build')")[0]["value"] > 0.1
    assert "too strong" not in designer.findings(design)


@pytest.mark.parametrize("name", ["edge", "best_reply"])
def test_an_ask_keeps_a_name_that_a_newer_figure_has(designer, name):
    design = game("gold = roll(d6)", f"table.gold = 0\nask.{name} = 'gold > 4'")
    assert designer.exact(design, f"g.{name}(bot='random')") == ["1/3"]
    assert designer.checked(design)["ok"]


def test_a_mend_is_tried_on_the_learners_that_showed_the_fault(designer, monkeypatch):
    """Those of the design have never met a variant's broken card, and may not find it in a short trial."""
    starts = []
    report = Task.report

    def noted(task, context):
        if task.request.standings:
            starts.append(
                [
                    it.program.traits.amounts[it.program.labels.index("Elm")]["points"]
                    for it in task.origins
                ]
            )
        return report(task, context)

    monkeypatch.setattr(Task, "report", noted)
    designer.write(SHEET, "designs/trees.csv")
    designer.write(ORCHARD + "\n[variant.tall]\ncomponents.trees.set.Elm.points = 7\n")
    designer.build("--jobs=1")
    assert set(map(tuple, starts)) == {(7, 2)}
    assert "To bring Elm into line" in designer.read("site/games/game.md")
