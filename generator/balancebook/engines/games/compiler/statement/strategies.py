"""Compile what each strategy does at one choice."""

from fractions import Fraction

from balancebook.core.errors import refuse
from balancebook.core.numbers import lone_number
from balancebook.core.spelling import straightened
from balancebook.engines.games.compiler.assembly.assembler import (
    ConstantTable,
    Operand,
    Region,
    Target,
)
from balancebook.engines.games.compiler.expression.expressions import condition, value
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.names.hoisting import Invariants, invariants
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.values import Ratio, entries_of
from balancebook.engines.games.compiler.statement.choices import OPTION_COUNT, Options
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import KeyExpression, Preference
from balancebook.language.objects import Piece

_AT_RANDOM = -1


def _option_number(frame: Frame, place: Operand) -> Operand:
    return frame.asm.load(Region(0), frame.asm.add(Region(r.OPTIONS), place))


def _codes_for(
    frame: Frame, it: st.Choice, options: Options, wanted: str
) -> tuple[list[int], list[str]]:
    """The options that an entry names, and the names of all of them."""
    if wanted == "Pass" and it.may_pass:
        return [layout.PASS], []
    if options.pool:
        raise refuse(
            "a list cannot name a group",
            f'rate each group with an expression, such as `"sum({it.name})"`',
        )
    number = lone_number(wanted)
    names = ["Pass"] if it.may_pass else []
    if options.sort.entries is None:
        is_whole = number is not None and number.denominator == 1 and abs(number) < layout.NO_OPTION
        return [int(number or 0)] if is_whole else [], [*names, "a whole number"]
    labels = list(frame.asm.catalogue.labels)
    spellings = [
        (labels[label], entry.label if isinstance(entry, Piece) else entry)
        for label, entry in zip(
            options.sort.labels(frame.asm) or (), options.sort.entries, strict=True
        )
    ]
    codes = [
        n
        for n, both in enumerate(spellings)
        if straightened(wanted) in map(straightened, both)
        or (isinstance(both[1], Fraction) and both[1] == number)
    ]
    return codes, [*names, *(full for full, _ in spellings)]


def _among_slotted(
    frame: Frame, it: st.Choice, options: Options, codes: list[int], entry: Preference
) -> None:
    """Several options may have the name, and differ in their marks."""
    asm = frame.asm
    is_named = ConstantTable(tuple(int(n in codes) for n in range(len(options.sort.entries or ()))))
    with asm.counting(OPTION_COUNT) as place, asm.when(place if it.may_pass else 1):
        option = _option_number(frame, place)
        with asm.when(asm.load(is_named, asm.compute(i.REMAINDER, option, layout.GROUP_STEP))):
            own = frame.binding(it.name, options.sort.decode(asm, option))
            with asm.when(condition(own, entry.condition) if entry.condition else 1):
                asm.emit(i.DECIDE, place)


def _by_list(frame: Frame, it: st.Choice, options: Options, plan: tuple[Preference, ...]) -> None:
    asm = frame.asm
    unmatched = frame.whole.unmatched
    options.sort.labels(asm)
    for entry in plan:
        with frame.whole.compiling(entry.at):
            codes, names = _codes_for(frame, it, options, entry.option)
            known = unmatched.get(entry.at, [])
            unmatched[entry.at] = None if codes or known is None else known + names
            if options.pieces and codes != [layout.PASS]:
                _among_slotted(frame, it, options, codes, entry)
                continue
            for code in codes:
                own = (
                    frame
                    if code == layout.PASS
                    else frame.binding(it.name, options.sort.decode(asm, code))
                )
                with asm.scope():
                    asm.emit(i.FIND_OPTION, place := asm.cell(), code)
                    with (
                        asm.when(asm.compute(i.LESS, place, OPTION_COUNT)),
                        asm.when(condition(own, entry.condition) if entry.condition else 1),
                    ):
                        asm.emit(i.DECIDE, place)
    asm.emit(i.DECIDE, 0 if it.may_pass else _AT_RANDOM)


def _by_rating(frame: Frame, it: st.Choice, options: Options, plan: KeyExpression) -> None:
    asm = frame.asm
    walk = options.walk(asm) if options.pool else None

    def rating(place: Operand, hoisted: Invariants) -> Ratio:
        option = options.meaning(asm, _option_number(frame, place), walk)
        found = value(frame.considering(it.name, option, hoisted), plan.tree)
        if entries_of(found) and all(type(entry) is str for entry in entries_of(found)):
            raise refuse(
                "a rating is a number, and this is text",
                'to name options write a list, such as `["Roll if pot < 20", "Hold"]`',
            )
        return scalars.number(asm, found)

    with asm.rehearsal(), invariants(asm) as hoisted:
        sample = rating(asm.cell(), hoisted)
    highest = scalars.Accumulator(asm, [sample])
    best = asm.copy(0 if it.may_pass else -1)
    highest.put(Ratio(0))
    with (
        invariants(asm) as hoisted,
        asm.counting(OPTION_COUNT) as place,
        asm.when(place if it.may_pass else 1),
    ):
        rated = rating(place, hoisted)
        with asm.when(
            asm.add(asm.compute(i.LESS, best, 0), scalars.order(asm, ">", rated, highest.value))
        ):
            highest.put(rated)
            asm.emit(i.MOVE, best, place)
    asm.emit(i.DECIDE, best)


def entries_at(frame: Frame, it: st.Choice, options: Options) -> list[Target]:
    """Where each strategy's code for this choice begins."""
    asm = frame.asm
    entries = []
    for plans in frame.game.strategies.values():
        entries.append(entry := Target())
        with asm.aside():
            asm.place(entry)
            if isinstance(plan := plans.get(it.name), KeyExpression):
                with frame.whole.compiling(plan.at):
                    _by_rating(frame, it, options, plan)
            elif plan is not None:
                _by_list(frame, it, options, plan)
            else:
                asm.emit(i.DECIDE, _AT_RANDOM)
    return entries
