"""Random games of Dots and Squares against OpenSpiel's, driven from Python and all in C++. One core each."""

import random
import tempfile
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
import pyspiel

from balancebook.engines.arena.arena import Arena
from balancebook.engines.territory.game import Territory
from balancebook.engines.territory.rules import Effect, PowerUp, Rules
from balancebook.engines.trials import Trials
from benchmarks.timing import Result, best_time, duration, first_run, race, require_agreement
from benchmarks.with_open_spiel import seconds_for_a_rollout

OURS = 200_000
THEIRS = 5_000
NAME = "dots_and_boxes(num_rows=5,num_cols=5)"
PLAIN = Rules((5,), (5,), must_capture=False)
POWERED = Rules(
    (5,),
    (5,),
    must_capture=False,
    density=Fraction(1, 5),
    power_ups=(
        PowerUp("dynamite", (Effect("clear", "everyone"),), weight=Fraction(1)),
        PowerUp("oil well", (Effect("give_turns"),), "held", permanent=True, weight=Fraction(1)),
        PowerUp("treasure", (Effect("add", amount=Fraction(5)),), weight=Fraction(1)),
    ),
)


def first_seat_wins(rules: Rules, games: int) -> float:
    batches = Arena(Trials(games, 0, "")).play(Territory(rules), [["random", "random"]], games)
    return sum(int(np.sum(results["winner"] == 0)) for results in batches) / games


def _open_spiel() -> float:
    game = pyspiel.load_game(NAME)
    rng = random.Random(0)
    wins = 0
    for _ in range(THEIRS):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        wins += state.returns()[0] > 0
    return wins / THEIRS


def run() -> Iterator[Result]:
    first_seat_wins(PLAIN, 1)
    peer, theirs = best_time(_open_spiel, 3)
    seconds, ours = best_time(lambda: first_seat_wins(PLAIN, OURS), 3)
    job = "100,000 random games of 5×5 Dots and Squares"
    require_agreement(job, abs(ours - theirs) < 4 * 0.5 / THEIRS**0.5)
    peer *= 100_000 / THEIRS
    yield race(job, seconds * 100_000 / OURS, "OpenSpiel from a Python loop", peer, 50)
    peer = seconds_for_a_rollout(NAME, 20_000) * 100_000
    yield race("The same", seconds * 100_000 / OURS, "OpenSpiel in C++", peer)
    seconds, _ = best_time(lambda: first_seat_wins(POWERED, OURS), 3)
    job = "The same, with a power-up on 1 square in 5"
    yield race(job, seconds * 100_000 / OURS, "OpenSpiel in C++, plain,", peer)
    with tempfile.TemporaryDirectory() as cache:
        code = "from benchmarks.territory import *; first_seat_wins(PLAIN, 1)"
        first = first_run(code, cache)
        later = first_run(code, cache)
    job = "Starting up and compiling the game, once for each install"
    yield Result(
        job,
        duration(first),
        f"later starts {duration(later)}",
        f"{first / later:.0f}× as long",
        "none",
        True,
    )
