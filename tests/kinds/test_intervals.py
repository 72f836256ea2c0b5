"""Over many seeds, each kind's intervals hold the truth 95 times in 100, and are no wider than that needs."""

from fractions import Fraction

import pytest

from balancebook.core.figure import value_of
from balancebook.kinds.kind import Context, Request
from balancebook.study.questions import open_design
from support.intervals import coverage, typical_error

SEEDS = 200

ODDS = """
kind = "odds"
let.dice = "roll(d6, 2)"
ask.hit = "max(dice) == 6"
ask.total = "sum(dice)"
"""
PROCESS = """
kind = "process"
players = 2
start = { hits = 0, tries = 0 }
next = { hits = "hits + (roll(d3) == 1)", tries = "tries + 1" }
until = "hits == 1"
ask.quick = "tries == 1"
"""
GAME = """
kind = "game"
players = 2
bots = ["random", "big"]
strategy.big.die = ["Six"]
player.pts = 0
score = "pts"
ask.both_high = "min(everyone.pts) >= 3"
rules = '''
take turns:
  choose die:
    "Two": pts = roll(d2)
    "Six": pts = roll(d6)
  if me == 2 and roll(d2) == 1: end
'''
"""
GAME_FIGURES = {
    "share": ("random", 1),
    "draw": ("random",),
    "score": ("random", 2),
    "game_length": ("random",),
    "both_high": ("big",),
    "beats": ("big", "random"),
    "picked": ("random", "die", "Six"),
}


def analyser(designer, table, places):
    (analysis,) = open_design(designer.write(f"[analysis.it]{table}"), None, {}).analyses.values()

    def values(**changes):
        spec = analysis.specs[0][1].model_copy(update=changes)
        report = analysis.kind.analyse(spec, Context("it", Request(frozenset(places))))
        return {name: value_of(report.figures[name].cells[at]) for name, at in places.items()}

    return values


def assert_calibrated(values, truths):
    runs = [values(method="simulate", trials=1_000, seed=seed) for seed in range(SEEDS)]
    for name, truth in truths.items():
        estimates, repeated = [it[name] for it in runs], [truth] * SEEDS
        assert 0.9 <= coverage(estimates, repeated) <= 0.995, name
        assert 0.82 <= typical_error(estimates, repeated) <= 1.18, name


def test_odds(designer):
    values = analyser(designer, ODDS, {"hit": (), "total": ()})
    assert_calibrated(values, {"hit": Fraction(11, 36), "total": 7})


@pytest.mark.slow
def test_process(designer):
    values = analyser(designer, PROCESS, {"quick": (), "steps": (), "wins": (1,)})
    assert_calibrated(values, {"quick": Fraction(1, 3), "steps": 3, "wins": Fraction(3, 5)})


@pytest.mark.slow
def test_game(designer):
    values = analyser(designer, GAME, GAME_FIGURES)
    solved = values(method="exact")
    assert not any(it.interval for it in solved.values())
    assert_calibrated(values, {name: it.number for name, it in solved.items()})
