"""Record a learner's decisions, and turn a game's result into slopes for its weights."""

import math

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots import layout
from balancebook.engines.games.bots.layout import Brain, Desk, View
from balancebook.engines.games.bots.policy import dot, reward
from balancebook.engines.games.machine.interpreter import Memory
from balancebook.engines.games.program import instructions as i
from balancebook.engines.jit.compiler import inlined, spliced, vectorised
from balancebook.engines.jit.rng import Rng, random_below, random_float

TAPE_CELLS = 2**21
STEPS = 20_000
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
def explore(desk: Desk, taken: int, rng: Rng) -> tuple[int, bool]:
    """Now and then another option in place of the one that was drawn, and whether this is such a slip."""
    thought = desk.thought[0]
    is_a_slip = random_float(rng) < thought.slips and thought.entry > 0
    if is_a_slip:
        other = random_below(rng, thought.considered)
        taken = other if desk.chances[other] > 0 else taken
    return taken, is_a_slip


@spliced
def record(
    m: Memory, view: View, brain: Brain, desk: Desk, seat: int, taken: int, is_a_slip: bool
) -> None:
    """After `weigh_options`. The rest of a very long game goes unrecorded."""
    thought = desk.thought[0]
    site = view.sites[view.site_at[m[i.PC]]]
    features = view.sizes[0].features
    at = thought.tape_at
    count = thought.considered
    end = at + features + 2 * thought.rows
    if end > TAPE_CELLS or thought.steps == STEPS:
        return
    step = desk.steps[thought.steps]
    thought.steps = thought.steps + 1
    thought.tape_at = end
    step.seat = seat
    step.taken = taken
    step.entry = thought.entry
    step.rows = thought.rows
    step.at = at
    step.value_row = site.first_row + layout.VALUE_ROW
    step.guess = step.value = dot(brain.weights, step.value_row * features, desk.seen, features)
    if step.entry and brain.table[step.entry] >= _FAMILIAR:
        step.value = brain.table[step.entry + 1]
    _keep(desk.seen, desk.tape, at, desk.moments, 2 * site.choice * features, features)
    step.is_a_slip = is_a_slip
    step.surprise = -math.log(desk.chances[taken])
    for option in range(count):
        chance = desk.chances[option]
        if chance > 1e-4:
            step.surprise += chance * math.log(np.float32(chance))
    for place in range(thought.rows):
        desk.row_scores[desk.rows[place]] = 0
    for term in range(thought.terms):
        option = desk.term_options[term]
        desk.row_scores[desk.term_rows[term]] += desk.term_amounts[term] * (
            (option == taken) - desk.chances[option]
        )
    for place in range(thought.rows):
        cell = at + features + 2 * place
        desk.tape[cell] = desk.rows[place]
        desk.tape[cell + 1] = desk.row_scores[desk.rows[place]]
    thought.work += 20 + 2 * count + (thought.rows * features >> 4)


@inlined
def _average_in(table: Array, at: int, result: float) -> None:
    """The count is of about as many results as the mean still rests on."""
    table[at] += 1 / _RECENCY if table[at] >= _RECENCY else 1
    table[at + 1] += (result - table[at + 1]) / table[at]


@spliced
def learn(m: Memory, view: View, brain: Brain, desk: Desk) -> None:
    """At the end of a game, from lambda-returns. Surprise is rewarded, so that it keeps exploring."""
    thought = desk.thought[0]
    features = view.sizes[0].features
    tape = desk.tape
    for seat in range(1, m[i.SEATS] + 1):
        desk.returns[seat] = reward(m, view, seat)
    spoiled = 0  # a bit for each seat whose next return came after another seat's slip
    for place in range(thought.steps - 1, -1, -1):
        step = desk.steps[place]
        result = desk.returns[step.seat]
        is_spoiled = spoiled >> step.seat & 1
        spoiled = (-1 if step.is_a_slip else spoiled) & ~(1 << step.seat)
        if step.entry and not is_spoiled:
            _average_in(brain.table, step.entry + 2 + 2 * step.taken, result)
        if step.is_a_slip or is_spoiled:
            desk.returns[step.seat] = step.value  # what followed says nothing of the earlier steps
            continue
        if step.entry:
            _average_in(brain.table, step.entry, result)
        advantage = result - step.value
        desk.returns[step.seat] = step.value + advantage * (
            _TRACE if step.value == step.guess else _TRACE_IN_THE_TABLE
        )
        thought.squares = thought.squares + advantage**2
        thought.decisions = thought.decisions + 1
        push = min(
            max(advantage / brain.table[layout.NOISE], -_LARGEST_ADVANTAGE), _LARGEST_ADVANTAGE
        )
        push += thought.entropy * step.surprise
        _add_multiple(
            desk.slopes, step.value_row * features, tape, step.at, result - step.guess, features
        )
        for cell in range(step.at + features, step.at + features + 2 * step.rows, 2):
            if abs(tape[cell + 1]) > 1e-4:
                _add_multiple(
                    desk.slopes,
                    int(tape[cell]) * features,
                    tape,
                    step.at,
                    push * tape[cell + 1],
                    features,
                )
    thought.steps = thought.tape_at = 0
