"""How much better one learner does than another in its place, on the same deals."""

from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.interface import Bot
from balancebook.engines.games.bots.learner.training import in_each_seat
from balancebook.engines.games.league.simulator import Simulator
from balancebook.engines.games.play.driver import LENGTH
from balancebook.engines.games.play.seating import Driver
from balancebook.engines.games.program.endings import aim_of
from balancebook.engines.games.program.program import Aim

_MOST_DEALS = 5_000


class Comparison(NamedTuple):
    """For the aim, the lead and, where all play as one side, the game's length."""

    gains: list[Array]  # by deal
    results: list[Array]  # the first learner's, by deal and seat

    @property
    def aim(self) -> Array:
        return self.gains[0]


def compare(
    simulator: Simulator, aim: Aim, bot: Bot, other: Bot, rng: np.random.Generator, work: float
) -> Comparison:
    """The other takes each seat in turn, or all of them if they are one side."""
    seats = simulator.image.program.seats
    is_one_side = simulator.has_one_side
    line_ups = [[other] * seats] if is_one_side else in_each_seat(other, bot, seats)

    def results(rows: Array, seat: int) -> list[Array]:
        found = [np.divide(*aim_of(rows, it, seat)) for it in (aim, "lead")]
        return [*found, rows[:, LENGTH] * is_one_side]

    seeds = rng.integers(0, 2**53, _MOST_DEALS, np.uint64)
    share = int(work / (1 + len(line_ups)))
    usual = simulator.played(Driver(simulator.seating_of([bot] * seats)), seeds, share)
    before = []
    after = []
    for seat, bots in enumerate(line_ups, 1):
        rows = simulator.played(Driver(simulator.seating_of(bots)), seeds[: len(usual)], 3 * share)
        before.append(results(usual, seat))
        after.append(results(rows, seat))
    deals = min(len(it[0]) for it in after)
    own, theirs = (
        np.array([[it[:deals] for it in seat] for seat in one]) for one in (before, after)
    )
    return Comparison(list((own - theirs).mean(0)), [it.ravel() for it in own.swapaxes(0, 1)])
