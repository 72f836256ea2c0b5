"""Compile blocks of statements, and the routines that hold them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction

from balancebook.core.errors import refuse
from balancebook.engines.games.compiler.assembly.assembler import ENTER, Operand, Region, Target
from balancebook.engines.games.compiler.expression import counted_rolls, places
from balancebook.engines.games.compiler.expression.expressions import condition, value
from balancebook.engines.games.compiler.names.frame import Frame, Pass
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.operators import logic
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.values import (
    Cursor,
    Known,
    Ratio,
)
from balancebook.engines.games.compiler.statement import (
    assignments,
    calls,
    choices,
    ending,
    events,
    piles,
    say,
    strategies,
    turn_order,
    whole_piles,
)
from balancebook.engines.games.compiler.statement.choices import Decision
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.checks import Audience
from balancebook.engines.games.rules.statements import Block, Routine, Statement
from balancebook.engines.games.rules.story_lines import is_story

_MAY_ELIMINATE = st.Eliminate | st.Follow | st.Do | st.Announce | st.Seats | st.As


@dataclass(frozen=True)
class Exits:
    stop: Target
    next: Target
    go: Target  # the end of the current player's block


@dataclass(frozen=True)
class _Blocks:
    frame: Frame
    exits: Exits

    def as_player(self, seat: Operand) -> "_Blocks":
        return replace(self, frame=replace(self.frame, me=seat))

    def seats_in(self, audience: Audience) -> Operand:
        if audience == "me" and self.frame.me:
            return self.frame.seat_bit(self.frame.me)
        return {"everyone": ev.EVERYONE, "as its pile": ev.AS_ITS_PILE}.get(audience, 0)

    def rolling(self, it: Statement) -> Frame:
        audience = self.frame.whole.checked.rolls.get(it, "nobody")
        return replace(self.frame, roll_seers=self.seats_in(audience))

    def landmark(self, at: Location, within: Location | None) -> None:
        self.frame.asm.place(label := Target())
        self.frame.whole.landmarks.append((label, at, within))

    def block(self, block: Block, within: Location | None) -> None:
        whole = self.frame.whole
        for it in block:
            if it not in whole.checked.reached:
                break
            self.landmark(it.at, within)
            within = it.at
            with whole.compiling(it.at, *st.expressions_in(it)), self.ending_go_if_out(it):
                self.statement(it)

    @contextmanager
    def ending_go_if_out(self, it: Statement) -> Iterator[None]:
        frame = self.frame
        if not frame.me or not frame.game.can_eliminate or not isinstance(it, _MAY_ELIMINATE):
            yield
            return
        before = frame.went_out(frame.me)
        yield
        frame.asm.emit(i.JUMP_IF_UNEQUAL, self.exits.go, before, frame.went_out(frame.me))

    def statement(self, it: Statement) -> None:
        frame = self.frame
        match it:
            case st.Assign():
                assignments.assign(self.rolling(it), it)
            case st.If():
                self.branches(it)
            case st.Repeat():
                self.repeat(it)
            case st.For():
                self.for_each(it)
            case st.Seats(form="together"):
                self.together(it)
            case st.Seats(form="take turns") if it.order:
                self.take_turns_by(it)
            case st.Seats(form="take turns"):
                self.take_turns(it)
            case st.Seats():
                self.each_player(it)
            case st.As():
                player = self.as_player(self.own_copy(frame.seat(value(frame, it.seat))))
                replace(player, exits=replace(self.exits, go=(done := Target()))).block(
                    it.body, it.at
                )
                frame.asm.place(done)
            case st.Nothing():
                pass
            case st.Say():
                say.say(frame, it, self.seats_in(frame.whole.checked.rolls[it]))
            case st.Eliminate():
                ending.eliminate(frame, it)
                if not it.seats:
                    frame.asm.emit(i.JUMP, self.exits.go)
            case st.Respond():
                events.respond(self.rolling(it), it)
            case st.Jump():
                self.jump(it.word)
            case st.Choice():
                no_option = Target()
                decision = choices.decide(frame, it, strategies.entries_at, no_option)
                choices.announce(frame, it, decision)
                self.carry_out(it, decision, no_option)
            case st.Follow() | st.Announce():
                rolling = self.rolling(it)
                game = frame.game
                routine = (
                    game.rules[it.rule] if isinstance(it, st.Follow) else game.announcers[it.event]
                )
                calls.follow(
                    frame,
                    routine,
                    [value(places.with_order(rolling, node), node) for node in it.arguments],
                )
            case st.Do():
                calls.do(frame, it)
            case st.Draw():
                piles.draw(frame, it)
            case st.Move():
                informed = self.seats_in(frame.whole.checked.movers[it])
                piles.move(
                    frame if it.source or it.finds_source else self.rolling(it), it, informed
                )
            case st.Shuffle():
                whole_piles.shuffle(frame, it)
            case st.Show():
                whole_piles.show(frame, it)
            case st.PassPile():
                whole_piles.pass_on(frame, it)
            case _:
                raise NotImplementedError(f"games cannot compile {type(it).__name__}")

    def own_copy(self, operand: Operand) -> Operand:
        """The block may change the name that it came from."""
        return operand if isinstance(operand, int) else self.frame.asm.copy(operand)

    def branches(self, it: st.If) -> None:
        asm = self.frame.asm
        done = Target()
        for branch in it.branches:
            if branch in self.frame.whole.checked.reached:
                following = Target()
                if branch.condition:
                    with self.frame.whole.compiling(branch.at, branch.condition):
                        frame = self.rolling(branch)
                        frame = say.without_chance(frame) if is_story(it) else frame
                        asm.jump_unless(condition(frame, branch.condition), following)
                self.block(branch.body, it.at)
                if branch is not it.branches[-1]:
                    asm.emit(i.JUMP, done)
                asm.place(following)
        asm.place(done)

    def exits_of_loop(self, is_a_go: bool = False) -> Exits:
        following = Target()
        return Exits(Target(), following, following if is_a_go else self.exits.go)

    @contextmanager
    def loop(
        self, body: Block, is_a_go: bool = False
    ) -> Iterator[tuple[Target, Callable[["_Blocks", Location], None]]]:
        """Gives the way out, and a function that emits the body. What follows that is run by `next` too."""
        asm = self.frame.asm
        again = Target()
        exits = self.exits_of_loop(is_a_go)

        def one_pass(blocks: _Blocks, at: Location) -> None:
            replace(blocks, exits=exits).block(body, at)
            asm.place(exits.next)

        asm.place(again)
        yield exits.stop, one_pass
        asm.emit(i.LOOP, again, st.weight(body))
        asm.place(exits.stop)

    def repeat(self, it: st.Repeat) -> None:
        asm = self.frame.asm
        left = None
        if it.times:
            left = asm.copy(scalars.whole(asm, value(self.rolling(it), it.times)))
        with self.loop(it.body) as (done, one_pass):
            if left:
                asm.emit(i.JUMP_IF_AT_MOST, done, left, 0)
                asm.emit(i.SUBTRACT, left, left, 1)
            if it.condition:
                with asm.scope():
                    asm.jump_unless(condition(self.rolling(it), it.condition), done)
            one_pass(self, it.at)

    def for_each(self, it: st.For) -> None:
        asm = self.frame.asm
        source = value(places.with_order(self.rolling(it), it.source), it.source)
        if isinstance(source, Ratio) or (
            isinstance(source, Known) and isinstance(source.obj, Fraction)
        ):
            raise refuse(
                "`for` goes over a pool, a list or a range, and this is one number",
                "write `1..n`, or `repeat n:`; for the seats, write `everyone`",
            )
        pool = streams.stream(asm, source)
        if not pool.is_fixed or (pool.length is None and not pool.is_distinct):
            pool = streams.in_order(asm, pool)
        exits = self.exits_of_loop()

        def one_pass(cursor: Cursor) -> None:
            with asm.scope():
                self.frame.store(it.name, pool.item(cursor))
            replace(self, exits=exits).block(it.body, it.at)
            asm.place(exits.next)
            asm.emit(i.LOOP, following := Target(), st.weight(it.body))
            asm.place(following)

        def one_run(cursor: Cursor) -> None:
            if (copies := pool.copies(cursor)) == 1:
                one_pass(cursor)
            else:
                streams.counter(asm, copies)(lambda _: one_pass(cursor))

        pool.walk(one_run)
        asm.place(exits.stop)

    def first_seat(self, it: st.Seats) -> Operand:
        return self.own_copy(self.frame.seat(value(self.frame, it.first))) if it.first else 1

    def takes_part(self, it: st.Seats) -> Operand:
        frame = self.rolling(it)
        asm = frame.asm
        is_in = Ratio(asm.compute(i.EQUAL, frame.went_out(frame.player("a go")), 0))
        where = it.where
        if not where:
            return is_in.top
        if is_in.top == 1:
            return condition(frame, where)
        return scalars.truth(asm, logic(asm, "and", is_in, lambda: Ratio(condition(frame, where))))

    def order(self, it: st.Seats, first: Operand) -> Region | None:
        return turn_order.seats_by(self.frame, first, it.order) if it.order else None

    @contextmanager
    def round_the_table(self, first: Operand, order: Region | None) -> Iterator["_Blocks"]:
        with turn_order.round_the_table(self.frame, first, order) as seat:
            yield self.as_player(seat)

    def each_player(self, it: st.Seats) -> None:
        asm = self.frame.asm
        exits = self.exits_of_loop(is_a_go=True)
        first = self.first_seat(it)
        with self.round_the_table(first, self.order(it, first)) as player:
            asm.jump_unless(player.takes_part(it), exits.next)
            replace(player, exits=exits).block(it.body, it.at)
            asm.place(exits.next)
            asm.emit(i.LOOP, following := Target(), st.weight(it.body))
            asm.place(following)
        asm.place(exits.stop)

    def take_turns(self, it: st.Seats) -> None:
        asm = self.frame.asm
        skipped = Target()
        seat = asm.copy(self.first_seat(it))
        idle = asm.copy(0)
        player = self.as_player(seat)
        with self.loop(it.body, is_a_go=True) as (done, one_pass):
            if self.is_selective(it):
                asm.emit(i.JUMP_IF_AT_MOST, done, self.frame.game.players, idle)
                asm.emit(i.ADD, idle, idle, 1)
                with asm.scope():
                    asm.jump_unless(player.takes_part(it), skipped)
                asm.emit(i.MOVE, idle, 0)
            asm.emit(i.TURN, seat)
            one_pass(player, it.at)
            asm.place(skipped)
            asm.emit(i.MOVE, seat, self.frame.next_seat(seat, 1))

    def take_turns_by(self, it: st.Seats) -> None:
        """The turns are over when a whole round goes by with none."""
        asm = self.frame.asm
        exits = self.exits_of_loop(is_a_go=True)
        first = self.first_seat(it)
        asm.place(again := Target())
        has_turns = asm.copy(0)
        with self.round_the_table(first, self.order(it, first)) as player:
            asm.jump_unless(player.takes_part(it), exits.next)
            asm.emit(i.MOVE, has_turns, 1)
            asm.emit(i.TURN, player.frame.player("a go"))
            replace(player, exits=exits).block(it.body, it.at)
            asm.place(exits.next)
            asm.emit(i.LOOP, following := Target(), st.weight(it.body))
            asm.place(following)
        asm.emit(i.JUMP_IF_UNEQUAL, again, has_turns, 0)
        asm.place(exits.stop)

    def is_selective(self, it: st.Seats) -> bool:
        return bool(it.where) or self.frame.game.can_eliminate

    def together(self, it: st.Seats) -> None:
        """Each seat decides in turn, and its decision is put by until all have decided.

        A seat that is looking ahead has its go alone, and stops there.
        """
        asm = self.frame.asm
        choice = it.body[0]
        seats = self.frame.game.players + 1
        assert isinstance(choice, st.Choice)
        first_cell = asm.top
        first = self.first_seat(it)
        order = self.order(it, first)
        with asm.rehearsal(), asm.scope(choice.at):
            trial = choices.decide(
                self.as_player(asm.cell()).frame, choice, lambda *_: [], Target()
            )
        group_size = trial.group.block.size if trial.group else 0
        options = asm.cell(seats)
        is_in = asm.cell(seats)
        groups = asm.cell(seats * group_size or 1)
        is_blind = asm.copy(0)
        for block in (options, is_in, groups):
            asm.emit(i.CLEAR, block, block.size)
        done = Target()
        if self.is_selective(it):
            self.find_who_joins(it, first, is_in, done)
        asm.emit(i.TURN, 0)
        decided = Target()
        with (
            self.round_the_table(first, order) as player,
            asm.when(
                asm.load(is_in, player.frame.player("`together`")) if self.is_selective(it) else 1
            ),
        ):
            me = player.frame.player("`together`")
            asm.emit(i.PUT, is_in, me, 1)
            asm.emit(i.PUT, options, me, layout.NO_OPTION)
            asm.at = choice.at
            no_option = Target()
            decision = choices.decide(
                player.frame, choice, strategies.entries_at, no_option, is_blind, first_cell
            )
            asm.emit(i.PUT, options, me, decision.option)
            if group := decision.group:
                place = asm.multiply(me, group_size)
                asm.emit(i.COPY_RUNS, groups, place, group.block, 0, group.capacity)
            asm.emit(i.MOVE, is_blind, 1)
            with asm.when(Region(r.LOOKER)):
                asm.emit(i.CLEAR, is_in, is_in.size)
                asm.emit(i.PUT, is_in, me, 1)
                asm.emit(i.JUMP, decided)
            asm.place(no_option)
        asm.place(decided)
        for is_announcing in (True, False):
            with self.round_the_table(first, order) as player:
                me = player.frame.player("`together`")
                is_still_in = asm.compute(i.EQUAL, self.frame.went_out(me), 0)
                with asm.when(asm.load(is_in, me)), asm.when(is_still_in):
                    asm.emit(i.LOAD, decision.option, options, me)
                    if group:
                        group.load(asm, groups, asm.multiply(me, group_size))
                    asm.emit(i.PUT, options, me, 0 if not is_announcing else decision.option)
                    asm.emit(
                        i.JUMP_IF_EQUAL, no_option := Target(), decision.option, layout.NO_OPTION
                    )
                    if is_announcing:
                        choices.announce(player.frame, choice, decision)
                        asm.place(no_option)
                    else:
                        go = replace(
                            player,
                            exits=replace(self.exits_of_loop(is_a_go=True), stop=self.exits.stop),
                        )
                        go.carry_out(choice, decision, no_option)
                        go.block(it.body[1:], it.at)
                        asm.place(go.exits.next)
                        asm.emit(i.GUARD, 0)
        asm.place(done)

    def find_who_joins(
        self, it: st.Seats, first: Operand, is_in: Region, if_nobody: Target
    ) -> None:
        asm = self.frame.asm
        has_anyone = asm.copy(0)
        with self.round_the_table(first, None) as player, asm.when(player.takes_part(it)):
            asm.emit(i.PUT, is_in, player.frame.player("`together`"), 1)
            asm.emit(i.MOVE, has_anyone, 1)
        asm.jump_unless(has_anyone, if_nobody)

    def carry_out(self, it: st.Choice, decision: Decision, no_option: Target) -> None:
        frame = self.frame
        asm = self.frame.asm
        done = Target()
        if it.may_pass:
            asm.emit(i.JUMP_IF_EQUAL, no_option, decision.option, layout.PASS)
        if isinstance(it, st.ChooseLabel):
            if it.name in frame.game.label_names(frame.routine):
                frame.store(it.name, decision.value(asm))
            labels = [Target() for _ in it.options]
            asm.emit(i.BRANCH, decision.option, len(labels))
            for label in labels:
                asm.emit(i.JUMP, label)
            for label, option in zip(labels, it.options, strict=True):
                asm.place(label)
                if option in frame.whole.checked.reached:
                    self.landmark(option.at, it.at)
                    self.block(option.body, option.at)
                asm.emit(i.JUMP, done)
        else:
            assert isinstance(it, st.ChooseFrom)
            with asm.scope():
                chosen = decision.value(asm)
                frame.store(it.name, piles.pick(frame, it, chosen) if it.destination else chosen)
            self.block(it.body, it.at)
            asm.emit(i.JUMP, done)
        asm.place(no_option)
        if it.otherwise is not None:
            self.block(it.otherwise, it.at)
        elif not it.may_pass:
            verb = "pick" if isinstance(it, st.ChooseFrom) and it.destination else "choose"
            asm.fail(
                refuse(
                    "the choice has no option", f"add an `else:` after it, or write `may {verb}`"
                )
            )
        asm.place(done)

    def jump(self, word: str) -> None:
        asm = self.frame.asm
        if word in ("stop", "next"):
            asm.emit(i.JUMP, self.exits.stop if word == "stop" else self.exits.next)
            return
        assert word in ("win", "lose", "end")
        if word != "end":
            asm.emit(
                i.MOVE,
                Region(r.VERDICT),
                self.frame.player("`win`") if word == "win" else r.ALL_LOSE,
            )
        asm.emit(i.JUMP, self.frame.whole.scoring)


def compile_routine(whole: Pass, routine: Routine, has_player: bool) -> None:
    asm = whole.asm
    is_main = routine is whole.game.main
    with asm.scope(routine.at):
        scratch = whole.game.scratch_names(routine)
        frame = Frame(whole, routine, frozenset(scratch), look_seers=0)
        holders = frame.holders
        for name in sorted(scratch):
            if readings := counted_rolls.holder_for(frame, name, value):
                frame.readings[name] = readings
            elif shape := whole.learned.shapes.get((routine, name)):
                holders[name] = shape.allocate(asm)
        me = asm.cell() if has_player else None
        back = asm.cell()
        if not is_main:
            asm.place(whole.entries[routine, has_player])
        asm.emit(ENTER)
        if isinstance(routine, st.Lasting):
            assert me
            events.receive(frame, back, me)
        elif not is_main:
            calls.receive(asm, back, [holders[name] for name in routine.parameters], me)
        done = Target()
        if routine in whole.game.announcers.values():
            events.call_listeners(replace(frame, me=me))
        _Blocks(replace(frame, me=me), Exits(done, done, done)).block(routine.body, None)
        asm.place(done)
        if is_main:
            asm.emit(i.JUMP, whole.scoring)
        else:
            asm.emit(i.RETURN, back)
