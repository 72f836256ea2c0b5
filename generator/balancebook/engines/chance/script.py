"""An analysis's expressions, each under a name of its own, with all that is definite worked out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from balancebook.core import limits
from balancebook.core.errors import DesignError, Key, closest, refuse, spell_key, under
from balancebook.core.expressions import pools, syntax, things
from balancebook.core.expressions.evaluator import Evaluator
from balancebook.core.expressions.formula import Formula
from balancebook.core.expressions.functions import ONE_VALUE
from balancebook.core.expressions.syntax import Name, Node, called
from balancebook.core.expressions.things import Lookup, Piece, Pool, Thing
from balancebook.engines.chance.steps import PIECE

DRAWS = ("roll", "deal")
REDUCERS = ("sum", "count", "mean", "min", "max", "distinct", "largest_set", "longest_run")
SORTERS = ("highest", "lowest")
_OPERATIONS = (syntax.Comparison, syntax.Binary, syntax.Unary)
_ODD_DICE = ("explode", "reroll")
_POOL_MAKERS = (*SORTERS, *_ODD_DICE, "join", "d")


@dataclass(frozen=True)
class Line:
    key: Key
    tree: Node


def is_reduction(node: Node) -> bool:
    return called(node) in REDUCERS and len(syntax.children(node)) == 1


def size_of(size: Thing) -> int:
    if (count := things.whole(size)) < 0:
        raise refuse(
            f"cannot roll or deal {count:,} pieces", "keep it at 0 or more with `max(n, 0)`"
        )
    limits.check(count, limits.POOL, "pieces rolled or dealt at once")
    return count


def too_few(wanted: int, there: int, may_reshuffle: bool | None = None) -> DesignError:
    """`may_reshuffle` is None where the design has no way to ask for a reshuffle."""
    remedy = "deal fewer, or add pieces"
    if may_reshuffle is False:
        remedy = "stop sooner with `until`, or add `reshuffle`"
    return refuse(f"this deals {wanted:,}, but only {there:,} are left", remedy)


class Script:
    def __init__(self) -> None:
        self.lines: dict[str, Line] = {}
        self.fixed: dict[str, Thing] = {}
        self.visible: dict[str, Node] = {}  # what each of the designer's own names stands for now
        self.pools: set[str] = set()
        self.has_text = False
        self._odd_dice: set[str] = set()
        self._folded: dict[Node, Node] = {}
        self._fields: set[str] = set()
        self._texts: set[str] = set()
        self._inputs: dict[int, tuple[Node, dict[str, None]]] = {}
        self._evaluator = Evaluator(self.fixed.__getitem__)

    def add(self, key: Key, formula: Formula, is_one_value: bool = False) -> str:
        """The line's name. If its key ends in a designer's name, later lines may use that."""
        name = spell_key(key)
        with under(*key):
            tree = self._prepared(formula.tree, formula)
            is_a_number = isinstance(tree, _OPERATIONS) or is_reduction(tree)
            if is_one_value and (not is_a_number or self.may_be_a_pool(tree)):
                tree = self._checked(syntax.call(ONE_VALUE, tree), formula)
        self.lines[name] = Line(key, tree)
        if self.may_be_a_pool(tree):
            self.pools.add(name)
        if self._is_odd_die(tree):
            self._odd_dice.add(name)
        return name

    def show(self, own_name: str, line: str) -> None:
        tree = self.lines[line].tree if line in self.lines else Name(line)
        self.visible[own_name] = tree if self.is_fixed(tree) else Name(line)

    def is_fixed(self, node: Node) -> bool:
        return isinstance(node, syntax.Constant) or (
            isinstance(node, Name) and node.name in self.fixed
        )

    def value_of(self, node: Node) -> Thing:
        if type(node) is Name:
            return self.fixed[node.name]
        return node.value if type(node) is syntax.Constant else self._evaluator.evaluate(node)

    def inputs_of(self, *nodes: Node | None) -> list[str]:
        found: dict[str, None] = {}
        for node in nodes:
            if node is not None:
                # By identity, since hashing a tree costs as much as walking it.
                if (known := self._inputs.get(id(node))) is None:
                    names = [
                        it
                        for it in syntax.names_in(node)
                        if it not in self.fixed and it != PIECE.name
                    ]
                    known = self._inputs[id(node)] = node, dict.fromkeys(names)
                found |= known[1]
        return list(found)

    def needed_for(self, names: Iterable[str]) -> set[str]:
        needed, waiting = set(), list(names)
        while waiting:
            if (name := waiting.pop()) not in needed:
                needed.add(name)
                waiting += self.inputs_of(self.lines[name].tree) if name in self.lines else ()
        return needed

    def draws_in(self, line: str) -> Iterator[syntax.Call]:
        nodes = syntax.walk(self.lines[line].tree)
        return (node for node in nodes if isinstance(node, syntax.Call) and called(node) in DRAWS)

    def _prepared(self, node: Node, formula: Formula) -> Node:
        if isinstance(node, syntax.Constant):
            if isinstance(node.value, str):
                self.has_text = True
                self._texts.add(node.value)
            return node
        if isinstance(node, Name):
            if node.name not in formula.outer:
                return self.visible[node.name]
            if node.name not in self.fixed:
                self.fixed[node.name] = thing = formula.outer[node.name]
                self.has_text |= str in map(type, _contents(thing))
            return node
        parts = [self._prepared(part, formula) for part in syntax.children(node)]
        if isinstance(node, syntax.Field):
            self._fields.add(node.name)
        return self._checked(syntax.with_children(node, parts), formula)

    def _checked(self, node: Node, formula: Formula) -> Node:
        parts = syntax.children(node)
        is_a_choice = isinstance(node, syntax.Conditional)
        for position, part in enumerate(parts):
            if not self._is_odd_die(part):
                continue
            may_be_odd = (
                position > 0
                if is_a_choice
                else not position and called(node) in ("roll", *_ODD_DICE)
            )
            if not may_be_odd:
                hint = "write `roll(explode(d6), 3)` or `roll(reroll(d6, [1]), 3)`"
                raise refuse("`explode` and `reroll` make a die, which can only be rolled", hint)
        if called(node) in DRAWS and not self.may_be_a_pool(parts[0]):
            raise refuse(
                f"`{called(node)}` needs a component first", f"write `{called(node)}(d6, 2)`"
            )
        if called(node) == ONE_VALUE and self.is_fixed(parts[0]):
            self._check_is_no_die(parts[0], formula)
        if is_a_choice and self.is_fixed(parts[0]) and not self.may_be_a_pool(parts[0]):
            return parts[1 if self.value_of(syntax.Unary("not", parts[0])) == 0 else 2]
        is_definite = called(node) not in DRAWS and all(map(self.is_fixed, parts))
        return self._worked_out(node) if is_definite else node

    def _check_is_no_die(self, node: Node, formula: Formula) -> None:
        thing = self.value_of(node)
        if isinstance(thing, Pool) and not thing.ordered and formula.outer:
            name = next((n for n, it in formula.outer.items() if isinstance(it, Pool)), "d6")
            raise refuse(
                "expected one number, but this is a pool of every piece",
                f"for one at random write `roll({name})`; to add them all up, `sum`",
            )

    def _worked_out(self, node: Node) -> Node:
        if node not in self._folded:
            try:
                thing = self.value_of(node)
            except DesignError:
                return node  # it is an error only if it is reached
            self._folded[node] = Name(name := f"definite {len(self.fixed)}")
            self.fixed[name] = thing
            if self._is_odd_die(node):
                self._odd_dice.add(name)
        return self._folded[node]

    def _is_odd_die(self, node: Node) -> bool:
        if isinstance(node, syntax.Conditional):
            return self._is_odd_die(node.then) or self._is_odd_die(node.otherwise)
        return called(node) in _ODD_DICE or (isinstance(node, Name) and node.name in self._odd_dice)

    def minds_names(self) -> bool:
        """Whether a piece might be compared with text, when it goes by its name."""
        pieces = (it for thing in self.fixed.values() for it in _contents(thing))
        return self.has_text or (
            bool(self._fields)
            and any(
                isinstance(piece.fields.get(name, piece.fields.get(things.fold(name))), str)
                for piece in pieces
                if isinstance(piece, Piece)
                for name in self._fields
            )
        )

    def near_misses(self) -> Iterator[tuple[str, str]]:
        """Text that is no piece's, but is very like one."""
        if not self._texts:
            return
        pieces = (
            it for thing in self.fixed.values() for it in _contents(thing) if isinstance(it, Piece)
        )
        known = {
            it: None for piece in pieces for it in piece.fields.values() if isinstance(it, str)
        }
        for text in sorted(self._texts - known.keys()):
            if meant := closest(text, known, cutoff=0.8):
                yield text, meant

    def may_be_a_pool(self, node: Node) -> bool:
        if isinstance(node, Name):
            return node.name in self.pools or isinstance(self.fixed.get(node.name), Pool)
        function, parts = called(node), syntax.children(node)
        if isinstance(node, syntax.Items | syntax.Span) or function in _POOL_MAKERS:
            return True
        if function in DRAWS:
            return len(parts) > 1
        if function == ONE_VALUE or is_reduction(node):
            return False
        if function in ("get", "nth"):
            return self._holds_pools(parts[0]) or any(map(self.may_be_a_pool, parts[1:]))
        if isinstance(node, syntax.Comparison):
            signs = ("", *node.operators)
            parts = tuple(
                it for sign, it in zip(signs, parts, strict=True) if not sign.endswith("in")
            )
        return any(map(self.may_be_a_pool, parts))

    def _holds_pools(self, node: Node) -> bool:
        if isinstance(node, Name) and node.name in self.fixed:
            inside = list(_contents(self.fixed[node.name]))[1:]
            return any(isinstance(it, Pool) for it in inside)
        if isinstance(node, syntax.Items):
            return any(map(self.may_be_a_pool, node.items))
        return called(node) in ("get", "nth") and self._holds_pools(syntax.children(node)[0])


def _contents(thing: Thing) -> Iterator[Thing]:
    """The thing, and all that is in it."""
    yield thing
    if isinstance(thing, Lookup):
        for key, entry in thing.entries.items():
            yield key
            yield from _contents(entry)
    elif isinstance(thing, Pool):
        for item, _ in thing.runs:
            if type(item) is Piece:
                yield item
            else:
                yield from _contents(item)


def faces_of(component: Thing) -> Pool:
    if not (pool := pools.as_pool(component)).size:
        raise refuse("there is nothing to roll: it has no pieces", "give a piece a `count` above 0")
    return pool
