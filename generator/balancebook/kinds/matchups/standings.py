"""What the figures say of each option. Every sentence and picture is made from this."""

from functools import cached_property
from math import comb

from balancebook.core import words
from balancebook.core.figure import Figure, value_of
from balancebook.core.stats.significance import change_between
from balancebook.core.value import Value
from balancebook.engines.matrix import symmetric
from balancebook.kinds.matchups.pairings import EVEN
from balancebook.kinds.matchups.results import Results
from balancebook.kinds.tiers import tier_of

# Each tier, with the averages that it holds.
TIERS = {
    "S": "over 55%",
    "A": "52% to 55%",
    "B": "48% to 52%",
    "C": "45% to 48%",
    "D": "under 45%",
}


def side_of_even(value: Value, comparisons: int = 1) -> int:
    """1 if it is clearly above a half, -1 if clearly below, and otherwise 0."""
    return change_between(Value.of(EVEN), value, comparisons).direction


class Standings:
    """Options are their places in `names`."""

    def __init__(self, results: Results, figures: dict[str, Figure]) -> None:
        self.results = results
        self.names = results.options
        self._figures = figures
        self.average, self.mix, self.edge = (
            [value_of(it) for it in figures[name].cells.values()]
            for name in ("average", "mix", "edge")
        )
        self.ranked = sorted(results.places, key=lambda it: -float(self.average[it]))
        self.viable = sorted(
            (it for it in self.ranked if self.mix[it].number), key=lambda it: -float(self.mix[it])
        )
        self._unknown = set(results.pairings.unknown)
        self.is_estimated = any(it.interval for it in self.average)

    def result(self, mine: int, theirs: int) -> Value:
        return value_of(self._figures["result"].cells[self.names[mine], self.names[theirs]])

    def is_blank(self, mine: int, theirs: int) -> bool:
        return (mine, theirs) in self._unknown or (theirs, mine) in self._unknown

    @cached_property
    def sides(self) -> list[list[int]]:
        """For each pairing: 1 for a clear win, -1 for a clear loss, and otherwise 0."""
        places = self.results.places
        pairs = comb(len(self.names), 2)
        if not self.is_estimated:
            return [[(it > 0) - (it < 0) for it in row] for row in self.results.table]
        return [[side_of_even(self.result(i, j), pairs) for j in places] for i in places]

    @cached_property
    def shares(self) -> list[list[float]]:
        return [list(map(float, row)) for row in self.results.pairings.shares]

    def opponents(self, option: int) -> list[int]:
        """Those that it has a result against, with its best pairing first."""
        others = (it for it in self.ranked if it != option and not self.is_blank(option, it))
        return sorted(others, key=lambda it: -self.shares[option][it])

    def tier(self, option: int) -> str:
        return tier_of(float(self.average[option]) - 0.5)

    def stands_out(self, option: int) -> int:
        """1 if its average is clearly above even, -1 if clearly below, and otherwise 0."""
        return side_of_even(self.average[option], len(self.names))

    def is_clearly_out(self, option: int) -> bool:
        return change_between(Value.of(0), self.edge[option], len(self.names)).is_real

    @cached_property
    def circle(self) -> list[int]:
        """Among the options worth picking, if they have one."""
        leads = [[it - 0.5 if abs(it - 0.5) > 1e-12 else 0.0 for it in row] for row in self.shares]
        return symmetric.circle(leads, self.viable) or symmetric.circle(leads, self.ranked)

    def listed(self, options: list[int], most: int = 8) -> str:
        return words.series([self.names[it] for it in options], most=most)
