"""What the learner sees, how long it trains, what it starts from, and when it is not to be trusted."""

import pytest

from balancebook.engines.games.league import league
from balancebook.engines.games.league.learners import OPERATIONS, Learners
from support.whole_games.designs import example, game, results_of

pytestmark = pytest.mark.slow

ALONE = "bots = ['learner']\nmethod = 'simulate'\ntrials = 2000\n"
CARDS = """[components.cards]
pieces = [{ name = "Ash" }, { name = "Birch" }]
[components.board]
grid = [2, 1]
"""
# In each, something is set at random. The guess must match it, and a roll keeps a look-ahead from seeing that.
SIGHTS = {
    "a mark": ("add 'Ash' to row\nfor card in row: card.hurt = roll(d2)", "table.row = { marks = { hurt = 0 } }", "sum(row.hurt)"),
    "a mark that names a space": ("add 'Ash' to row\nfor card in row: card.at = roll(board)", "table.row = { marks = { at = { one_of = 'board' } } }", "sum(it.at.column for it in row)"),
    "an order": ("shuffle row", "table.row = { holds = [1, 2], ordered = true, seen_by = 'everyone' }", "row[1]"),
    "a place that it was shown": ("show row[1] to seat(1)", "table.row = { holds = [1, 2], ordered = true, seen_by = 'nobody' }", "row[1]"),
    "its role": ("", "roles = 'cards'", "1 + (role == 'Ash')"),
    "a pool in a scratch name": ("dice = roll(d2, 3)\nfor die in dice: spare = die", "table.spare = 0", "1 + (sum(dice) > 4)"),
    "a caller's scratch name": ("", "table.said = 0", ""),
    "a large number": ("big = 1_000_000 * roll(d2)", "table.big = 0", "big // 1_000_000"),
}  # fmt: skip


@pytest.mark.parametrize("sight", SIGHTS)
def test_it_learns_from_anything_that_its_seat_sees(designer, sight):
    before, keys, answer = SIGHTS[sight]
    rules = f"{before}\nas seat(1):\n  choose guess from 1..2\n  luck = roll(d2)\n  if guess == {answer}: win\nlose"
    if not answer:
        rules = "rule ask():\n  choose guess from 1..2\n  said = guess\nas seat(1):\n  wanted = roll(d2)\n  ask()\n  luck = roll(d2)\n  if said == wanted: win\nlose"
    (win,) = designer.figures(game(rules, ALONE + keys, 1, CARDS), "g.win(bot='learner', seat=1)")
    assert win["value"] > 0.97


def test_it_sees_the_last_of_hundreds_of_numbers(designer):
    design = example("learning/far") + "training = 0.1"
    (win,) = designer.figures(design, "g.win(bot='learner', seat=1)")
    assert win["value"] > 0.95


def test_it_counts_the_passes_of_a_loop(designer):
    rules = "path = 0\nas seat(1):\n  repeat 3:\n    choose step from 1..3\n    luck = roll(d2)\n    path = 3 * path + step\n  if path == 18: win\nlose"
    (win,) = designer.figures(game(rules, ALONE, 1), "g.win(bot='learner', seat=1)")
    assert win["value"] > 0.97


def test_it_mixes_where_it_must(designer):
    (reply,) = designer.figures(example("learning/counter"), "counter.best_reply(bot='learner')")
    assert 0.5 <= reply["value"] <= 0.52


@pytest.mark.parametrize("name", ["bluff", pytest.param("leduc", marks=pytest.mark.slow)])
def test_in_poker_a_best_reply_gains_a_tenth_of_what_it_gains_from_random_play(designer, name):
    results = results_of(designer, example(name))
    learner, random = (
        float(results.league.calculated_reply(it, results.spec.aim)) for it in ("learner", "random")
    )
    assert 0 < learner < random / 10


def test_a_small_game_stops_training_early(designer):
    training = results_of(designer, example("bluff")).league.learners.training
    assert not training.ran_out
    assert training.work < OPERATIONS / 10


@pytest.mark.parametrize(
    ("statement", "is_singled_out"),
    [
        ("if me == 1: gold += 1", True),
        ("gold += me", True),
        ("seat(2).gold += 1", True),
        ("holder = me", False),
        ("if holder == me: gold += 1", False),
    ],
)
def test_it_plays_each_seat_alike_unless_the_rules_single_one_out(
    designer, statement, is_singled_out
):
    design = game(f"each player:\n  {statement}", "player.gold = 0\ntable.holder = 0")
    assert results_of(designer, design).program.traits.singles_out_a_seat == is_singled_out


def test_it_still_learns_a_small_game_in_which_only_the_seat_tells_what_to_do(designer):
    rules = "together:\n  choose guess from 1..2\n  said = guess\nluck = roll(d2)\neach player:\n  passed += 1\n  gold = said == passed"
    keys = (
        ALONE + "player = { gold = 0, said = 0 }\ntable.passed = 0\nscore = 'gold'\naim = 'score'"
    )
    scores = (f"g.score(bot='learner', seat={it})" for it in (1, 2))
    assert all(it["value"] > 0.97 for it in designer.figures(game(rules, keys), *scores))


@pytest.mark.usefixtures("hasty_learners")
@pytest.mark.parametrize(("steady", "learners"), [(0.0, 8), (0.5, 4)])
def test_more_learners_are_trained_while_their_luck_leaves_a_share_in_doubt(
    designer, monkeypatch, steady, learners
):
    """The third player cannot win, so each learner has its own whim about who does."""
    monkeypatch.setattr(league, "_STEADY", steady)
    monkeypatch.setattr(league, "_HOPELESS", 1)
    rules = "as seat(3):\n  choose gift from 1..2\n  luck = roll(d100)\n  gold = luck\n  as seat(gift): gold = 200 + luck"
    design = game(rules, ALONE + "player.gold = 0\nscore = 'gold'\naim = 'score'", 3)
    assert len(results_of(designer, design).league.simulated("learner").parts) == learners


@pytest.mark.parametrize("training", [0, -1, 5000])
def test_training_must_be_a_sensible_multiple(designer, training):
    (error,) = designer.errors(game("each player:\n  choose x from 1..2", f"training = {training}"))
    assert "from 0.001 to 1,000" in error


STAKES = """[params]
prize = 1
[variant.rich]
params.prize = 5
"""
FORK = game(
    'each player:\n  choose road:\n    "Safe": gold = 2 + roll(d4)\n    "Bold": gold = roll(d4) + prize',
    ALONE + "player.gold = 0\nscore = 'gold'",
    before=STAKES,
)


@pytest.fixture
def starts(monkeypatch):
    """For each training that is done, whether it started from another's."""
    found, train = [], Learners._train
    monkeypatch.setattr(league, "_MOST_LEARNERS", 0)
    monkeypatch.setattr(
        Learners, "_train", lambda self, before: found.append(bool(before)) or train(self, before)
    )
    return found


def test_a_changed_number_starts_from_the_designs_learner_and_unlearns_what_it_must(
    designer, starts
):
    bold = "g.picked(bot='learner', choice='road', option='Bold')"
    assert designer.figures(FORK, bold, "--jobs=1")[0]["value"] < 0.03
    assert designer.figures(FORK, bold, "--jobs=1", "--variant=rich")[0]["value"] > 0.97
    assert designer.figures(FORK, bold, "--jobs=1", "--set=prize=6")[0]["value"] > 0.97
    assert starts == [False, True, True]


def test_a_sweep_starts_from_its_first_case_with_as_many_players(designer, starts):
    design = FORK.replace(
        "players = 2", "players = 'seats'\nseed = 7\nsweep = { seats = '2..3', prize = '1..2' }"
    )
    designer.figures(design, "g.share(bot='learner', seat=1, seats=2, prize=1)", "--jobs=1")
    assert starts == [False, True, False, True]


def test_a_variants_figures_do_not_depend_on_what_was_run_before(designer, monkeypatch, tmp_path):
    found = []
    for runs in (["--variant=rich"], ["--set=prize=3", "--set=prize=1", "--variant=rich"]):
        monkeypatch.setenv("BALANCEBOOK_CACHE", str(tmp_path / str(len(runs))))
        found.append(
            [designer.figures(FORK, "g.score(bot='learner', seat=1)", it) for it in runs][-1]
        )
    assert found[0] == found[1]


# Only one long run of steps opens the lock, and a learner never stumbles on it.
LOCK = """take turns:
  right = 0
  repeat 12:
    choose step from 1..6
    right += step == 4
  if right == 12: win
  points += roll(d6)
  if me == 2: end"""
LOCK_KEYS = """player.points = 0
score = "points"
method = "simulate"
trials = 400
training = 0.002
strategy.locksmith.step = ["4"]
bots = ["learner", "locksmith"]"""
GOALS = """
[goal.fair]
value = "g.share(bot='learner', seat=1)"
max = "70%"
[goal.brief]
value = "g.game_length(bot='learner')"
max = 3
[goal.long]
value = "g.game_length(bot='learner')"
min = 1.5
"""


def test_a_learner_that_is_beaten_meets_no_goal_that_the_stronger_bot_would_miss(designer):
    design = game(LOCK.replace("right", "turned"), LOCK_KEYS) + GOALS
    checked = designer.checked(design)
    assert checked["findings"][0]["text"].startswith(
        "The locksmith strategy clearly beats the learner"
    )
    assert [it["status"] for it in checked["goals"]] == ["inconclusive", "met", "inconclusive"]
    designer.build()
    assert "How good is the learner?" in designer.read("site/games/game.md")
    weak = designer.checked(design.replace('["4"]', '["3"]'))
    assert [it["status"] for it in weak["goals"]] == ["met"] * 3
    assert "clearly beats" not in str(weak["findings"])
