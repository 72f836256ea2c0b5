"""Write out a `rule NAME(…) = FORMULA` where it is used.

Given several seats, a formula goes seat by seat, unless it is written for a group: `sum(ps.gold)` would
add up one number.
"""

from collections.abc import Callable
from dataclasses import replace

from balancebook.core.errors import DesignError, refuse
from balancebook.engines.games.compiler.assembly.assembler import Target
from balancebook.engines.games.compiler.expression.active import (
    ActivePiece,
    Effects,
    check_has_player,
    each_in_force,
)
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.names.rosters import SEAT_OR_NONE
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.values import Compiled, Ratio, Stream, is_pool
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.rules.statements import Routine
from balancebook.language import syntax
from balancebook.language.syntax import Node


class _WantsAGroup(Exception):
    """A formula that was tried on one seat treats it as a pool."""


def check_wants_no_group(frame: Frame, argument: Node, found: Compiled) -> None:
    """The argument is one that a function takes as a pool."""
    if not is_pool(found) and not frame.trial_seats.isdisjoint(syntax.names_in(argument)):
        raise _WantsAGroup


def _are_seats(frame: Frame, argument: Compiled) -> bool:
    return isinstance(argument, Stream) and any(
        isinstance(it, Ratio) and it.is_seat for it in streams.samples(frame.asm, argument)
    )


def _gives_a_pool(
    frame: Frame,
    rule: Routine,
    given: dict[str, Compiled],
    value: Callable[[Frame, Node], Compiled],
) -> bool:
    assert rule.formula
    with frame.asm.rehearsal():
        return is_pool(
            value(replace(frame, scratch=frozenset(), bound=given, token=object()), rule.formula)
        )


def _adjusted(
    frame: Frame,
    name: str,
    base: Compiled,
    arguments: list[Compiled],
    value: Callable[[Frame, Node], Compiled],
) -> Compiled:
    """With what each `adjust` in force adds."""
    asm = frame.asm
    if is_pool(base):
        hint = f"take one piece at a time, as in `sum({name}(x) for x in pool)`"
        raise refuse(f"`{name}` is adjusted, so it must give one number", hint)
    actor = SEAT_OR_NONE.decode(asm, frame.me or 0)
    total = scalars.Accumulator(
        asm, [scalars.number(asm, base), Ratio(0, frame.whole.learned.bottoms.get(name, 1))]
    )
    total.put(scalars.number(asm, base))

    def add(found: ActivePiece, effects: Effects, number: int) -> None:
        it = effects.statements[number]
        assert it.formula
        values = [effects.narrowed(asm, found.piece, number), actor, *arguments]
        bound = dict(zip(it.parameters, values, strict=False))
        inner = replace(
            frame,
            bound=bound,
            me=found.owner or 1,
            invariants=None,
            roll_seers=None,
            token=object(),
        )
        with frame.whole.compiling(it.at, it.formula):
            amount = scalars.number(asm, value(inner, it.formula))
            if frame.whole.learned.has_room_for(name, amount.bottom):
                total.put(scalars.combine(asm, i.ADD, total.value, amount))

    def adjust(found: ActivePiece) -> None:
        effects = Effects.of(frame, found.field, frame.game.adjustments(name))
        for layer in effects.layers:
            labels = [Target() for _ in effects.statements]
            done = Target()
            asm.jump_unless(number := asm.load(layer, found.piece.index), done)
            check_has_player(frame, found, effects, number)
            asm.emit(i.BRANCH, asm.subtract(number, 1), len(labels))
            for label in labels:
                asm.emit(i.JUMP, label)
            for place, label in enumerate(labels):
                asm.place(label)
                if place + 1 in layer.values:
                    add(found, effects, place)
                asm.emit(i.JUMP, done)
            asm.place(done)

    each_in_force(frame, frame.game.adjustments(name), adjust)
    return total.value


def apply(
    frame: Frame,
    call: syntax.Call,
    arguments: list[Compiled],
    value: Callable[[Frame, Node], Compiled],
) -> Compiled:
    """`value` compiles an expression."""
    asm = frame.asm
    rule = frame.game.rules[syntax.called(call)]
    given = dict(zip(rule.parameters, arguments, strict=True))
    groups = [name for name, it in given.items() if _are_seats(frame, it)]
    # A seat that is on trial stays so in the formulas that it is handed to.
    on_trial = frozenset(
        name
        for name, node in zip(rule.parameters, call.arguments, strict=True)
        if not frame.trial_seats.isdisjoint(syntax.names_in(node))
    )

    varying = frozenset(
        name
        for name, node in zip(rule.parameters, call.arguments, strict=True)
        if name in groups or not frame.varying.isdisjoint(syntax.names_in(node))
    )

    def written_out(*seats: Compiled, trial_seats: frozenset[str] = on_trial) -> Compiled:
        assert rule.formula
        bound = given | dict(zip(groups, seats, strict=False))
        inner = replace(frame, scratch=frozenset(), bound=bound, trial_seats=trial_seats)
        found = value(replace(inner, varying=varying, token=object()), rule.formula)
        if not frame.game.adjustments(rule.name):
            return found
        return _adjusted(inner, rule.name, found, list(bound.values()), value)

    def suits_one_seat() -> bool:
        try:
            with asm.rehearsal():
                seats = [Ratio(asm.cell(), is_seat=True) for _ in groups]
                return not is_pool(written_out(*seats, trial_seats=frozenset(groups)))
        except (_WantsAGroup, DesignError):
            return False

    is_piece_by_piece = frame.game.adjustments(rule.name) and not groups
    if (
        is_piece_by_piece
        and any(map(is_pool, arguments))
        and _gives_a_pool(frame, rule, given, value)
    ):
        groups = [name for name, it in given.items() if is_pool(it)]
        return streams.elementwise(asm, written_out, *(given[name] for name in groups))
    if not groups or call in frame.whole.learned.pooled_calls or not suits_one_seat():
        return written_out()
    frame.whole.learned.seat_by_seat.setdefault(call, asm.at)
    results = streams.elementwise(asm, written_out, *(given[name] for name in groups))
    if not frame.game.may_roll(call):
        return results
    # Each seat rolls once, however often the results are read.
    return streams.collected(asm, streams.stream(asm, results)).stream(asm)
