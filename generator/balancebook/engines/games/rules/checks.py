"""Follow every path through the rules, to find names that are read too early and secrets that leak."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Literal

from balancebook.core.errors import DesignError, Problem, Problems, closest, refuse
from balancebook.engines.games import limits
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition, KeyExpression
from balancebook.engines.games.rules.loops import Loop, Path, after_secret_jumps
from balancebook.engines.games.rules.secrets import (
    NOBODY,
    Knowledge,
    Seat,
    Seers,
    Viewpoint,
    both,
    marks_of,
    merged,
)
from balancebook.engines.games.rules.statements import Block, Routine, Statement
from balancebook.engines.games.rules.warnings import (
    backward_signs,
    never_reached,
    never_read,
    pools_mistaken,
)
from balancebook.language import syntax
from balancebook.language.objects import Pool
from balancebook.language.syntax import Node

Audience = Literal["everyone", "me", "nobody", "as its pile"]
_WIDEST_FIRST = ("everyone", "me", "nobody")
_CALLER: Seat = ("the caller", 0)


@dataclass
class Checked:
    """What the compiler needs to know of secrets, and the warnings."""

    rolls: dict[Statement, Audience] = field(default_factory=dict)  # who sees a statement's rolls
    movers: dict[Statement, Audience] = field(
        default_factory=dict
    )  # who knows what a `move` asks for
    visible: dict[st.Choice, set[str]] = field(default_factory=dict)  # scratch names, at a choice
    # Names that a player who chooses may not see: at each choice, and in each routine while it follows another.
    unseen: dict[Statement, set[str]] = field(default_factory=dict)
    veiled: set[str] = field(default_factory=set)  # the names of choices; see `veils`
    # Choices that are made while a `together` holds another player's secret.
    beside_secrets: set[str] = field(default_factory=set)
    reached: set[Statement] = field(default_factory=set)  # not those that a param switches off
    may_run_out: bool = False  # play may get past the last line, or `stop` short of it
    warnings: list[Problem] = field(default_factory=list)


@dataclass(frozen=True)
class Surroundings:
    scratch: frozenset[str]
    labels: frozenset[str]
    me: Seat | None
    condition: Seers  # those who know that play came this way
    loop: Loop | None = None
    early_ends: list[Path] = field(default_factory=list)  # where `eliminate` may end this go

    def under(self, seers: Seers) -> "Surroundings":
        return replace(self, condition=both(self.condition, seers))


class Checker:
    def __init__(self, game: GameDefinition) -> None:
        self.game = game
        self.found = Checked()
        self.problems = Problems()
        self.read: dict[Routine, set[str]] = {}
        self.waiting: list[tuple[Routine, Seat | None, Seers, tuple[Seers, ...]]] = []
        self.dead: dict[Statement, None] = {}
        self.routine = game.main
        self.visits = 0

    def run(self) -> None:
        self.waiting.append((self.game.main, None, None, ()))
        done = set()
        while self.waiting:
            if (call := self.waiting.pop()) not in done:
                done.add(call)
                self.routine, me, condition, arguments = call
                self.read.setdefault(self.routine, set())
                scratch = self.game.scratch_names(self.routine)
                labels = self.game.label_names(self.routine)
                known = Knowledge(dict(zip(self.routine.parameters, arguments, strict=True)))
                if isinstance(self.routine, st.Lasting):
                    known = self.with_marks("this", None, known)  # everyone sees an active pile
                context = Surroundings(frozenset(scratch), frozenset(labels), me, condition)
                end = self.block(self.routine.body, known, context)
                self.found.may_run_out |= bool(end) and self.routine is self.game.main

    def view(self, known: Knowledge, context: Surroundings) -> Viewpoint:
        return Viewpoint(self.game, context.scratch, context.me, known)

    def reads(self, known: Knowledge, context: Surroundings, *nodes: Node | None) -> Seers:
        """Who sees all of these. Raises DesignError if they read a name that may not be set."""
        for name in (it for node in nodes if node for it in syntax.names_in(node)):
            if name in context.scratch:
                self.read[self.routine].add(name)
                if name not in known.names:
                    raise self.not_set(name)
        return both(*map(self.view(known, context).seers, nodes))

    def not_set(self, name: str) -> DesignError:
        meant = closest(name, self.game.declared, cutoff=0.7)
        setters = [it for it in st.walk(self.routine.body) if st.name_set_by(it) == name]
        if setters and all(isinstance(it, st.Assign) and it.operator for it in setters):
            hint = f"declare it under `table` or `player`, or start it with `{name} = 0`"
            return refuse(f"unknown name `{name}`", f"did you mean `{meant}`?" if meant else hint)
        hint = (
            "set it earlier on every path, or read it in the block that sets it; "
            "to keep a number all game, declare it under `table` or `player`"
        )
        if meant:
            hint = f"did you mean `{meant}`? If not, {hint}"
        return refuse(f"`{name}` may not have been set yet", hint)

    def tests(
        self, statement: Statement, known: Knowledge, context: Surroundings, *nodes: Node | None
    ) -> Seers:
        """Like `reads`, for a statement that may roll."""
        seers = self.reads(known, context, *nodes)
        audience = self.audience(both(seers, context.condition), known, context)
        before = self.found.rolls.get(statement, "everyone")
        self.found.rolls[statement] = max(audience, before, key=_WIDEST_FIRST.index)
        return seers

    def audience(self, seers: Seers, known: Knowledge, context: Surroundings) -> Audience:
        if seers is None:
            return "everyone"
        return "me" if context.me and self.view(known, context).can_see(seers) else "nobody"

    def sets(self, name: str, seers: Seers, known: Knowledge, context: Surroundings) -> Knowledge:
        stale = [
            anchor
            for anchor in known.named_anchors()
            if isinstance(anchor, tuple) and name in _names_and_fields(anchor[0])
        ]
        known = known.without_anchors(stale) if stale else known
        if name not in context.scratch:
            return known
        return self.with_marks(name, NOBODY, known.with_name(name, seers))

    def with_marks(self, name: str, seers: Seers, known: Knowledge) -> Knowledge:
        return known.with_name(marks_of(name), seers) if self.game.secret_marks else known

    def go(self, body: Block, known: Knowledge, context: Surroundings) -> Path:
        """One player's block."""
        context = replace(context, early_ends=[])
        return merged(self.block(body, known, context), *context.early_ends)

    def may_eliminate(self, known: Path, context: Surroundings) -> Path:
        """`left` and `right` may now be other seats."""
        if not known or not self.game.can_eliminate:
            return known
        context.early_ends.append(known := replace(known, shown={}))
        return known

    def block(self, block: Block, known: Path, context: Surroundings) -> Path:
        for statement in block:
            if known is None:
                self.skip(statement, is_switched_off=False)
                continue
            self.found.reached.add(statement)
            self.visits += 1
            if self.visits > limits.CHECKED_STATEMENTS:
                raise statement.at.error(
                    "loops are nested too deeply to check", "move some into a `rule`"
                )
            try:
                known = self.statement(statement, known, context)
            except DesignError as error:
                if self.visits > limits.CHECKED_STATEMENTS:
                    raise
                self.problems.extend(statement.at.placed(error))
                assert known
                for name in map(st.name_set_by, st.walk((statement,))):
                    known = self.sets(name, None, known, context)
        return known

    def skip(self, statement: Statement, is_switched_off: bool = True) -> None:
        """Play never gets here. With other params it might, so what it reads still counts as used."""
        for it in st.walk((statement,)):
            self.read[self.routine].update(
                name for node in st.expressions_in(it) for name in syntax.names_in(node)
            )
        if not is_switched_off:
            self.dead.setdefault(statement)

    def statement(self, it: Statement, known: Knowledge, context: Surroundings) -> Path:
        match it:
            case st.Assign():
                return self.assign(it, known, context)
            case st.If():
                return self.branches(it, known, context)
            case st.Repeat():
                return self.repeat(it, known, context)
            case st.For():
                inner = context.under(self.tests(it, known, context, it.source))
                return self.loop(
                    it,
                    known,
                    inner,
                    partial(self.pass_of_for, it),
                    may_skip=not self.is_surely(it.source, context, truth=True),
                )
            case st.Seats():
                return self.may_eliminate(self.seats(it, known, context), context)
            case st.As():
                inner = context.under(self.reads(known, context, it.seat))
                inner = replace(inner, me=self.view(known, context).seat(it.seat))
                return self.may_eliminate(self.go(it.body, known, inner), context)
            case st.Eliminate():
                self.reads(known, context, it.seats)
                after = self.may_eliminate(known, context)
                return after if it.seats else None
            case st.Nothing() | st.Respond() | st.Say():
                self.tests(it, known, context, *st.expressions_in(it))
                return known
            case st.Jump(word="stop" | "next" as word) if context.loop:
                (context.loop.stops if word == "stop" else context.loop.nexts).append(known)
                if context.condition is not None:
                    context.loop.secret_jumps.append((it, context.condition))
                return None
            case st.Jump(word="next"):
                raise refuse(
                    "`next` is outside any loop", "write `stop` to leave a rule or an effect"
                )
            case st.Jump():
                self.found.may_run_out |= it.word == "stop" and self.routine is self.game.main
                return None
            case st.Choice():
                return self.choice(it, known, context)
            case st.Follow() | st.Do() | st.Announce():
                return self.may_eliminate(self.call(it, known, context), context)
            case st.Draw() | st.Move() | st.Show() | st.PassPile() | st.Shuffle():
                return self.piles(it, known, context)
        raise NotImplementedError(f"there are no checks for {type(it).__name__}")

    def pass_of_for(self, it: st.For, known: Knowledge, context: Surroundings) -> Path:
        """An earlier pass may have moved the piece, unless the block moves nothing."""
        moving = st.Move | st.Draw | st.ChooseFrom | st.PassPile | st.Follow | st.Do | st.Announce
        stays = not any(isinstance(one, moving) for one in st.walk(it.body))
        seers = self.view(known, context).of_marks(it.source) if stays else NOBODY
        known = self.with_marks(
            it.name, seers, self.sets(it.name, context.condition, known, context)
        )
        return self.block(it.body, known, context)

    def assign(self, it: st.Assign, known: Knowledge, context: Surroundings) -> Knowledge:
        base, index = st.indexed(it.target)
        assert isinstance(base, syntax.Name | syntax.Field)
        was_read = base.name in self.read[self.routine]
        is_replaced = isinstance(it.target, syntax.Name) and not it.operator
        seers = self.tests(it, known, context, it.value, None if is_replaced else it.target)
        others = [name for node in (it.value, index) if node for name in syntax.names_in(node)]
        if isinstance(base, syntax.Field):
            return self.sets(base.name, None, known, replace(context, scratch=frozenset()))
        if not was_read and base.name not in others:
            self.read[self.routine].discard(base.name)  # adding to a name is not a use of it
        after = self.sets(base.name, both(seers, context.condition), known, context)
        if not is_replaced or base.name not in context.scratch:
            return after
        size = both(self.view(known, context).of_size(it.value), context.condition)
        marks = self.view(known, context).of_marks(it.value)
        return self.with_marks(base.name, marks, after.with_size(base.name, size))

    def is_surely(self, node: Node | None, context: Surroundings, truth: bool) -> bool:
        """Whether a condition, a count or a pool is always, or never, above nothing."""
        found = self.game.constant(node, context.scratch) if node else None
        if isinstance(found, Pool):
            return bool(found.size) == truth
        return isinstance(found, Fraction) and bool(found) == truth

    def branches(self, it: st.If, known: Knowledge, context: Surroundings) -> Path:
        ends: list[Path] = []
        for branch in it.branches:
            if self.is_surely(branch.condition, context, truth=False):
                self.skip(branch)
                continue
            self.found.reached.add(branch)
            try:
                context = context.under(self.tests(branch, known, context, branch.condition))
            except DesignError as error:
                self.problems.extend(branch.at.placed(error))
            ends.append(self.block(branch.body, known, context))
            if branch.condition is None or self.is_surely(branch.condition, context, truth=True):
                for later in it.branches[it.branches.index(branch) + 1 :]:
                    self.skip(later)
                return merged(*ends)
        return merged(known, *ends)

    def loop(
        self,
        it: st.Repeat | st.For | st.Seats,
        known: Knowledge,
        context: Surroundings,
        one_pass: Callable[[Knowledge, Surroundings], Path],
        may_skip: bool = True,
        runs_out: bool = True,
        leave: Callable[[Knowledge], Knowledge] = lambda known: known,
    ) -> Path:
        """Go round until a pass shows nothing new."""
        while True:
            loop = Loop()
            end = merged(one_pass(known, replace(context, loop=loop)), *loop.nexts)
            end = end and leave(after_secret_jumps(it, loop, "next", end))
            again = merged(known, end)
            assert again
            if again == known:
                stopped = merged(*loop.stops)
                ran_out = (known if may_skip else end) if runs_out else None
                after = merged(ran_out, stopped)
                return after and leave(after_secret_jumps(it, loop, "stop", after))
            known = again

    def repeat(self, it: st.Repeat, known: Knowledge, context: Surroundings) -> Path:
        if it.times:
            context = context.under(self.tests(it, known, context, it.times))

        def one_pass(start: Knowledge, each: Surroundings) -> Path:
            return self.block(it.body, start, each.under(self.tests(it, start, each, it.condition)))

        is_endless = self.is_surely(it.condition, context, truth=True) or not (
            it.times or it.condition
        )
        may_skip = not self.is_surely(it.times, context, truth=True)
        return self.loop(it, known, context, one_pass, may_skip, runs_out=not is_endless)

    def seats(self, it: st.Seats, known: Knowledge, context: Surroundings) -> Path:
        inner = replace(context.under(self.reads(known, context, it.first)), me=(it, 0))

        def one_pass(start: Knowledge, each: Surroundings) -> Path:
            # Whoever cannot see every player's number cannot tell whose go is next.
            each = each.under(self.reads(start, each, it.order) and NOBODY)
            end = self.go(it.body, start, each.under(self.tests(it, start, each, it.where)))
            if it.form == "together" and each.loop:
                self.found.may_run_out |= bool(each.loop.stops) and not context.loop
                each.loop.pass_stops_to(context.loop)
            return end

        if it.form == "together" and isinstance(first := it.body[0], st.ChooseFrom):
            view = self.view(known, inner)
            pile = view.pile_of(view.whole_pile(first.source))
            if first.destination and pile and pile[1] != inner.me:
                hint = "pick from a pile of the player's own, or `choose` and then settle who gets the piece"
                raise first.at.error("players who pick together may want the same piece", hint)
        runs_out = it.form != "take turns" or bool(it.where)
        return self.loop(
            it,
            known,
            inner,
            one_pass,
            bool(it.where),
            runs_out,
            lambda end: end.without_anchors([it]),
        )

    def strategies_at(self, it: st.Choice) -> Iterator[tuple[Node, Location]]:
        for plans in self.game.strategies.values():
            if isinstance(plan := plans.get(it.name, ()), KeyExpression):
                yield plan.tree, plan.at
            else:
                yield from ((entry.condition, entry.at) for entry in plan if entry.condition)

    def choice(self, it: st.Choice, known: Knowledge, context: Surroundings) -> Path:
        view = self.view(known, context)
        visible = {name for name, seers in known.names.items() if view.can_see(seers)}
        self.found.unseen.setdefault(it, set()).update(known.names.keys() - visible)
        self.found.visible[it] = visible & self.found.visible.get(it, visible)
        naming = replace(context, scratch=context.scratch | {it.name})
        marks = (
            both(view.of_marks(it.source), view.seers(it.source))
            if isinstance(it, st.ChooseFrom)
            else None
        )
        considering = self.with_marks(it.name, marks, known.with_name(it.name, None))
        for node, at in self.strategies_at(it):
            self.must_see(node, at, considering, naming)
        if isinstance(it, st.ChooseLabel):
            chosen = known.with_name(it.name, None) if it.name in context.labels else known
            ends = []
            for option in it.options:
                if self.is_surely(option.condition, context, truth=False):
                    self.skip(option)
                else:
                    self.found.reached.add(option)
                    self.must_see(option.condition, option.at, known, context)
                    ends.append(self.block(option.body, chosen, context))
        else:
            assert isinstance(it, st.ChooseFrom)
            self.must_see(it.source, it.at, known, context)
            self.must_see(it.size, it.at, known, context)
            self.must_see(it.where, it.at, considering, naming)
            if self.game.secret_marks and not view.can_see(view.of_marks(it.source)):
                hint = "choose straight from a pile that the player sees"
                raise refuse("the player who chooses may not see these pieces' marks", hint)
            seers = None
            chosen = known
            if it.destination:
                self.reads(known, context, it.destination)
                seers = view.either(
                    view.witnesses(it.source, it.destination),
                    frozenset([context.me] if context.me else []),
                )
                chosen = view.after_a_move((it.source, it.destination), seers, not it.is_group)
                marks = view.watchers(it.destination)
            chosen = self.sets(it.name, seers, chosen, context).with_size(it.name, None)
            chosen = self.with_marks(it.name, marks, chosen)
            ends = [self.block(it.body, chosen, context)]
        if it.may_pass or it.otherwise is not None:
            ends.append(self.block(it.otherwise or (), known, context))
        return merged(*ends)

    def must_see(
        self, node: Node | None, at: Location, known: Knowledge, context: Surroundings
    ) -> None:
        try:
            view = self.view(known, context)
            if node and context.me and not view.can_see(self.reads(known, context, node)):
                name = view.hidden_part(node)
                if name in context.scratch:
                    hint = "it comes from something hidden; if all may know it, declare it under `table` or `player`"
                else:
                    hint = f"use `size({name})`, `draw` from it, `show {name} to me` first, or change its `seen_by`"
                raise refuse(f"the player who chooses cannot see `{name}`", hint)
        except DesignError as error:
            self.problems.extend(at.placed(error))

    def call(
        self, it: st.Follow | st.Do | st.Announce, known: Knowledge, context: Surroundings
    ) -> Knowledge:
        def passed(seers: Seers) -> Seers:
            audience = self.audience(seers, known, context)
            return {"everyone": None, "me": frozenset([_CALLER]), "nobody": NOBODY}[audience]

        seen_by = ("everyone",) if self.game.rules_change_player else ("everyone", "me")
        unseen = (
            name
            for name, seers in known.names.items()
            if self.audience(seers, known, context) not in seen_by
        )
        self.found.unseen.setdefault(self.routine, set()).update(unseen)
        if isinstance(it, st.Do):
            context = context.under(self.reads(known, context, it.piece))
            arguments = [context.condition]
        else:
            self.tests(it, known, context, *it.arguments)
            arguments = [
                both(self.reads(known, context, node), context.condition) for node in it.arguments
            ]
        seers = passed(context.condition), *map(passed, arguments)
        if isinstance(it, st.Announce):
            self.announce(it.event, *seers)
        else:
            routines = (
                [self.game.rules[it.rule]]
                if isinstance(it, st.Follow)
                else self.game.effects[it.field].values()
            )
            self.waiting += [(one, context.me and _CALLER, seers[0], seers[1:]) for one in routines]
        return replace(known.without_anchors(known.named_anchors()), shown={}).without_marks()

    def announce(self, event: str, condition: Seers, *values: Seers) -> None:
        """A listener is another player, unless it has `my`."""
        announcer = self.game.announcers[event]
        hidden = (
            name for name, it in zip(announcer.parameters, values, strict=True) if it is not None
        )
        self.found.unseen.setdefault(announcer, set()).update(hidden)
        for listener in self.game.listeners(event):
            first, *others = (
                it if listener.is_own else it and NOBODY for it in (condition, *values)
            )
            arguments = (first, first, *others)[: len(listener.parameters)]
            self.waiting.append((listener, _CALLER, first, arguments))

    def piles(self, it: Statement, known: Knowledge, context: Surroundings) -> Knowledge:
        view = self.view(known, context)
        self.reads(known, context, *st.expressions_in(it))
        match it:
            case st.PassPile() | st.Shuffle():
                name = it.name if isinstance(it, st.PassPile) else st.pile_name(it.pile)
                shown = {key: s for key, s in known.shown.items() if key[0].split()[0] != name}
                return replace(known, shown=shown).without_marks()
            case st.Show():
                return view.after_a_show(it.pile, view.seats(it.seats))
            case st.Move():
                return self.move(it, known, context)
        assert isinstance(it, st.Draw)
        seers = view.witnesses(it.source, it.destination)
        if not it.count and not it.refill and not it.from_bottom:
            on_top = syntax.call("top", it.source, syntax.Constant(Fraction(1)))
            seers = view.either(seers, view.shown_to(on_top))
        if it.refill:
            known = view.after_a_move((it.refill, it.source), view.witnesses(it.refill, it.source))
        known = self.view(known, context).after_a_move(
            (it.source, it.destination), seers, not it.count
        )
        self.tests(it, known, context, it.count)
        known = self.sets(it.name, seers, known, context).with_size(it.name, None)
        return self.with_marks(it.name, view.watchers(it.destination), known) if it.name else known

    def move(self, it: st.Move, known: Knowledge, context: Surroundings) -> Knowledge:
        view = self.view(known, context)
        self.found.rolls[it] = "as its pile"
        place = it.what and view.place_in_pile(it.what)
        asked = both(view.seers(place[1] if place else it.what), context.condition)
        audiences = self.audience(asked, known, context), self.found.movers.get(it, "everyone")
        self.found.movers[it] = max(audiences, key=_WIDEST_FIRST.index)
        sources = [it.source]
        if it.finds_source:
            sources = [syntax.Name(name) for name, one in self.game.piles.items() if one.has_slots]
        seers = view.witnesses(it.source, it.destination)
        is_ordered = any(
            one.is_ordered for one in filter(None, [self.game.pile(st.pile_name(it.source))])
        )
        takes_one = bool(it.what and self.is_one_piece(it.what))
        if it.what and it.source and takes_one and is_ordered:
            # Those who know which piece is asked for know that it has gone.
            seers = view.either(seers, both(view.seers(it.what), context.condition))
        for source in sources:
            known = self.view(known, context).after_a_move(
                (source, it.destination), seers, takes_one
            )
        if isinstance(it.what, syntax.Name) and it.what.name in known.names and it.destination:
            return self.with_marks(it.what.name, view.watchers(it.destination), known)
        return known

    def is_one_piece(self, node: Node) -> bool:
        if not isinstance(node, syntax.Name):
            return syntax.called(node) == "nth" and bool(self.game.place_in_pile(node))
        setters = [it for it in st.walk(self.routine.body) if st.name_set_by(it) == node.name]
        return bool(setters) and all(
            isinstance(it, st.For) or (isinstance(it, st.ChooseFrom) and not it.is_group)
            for it in setters
        )


def _names_and_fields(node: Node) -> set[str]:
    return {it.name for it in syntax.walk(node) if isinstance(it, syntax.Name | syntax.Field)}


def check_paths(game: GameDefinition) -> Checked:
    """The game's names must have been checked. Raises DesignError with every mistake found."""
    checker = Checker(game)
    checker.run()
    checker.problems.stop_if_any()
    checker.found.warnings += never_reached(game, checker.found.reached, checker.dead)
    checker.found.warnings += never_read(game, checker.read)
    checker.found.warnings += backward_signs(game)
    checker.found.warnings += pools_mistaken(game)
    return checker.found
