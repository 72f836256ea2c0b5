"""List a game's graph if it fits, and find out quickly if it does not."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from balancebook.core.lazy import lazy
from balancebook.engines.games import limits
from balancebook.engines.games.league.simulator import Simulator
from balancebook.engines.games.program.program import Aim, Program, RunningScore
from balancebook.engines.games.solving.listing.explorer import (
    GraphLimits,
    TooManyPositions,
    explore,
)
from balancebook.engines.games.solving.listing.graph import GameGraph
from balancebook.engines.games.solving.listing.size import PositionSample, why_large

# Ever larger samples of positions, each with how far past the limit its estimate must be to be believed.
_SAMPLES = ((400_000, 2.0), (2_000_000, 1.25))
_FIRST_MARGIN = 4
_WORTH_A_LARGER_SAMPLE = 250_000
_WORTH_THE_HIGHER_LIMIT = 1_000_000


@dataclass(frozen=True)
class Unlisted:
    limit: int
    cause: Callable[[], str]

    @lazy
    def reason(self) -> str:
        message = f"the game is too large to solve: the limit is {self.limit:,} positions"
        return ", and ".join(filter(None, [message, self.cause()]))


def _droppable(program: Program, aim: Aim) -> tuple[RunningScore, ...]:
    """Who wins, and a lead over several others, are not sums of what is scored on the way."""
    is_a_sum = aim == "score" or (aim == "lead" and program.seats <= 2)
    return tuple(it for it in program.running_scores if is_a_sum or not it.is_ranked)


def _as_positions(sample: PositionSample, is_small: bool) -> float:
    """Rolls count by how much of the graph's room for nodes or for edges they take."""
    if not sample.is_of_rolls:
        return max(sample.least_positions(), sample.least_positions(only_late=is_small))
    room = GraphLimits(1)
    faces = sample.faces / max(len(sample.hashes), 1)
    return sample.least_rolls() * max(1 / room.nodes, faces / room.edges)


def _estimate(
    simulator: Simulator, dropped: tuple[RunningScore, ...], is_of_rolls: bool, most: int
) -> float:
    """How many positions there are at least, or infinity if they are clearly over the limit."""
    estimate = _as_positions(simulator.small_sample(dropped, is_of_rolls), is_small=True)
    if estimate > _FIRST_MARGIN * most:
        return math.inf
    for positions, margin in _SAMPLES:
        if estimate > (most / 2 if is_of_rolls else _WORTH_A_LARGER_SAMPLE):
            sample = simulator.larger_sample(dropped, is_of_rolls, positions)
            estimate = _as_positions(sample, is_small=False)
            if estimate > margin * most:
                return math.inf
    return estimate


def _attempt(
    simulator: Simulator,
    dropped: tuple[RunningScore, ...],
    usual: int,
    most: int,
    on_work: Callable[[float], None],
) -> GameGraph | Unlisted:
    """It goes past the usual limit only where random play shows that the game is large, and may fit."""
    estimate = _estimate(simulator, dropped, False, most)
    if estimate == math.inf:
        return Unlisted(most, lambda: why_large(simulator.small_sample(dropped)))
    limit = most if estimate > _WORTH_THE_HIGHER_LIMIT else usual
    if _estimate(simulator, dropped, True, limit) == math.inf:
        return Unlisted(limit, lambda: why_large(simulator.small_sample(dropped, True)))
    try:
        graph = explore(simulator.image, GraphLimits(limit), dropped)
    except TooManyPositions as error:
        on_work(GraphLimits(limit).operations)
        cause = why_large(error.graph)  # at once, so that the graph can be freed
        return Unlisted(limit, lambda: cause)
    on_work(1_000 * len(graph.target))
    return graph


def list_game(
    simulator: Simulator, aim: Aim, is_wanted_exact: bool, on_work: Callable[[float], None]
) -> GameGraph | Unlisted:
    """Running scores are left out only if they must be, since the spread of scores is then simulated."""
    most = limits.MOST_POSITIONS
    usual = most if is_wanted_exact else limits.POSITIONS
    dropped = _droppable(simulator.image.program, aim)
    whole = _attempt(simulator, (), usual, usual if dropped else most, on_work)
    if isinstance(whole, GameGraph) or not dropped:
        return whole
    found = _attempt(simulator, dropped, usual, most, on_work)
    return whole if isinstance(found, GameGraph) and not found.can_stand_for_the_game else found
