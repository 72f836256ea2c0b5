"""One bot against another, with the seats rotated."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from balancebook.core.figure import value_of
from balancebook.core.stats.distribution import Outcome
from balancebook.core.stats.samples import sample_mean
from balancebook.core.value import Value
from balancebook.engines.arena.arena import Arena
from balancebook.engines.arena.game import LineUp
from balancebook.engines.arrays import Array
from balancebook.engines.games.league.calculated import Calculated
from balancebook.engines.games.league.performance import measured
from balancebook.engines.games.league.pooled import pooled
from balancebook.engines.games.league.simulated import average_share
from balancebook.engines.games.league.simulator import Simulator
from balancebook.engines.games.play.driver import STATUS
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.endings import aim_of, tally
from balancebook.engines.games.program.program import Aim

# A bot's seat in each line-up. With two seats, one match gives both bots' results.
SeatsTaken = tuple[int, ...]


class HeadToHead(NamedTuple):
    wins: Value  # alone
    ahead: Value  # of each other seat, with level as half
    aim: Value
    capped: Value


class Reply(NamedTuple):
    aim: Value
    capped: Value


def calculated(
    performance: Callable[[LineUp], Calculated | None],
    line_ups: list[LineUp],
    sides: list[SeatsTaken],
    aim: Aim,
) -> list[HeadToHead]:
    """For each side, or nothing if a line-up cannot be calculated."""
    found: list[list[HeadToHead]] = [[] for _ in sides]
    for place, line_up in enumerate(line_ups):
        if not (play := performance(line_up)) or not play.knows_who_wins:
            return []
        for parts, seat in zip(found, (it[place] for it in sides), strict=True):
            own = (
                play.chance(("share", seat)) if aim == "win" else value_of(play.spread((aim, seat)))
            )
            wins = play.chance(("win", seat))
            ahead = play.chance(("ahead", seat))
            parts.append(HeadToHead(wins, ahead, own, play.capped))

    def average(values: tuple[Value, ...]) -> Value:
        undefined = next((it for it in values if it.number is None), None)
        return undefined or Value.of(sum(it.ends[0] for it in values) / len(values))

    return [HeadToHead(*map(average, zip(*parts, strict=True))) for parts in found]


def simulated(
    arena: Arena,
    simulator: Simulator,
    line_ups: list[LineUp],
    sides: list[SeatsTaken],
    aim: Aim,
    deals: int,
) -> list[HeadToHead]:
    seats = len(line_ups)
    seed = arena.trials.seed
    shares = {(side, name): Counter[Outcome]() for side in sides for name in ("win", "ahead")}
    aims: dict[SeatsTaken, list[Array]] = {side: [] for side in sides}
    capped = Counter[Outcome]()
    for batch in arena.play(simulator, line_ups, deals):
        stopped = (batch[..., STATUS] == r.CAPPED).sum(1)
        capped.update(tally((stopped, np.full_like(stopped, seats))))
        for (side, name), counts in shares.items():
            tops, bottoms = zip(
                *(measured(batch[:, n], seats, (name, seat)) for n, seat in enumerate(side)),
                strict=True,
            )
            counts.update(tally((np.sum(tops, 0), np.sum(bottoms, 0))))
        for side, parts in aims.items():
            parts.append(
                np.mean(
                    [np.divide(*aim_of(batch[:, n], aim, seat)) for n, seat in enumerate(side)],
                    0,
                    np.float32,
                )
            )
    return [
        HeadToHead(
            average_share(shares[side, "win"], seats, seed),
            average_share(shares[side, "ahead"], seats, seed),
            sample_mean(np.concatenate(aims[side]), seed),
            average_share(capped, seats, seed),
        )
        for side in sides
    ]


def simulated_reply(
    arena: Arena, simulator: Simulator, line_ups: list[LineUp], aim: Aim, deals: int
) -> Reply:
    """Of the bot that has the first seat in the first line-up, the second in the second, and so on."""
    rows = np.concatenate(list(arena.play(simulator, line_ups, deals)))
    aims = [np.divide(*aim_of(rows[:, n], aim, n + 1)) for n in range(len(line_ups))]
    stopped = (rows[..., STATUS] == r.CAPPED).sum(1)
    capped = tally((stopped, np.full_like(stopped, len(line_ups))))
    seed = arena.trials.seed
    return Reply(sample_mean(np.mean(aims, 0), seed), average_share(capped, len(line_ups), seed))


def pooled_pairing(parts: tuple[HeadToHead, ...], is_for_a_win: bool) -> HeadToHead:
    wins, ahead, aim, capped = zip(*parts, strict=True)
    chance = partial(pooled, is_chance=True)
    return HeadToHead(chance(wins), chance(ahead), pooled(aim, is_for_a_win), chance(capped))
