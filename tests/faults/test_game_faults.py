"""Whole games: designs that once gave wrong answers, or gave secrets away."""

import re
from pathlib import Path

import pytest

from support.whole_games.designs import game

DESIGNS = Path(__file__).parent / "games"


def design(stem):
    return (DESIGNS / f"{stem}.toml").read_text(encoding="utf-8")


def values(designer, text, *expressions):
    return [it["value"] for it in designer.figures(text, *expressions)]


def warnings_and_goals(designer, text):
    designer.write(text)
    done = designer.run("check", "--json")
    assert done.status in (0, 1), done.err
    return done.err, [it["status"] for it in done.json["games"][0]["goals"]]


@pytest.mark.slow
def test_a_hand_from_a_plain_deck_is_secret(designer):
    assert designer.exact(design("open-deck"), "g.right(bot='best')") == ["1/5"]
    assert warnings_and_goals(designer, design("open-deck")) == ("", ["missed"])


def test_a_deck_that_everyone_is_said_to_see_gives_the_hand_away(designer):
    text = design("open-deck").replace('"cards" }', '"cards", seen_by = "everyone" }')
    assert designer.exact(text, "g.right(bot='best')") == ["1"]
    warnings, goals = warnings_and_goals(designer, text)
    assert "what goes to `hand` is no secret" in warnings
    assert goals == ["met"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "deal",
    [
        "draw 3 from deck to pack\neach player: draw from pack to hand",
        "move all from deck to pack\neach player: draw from pack to hand",
        "move all from deck to discard\neach player: draw from pack to hand refill from discard",
    ],
)
def test_so_is_a_hand_from_a_pile_that_starts_empty(designer, deal):
    text = design("open-deck").replace("each player: draw from deck to hand", deal)
    text = text.replace("player.pts", "table.pack = {}\ntable.discard = {}\nplayer.pts")
    assert designer.exact(text, "g.right(bot='best')") == ["1/5"]


@pytest.mark.slow
def test_a_pile_that_players_choose_from_stays_face_up_and_is_in_doubt(designer):
    text = design("open-deck").replace("from 1..6", "from join(deck, cards)")
    warnings, goals = warnings_and_goals(designer, text)
    assert "which the rules also use face up" in warnings
    assert goals == ["inconclusive"]
    hidden = text.replace('"cards" }', '"cards", seen_by = "nobody" }')
    hidden = hidden.replace("  choose", "  show deck to me\n  choose")
    assert warnings_and_goals(designer, hidden) == ("", ["met"])


@pytest.mark.slow
@pytest.mark.usefixtures("hasty_learners")
def test_search_cannot_tell_which_branch_it_is_in(designer):
    (win,) = values(designer, design("search-cheats"), "g.win(bot='search', seat=2)")
    assert win == pytest.approx(0.5, abs=0.05)


@pytest.mark.slow
@pytest.mark.usefixtures("hasty_learners")
def test_search_cannot_read_a_hidden_counter(designer):
    asked = ("branch.win(bot='search', seat=1)", "fuse.score(bot='search', seat=1)")
    win, score = values(designer, design("search-counts"), *asked)
    assert win == pytest.approx(0.5, abs=0.1)
    assert score < 1.8


DOORS = "draw from bag to prize\nas seat(1):\n  for door in 1..2:\n    if door == sum(prize):\n      choose guess from 1..2\n      if guess == door: win\nlose"
DOOR_KEYS = "table = { bag = { holds = '1..2', seen_by = 'nobody' }, prize.seen_by = 'nobody' }"


def test_a_strategy_that_reads_a_telltale_name_is_in_doubt(designer):
    keys = f"{DOOR_KEYS}\nstrategy.sly.guess = 'guess == door'"
    text = game(DOORS, keys, 1) + "[goal.g]\nvalue = \"g.win(bot='sly')\"\nmin = 0.9"
    warnings, goals = warnings_and_goals(designer, text)
    assert "`door` may tell this strategy something" in warnings
    assert goals == ["inconclusive"]


def test_the_order_of_options_does_not_tell_branches_apart(designer):
    options = '"Left": lose\n      "Right": win'
    text = design("search-counts").replace(options, '"Right": win\n      "Left": lose')
    text = text.replace('"learner", "search", ', "")
    assert designer.exact(text, "branch.win(bot='best', seat=1)") == ["1/2"]


@pytest.mark.parametrize("stem", ["standoff", "waiting"])
def test_a_useless_move_keeps_no_false_value_alive(designer, stem):
    asked = ("g.share(bot='best', seat=1)", "g.capped(bot='best')")
    assert values(designer, design(stem), *asked) == pytest.approx([0.5, 0], abs=1e-9)


def test_equal_options_are_taken_equally_often(designer):
    asked = [f"{it}.share(bot='best', seat=1)" for it in ("ab", "ba", "g")]
    ab, ba, three = designer.figures(design("ties"), *asked)
    assert (ab["exact"], ba["exact"]) == ("1/2", "1/2")
    assert three["value"] == pytest.approx(0.434, abs=0.001)


@pytest.mark.parametrize("cells", ["1..9", "[5, 9, 2, 4, 7, 1, 8, 3, 6]"])
def test_best_does_as_well_against_random_play_in_any_order(designer, cells):
    text = design("ties-against-random").replace("1..9", cells)
    found = values(designer, text, "q.beats(bot='best', other='random')")
    assert found == pytest.approx([0.9556], abs=0.0001)


@pytest.mark.parametrize("head", ["together", "each player"])
def test_equal_options_are_equal_when_chosen_together_or_face_down(designer, head):
    """The cards 1 and 3 are as good as each other, and so are 2 and 4."""
    keys = """player = { hand = { holds = '1..4', seen_by = 'owner' }, down = { seen_by = '%s' } }
score = "(sum(everyone.down) + me) %% 2" """ % ("everyone" if head == "together" else "owner")
    text = game(f"{head}:\n  pick card from hand to down", keys)
    asked = [f"g.picked(bot='best', choice='card', option={it})" for it in range(1, 5)]
    assert designer.exact(text, *asked) == ["1/4"] * 4


@pytest.mark.slow
def test_an_option_is_worth_the_same_in_a_nested_choice(designer):
    asked = [f"{it}.worth(choice='item', option='Goat')" for it in ("nested", "flat")]
    assert values(designer, design("only-option"), *asked) == pytest.approx([22, 22], abs=2)


def test_next_ends_one_go_of_a_together(designer):
    asked = [f"g.score(bot='random', seat={it})" for it in (1, 2)]
    assert designer.exact(design("next-in-together"), *asked) == ["3/2", "3/2"]


def test_a_together_that_nobody_joins_is_no_turn_and_rolls_hide_nothing(designer):
    rules = "repeat:\n  together where roll(d6) >= 4:\n    choose bid from 1..2\n    pts = bid\n  if sum(everyone.pts): end"
    text = game(rules, "player.pts = 0\nscore = 'pts'")
    asked = ("g.game_length(bot='best')", "g.draw(bot='best')")
    assert values(designer, text, *asked) == pytest.approx([1, 1 / 3])


@pytest.mark.parametrize("turns", ["take turns:", "take turns where sticks > 0:"])
def test_a_game_that_nobody_can_win_is_refused(designer, turns):
    text = design("nobody-wins").replace("take turns:", turns)
    (error,) = designer.errors(text)
    assert error.startswith("designs/game.toml:11: ")
    assert "`lose` ends it with every player beaten" in error
    assert "write `as left: win`" in error
    mended = text.replace("0: lose", "0: as left: win")
    assert designer.exact(mended, "g.share(bot='best', seat=2)") == ["1"]
    designer.checked(text.replace("players = 2", 'players = 2\nteam = "1"'))


FORMULAS = {
    "max(fame(everyone))": "2",
    "max(fame(everyone) + 1) * 10 + min(fame(everyone))": "31",
    "sum(rank(everyone) * everyone)": "3/2",
    "max(twice(everyone))": "4",
    "max(luck(everyone))": "7/4",
    "wealth(everyone)": "3",
    "fame(everyone)": "3",
}


@pytest.mark.parametrize("ask", FORMULAS)
def test_a_formula_goes_seat_by_seat_unless_it_is_for_a_group(designer, ask):
    more = """
rule rank(p) = count(fame(everyone) > fame(p))
rule twice(p) = 2 * fame(p)
rule luck(p) = roll(d2) + 0 * p
rule wealth(ps) = sum(ps.gold)
each player: gold = me
"""
    text = design("rule-over-seats").replace("\neach player", f"{more}each player")
    text = text.replace("max(fame(everyone))", "pot")
    text = text.replace("player.shops", "table.pot = 0\nplayer.gold = 0\nplayer.shops")
    text = text.replace("to shops", f"to shops\npot = {ask}")
    assert designer.exact(text, "g.most(bot='random')") == [FORMULAS[ask]]
    warnings, _ = warnings_and_goals(designer, text)
    assert ("takes these seats together" in warnings) == (ask == "fame(everyone)")


def test_the_most_that_one_player_has(designer):
    assert designer.exact(design("rule-over-seats"), "g.most(bot='random')") == ["2"]


def test_a_block_that_depends_on_the_width_of_a_tab_is_refused(designer):
    (error,) = designer.errors(design("tabs"))
    assert error.startswith("designs/game.toml:13: ")
    assert "depends on how wide a tab is" in error
    for indent, score in (("  ", "12"), ("    ", "10")):
        text = design("tabs").replace("\t", indent)
        assert designer.exact(text, "g.score(bot='random', seat=1)") == [score]


@pytest.mark.parametrize(
    "rules", ["each player:\n\tif gold:\n\t\tgold += 2", "each player:\n    gold += 1\n\tgold += 1"]
)
def test_tabs_that_can_be_read_in_only_one_way_are_accepted(designer, rules):
    text = game(rules, "player.gold = 10\nscore = 'gold'", 1)
    assert designer.exact(text, "g.score(bot='random', seat=1)") == ["12"]


WEAPONS = """[components.weapons]
pieces = [{ name = "Club", damage = 4 }, { name = "Maul", damage = "2d3" }, { name = "Ram", damage = "D6+1" }]
"""


@pytest.mark.parametrize(
    ("rolls", "mean"),
    [
        ("hurt = roll(card.damage)", "25/6"),
        ("dice = card.damage\nhurt = sum(roll(dice, 2))", "25/3"),
        ("hurt = roll(piece(weapons, 'Club').damage) + 0 * (card == 'Ram')", "4"),
        ("hurt = roll(card.damage) == 2", "5/54"),
    ],
)
def test_dice_in_a_cell_are_rolled(designer, rolls, mean):
    keys = "table = { rack.holds = 'weapons', used = {}, hurt = 0 }\nscore = 'hurt'"
    text = game(f"draw from rack to used as card\n{rolls}", keys, 1, WEAPONS)
    assert designer.exact(text, "g.score(bot='random', seat=1)") == [mean]


def test_a_mistake_that_only_training_meets_tells_its_own_story(designer):
    """Random play never climbs so high, and a learner in training does not play the same game twice."""
    rules = """as seat(1):
  repeat 40:
    choose step:
      "Up": height += 1
      "Stay":
  if height > 35: height = [1, 2][height]"""
    keys = (
        "bots = ['learner']\nmethod = 'simulate'\naim = 'score'\nscore = 'height'\ntable.height = 0"
    )
    (error,) = designer.errors(game(rules, keys, 1))
    assert "in `height = [1, 2][height]`" in error
    assert int(re.findall(r"Height: \d+ → (\d+)", error)[-1]) > 35


@pytest.mark.slow
def test_a_costly_loop_with_no_way_out_is_called_one(designer):
    rules = (
        "take turns:\n  may choose n from 1..2: pot += n\n  while pot > 3: pot += count(wide > pot)"
    )
    keys = f"table.pot = 0\ntable.wide = {[0] * 2000}\nmethod = 'simulate'"
    (error,) = designer.errors(game(rules, keys))
    assert "statements have run with no choice; see that the loop has a way to `stop`" in error
