"""Learn from a few random games what sizes of number a game deals in."""

from dataclasses import dataclass

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.program import endings, layout
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program.program import Aim, Program


@dataclass(frozen=True)
class GameSurvey:
    numbers: dict[str, tuple[int, int]]  # the least and the most offered, by choice
    added: Array  # by pile and kind: how many came from the box
    centre: float  # of the aim's values
    spread: float


def survey(program: Program, aim: Aim, events: Array, rows: Array) -> GameSurvey:
    offered = events[(events[:, 0] == ev.OFFERED) & (events[:, 3] != layout.PASS)]
    numbers = {}
    for name in {site.name for site in program.sites.values()}:
        places = [
            pc
            for pc, it in program.sites.items()
            if it.name == name and it.labels is None and not it.group
        ]
        if len(values := offered[np.isin(offered[:, 2], places), 3]):
            numbers[name] = int(values.min()), int(values.max())
    added = np.zeros((len(program.piles), len(program.kinds)))
    fresh = events[(events[:, 0] == ev.MOVED) & (events[:, 2] == 0)]
    for name in {it.name for it in program.piles}:
        alike = [n for n, it in enumerate(program.piles) if it.name == name]
        own = fresh[np.isin(fresh[:, 3], [program.piles[n].address for n in alike])]
        added[alike] = np.bincount(own[:, 4], own[:, 5], len(program.kinds))
    aims = np.concatenate(
        [np.divide(*endings.aim_of(rows, aim, seat + 1)) for seat in range(program.seats)]
    )
    return GameSurvey(
        numbers, added, float(aims.mean()), 0.5 if aim == "win" else float(aims.std()) or 1.0
    )
