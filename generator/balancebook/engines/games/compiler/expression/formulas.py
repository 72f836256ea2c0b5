"""Write out a `rule NAME(…) = FORMULA` where it is used.

Given several seats, a formula goes seat by seat, unless it is written for a group: `sum(ps.gold)` would
add up one number.
"""

from collections.abc import Callable
from dataclasses import replace

from balancebook.core.errors import DesignError
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.singles.values import Compiled, Ratio, Stream, is_pool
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
        return value(replace(inner, varying=varying, token=object()), rule.formula)

    def suits_one_seat() -> bool:
        try:
            with asm.rehearsal():
                seats = [Ratio(asm.cell(), is_seat=True) for _ in groups]
                return not is_pool(written_out(*seats, trial_seats=frozenset(groups)))
        except (_WantsAGroup, DesignError):
            return False

    if not groups or call in frame.whole.learned.pooled_calls or not suits_one_seat():
        return written_out()
    frame.whole.learned.seat_by_seat.setdefault(call, asm.at)
    results = streams.elementwise(asm, written_out, *(given[name] for name in groups))
    if not frame.game.may_roll(call):
        return results
    # Each seat rolls once, however often the results are read.
    return streams.collected(asm, streams.stream(asm, results)).stream(asm)
