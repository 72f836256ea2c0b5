"""Keep the positions that a learner chooses, and give them their targets when the game ends."""

from balancebook.engines.games.bots.constants import HEADS, PROGRESS
from balancebook.engines.games.bots.learner import afterstates
from balancebook.engines.games.bots.learner.arrays import LearnerState
from balancebook.engines.games.bots.learner.results import result
from balancebook.engines.games.bots.network.replay import ROWS_KEPT, SAMPLES, Sample
from balancebook.engines.games.bots.network.rows import row_for
from balancebook.engines.games.bots.network.table import entry_for, new_entry
from balancebook.engines.games.machine.control import Code, Memory
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import unpacked
from balancebook.engines.jit.compiler import spliced
from balancebook.engines.jit.rng import Rng


@spliced
def _keep_rows(it: LearnerState, seat: int, at: int) -> int:
    """Those of the seat's view, once the changes are made. Returns how many there are."""
    changes = it.changes
    own = (seat - 1) * it.feature_map.dimensions[0].inputs
    end = at
    for place in range(own, own + it.views.seats[seat - 1].active):
        number = it.views.active[place]
        it.replay.rows[end] = it.views.inputs[own + number].row
        end += 1 - changes.is_listed[number]
    for place in range(1, changes.listed[0] + 1):
        number = changes.listed[place]
        row = row_for(
            it.network, number, it.views.inputs[own + number].value + changes.amounts[number]
        )
        changes.amounts[number] = changes.is_listed[number] = 0
        it.replay.rows[end] = row
        end += int(row != 0)
    changes.listed[0] = 0
    return end - at


@spliced
def keep(
    state: LearnerState,
    code: Code,
    m: Memory,
    seat: int,
    taken: int,
    best: int,
    is_exploratory: bool,
    rng: Rng,
) -> None:
    """After `rate_options`."""
    it = unpacked(state)
    rating = it.ratings[taken]
    if not rating.is_an_afterstate and taken == best:
        return
    counters = it.replay.counters[0]
    sample = it.replay.samples[counters.samples % SAMPLES]
    counters.samples += 1
    sample.seat = seat
    sample.hashed = rating.hashed
    sample.guess = rating.guess
    sample.is_exploratory = is_exploratory and taken != best
    sample.turn = m[r.LENGTH]
    sample.rows = 0
    for head in range(HEADS):
        sample.predicted[head] = rating.heads[head]
        sample.regret[head] = it.ratings[best].heads[head] - rating.heads[head]
    if rating.is_an_afterstate:
        node = it.nodes[0]
        value = m[m[r.OPTIONS] + node.first + taken * node.stride]
        afterstates.add_afterstate(state, code, seat, 0, value, False, rng)
        afterstates.add_scratch(state, seat, 0)
        room = ROWS_KEPT - counters.rows % ROWS_KEPT
        if room <= it.views.seats[seat - 1].active + it.changes.listed[0]:
            counters.rows += room
        sample.at = counters.rows
        sample.rows = _keep_rows(it, seat, sample.at % ROWS_KEPT)
        counters.rows += sample.rows
        m[r.BOTS_WORK] += 300 + 2 * sample.rows


@spliced
def _average_in(it: LearnerState, sample: Sample) -> None:
    it.tally[0].samples += 1
    place = entry_for(it.network, sample.hashed)
    if place >= 0:
        mean = it.network.table[place].means[it.policy[0].aim]
        target = sample.target[it.policy[0].aim]
        it.tally[0].repeats += 1
        it.tally[0].noise += (target - mean) ** 2
        it.tally[0].bias += (target - sample.guess) * (mean - sample.guess)
    else:
        place = new_entry(it.network, sample.hashed)
    if place >= 0:
        entry = it.network.table[place]
        entry.count += it.policy[0].recency if entry.count else 1
        for head in range(HEADS):
            entry.means[head] += (sample.target[head] - entry.means[head]) / entry.count


@spliced
def give_targets(it: LearnerState, m: Memory) -> None:
    """They are lambda-returns along each seat's own choices, with what it gave up to explore added back.

    When another seat explores, what follows says nothing of the choice before.
    """
    counters = it.replay.counters[0]
    dimensions = it.feature_map.dimensions[0]
    later = it.room
    first = max(counters.finished, counters.samples - SAMPLES)
    for seat in range(1, m[r.SEATS] + 1):
        is_cut = False
        for head in range(HEADS):
            later[head] = result(dimensions, m, seat, head, 0)
        for number in range(counters.samples - 1, first - 1, -1):
            sample = it.replay.samples[number % SAMPLES]
            if sample.seat != seat:
                is_cut |= sample.is_exploratory
            elif sample.rows or not is_cut:
                trace = 0.0 if is_cut else it.policy[0].trace_decay if sample.rows else 1.0
                for head in range(HEADS):
                    past = sample.turn if head == PROGRESS and dimensions.is_one_side else 0
                    sample.target[head] = later[head] - past
                    surprise = sample.target[head] - sample.predicted[head]
                    later[head] += sample.regret[head] - (1 - trace) * surprise
                if is_cut:
                    sample.rows = 0
                if sample.rows:
                    _average_in(it, sample)
                is_cut = False
    counters.finished = counters.samples
