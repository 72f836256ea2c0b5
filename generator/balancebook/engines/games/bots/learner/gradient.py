"""Record a learner's decisions, and turn a game's result into gradients for its weights."""

import math

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.features import arrays
from balancebook.engines.games.bots.features.arrays import FeatureMap
from balancebook.engines.games.bots.features.observation import reward
from balancebook.engines.games.bots.learner.arrays import (
    NOISE,
    STEPS,
    TAPE_CELLS,
    Experience,
    Parameters,
    Workspace,
)
from balancebook.engines.games.bots.learner.policy import dot
from balancebook.engines.games.machine.control import Memory
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.compiler import inlined, spliced, vectorised
from balancebook.engines.jit.rng import Rng, random_below, random_float

# How much of a return comes from the rest of the game, and not from the next step's value (lambda).
_TRACE = 0.97
_TRACE_IN_THE_TABLE = 0.3
_FAMILIAR = 4  # a count after which the table's value is trusted
_RECENCY = 3  # how much faster than a plain mean the table forgets, as play gets better
_LARGEST_ADVANTAGE = 6.0  # in usual ones


@vectorised
def _add_multiple(totals: Array, at: int, tape: Array, start: int, times: float, size: int) -> None:
    factor = np.float32(times)
    for feature in range(size):
        totals[at + feature] += factor * tape[start + feature]


@vectorised
def _keep(seen: Array, tape: Array, start: int, moments: Array, at: int, size: int) -> None:
    for feature in range(size):
        tape[start + feature] = seen[feature]
        moments[at + feature] += seen[feature]
        moments[at + size + feature] += seen[feature] * seen[feature]


@spliced
def explore(space: Workspace, experience: Experience, taken: int, rng: Rng) -> tuple[int, bool]:
    """Now and then another option in place of the one that was drawn, and whether it was chosen at random."""
    weighing = space.weighing[0]
    is_exploratory = random_float(rng) < experience.counters[0].epsilon and weighing.entry > 0
    if is_exploratory:
        other = random_below(rng, weighing.considered)
        taken = other if space.chances[other] > 0 else taken
    return taken, is_exploratory


@spliced
def record(
    m: Memory,
    feature_map: FeatureMap,
    parameters: Parameters,
    space: Workspace,
    experience: Experience,
    seat: int,
    taken: int,
    is_exploratory: bool,
) -> None:
    """After `weigh_options`. The rest of a very long game goes unrecorded."""
    counters = experience.counters[0]
    weighing = space.weighing[0]
    site = feature_map.sites[feature_map.site_at[m[r.PC]]]
    features = feature_map.traits[0].features
    at = counters.tape_at
    count = weighing.considered
    end = at + features + 2 * weighing.rows
    if end > TAPE_CELLS or counters.steps == STEPS:
        return
    step = experience.steps[counters.steps]
    counters.steps += 1
    counters.tape_at = end
    step.seat = seat
    step.taken = taken
    step.entry = weighing.entry
    step.rows = weighing.rows
    step.at = at
    step.value_row = site.first_row + arrays.VALUE_ROW
    step.guess = step.value = dot(
        parameters.weights, step.value_row * features, space.seen.features, features
    )
    if step.entry and parameters.table[step.entry] >= _FAMILIAR:
        step.value = parameters.table[step.entry + 1]
    _keep(
        space.seen.features,
        experience.tape,
        at,
        experience.moments,
        2 * site.choice * features,
        features,
    )
    step.is_exploratory = is_exploratory
    step.surprise = -math.log(space.chances[taken])
    for option in range(count):
        chance = space.chances[option]
        if chance > 1e-4:
            step.surprise += chance * math.log(np.float32(chance))
    for place in range(weighing.rows):
        space.row_scores[space.rows[place]] = 0
    for term in range(weighing.terms):
        option = space.term_options[term]
        space.row_scores[space.term_rows[term]] += space.term_amounts[term] * (
            (option == taken) - space.chances[option]
        )
    for place in range(weighing.rows):
        cell = at + features + 2 * place
        experience.tape[cell] = space.rows[place]
        experience.tape[cell + 1] = space.row_scores[space.rows[place]]
    m[r.BOTS_WORK] += 20 + 2 * count + (weighing.rows * features >> 4)


@inlined
def _average_in(table: Array, at: int, result: float) -> None:
    """The count is of about as many results as the mean still rests on."""
    table[at] += 1 / _RECENCY if table[at] >= _RECENCY else 1
    table[at + 1] += (result - table[at + 1]) / table[at]


@spliced
def learn(
    m: Memory, feature_map: FeatureMap, parameters: Parameters, experience: Experience
) -> None:
    """At the end of a game, from lambda-returns. Surprise is rewarded, so that it keeps exploring."""
    counters = experience.counters[0]
    features = feature_map.traits[0].features
    tape = experience.tape
    for seat in range(1, m[r.SEATS] + 1):
        experience.returns[seat] = reward(m, feature_map.traits[0], seat)
    spoiled = 0  # a bit for each seat whose next return came after another seat's exploratory move
    for place in range(counters.steps - 1, -1, -1):
        step = experience.steps[place]
        result = experience.returns[step.seat]
        is_spoiled = spoiled >> step.seat & 1
        spoiled = (-1 if step.is_exploratory else spoiled) & ~(1 << step.seat)
        if step.entry and not is_spoiled:
            _average_in(parameters.table, step.entry + 2 + 2 * step.taken, result)
        if step.is_exploratory or is_spoiled:
            experience.returns[step.seat] = (
                step.value
            )  # what followed says nothing of the earlier steps
            continue
        if step.entry:
            _average_in(parameters.table, step.entry, result)
        advantage = result - step.value
        experience.returns[step.seat] = step.value + advantage * (
            _TRACE if step.value == step.guess else _TRACE_IN_THE_TABLE
        )
        counters.squares += advantage**2
        counters.decisions += 1
        push = min(
            max(advantage / parameters.table[NOISE], -_LARGEST_ADVANTAGE), _LARGEST_ADVANTAGE
        )
        push += counters.entropy * step.surprise
        _add_multiple(
            experience.gradients,
            step.value_row * features,
            tape,
            step.at,
            result - step.guess,
            features,
        )
        for cell in range(step.at + features, step.at + features + 2 * step.rows, 2):
            if abs(tape[cell + 1]) > 1e-4:
                _add_multiple(
                    experience.gradients,
                    int(tape[cell]) * features,
                    tape,
                    step.at,
                    push * tape[cell + 1],
                    features,
                )
    counters.steps = counters.tape_at = 0
