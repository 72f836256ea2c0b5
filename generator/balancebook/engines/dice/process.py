"""A process as a script: its start, one step, and what is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from balancebook.core import words
from balancebook.core.errors import DesignError, refuse
from balancebook.engines.dice.decks import deck_of, share_decks
from balancebook.engines.dice.script import Script
from balancebook.language import syntax
from balancebook.language.formula import Formula
from balancebook.language.functions import AS_SCALAR, is_deal
from balancebook.language.syntax import Name, Node

NamedFormulas = Mapping[str, Formula]


class Process:
    def __init__(
        self,
        start: NamedFormulas,
        lets: NamedFormulas,
        nexts: NamedFormulas,
        asks: NamedFormulas,
        until: Formula | None = None,
        reshuffle: Formula | None = None,
        given: Formula | None = None,
        outcomes: Mapping[str, Sequence[str]] = {},
    ) -> None:
        """An ask that is in `outcomes` gives one of those texts, and is answered by its position."""
        self._outcomes = outcomes
        self.given = ""
        self.ask_lines: list[str] = []  # in order, with those that the asks and `given` need
        self.script = script = Script()
        self.starts = {name: script.add(("start", name), it, True) for name, it in start.items()}
        self.slots = {name: f"state {name}" for name in start}
        for name, slot in self.slots.items():
            script.bind(name, slot)
        self.until = script.add(("until",), until, True) if until else ""
        if until and any(script.draws_in(self.until)):
            hint = "roll in a `let`, keep the result with `next`, and test that"
            raise refuse("`until` only looks at the state", hint, ("until",))
        self.asks = self._add_asks(asks, given) if until else {}
        self.lets: dict[str, str] = {}
        for name, formula in lets.items():
            self.lets[name] = script.add(("let", name), formula)
            script.bind(name, self.lets[name])
        self.nexts = {name: script.add(("next", name), it, True) for name, it in nexts.items()}
        if not until:
            self.asks = self._add_asks(asks, None)
        for name, line in self.nexts.items():
            script.bind(name, line)
        self.reshuffle = script.add(("reshuffle",), reshuffle, True) if reshuffle else ""
        self.step = [*self.lets.values(), *self.nexts.values()]
        if not until:
            self.step += self.ask_lines
        if reshuffle:
            self.step.append(self.reshuffle)
        share_decks(script)
        deals = [
            (line, deck_of(draw.arguments[0]))
            for line in script.lines
            for draw in script.draws_in(line)
            if is_deal(draw)
        ]
        # Only a constant deck keeps its state from one step to the next.
        self.decks = list(dict.fromkeys(deck for _, deck in deals if script.is_fixed(deck)))
        # The lines that decide how a play goes, apart from what is asked of it.
        self._rules = [self.until, self.reshuffle, self.given, *(line for line, _ in deals)]
        self.live_names = self._live_names()

    def _add_asks(self, asks: NamedFormulas, given: Formula | None) -> dict[str, str]:
        script = self.script
        lines = {}
        visible = dict(script.visible)
        before = len(script.lines)
        for name, formula in asks.items():
            lines[name] = script.add(("ask", name), formula, True)
            script.bind(name, lines[name])
            if name in self._outcomes:
                lines[name] = script.add_numbered(lines[name], self._outcomes[name])
        self.given = script.add(("given",), given, True) if given else ""
        script.visible = visible
        self.ask_lines = list(script.lines)[before:]
        return lines

    def counters(self) -> list[str]:
        """The live names that only add up, and change nothing but asks. No ask reads two of them."""
        script = self.script
        found = list[str]()
        read_by_asks = [script.needed_for([line]) for line in self.asks.values()]
        for name in self.live_names if self.until else ():
            slot = self.slots[name]
            others = (self.nexts.get(it, "") for it in self.live_names if it != name)
            if name not in self.nexts or slot in script.needed_for([*self._rules, *others]):
                continue
            rivals = {self.slots[it] for it in found}
            is_alone = all(slot not in read or rivals.isdisjoint(read) for read in read_by_asks)
            if is_alone and self._only_adds_to(slot, Name(self.nexts[name])):
                found.append(name)
        return found

    def _only_adds_to(self, slot: str, node: Node) -> bool:
        """Whether the node is the slot, plus or minus something that does not depend on the slot."""
        script = self.script

        def is_free(part: Node) -> bool:
            return slot not in script.needed_for(script.inputs_of(part))

        match node:
            case Name(name):
                return name == slot or (
                    name in script.lines and self._only_adds_to(slot, script.lines[name].tree)
                )
            case syntax.Binary("+" | "-" as sign, left, right):
                if is_free(right):
                    return self._only_adds_to(slot, left)
                return sign == "+" and is_free(left) and self._only_adds_to(slot, right)
            case syntax.Conditional(test, then, otherwise):
                return is_free(test) and all(
                    self._only_adds_to(slot, it) for it in (then, otherwise)
                )
        return syntax.called(node) == AS_SCALAR and self._only_adds_to(
            slot, syntax.children(node)[0]
        )

    def _live_names(self) -> list[str]:
        """The state names that can change a figure. The others would only multiply the states."""
        roots = [*self._rules, *self.asks.values()]
        live_names = list[str]()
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
