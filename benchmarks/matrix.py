"""Zero-sum games against Gambit's rational solver and Nashpy's floating-point one."""

import warnings
from collections.abc import Iterator
from fractions import Fraction

import nashpy
import numpy as np
import pygambit

from balancebook.engines.matrix import zero_sum
from balancebook.engines.matrix.game import expected, in_whole_numbers, shares
from benchmarks.timing import Result, best_time, race, require_agreement


def _ours(size: int) -> tuple[np.ndarray, float, Fraction]:
    """From a table of fractions to a proved value, both mixes, and their ranges."""
    payoffs = np.random.default_rng(size).integers(-100, 101, (size, size))
    table = [[Fraction(cell) for cell in row] for row in payoffs.tolist()]

    def solve() -> Fraction:
        chosen = zero_sum.solve(in_whole_numbers(table)).chosen
        assert all(map(shares, chosen))
        return expected(table, chosen)

    return payoffs, *best_time(solve, 5)


def run() -> Iterator[Result]:
    job = "50×50 zero-sum, proved"
    payoffs, ours, value = _ours(50)
    game = pygambit.Game.from_arrays(payoffs, -payoffs)
    peer, found = best_time(lambda: pygambit.nash.lp_solve(game, rational=True), 1)
    require_agreement(job, found.equilibria[0].payoff(next(iter(game.players))) == value)
    yield race(job, ours, "Gambit's rational LP", peer, 50)

    job = "200×200 zero-sum, proved"
    payoffs, ours, value = _ours(200)
    with warnings.catch_warnings(action="ignore"):
        peer, (rows, columns) = best_time(nashpy.Game(payoffs).linear_program, 5)
    require_agreement(job, abs(rows @ payoffs @ columns - float(value)) < 1e-6)
    yield race(job, ours, "Nashpy's floating-point LP", peer, 1 / 3)
