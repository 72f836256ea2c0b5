"""Add up a pile without going through it, where what each piece adds is known beforehand."""

from collections.abc import Iterator, Sequence

from balancebook.engines.games.compiler.assembly.assembler import (
    Assembler,
    ConstantTable,
    Emitted,
    Operand,
    Region,
    Target,
)
from balancebook.engines.games.compiler.assembly.folding import folded
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.values import Ratio, Stream
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout

# Each tally adds a little to the cost of moving a piece.
_MOST_TALLIES = 16
_MOST_READ_DIRECTLY = 2


def _shape(code: Sequence[Emitted | Target]) -> Iterator[object]:
    """Equal for stretches of code that differ only in their targets' identities."""
    numbers: dict[Target, int] = {}
    for it in code:
        for part in (it,) if isinstance(it, Target) else (it.op, *it.operands):
            yield (
                ("target", numbers.setdefault(part, len(numbers)))
                if isinstance(part, Target)
                else part
            )


def _weights(asm: Assembler, pool: Stream) -> tuple[tuple[int, ...], int] | None:
    """What one piece of each kind adds, and the bottom that they share."""
    with asm.rehearsal(is_counted=False):
        kind = asm.cell()
        one = asm.cell()  # where NEXT_KIND would put the copies
        weight = asm.copy(0)
        with asm.when(copies := pool.copies(kind)):
            number = scalars.number(asm, pool.item(kind))
            asm.emit(i.MOVE, weight, asm.multiply(number.top, copies))
        code = asm.code
    if not isinstance(number.bottom, int):
        return None
    given = {kind: range(pool.capacity), one: [1] * pool.capacity}
    found = asm.catalogue.remembered(
        ("weights", pool.capacity, *_shape(code)), None, lambda: folded(code, dict(given), weight)
    )
    return None if found is None else (found, number.bottom)


def _tally_cell(asm: Assembler, name: str, weights: tuple[int, ...]) -> int:
    """How far on from the pile its running sum is kept, or 0 if it is not."""
    kept = asm.tallies.setdefault(name, [])
    if weights not in kept:
        is_light = max(map(abs, weights)) <= layout.HEAVIEST_IN_A_TALLY
        if not asm.adds_tallies or not is_light or len(kept) == _MOST_TALLIES:
            return 0
        kept.append(weights)
    return layout.first_tally(len(weights)) + kept.index(weights)


def total(asm: Assembler, pool: Stream) -> Ratio | None:
    """None if it is not a pile, or if what a piece adds depends on play."""
    if not pool.pile or not pool.capacity or not (found := _weights(asm, pool)):
        return None
    weights, bottom = found
    name, address = pool.pile
    counted = [kind for kind, weight in enumerate(weights) if weight]
    if len(counted) <= _MOST_READ_DIRECTLY:
        top: Operand = 0
        for kind in counted:
            top = asm.add(top, asm.multiply(asm.load(Region(1 + kind), address), weights[kind]))
        return Ratio(top if counted else asm.copy(0), bottom)
    tally = _tally_cell(asm, name, weights)
    asm.emit(i.SUM, top := asm.cell(), address, ConstantTable(weights), tally)
    return Ratio(top, bottom)
