"""Add an analysis's formulas to a script, resolving their names and folding their constants."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from balancebook.core.errors import Key, format_key, refuse, under
from balancebook.engines.dice.exact.counting import faces_of_trial
from balancebook.engines.dice.resolved import ResolvedScript, ScriptLine
from balancebook.engines.dice.trial import Trial
from balancebook.language import syntax
from balancebook.language.boards.calls import ATLAS
from balancebook.language.checking import types
from balancebook.language.checking.typecheck import parameters_of
from balancebook.language.evaluator import Evaluator
from balancebook.language.formula import Formula
from balancebook.language.functions import (
    AS_SCALAR,
    BOUND_TRIAL,
    CELL_DIE,
    FOR_EACH,
    TEXT_DIE,
    reducer_of,
    traits_of,
)
from balancebook.language.objects import Lookup, Object, Pool, contents, goes_by_name
from balancebook.language.removal import Removals
from balancebook.language.syntax import Name, Node, called

_OPERATIONS = (syntax.Comparison, syntax.Binary, syntax.Unary)
_CHOOSE_FACES = ("explode", "again", "reroll")
_ITS_POOL = Name("its pool")


@dataclass(frozen=True, eq=False)
class _PlainFormula(Lookup):
    """To the engines it is a table, which they hand on untouched."""

    tree: Node
    names: tuple[str, ...]

    def run(self, values: Sequence[Object]) -> Object:
        return Evaluator(dict(zip(self.names, values, strict=True)).__getitem__).evaluate(self.tree)


class Script(ResolvedScript):
    """It sits above counting, because folding `explode(trial(...))` needs the trial's faces."""

    def __init__(self) -> None:
        super().__init__()
        self.visible: dict[str, Node] = {}  # what each of the designer's own names stands for now
        self._has_dice = False  # from `explode`, `reroll`, `again` or `trial`

    def add(self, key: Key, formula: Formula, is_scalar: bool = False) -> str:
        """Add a line, and return its name. With `is_scalar`, it must give one number or text."""
        name = format_key(key)
        with under(*key):
            tree = self._resolved(formula.tree, formula)
            is_a_number = isinstance(tree, _OPERATIONS) or reducer_of(tree)
            if is_scalar and (not is_a_number or self.may_be_pool(tree)):
                tree = self._simplified(syntax.call(AS_SCALAR, tree), formula)
        self.lines[name] = ScriptLine(key, tree)
        self.types[name] = types.SCALAR if is_scalar else self.type_of(tree)
        return name

    def bind(self, own_name: str, line: str) -> None:
        """From now on, the designer's name stands for this line or input."""
        self.visible[own_name] = self.reference_to(line)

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
                self.compares_pieces |= _has_spaces(obj)
            return node
        if called(node) == "trial":
            return self._trial(node, formula)
        if any(isinstance(it, syntax.Each) for it in syntax.children(node)):
            return self._comprehension(node, formula)
        parts = [self._resolved(part, formula) for part in syntax.children(node)]
        if isinstance(node, syntax.Field):
            self.fields.add(node.name)
        if called(node) in ("roll", *_CHOOSE_FACES):
            parts[0] = self._as_die(parts[0], called(node))
        node = syntax.with_children(node, parts)
        if called(node) == "without":
            node = self._removal(node)
        return self._simplified(node, formula)

    def _comprehension(self, node: Node, formula: Formula) -> Node:
        """The plain evaluator works it out, from its pool and the names that it uses."""
        (each,) = syntax.children(node)
        assert isinstance(each, syntax.Each)
        inner = replace(each, pool=_ITS_POOL)
        if any(traits_of(it).needs_chance for it in syntax.walk(inner)):
            hint = "roll first, as in `sum(die * 2 for die in roll(d6, 3))`"
            raise refuse("nothing can be rolled or dealt for each piece", hint)
        self.fields |= {it.name for it in syntax.walk(inner) if isinstance(it, syntax.Field)}
        self.compares_pieces = self.has_text = True
        names = syntax.names_in(inner)
        trees = (each.pool if it == _ITS_POOL.name else Name(it) for it in names)
        parts = [self._resolved(it, formula) for it in trees]
        plain = self.constant(_PlainFormula({}, syntax.with_children(node, [inner]), tuple(names)))
        return self.folded(syntax.call(FOR_EACH, plain, *parts))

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
        die = self.constant(
            Trial((), body=body, line=line, slots_in=tuple(inputs), counter=faces_of_trial)
        )
        return syntax.call(BOUND_TRIAL, die, *inputs.values()) if inputs else die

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
        self.compares_pieces |= Name(ATLAS) in parts or called(node) in (
            syntax.IS,
            syntax.FIELD_NAMED,
        )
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

    def add_numbered(self, line: str, texts: Sequence[str]) -> str:
        """Add a line that gives the position of another's text in this list."""
        table = Lookup({Lookup.key(text): Fraction(n) for n, text in enumerate(texts)})
        tree = syntax.call("get", self.constant(table), self.reference_to(line))
        self.lines[name := f"{line} numbered"] = ScriptLine(self.lines[line].key, self.folded(tree))
        self.has_text = True
        return name


def _has_spaces(obj: Object) -> bool:
    return isinstance(obj, Pool) and any(goes_by_name(it) for it, _ in obj.runs[:1])


def _has_text(obj: Object) -> bool:
    def look() -> bool:
        return any(isinstance(it, str) or goes_by_name(it) for it in contents(obj))

    return obj.remembered(_has_text, look) if isinstance(obj, Pool) else look()
