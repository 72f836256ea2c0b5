"""Foresee that a process has too many states, without finding them all."""

import random
from collections import Counter

from balancebook.engines.dice.exact.closures import Row
from balancebook.engines.dice.exact.state_space import StateSpace
from balancebook.engines.markov.solvers import NEGLIGIBLE

_STEPS_SAMPLED = 3_000
_LONGEST_PLAY = 300


def fewest_states(space: StateSpace) -> float:
    """Chao's lower bound on how many states matter, from how seldom random plays meet.

    Half of the plays pick each successor alike, and so reach rare states. Those stop once their
    chance is negligible. The seed is fixed, so a design gets the same method on any machine.
    """
    rng, plays, steps = random.Random(0), Counter[Row](), 0
    starts = [space.states[number] for number in space.chain.start]
    while steps < _STEPS_SAMPLED:
        is_even, chance, seen = rng.random() < 0.5, 1.0, [rng.choice(starts)]
        while len(seen) < _LONGEST_PLAY and (chance > NEGLIGIBLE or not is_even):
            states, weights = space.successors(seen[-1])
            if not states:
                break
            chances = [weight / sum(weights) for weight in weights]
            (picked,) = rng.choices(range(len(states)), None if is_even else chances)
            chance *= chances[picked]
            seen.append(states[picked])
        plays.update(set(seen))
        steps += len(seen)
    times = Counter(plays.values())
    return len(plays) + times[1] * (times[1] - 1) / (2 * (times[2] + 1))
