"""A matrix game, solved, and its figures."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from balancebook.core import limits
from balancebook.core.errors import refuse
from balancebook.core.figure import Axis, Cell, Figure, Place
from balancebook.core.inexact import Inexact
from balancebook.core.value import Value
from balancebook.engines.budget import OverBudget
from balancebook.engines.matrix import general_sum, zero_sum
from balancebook.engines.matrix.dominance import beaten
from balancebook.engines.matrix.game import (
    Equilibrium,
    Solution,
    expected,
    in_whole_numbers,
    shares,
    transposed,
)
from balancebook.kinds.kind import Recipes, Request, make_figures
from balancebook.kinds.matrix.spec import MatrixSpec

SEATS = (0, 1)
_MOST_WEIGHED = 500
_TOO_MANY = "there are too many to list, so there may be more than those found"


class Results:
    def __init__(self, spec: MatrixSpec, request: Request) -> None:
        self.spec = spec
        self.request = request
        table = spec.table
        self.players = table.players
        self.options = (table.rows, table.columns)
        self.paid = table.players.index(spec.paid_to) if spec.paid_to else 0
        pairs = [[self._pair(cell) for cell in row] for row in table.cells]
        # What each player gets, with the row player's options as rows in both.
        self.tables = [[[pair[seat] for pair in row] for row in pairs] for seat in SEATS]
        totals = {first + second for row in pairs for first, second in row}
        # Where the payoffs always add up alike, one's gain is the other's loss.
        self.total = totals.pop() if len(totals) == 1 else None

    def _pair(self, cell: Fraction | tuple[Fraction, Fraction]) -> tuple[Fraction, Fraction]:
        if not isinstance(cell, tuple):
            return (-cell, cell) if self.paid else (cell, -cell)
        return (cell[0] - cell[1], cell[1] - cell[0]) if self.spec.score == "lead" else cell

    @cached_property
    def own_tables(self) -> tuple[list[list[int]], list[list[int]]]:
        """Each player's payoffs in whole numbers, with their own options as rows."""
        return in_whole_numbers(self.tables[0]), transposed(in_whole_numbers(self.tables[1]))

    @cached_property
    def solution(self) -> Solution:
        first, second = self.own_tables
        try:
            if self.total is None:
                return general_sum.solve(first, transposed(second))
            return zero_sum.solve(first, self.request.wants("equilibria", "mix_min", "mix_max"))
        except OverBudget:
            raise refuse(
                f"this table is too much work to solve: the limit is {zero_sum.WORK:,} operations",
                "give the players fewer options",
            ) from None

    def advised(self) -> "Results":
        """With the equilibrium to recommend, which may not be the one that the figures describe.

        It avoids dominated options, and has both players alike if the game does.
        """
        if len(listed := self.solution.listed[:_MOST_WEIGHED]) < 2:
            return self
        poor = [
            {it.option for it in beaten(table) if it.how != "identical"}
            for table in self.own_tables
        ]

        def faults(found: Equilibrium) -> tuple[bool, bool]:
            uses_poor = any(found[seat][option] for seat in SEATS for option in poor[seat])
            return uses_poor, self.is_symmetric and found[0] != found[1]

        if (best := min(listed, key=faults)) == self.solution.chosen:
            return self
        results = Results(self.spec, self.request)
        results.solution = replace(
            self.solution,
            chosen=best,
            listed=(best, *(it for it in self.solution.listed if it != best)),
        )
        return results

    @property
    def is_symmetric(self) -> bool:
        return self.options[0] == self.options[1] and self.own_tables[0] == self.own_tables[1]

    def payoffs(self, equilibrium: Equilibrium) -> tuple[Fraction, Fraction]:
        return expected(self.tables[0], equilibrium), expected(self.tables[1], equilibrium)

    @cached_property
    def values(self) -> tuple[Fraction, Fraction]:
        return self.payoffs(self.solution.chosen)

    @cached_property
    def random_values(self) -> tuple[Fraction, Fraction]:
        return self.payoffs(((1,) * len(self.options[0]), (1,) * len(self.options[1])))

    @cached_property
    def mixes(self) -> list[tuple[Fraction, ...]]:
        return [shares(oddments) for oddments in self.solution.chosen]

    @cached_property
    def paid_table(self) -> list[list[Fraction]]:
        """What `paid_to` gets beyond an even share, in a game where the total is fixed."""
        assert self.total is not None
        half = self.total / 2
        return [[cell - half for cell in row] for row in self.tables[self.paid]]

    def fair_shift(self) -> Value:
        if self.total is None:
            return Value.undefined("one player's gain is not always the other's loss")
        return Value.of(self.total / 2 - self.values[self.paid])

    def oddment(self, seat: int, option: int) -> Value:
        oddments = self.solution.chosen[seat]
        if max(oddments) > 10**limits.MAGNITUDE_DIGITS:
            return Value.undefined("the oddments are too long to be of use")
        return Value.of(oddments[option])

    def mix_end(self, end: int, seat: int, option: int) -> Value:
        ranges = self.solution.ranges
        return Value.of(ranges[seat][option][end]) if ranges else Value.undefined(_TOO_MANY)

    def _count(self) -> dict[Place, Cell]:
        count = self.solution.count
        return {(): Value.undefined(_TOO_MANY) if count is None else Value.of(count)}

    def _by_player(self, values: tuple[Fraction, Fraction]) -> dict[Place, Cell]:
        return {(self.players[seat],): Value.of(values[seat]) for seat in SEATS}

    def _by_option(self, value: Callable[[int, int], Value]) -> dict[Place, Cell]:
        return {
            (self.players[seat], name): value(seat, option)
            for seat in SEATS
            for option, name in enumerate(self.options[seat])
        }

    def figures(self) -> dict[str, Figure]:
        by_option = self._by_option
        recipes: Recipes = {
            "equilibria": ("Equilibria", "number", self._count),
            "value": ("Points a turn", "number", lambda: self._by_player(self.values)),
            "random_value": (
                "Points a turn in random play",
                "number",
                lambda: self._by_player(self.random_values),
            ),
            "fair_shift": ("Fair shift", "number", lambda: {(): self.fair_shift()}),
            "mix": (
                "Share of turns",
                "chance",
                lambda: by_option(lambda s, o: Value.of(self.mixes[s][o])),
            ),
            "oddment": ("Oddment", "number", lambda: by_option(self.oddment)),
            "mix_min": (
                "Least share",
                "chance",
                lambda: by_option(lambda *at: self.mix_end(0, *at)),
            ),
            "mix_max": (
                "Most share",
                "chance",
                lambda: by_option(lambda *at: self.mix_end(1, *at)),
            ),
        }
        axes = [Axis("player", "Player"), Axis("option", "Option")]
        figures = make_figures(recipes, MatrixSpec.FIGURES, axes, self.request)
        return Inexact().applied(figures) if self.spec.table.is_rounded else figures
