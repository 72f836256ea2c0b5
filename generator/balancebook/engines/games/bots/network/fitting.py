"""Improve a network by stochastic gradient descent on a replay buffer, with RMSProp for each row."""

import math
from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.constants import (
    BIAS,
    FIRST_HEAD,
    FIXED_ROWS,
    HEAD_BIASES,
    HEADS,
    NO_ROW,
)
from balancebook.engines.games.bots.network.arrays import MOST_ROWS, ByHead, Network
from balancebook.engines.games.bots.network.heads import leaky, output
from balancebook.engines.games.bots.network.replay import ROWS_KEPT, SAMPLES, Replay, Sample
from balancebook.engines.games.bots.network.rows import grained, inherited
from balancebook.engines.jit import pages
from balancebook.engines.jit.callbacks import Callback, unpacked
from balancebook.engines.jit.compiler import compiled, inlined, spliced
from balancebook.engines.jit.lanes import WIDTH, Lanes, blank_rows, filled, load, store, total
from balancebook.engines.jit.records import Record, Vector, blanks
from balancebook.engines.jit.rng import Rng, random_below

BATCH = 64
_LARGEST_ERROR = 3.0
_MEMORY = 0.99
# A row whose gradients are much smaller than the bias's moves less, since it has little evidence.
_SOFTENING = 0.3


class Fit(Record):
    """What to do in one call."""

    batches: int
    window: int  # of the latest samples, to draw from
    rate: float
    importance: ByHead  # of each head's errors
    stamp: int  # the number of the batch
    usual_square: float  # the bias's
    work: int


class _FitState(NamedTuple):
    network: Network
    replay: Replay
    fit: Vector[Fit]
    gradients: Array
    used: Array  # how many rows this batch has used, and then those, each after its parent
    rng: Rng


@compiled
def _bring_in(state: _FitState, wanted: int) -> None:
    """Bring a row's weights up to date, after those that it builds on."""
    network, _, fit, gradients, used, _ = unpacked(state)
    stamp = fit[0].stamp
    waiting = 2 * MOST_ROWS
    used[waiting] = wanted
    while waiting <= 2 * MOST_ROWS:
        number = used[waiting]
        row = network.rows[number]
        missing = row.parent if network.rows[row.parent].stamp != stamp else row.shared
        if network.rows[missing].stamp != stamp:
            waiting -= 1
            used[waiting] = missing
            continue
        waiting += 1
        row.stamp = stamp
        used[0] += 1
        used[used[0]] = number
        store(network.weights, number, inherited(network, number) + load(network.own, number))
        store(gradients, number, filled(0))


@inlined
def _add(rows: Array, row: int, lanes: Lanes) -> None:
    store(rows, row, load(rows, row) + lanes)


@spliced
def _add_gradient(state: _FitState, sample: Sample) -> None:
    network, replay, fit, gradients, _, _ = unpacked(state)
    header = network.header[0]
    stamp = fit[0].stamp
    first = sample.at % ROWS_KEPT
    for place in range(first, first + sample.rows):
        if network.rows[replay.rows[place]].stamp != stamp:
            _bring_in(state, replay.rows[place])
    sums = load(network.weights, BIAS)
    for place in range(first, first + sample.rows):
        sums = sums + load(network.weights, replay.rows[place])
    hidden = leaky(sums, sums)
    back = filled(0)
    for head in range(HEADS):
        wanted = (sample.target[head] - header.centres[head]) / header.scales[head]
        error = min(max(wanted - output(network, hidden, head), -_LARGEST_ERROR), _LARGEST_ERROR)
        error *= fit[0].importance[head]
        gradients[HEAD_BIASES * WIDTH + head] += error
        _add(gradients, FIRST_HEAD + head, hidden * filled(error))
        back = back + load(network.weights, FIRST_HEAD + head) * filled(error)
    back = leaky(sums, back)
    _add(gradients, BIAS, back)
    for place in range(first, first + sample.rows):
        _add(gradients, replay.rows[place], back)


@spliced
def _descend(state: _FitState) -> None:
    network, _, fits, gradients, used, _ = unpacked(state)
    fit = fits[0]
    for place in range(used[0], 0, -1):
        number = used[place]
        row = network.rows[number]
        gradient = load(gradients, number)
        _add(gradients, row.parent, gradient)
        _add(gradients, row.shared, gradient * filled(row.multiple))
        square = total(gradient * gradient) / WIDTH
        # No step is more than three times the usual size.
        row.square = max(_MEMORY * row.square + (1 - _MEMORY) * square, square / 9)
        if number == BIAS:
            fit.usual_square = row.square
        rate = fit.rate * row.rate
        size = rate / math.sqrt(row.square + _SOFTENING * fit.usual_square + 1e-12)
        _add(network.own, number, gradient * filled(size))


def _fit(state: _FitState) -> int:
    network, replay, fits, _, used, rng = unpacked(state)
    fit = fits[0]
    counters = replay.counters[0]
    for _ in range(fit.batches):
        fit.stamp += 1
        network.rows[NO_ROW].stamp = fit.stamp
        used[0] = 0
        for number in range(BIAS, FIXED_ROWS):
            _bring_in(state, number)
        for _ in range(BATCH):
            age = random_below(rng, min(fit.window, counters.finished))
            sample = replay.samples[(counters.finished - 1 - age) % SAMPLES]
            if sample.rows and sample.at > counters.rows - ROWS_KEPT:
                _add_gradient(state, sample)
                fit.work += 100 + 4 * sample.rows
        _descend(state)
        fit.work += 30 * used[0]
    for number in range(BIAS, network.header[0].rows):
        store(
            network.weights, number, grained(inherited(network, number) + load(network.own, number))
        )
    fit.work += 10 * network.header[0].rows
    network.header[0].version += 1
    return 0


def fitter(network: Network, replay: Replay, rng: np.random.Generator) -> tuple[Fit, Callback]:
    """Calling the second does what the first says, and leaves the network ready to play."""
    fit = blanks(Fit, 1)
    fit[0].stamp = network.rows[NO_ROW].stamp
    state = _FitState(
        network,
        replay,
        fit,
        blank_rows(MOST_ROWS),
        pages.zeros(2 * MOST_ROWS + 1, np.int64),
        rng.integers(0, 2**63, 1, np.uint64),
    )
    return fit[0], Callback(_fit, state, (), "the learner's training")
