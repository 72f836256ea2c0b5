"""An analysis's expressions as a list of named lines, with names resolved and constants folded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from balancebook.core import limits
from balancebook.core.errors import DesignError, Key, format_key, refuse, under
from balancebook.engines.dice.planning.steps import PIECE
from balancebook.language import objects, pools, syntax, types
from balancebook.language.evaluator import Evaluator
from balancebook.language.formula import Formula
from balancebook.language.functions import AS_SCALAR, reducer_of, traits_of
from balancebook.language.objects import Lookup, Object, Piece, Pool
from balancebook.language.syntax import Name, Node, called
from balancebook.language.typecheck import infer, parameters_of

_OPERATIONS = (syntax.Comparison, syntax.Binary, syntax.Unary)


@dataclass(frozen=True)
class Line:
    key: Key
    tree: Node


def size_of(size: Object) -> int:
    if (count := objects.whole(size)) < 0:
        raise refuse(
            f"cannot roll or deal {count:,} pieces", "keep it at 0 or more with `max(n, 0)`"
        )
    limits.check(count, limits.POOL, "pieces rolled or dealt at once")
    return count


def too_few(wanted: int, present: int, may_reshuffle: bool | None = None) -> DesignError:
    """`may_reshuffle` is None where the design has no way to ask for a reshuffle."""
    remedy = "deal fewer, or add pieces"
    if may_reshuffle is False:
        remedy = "stop sooner with `until`, or add `reshuffle`"
    return refuse(f"this deals {wanted:,}, but only {present:,} are left", remedy)


class Script:
    def __init__(self) -> None:
        self.lines: dict[str, Line] = {}
        self.fixed: dict[str, Object] = {}  # params, components and folded constants
        self.visible: dict[str, Node] = {}  # what each of the designer's own names stands for now
        self.types: dict[str, types.Type] = {}  # a name that is not listed is a single value
        self.has_text = False
        self._has_dice = False  # from `explode` or `reroll`
        self._folded: dict[Node, Node] = {}
        self._fields: set[str] = set()
        self._inputs: dict[int, tuple[Node, dict[str, None]]] = {}
        self._evaluator = Evaluator(self.fixed.__getitem__)

    def add(self, key: Key, formula: Formula, is_scalar: bool = False) -> str:
        """Add a line, and return its name. With `is_scalar`, it must give one number or text."""
        name = format_key(key)
        with under(*key):
            tree = self._resolved(formula.tree, formula)
            is_a_number = isinstance(tree, _OPERATIONS) or reducer_of(tree)
            if is_scalar and (not is_a_number or self.may_be_pool(tree)):
                tree = self._simplified(syntax.call(AS_SCALAR, tree), formula)
        self.lines[name] = Line(key, tree)
        self.types[name] = types.SCALAR if is_scalar else self.type_of(tree)
        return name

    def bind(self, own_name: str, line: str) -> None:
        """From now on, the designer's name stands for this line or input."""
        tree = self.lines[line].tree if line in self.lines else Name(line)
        self.visible[own_name] = tree if self.is_fixed(tree) else Name(line)

    def is_fixed(self, node: Node) -> bool:
        return isinstance(node, syntax.Constant) or (
            isinstance(node, Name) and node.name in self.fixed
        )

    def value_of(self, node: Node) -> Object:
        if type(node) is Name:
            return self.fixed[node.name]
        return node.value if type(node) is syntax.Constant else self._evaluator.evaluate(node)

    def type_of(self, node: Node) -> types.Type:
        return infer(node, self._type_of_name)

    def _type_of_name(self, name: str) -> types.Type:
        if name in self.fixed:
            return objects.type_of(self.fixed[name])
        return self.types.get(name, types.SCALAR)

    def may_be_pool(self, node: Node) -> bool:
        return self.type_of(node).may_be_pool

    def inputs_of(self, *nodes: Node | None) -> list[str]:
        """The names in these nodes whose values are not constant."""
        found: dict[str, None] = {}
        for node in nodes:
            if node is not None and type(node) is not syntax.Constant:
                # The cache is keyed by identity, because hashing a tree is as slow as walking it.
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
        """These names, and every line and input that they depend on."""
        needed, waiting = set(), list(names)
        while waiting:
            if (name := waiting.pop()) not in needed:
                needed.add(name)
                if name in self.lines:
                    waiting += self.inputs_of(self.lines[name].tree)
        return needed

    def draws_in(self, line: str) -> Iterator[syntax.Call]:
        nodes = syntax.walk(self.lines[line].tree)
        return (node for node in nodes if isinstance(node, syntax.Call) and traits_of(node).draws)

    def _resolved(self, node: Node, formula: Formula) -> Node:
        if isinstance(node, syntax.Constant):
            if isinstance(node.value, str):
                self.has_text = True
            return node
        if isinstance(node, Name):
            if node.name not in formula.outer:
                return self.visible[node.name]
            if node.name not in self.fixed:
                self.fixed[node.name] = obj = formula.outer[node.name]
                self.has_text |= any(isinstance(it, str) for it in _contents(obj))
            return node
        parts = [self._resolved(part, formula) for part in syntax.children(node)]
        if isinstance(node, syntax.Field):
            self._fields.add(node.name)
        return self._simplified(syntax.with_children(node, parts), formula)

    def _simplified(self, node: Node, formula: Formula) -> Node:
        """The node, or its value if that is constant. Its children are already simplified."""
        parts, function = syntax.children(node), traits_of(node)
        if self._has_dice:
            self._check_dice_are_only_rolled(node)
        if function.needs_chance and not function.draws:
            self._has_dice = True
        if function.draws and not self.may_be_pool(parts[0]):
            raise refuse(
                f"`{called(node)}` needs a component first", f"write `{called(node)}(d6, 2)`"
            )
        if called(node) == AS_SCALAR and self.is_fixed(parts[0]):
            self._refuse_whole_component(parts[0], formula)
        if isinstance(node, syntax.Conditional):
            if self.is_fixed(node.test) and not self.may_be_pool(node.test):
                is_false = self.value_of(syntax.Unary("not", node.test))
                return node.otherwise if is_false else node.then
        is_constant = not function.draws and all(map(self.is_fixed, parts))
        return self._folded_constant(node) if is_constant else node

    def _check_dice_are_only_rolled(self, node: Node) -> None:
        """The counts of an `explode` or `reroll` die are weights, so it may only be rolled."""
        for part, parameter in zip(syntax.children(node), parameters_of(node), strict=True):
            if "die" in self.type_of(part).shapes - parameter.accepts:
                hint = "write `roll(explode(d6), 3)` or `roll(reroll(d6, [1]), 3)`"
                raise refuse("`explode` and `reroll` make a die, which can only be rolled", hint)

    def _refuse_whole_component(self, node: Node, formula: Formula) -> None:
        obj = self.value_of(node)
        if isinstance(obj, Pool) and not obj.ordered and formula.outer:
            name = next((n for n, it in formula.outer.items() if isinstance(it, Pool)), "d6")
            raise refuse(
                "expected one number, but this is a pool of every piece",
                f"for one at random write `roll({name})`; to add them all up, `sum`",
            )

    def _folded_constant(self, node: Node) -> Node:
        if node not in self._folded:
            try:
                obj = self.value_of(node)
            except DesignError:
                return node  # it is an error only if it is reached
            self._folded[node] = Name(name := f"definite {len(self.fixed)}")
            self.fixed[name] = obj
        return self._folded[node]

    def compares_names(self) -> bool:
        """Whether a piece might be compared with text. If so, pieces' names must be kept apart."""
        pieces = (it for obj in self.fixed.values() for it in _contents(obj))
        return self.has_text or (
            bool(self._fields)
            and any(
                isinstance(piece.fields.get(objects.field_among(name, piece.fields) or ""), str)
                for piece in pieces
                if isinstance(piece, Piece)
                for name in self._fields
            )
        )


def _contents(obj: Object) -> Iterator[Object]:
    """The object, and everything nested in it."""
    yield obj
    if isinstance(obj, Lookup):
        for key, entry in obj.entries.items():
            yield key
            yield from _contents(entry)
    elif isinstance(obj, Pool):
        for item, _ in obj.runs:
            if type(item) is Piece:
                yield item
            else:
                yield from _contents(item)


def faces_of(component: Object) -> Pool:
    if not (pool := pools.as_pool(component)).size:
        raise refuse("there is nothing to roll: it has no pieces", "give a piece a `count` above 0")
    return pool
