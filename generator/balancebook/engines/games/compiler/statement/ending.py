"""Compile the ending, and `eliminate`, which may bring it on."""

from dataclasses import replace

from balancebook.engines.games.compiler.assembly.assembler import Operand, Region
from balancebook.engines.games.compiler.expression.expressions import value
from balancebook.engines.games.compiler.names.frame import Frame, Pass
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.sorts import sort_of
from balancebook.engines.games.compiler.singles.values import Compiled, Ratio, is_pool
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import ELIMINATED, ROLE, KeyExpression


def _keep_fraction(frame: Frame, written: KeyExpression, base: int, offset: Operand) -> None:
    with frame.whole.compiling(written.at, written.tree):
        found = scalars.number(frame.asm, value(frame, written.tree))
        frame.asm.emit(i.PUT, Region(base), offset, found.top)
        frame.asm.emit(i.PUT, Region(base + 1), offset, found.bottom)


def _keep_team(frame: Frame, offset: Operand) -> None:
    asm = frame.asm
    written = frame.game.team
    team = Region(frame.whole.memory_map.standings + layout.TEAM)
    if not written:
        asm.emit(i.PUT, team, offset, frame.player("`team`"))
        return
    with frame.whole.compiling(written.at):
        found = value(frame, written.tree)
        if is_pool(found):
            raise scalars.not_single(found)
        asm.emit(
            i.PUT, team, offset, replace(sort_of(asm, found), is_slotted=False).encode(asm, found)
        )


def compile_ending(whole: Pass) -> None:
    asm = whole.asm
    game = whole.game
    memory_map = whole.memory_map
    frame = Frame(whole, game.main)
    asm.adds_tallies = False  # what is read once a game is not worth keeping up to date
    asm.place(whole.scoring)
    with asm.scope(game.scores[0].at):
        with asm.counting(game.players) as step:
            player = replace(frame, me=(seat := asm.add(step, 1)))
            offset = asm.multiply(step, memory_map.standing_width)
            _keep_team(player, offset)
            if game.can_eliminate:
                asm.emit(
                    i.PUT,
                    Region(memory_map.standings + layout.WENT_OUT),
                    offset,
                    frame.went_out(seat),
                )
            if game.roles:
                asm.emit(
                    i.PUT,
                    Region(memory_map.first_role),
                    step,
                    asm.load(*memory_map.place(asm, ROLE, seat)),
                )
            for level, score in enumerate(game.scores):
                _keep_fraction(
                    player, score, memory_map.standings + layout.KEYS + 2 * level, offset
                )
        asm.emit(i.RANK)
    for number, ask in enumerate(game.asks.values()):
        _keep_fraction(replace(frame, is_ask=True), ask, memory_map.first_ask + 2 * number, 0)
    asm.emit(i.HALT)


def eliminate(frame: Frame, it: st.Eliminate) -> None:
    """Several seats go out together."""
    asm = frame.asm
    seats = value(frame, it.seats) if it.seats else Ratio(frame.player("`eliminate`"), is_seat=True)
    leaving = streams.collected(asm, streams.stream(asm, seats)).stream(asm)
    when = asm.copy(1)
    with asm.counting(frame.game.players) as step:
        asm.emit(i.MAX, when, when, asm.add(frame.went_out(asm.add(step, 1)), 1))

    def put_out(item: Compiled, _: Operand) -> None:
        seat = frame.seat(item)
        with asm.when(asm.compute(i.EQUAL, frame.went_out(seat), 0)):
            asm.emit(i.SET, *frame.whole.memory_map.place(asm, ELIMINATED, seat), when)

    streams.each(asm, leaving, put_out)
    _end_if_decided(Frame(frame.whole, frame.game.main))


def _end_if_decided(frame: Frame) -> None:
    asm = frame.asm
    memory_map = frame.whole.memory_map
    teams = Region(memory_map.standings + layout.TEAM)
    survivor, their_team, has_sides, has_rivals = (asm.copy(0) for _ in range(4))
    with asm.counting(frame.game.players) as step:
        seat = asm.add(step, 1)
        offset = asm.multiply(step, memory_map.standing_width)
        _keep_team(replace(frame, me=seat), offset)
        team = asm.load(teams, offset)
        asm.emit(i.ADD, has_sides, has_sides, asm.compute(i.UNEQUAL, team, asm.load(teams, 0)))
        with asm.when(asm.compute(i.EQUAL, frame.went_out(seat), 0)):
            with asm.when(survivor):
                asm.emit(i.ADD, has_rivals, has_rivals, asm.compute(i.UNEQUAL, team, their_team))
            asm.emit(i.MOVE, survivor, seat)
            asm.emit(i.MOVE, their_team, team)
    with asm.when(asm.compute(i.EQUAL, survivor, 0)):
        asm.emit(i.MOVE, Region(r.VERDICT), r.ALL_LOSE)
        asm.emit(i.JUMP, frame.whole.scoring)
    with asm.when(has_sides), asm.when(asm.compute(i.EQUAL, has_rivals, 0)):
        asm.emit(i.MOVE, Region(r.VERDICT), survivor)
        asm.emit(i.JUMP, frame.whole.scoring)
