"""Dice, decks and processes against Icepool, and the simulator against hand-written NumPy."""

import gc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import icepool
import numpy as np
from icepool import Die

from balancebook.core.figure import value_of
from balancebook.kinds.kind import Context, Request
from balancebook.language import dice
from balancebook.language.operations import groups
from balancebook.study.questions import open_design
from benchmarks import with_icepool as peer
from benchmarks.timing import Result, best_time, race, require_agreement
from benchmarks.with_icepool import d

ROOT = Path(__file__).parent.parent
OWN = ROOT / "benchmarks/questions.toml"
RISK = ROOT / "designs/dice.toml"
RACE = ROOT / "examples/race.toml"
POOLS, OPPOSED = (ROOT / f"tests/examples/cases/{name}.toml" for name in ("pools", "opposed"))
TRIALS = 1_000_000
REPEATS = 7
# On a question that takes Icepool longer than this, we may be at most twice as slow.
NOTICEABLE = 0.010
EVALUATORS = [it for it in gc.get_objects() if issubclass(type(it), icepool.MultisetEvaluator)]


def _jumps() -> dict[int, int]:
    return {
        int(start): end
        for start, end in open_design(RACE, None, {}).tables["params"]["jumps"].items()
    }


# Each question: its title, where we ask it, and how Icepool does.
QUESTIONS: list[tuple[str, Path, str, Callable[[], Any]]] = [
    ("The sum of 100d6", OWN, "hundred.it", lambda: 100 @ d(6)),
    ("The best 10 of 30d10", OWN, "best.it", lambda: d(10).highest(30, 10)),
    ("World of Darkness: ten d10 against ten", OWN, "successes.it", peer.successes),
    ("World of Darkness: 9-again on four dice", POOLS, "nine_again.hits", peer.nine_again),
    ("World of Darkness: 10-again on ten dice, less the ones", POOLS, "ten_again.net", peer.ten_again),
    ("Legend of the Five Rings: roll 10, keep 5", OWN, "keep.it", lambda: d(10).explode(depth=3).highest(10, 5)),
    ("Savage Worlds: a raise with the wild die", OWN, "wild.it", peer.wild_die),
    ("3d6, each exploding once", POOLS, "once.total", lambda: 3 @ d(6).explode([6], depth=1)),
    ("Blades in the Dark: four dice", POOLS, "tiers.result", peer.tiers),
    ("Outgunned: points for matches in 7d6", POOLS, "matches.points", peer.matches),
    ("One-Roll Engine: the widest set in 10d10", OWN, "width.it", lambda: d(10).pool(10).largest_count()),
    ("How many of 12d10 show the highest", OWN, "top_set.it", peer.top_set),
    ("Neon City Overdrive: 5d6 less 3 danger dice", POOLS, "danger.best", peer.danger),
    ("The best two of 8d10 that 6d10 do not cancel", OWN, "cancel.it", peer.cancel),
    ("The best of 6d6 that matches no wound", OPPOSED, "hurt.best", peer.hurt),
    ("Infinity: five d20 face to face", OPPOSED, "face_to_face.hits", peer.face_to_face),
    ("D&D: one set of scores covers another", POOLS, "arrays.covers", peer.arrays),
    ("Warhammer: 40 shots to hit, wound and save", OWN, "wounds.it", peer.wounds),
    ("Magic: lands in two hands", OWN, "lands.it", peer.lands),
    ("Magic: a key card within two mulligans", POOLS, "mulligans.found", peer.mulligans),
    ("Poker: a straight in seven cards", OWN, "straight.it", lambda: peer.ranks(2).deal(7).largest_straight() >= 5),
    ("Poker: a full house in seven cards", OWN, "full_house.it", peer.full_house),
    ("Cribbage: fifteens", POOLS, "cribbage.fifteens", peer.fifteens),
    ("Cribbage: pairs", POOLS, "cribbage.pairs", peer.pairs),
    ("An exact finish, given a six first", POOLS, "lucky_start.exact", peer.lucky_start),
    ("Sixes on the way to square 60", OWN, "turns.it", peer.sixes),
    ("Risk: 10 armies against 10", RISK, "battle.conquered", peer.risk),
    ("Chutes and Ladders: all lengths (Icepool: the mean)", RACE, "race.steps", partial(peer.race, _jumps())),
]  # fmt: skip


def _ours(file: Path, name: str) -> Callable[[], Any]:
    """From the analysis as read, to the figure. Of a sweep, it is the point with 10 against 10."""
    analysis_id, figure = name.split(".")
    analysis = open_design(file, None, {}).analyses[analysis_id]
    spec = analysis.specs[3 if analysis.swept else 0][1]
    context = Context(analysis_id, Request(frozenset({figure})))

    def work() -> Any:
        cells = analysis.kind.analyse(spec, context).figures[figure].cells
        return cells.get(()) or cells["mixed",]

    return work


def _forget() -> None:
    """Both tools keep results, which would answer every repeat for free."""
    for evaluator in EVALUATORS:
        vars(evaluator).pop("_cache", None)
    for remembered in (dice.explode, groups.group, groups.set_of):
        remembered.cache_clear()


def _by_hand() -> np.ndarray:
    rolls = np.random.default_rng(0).integers(1, 7, (4, TRIALS), np.int8)
    return np.bincount(rolls.sum(0, np.int8) - rolls.min(0))


def run() -> Iterator[Result]:
    ratios = []
    for job, file, name, theirs in QUESTIONS:
        seconds, found = best_time(_ours(file, name), REPEATS, before=_forget)
        against, expected = best_time(theirs, REPEATS, before=_forget)
        mean = expected.mean() if isinstance(expected, Die) else expected
        require_agreement(
            job, found.method != "simulated" and abs(float(value_of(found)) - mean) < 1e-9
        )
        ratios.append(against / seconds)
        yield race(job, seconds, "Icepool", against, 0.5 if against > NOTICEABLE else 0)
    mean = geometric_mean(ratios)
    yield Result(
        f"The geometric mean of those {len(ratios)}",
        "",
        "",
        f"{mean:.2f}× as fast",
        "3×",
        mean >= 3,
    )
    job = "A million simulated best 3 of 4d6"
    (seconds, found) = best_time(_ours(OWN, "ability.it"), 5)
    (against, counts) = best_time(_by_hand, 5)
    require_agreement(job, abs(float(found.mean()) - counts @ np.arange(19) / TRIALS) < 0.02)
    yield race(job, seconds, "NumPy by hand", against, 1 / 3)
