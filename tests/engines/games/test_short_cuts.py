"""Counted rolls and running scores change no answer. The plain interpreter knows of neither."""

import os
import random
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest

from balancebook.core.errors import DesignError
from balancebook.engines.budget import OverBudget
from balancebook.engines.games import limits
from balancebook.engines.games.league import solvability
from balancebook.engines.games.play.driver import STATUS
from balancebook.engines.games.play.seating import Driver, Seating
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.solving.best import Best
from balancebook.engines.games.solving.best_bot import BestBot
from balancebook.engines.games.solving.listing import explorer, roll_counting
from balancebook.kinds.game.results import Results
from balancebook.kinds.kind import Context, Request
from balancebook.study.questions import open_design
from support import mostly_slow
from support.whole_games.designs import example, game
from support.whole_games.enumeration import best_value, enumerated, plain_game_of
from support.whole_games.game_writer import GameWriter

CASES = int(os.environ.get("BALANCEBOOK_CASES", 12))
DICE = """[components.combat]
pieces = [{ name = "Miss", hits = 0, count = 2 }, { name = "Hit", hits = 1 }, { name = "Crit", hits = 3 }]
"""
READINGS = [
    "sum({})", "count({} >= 2)", "(1 in {})", "(3 not in {})", "largest_set({})", "distinct({})",
    "longest_run({})", "sum(highest({}, 2))", "size({})", "sum({} * 2 - 1)", "pairs({})", "count({} > luck)",
    "(max({}) if n > 0 else 0)", "sum(lowest({}, 1))",
]  # fmt: skip
OF_COMBAT = ["sum({}.hits)", "('Crit' in {})", "count({} == 'Miss')", "distinct({})"]


def dice_game(case):
    """Two short turns, with a roll read in place, kept across a choice, or put in a pile."""
    rng = random.Random(case)
    die = rng.choice(["d3", "d3", "[1, 1, 3]", "combat"])

    def reading(dice):
        return rng.choice(OF_COMBAT if die == "combat" else READINGS).format(dice)

    roll = f"roll({die}, n)"
    dice = (roll, "dice", "cup")[case % 3]
    turn = [
        "choose n from 0..2",
        {"cup": f"add {roll} to cup", "dice": f"dice = {roll}"}.get(
            dice, f"luck = {reading(roll)} % 3"
        ),
        "choose way:",
        f'  "Bank": points += {"luck" if dice == roll else reading(dice)}',
        f'  "Risk": points = points + 1; luck = {1 if dice == roll else reading(dice)} % 2; left.points -= luck',
        "remove all from cup; turns += 1",
    ]
    players = 1 + case // 3 % 2
    rules = [
        "rule pairs(few) = count(sets(few).size > 1)",
        f"repeat {3 - players}:",
        "  each player:",
    ]
    keys = f"""table = {{ cup = {{}}, luck = 0, turns = 0 }}
player.points = {case % 2}
score = "2 * points + luck"
aim = "{rng.choice(["score", "lead"]) if players == 1 else "lead"}"
ask.turns = "turns"
bots = ["random", "best"]"""
    text = game("\n".join([*rules, *(f"    {it}" for it in turn)]), keys, players, DICE)
    return text.replace("analysis.g", "analysis.it")


def results_of(designer, text):
    design = open_design(designer.write(text), None, {})
    assert design.problems == []
    (analysis,) = design.analyses.values()
    return Results(analysis.specs[0][1], Context("it", Request()))


@pytest.fixture
def without_scores(monkeypatch):
    """No game is tried whole."""
    attempt = solvability._attempt

    def only_with_dropped(simulator, dropped, *rest):
        return attempt(simulator, dropped, *rest) if dropped else solvability.Unlisted(0, str)

    return lambda: monkeypatch.setattr(solvability, "_attempt", only_with_dropped)


@pytest.mark.slow
@pytest.mark.parametrize("case", mostly_slow(range(CASES), 6))
def test_every_figure_is_that_of_every_play(designer, without_scores, case):
    text = dice_game(case)
    _, set_up = plain_game_of(designer, text)
    whole = results_of(designer, text)
    aim = whole.spec.aim
    expected = enumerated(set_up, "random", most_plays=100_000)
    best = best_value(set_up, aim)
    assert (
        whole.play("random").spread(("lead", 1)).mean().number
        == expected["it.lead(bot='random', seat=1)"]
    )
    assert (
        whole.play("random").chance(("share", 1)).number
        == expected["it.share(bot='random', seat=1)"]
    )
    assert whole.aim("best", 1).number == best
    without_scores()
    reduced = results_of(designer, text)
    assert {it.variable.name for it in reduced.league.graph.dropped} == {"points", "turns"}
    assert (
        reduced.play("random").spread(("lead", 1)).mean().number
        == expected["it.lead(bot='random', seat=1)"]
    )
    assert reduced.aim("best", 1).number == best
    assert reduced.play("best").picked == whole.play("best").picked
    # What depends on the whole score is simulated, by a bot that finds each position that it meets.
    for results in (whole, reduced):
        low, high = results.league.simulated("best").spread((aim, 1)).mean().interval
        assert abs(float(best) - (low + high) / 2) <= 1.1 * (high - low)
    assert reduced.play("best").spread(("ask", 0)).method == "simulated"
    assert reduced.play("best").spread((aim, 1)).sd().method == "simulated"


def test_the_generated_games_take_the_short_cuts(designer):
    programs = [results_of(designer, dice_game(it)).program for it in range(12)]
    assert sum(len(it.counted_rolls) for it in programs) >= 6
    assert sum(len(roll.readings) > 1 for it in programs for roll in it.counted_rolls.values()) >= 2


@pytest.mark.parametrize(("name", "value"), [("_OPERATIONS_FOR_A_ROLL", 0), ("_MOST_ROLLS", 1)])
def test_a_roll_that_cannot_be_counted_is_rolled_die_by_die(designer, monkeypatch, name, value):
    expected = results_of(designer, dice_game(0)).aim("best", 1)
    monkeypatch.setattr(roll_counting, name, value)
    assert results_of(designer, dice_game(0)).aim("best", 1) == expected


def hog_by_hand(goal, most_dice):
    """Value iteration over the two scores."""
    chances = [np.ones(1)]
    for _ in range(most_dice):
        chances.append(np.convolve(chances[-1], [0, 0, *[1 / 6] * 5]))
    wins = np.zeros((goal, goal))
    for _ in range(300):
        for own, other in np.ndindex(goal, goal):
            after = np.r_[1 - wins[other, own:], np.ones(6 * most_dice + 1)]
            wins[own, other] = max(
                it @ after[: len(it)] + (1 - it.sum()) * after[0] for it in chances[1:]
            )
    return wins[0, 0]


def test_hog_with_more_ways_to_roll_than_a_cell_can_count(designer):
    (figure,) = designer.figures(
        example("hog").replace("goal = 100", "goal = 10"), "q.win(bot='best', seat=1)"
    )
    assert (figure["value"], figure["method"]) == (
        pytest.approx(hog_by_hand(10, 26), abs=1e-9),
        "numeric",
    )


def test_weights_that_were_rounded_are_never_called_exact(designer):
    rules = "as seat(1): pot = count(roll(d6, {}) == 6)"
    for dice, method in ((20, "exact"), (30, "numeric")):
        (figure,) = designer.figures(
            game(rules.format(dice), "table.pot = 0\nscore = 'pot'", 1),
            "g.score(bot='random', seat=1)",
        )
        assert (figure["value"], figure["method"]) == (pytest.approx(dice / 6, abs=1e-12), method)


def test_a_fault_after_a_counted_roll_tells_what_the_roll_gave(designer):
    rules = "as seat(1):\n  dice = roll(d6, 12)\n  pot = 1 // (72 - sum(dice))"
    (error,) = designer.errors(game(rules, "table.pot = 0", 1))
    assert "division by zero" in error
    assert "The roll counts as 72." in error


def test_the_highest_of_no_dice_is_a_fault_only_where_it_is_read(designer):
    rules = "as seat(1):\n  choose n from 0..2\n  dice = roll(d6, n)\n  if n >= {}: pot = max(dice)"
    keys = "table.pot = 0\nscore = 'pot'\naim = 'score'"
    assert designer.exact(game(rules.format(1), keys, 1), "g.score(bot='best', seat=1)") == [
        "161/36"
    ]
    (error,) = designer.errors(game(rules.format(0), keys, 1))
    assert "`max` of an empty pool" in error


@pytest.mark.parametrize(
    ("rules", "score", "running"),
    [
        ("points += 1; left.points -= 2; bonus = bonus + 1", "3 * points - bonus / 2", None),
        ("points += 1; left.points -= 2; bonus = bonus + 1", "3 * points - bonus", {"points": 3, "bonus": -1}),
        ("points += 1; bonus += points", "points + bonus", {"bonus": 1}),
        ("points += 1; bonus = 2", "points + bonus", {"points": 1}),
        ("points += 1; bonus = bonus * 2", "points", {"points": 1}),
        ("points += 1; bonus += 1", "points * bonus", {}),
        ("points += 1; bonus += 1", "points + (bonus > 2)", {"points": 1}),
        ("points += 1; bonus += 1", "points - left.points + bonus", {"bonus": 1}),
        ("points += 1; bonus += 1", "total()", {"points": 1, "bonus": 1}),
        ("points += 1; bonus += total()", "points", {}),
        ("points += 1\n  choose bonus from 1..2", "points + bonus", {"points": 1}),
    ],
)  # fmt: skip
def test_which_names_are_running_scores(designer, rules, score, running):
    text = game(
        f"rule total() = points + bonus\neach player:\n  {rules}",
        f"player = {{ points = 0, bonus = 0 }}\nscore = '{score}'",
    )
    found = {
        it.variable.name: it.weight for it in results_of(designer, text).program.running_scores
    }
    assert found == ({"points": 3} if running is None else running)


@pytest.mark.parametrize("more", ["points += roll(d6)", "points = points + sum(roll(d6, 1))", "seat(1).points += roll(d6)"])  # fmt: skip
def test_points_scored_just_before_a_roll_count_once(designer, without_scores, more):
    rules = f"each player:\n  repeat 2:\n    choose n from 1..2\n    points += n; {more}"
    without_scores()
    results = results_of(
        designer, game(rules, "player.points = 0\nscore = 'points'\naim = 'score'", 1)
    )
    assert results.aim("best", 1).number == 11


def test_a_score_that_is_added_to_in_a_loop(designer, without_scores):
    rules = "as seat(1):\n  repeat:\n    choose n from 1..3\n    if 1 in roll(d6, n): end\n    points += n"
    without_scores()
    results = results_of(
        designer, game(rules, "player.points = 0\nscore = 'points'\naim = 'score'", 1)
    )
    assert float(results.aim("best", 1)) == pytest.approx(5, abs=1e-9)


def test_a_score_that_can_be_added_to_for_ever_is_not_solved(designer, without_scores):
    rules = "as seat(1):\n  repeat:\n    may choose n from 1..1: points += 1\n    else: end"
    without_scores()
    results = results_of(
        designer, game(rules, "player.points = 0\nscore = 'points'\naim = 'score'", 1)
    )
    assert not isinstance(results.league.best, Best)


def test_a_strategy_that_reads_a_running_score_is_simulated(designer, without_scores):
    rules = "as seat(1):\n  repeat 3:\n    choose n from 1..2\n    points += n"
    keys = "player.points = 0\nscore = 'points'\naim = 'score'\nstrategy.shy.n = 'n * (2 - points)'\nstrategy.bold.n = 'n'"
    without_scores()
    results = results_of(designer, game(rules, keys, 1))
    assert [(float(it), it.method) for it in (results.aim("shy", 1), results.aim("bold", 1))] == [
        (4, "simulated"),
        (6, "exact"),
    ]


@pytest.mark.parametrize(
    ("rules", "keys", "cause"),
    [
        ("take turns:\n  choose x from 1..9\n  gold += x * roll(d100); mood = x % 2\n  if gold > 99999 + mood: win", "player = { gold = 0, mood = 0 }", "the different values of `gold` ("),
        ("n = 0\ntake turns:\n  may choose x from 1..3: n = 3 * n % 1000000007 + x\n  else: end", "", "the different values of `n` ("),
        ("as seat(1):\n  dice = roll(d100, 9)\n  for die in dice: pot = max(pot, die)", "table.pot = 0", "what can be rolled in `dice = roll(d100, 9)`"),
    ],
)  # fmt: skip
def test_a_game_that_is_too_large_says_why(designer, monkeypatch, rules, keys, cause):
    monkeypatch.setattr(limits, "POSITIONS", 50_000)
    assert (
        f"positions, and most come from {cause}"
        in results_of(designer, game(rules, keys)).league.best
    )


def test_a_graph_that_outgrows_its_arrays_many_times_is_the_same(designer, monkeypatch):
    text = example("hog").replace("goal = 100", "goal = 12").replace("1..26", "1..6")
    usual = results_of(designer, text).league.graph
    monkeypatch.setattr(explorer, "_OPERATIONS_BETWEEN_PAUSES", 1)
    monkeypatch.setattr(explorer, "_GROWTH", 1.1)
    other = results_of(designer, text).league.graph
    assert all(
        np.array_equal(getattr(usual, it), getattr(other, it))
        for it in ("first_edge", "target", "value")
    )
    totals = np.add.reduceat(usual.value, usual.first_edge[:-1][usual.degree > 0])[
        usual.actor[usual.degree > 0] == 0
    ]
    assert {Fraction(6**6, int(it)).denominator for it in totals} == {1}


@pytest.mark.slow
@pytest.mark.parametrize("case", range(CASES))
def test_play_never_leaves_the_listed_positions(designer, case):
    """`best` looks its position up, so no cell of one may depend on how play came there."""
    for attempt in range(50):
        results = results_of(designer, GameWriter(f"{case} {attempt}", statements=10).design())
        image = results.league.simulator.image
        with suppress(OverBudget, DesignError):
            graph = explorer.explore(
                image, explorer.GraphLimits(5_000), image.program.running_scores
            )
            if graph.positions > 10:
                break
    anywhere = BestBot(Best(graph, graph.even_policy(), None, 0))
    rows = Driver(Seating(image, [anywhere] * image.program.seats, 200)).play(
        np.arange(200, dtype=np.uint64)
    )
    assert set(rows[:, STATUS]) <= {r.OVER, r.CAPPED}
