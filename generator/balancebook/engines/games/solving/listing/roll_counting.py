"""Count a roll by its readings, with the odds engine."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from balancebook.core import limits as core_limits
from balancebook.core.errors import DesignError
from balancebook.engines.arrays import Array
from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.dice.query import Query
from balancebook.engines.games import limits
from balancebook.engines.games.program.program import CountedRoll, Program
from balancebook.engines.games.solving.listing.dice import Outcomes, no_outcomes
from balancebook.language import syntax
from balancebook.language.evaluator import Evaluator
from balancebook.language.formula import Formula

_OPERATIONS_FOR_A_ROLL = 3_000_000
_OPERATIONS_IN_ALL = 20_000_000
_MOST_ROLLS = 2_000
_HEAVIEST = 2**62

WaysByReadings = dict[tuple[int, ...], int]


def _ways(roll: CountedRoll, inputs: list[int], budget: Budget) -> WaysByReadings:
    """Empty if the dice should be rolled one by one, which also shows any fault as play would."""
    names = roll.constants | dict(zip(roll.inputs, map(Fraction, inputs), strict=True))
    count = Evaluator(names.__getitem__).evaluate(roll.count)
    if not isinstance(count, Fraction) or not 1 <= count <= core_limits.POOL:
        return {}
    dice = Formula("", syntax.call("roll", roll.die, roll.count), names)
    asks = {f"reading {n}": Formula("", it, names) for n, it in enumerate(roll.readings)}
    found = Query({roll.name: dice}, asks).joint_ways(budget)
    numbers = [it for row in found for it in row]
    if not all(isinstance(it, int | Fraction) and it == int(it) for it in numbers):
        return {}
    if max(map(abs, numbers), default=0) >= limits.NUMBER:
        return {}
    return {tuple(map(int, row)): ways for row, ways in found.items()}


class RollCounter:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._operations = float(_OPERATIONS_IN_ALL)
        self.outcomes = no_outcomes()
        self.is_approximate = False  # some weights were too large to keep whole

    def add(self, pc: int, memory: Array) -> None:
        """Of the roll that the machine is at. Raises TooManyRolls."""
        if self.outcomes.keys[0] == _MOST_ROLLS:
            raise TooManyRolls
        roll = self._program.counted_rolls[pc]
        inputs = memory[self._program.code[pc][2] :][: len(roll.inputs)].tolist()
        budget = Budget(allowed := min(self._operations, _OPERATIONS_FOR_A_ROLL))
        ways: WaysByReadings = {}
        with suppress(DesignError, OverBudget):
            ways = _ways(roll, inputs, budget)
        self._operations -= allowed - max(budget.left, 0)
        ways = ways or {(): 1}
        if (total := sum(ways.values())) > _HEAVIEST:
            self.is_approximate = True
            ways = {row: max(it * _HEAVIEST // total, 1) for row, it in ways.items()}
        rows = [len(ways)]
        rows += (number for row in sorted(ways) for number in (ways[row], len(row), *row))
        keys = np.append(self.outcomes.keys, [pc, len(inputs), *inputs, len(self.outcomes.rows)])
        keys[0] += 1
        self.outcomes = Outcomes(keys, np.append(self.outcomes.rows, rows))


class TooManyRolls(Exception):
    """Their inputs take so many values that rolling each die is quicker."""
