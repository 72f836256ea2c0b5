"""The arena, on a game whose true chances are known: each seat rolls its bot's die."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from balancebook.core.errors import DesignError
from balancebook.core.value import OPEN_END
from balancebook.engines.arena.arena import OPERATIONS, Arena
from balancebook.engines.arena.experiments import Experiment, PairedEffect
from balancebook.engines.arena.game import DRAW
from balancebook.engines.arena.league import League
from balancebook.engines.trials import Trials
from support.intervals import RARELY, coverage, errors_off, typical_error

SIDES = {"d4": 4, "d6": 6}
RESULT = np.dtype([("winner", int), ("score", int, 3), ("turns", int), ("is_comeback", bool)])


@dataclass(frozen=True)
class HighRoll:
    seats: int = 2
    head_start: int = 0  # for the first seat
    shuffle: int = 0  # changes which roll a deal gives, and none of the chances
    score_scale: int = 1
    widest_margin: int = OPEN_END

    def operations(self, line_ups):
        return 20_000 * len(line_ups)

    def play(self, line_ups, seeds):
        results = np.zeros((len(seeds), len(line_ups)), RESULT)
        for column, line_up in enumerate(line_ups):
            for seat, bot in enumerate(line_up):
                luck = (seeds >> np.uint64(10 * (seat + 3 * self.shuffle))) % np.uint64(1_024)
                results["score"][:, column, seat] = 1 + luck * SIDES[bot] // 1_024
        results["score"][..., 0] += self.head_start
        scores = results["score"][..., : self.seats]
        leaders = (scores == scores.max(-1, keepdims=True)).sum(-1)
        results["winner"] = np.where(leaders > 1, DRAW, scores.argmax(-1))
        results["turns"] = self.seats
        return results


def chance_of(event, game, line_up):
    rolls = list(product(*(range(1, SIDES[bot] + 1) for bot in line_up)))
    scores = [(first + game.head_start, *rest) for first, *rest in rolls]
    return Fraction(sum(map(event, scores)), len(rolls))


def wins_alone(seat):
    return lambda scores: all(scores[seat] > it for n, it in enumerate(scores) if n != seat)


def assert_near(value, truth):
    low, high = value.interval
    assert abs(errors_off(float(value), value.interval, truth)) < RARELY
    assert high - low < 0.03


def test_a_league_s_intervals_hold_the_truth_95_times_in_100():
    game = HighRoll(head_start=1)
    leagues = [League(Arena(Trials(1_000, seed, "")), game) for seed in range(300)]
    wins = [it.win("d6", 1) for it in leagues]
    truths = [chance_of(wins_alone(0), game, ["d6", "d6"])] * len(wins)
    assert 0.91 <= coverage(wins, truths) <= 0.985
    assert 0.85 <= typical_error(wins, truths) <= 1.15


@pytest.mark.parametrize("seats", [2, 3])
def test_a_league_matches_brute_force(seats):
    game = HighRoll(seats, head_start=1)
    league = League(Arena(Trials(20_000, 0, "")), game)
    for seat in range(seats):
        assert_near(league.win("d6", seat + 1), chance_of(wins_alone(seat), game, ["d6"] * seats))
    for bot, other in (("d6", "d4"), ("d4", "d6"), ("d4", "d4")):
        by_seat = [
            chance_of(wins_alone(own), game, [bot if n == own else other for n in range(seats)])
            for own in range(seats)
        ]
        pairing = league.pairing(bot, other)
        assert_near(pairing.wins, sum(by_seat) / seats)
        assert sum(map(float, pairing)) == pytest.approx(1)
    margin_of_one = chance_of(lambda it: sorted(it)[-1] - sorted(it)[-2] == 1, game, ["d4"] * seats)
    assert_near(league.margin("d4").exactly(1), margin_of_one)
    assert league.game_length("d4").outcomes == (seats,)


def test_workers_change_no_result():
    one, three = (
        League(Arena(Trials(5_000, 0, "", workers)), HighRoll()).pairing("d6", "d4")
        for workers in (1, 3)
    )
    assert one == three


def experiment(game, seed=0, rivals=("d6", "d4"), deals=4_000):
    return Experiment(Arena(Trials(deals, seed, "")), game, *rivals, deals)


def test_an_experiment_measures_skill_and_what_a_rule_does_to_it():
    fair, lopsided = experiment(HighRoll()), experiment(HighRoll(head_start=3))
    assert_near(fair.value("skill"), Fraction(2, 3))  # ahead in 14 of 24, and level in 4
    assert lopsided.effect_on_skill(fair, 1) is PairedEffect.MORE_LUCK
    assert fair.effect_on_skill(lopsided, 1) is PairedEffect.MORE_SKILL
    assert fair.effect_on_skill(experiment(HighRoll()), 1) is PairedEffect.NONE_CLEAR
    assert (
        experiment(HighRoll(), rivals=("d4", "d6")).effect_on_skill(fair, 1)
        is PairedEffect.WEAKER_BOT_LEADS
    )


def test_a_rule_that_changes_no_chance_is_seldom_called_a_change():
    alarms = sum(
        experiment(HighRoll(shuffle=1), seed, deals=500)
        .change_from(experiment(HighRoll(), seed, deals=500), "skill", 1)
        .is_real
        for seed in range(400)
    )
    assert alarms <= 0.05 * 400


def test_too_much_work_is_refused_with_the_callers_advice():
    arena = Arena(Trials(1, 0, ""))
    arena.plan(OPERATIONS, "play less")
    with pytest.raises(DesignError, match="play less"):
        arena.plan(1, "play less")
