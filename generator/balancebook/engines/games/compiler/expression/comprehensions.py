"""Compile `FORMULA for x in POOL if CONDITION`."""

from collections.abc import Callable
from dataclasses import replace

from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import Operand
from balancebook.engines.games.compiler.expression import formulas
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.streams import Body
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Cursor,
    Known,
    Stream,
    is_pool,
)
from balancebook.engines.games.program import instructions as i
from balancebook.language import syntax
from balancebook.language.syntax import Node

_MOST_UNROLLED = 8  # pieces
_LONGEST_UNROLLED = 40  # instructions for each


def bound_name(name: str) -> str:
    """Its key among a frame's names."""
    return f"each {name}"


def _copy_by_copy(frame: Frame, pool: Stream) -> Stream:
    asm = frame.asm

    def walk(body: Body) -> None:
        def one_run(cursor: Cursor) -> None:
            with asm.counting(pool.copies(cursor)):
                body(cursor)

        pool.walk(one_run)

    return Stream(object(), walk, pool.item, streams.one_copy, pool.capacity)


def comprehension(
    frame: Frame, node: syntax.Each, value: Callable[[Frame, Node], Compiled]
) -> Stream:
    """`value` compiles an expression."""
    asm = frame.asm
    source = value(frame, node.pool)
    formulas.check_wants_no_group(frame, node.pool, source)
    rolls = any(map(frame.game.may_roll, (node.formula, node.condition)))
    pool = (
        _copy_by_copy(frame, streams.stream(asm, source)) if rolls else streams.stream(asm, source)
    )
    if isinstance(source, Known) and not rolls and 0 < pool.capacity <= _MOST_UNROLLED:
        with asm.rehearsal(is_counted=False):
            streams.each(asm, _worked_out(frame, node, pool, value), lambda *_: None)
            is_short = len(asm.code) <= _LONGEST_UNROLLED
        pool = _unrolled(pool) if is_short else pool
    found = _worked_out(frame, node, pool, value)
    if not rolls:
        return found
    # Each piece rolls once, however often the results are read.
    roomy = replace(found, capacity=max(found.capacity, limits.USUAL_RUNS))
    return streams.collected(asm, roomy, is_list=False).stream(asm)


def _unrolled(pool: Stream) -> Stream:
    """Its code is written out for each piece, so that what depends only on the piece is worked out beforehand."""

    def walk(body: Body) -> None:
        for run in range(pool.capacity):
            body(run)

    return replace(pool, walk=walk)


def _worked_out(
    frame: Frame, node: syntax.Each, pool: Stream, value: Callable[[Frame, Node], Compiled]
) -> Stream:
    asm = frame.asm
    inside = replace(frame, invariants=None)

    def worked_out(part: Node, cursor: Cursor) -> Compiled:
        found = value(inside.binding(bound_name(node.name), pool.item(cursor)), part)
        if is_pool(found):
            raise scalars.not_single(found)
        return found

    def copies(cursor: Cursor) -> Operand:
        kept = asm.copy(0)
        with (
            asm.when(present := pool.copies(cursor)),
            asm.when(scalars.truth(asm, worked_out(node.condition, cursor))),
        ):
            asm.emit(i.MOVE, kept, present)
        return kept

    found = replace(
        pool,
        origin=object(),
        item=lambda it: worked_out(node.formula, it),
        length=None,
        is_distinct=False,
        is_fixed=False,
    )
    return found if node.condition == syntax.ALWAYS else replace(found, copies=copies, size=None)
