"""Random games of Dots and Squares against OpenSpiel's, driven from Python. One core each."""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
import pyspiel

from balancebook.engines.arena.arena import Arena
from balancebook.engines.territory.game import Territory
from balancebook.engines.territory.rules import Effect, PowerUp, Rules
from balancebook.engines.trials import Trials
from benchmarks.timing import Result, best_time, duration, race, require_agreement

OURS, THEIRS = 200_000, 5_000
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
    game, rng, wins = (
        pyspiel.load_game("dots_and_boxes(num_rows=5,num_cols=5)"),
        random.Random(0),
        0,
    )
    for _ in range(THEIRS):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        wins += state.returns()[0] > 0
    return wins / THEIRS


def _first_game(cache: str) -> float:
    code = "from benchmarks.territory import *; first_seat_wins(PLAIN, 1)"
    environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
    return best_time(
        lambda: subprocess.run([sys.executable, "-c", code], env=environment, check=True), 1
    )[0]


def run() -> Iterator[Result]:
    first_seat_wins(PLAIN, 1)
    peer, theirs = best_time(_open_spiel, 3)
    seconds, ours = best_time(lambda: first_seat_wins(PLAIN, OURS), 3)
    job = "100,000 random games of 5×5 Dots and Squares"
    require_agreement(job, abs(ours - theirs) < 4 * 0.5 / THEIRS**0.5)
    peer *= 100_000 / THEIRS
    yield race(job, seconds * 100_000 / OURS, "OpenSpiel", peer, 50)
    seconds, _ = best_time(lambda: first_seat_wins(POWERED, OURS), 3)
    job = "The same, with a power-up on 1 square in 5"
    yield race(job, seconds * 100_000 / OURS, "OpenSpiel, plain,", peer)
    with tempfile.TemporaryDirectory() as cache:
        first, later = _first_game(cache), _first_game(cache)
    job = "Starting up and compiling the game, once for each install"
    yield Result(
        job,
        duration(first),
        f"later starts {duration(later)}",
        f"{first / later:.0f}× as long",
        "none",
        True,
    )
