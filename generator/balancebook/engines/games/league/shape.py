"""How games between learners go: each seat's chances turn by turn, and where the points come from."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.league.advice.adviser import transcripts
from balancebook.engines.games.league.advice.facts import facts_for
from balancebook.engines.games.league.learners import Learners
from balancebook.engines.games.play.driver import LENGTH, STATUS
from balancebook.engines.games.play.naming import spaced
from balancebook.engines.games.play.seating import Driver
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.endings import aim_of
from balancebook.engines.games.program.program import Program

_GAMES_FOR_POINTS = 100  # for each learner
_WORK_FOR_POINTS = 200_000_000
_EVENTS = 200_000
_MOST_PIECES_NAMED = 10


class Course(NamedTuple):
    """Of one finished game."""

    chances: Array  # by turn from 0, and seat: its latest estimate of its own share of the win
    shares: Array  # by seat, at the end


def courses(learners: Learners) -> list[Course]:
    simulator = learners.simulator
    program = simulator.image.program
    found = []
    for it in transcripts(learners, facts_for(program, [])[1], "courses"):
        shares = np.stack(
            [np.divide(*aim_of(it.rows, "win", n + 1)) for n in range(program.seats)], 1
        )
        starts = np.searchsorted(it.decisions["game"], np.arange(len(it.rows) + 1))
        for game in np.flatnonzero(it.rows[:, STATUS] != r.CAPPED):
            chances = np.tile(shares.mean(0), (it.rows[game, LENGTH] + 1, 1))
            for _, turn, seat, _, chance, _ in it.decisions[
                starts[game] : starts[game + 1]
            ].tolist():
                # A team's members all speak for it.
                seats = slice(None) if simulator.has_one_side else seat - 1
                chances[max(turn, 1) :, seats] = min(max(chance, 0.001), 1)
            if not simulator.has_one_side:
                chances *= shares.sum(1).mean() / np.maximum(chances.sum(1, keepdims=True), 1e-9)
            found.append(Course(np.minimum(chances, 1), shares[game]))
    return found


def _from_statements(program: Program, events: Array, points: Counter[str]) -> None:
    is_shared = {it.address: not it.seat for it in program.numbers}
    (places,) = np.nonzero(events[:-1, 0] == ev.SCORED)
    rolls = (ev.ROLLED, ev.COUNTED, ev.SETTLED)
    for place in places.tolist():
        change = next((it for it in events[place + 1 :] if it[0] not in rolls), events[place])
        # Nothing is logged if the number stays as it was, and then this may be another's change.
        if change[0] == ev.CHANGED and change[2] in program.scored_cells:
            seats = program.seats if is_shared[change[2]] else 1
            points[program.scoring_names[events[place, 3]]] += seats * int(change[3] - change[4])


def _from_piles(program: Program, m: Array, points: Counter[str]) -> None:
    for name, field in program.scored_piles:
        amounts = [program.traits.amounts.get(it, {}).get(field, 0) for it in program.kinds]
        is_by_piece = sum(map(bool, amounts)) <= _MOST_PIECES_NAMED
        for pile in (it for it in program.piles if it.name == name):
            counts = m[pile.address + 1 :][: len(amounts)]
            for kind in np.flatnonzero(counts).tolist():
                source = program.labels[program.kinds[kind]] if is_by_piece else spaced(name)
                seats = 1 if pile.seat else program.seats
                points[source] += seats * amounts[kind] * int(counts[kind])  # type: ignore[assignment]


def points(learners: Learners) -> list[tuple[float, Counter[str]]]:
    """For some games: all the seats' scores together, and how much of that came from each source."""
    simulator = learners.simulator
    program = simulator.image.program

    def play(number: int) -> list[tuple[float, Counter[str]]]:
        driver = Driver(simulator.seating_of([learners.trained[number]] * program.seats), _EVENTS)
        seeds = learners.generator("points", number).integers(
            0, 2**53, _GAMES_FOR_POINTS, np.uint64
        )
        found = []
        work = 0
        for seed in seeds.reshape(-1, 1):
            rows = simulator.played(driver, seed)
            sources = Counter[str]()
            _from_statements(program, driver.machine.take_events(), sources)
            _from_piles(program, driver.machine.memory, sources)
            scores = (np.divide(*aim_of(rows, "score", it + 1)) for it in range(program.seats))
            found.append((float(sum(it[0] for it in scores)), sources))
            if (work := work + driver.work) > _WORK_FOR_POINTS:
                break
        return found

    has_sources = program.scored_piles or program.scoring_names
    return [it for part in learners.each(play) for it in part] if has_sources else []
