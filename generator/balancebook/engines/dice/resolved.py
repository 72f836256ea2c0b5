"""A script as the engines read it: named lines, with names resolved and constants folded."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from balancebook.core.errors import DesignError, Key, refuse
from balancebook.language import objects, syntax
from balancebook.language.checking import types
from balancebook.language.checking.typecheck import infer
from balancebook.language.decks import as_deck
from balancebook.language.evaluator import Evaluator
from balancebook.language.functions import (
    DEAL_AMONG,
    is_deal,
    traits_of,
)
from balancebook.language.objects import Object, Piece, Pool, contents
from balancebook.language.operations import pools
from balancebook.language.syntax import Name, Node, called

# In a projection, this name stands for each piece in turn.
PIECE = Name("the piece")


@dataclass(frozen=True)
class ScriptLine:
    key: Key
    tree: Node


def too_few(wanted: int, present: int, may_reshuffle: bool | None = None) -> DesignError:
    """`may_reshuffle` is None where the design has no way to ask for a reshuffle."""
    remedy = "deal fewer, or add pieces"
    if may_reshuffle is False:
        remedy = "stop sooner with `until`, or add `reshuffle`"
    return refuse(f"this deals {wanted:,}, but only {present:,} are left", remedy)


class ResolvedScript:
    def __init__(self) -> None:
        self.lines: dict[str, ScriptLine] = {}
        self.fixed: dict[str, Object] = {}  # params, components and folded constants
        self.types: dict[str, types.Type] = {}  # a name that is not listed is a single value
        self.has_text = False
        self.compares_pieces = False  # whether any field might matter, as it does to `without`
        self.fields: set[str] = set()  # those that it reads
        # For a deck that is dealt from in parts: pieces with equal entries are in the same parts.
        self.deck_classes: dict[Node, list[Hashable]] = {}
        self.deals_among = False  # whether any deal is from several decks at once
        self._folded: dict[Node, Node] = {}
        self._unfolded: dict[str, Node] = {}
        self._inputs: dict[int, tuple[Node, dict[str, None]]] = {}
        self._evaluator = Evaluator(self.fixed.__getitem__)

    def reference_to(self, line: str) -> Node:
        tree = self.lines[line].tree if line in self.lines else Name(line)
        return tree if self.is_fixed(tree) else Name(line)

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
        needed = set()
        waiting = list(names)
        while waiting:
            if (name := waiting.pop()) not in needed:
                needed.add(name)
                if name in self.lines:
                    waiting += self.inputs_of(self.lines[name].tree)
        return needed

    def before_given(self, given: Sequence[str], lines: Iterable[str]) -> set[str]:
        """What a simulation runs before it tests `given`. Deals from parts of a deck keep their order."""
        order_matters = self.deck_classes or self.deals_among
        in_order = (it for it in lines if order_matters and any(map(is_deal, self.draws_in(it))))
        return self.needed_for([*given, *in_order]) if given else set()

    def draws_in(self, line: str) -> Iterator[syntax.Call]:
        nodes = syntax.walk(self.lines[line].tree)
        return (node for node in nodes if isinstance(node, syntax.Call) and traits_of(node).draws)

    def definition_of(self, name: str) -> Node | None:
        """The expression of a line, or the one that a constant was folded from."""
        if name in self.lines:
            return self.lines[name].tree
        return self._unfolded.get(name)

    def is_random(self, node: Node) -> bool:
        """Whether it draws, or uses a line that does."""
        lines = self.needed_for(self.inputs_of(node)) & self.lines.keys()
        return has_draws(node) or any(has_draws(self.lines[it].tree) for it in lines)

    def explodes(self, node: Node) -> bool:
        """Whether it is a die that was made with `explode`."""
        if isinstance(node, Name):
            made = [tree for tree, name in self._folded.items() if name == node]
            made += [self.lines[node.name].tree] if node.name in self.lines else []
            return any(map(self.explodes, made))
        parts = (it for it in syntax.children(node) if types.DICE & self.type_of(it).shapes)
        return called(node) == "explode" or any(map(self.explodes, parts))

    def is_drawn(self, node: Node) -> bool:
        """Whether it is a pool of pieces that were drawn, as opposed to chosen by a draw."""
        if isinstance(node, Name):
            return node.name in self.lines and self.is_drawn(self.lines[node.name].tree)
        parts = [it for it in syntax.children(node) if self.may_be_pool(it)]
        draws = traits_of(node).draws or called(node) == DEAL_AMONG
        return bool(draws) or any(map(self.is_drawn, parts))

    def folded(self, node: Node) -> Node:
        """A name for the node's value if its children are constant, and otherwise the node."""
        if not all(map(self.is_fixed, syntax.children(node))):
            return node
        if node not in self._folded:
            try:
                obj = self.value_of(node)
            except DesignError:
                return node  # it is an error only if it is reached
            self._folded[node] = name = self.constant(obj)
            self._unfolded[name.name] = node
        return self._folded[node]

    def constant(self, obj: Object) -> Name:
        name = f"definite {len(self.fixed)}"
        self.fixed[name] = as_deck(obj, name)
        return Name(name)

    def compares_names(self) -> bool:
        """Whether a piece might be compared with text. If so, pieces' names must be kept apart."""
        return self.has_text or any(
            _has_text_field(obj, name) for obj in self.fixed.values() for name in self.fields
        )


def has_draws(node: Node) -> bool:
    return any(traits_of(it).draws for it in syntax.walk(node))


def _has_text_field(obj: Object, name: str) -> bool:
    def look() -> bool:
        cells = (it.fields for it in contents(obj) if isinstance(it, Piece))
        return any(isinstance(it.get(objects.field_among(name, it) or ""), str) for it in cells)

    return obj.remembered((_has_text_field, name), look) if isinstance(obj, Pool) else look()


def faces_of(component: Object) -> Pool:
    if not (pool := pools.as_pool(component)).size:
        raise refuse("there is nothing to roll: it has no pieces", "give a piece a `count` above 0")
    return pool
