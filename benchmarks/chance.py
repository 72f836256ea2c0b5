"""Dice, decks and processes against Icepool, and the simulator against hand-written NumPy."""

import gc
import tempfile
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import icepool
import numpy as np
from icepool import Deck, Die

from balancebook.core.figure import value_of
from balancebook.kinds.kind import Context, Request
from balancebook.language import dice
from balancebook.study.questions import open_design
from benchmarks.timing import Result, best_time, race, require_agreement

DESIGNS = Path(__file__).parent.parent / "designs"
TRIALS = 1_000_000
REPEATS = 15
CARDS = ", ".join(f'{{ name = "Card {n}", land = {int(n < 24)} }}' for n in range(60))
THROWS = f"""
components.library.pieces = [{CARDS}]
analysis.hundred = {{ kind = "odds", ask.it = "sum(roll(d6, 100))" }}
analysis.best = {{ kind = "odds", ask.it = "sum(highest(roll(d10, 30), 10))" }}
analysis.opposed = {{ kind = "odds", ask.it = "count(roll(d10, 10) >= 8) > count(roll(d10, 10) >= 8)" }}
analysis.hands = {{ kind = "odds", ask.it = "sum(deal(library, 7).land) > sum(deal(library, 7).land)" }}
[analysis.ability]
kind = "odds"
method = "simulate"
trials = {TRIALS}
ask.it = "sum(highest(roll(d6, 4), 3))"
"""


def _ours(file: Path, name: str, figure: str, point: int = 0) -> Callable[[], Any]:
    """From the analysis as read, to the figure."""
    analysis = open_design(file, None, {}).analyses[name]
    context = Context(name, Request(frozenset({figure})))

    def work() -> Any:
        dice.explode.cache_clear()
        return analysis.kind.analyse(analysis.specs[point][1], context).figures[figure].cells[()]

    return work


def _d(sides: int) -> Die:
    """A new die each time: Icepool keeps its results on the die."""
    return Die(range(1, sides + 1))


EVALUATORS = [it for it in gc.get_objects() if issubclass(type(it), icepool.MultisetEvaluator)]


def _forget() -> None:
    """Icepool's evaluators also keep their results, which would answer every repeat for free."""
    for evaluator in EVALUATORS:
        vars(evaluator).pop("_cache", None)


def _opposed() -> Die:
    successes = 10 @ (_d(10) >= 8)
    return successes > successes


def _hands() -> Die:
    library = Deck(range(60)).map(lambda card: int(card < 24))
    return (
        library.deal(7)
        .sum()
        .map(lambda mine: Deck({1: 24 - mine, 0: 29 + mine}).deal(7).sum() < mine)
    )


def _risk() -> Die:
    d6, hits = _d(6), {}
    for red in (1, 2, 3):
        for white in (1, 2):
            pairs = min(red, white)
            hits[red, white] = icepool.map(
                lambda a, b: sum(x > y for x, y in zip(a, b, strict=True)),
                d6.pool(red).highest(pairs),
                d6.pool(white).highest(pairs),
            )

    def throw(attackers: int, defenders: int) -> Any:
        if not attackers or not defenders:
            return attackers, defenders
        pairs = min(attackers, defenders, 2)
        won = hits[min(attackers, 3), min(defenders, 2)]
        return won.map(lambda n: (attackers - pairs + n, defenders - n))

    return Die([(10, 10)]).map(throw, star=True, repeat="inf").marginals[1] == 0


def _race(jumps: dict[int, int]) -> Fraction:
    d6 = _d(6)

    def spin(square: int) -> Any:
        return d6.map(lambda n: square if square + n > 100 else jumps.get(square + n, square + n))

    return Die([0]).mean_time_to_absorb(spin)


def _by_hand() -> np.ndarray:
    rolls = np.random.default_rng(0).integers(1, 7, (4, TRIALS), np.int8)
    return np.bincount(rolls.sum(0, np.int8) - rolls.min(0))


def _versus(job: str, ours: Callable[[], Any], theirs: Callable[[], Any]) -> Result:
    seconds, found = best_time(ours, REPEATS)
    peer, expected = best_time(theirs, REPEATS, before=_forget)
    mean = expected.mean() if isinstance(expected, Die) else expected
    require_agreement(job, abs(float(value_of(found)) - mean) < 1e-9)
    return race(job, seconds, "Icepool", peer, 1)


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "throws.toml")).write_text(THROWS, encoding="utf-8")
        ours = {
            name: _ours(file, name, "it")
            for name in ("hundred", "best", "opposed", "hands", "ability")
        }
    yield _versus("The sum of 100d6", ours["hundred"], lambda: 100 @ _d(6))
    yield _versus("The best 10 of 30d10", ours["best"], lambda: _d(10).highest(30, 10))
    yield _versus("Ten d10 against ten, by successes", ours["opposed"], _opposed)
    yield _versus("Lands in two hands of 7 from 60 cards", ours["hands"], _hands)
    yield _versus(
        "Risk, 10 armies against 10", _ours(DESIGNS / "dice.toml", "battle", "conquered", 3), _risk
    )
    table = open_design(DESIGNS / "race.toml", None, {}).tables["params"]["jumps"]
    jumps = {int(start): end for start, end in table.items()}
    length = _ours(DESIGNS / "race.toml", "race", "steps")
    yield _versus(
        "Chutes and Ladders: all lengths (Icepool: the mean)", length, lambda: _race(jumps)
    )
    job = "A million simulated best 3 of 4d6"
    (seconds, found), (peer, counts) = best_time(ours["ability"], 5), best_time(_by_hand, 5)
    require_agreement(job, abs(float(found.mean()) - counts @ np.arange(19) / TRIALS) < 0.02)
    yield race(job, seconds, "NumPy by hand", peer, 1 / 3)
