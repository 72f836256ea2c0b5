"""The simplex method in whole numbers, with the lexicographic rule so that it cannot cycle."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from balancebook.engines.budget import Budget
from balancebook.engines.matrix.game import WholeTable


@dataclass(frozen=True, slots=True)
class Tableau:
    """A corner of a bounded polytope. Row i says: scale * basic[i] + row · free = row's last entry.

    Ties are broken as if each variable in `nudged` had been raised by ever tinier amounts.
    """

    rows: list[list[int]]
    basic: tuple[int, ...]
    free: tuple[int, ...]
    scale: int
    nudged: tuple[int, ...]

    @staticmethod
    def at_origin(table: WholeTable, options: Sequence[int], slacks: Sequence[int]) -> "Tableau":
        """For z ≥ 0 with table · z ≤ 1."""
        return Tableau(
            [[*row, 1] for row in table], tuple(slacks), tuple(options), 1, tuple(slacks)
        )

    @property
    def cost(self) -> float:
        """The operations in one pivot, allowing for long numbers."""
        return (
            len(self.rows) * (len(self.free) + 4) * math.pow(1 + self.scale.bit_length() / 200, 1.5)
        )

    def point(self, variables: Sequence[int]) -> list[int]:
        """The variables' values, times the scale."""
        values = {variable: row[-1] for variable, row in zip(self.basic, self.rows, strict=True)}
        return [values.get(variable, 0) for variable in variables]

    def leaving(self, column: int) -> int:
        """The row that leaves the basis when this column enters, by the ratio test."""
        rows = self.rows
        tied = self._least([i for i, row in enumerate(rows) if row[column] > 0], -1, column)
        for variable in self.nudged:
            if len(tied) == 1:
                break
            if variable in self.free:
                tied = self._least(tied, self.free.index(variable), column)
            else:
                tied = [i for i in tied if self.basic[i] != variable]
        return tied[0]

    def _least(self, candidates: list[int], over: int, under: int) -> list[int]:
        rows = self.rows
        least = candidates[:1]
        for i in candidates[1:]:
            best = rows[least[0]]
            row = rows[i]
            gap = row[over] * best[under] - best[over] * row[under]
            if gap < 0:
                least = [i]
            elif gap == 0:
                least.append(i)
        return least

    def pivot(self, leaving: int, column: int, budget: Budget) -> "Tableau":
        budget.spend(self.cost)
        chosen = self.rows[leaving]
        scale = self.scale
        pivot = chosen[column]
        rows = []
        for row in self.rows:
            if row is chosen:
                new = list(row)
                new[column] = scale
            else:
                factor = row[column]
                # Every entry is a determinant, so the division is exact.
                new = [(a * pivot - factor * b) // scale for a, b in zip(row, chosen, strict=True)]
                new[column] = -factor
            rows.append(new)
        basic = list(self.basic)
        free = list(self.free)
        basic[leaving], free[column] = free[column], basic[leaving]
        return Tableau(rows, tuple(basic), tuple(free), pivot, self.nudged)

    def _gains(self, weights: Mapping[int, int]) -> list[int]:
        gains = [weights.get(variable, 0) * self.scale for variable in self.free]
        for variable, row in zip(self.basic, self.rows, strict=True):
            if weight := weights.get(variable):
                gains = [gain - weight * a for gain, a in zip(gains, row, strict=False)]
        return gains

    def maximised(self, weights: Mapping[int, int], budget: Budget) -> "Tableau":
        corner = self
        while max(gains := corner._gains(weights), default=0) > 0:
            column = gains.index(max(gains))
            corner = corner.pivot(corner.leaving(column), column, budget)
        return corner

    def best_face(self, weights: Mapping[int, int], budget: Budget) -> "Tableau":
        """Only the points that maximise the weighted sum."""
        corner = self.maximised(weights, budget)
        kept = [column for column, gain in enumerate(corner._gains(weights)) if gain == 0]
        if len(kept) == len(corner.free):
            return corner
        rows = [[row[column] for column in (*kept, -1)] for row in corner.rows]
        free = tuple(corner.free[column] for column in kept)
        return Tableau(rows, corner.basic, free, corner.scale, corner.basic)

    def corners(self, budget: Budget) -> Iterator[tuple[int, "Tableau"]]:
        """Each corner once, with a bit for each variable that is above zero there."""
        start = sum(1 << variable for variable in self.basic)
        bases = {start}
        supports = set()
        waiting = [(start, self)]
        while waiting:
            basis, corner = waiting.pop()
            pairs = zip(corner.basic, corner.rows, strict=True)
            if (support := sum(1 << v for v, row in pairs if row[-1])) not in supports:
                supports.add(support)
                yield support, corner
            for column, entering in enumerate(corner.free):
                row = corner.leaving(column)
                if (neighbour := basis ^ (1 << entering) ^ (1 << corner.basic[row])) not in bases:
                    bases.add(neighbour)
                    waiting.append((neighbour, corner.pivot(row, column, budget)))
