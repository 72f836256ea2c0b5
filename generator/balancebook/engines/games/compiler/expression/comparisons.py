"""Compile comparisons and `in`, and notice text that can never match."""

from fractions import Fraction
from functools import partial

from balancebook.core.cell_text import is_amount
from balancebook.core.errors import closest, excerpt, refuse, suggest
from balancebook.core.spelling import as_spelled_in, is_same_text
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import Assembler, ConstantTable
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import pool_functions, streams
from balancebook.engines.games.compiler.pools.operators import (
    negated,
    piece_by_piece,
    plainly,
)
from balancebook.engines.games.compiler.pools.streams import elementwise, stream
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.tables import can_tabulate, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Indexed,
    Known,
    Ratio,
    entries_of,
    is_pool,
)
from balancebook.language import syntax
from balancebook.language.objects import Lookup, Missing, Object, Piece, Pool

_LONG_TABLE = 50


def _check_text(frame: Frame, written: Compiled, other: Compiled) -> None:
    """Warn of text that no piece has, which would quietly never match."""
    if not isinstance(written, Known) or (isinstance(other, Known) and not is_pool(other)):
        return
    items = [it for it, _ in written.obj.runs] if isinstance(written.obj, Pool) else [written.obj]
    if not (texts := [it for it in items if type(it) is str]):
        return
    asm = frame.asm
    with asm.rehearsal():
        entries = [
            it for sample in streams.samples(asm, stream(asm, other)) for it in entries_of(sample)
        ]
    known = {
        it.label if isinstance(it, Piece) else it for it in entries if isinstance(it, Piece | str)
    }
    are_pieces = any(isinstance(it, Piece) for it in entries)
    for text in (it if it in known else as_spelled_in(it, known) for it in texts):
        if known and text and text not in known and not (are_pieces and asm.catalogue.named(text)):
            hint = suggest(text, sorted(known - {""}))
            if are_pieces and not closest(text, known):
                for piece in (it for it in entries if isinstance(it, Piece)):
                    hint = next(
                        (
                            f"compare its field, as in `card.{f} == '{text}'`"
                            for f, it in piece.fields.items()
                            if it == text
                        ),
                        hint,
                    )
            problem = asm.at.problem(f"nothing here is ever `{excerpt(text)}`", hint)
            frame.whole.misspellings.setdefault(
                text, (problem, closest(text, known, cutoff=0.8) or "")
            )


def _is_whole(obj: Object) -> bool:
    return isinstance(obj, Fraction) and obj.denominator == 1 and abs(obj.numerator) < limits.NUMBER


def _is_for_play(table: Compiled, number: Compiled) -> bool:
    """A long table is compared in play, because a new one for each comparison would be slow to make."""
    entries = entries_of(table)
    return (
        isinstance(number, Known)
        and _is_whole(number.obj)
        and len(entries) > _LONG_TABLE
        and all(map(_is_whole, entries))
    )


def _ordered(asm: Assembler, sign: str, left: Compiled, right: Compiled) -> Compiled:
    def in_play(one: Compiled, other: Compiled) -> Compiled:
        return Ratio(scalars.order(asm, sign, one, other))

    def single(one: Compiled, other: Compiled) -> Compiled:
        if _is_for_play(one, other):
            return in_play(one, other)
        return piece_by_piece(asm, syntax.Comparison((sign,), ()), in_play, [one, other])

    return (
        single(left, right)
        if isinstance(left, Known) and isinstance(right, Known)
        else elementwise(asm, single, left, right)
    )


def _equal(asm: Assembler, left: Compiled, right: Compiled) -> Compiled:
    for name, piece in ((left, right), (right, left)):
        # Rules may name hundreds of pieces, and the evaluator would try each name on every one.
        if isinstance(name, Known) and type(name.obj) is str and isinstance(piece, Indexed):
            if not is_amount(name.obj) and all(isinstance(it, Piece) for it in piece.entries):
                matches = (
                    is_same_text(it.label, name.obj)
                    for it in piece.entries
                    if isinstance(it, Piece)
                )
                return Ratio(asm.load(ConstantTable(tuple(map(int, matches))), piece.index))
    if _is_for_play(left, right):
        return Ratio(scalars.order(asm, "==", left, right))
    has_pieces = all(
        any(isinstance(it, Piece) for it in entries_of(side)) for side in (left, right)
    )
    if can_tabulate([left, right]) and not has_pieces:
        return plainly(asm, syntax.Comparison(("==",), ()), [left, right])
    return Ratio(scalars.equal(asm, left, right))


def compared(frame: Frame, sign: str, left: Compiled, right: Compiled) -> Compiled:
    asm = frame.asm
    node = syntax.Comparison((sign,), ())
    if sign not in ("==", "!=", *syntax.MEMBERSHIP):
        return _ordered(asm, sign, left, right)
    _check_text(frame, left, right)
    _check_text(frame, right, left)
    if isinstance(left, Known) and isinstance(right, Known):
        if not isinstance(plain := plainly(asm, node, [left, right]), Known) or not isinstance(
            plain.obj, Missing
        ):
            return plain
    if sign in syntax.MEMBERSHIP:
        if isinstance(right, Known) and isinstance(right.obj, Lookup):
            right = tabulate(asm, "keys", lambda it: Pool.listing(it.entries), right)
        if not is_pool(right):
            raise refuse("`in` needs a pool or a list", "write `x in [1, 2]`, or `==`")
        members = stream(asm, right)

        def is_member(item: Compiled) -> Compiled:
            return Ratio(
                pool_functions.any_of(
                    asm, members, lambda it: scalars.truth(asm, _equal(asm, item, it))
                )
            )

        found = elementwise(asm, is_member, left)
    else:
        found = elementwise(asm, partial(_equal, asm), left, right)
    return negated(asm, found) if sign in ("!=", "not in") else found
