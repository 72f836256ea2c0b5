"""Small random games that go round in loops, each both as a table and as rules."""

import random
from dataclasses import dataclass
from itertools import product

from support.whole_games.designs import game
from support.whole_games.game_writer import indented


@dataclass
class State:
    """Each combination of the seats' options leads evenly to its outcomes: a state, or a score in a list."""

    options: dict  # by seat
    outcomes: dict


def any_states(seed, players=2, together=True, loops=True):
    rng = random.Random(seed)
    count = rng.randint(3, 6)

    def outcome(number):
        onward = range(count) if loops else range(number + 1, count)
        return rng.choice(onward) if onward and rng.random() < 0.6 else [rng.randint(-2, 2)]

    def options():
        return rng.sample(["Pass", "A", "B", "C"], rng.randint(2, 3))

    states = []
    for number in range(count):
        is_together = together and players == 2 and rng.random() < 0.3
        shared = options()
        seats = (1, 2) if is_together else (rng.randint(1, players),)
        outcomes = {
            taken: [outcome(number) for _ in range(rng.choice([1, 1, 2, 3]))]
            for taken in product(shared, repeat=len(seats))
        }
        states.append(State(dict.fromkeys(seats, shared), outcomes))
    return states


def as_design(states, players=2, order=0, is_hidden=False):
    """The first roll starts it in any state. A hidden die that nobody reads calls for the other solver."""
    rng = random.Random(order)

    def result(outcome):
        return f"gain = {outcome[0]}; end" if isinstance(outcome, list) else f"at = {outcome}"

    def lines(number, state):
        shared = next(iter(state.options.values()))
        labels = [f'"{it}": said = {shared.index(it)}' for it in shared if it != "Pass"]
        rng.shuffle(labels)
        choice = [f"{'may ' if 'Pass' in shared else ''}choose c{number}:", *indented(labels)]
        choice += [f"else: said = {shared.index('Pass')}"] if "Pass" in shared else []
        head = "together:" if len(state.options) > 1 else f"as seat({next(iter(state.options))}):"
        code = " + ".join(f"{10**n} * seat({it}).said" for n, it in enumerate(state.options))
        found = [head, *indented(choice), f"code = {code}", "each player: said = 0"]
        for taken, outcomes in state.outcomes.items():
            rolled = [f"if die == {n}: {result(it)}" for n, it in enumerate(outcomes, 1)]
            found.append(
                f"if code == {sum(10**n * shared.index(it) for n, it in enumerate(taken))}:"
            )
            found += indented([f"die = roll(d{len(outcomes)})", *rolled])
        return [f"{'elif' if number else 'if'} at == {number}:", *indented(found)]

    body = [line for it in enumerate(states) for line in lines(*it)]
    rules = ["add roll(d2) to cup"] * is_hidden
    rules += [f"at = roll(d{len(states)}) - 1", "repeat:", *indented(body)]
    keys = "aim = 'score'\nscore = '(3 - 2 * me) * gain'\nplayer.said = 0\n"
    keys += "table = { at = 0, gain = 0, cup.seen_by = 'nobody' }"
    return game("\n".join(rules), keys, players)
