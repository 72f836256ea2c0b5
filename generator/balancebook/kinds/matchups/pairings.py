"""A full table of results, in which every pairing and its opposite add up to 1."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations

from balancebook.core.numbers import TOLERANCE, Number
from balancebook.core.stats.intervals import wilson_interval
from balancebook.core.stats.resampling import moved
from balancebook.core.value import Value
from balancebook.sheets.reading import Reading

EVEN = Fraction(1, 2)

OptionPair = tuple[int, int]


@dataclass(frozen=True)
class MatchupResult:
    """One as it was given."""

    share: Number
    games: int = 0  # 0 if it is not known


@dataclass(frozen=True)
class Disagreement:
    pair: OptionPair
    shares: tuple[Number, Number]  # what the pairing and its opposite each say that the first wins

    @property
    def size(self) -> float:
        return abs(float(self.shares[0] - self.shares[1]))


@dataclass(frozen=True)
class Pairings:
    options: tuple[str, ...]
    shares: tuple[tuple[Number, ...], ...]
    games: dict[OptionPair, int]  # behind each pairing, with the earlier option first
    implied: int  # how many were blank, and come from their opposites
    unknown: tuple[OptionPair, ...]  # blank both ways
    disagreements: tuple[Disagreement, ...]
    reading: Reading | None = field(default=None, compare=False)

    def result(self, mine: int, theirs: int) -> Value:
        share = self.shares[mine][theirs]
        if not (games := self.games.get((min(mine, theirs), max(mine, theirs)))):
            return Value.of(share)
        return Value(float(share), "simulated", wilson_interval(float(share) * games, games), games)

    def with_other_luck(self, seed: int, direction: int = 1) -> "Pairings":
        """As the games might have gone. The two directions of a seed move opposite ways."""
        shares = [list(map(float, row)) for row in self.shares]
        luck = random.Random(seed)
        for i, j in self.games:
            shares[i][j] = moved(self.result(i, j), direction * luck.gauss(), is_chance=True)
            shares[j][i] = 1 - shares[i][j]
        return replace(self, shares=tuple(map(tuple, shares)), games={})


def reconciled(
    options: tuple[str, ...],
    given: Mapping[OptionPair, MatchupResult],
    reading: Reading | None = None,
) -> Pairings:
    shares: list[list[Number]] = [[EVEN] * len(options) for _ in options]
    games = {}
    implied = 0
    unknown = []
    disagreements = [
        Disagreement((i, j), (it.share, 1 - it.share))
        for (i, j), it in given.items()
        if i == j and it.share != EVEN
    ]
    is_listed_twice = _lists_each_game_twice(given)
    for i, j in combinations(range(len(options)), 2):
        one = given.get((i, j))
        other = given.get((j, i))
        if one and other:
            share = one.share
            opposite = 1 - other.share
            if share != opposite:
                found = Disagreement((i, j), (share, opposite))
                disagreements += [found] if found.size > TOLERANCE else []
                share = (share + opposite) / 2
            count = _games_behind_an_average(one.games, other.games, is_listed_twice)
        elif only := one or other:
            share = only.share if one else 1 - only.share
            count = only.games
            implied = implied + 1
        else:
            unknown.append((i, j))
            continue
        shares[i][j] = share
        shares[j][i] = 1 - share
        if count:
            games[i, j] = count
    table = tuple(map(tuple, shares))
    return Pairings(options, table, games, implied, tuple(unknown), tuple(disagreements), reading)


def _lists_each_game_twice(given: Mapping[OptionPair, MatchupResult]) -> bool:
    """Whether opposites are the same games seen from the other side, as most charts have them."""
    alike = [
        it.games == other.games and abs(float(it.share + other.share) - 1) <= 0.011
        for (i, j), it in given.items()
        if it.games and i < j and (other := given.get((j, i)))
    ]
    return 2 * sum(alike) >= len(alike)


def _games_behind_an_average(one: int, other: int, are_the_same: bool) -> int:
    """As many as would make one result just as uncertain."""
    if are_the_same or not (one and other):
        return max(one, other)
    return 4 * one * other // (one + other)
