"""The table of results, solved, and its figures."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from operator import mul
from statistics import fmean

from balancebook.core.errors import refuse
from balancebook.core.figure import Axis, Cell, Figure, Place
from balancebook.core.numbers import FRACTION_BITS, TOLERANCE, Number
from balancebook.core.stats.resampling import PAIRS, Sampling
from balancebook.core.value import Value
from balancebook.engines.budget import OverBudget
from balancebook.engines.matrix import kernel, symmetric, zero_sum
from balancebook.engines.matrix.game import dot, in_whole_numbers, rounded, rounding_step
from balancebook.kinds.kind import Recipes, Request, make_figures
from balancebook.kinds.matchups.pairings import EVEN, Pairings
from balancebook.kinds.matchups.spec import MatchupsSpec


def _mean(numbers: Sequence[Number]) -> Number:
    """Exact, unless that is a fraction too long to keep."""
    common = 1
    fractions = [it for it in numbers if isinstance(it, Fraction)]
    for denominator in {it.denominator for it in fractions}:
        common = math.lcm(common, denominator) if common.bit_length() <= FRACTION_BITS else common
    if len(fractions) < len(numbers) or common.bit_length() > FRACTION_BITS:
        return fmean(numbers)
    return Fraction(
        sum(it.numerator * (common // it.denominator) for it in fractions), common * len(numbers)
    )


class Results:
    def __init__(self, pairings: Pairings) -> None:
        self.pairings = pairings
        self.options = pairings.options
        self.places = range(len(self.options))
        self.sampling = Sampling(sum(pairings.games.values()), None) if pairings.games else None

    def average(self, option: int) -> Value:
        row = self.pairings.shares[option]
        mean = _mean([*row[:option], *row[option + 1 :]])
        results = (self.pairings.result(option, it) for it in self.places) if self.sampling else ()
        if not (sampled := [it for it in results if it.interval]):
            return Value.of(mean)
        # Different pairings come from different games, so their errors add in quadrature.
        below, above = (
            math.hypot(*(float(it.ends[end]) - float(it) for it in sampled)) for end in (0, 1)
        )
        interval = (float(mean) - below / (len(row) - 1), float(mean) + above / (len(row) - 1))
        return Value(float(mean), "simulated", interval, sum(it.trials or 0 for it in sampled))

    @cached_property
    def step(self) -> Fraction | None:
        """What the results are rounded to, if they cannot be solved as they are."""
        return rounding_step([it for row in self.pairings.shares for it in row], len(self.options))

    @cached_property
    def leads(self) -> list[list[Fraction]]:
        """Each result less a half."""
        leads = [[Fraction(0)] * len(self.options) for _ in self.places]
        for i, row in enumerate(self.pairings.shares):
            for j in range(i):
                leads[i][j] = rounded(row[j] - EVEN, self.step)
                leads[j][i] = -leads[i][j]
        return leads

    @cached_property
    def table(self) -> list[list[int]]:
        return in_whole_numbers(self.leads)

    @cached_property
    def best(self) -> symmetric.BestMix:
        try:
            return symmetric.best_mix(self.table)
        except OverBudget:
            message = (
                f"this table is too much work to solve: the limit is {zero_sum.WORK:,} operations"
            )
            raise refuse(message, "compare fewer options") from None

    @cached_property
    def _edges(self) -> list[Fraction]:
        (weights,) = in_whole_numbers([self.best.shares])
        scale = math.lcm(*{it.denominator for row in self.leads for it in row}) * sum(weights)
        return [Fraction(dot(row, weights), scale) for row in self.table]

    @cached_property
    def _replicas(self) -> list[tuple[list[float], list[float]]]:
        """The mix and the edges, as other luck in the games might have made them."""
        found = []
        for seed, direction in product(range(PAIRS), (1, -1)):
            shares = [
                list(map(float, row))
                for row in self.pairings.with_other_luck(seed, direction).shares
            ]
            mix = kernel.guessed_mix(shares)
            edges = (sum(map(mul, row, mix)) - 0.5 for row in shares)
            found.append((mix, [it if it < -TOLERANCE else 0.0 for it in edges]))
        return found

    def _solved(
        self, number: Fraction, replica: Callable[[list[float], list[float]], float]
    ) -> Value:
        value = Value.of(float(number) if self.step else number)
        if not self.sampling:
            return value
        others = [Value.of(float(replica(*it))) for it in self._replicas]
        return self.sampling.widened(value, others, is_chance=False)

    def mix(self, option: int) -> Value:
        return _within(self._solved(self.best.shares[option], lambda mix, _: mix[option]), 0, 1)

    def edge(self, option: int) -> Value:
        return _within(self._solved(self._edges[option], lambda _, edges: edges[option]), -0.5, 0)

    def viable(self) -> Value:
        count = sum(map(bool, self.best.shares))
        if self.step and not self.sampling and self._is_clear_cut():
            return Value.of(count)
        value = self._solved(Fraction(count), lambda mix, _: sum(it > TOLERANCE for it in mix))
        return _within(value, 1, len(self.options))

    def _is_clear_cut(self) -> bool:
        """Whether exact results, rounded only to solve them, leave no doubt of which are in the mix."""
        is_exact = all(isinstance(it, Fraction) for row in self.pairings.shares for it in row)
        gaps = (share - edge for share, edge in zip(self.best.shares, self._edges, strict=True))
        return is_exact and self.best.is_unique and min(gaps) > TOLERANCE

    def _by_option(self, value: Callable[[int], Value]) -> Callable[[], dict[Place, Cell]]:
        return lambda: {(name,): value(n) for n, name in enumerate(self.options)}

    def _results(self) -> dict[Place, Cell]:
        names = self.options
        pairs = product(self.places, repeat=2)
        return {(names[i], names[j]): self.pairings.result(i, j) for i, j in pairs}

    def figures(self, request: Request) -> dict[str, Figure]:
        recipes: Recipes = {
            "result": ("Share of the wins", "chance", self._results),
            "average": ("Average against the others", "chance", self._by_option(self.average)),
            "mix": ("Share of the best mix", "chance", self._by_option(self.mix)),
            "edge": ("Edge against the best mix", "chance gap", self._by_option(self.edge)),
            "viable": ("Options worth picking", "number", lambda: {(): self.viable()}),
        }
        axes = [Axis("mine", "Option"), Axis("theirs", "Against"), Axis("option", "Option")]
        return make_figures(recipes, MatchupsSpec.FIGURES, axes, request)


def _within(value: Value, least: float, most: float) -> Value:
    if not value.interval:
        return value
    return replace(value, interval=(max(value.interval[0], least), min(value.interval[1], most)))
