"""Give the solver a short cut past a roll of several dice: one step, straight to what the rules read of it.

Play still rolls each die. A scratch name that holds such a roll keeps only its readings, so rolls
that read alike lead to one position.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from balancebook.core.errors import DesignError
from balancebook.engines.games.compiler.assembly.assembler import (
    LIVE,
    NOWHERE,
    Assembler,
    Emitted,
    Operand,
    Region,
    Target,
)
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.names.storage import Readings
from balancebook.engines.games.compiler.pools import pool_functions
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Known,
    Ratio,
    entries_of,
    is_pool,
)
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import CountedRoll
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GAME_FUNCTIONS
from balancebook.engines.games.rules.short_cuts import readings
from balancebook.language import syntax
from balancebook.language.dice import Die
from balancebook.language.functions import traits_of
from balancebook.language.objects import Object, Pool
from balancebook.language.syntax import Node

# Compiles an expression.
Compile = Callable[[Frame, Node], Compiled]
# The space keeps it apart from a designer's names.
_DICE = syntax.Name("the dice")


class _NotCountable(Exception):
    pass


def _whole_number(asm: Assembler, found: Compiled) -> Operand:
    if is_pool(found) or not all(type(it) is Fraction for it in entries_of(found)):
        raise _NotCountable
    if (number := scalars.number(asm, found)).bottom != 1 or number.is_seat or number.was_a_piece:
        raise _NotCountable
    return number.top


class _Question:
    """A roll and its readings, as the odds engine takes them: in terms of constants and *inputs*."""

    def __init__(self, frame: Frame, value: Compile) -> None:
        self._frame = frame
        self._value = value
        self.constants: dict[str, Object] = {}
        self.inputs: dict[str, Operand] = {}

    def name_for(self, node: Node) -> Node:
        found = self._value(self._frame, node)
        name = f"part {len(self.constants) + len(self.inputs)}"
        if isinstance(found, Known):
            self.constants[name] = found.obj
        else:
            self.inputs[name] = _whole_number(self._frame.asm, found)
        return syntax.Name(name)

    def reading(self, node: Node, dice: Node) -> Node:
        if node == dice:
            return _DICE
        if dice not in syntax.walk(node):
            return node if isinstance(node, syntax.Constant) else self.name_for(node)
        name = syntax.called(node)
        is_for_games = (
            name in self._frame.game.rules or name in GAME_FUNCTIONS or traits_of(node).needs_atlas
        )
        if isinstance(node, syntax.Conditional | syntax.Each) or is_for_games:
            raise _NotCountable
        return syntax.with_children(node, [self.reading(it, dice) for it in syntax.children(node)])

    def asked(self, roll: Node, trees: list[Node], dice: Node) -> CountedRoll:
        die, count = map(self.name_for, syntax.children(roll))
        assert isinstance(die, syntax.Name)
        faces = self.constants.get(die.name)
        if not isinstance(faces, Pool) or isinstance(faces, Die):
            raise _NotCountable
        found = tuple(self.reading(it, dice) for it in trees)
        return CountedRoll(die, count, _DICE.name, found, self.constants, tuple(self.inputs))


def _emit_short_cut(
    frame: Frame, value: Compile, roll: Node, trees: list[Node], dice: Node, results: Region
) -> Target | None:
    """Returns where it goes on, which is to be placed after the ordinary code."""
    asm = frame.asm
    try:
        with asm.rehearsal(is_counted=False):
            _Question(frame, value).asked(roll, trees, dice)
    except (_NotCountable, DesignError):
        return None
    ordinary = Target()
    done = Target()
    asm.emit(i.JUMP_IF_EQUAL, ordinary, Region(r.COUNTS_ROLLS), 0)
    question = _Question(frame, value)
    counted = question.asked(roll, trees, dice)
    inputs = asm.cell(max(len(question.inputs), 1))
    for place, operand in enumerate(list(question.inputs.values()) or [0]):
        asm.emit(i.MOVE, inputs.part(place), operand)
    asm.emit(i.COUNTED_ROLL, results, inputs, NOWHERE, ordinary, LIVE, note=counted)
    asm.emit(i.JUMP, done)
    asm.place(ordinary)
    return done


def _is_whole(found: Compiled) -> bool:
    return isinstance(found, Ratio) and found.bottom == 1


def in_place(frame: Frame, node: Node, value: Compile, ordinarily: Compile) -> Compiled | None:
    """For a reading that has its roll inside it, such as `sum(roll(d6, n))`. Otherwise None."""
    game = frame.game
    asm = frame.asm
    if frame.roll_seers != ev.EVERYONE or not readings.reduces(game, node):
        return None
    rolls = [it for it in syntax.walk(node) if game.rolls_itself(it)]
    if len(rolls) != 1 or not readings.is_a_roll(game, rolls[0]):
        return None
    with asm.rehearsal(is_counted=False):
        if not _is_whole(ordinarily(frame, node)):
            return None
    result = asm.cell()
    if not (done := _emit_short_cut(frame, value, rolls[0], [node], rolls[0], result)):
        return None
    asm.emit(i.MOVE, result, scalars.whole(asm, ordinarily(frame, node)))
    asm.place(done)
    return Ratio(result)


def _is_an_extreme(node: Node) -> bool:
    """`min` or `max` of the dice themselves, which has no value if there are none."""
    return syntax.called(node) in ("min", "max") and isinstance(
        syntax.children(node)[0], syntax.Name
    )


def _safely(node: Node) -> Node:
    """With 0 for the extreme of no dice."""
    if not _is_an_extreme(node):
        return node
    end = "highest" if syntax.called(node) == "max" else "lowest"
    return syntax.call(
        "sum", syntax.call(end, *syntax.children(node), syntax.Constant(Fraction(1)))
    )


def _cannot_fail(frame: Frame, value: Compile, name: str, roll: Node, trees: list[Node]) -> bool:
    """Readings are worked out at the roll, where the rules might never have asked for them."""
    asm = frame.asm
    die = syntax.children(roll)[0]
    rolling = replace(frame, roll_seers=ev.EVERYONE)
    try:
        with asm.rehearsal(is_counted=False):
            if not isinstance(value(rolling, die), Known):
                return False
            dice = value(rolling, syntax.call("roll", die, syntax.Constant(Fraction(2))))
            start = len(asm.code)
            results = [value(frame.binding(name, dice), _safely(it)) for it in trees]
            code = asm.code[start:]
    except DesignError:
        return False
    may_fail = any(isinstance(it, Emitted) and it.op in (i.FAIL, i.CHECK, i.POWER) for it in code)
    return all(map(_is_whole, results)) and not may_fail


def holder_for(frame: Frame, name: str, value: Compile) -> Readings | None:
    """If the rules read only a few numbers of this scratch name."""
    found = readings.readings_of(frame.game, frame.routine, name, frame.scratch)
    if not found:
        return None
    rolls, trees = found
    size = syntax.call("size", syntax.Name(name))
    if any(map(_is_an_extreme, trees)) and size not in trees:
        trees.append(size)
    if any(frame.whole.checked.rolls.get(it) != "everyone" for it in rolls):
        return None
    if not all(_cannot_fail(frame, value, name, it.value, trees) for it in rolls):
        return None
    return Readings(frame.asm.cell(len(trees)), tuple(trees))


def store(frame: Frame, it: st.Assign, holder: Readings, value: Compile) -> None:
    asm = frame.asm
    name = st.name_set_by(it)
    trees = [_safely(tree) for tree in holder.trees]
    whole = [readings.written_out(frame.game, tree) or tree for tree in trees]
    done = _emit_short_cut(frame, value, it.value, whole, syntax.Name(name), holder.block)
    rolled = frame.binding(name, value(frame, it.value))
    for place, tree in enumerate(trees):
        asm.emit(i.MOVE, holder.block.part(place), scalars.whole(asm, value(rolled, tree)))
    if done:
        asm.place(done)


def kept(frame: Frame, node: Node) -> Compiled | None:
    """A reading that was worked out at its roll."""
    for name, holder in frame.readings.items():
        if name in frame.scratch and name not in frame.bound and node in holder.trees:
            if _is_an_extreme(node):
                size = holder.cell_of(syntax.call("size", syntax.Name(name)))
                pool_functions.check_has_any(frame.asm, size, syntax.called(node))
            return Ratio(holder.cell_of(node))
    return None
