"""A process as a script: its start, one step, and what is asked."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from balancebook.core import words
from balancebook.core.errors import DesignError, refuse
from balancebook.engines.dice.script import Script
from balancebook.language.formula import Formula
from balancebook.language.functions import is_deal

Formulas = Mapping[str, Formula]


class Process:
    def __init__(
        self,
        start: Formulas,
        lets: Formulas,
        nexts: Formulas,
        asks: Formulas,
        until: Formula | None = None,
        reshuffle: Formula | None = None,
    ) -> None:
        self.script = script = Script()
        self.starts = {name: script.add(("start", name), it, True) for name, it in start.items()}
        self.slots = {name: f"state {name}" for name in start}
        for name, slot in self.slots.items():
            script.bind(name, slot)
        self.until = script.add(("until",), until, True) if until else ""
        if until and any(script.draws_in(self.until)):
            hint = "roll in a `let`, keep the result with `next`, and test that"
            raise refuse("`until` only looks at the state", hint, ("until",))
        self.asks = self._add_asks(asks) if until else {}
        self.lets: dict[str, str] = {}
        for name, formula in lets.items():
            self.lets[name] = script.add(("let", name), formula)
            script.bind(name, self.lets[name])
        self.nexts = {name: script.add(("next", name), it, True) for name, it in nexts.items()}
        if not until:
            self.asks = self._add_asks(asks)
        for name, line in self.nexts.items():
            script.bind(name, line)
        self.reshuffle = script.add(("reshuffle",), reshuffle, True) if reshuffle else ""
        self.step = [*self.lets.values(), *self.nexts.values()]
        if not until:
            self.step += self.asks.values()
        if reshuffle:
            self.step.append(self.reshuffle)
        deals = [
            (line, draw.arguments[0])
            for line in script.lines
            for draw in script.draws_in(line)
            if is_deal(draw)
        ]
        # Only a constant deck keeps its state from one step to the next.
        self.decks = list(dict.fromkeys(deck for _, deck in deals if script.is_fixed(deck)))
        self.live_names = self._live_names([line for line, _ in deals])

    def _add_asks(self, asks: Formulas) -> dict[str, str]:
        visible, lines = dict(self.script.visible), {}
        for name, formula in asks.items():
            lines[name] = self.script.add(("ask", name), formula, True)
            self.script.bind(name, lines[name])
        self.script.visible = visible
        return lines

    def _live_names(self, deals: list[str]) -> list[str]:
        """The state names that can change a figure. The others would only multiply the states."""
        roots, live_names = [self.until, self.reshuffle, *self.asks.values(), *deals], list[str]()
        while True:
            needed = self.script.needed_for(
                [*roots, *(self.nexts.get(name, "") for name in live_names)]
            )
            if (
                found := [name for name, slot in self.slots.items() if slot in needed]
            ) == live_names:
                return live_names
            live_names = found


def in_state(error: DesignError, state: Mapping[str, Any]) -> DesignError:
    when = f" (when {words.settings(state)})" if state else ""
    return DesignError(replace(it, message=it.message + when) for it in error.problems)
