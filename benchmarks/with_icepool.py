"""The dice and card questions, as a skilled user of Icepool would write them."""

from fractions import Fraction
from typing import Any

import icepool
from icepool import Again, Deck, Die, MultisetEvaluator, multiset_function


def d(sides: int) -> Die:
    """A new die each time: Icepool keeps its results on the die."""
    return Die(range(1, sides + 1))


def ranks(first: int) -> Deck:
    return Deck(range(first, first + 13), times=4)


def successes() -> Die:
    hits = 10 @ (d(10) >= 8)
    return hits > hits


def lands() -> Die:
    mine = Deck({1: 24, 0: 36}).deal(7).sum()
    return mine.map(lambda n: Deck({1: 24 - n, 0: 29 + n}).deal(7).sum() < n)


def wounds() -> Die:
    d6 = d(6)
    return 40 @ ((d6 >= 3) & (d6 >= 4) & (d6 < 5))


def full_house() -> Die:
    counts = ranks(2).deal(7).all_counts(filter=2)
    return counts.map(lambda it: len(it) >= 2 and it[0] >= 3, star=False)


def top_set() -> Die:
    return d(10).pool(12).highest_outcome_and_count().marginals[1]


def sixes() -> Die:
    d6 = d(6)

    def turn(square: int, seen: int) -> Any:
        return (square, seen) if square >= 60 else d6.map(lambda n: (square + n, seen + (n == 6)))

    return Die([(0, 0)]).map(turn, star=True, repeat="inf").marginals[1]


def tiers() -> Die:
    def tier(second: int, best: int) -> str:
        if best == 6:
            return "critical" if second == 6 else "full"
        return "mixed" if best >= 4 else "bad"

    return d(6).pool(4).highest(2).expand().map(tier, star=True) == "mixed"


def matches() -> Die:
    return (
        d(6).pool(7).map_counts(function=lambda _, n: 3 ** (min(n, 6) - 2) if n >= 2 else 0).size()
    )


def danger() -> Die:
    d6 = d(6)
    return (d6.pool(5) - d6.pool(3)).highest(1).sum()


def arrays() -> Die:
    score = d(6).highest(4, 3)
    return score.pool(6).sort_pair("<", score.pool(6)).empty()


def nine_again() -> Die:
    return 4 @ Die([0] * 7 + [1] + [1 + Again] * 2, again_depth=14)


def ten_again() -> Die:
    return 10 @ Die([-1] + [0] * 4 + [1] * 4 + [1 + Again], again_depth=10)


def mulligans() -> Die:
    return 3 @ (Deck({1: 4, 0: 56}).deal(7).sum() >= 1) >= 1


class Fifteens(MultisetEvaluator):
    """The state is the number of ways to make each total up to 15."""

    def initial_state(self, *_: Any, **__: Any) -> tuple[int, ...]:
        return (1,) + (0,) * 15

    def next_state(self, state: Any, order: Any, outcome: int, count: int) -> Any:
        for _ in range(count):
            state = tuple(
                n + (state[total - outcome] if total >= outcome else 0)
                for total, n in enumerate(state)
            )
        return state

    def final_outcome(self, state: Any, *_: Any, **__: Any) -> int:
        return 2 * state[15]


def fifteens() -> Die:
    return Fifteens().evaluate(ranks(1).map(lambda rank: min(rank, 10)).deal(5))


def pairs() -> Die:
    return ranks(1).deal(5).map_counts(function=lambda _, n: n * (n - 1)).size()


def lucky_start() -> Die:
    d6 = d(6)

    def step(square: int, first: int) -> Any:
        return (square, first) if square >= 7 else d6.map(lambda n: (square + n, first or n))

    ended = Die([(0, 0)]).map(step, star=True, repeat="inf")
    return ended.filter(lambda _, first: first == 6, star=True, depth="inf").marginals[0] == 7


def face_to_face() -> Die:
    d20 = d(20)
    best = d20.map(lambda n: n if n <= 12 else 0).highest(5)
    return best.map(lambda top: 0 if top == 12 else 5 @ d20.map(lambda n: top < n <= 14))


def hurt() -> Die:
    @multiset_function
    def best(dice: Any, wounded: Any) -> Any:
        return dice.drop_outcomes(wounded).highest(1).sum()

    d6 = d(6)
    return best(d6.pool(6), d6.pool(3))


def risk() -> Die:
    d6 = d(6)
    hits = {}
    for red in (1, 2, 3):
        for white in (1, 2):
            kept = min(red, white)
            hits[red, white] = icepool.map(
                lambda a, b: sum(x > y for x, y in zip(a, b, strict=True)),
                d6.pool(red).highest(kept),
                d6.pool(white).highest(kept),
            )

    def throw(attackers: int, defenders: int) -> Any:
        if not attackers or not defenders:
            return attackers, defenders
        fights = min(attackers, defenders, 2)
        won = hits[min(attackers, 3), min(defenders, 2)]
        return won.map(lambda n: (attackers - fights + n, defenders - n))

    return Die([(10, 10)]).map(throw, star=True, repeat="inf").marginals[1] == 0


def race(jumps: dict[int, int]) -> Fraction:
    d6 = d(6)

    def spin(square: int) -> Any:
        return d6.map(lambda n: square if square + n > 100 else jumps.get(square + n, square + n))

    return Die([0]).mean_time_to_absorb(spin)


def wild_die() -> Die:
    return icepool.highest(d(8).explode(depth=2), d(6).explode(depth=2)) >= 8


def cancel() -> Die:
    d10 = d(10)
    return (d10.pool(8) - d10.pool(6)).highest(2).sum()
