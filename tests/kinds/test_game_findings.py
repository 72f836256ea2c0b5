"""Each finding on a whole game fires, and a repaired design silences it."""

import pytest

from support.whole_games.designs import game

pytestmark = pytest.mark.slow

KEYS = "player.gold = 0\nscore = 'gold'\nbots = ['random', 'learner']\ntrials = 4000\n"
QUICK = KEYS + "training = 0.1\n"
# Each job pays a die, and a bonus when it is the one in season.
JOBS = """
repeat 3:
  season = roll(d3)
  together:
    choose job:
      "Farm": gold += roll(d6) + 2 * (season == 1) + {farm}
      "Fish": gold += roll(d6) + 2 * (season == 2)
      "Mine": gold += roll(d6) + 2 * (season == 3)
"""
HATS = 'each player:\n  choose hat:\n    "Red": gold += {red}\n    "Blue":\n' + JOBS.format(farm=0)
RACE = "repeat 4:\n  together:\n    choose pace from 0..1\n    gold += pace * roll(d6) * {weight}\n  late += 1"
STANDOFF = 'take turns:\n  choose move:\n    "Wait":\n    "Strike": {strike}'


@pytest.mark.parametrize(
    ("said", "broken", "repaired", "keys"),
    [
        ("Farm is too strong", JOBS.format(farm=6), JOBS.format(farm=0), ""),
        ("Farm is a dud", JOBS.format(farm=-4), JOBS.format(farm=0), ""),
        ("The choice “Choose the hat” hardly matters", HATS.format(red=0), HATS.format(red=2), ""),
        ("The leader runs away", RACE.format(weight="(20 if late < 2 else 1)"), RACE.format(weight="(1 + late)"), "table.late = 0"),
        ("The game can stall", STANDOFF.format(strike="as left: win"), STANDOFF.format(strike="win"), "move_cap = 30\naim = 'win'\nmethod = 'auto'"),
        ("not clearly beat random play", "each player:\n  choose x from 1..2\n  gold = roll(d6)", "each player:\n  choose x from 1..2\n  gold = roll(d6) + x", ""),
    ],
    ids=["too strong", "dud", "idle choice", "runaway leader", "stall", "no learning"],
)  # fmt: skip
def test_a_finding_fires_until_the_design_is_repaired(designer, said, broken, repaired, keys):
    assert said in designer.findings(game(broken, QUICK + keys))
    assert said not in designer.findings(game(repaired, QUICK + keys))


def test_taking_the_only_way_to_score_is_no_flaw(designer):
    rules = 'repeat 3:\n  together:\n    choose job:\n      "Sell": gold += roll(d6)\n      "Rest":\n      "Wander":'
    design = game(rules, KEYS)
    (worth,) = designer.figures(design, "g.worth(choice='job', option='Sell')")
    assert worth["value"] > 0.45
    assert "too strong" not in designer.findings(design)


def test_nothing_is_concluded_from_a_learner_that_learns_nothing(designer):
    design = game("each player:\n  choose x from 1..2\n  gold = roll(d6)", KEYS)
    found = designer.figures(design, "g.worth(choice='x', option=1)", "g.skill")
    assert [it["value"] for it in found] == [None, None]
    assert "dud" not in designer.findings(design)


def test_worth_is_what_is_lost_after_learning_to_do_without(designer):
    """Without the bridge it must learn to bring a boat, which costs 1. Unprepared, it would lose 10."""
    rules = """each player:
  choose kit:
    "Nothing":
    "Boat": gold -= 1; boat = 1
  choose way:
    "Bridge": gold += 10
    "River": gold += 10 * boat"""
    design = game(rules, KEYS + "player.boat = 0\naim = 'score'", players=1)
    bridge, river = designer.figures(
        design, *(f"g.worth(choice='way', option='{it}')" for it in ("Bridge", "River"))
    )
    assert (bridge["value"], river["value"]) == pytest.approx((1, 0), abs=0.1)


def test_one_strategy_that_beats_the_rest_is_named(designer):
    plans = "strategy.rock.sign = ['1']\nstrategy.paper.sign = ['2']\n"
    rules = "together:\n  choose sign from 1..3\n  shown = sign\neach player:\n  if (shown - left.shown) % 3 == 1: win"
    assert "The paper strategy beats each" in designer.findings(
        game(rules, plans + "player.shown = 0")
    )
    assert "beats each" not in designer.findings(
        game(rules, plans + "strategy.scissors.sign = ['3']\nplayer.shown = 0")
    )


def test_another_seed_is_seldom_a_move(designer):
    files = [
        designer.write(game(JOBS.format(farm=1), f"{QUICK}seed = {n}"), f"{n}/game.toml")
        for n in range(41)
    ]
    diffs = [
        designer.run("diff", *files[n : n + 2], "--jobs", 1, "--format", "json").json["games"][0]
        for n in range(40)
    ]
    assert all(it["unchanged_figures"] > 40 for it in diffs)
    assert sum(bool(it["figures"]) for it in diffs) <= 5


@pytest.mark.parametrize(("training", "is_said"), [(0.001, True), (1, False)])
def test_training_is_called_finished_only_when_the_games_show_it(designer, training, is_said):
    design = game(JOBS.format(farm=0), f"{KEYS}training = {training}")
    findings = designer.findings(design)
    assert ("still have been improving" in findings or "Raising “training”" in findings) == is_said
