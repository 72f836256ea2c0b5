"""Goals on games that were cut off, and on estimates that err together."""

from pathlib import Path

import pytest

from balancebook.study.questions import answer, open_design
from balancebook.study.run.cache import Cache
from balancebook.study.run.runner import Runner
from support.whole_games.designs import game

DESIGNS = Path(__file__).parent / "unsettled"

# A game goes on after each turn with a chance of 1 in 2, and long games favour the second seat.
COIN = """
[params]
cap = 5
[analysis.g]
kind = "game"
players = 2
bots = ["random", "bold"]
strategy.bold = { a = ["Two"] }
method = "simulate"
trials = 8_000
move_cap = "cap"
player.pts = 0
table.turns = 0
score = "pts"
ask.long = "turns >= 7"
ask.total = "turns"
rules = '''
take turns:
  choose a:
    "One": pts += 1
    "Two": pts += 2
  turns += 1
  if turns > 5 and me == 2: pts += 50
  if roll(d2) == 1: end
'''
[analysis.later]
kind = "odds"
ask.gap = "g.share(bot='random', seat=1) - g.share(bot='random', seat=2)"
ask.points = "g.score(bot='random', seat=2) + roll(d6)"
ask.die = "roll(d6)"
[analysis.last]
kind = "odds"
ask.twice = "2 * later.gap"
"""
SEAT = "(bot='random', seat=2)"
FIGURES = [
    *(f"g.{it}{SEAT}" for it in ("win", "share", "score", "lead")),
    *(f"g.{it}(bot='random')" for it in ("draw", "long", "total", "margin", "comeback", "leader_wins")),
    *(
        f"{figure}.{statistic}"
        for figure in (f"g.score{SEAT}", "g.game_length(bot='random')", "g.margin(bot='random')")
        for statistic in ("mean", "sd", "max", "percentile(p=99)", "at_least(n=7)", "at_most(n=6)", "exactly(n=7)")
    ),
    "g.beats(bot='bold', other='random')",
    "g.picked(bot='random', choice='a', option='One')",
    f"g.share{SEAT} / g.share(bot='random', seat=1)",
    "sum(g.share(bot='random'))",
    "later.gap",
    "later.points",
    "last.twice",
]  # fmt: skip


def values(designer, tmp_path, design, expressions):
    opened = open_design(designer.write(design), None, {})
    return [it.value for it in answer(opened, expressions, Runner(Cache(tmp_path / "cache")))]


def verdicts(designer, design, goals):
    for number, (value, bound) in enumerate(goals):
        design += f'\n[goal.g{number}]\nvalue = "{value}"\n{bound}'
    found = designer.checked(design)["goals"]
    return ["in doubt" if it["doubt"] else it["status"] for it in found]


@pytest.mark.slow
def test_every_game_is_cut_off(designer):
    goals = designer.checked((DESIGNS / "all-capped.toml").read_text())["goals"]
    assert [it["status"] for it in goals] == ["inconclusive"] * 3
    assert all("raise `move_cap`" in it["settled_by"] for it in goals)
    assert "0 of 3 goals met, 3 in doubt" in designer.run("check").out


def test_the_room_holds_what_the_finished_games_give(designer, tmp_path):
    cut = values(designer, tmp_path, COIN, FIGURES)
    finished = values(designer, tmp_path, COIN.replace("cap = 5", "cap = 500"), FIGURES)
    assert not any(it.unsettled for it in finished)
    outside_the_interval = 0
    for name, early, late in zip(FIGURES, cut, finished, strict=True):
        low, high = early.widest.ends
        assert low <= late.number <= high, name
        outside_the_interval += not early.ends[0] <= late.number <= early.ends[1]
    assert outside_the_interval > len(FIGURES) / 2


@pytest.mark.slow
def test_a_few_cut_off_games_leave_a_safe_goal_met(designer):
    length = "g.game_length(bot='random')"
    goals = {
        ("g.capped(bot='random')", 'min = "0.001%"\nmax = "0.3%"'): "met",
        ("g.share(bot='random')", 'max = "90%"'): "met",
        ("g.share(bot='random')", 'max = "10%"'): "missed",
        (f"{length}.median", "max = 3"): "met",
        (length, "min = 1"): "met",
        (length, "max = 1"): "missed",
        (length, "max = 3"): "in doubt",
        (f"g.score{SEAT}", "max = 9"): "in doubt",
        ("later.gap", "max = 0.9"): "met",
        ("last.twice", "max = 1.8"): "met",
        ("later.points", "max = 20"): "in doubt",
        ("later.die", "max = 4"): "met",
    }
    assert verdicts(designer, COIN.replace("cap = 5", "cap = 10"), goals) == [*goals.values()]


@pytest.mark.slow
def test_cut_off_games_could_also_mend_a_miss(designer):
    goals = [("sum(g.share(bot='random'))", 'min = "99%"')]
    assert verdicts(designer, COIN, goals) == ["in doubt"]


def test_an_option_that_ends_the_game_is_weighed_on_cut_off_games(designer):
    design = """
[analysis.g]
kind = "game"
players = 1
bots = ["learner"]
trials = 200
move_cap = 6
player.pts = 0
score = "pts"
rules = '''
take turns:
  choose a:
    "Finish": win
    "Wait":
    "Give up": lose
'''
"""
    worth = "g.worth(choice='a', option='{}')"
    goals = [(worth.format("Finish"), 'min = "50%"'), (worth.format("Give up"), 'max = "50%"')]
    assert verdicts(designer, design, goals) == ["in doubt", "met"]


def test_territory_is_cut_off_too(designer):
    design = """
    [analysis.t]
    kind = "territory"
    board = { rows = 3, columns = 3 }
    bots = ["random"]
    trials = 200
    move_cap = 5
    """
    figures = ["t.win", "t.draw", "t.beats", "t.skill", "t.margin", "t.comeback"]
    goals = [*((it, "max = 0.7") for it in figures), ("t.game_length", "max = 9")]
    assert verdicts(designer, design, goals) == ["in doubt"] * len(goals)


def test_a_tail_that_was_cut_off_is_not_left_out_of_a_goal(designer):
    design = """
    [analysis.q]
    kind = "odds"
    sweep.wild = [0, 1]
    ask.hit = "roll(explode(d6)) if wild else roll(d6)"
    """
    goals = [("q.hit.max", "max = 6"), ("max(q.hit.max)", "max = 6"), ("q.hit", "max = 6")]
    assert verdicts(designer, design, goals) == ["in doubt", "in doubt", "met"]


@pytest.mark.slow
def test_the_diff_says_what_would_settle_a_goal(designer):
    goal = "[goal.g]\nvalue = \"g.game_length(bot='random')\"\nmax = 3\n"
    old = designer.write(COIN.replace("cap = 5", "cap = 500") + goal, "old/game.toml")
    new = designer.write(COIN.replace("cap = 5", "cap = 10") + goal, "new/game.toml")
    said = designer.run("diff", old, new).out
    assert "now in doubt" in said
    assert "raise “move_cap”" in said
    assert "fixed" in designer.run("diff", new, old).out


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["learner", "search", "best"])
def test_one_quantity_has_one_interval(designer, bot):
    design = (DESIGNS / "linked-estimates.toml").read_text().replace("learner", bot)
    design = design.replace(
        "trials = 2000", 'trials = 2000\nmethod = "simulate"\nsearch_budget = 20'
    )
    first, second = (f"g.share(bot='{bot}', seat={n})" for n in (1, 2))
    asked = ["gap.a", "gap.b", f"{first} - {second}", f"2 * {first} - 1", f"{first} + {second}"]
    a, b, difference, doubled, whole = (it["interval"] for it in designer.figures(design, *asked))
    assert a == pytest.approx(b, abs=1e-9)
    assert difference == pytest.approx(doubled, abs=1e-9)
    assert whole == pytest.approx([1, 1], abs=1e-9)


def test_a_game_that_is_cut_off_is_not_lost_by_its_leader(designer):
    # The first player is always ahead, and half of the games never end.
    rules = "stuck = roll(d2)\nas seat(1): gold = 1\ntake turns:\n  choose x from 1..2\n  n += 1\n  if n == 4 and stuck == 1: end"
    keys = "player.gold = 0\ntable.n = 0\nscore = 'gold'\nmove_cap = 9\nmethod = 'simulate'\nbots = ['random']\ntrials = 200"
    (figure,) = designer.figures(game(rules, keys), "g.leader_wins(bot='random')")
    assert figure["value"] == 1
