"""The exact engine. Each answer is None when it would cost more than the budget."""

import math
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, cached_property

from balancebook.core.numbers import Number
from balancebook.core.stats.distribution import Distribution
from balancebook.core.value import Value
from balancebook.engines.split import holdings, piles
from balancebook.engines.split.deal import Deal
from balancebook.engines.split.piles import Piles, WaysBySizes

# For each number of pieces held, the ways to reach each total, in steps.
ByHeld = dict[int, dict[int, float]]


class ExactCounter:
    def __init__(self, deal: Deal, budget: float) -> None:
        self.deal = deal
        self.budget = budget
        self.spent = 0.0
        self.counts = list(deal.by_steps.values())
        # height = (value - lowest) / the gcd of those differences. Small heights keep tables small.
        self.lowest = min(deal.by_steps)
        self.gap = math.gcd(*(steps - self.lowest for steps in deal.by_steps)) or 1
        self.heights = [(steps - self.lowest) // self.gap for steps in deal.by_steps]
        self.whole_bag = sum(h * n for h, n in zip(self.heights, self.counts, strict=True))

    @cached_property
    def holdings(self) -> holdings.HoldingWeights | None:
        return holdings.holdings(self.deal, self.budget)

    def leads(self) -> dict[int, Distribution] | None:
        """The first side's total less the second's, for each number taken."""
        if self.holdings is None:
            return None
        dealt = self.deal.dealt
        held = {size for chances in self.holdings.values() for size in chances}
        # Swapping the sides mirrors the lead, so only the smaller holdings need counting.
        leads = self._leads_by_held(sorted({min(size, dealt - size) for size in held}))
        if leads is None:
            return None
        blended: dict[int, Distribution] = {}
        for taken in self.deal.taken:
            opposite = len(self.deal.containers) - taken
            if opposite in blended and self.deal.weights is None:
                blended[taken] = blended[opposite].negated()
                continue
            for size in self.holdings[taken].keys() - leads.keys():
                leads[size] = {-lead: ways for lead, ways in leads[dealt - size].items()}
            blended[taken] = self._blend(self.holdings[taken], leads)
        return blended

    def _leads_by_held(self, sizes: list[int]) -> ByHeld | None:
        """Two of the three piles (either side, the box) fix the third: count the cheaper pair."""
        dealt = self.deal.dealt
        spare = self.deal.pieces - self.deal.dealt
        top = self.heights[-1]
        depths = [top - height for height in self.heights]
        both_sides = Piles(self.counts, self.heights, depths, [(n, dealt - n) for n in sizes])
        # lead = 2 * first + box - whole bag. With an empty box, the doubling is done after counting.
        early, late = (2, 1) if spare else (1, 2)
        doubled = [early * height for height in self.heights]
        with_box = Piles(self.counts, doubled, self.heights, [(n, spare) for n in sizes])
        use_box = with_box.width * (spare + 1) <= both_sides.width * (dealt - sizes[0] + 1)
        ways = self._count(with_box if use_box else both_sides)
        if ways is None:
            return None
        leads = {}
        for (size, other), totals in ways.items():
            scale, offset = (late, self.whole_bag) if use_box else (1, top * other)
            base = self.lowest * (2 * size - dealt) - self.gap * offset
            leads[size] = {base + self.gap * scale * total: n for total, n in totals.items()}
        return leads

    def scores(self) -> dict[int, tuple[Distribution, Distribution]] | None:
        """Each side's total, for each number taken."""
        if self.holdings is None:
            return None
        dealt = self.deal.dealt
        pieces = self.deal.pieces
        second = {
            taken: {dealt - size: chance for size, chance in chances.items()}
            for taken, chances in self.holdings.items()
        }
        held = {size for side in (self.holdings, second) for row in side.values() for size in row}
        sizes = sorted({(min(size, pieces - size), 0) for size in held})
        ways = self._count(Piles(self.counts, self.heights, [0] * len(self.counts), sizes))
        if ways is None:
            return None
        totals: ByHeld = {}
        for size in held:
            heights = ways.get((size, 0)) or {
                self.whole_bag - rest: n for rest, n in ways[pieces - size, 0].items()
            }
            totals[size] = {self.lowest * size + self.gap * h: n for h, n in heights.items()}
        return {
            taken: (self._blend(self.holdings[taken], totals), self._blend(second[taken], totals))
            for taken in self.deal.taken
        }

    def found(self) -> dict[tuple[str, int], Value] | None:
        """The chance that the first side holds at least one of each piece."""
        if (holdings := self.holdings) is None:
            return None
        pieces = self.deal.pieces

        @cache
        def some_among(count: int, held: int) -> Fraction:
            return 1 - Fraction(math.comb(pieces - count, held), math.comb(pieces, held))

        @cache
        def chance(count: int, taken: int) -> Value:
            parts = [(odds, some_among(count, held)) for held, odds in holdings[taken].items()]
            return Value.of(blend_chances(parts))

        return {
            (name, taken): chance(count, taken)
            for name, count in self.deal.by_name.items()
            for taken in self.deal.taken
        }

    def in_play(self) -> dict[tuple[str, int], Value]:
        """The chance that exactly n of each piece are dealt."""
        pieces = self.deal.pieces
        dealt = self.deal.dealt
        every = math.comb(pieces, dealt)

        @cache
        def chance(count: int, n: int) -> Value:
            ways = math.comb(count, n) * math.comb(pieces - count, dealt - n)
            return Value.of(Fraction(ways, every))

        return {
            (name, n): chance(count, n)
            for name, count in self.deal.by_name.items()
            for n in range(min(count, dealt) + 1)
        }

    def _count(self, wanted: Piles) -> WaysBySizes | None:
        """Whole numbers by whichever way is cheaper, and floats only when neither fits."""
        table_cost = wanted.table_cost(exact=True)
        self.spent += min(table_cost, self.budget)
        if table_cost > self.budget / 5 and (
            ways := piles.by_piece_type(wanted, min(table_cost / 4, self.budget))
        ):
            return ways
        for exact in (True, False):
            if wanted.table_cost(exact) <= self.budget:
                return piles.by_table(wanted, exact)
        return None

    def _blend(self, chances: dict[int, Number], by_held: ByHeld) -> Distribution:
        """One distribution from those for each number of pieces held."""
        every = {held: sum(by_held[held].values()) for held in chances}
        blended: dict[int, float] = defaultdict(int)
        if any(isinstance(number, float) for number in (*chances.values(), *every.values())):
            for held, chance in chances.items():
                for total, ways in by_held[held].items():
                    blended[total] += ways / every[held] * float(chance)
            return Distribution.of(self.deal.in_values(blended), "numeric")
        odds = {held: chance.as_integer_ratio() for held, chance in chances.items()}
        scale = math.lcm(*(bottom * int(every[held]) for held, (_, bottom) in odds.items()))
        for held, (top, bottom) in odds.items():
            factor = top * scale // (bottom * int(every[held]))
            for total, ways in by_held[held].items():
                blended[total] += ways * factor
        return Distribution.of(self.deal.in_values(blended), "exact")


def blend_chances(parts: Iterable[tuple[Number, Number]]) -> Number:
    """The weighted average of some chances. It is never rounded up to 1."""
    weighted = [(weight, chance) for weight, chance in parts if weight]
    average = sum(w * chance for w, chance in weighted) / sum(w for w, _ in weighted)
    if isinstance(average, float) and any(chance < 1 for _, chance in weighted):
        return min(average, math.nextafter(1.0, 0.0))
    return average
