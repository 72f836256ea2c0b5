"""Whole games against OpenSpiel, pyminion and a solver written for Pig alone. One core each."""

import logging
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numba
import numpy as np
from pyminion.bots.examples import BigMoney
from pyminion.expansions.base import base_set
from pyminion.game import Game

from balancebook.engines.games.league.league import GameLeague, LeagueSettings
from balancebook.engines.games.play.driver import LENGTH
from balancebook.engines.games.play.seating import Driver
from balancebook.engines.games.solving.best import Best
from balancebook.engines.trials import Trials
from balancebook.study.questions import open_design
from benchmarks.timing import Result, best_time, first_run, race, require_agreement, within
from benchmarks.with_open_spiel import seconds_for_a_rollout, seconds_for_a_simulation

GAMES = Path(__file__).parent.parent / "tests/games"
SIMULATIONS = 20_000
PIG_GAMES = 200_000
DUELS = 50_000
THEIR_DUELS = 500


def league_of(
    name: str, method: Any = "auto", games: int = 0, variant: str | None = None
) -> GameLeague:
    (analysis,) = open_design(GAMES / f"{name}.toml", variant, {}).analyses.values()
    spec: Any = analysis.specs[0][1]
    return GameLeague(
        spec.program,
        LeagueSettings(spec.aim, method, spec.move_cap, spec.search_budget),
        Trials(games, 0, ""),
    )


def _average_length(name: str, bot: str, games: int) -> float:
    league = league_of(name, "simulate", games)
    batches = league.arena.play(league.simulator, [[bot, bot]], games)
    return sum(int(it[..., LENGTH].sum()) for it in batches) / games


def _pyminion() -> float:
    logging.disable()
    players = [BigMoney("one"), BigMoney("two")]
    game = Game(players, [base_set], random_order=False, log_stdout=False)
    return (
        sum(sum(it.turns for it in game.play().player_summaries) for _ in range(THEIR_DUELS))
        / THEIR_DUELS
    )


@numba.njit(fastmath=True)
def _pig_alone(target: int) -> float:
    """Value iteration over each pair of scores, highest total first."""
    start = np.zeros((target, target))
    pots = np.ones(target + 6)
    for total in range(2 * target - 2, -1, -1):
        for low in range(max(0, total - target + 1), total // 2 + 1):
            change = 1.0
            while change > 1e-13:
                change = 0.0
                for own, other in ((low, total - low), (total - low, low)):
                    bust = 1 - start[other, own]
                    ahead = 5.0
                    pots[target - own : target - own + 6] = 1
                    for pot in range(target - own - 1, -1, -1):
                        rolled = (bust + ahead) / 6
                        pots[pot] = max(rolled, 1 - start[other, own + pot]) if pot else rolled
                        ahead += pots[pot + 1] - pots[pot + 6]
                    change = max(change, abs(pots[0] - start[own, other]))
                    start[own, other] = pots[0]
    return float(start[0, 0])


def solved(name: str, variant: str | None = None) -> float:
    best = league_of(name, variant=variant).best
    assert isinstance(best, Best)
    return best.aim_at(0, 1)


def _search() -> Iterator[Result]:
    """Both sides search the start of Pig. Ours has a budget of choices, so its simulations are counted."""
    peer = seconds_for_a_simulation("pig", SIMULATIONS)
    seating = league_of("pig").seating(["search"] * 2)
    for job, is_guided, target in (
        ("100,000 simulations of a search in Pig", False, 2),
        ("The same, judged by the learner", True, 0),
    ):
        bot = replace(
            seating.bots[0], budget=90 * SIMULATIONS, is_guided=is_guided, most_work=2**62
        )
        driver = Driver(replace(seating, bots=[bot] * 2, move_cap=2))

        def search(driver: Driver = driver) -> int:
            (agent,) = driver.agents.values()
            counters = agent.choose.state.counters[0]
            counters.simulations = 0
            driver.play(np.array([1], np.uint64))
            return int(counters.simulations)

        seconds, simulations = best_time(search, 5)
        yield race(
            job, seconds * 100_000 / simulations, "OpenSpiel's MCTS in C++", peer * 100_000, target
        )


def play_at_random() -> None:
    _average_length("pig", "random", 1)


def compile_everything() -> None:
    solved("pig", "short")


def run() -> Iterator[Result]:
    compile_everything()
    peer = seconds_for_a_rollout("pig", 50_000)
    seconds, _ = best_time(lambda: _average_length("pig", "random", PIG_GAMES), 3)
    yield race(
        "100,000 random games of Pig",
        seconds * 100_000 / PIG_GAMES,
        "OpenSpiel in C++",
        peer * 100_000,
        5,
    )
    job = "10,000 games of the deck-builder, buying only money"
    peer, theirs = best_time(_pyminion, 3)
    seconds, ours = best_time(lambda: _average_length("deck-builder", "money", DUELS), 3)
    require_agreement(job, abs(ours - theirs) < 0.6)
    yield race(job, seconds * 10_000 / DUELS, "pyminion", peer * 10_000 / THEIR_DUELS, 50)
    job = "Pig to 100, solved"
    _pig_alone(2)
    peer, theirs = best_time(lambda: _pig_alone(100), 5)
    seconds, ours = best_time(lambda: solved("pig"), 3)
    require_agreement(job, abs(ours - theirs) < 1e-9)
    yield within(job, seconds, "a solver for Pig alone", peer, 20)
    yield from _search()
    with tempfile.TemporaryDirectory() as cache:
        seconds = first_run("from benchmarks.games import *; play_at_random()", cache)
        peer = first_run("from benchmarks.territory import *; first_seat_wins(PLAIN, 1)", cache)
    yield within("Starting up and compiling for random play", seconds, "Dots and Squares", peer, 1)
    with tempfile.TemporaryDirectory() as cache:
        seconds = first_run("from benchmarks.games import *; compile_everything()", cache)
    yield within(
        "Starting up and compiling the engine and the solver", seconds, "Dots and Squares", peer, 2
    )
