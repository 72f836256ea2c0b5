"""Roll dice. Each die is rolled by itself, so that the solver can stop between them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from balancebook.core import limits as core_limits
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import (
    LIVE,
    NOWHERE,
    Assembler,
    ConstantTable,
    Operand,
    Target,
)
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.streams import Runs
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.sorts import Sort, sort_of
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Indexed,
    Known,
    Ratio,
    Slotted,
)
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program.program import THE_NUMBER
from balancebook.language.dice import Again, Die
from balancebook.language.objects import Pool

_NO_FACES = ("there is nothing to roll", "give the die at least one face")


@dataclass(frozen=True)
class Roller:
    once: Callable[[], Compiled]  # emits one roll
    first_extra: int | None = None  # of an `again` die: the faces from here on add a die
    most_extra: int | None = None


def numbered_die(asm: Assembler, sides: Compiled, seers: Operand) -> Roller:
    count = scalars.whole(asm, sides)
    asm.check(
        count,
        1,
        core_limits.COMPONENT_ROWS,
        f"a die cannot have {THE_NUMBER} sides",
        f"use 1 to {core_limits.COMPONENT_ROWS:,}",
    )

    def once() -> Compiled:
        asm.emit(i.ROLL, outcome := asm.cell(), 0, 0, count, LIVE)
        asm.emit(i.NOTE, ev.ROLLED, seers, 0, face := asm.add(outcome, 1), NOWHERE)
        return Ratio(face)

    return Roller(once)


def _known_die(asm: Assembler, die: Pool, seers: Operand) -> Roller:
    faces, copies = streams.runs_in(asm, die)
    asm.check(sum(copies), 1, limits.NUMBER - 1, *_NO_FACES)

    def once() -> Compiled:
        outcome = asm.cell()
        if len(set(copies)) == 1:
            asm.emit(i.ROLL, outcome, 0, 0, len(copies), LIVE)
        else:
            asm.emit(i.SAMPLE, outcome, ConstantTable((sum(copies), *copies)), 0, len(copies), LIVE)
        asm.emit(
            i.NOTE, ev.ROLLED, seers, 0, outcome, ConstantTable(asm.catalogue.labels_of(faces))
        )
        return Indexed(outcome, faces)

    return Roller(once)


def die_of(asm: Assembler, value: Compiled, seers: Operand) -> Roller:
    if isinstance(value, Known) and isinstance(die := value.obj, Again):
        every = asm.catalogue.remembered(
            ("again", id(die)), die, lambda: Die(die.runs + die.extra.runs, shorter=die.shorter)
        )
        return replace(
            _known_die(asm, every, seers), first_extra=len(die.runs), most_extra=die.limit
        )
    if isinstance(value, Known) and isinstance(value.obj, Pool):
        return _known_die(asm, value.obj, seers)
    faces = streams.collected(asm, streams.stream(asm, value), is_list=False)
    asm.check(faces.size, 1, limits.NUMBER - 1, *_NO_FACES)

    def once() -> Compiled:
        asm.emit(
            i.SAMPLE,
            outcome := asm.cell(),
            faces.block.part(layout.SIZE, 1 + faces.capacity),
            0,
            faces.run_count,
            LIVE,
        )
        asm.emit(
            i.NOTE,
            ev.ROLLED,
            seers,
            0,
            code := asm.load(faces.codes, outcome),
            faces.sort.label_table(asm),
        )
        return faces.sort.decode(asm, code)

    return Roller(once)


def number_of_dice(asm: Assembler, dice: Compiled) -> Operand:
    count = scalars.count(asm, dice, "roll")
    message = f"{THE_NUMBER} dice are rolled at once: the limit is {core_limits.POOL:,}"
    asm.check(count, 0, core_limits.POOL, message, "roll fewer")
    return count


def roll(asm: Assembler, roller: Roller, dice: Compiled | None) -> Compiled:
    if dice is None and roller.first_extra is None:
        return roller.once()
    count = 1 if dice is None else number_of_dice(asm, dice)
    with asm.rehearsal():
        face = roller.once()
    sort = (
        Sort(asm.catalogue.in_order(face.entries))
        if isinstance(face, Indexed) and not isinstance(face, Slotted)
        else sort_of(asm, face)
    )
    is_bounded = isinstance(count, int) and roller.first_extra is None
    rolled = Runs.allocated(
        asm,
        sort,
        count
        if is_bounded and isinstance(count, int)
        else len(sort.entries or ()) or limits.USUAL_RUNS,
        False,
    )
    rolled.clear(asm)
    with asm.counting(count):
        extras = asm.copy(0)
        again = Target()
        asm.place(again)
        rolled.add(asm, face := roller.once(), 1)
        if roller.first_extra is not None:
            assert isinstance(face, Indexed)
            with asm.when(asm.compute(i.AT_MOST, roller.first_extra, face.index)):
                if roller.most_extra is None:
                    asm.emit(i.LOOP, again, 1)
                else:
                    asm.emit(i.ADD, extras, extras, 1)
                    asm.emit(i.JUMP_IF_AT_MOST, again, extras, roller.most_extra)
    return rolled.stream(asm)
