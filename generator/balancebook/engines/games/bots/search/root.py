"""Share a search's simulations out between the likely options, and pick one."""

import math

from balancebook.engines.games.bots.interface import ask
from balancebook.engines.games.bots.search.tree import (
    DEEPEST,
    FALLBACK,
    RATE,
    Candidate,
    SearchState,
    simulate,
)
from balancebook.engines.games.bots.worlds import can_make_up, make_up
from balancebook.engines.games.machine.control import ANY_OPTION, Code, Memory, chooser
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import call, records, unpacked
from balancebook.engines.jit.compiler import inlined, spliced
from balancebook.engines.jit.rng import Rng, random_below, random_bits

MOST_CANDIDATES = 64
_RATED_CANDIDATES = 8
_HOPELESS = 12  # times the evaluator's error, below the best rating
_HORIZON_WITH_LUCK = 6
_LEAST_HORIZON = 1
_LIGHTEST_RATING = 0.05


@inlined
def _exchange(one: Candidate, other: Candidate) -> None:
    one.option, other.option = other.option, one.option
    one.utility, other.utility = other.utility, one.utility
    one.visits, other.visits = other.visits, one.visits
    one.total, other.total = other.total, one.total
    one.gaps, other.gaps = other.gaps, one.gaps
    one.squares, other.squares = other.squares, one.squares


@spliced
def _list_candidates(code: Code, m: Memory, it: SearchState, usual: int, rng: Rng) -> int:
    """The learner's own option first, and then the best rated. Returns how many there are."""
    error = it.counters[0].error
    options = m[r.OPTION_COUNT]
    call(
        it.callbacks[RATE].function,
        it.callbacks[RATE].state,
        code,
        m,
        rng,
        it.utilities,
        it.chances,
    )
    lowest = it.utilities[usual] - _HOPELESS * error
    count = 0
    option = usual
    while (
        count < min(options, _RATED_CANDIDATES if error else MOST_CANDIDATES)
        and it.utilities[option] >= lowest
    ):
        candidate = it.candidates[count]
        candidate.option = option
        candidate.utility = it.utilities[option]
        candidate.visits = 0
        candidate.total = candidate.gaps = candidate.squares = 0.0
        count += 1
        it.utilities[option] = -math.inf
        start = random_below(rng, options)
        for other in range(start, start + options):
            if it.utilities[other % options] > it.utilities[option]:
                option = other % options
    return count


@inlined
def _estimate(candidate: Candidate, weight: float) -> float:
    return (candidate.total + weight * candidate.utility) / (candidate.visits + weight)


@spliced
def _play_a_round(
    state: SearchState, code: Code, m: Memory, count: int, rng: Rng
) -> tuple[int, bool]:
    """A simulation for each candidate, with the same luck. Returns the choices made, and whether there was any luck."""
    it = unpacked(state)
    seat = chooser(code, m)
    seed = random_bits(rng)
    spent = 0
    total = 0.0
    is_sound = True
    has_luck = False
    for place in range(count):
        candidate = it.candidates[place]
        it.luck[0] = seed
        make_up(code, m, it.feature_map, it.world, it.luck)
        it.returns[seat] = candidate.utility
        choices = simulate(state, code, seat, candidate.option, rng)
        m[r.BOTS_WORK] += it.world.memory[r.WORK] + it.world.memory[r.BOTS_WORK]
        it.counters[0].simulations += 1
        has_luck |= it.luck[0] != seed
        is_sound &= choices >= 0
        spent += max(abs(choices), 1)
        candidate.latest = it.returns[seat]
        total += candidate.latest
    for place in range(count if is_sound else 0):
        candidate = it.candidates[place]
        candidate.visits += 1
        candidate.total += candidate.latest
        candidate.gaps += candidate.latest - total / count
        candidate.squares += (candidate.latest - total / count) ** 2
    return spent, has_luck


@spliced
def _weigh_ratings(it: SearchState, count: int, has_luck: bool) -> None:
    """The noisier the results, the more of them a rating is worth."""
    counters = it.counters[0]
    variance = 0.0
    for place in range(count):
        candidate = it.candidates[place]
        visits = max(candidate.visits, 1)
        variance += (
            (candidate.squares - candidate.gaps**2 / visits) / max(visits - 1, 1) / (count - 1)
        )
    counters.spread = math.sqrt(max(variance, 0.0))
    if not counters.error:
        counters.spread += 0.3
    elif has_luck:
        counters.horizon = _HORIZON_WITH_LUCK
        counters.weight = 1 + variance / counters.error**2


@spliced
def _halve(state: SearchState, code: Code, m: Memory, count: int, rng: Rng) -> None:
    """It leaves the best candidate first."""
    it = unpacked(state)
    counters = it.counters[0]
    spent = 0
    while count > 1:
        until = spent + (counters.budget - spent) // math.ceil(math.log2(count))
        while spent <= until and m[r.BOTS_WORK] < counters.most_work:
            choices, has_luck = _play_a_round(state, code, m, count, rng)
            spent += choices
            _weigh_ratings(it, count, has_luck)
        for newest in range(1, count):
            for place in range(newest, 0, -1):
                one = it.candidates[place]
                other = it.candidates[place - 1]
                if _estimate(one, counters.weight) > _estimate(other, counters.weight):
                    _exchange(one, other)
        count = (count + 1) // 2 if spent < counters.budget else 1


def search(state: SearchState, instructions: Code, m: Memory, rng: Rng) -> int:
    if m[r.OPTION_COUNT] == 1:
        return ANY_OPTION
    it = unpacked(state)
    code = records(instructions)
    counters = it.counters[0]
    usual = ask(it.callbacks[FALLBACK], code, m, rng)
    if not can_make_up(code, m, it.feature_map):
        return usual
    counters.searches += 1
    counters.edges = 0
    counters.spread = 0.0
    counters.horizon = _LEAST_HORIZON if counters.error else DEEPEST
    counters.weight = 1.0 if counters.error else _LIGHTEST_RATING
    _halve(state, code, m, _list_candidates(code, m, it, usual, rng), rng)
    return it.candidates[0].option
