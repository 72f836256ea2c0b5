"""The advice, the map and the shape of a game say what is so."""

import re
import shutil

import pytest

from balancebook.core.value import Value
from balancebook.engines.games.league.advice.adviser import advice_from
from balancebook.kinds.game.pieces.judgement import Judgement
from balancebook.kinds.game.sections import advice, maps, options, shape
from support.whole_games.designs import GAMES, example, game, results_of

pytestmark = pytest.mark.slow

KEYS = "player.gold = 0\nscore = 'gold'\nbots = ['learner']\ntraining = 0.1\n"


def test_the_advice_has_the_condition_that_matters_and_the_designers_labels(designer):
    rules = """repeat 4:
  each player:
    tide = roll(d6)
    choose job:
      "Fish": gold += tide
      "Farm": gold += 2 + roll(d2)"""
    keys = (
        KEYS + "table.tide = 0\nlabels.job = 'Go to work'\nlabels.tide = 'the sea'\naim = 'score'"
    )
    design = game(rules, keys, 1)
    results = results_of(designer, design)
    answer = advice.section(*advice.yardsticks(results), results).answer
    assert answer.startswith(
        (
            "Go to work: go for Fish if the sea is at least 4; or else Farm.",
            "Go to work: go for Farm if the sea is at most 3; or else Fish.",
        )
    )
    assert float(re.search(r"this advice averages about ([\d.]+)", answer)[1]) == pytest.approx(
        17, abs=0.3
    )
    assert designer.run("check").err == ""


def test_a_wide_interval_is_not_taken_for_no_loss(designer):
    rules = (
        'repeat 3:\n  each player:\n    choose job:\n      "Fish": gold += roll(d6)\n      "Rest":'
    )
    results = results_of(designer, game(rules, KEYS))

    def answer(reach):
        loss = Value(0.0, "simulated", (-reach, reach), 100, 0)
        results.losses = {
            it: own._replace(share=loss, aim=loss) for it, own in results.losses.items()
        }
        return options.worth(Judgement(results)).answer

    assert answer(0.01).startswith("Nothing: a player can do about as well")
    assert answer(0.3).startswith("It cannot be told")
    # The option in doubt need not be the one with the highest estimate.
    sure = Value(0.005, "simulated", (-0.005, 0.015), 100, 0)
    option, own = next(iter(results.losses.items()))
    results.losses[option] = own._replace(share=sure, aim=sure)
    assert options.worth(Judgement(results)).answer.startswith("It cannot be told")


@pytest.mark.parametrize(("name", "case"), [("deck-builder", 0), ("draft", 2)])
def test_a_bot_that_follows_only_the_advice_closes_most_of_the_gap_to_the_learner(
    designer, name, case
):
    shutil.copytree(GAMES, designer.root / "designs")
    design = example(name).replace("bots = ", "training = 0.25\nbots = ")
    league = results_of(designer, design, case=case).league
    _, follower = advice_from(league.learners)
    assert float(league.losses.by(follower).aim) < float(league.losses.gain) / 2


def test_the_points_are_put_down_to_the_statements_and_pieces_that_gave_them(designer):
    rules = """each player:
  gold += 1
  choose job:
    "Mine": gold += roll(d6) + 10
    "Rest":
  repeat 2: move 'Gem' from bank to chest
  move 'Crown' from bank to chest
  gold -= 3 * count(chest == 'Crown')"""
    before = '[components.loot]\npieces = [{ name = "Gem", points = 2, count = 2 }, { name = "Crown", points = 9 }]'
    keys = KEYS.replace("'gold'", "'gold + sum(chest.points)'") + "aim = 'score'\n"
    keys += "table.bank = { holds = 'loot' }\nplayer.chest = {}"
    table = shape.points(results_of(designer, game(rules, keys, 1, before))).exhibits[1]
    found = {name: float(it) for name, it in table.rows}
    assert found == pytest.approx(
        {"Mine": 13.5, "Crown": 6, "Gem": 4, "Other gold": 1, "In all": 24.5}, abs=0.3
    )


@pytest.mark.parametrize(
    ("turn", "said"), [(3, "About [34]0% of the way through"), (10, "Not until the very end")]
)
def test_a_game_is_decided_when_the_only_roll_that_counts_is_made(designer, turn, said):
    rules = f"""repeat 10:
  round += 1
  together:
    choose effort from 0..1
    gold += effort
  if round == {turn}: seat(roll(d2)).gold += 20"""
    found = shape.deciding(results_of(designer, game(rules, KEYS + "table.round = 0")))
    assert re.match(said, found.answer)
    assert len({it.panel for it in found.exhibits[1].points}) == 3


@pytest.mark.parametrize(
    "board",
    [
        "grid = [3, 1]",
        'pieces = [{ name = "a1", to = "b1" }, { name = "b1", to = "c1" }, { name = "c1" }]\nneighbours = ["to"]',
    ],
    ids=["a grid", "links"],
)
def test_a_map_is_shaded_by_use_and_keeps_its_spaces_in_order(designer, board):
    rules = "each player:\n  choose spot from land\n  gold += size(neighbours(spot))"
    design = game(
        rules, "player.gold = 0\nscore = 'gold'\naim = 'score'", 1, f"[components.land]\n{board}"
    )
    (section,) = maps.sections(results_of(designer, design))
    assert "b1 is chosen most" in section.answer
    assert "a1 and c1 are never chosen" in section.answer
    a, b, c = section.exhibits[0].spaces
    assert (a.heat, b.heat, c.heat) == (0, 1, 0)
    assert (a.x + c.x, a.y + c.y) == pytest.approx((2 * b.x, 2 * b.y), abs=0.2)
    designer.build()
    assert designer.read("site/games/game.md").count("<polygon") == 3


def test_corners_are_drawn_where_they_are_on_their_grid(designer):
    boards = '[components.land]\ngrid = [1, 1]\n[components.posts]\ncorners_of = "land"'
    rules = "each player:\n  choose post from posts\n  gold += size(touching(post, land))"
    (section,) = maps.sections(
        results_of(designer, game(rules, "player.gold = 0\nbots = ['random']", 1, boards))
    )
    at = {it.name.split()[1]: (it.x, it.y) for it in section.exhibits[0].spaces}
    x, y = at["SW"]
    assert at == {"SW": (x, y), "SE": (x + 1, y), "NW": (x, y + 1), "NE": (x + 1, y + 1)}
