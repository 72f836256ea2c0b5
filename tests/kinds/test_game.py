"""A whole game's figures, findings and page, and how it serves the other commands."""

import re
import shutil
import tomllib
from fractions import Fraction

import pytest

from support.intervals import is_near
from support.whole_games.designs import GAMES, example, game, without_learning

ANSWERS = tomllib.loads((GAMES / "answers.toml").read_text(encoding="utf-8"))
BOARD_ANSWERS = tomllib.loads((GAMES / "boards/answers.toml").read_text(encoding="utf-8"))
RACE = game(
    'take turns:\n  choose pace:\n    "Walk": square += 1\n    "Run": square += roll(d(sides)) - 1\n  if square >= goal: win',
    "player.square = 0\nscore = 'square'\nstrategy.walker.pace = ['Walk']\nbots = ['random', 'walker', 'best']",
    before="[params]\ngoal = 4\nsides = 4",
)
FAIR = "[goal.fair]\nvalue = \"g.win(bot='best', seat=1)\"\nmax = '62%'\n"


def is_right(got, wanted):
    if isinstance(wanted, float):
        return got["method"] != "simulated" and got["value"] == pytest.approx(wanted, abs=1e-9)
    form, _, number = wanted.partition(" ")
    if form in (">=", "<="):
        return got["value"] >= float(number) if form == ">=" else got["value"] <= float(number)
    if form != "about":
        return Fraction(got["exact"]) == Fraction(wanted)
    scale = max(1, abs(float(number)))
    # The right answers are rounded.
    if abs(got["value"] - float(number)) <= scale / 1000:
        return True
    return bool(got["interval"]) and is_near(got, float(number), scale / 10)


def check_answers(designer, name, design):
    variant = name.partition(":")[2]
    found = designer.figures(design, *ANSWERS[name], *(["--variant", variant] if variant else []))
    assert [it for it in found if not is_right(it, ANSWERS[name][it["expression"]])] == []


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(it, marks=[pytest.mark.slow] if it in ("pig", "hog", "thirteen-boxes") else [])
        for it in ANSWERS
        if not it.startswith(("deck-builder", "draft"))
    ],
)
def test_right_answers(designer, name):
    design, asked = example(name.partition(":")[0]), "".join(ANSWERS[name])
    if "search" not in asked:
        design = without_learning(design)
    quicker = "trials = 400\nsearch_budget = 200\nplayers ="
    check_answers(designer, name, design.replace("players =", quicker))


@pytest.mark.parametrize("name", BOARD_ANSWERS)
def test_right_answers_with_boards_and_marks(designer, monkeypatch, name):
    shutil.copytree(GAMES / "boards", designer.root / "designs")
    monkeypatch.setitem(ANSWERS, name, BOARD_ANSWERS[name])
    design = example(f"boards/{name.partition(':')[0]}")
    if "bots" not in design:
        design = design.replace("players =", 'bots = ["random", "best"]\nplayers =')
    check_answers(designer, name, design)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "expression"),
    [(name, it) for name in ("draft", "draft:taster") for it in ANSWERS[name]],
)
def test_the_drafts_answers(designer, monkeypatch, name, expression):
    """Each at its own player count alone, which saves training for the rest."""
    monkeypatch.setitem(ANSWERS, name, {expression: ANSWERS[name][expression]})
    design = (
        example("draft")
        .replace('"2..5"', f"[{re.search(r'seats=(.)', expression)[1]}]")
        .replace(', "search"', "")
        .replace("bots =", "training = 0.05\nbots =")
    )
    check_answers(designer, name, design if "learner" in expression else without_learning(design))


@pytest.mark.slow
def test_the_deck_builders_answers_and_the_diff_of_a_stronger_woodcutter(designer):
    design = example("deck-builder").replace(', "search"', "").replace('"random", ', "")
    shutil.copytree(GAMES, designer.root / "designs")
    shutil.copytree(GAMES, designer.root / "edited")
    designer.write(
        designer.read("designs/kingdom.csv").replace(
            "3,0,0,buys += 1; coins += 2", "3,0,0,buys += 1; coins += 5"
        ),
        "edited/kingdom.csv",
    )
    files = [
        designer.write(design.split("[variant")[0], f"{it}/game.toml")
        for it in ("designs", "edited")
    ]
    (changed,) = designer.run("diff", *files, "--format", "json").json["games"]
    assert changed["pieces"][0]["piece"] == "Woodcutter"
    assert changed["new_findings"][0].startswith("Woodcutter is too strong")
    assert str(changed).count("too strong") == 1
    check_answers(designer, "deck-builder", design)
    check_answers(designer, "deck-builder:broken", design)


def test_a_draft_takes_each_different_card_equally_often(designer):
    """Taking each card equally often would give 2/3."""
    design = game(
        "together:\n  pick dish from hand to plate",
        "player = { hand = { holds = [1, 1, 2] }, plate = {} }\nask.one = 'sum(seat(1).plate) == 1'",
    )
    assert designer.exact(design, "g.one(bot='random')") == ["1/2"]


def test_shared_first_places_teams_and_tie_breakers(designer):
    rules = "each player: gold = [5, 5, 2, 1][me]"
    asked = (
        "g.win(bot='random', seat=2)",
        "g.draw(bot='random')",
        "g.share(bot='random', seat=4)",
        "g.lead(bot='random', seat=3)",
        "g.margin(bot='random')",
    )
    for keys, expected in (
        ("score = 'gold'", ["0", "1", "0", "-3", "0"]),
        ("score = ['gold', 'me']", ["1", "0", "0", "-3", "0"]),
        ("score = 'gold'\nteam = 'me % 2'", ["0", "1", "1/2", "0", "0"]),
        ("score = 'gold'\nteam = 'me > 2'", ["1", "0", "0", "-3", "3"]),
    ):
        assert designer.exact(game(rules, f"player.gold = 0\n{keys}", 4), *asked) == expected


def test_picked_counts_only_the_times_on_offer(designer):
    rules = "each player:\n  most = roll(d3)\n  choose n from 1..most"
    asked = (f"g.picked(bot='random', choice='n', option={n})" for n in (1, 2, 3))
    assert designer.exact(game(rules, players=1), *asked) == ["11/18", "5/12", "1/3"]


def test_a_comeback_is_a_win_after_trailing_at_halfway(designer):
    rules = "repeat 2:\n  together:\n    choose x from [0]\n    if me == 1: gold += roll(d2) * 3 * (1 + late) - 4 - 4 * late\n  late = 1"
    # The first round gives -1 or 2, and the second -2 or 4, so the second round decides all but one case.
    (found,) = designer.figures(
        game(rules, "player.gold = 0\ntable.late = 0\nscore = 'gold'"), "g.comeback(bot='random')"
    )
    assert found["value"] == pytest.approx(1 / 3, abs=0.03)


def test_a_capped_game_has_no_winner_and_is_a_finding(designer):
    design = game(
        "take turns:\n  choose x from 1..2\n  gold += x",
        "player.gold = 0\nscore = 'gold'\nmove_cap = 7\nmethod = 'simulate'\nbots = ['random']\ntrials = 50",
    )
    found = designer.figures(
        design,
        "g.capped(bot='random')",
        "g.share(bot='random', seat=1)",
        "g.game_length(bot='random')",
    )
    assert [it["value"] for it in found] == [1, 0, 8]
    assert "are stopped at the move cap" in designer.findings(design)


@pytest.mark.parametrize("method", ["auto", "simulate"])
def test_what_no_play_reaches_is_a_finding(designer, method):
    rules = """each player:
  gold = roll(d6)
  choose deed:
    "Rest":
    "Feast" if gold > {feast}:
      gold -= 1
      gold -= 1
  may pick item from shop to bag where item.cost <= gold"""
    before = "[components.goods]\npieces = [{{ name = 'Hat', cost = 1, count = 2 }}, {{ name = 'Crown', cost = {crown} }}]"
    keys = f"player = {{ gold = 0, bag = {{}} }}\ntable.shop.holds = 'goods'\nbots = ['random']\nmethod = '{method}'"
    found = designer.findings(game(rules.format(feast=6), keys, before=before.format(crown=7)))
    assert "““Feast” if gold > 6”, under “choose deed”" in found.replace('"Feast"', "“Feast”")
    assert "gold -= 1" not in found
    assert "Crown is never on offer at “Take a piece”" in found
    repaired = designer.findings(game(rules.format(feast=5), keys, before=before.format(crown=6)))
    assert "reach" not in repaired
    assert "never on offer" not in repaired


def test_a_slip_in_a_pieces_name_puts_the_goal_in_doubt(designer):
    design = game(
        "each player:\n  if 'Crwon' in shop: win", "table.shop.holds = ['Crown']\nbots = ['random']"
    )
    designer.write(design + "[goal.fair]\nvalue = \"g.win(bot='random', seat=1)\"\nmax = '60%'")
    done = designer.run("check")
    assert (
        "game.toml:9: analysis.g.rules: in `if 'Crwon' in shop`, nothing here is ever `Crwon`; did you mean `Crown`?"
        in done.err
    )
    assert "in doubt" in done.out


def test_a_strategys_mistake_counts_only_where_it_chooses(designer):
    rules = "each player:\n  choose a from 0..1\n  choose b from 1..2\n  gold = a + b"
    keys = "player.gold = 0\nscore = 'gold'\nstrategy.s = {{ a = ['{}'], b = 'b / a' }}"
    assert designer.exact(game(rules, keys.format(1), 1), "g.score(bot='s', seat=1)") == ["3"]
    (error,) = designer.errors(game(rules, keys.format(0), 1))
    assert "strategy.s.b: in `b / a`, division by zero" in error
    assert "Player 1 chooses 0 (a)." in error


def test_the_cache_sees_a_param_that_only_the_rules_read(designer):
    asked = "g.game_length(bot='walker')"
    assert designer.exact(RACE, asked) != designer.exact(RACE, asked, "--set", "goal=5")


@pytest.mark.slow
def test_sweeps_variants_and_the_diff(designer):
    swept = RACE.replace("players = 2", "players = 2\nsweep.far = '2..3'").replace(
        ">= goal", ">= far"
    )
    assert [
        it["value"]
        for it in designer.figures(
            swept, "g.game_length(bot='walker', far=2)", "g.game_length(bot='walker', far=3)"
        )
    ] == [3, 5]
    before = designer.write(RACE + FAIR, "before.toml")
    after = designer.write(
        RACE.replace("goal = 4", "goal = 20") + FAIR + "[variant.v]\nparams.goal = 2"
    )
    assert designer.run("check").err == ""
    assert "fixed" in designer.run("diff", before, after).out


def test_tune_moves_a_param_that_only_the_rules_read(designer):
    file = designer.write(RACE + FAIR + "[tune]\nvary.goal = '3..14'")
    assert designer.run("check").status == 1
    assert designer.run("tune", file, "--write").status == 0
    assert designer.run("check").status == 0


def test_a_log_is_held_against_a_figure(designer):
    designer.write("turns\n" + "7\n" * 30, "designs/plays.csv")
    log = "[playtest.club]\nfile = 'plays.csv'\noutcome = 'turns'\nfigure = \"g.game_length(bot='{}')\""
    fits = [
        designer.checked(RACE + log.format(bot))["playtests"][0] for bot in ("walker", "random")
    ]
    assert fits[0] != fits[1]
    assert [it["flagged"] for it in fits] == [False, True]


@pytest.mark.slow
def test_the_page_shows_best_play_and_one_game(designer, browser, host):
    designer.write(
        without_learning(example("pig")).replace("target = 100", "target = 50"), "designs/pig.toml"
    )
    designer.write(example("dollar-auction"), "designs/auction.toml")
    designer.build()
    address, page = host(designer.root / "build"), browser.new_page()
    page.goto(f"{address}games/auction/")
    assert "The best opening is 12." in page.inner_text("article")
    page.goto(f"{address}games/pig/")
    page.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
    assert "The lowest pot at which Player 1 should choose Hold" in page.inner_text("article")
    assert "choosing Hold when Roll is best" in page.inner_text("article")
    steps = page.locator(".bb-walkthrough")
    assert steps.locator("li").first.inner_text() == "The game begins."
    steps.get_by_text("Next").click()
    assert "Player 1 rolls" in steps.locator("li").first.inner_text()
    steps.get_by_label("Step").press("End")
    assert steps.get_by_text("Next").is_disabled()
    result = steps.locator("li").last.inner_text()
    assert all(it.inner_text() in result for it in steps.locator(".bb-owners span").all()[:2])
    assert " wins. Scores: " in result
