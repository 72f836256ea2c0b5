"""The states that a process can reach, found outward from its start."""

from array import array
from fractions import Fraction
from typing import Any

from balancebook.core.errors import DesignError
from balancebook.core.numbers import bit_length
from balancebook.engines.budget import Budget
from balancebook.engines.chance.closures import Closure, Compiler, Row, holds
from balancebook.engines.chance.counting import located
from balancebook.engines.chance.drawing import Tabletop
from balancebook.engines.chance.planning import Planner, deck_name
from balancebook.engines.chance.process import Process, in_state
from balancebook.engines.chance.slicing import steps_for
from balancebook.engines.chance.stepping import Stepper

# A state with a longer number in it is not followed, as if it lay past the limit on states.
_LONGEST_BITS = 200


class Chain:
    """A state is a row: the values that matter, and then what is left of each deck."""

    def __init__(self, process: Process, budget: Budget, stops_earlier: bool = False) -> None:
        self.process = process
        self._prepare(budget, stops_earlier)
        self.states: list[Row] = []
        self._numbers: dict[Row, int] = {}
        self.depths: list[int] = []
        self.ends: list[int] = []
        self.totals: list[int] = []  # of each state that was looked at; 0 if it was not followed
        self.first_edges, self.targets = array("q", [0]), array("q")
        self.weights: list[int] = []
        self.asked: list[Row] = []  # for each edge, when there is no `until`
        self.start: dict[int, int] = {}
        for row, weight in zip(*self._starting(self._fresh), strict=True):
            number = self._number(self._put_away(row, False), 0)
            self.start[number] = self.start.get(number, 0) + weight

    def _prepare(self, budget: Budget, stops_earlier: bool) -> None:
        process, planner = self.process, Planner(self.process.script)
        slots = [process.slots[name] for name in process.minded]
        self._values = len(slots)

        def plan(lines: list[str], results: list[str], keeps_decks: bool) -> list[str]:
            planner.decks = {}
            for line in lines:
                planner.add(line)
            names = [planner.result(it) if it in lines else it for it in results]
            fresh.update(dict.fromkeys(map(deck_name, planner.decks)))
            return names + [
                planner.decks.get(it, deck_name(it)) for it in process.decks * keeps_decks
            ]

        fresh = dict.fromkeys(map(deck_name, process.decks))
        asks, in_step = list(process.asks.values()), not process.until
        nexts = [process.nexts.get(name, process.slots[name]) for name in process.minded]
        results = [
            plan(
                list(process.starts.values()), [process.starts[it] for it in process.minded], True
            ),
            plan(process.step, nexts, True),
            plan(asks * (not in_step), asks * (not in_step), False),
        ]
        extras = [*[process.reshuffle] * bool(process.reshuffle), *asks * in_step]
        results[1] += map(planner.result, extras)
        steps = [steps_for(planner, names, decks_last=True) for names in results]
        every_step = [step for part in steps for step in part]
        self.table = Tabletop(
            process.script, every_step, budget, stops_earlier, bool(process.reshuffle)
        )
        inputs = [*slots, *fresh]
        self._fresh, self._spare = (
            (None,) * len(inputs),
            (None,) * (len(fresh) - len(process.decks)),
        )
        self._starting, self._stepping, self._asking = (
            Stepper(self.table, part, inputs, names)
            for part, names in zip(steps, results, strict=True)
        )
        self._until: Closure | None = None
        if process.until:
            self._until = Compiler(process.script, slots, budget).closure(
                process.script.lines["until"].tree
            )

    def _number(self, state: Row, depth: int) -> int:
        if (number := self._numbers.setdefault(state, len(self.states))) == len(self.states):
            self.states.append(state)
            self.depths.append(depth)
        return number

    def _put_away(self, row: Row, may_reshuffle: bool) -> Row:
        """The state in a step's results."""
        size = self._values + len(self.process.decks)
        is_reshuffled = may_reshuffle and holds(row[size])
        decks = (
            None if is_reshuffled or not it else (it[0], None) for it in row[self._values : size]
        )
        return (*row[: self._values], *decks)

    def values_in(self, number: int) -> dict[str, Any]:
        return dict(zip(self.process.minded, self.states[number], strict=False))

    @property
    def is_whole(self) -> bool:
        return len(self.totals) == len(self.states) and self.totals.count(0) == len(self.ends)

    def explore(self, most: int) -> None:
        """Until this many states have been looked at, or there are no more."""
        process, states, numbers = self.process, self.states, self._numbers
        is_plain = bool(process.until) and not process.decks and not process.reshuffle
        for number in range(len(self.totals), most):
            if number == len(states):
                return
            state, depth, total = states[number], self.depths[number] + 1, 0
            try:
                if self._is_over(state):
                    self.ends.append(number)
                elif not any(map(_is_too_long, state)):
                    rows, weights = self._stepping(state + self._spare)
                    if not process.until:
                        self.asked += [row[len(row) - len(process.asks) :] for row in rows]
                    if not is_plain:
                        rows = [self._put_away(row, bool(process.reshuffle)) for row in rows]
                    self.targets.extend(
                        [numbers.get(row) or self._number(row, depth) for row in rows]
                    )
                    self.weights += weights
                    total = sum(weights)
            except DesignError as error:
                raise in_state(error, self.values_in(number)) from None
            self.totals.append(total)
            self.first_edges.append(len(self.targets))

    def _is_over(self, state: Row) -> bool:
        try:
            return self._until is not None and holds(self._until(state))
        except DesignError as error:
            raise located(error, ("until",)) from None

    def asks_at(self, number: int) -> tuple[list[Row], list[int]]:
        try:
            return self._asking(self.states[number] + self._spare)
        except DesignError as error:
            raise in_state(error, self.values_in(number)) from None


def _is_too_long(value: Any) -> bool:
    if type(value) is int:
        return value.bit_length() > _LONGEST_BITS
    return type(value) is Fraction and bit_length(value) > _LONGEST_BITS
