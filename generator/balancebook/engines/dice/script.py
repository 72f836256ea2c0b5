"""An analysis's expressions as a list of named lines, with names resolved and constants folded."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from balancebook.core.errors import DesignError, Key, format_key, refuse, under
from balancebook.engines.dice.planning.steps import PIECE
from balancebook.engines.dice.trial import Trial
from balancebook.language import objects, syntax
from balancebook.language.checking import types
from balancebook.language.checking.typecheck import infer, parameters_of
from balancebook.language.decks import as_deck
from balancebook.language.evaluator import Evaluator
from balancebook.language.formula import Formula
from balancebook.language.functions import (
    AS_SCALAR,
    BOUND_TRIAL,
    CELL_DIE,
    DEAL_AMONG,
    TEXT_DIE,
    is_deal,
    reducer_of,
    traits_of,
)
from balancebook.language.objects import Lookup, Object, Piece, Pool, contents
from balancebook.language.operations import pools
from balancebook.language.removal import Removals
from balancebook.language.syntax import Name, Node, called

_OPERATIONS = (syntax.Comparison, syntax.Binary, syntax.Unary)
_CHOOSE_FACES = ("explode", "again", "reroll")


@dataclass(frozen=True)
class Line:
    key: Key
    tree: Node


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
        self.compares_pieces = False  # whether any field might matter, as it does to `without`
        self.fields: set[str] = set()  # those that it reads
        # For a deck that is dealt from in parts: pieces with equal entries are in the same parts.
        self.deck_classes: dict[Node, list[Hashable]] = {}
        self.deals_among = False  # whether any deal is from several decks at once
        self._has_dice = False  # from `explode`, `reroll`, `again` or `trial`
        self._folded: dict[Node, Node] = {}
        self._unfolded: dict[str, Node] = {}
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
        self.visible[own_name] = self.reference_to(line)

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
                self.has_text |= _has_text(obj)
            return node
        if called(node) == "trial":
            return self._trial(node, formula)
        parts = [self._resolved(part, formula) for part in syntax.children(node)]
        if isinstance(node, syntax.Field):
            self.fields.add(node.name)
        if called(node) in ("roll", *_CHOOSE_FACES):
            parts[0] = self._as_die(parts[0], called(node))
        node = syntax.with_children(node, parts)
        if called(node) == "without":
            node = self._removal(node)
        return self._simplified(node, formula)

    def _removal(self, node: Node) -> Node:
        found = Removals(self.definition_of, self.fixed.values).as_filter(node)
        if found is node:
            return node
        pool, condition = syntax.children(found)
        return syntax.with_children(found, [pool, self.folded(condition)])

    def _as_die(self, node: Node, function: str) -> Node:
        """One piece's cell, or any text, is read as dice. A bare number is left for the error."""
        shapes = self.type_of(node).shapes
        if self.may_be_pool(node) or "text" not in shapes:
            return node
        is_cell = self._is_cell(node)
        if not is_cell and self.is_fixed(node) and not isinstance(self.value_of(node), str):
            return node
        if not is_cell and not self.is_fixed(node):
            if function != "roll" or (self._is_one_drawn(node) and not self.has_text):
                return node
        self._has_dice = True
        return self.folded(syntax.call(CELL_DIE if is_cell else TEXT_DIE, node))

    def _is_one_drawn(self, node: Node) -> bool:
        tree = self.definition_of(node.name) if isinstance(node, Name) else node
        return tree is not None and bool(traits_of(tree).draws)

    def _is_cell(self, node: Node) -> bool:
        if isinstance(node, Name):
            tree = self.definition_of(node.name)
            return tree is not None and self._is_cell(tree)
        if isinstance(node, syntax.Conditional):
            return self._is_cell(node.then) or self._is_cell(node.otherwise)
        if called(node) == AS_SCALAR:
            return self._is_cell(syntax.children(node)[0])
        return isinstance(node, syntax.Field)

    def definition_of(self, name: str) -> Node | None:
        """The expression of a line, or the one that a constant was folded from."""
        if name in self.lines:
            return self.lines[name].tree
        return self._unfolded.get(name)

    def _trial(self, node: Node, formula: Formula) -> Node:
        """Its expression is a script of its own, which is given the values of the names that it uses."""
        (tree,) = syntax.children(node)
        body = Script()
        inputs = dict[str, Node]()
        for name in syntax.names_in(tree):
            if name in formula.outer:
                continue
            body.visible[name] = Name(slot := f"outer {name}")
            if self.is_fixed(self.visible[name]):
                body.fixed[slot] = obj = self.value_of(self.visible[name])
                body.has_text |= _has_text(obj)
            else:
                inputs[slot] = self.visible[name]
                body.types[slot] = self.type_of(self.visible[name])
        body._has_dice = self._has_dice
        body.compares_pieces = bool(inputs)
        line = body.add((), replace(formula, tree=tree), is_scalar=True)
        if not any(body.draws_in(line)) and any(map(self.is_random, inputs.values())):
            hint = "write the roll itself inside it, as in `trial(sum(roll(d6, 3)))`"
            raise refuse("a name is one roll, so every go at this `trial` would be the same", hint)
        self.has_text |= body.has_text
        self.compares_pieces |= bool(inputs)
        self._has_dice = True
        die = self.constant(Trial((), body=body, line=line, slots_in=tuple(inputs)))
        return syntax.call(BOUND_TRIAL, die, *inputs.values()) if inputs else die

    def is_random(self, node: Node) -> bool:
        """Whether it draws, or uses a line that does."""
        lines = self.needed_for(self.inputs_of(node)) & self.lines.keys()
        return has_draws(node) or any(has_draws(self.lines[it].tree) for it in lines)

    def _simplified(self, node: Node, formula: Formula) -> Node:
        """The node, or its value if that is constant. Its children are already simplified."""
        parts = syntax.children(node)
        function = traits_of(node)
        if self._has_dice:
            self._check_dice_are_only_rolled(node)
        if function.needs_chance and not function.draws:
            self._has_dice = True
        if function.draws and not self.may_be_pool(parts[0]):
            raise refuse(
                f"`{called(node)}` needs a component first", f"write `{called(node)}(d6, 2)`"
            )
        if called(node) == "piece" and not self.is_fixed(parts[0]) and self.is_drawn(parts[0]):
            hint = "write `only(hand, hand == 'Name')`"
            raise refuse("`piece` needs a component, and not a hand that may lack the piece", hint)
        self.compares_pieces |= called(node) == "without" or (
            called(node) in _CHOOSE_FACES and not all(map(self.is_fixed, parts[:2]))
        )
        if called(node) == AS_SCALAR and self.is_fixed(parts[0]):
            self._refuse_whole_component(parts[0], formula)
        if isinstance(node, syntax.Conditional):
            if self.is_fixed(node.test) and not self.may_be_pool(node.test):
                is_false = self.value_of(syntax.Unary("not", node.test))
                return node.otherwise if is_false else node.then
        return node if function.draws else self.folded(node)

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

    def _check_dice_are_only_rolled(self, node: Node) -> None:
        """The counts of such a die are weights, so it may only be rolled."""
        for part, parameter in zip(syntax.children(node), parameters_of(node), strict=True):
            if types.DICE & self.type_of(part).shapes - parameter.accepts:
                message = (
                    "`explode`, `again`, `reroll` and `trial` make a die, which can only be rolled"
                )
                hint = "write `roll(explode(d6), 3)`, or with `again` outermost, `roll(again(reroll(d6, [1])), 3)`"
                raise refuse(message, hint)

    def _refuse_whole_component(self, node: Node, formula: Formula) -> None:
        obj = self.value_of(node)
        if isinstance(obj, Pool) and not obj.ordered and formula.outer:
            name = next((n for n, it in formula.outer.items() if isinstance(it, Pool)), "d6")
            raise refuse(
                "expected one number, but this is a pool of every piece",
                f"for one at random write `roll({name})`; to add them all up, `sum`",
            )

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

    def add_numbered(self, line: str, texts: Sequence[str]) -> str:
        """Add a line that gives the position of another's text in this list."""
        table = Lookup({Lookup.key(text): Fraction(n) for n, text in enumerate(texts)})
        tree = syntax.call("get", self.constant(table), self.reference_to(line))
        self.lines[name := f"{line} numbered"] = Line(self.lines[line].key, self.folded(tree))
        self.has_text = True
        return name

    def compares_names(self) -> bool:
        """Whether a piece might be compared with text. If so, pieces' names must be kept apart."""
        return self.has_text or any(
            _has_text_field(obj, name) for obj in self.fixed.values() for name in self.fields
        )


def has_draws(node: Node) -> bool:
    return any(traits_of(it).draws for it in syntax.walk(node))


def _has_text(obj: Object) -> bool:
    def look() -> bool:
        return any(isinstance(it, str) for it in contents(obj))

    return obj.remembered(_has_text, look) if isinstance(obj, Pool) else look()


def _has_text_field(obj: Object, name: str) -> bool:
    def look() -> bool:
        cells = (it.fields for it in contents(obj) if isinstance(it, Piece))
        return any(isinstance(it.get(objects.field_among(name, it) or ""), str) for it in cells)

    return obj.remembered((_has_text_field, name), look) if isinstance(obj, Pool) else look()


def faces_of(component: Object) -> Pool:
    if not (pool := pools.as_pool(component)).size:
        raise refuse("there is nothing to roll: it has no pieces", "give a piece a `count` above 0")
    return pool
