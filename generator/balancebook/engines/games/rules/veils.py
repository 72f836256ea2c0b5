"""Work out what a player who chooses can tell of where play stands in the rules.

A choice is *veiled* if play may reach it, or another of its name, by a way that its player cannot see:
through a branch, a loop or a jump that depends on something hidden. Its place in the rules, the loops'
counters and the scratch names would all give that way away, so neither players nor bots are told them.

This follows the paths again, as `checks` does, but counts more as secret and refuses nothing.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from balancebook.engines.games.program.location import Location
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.checks import Checked, Checker, Surroundings
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.engines.games.rules.loops import Path
from balancebook.engines.games.rules.secrets import Knowledge, Seers, both
from balancebook.engines.games.rules.statements import Block, Statement
from balancebook.language import syntax
from balancebook.language.syntax import Node

_LOOPS = (st.Repeat, st.For, st.Seats)


def _jumps_out_of(block: Block) -> set[st.Jump]:
    """Each `stop` and `next` that no loop inside the block catches."""
    inside = list(st.walk(block))
    jumps = {it for it in inside if isinstance(it, st.Jump) and it.word in ("stop", "next")}
    for loop in (it for it in inside if isinstance(it, _LOOPS)):
        passes_stop_on = isinstance(loop, st.Seats) and loop.form == "together"
        jumps -= {it for it in st.walk(loop.body) if isinstance(it, st.Jump)} - {
            it for it in jumps if passes_stop_on and it.word == "stop"
        }
    return jumps


class _Veils(Checker):
    def __init__(self, game: GameDefinition, jumps: dict[st.Jump, Seers]) -> None:
        """`jumps` says who knows whether each was taken, as far as an earlier run found. It is added to."""
        super().__init__(game)
        self.jumps = jumps
        self.reads_by_strategies: list[tuple[str, str, Location, bool]] = []

    def who_saw(self, jumps: set[st.Jump]) -> Seers:
        return both(*map(self.jumps.get, jumps))

    def block(self, block: Block, known: Path, context: Surroundings) -> Path:
        """A statement is reached only if those before it did not jump."""
        for statement in block:
            known = super().block((statement,), known, context)
            if self.jumps:
                context = context.under(self.who_saw(_jumps_out_of((statement,))))
        return known

    def statement(self, it: Statement, known: Knowledge, context: Surroundings) -> Path:
        if isinstance(it, st.Jump) and context.condition is not None:
            self.jumps[it] = both(self.jumps.get(it), context.condition)
        return super().statement(it, known, context)

    def loop(
        self,
        it: st.Repeat | st.For | st.Seats,
        known: Knowledge,
        context: Surroundings,
        one_pass: Callable[[Knowledge, Surroundings], Path],
        *arguments: Any,
        **named: Any,
    ) -> Path:
        """After a secret `stop`, a later pass may be mistaken for whatever follows the loop."""
        stops = {jump for jump in _jumps_out_of(it.body) if jump.word == "stop"}
        if (seers := self.who_saw(stops)) is not None and self.may_come_again(it):
            inside = set(st.walk((it,)))
            # A seat that the loop itself names is another seat in the next pass.
            context = context.under(frozenset(seat for seat in seers if seat[0] not in inside))
        return super().loop(it, known, context, one_pass, *arguments, **named)

    def may_come_again(self, loop: Statement) -> bool:
        """Whether a choice that is inside the loop may also be met after it."""
        main = list(st.walk(self.game.main.body))
        if loop not in main:
            return True
        before = main[: main.index(loop)]
        inside = list(st.walk((loop,)))
        if any(isinstance(it, _LOOPS) and loop in st.walk(it.body) for it in before):
            return True
        later = main[len(before) + len(inside) :]
        return not self.choices_in(inside).isdisjoint(self.choices_in(later))

    def choices_in(self, statements: list[Statement]) -> set[str]:
        if any(isinstance(it, st.Follow | st.Do | st.Announce) for it in statements):
            statements = [*statements, *st.walk(tuple(self.game.routines[1:]))]
        return {it.name for it in statements if isinstance(it, st.Choice)}

    def seats(self, it: st.Seats, known: Knowledge, context: Surroundings) -> Path:
        """A `together` keeps who takes part, and what each has picked, until everyone has had their go."""
        if it.form == "together" and isinstance(first := it.body[0], st.Choice):
            view = self.view(known, replace(context, me=(it, 0)))
            is_secret_who = view.seers(it.where) is not None
            if is_secret_who or (isinstance(first, st.ChooseFrom) and first.destination):
                later = list(st.walk(it.body))[0 if is_secret_who else 1 :]
                self.found.beside_secrets |= self.choices_in(later)
        return super().seats(it, known, context)

    def choice(self, it: st.Choice, known: Knowledge, context: Surroundings) -> Path:
        view = self.view(known, context)
        if not view.can_see(context.condition):
            self.found.veiled.add(it.name)
        chosen = {one.name for one in st.walk(self.routine.body) if isinstance(one, st.Choice)}
        for node, at in self.strategies_at(it):
            for name in sorted((context.scratch - chosen) & {*syntax.names_in(node)}):
                is_seen = view.can_see(known.names.get(name))
                self.reads_by_strategies.append((it.name, name, at, is_seen))
        return super().choice(it, known, context)

    def must_see(
        self, node: Node | None, at: Location, known: Knowledge, context: Surroundings
    ) -> None:
        """What a choice's options reveal, its player is meant to learn."""

    def piles(self, it: Statement, known: Knowledge, context: Surroundings) -> Knowledge:
        """Players see a piece drawn, but not which name it is given."""
        known = super().piles(it, known, context)
        if isinstance(it, st.Draw) and it.name in known.names:
            return known.with_name(it.name, both(known.names[it.name], context.condition))
        return known


def with_veils(game: GameDefinition, checked: Checked) -> Checked:
    """The paths must have been checked."""
    if not game.has_hidden_piles:
        return checked
    jumps: dict[st.Jump, Seers] = {}
    while True:
        before = dict(jumps)
        veils = _Veils(game, jumps)
        veils.run()
        if jumps == before:
            break
    found = veils.found
    doubts = (
        at.problem(
            f"`{name}` may tell this strategy something that its player cannot see",
            "if all may know it, declare it under `table` or `player`; if not, leave it out",
        ).doubtful()
        for choice, name, at, is_seen in veils.reads_by_strategies
        if choice in found.veiled or not is_seen
    )
    return replace(
        checked,
        visible={
            it: set() if it.name in found.veiled else names for it, names in found.visible.items()
        },
        rolls=checked.rolls
        | {it: who for it, who in found.rolls.items() if isinstance(it, st.Say)},
        unseen=found.unseen,
        veiled=found.veiled,
        beside_secrets=found.beside_secrets,
        warnings=[*checked.warnings, *dict.fromkeys(doubts)],
    )
