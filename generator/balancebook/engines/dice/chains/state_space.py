"""The states that a process can reach, found breadth first from its start."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from balancebook.core.errors import DesignError
from balancebook.core.numbers import bit_length
from balancebook.engines.budget import Budget
from balancebook.engines.dice.chains.transitions import Transitions
from balancebook.engines.dice.exact.closures import Closure, Compiler, ValueRow, holds
from balancebook.engines.dice.exact.draws import DrawContext
from balancebook.engines.dice.exact.elimination import located
from balancebook.engines.dice.planning.choice import best_plan
from balancebook.engines.dice.planning.planner import Planner, deck_name
from balancebook.engines.dice.planning.schedule import steps_for
from balancebook.engines.dice.planning.steps import PlanStep
from balancebook.engines.dice.process import Process, in_state
from balancebook.engines.markov.graph import Chain

# A state that holds a longer number is not expanded, as if it lay past the limit on states.
_LONGEST_BITS = 200
# Some steps, and the names of their results.
_StepsAndResults = tuple[list[PlanStep], list[str]]


class StateSpace:
    """A state is a row: the values of the live names, and then what is left of each deck.

    The `counters` are left out of it. Each step starts them at 0, and so gives what they gain.
    """

    def __init__(
        self,
        process: Process,
        budget: Budget,
        uses_short_tail: bool = False,
        counters: Sequence[str] = (),
    ) -> None:
        self.process = process
        self.counters = counters
        self.names = [name for name in process.live_names if name not in counters]
        self._values = len(self.names)
        self._prepare(budget, uses_short_tail)
        self.states: list[ValueRow] = []
        self._numbers: dict[ValueRow, int] = {}
        self.chain = Chain()
        # For each edge: its asks' values when there is no `until`, and otherwise its counters' gains.
        self.labels: list[ValueRow] = []
        self._label_size = len(counters) if process.until else len(process.asks)
        self.starts: list[tuple[int, ValueRow, int]] = []  # each state, its counters and its weight
        for row, weight in zip(*self._starting((None,) * self._width), strict=True):
            number = self._number(self._state_in(row, False), 0)
            self.chain.start[number] = self.chain.start.get(number, 0) + weight
            self.starts.append((number, row[len(row) - len(counters) :], weight))

    def _plan(
        self, planner: Planner
    ) -> tuple[list[PlanStep], tuple[list[_StepsAndResults], list[str]]]:
        """The parts for the start, a step and each final ask. Also the names of all the decks."""
        process = self.process
        decks = dict.fromkeys(map(deck_name, process.decks))

        def add(lines: Iterable[str]) -> None:
            planner.decks = {}
            for line in lines:
                planner.add(line)

        def part(before: list[str], after: list[str], keeps_decks: bool = True) -> _StepsAndResults:
            names = [
                planner.result(it) if it in process.script.lines else it for it in (*before, *after)
            ]
            decks.update(dict.fromkeys(map(deck_name, planner.decks)))
            if keeps_decks:
                names[len(before) : len(before)] = (
                    planner.decks.get(it, deck_name(it)) for it in process.decks
                )
            return steps_for(planner, names), names

        add(process.starts.values())
        parts = [
            part(
                [process.starts[it] for it in self.names],
                [process.starts[it] for it in self.counters],
            )
        ]
        add(process.step)
        nexts = [process.nexts.get(name, process.slots[name]) for name in self.names]
        labels = (
            [process.nexts[it] for it in self.counters] if process.until else process.asks.values()
        )
        parts.append(part(nexts, [*filter(None, [process.reshuffle]), *labels]))
        if process.until:
            add(process.ask_lines)
            given = [process.given] if process.given else []
            parts += [part([line, *given], [], False) for line in (*process.asks.values(), *given)]
        return [step for steps, _ in parts for step in steps], (parts, list(decks))

    def _prepare(self, budget: Budget, uses_short_tail: bool) -> None:
        process = self.process
        script = self.process.script
        steps, (parts, decks) = best_plan(script, (), self._plan)
        self.context = DrawContext(script, steps, budget, uses_short_tail, bool(process.reshuffle))
        slots = [process.slots[name] for name in self.names]
        inputs = [*slots, *decks, *(process.slots[name] for name in self.counters)]
        self._width = len(inputs)
        self._other_decks = (None,) * (len(decks) - len(process.decks))
        self._spare = self._other_decks + (0,) * len(self.counters)
        self._starting, self._stepping, *asking = (
            Transitions(self.context, steps, inputs, names) for steps, names in parts
        )
        self._asking = dict(zip([*process.asks.values(), process.given], asking, strict=False))
        self._until: Closure | None = None
        if process.until:
            self._until = Compiler(script, slots, budget).closure(script.lines["until"].tree)

    def _number(self, state: ValueRow, depth: int) -> int:
        if (number := self._numbers.setdefault(state, len(self.states))) == len(self.states):
            self.states.append(state)
            self.chain.depths.append(depth)
        return number

    def _state_in(self, row: ValueRow, may_reshuffle: bool) -> ValueRow:
        """The state in a step's results."""
        size = self._values + len(self.process.decks)
        is_reshuffled = may_reshuffle and holds(row[size])
        decks = (
            None if is_reshuffled or not it else (it[0], None) for it in row[self._values : size]
        )
        return (*row[: self._values], *decks)

    def values_in(self, number: int) -> dict[str, Any]:
        return dict(zip(self.names, self.states[number], strict=False))

    def explore(self, most: int) -> None:
        """Expand states until this many have been expanded in all, or none is left."""
        process = self.process
        states = self.states
        numbers = self._numbers
        is_plain = not (self._label_size or process.decks or process.reshuffle)
        for number in range(len(self.chain.totals), most):
            if number == len(states):
                return
            state = states[number]
            depth = self.chain.depths[number] + 1
            total = 0
            try:
                if self.is_over(state):
                    self.chain.ends.append(number)
                elif not any(map(_is_too_long, state)):
                    rows, weights = self._stepping(state + self._spare)
                    if self._label_size:
                        self.labels += [row[-self._label_size :] for row in rows]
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

    def is_over(self, state: ValueRow) -> bool:
        try:
            return self._until is not None and holds(self._until(state))
        except DesignError as error:
            raise located(error, ("until",)) from None

    def successors(self, state: ValueRow) -> tuple[list[ValueRow], list[int]]:
        """The states that can follow, and their weights. Nothing is recorded."""
        if self.is_over(state) or any(map(_is_too_long, state)):
            return [], []
        rows, weights = self._stepping(state + self._spare)
        return [self._state_in(row, bool(self.process.reshuffle)) for row in rows], weights

    def asked_at(self, number: int, line: str, total: Any = 0) -> tuple[list[ValueRow], list[int]]:
        """At an end: the line's values, each with `given` if there is one. `total` is its counter's."""
        try:
            return self._asking[line](
                self.states[number] + self._other_decks + (total,) * len(self.counters)
            )
        except DesignError as error:
            raise in_state(error, self.values_in(number)) from None


def _is_too_long(value: Any) -> bool:
    if type(value) is int:
        return value.bit_length() > _LONGEST_BITS
    return type(value) is Fraction and bit_length(value) > _LONGEST_BITS
