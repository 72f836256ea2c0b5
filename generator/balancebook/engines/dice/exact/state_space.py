"""The states that a process can reach, found breadth first from its start."""

from fractions import Fraction
from typing import Any

from balancebook.core.errors import DesignError
from balancebook.core.numbers import bit_length
from balancebook.engines.budget import Budget
from balancebook.engines.dice.exact.closures import Closure, Compiler, Row, holds
from balancebook.engines.dice.exact.draws import DrawContext
from balancebook.engines.dice.exact.elimination import located
from balancebook.engines.dice.exact.transitions import Transitions
from balancebook.engines.dice.planning.planner import Planner, deck_name
from balancebook.engines.dice.planning.schedule import steps_for
from balancebook.engines.dice.process import Process, in_state
from balancebook.engines.markov.graph import Chain

# A state that holds a longer number is not expanded, as if it lay past the limit on states.
_LONGEST_BITS = 200


class StateSpace:
    """A state is a row: the values of the live names, and then what is left of each deck."""

    def __init__(self, process: Process, budget: Budget, uses_short_tail: bool = False) -> None:
        self.process = process
        self._prepare(budget, uses_short_tail)
        self.states: list[Row] = []
        self._numbers: dict[Row, int] = {}
        self.chain = Chain()
        self.asked: list[Row] = []  # for each edge, when there is no `until`
        for row, weight in zip(*self._starting(self._fresh), strict=True):
            number = self._number(self._state_in(row, False), 0)
            self.chain.start[number] = self.chain.start.get(number, 0) + weight

    def _prepare(self, budget: Budget, uses_short_tail: bool) -> None:
        process, planner = self.process, Planner(self.process.script)
        slots = [process.slots[name] for name in process.live_names]
        self._values = len(slots)

        def plan(lines: list[str], results: list[str], keeps_decks: bool) -> list[str]:
            planner.decks = {}
            for line in lines:
                planner.add(line)
            names = [planner.result(it) if it in lines else it for it in results]
            fresh.update(dict.fromkeys(map(deck_name, planner.decks)))
            if keeps_decks:
                names += [planner.decks.get(it, deck_name(it)) for it in process.decks]
            return names

        fresh = dict.fromkeys(map(deck_name, process.decks))
        asks = list(process.asks.values())
        final_asks, step_asks = (asks, []) if process.until else ([], asks)
        nexts = [process.nexts.get(name, process.slots[name]) for name in process.live_names]
        results = [
            plan(
                list(process.starts.values()),
                [process.starts[it] for it in process.live_names],
                True,
            ),
            plan(process.step, nexts, True),
            plan(final_asks, final_asks, False),
        ]
        if process.reshuffle:
            results[1].append(planner.result(process.reshuffle))
        results[1] += map(planner.result, step_asks)
        steps = [steps_for(planner, names, keep_decks=True) for names in results]
        every_step = [step for part in steps for step in part]
        self.context = DrawContext(
            process.script, every_step, budget, uses_short_tail, bool(process.reshuffle)
        )
        inputs = [*slots, *fresh]
        self._fresh, self._spare = (
            (None,) * len(inputs),
            (None,) * (len(fresh) - len(process.decks)),
        )
        self._starting, self._stepping, self._asking = (
            Transitions(self.context, part, inputs, names)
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
            self.chain.depths.append(depth)
        return number

    def _state_in(self, row: Row, may_reshuffle: bool) -> Row:
        """The state in a step's results."""
        size = self._values + len(self.process.decks)
        is_reshuffled = may_reshuffle and holds(row[size])
        decks = (
            None if is_reshuffled or not it else (it[0], None) for it in row[self._values : size]
        )
        return (*row[: self._values], *decks)

    def values_in(self, number: int) -> dict[str, Any]:
        return dict(zip(self.process.live_names, self.states[number], strict=False))

    def explore(self, most: int) -> None:
        """Expand states until this many have been expanded in all, or none is left."""
        process, states, numbers = self.process, self.states, self._numbers
        is_plain = bool(process.until) and not process.decks and not process.reshuffle
        for number in range(len(self.chain.totals), most):
            if number == len(states):
                return
            state, depth, total = states[number], self.chain.depths[number] + 1, 0
            try:
                if self._is_over(state):
                    self.chain.ends.append(number)
                elif not any(map(_is_too_long, state)):
                    rows, weights = self._stepping(state + self._spare)
                    if not process.until:
                        self.asked += [row[len(row) - len(process.asks) :] for row in rows]
                    if not is_plain:
                        rows = [self._state_in(row, bool(process.reshuffle)) for row in rows]
                    self.chain.targets.extend(
                        [numbers.get(row) or self._number(row, depth) for row in rows]
                    )
                    self.chain.weights += weights
                    total = sum(weights)
            except DesignError as error:
                raise in_state(error, self.values_in(number)) from None
            self.chain.totals.append(total)
            self.chain.first_edges.append(len(self.chain.targets))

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
