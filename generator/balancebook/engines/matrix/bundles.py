"""Work backward from payoffs to small bundles of resources that pay them."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, islice, product

from balancebook.core.numbers import common_step

# The resources in it, by their place in the list, with repeats.
Bundle = tuple[int, ...]
BundlePair = tuple[Bundle, Bundle]
# What the first bundle is to be worth more than the second, or what each is to be worth.
Wanted = Fraction | tuple[Fraction, Fraction]

_CHOICES = 300
_PASSES = 3


@dataclass(frozen=True)
class FilledCell:
    bundles: BundlePair
    pays: Wanted  # the nearest to what was wanted


def fill(
    cells: Sequence[Wanted], worths: Sequence[Fraction], fewest: int, most: int
) -> list[FilledCell]:
    index = _BundleIndex(worths, fewest, most)
    options = list(map(cache(index.options), cells))
    used = [[0] * len(worths), [0] * len(worths)]
    chosen = [FilledCell(((), ()), wanted) for wanted in cells]

    def tally(filled: FilledCell, sign: int) -> None:
        for counts, bundle in zip(used, filled.bundles, strict=True):
            for resource in bundle:
                counts[resource] += sign

    def crowding(filled: FilledCell) -> int:
        """A penalty that is least when the resources are used evenly, overall and by each player."""
        tally(filled, 1)
        squares = sum(a * a + b * b + (a + b) ** 2 for a, b in zip(*used, strict=True))
        tally(filled, -1)
        return squares

    # Cells with the fewest choices go first. Later passes choose each cell again.
    order = sorted(range(len(cells)), key=lambda cell: len(options[cell]))
    for cell in order * _PASSES:
        tally(chosen[cell], -1)
        chosen[cell] = min(options[cell], key=crowding)
        tally(chosen[cell], 1)
    return chosen


class _BundleIndex:
    """Every allowed bundle, by its worth in whole steps."""

    def __init__(self, worths: Sequence[Fraction], fewest: int, most: int) -> None:
        self.step = common_step(list(worths))
        steps = [int(worth / self.step) for worth in worths]
        self.bundles: dict[int, list[Bundle]] = {}
        for size in range(fewest, most + 1):
            for bundle in combinations_with_replacement(range(len(worths)), size):
                self.bundles.setdefault(sum(steps[r] for r in bundle), []).append(bundle)
        self.worths = sorted(self.bundles)

    def _nearest(self, wanted: Fraction) -> int:
        at = bisect_left(self.worths, wanted.numerator // wanted.denominator + 1)
        return min(self.worths[max(0, at - 1) : at + 1], key=lambda worth: abs(worth - wanted))

    def options(self, wanted: Wanted) -> list[FilledCell]:
        pays: Wanted
        if isinstance(wanted, tuple):
            first, second = (self._nearest(worth / self.step) for worth in wanted)
            worths = [(first, second)]
            pays = (first * self.step, second * self.step)
        else:
            gap = self._gap(wanted / self.step)
            worths = [(w + gap, w) for w in self.worths if w + gap in self.bundles]
            pays = gap * self.step
        worths.sort(key=lambda pair: sum(len(self.bundles[worth][0]) for worth in pair))
        every = (
            pair for a, b in worths for pair in product(self.bundles[a][:16], self.bundles[b][:16])
        )
        pairs = list(islice(every, 10 * _CHOICES))
        # The same piece on both sides would only cancel out.
        pairs = [pair for pair in pairs if set(pair[0]).isdisjoint(pair[1])] or pairs
        pairs.sort(key=_pieces)
        return [
            FilledCell(p, pays) for p in pairs[:_CHOICES] if _pieces(p) <= _pieces(pairs[0]) + 1
        ]

    def _gap(self, wanted: Fraction) -> int:
        if wanted.denominator == 1 and any(
            w + wanted.numerator in self.bundles for w in self.worths
        ):
            return wanted.numerator
        gaps = (self._nearest(worth + wanted) - worth for worth in self.worths)
        return min(gaps, key=lambda gap: (abs(gap - wanted), abs(gap)))


def _pieces(pair: BundlePair) -> int:
    return len(pair[0]) + len(pair[1])
