"""The tree that an expression is parsed into."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import attrgetter
from typing import Any


@dataclass(frozen=True, slots=True)
class Constant:
    value: Fraction | str
    is_truth: bool = False  # it was typed as `true` or `false`

    def __hash__(self) -> int:
        # Trees are hashed often while planning, and a Fraction's own hash is slow.
        return hash(self.value if isinstance(self.value, str) else self.value.as_integer_ratio())


@dataclass(frozen=True, slots=True)
class Name:
    name: str


@dataclass(frozen=True, slots=True)
class Items:
    items: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Field:
    owner: "Node"
    name: str


@dataclass(frozen=True, slots=True)
class Call:
    target: "Node"
    arguments: tuple["Node", ...]
    named: tuple[tuple[str, "Node"], ...]


@dataclass(frozen=True, slots=True)
class Unary:
    operator: str
    operand: "Node"


@dataclass(frozen=True, slots=True)
class Binary:
    operator: str
    left: "Node"
    right: "Node"


@dataclass(frozen=True, slots=True)
class Comparison:
    """A chain such as `a < b <= c`, with one more operand than operators."""

    operators: tuple[str, ...]
    operands: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Conditional:
    test: "Node"
    then: "Node"
    otherwise: "Node"


@dataclass(frozen=True, slots=True)
class Span:
    """`first..last by step`. It stands alone, or as the pool of an `Each`."""

    first: "Node"
    last: "Node"
    step: "Node"


@dataclass(frozen=True, slots=True)
class Bound:
    """The name that an `Each` gives to each piece in turn."""

    name: str


@dataclass(frozen=True, slots=True)
class Each:
    """A comprehension: `formula for name in pool if condition`. Only a reducer takes one."""

    name: str
    pool: "Node"
    formula: "Node"
    condition: "Node"


Node = (
    Constant
    | Name
    | Items
    | Field
    | Call
    | Unary
    | Binary
    | Comparison
    | Conditional
    | Span
    | Bound
    | Each
)
ALWAYS = Constant(Fraction(1))  # the condition of an `Each` that has no `if`
# The function that `a is b` calls. The space keeps it apart from a designer's names.
IS = "is "
FIELD_NAMED = "field named"


MEMBERSHIP = ("in", "not in")


def _call_parts(call: Call) -> tuple[Node, ...]:
    if isinstance(call.target, Name) and not call.named:
        return call.arguments
    target = () if isinstance(call.target, Name) else (call.target,)
    return (*target, *call.arguments, *(part for _, part in call.named))


# A look-up by type is several times faster than `match`, and this is called very often.
_PARTS: dict[type, Callable[[Any], tuple[Node, ...]]] = {
    Items: attrgetter("items"),
    Comparison: attrgetter("operands"),
    Field: lambda node: (node.owner,),
    Unary: lambda node: (node.operand,),
    Call: _call_parts,
    Binary: attrgetter("left", "right"),
    Conditional: attrgetter("test", "then", "otherwise"),
    Span: attrgetter("first", "last", "step"),
    Each: attrgetter("pool", "formula", "condition"),
}


def children(node: Node) -> tuple[Node, ...]:
    """The parts that have values. A function's name is not one."""
    return parts(node) if (parts := _PARTS.get(type(node))) else ()


def with_children(node: Node, parts: Sequence[Node]) -> Node:
    """The same operation on other parts."""
    match node:
        case Call(target, _, _):
            return Call(target, tuple(parts), ())
        case Items():
            return Items(tuple(parts))
        case Comparison(operators, _):
            return Comparison(operators, tuple(parts))
        case Field(_, name):
            return Field(parts[0], name)
        case Unary(operator, _):
            return Unary(operator, parts[0])
        case Binary(operator, _, _):
            return Binary(operator, *parts)
        case Conditional() | Span():
            return type(node)(*parts)
        case Each(name):
            return Each(name, *parts)
    return node


def mapped(node: Node, change: Callable[[Node], Node]) -> Node:
    """The node with each child changed. Unlike `with_children`, it keeps a call's named arguments."""
    if not isinstance(node, Call):
        return with_children(node, list(map(change, children(node))))
    target = node.target if isinstance(node.target, Name) else change(node.target)
    named = tuple((name, change(part)) for name, part in node.named)
    return Call(target, tuple(map(change, node.arguments)), named)


def substituted(node: Node, name: str, new: Node) -> Node:
    """The tree with something else wherever it has this name."""
    return new if node == Name(name) else mapped(node, lambda it: substituted(it, name, new))


def call(function: str, *arguments: Node) -> Call:
    return Call(Name(function), arguments, ())


def called(node: Node) -> str:
    """The name of the function, if this is a call to one."""
    return node.target.name if type(node) is Call and type(node.target) is Name else ""


def is_branching(node: Node) -> bool:
    """Whether its first child decides which of the others are evaluated."""
    return type(node) is Conditional or (type(node) is Binary and node.operator in ("and", "or"))


def walk(node: Node) -> list[Node]:
    found = []
    waiting = [node]
    while waiting:
        found.append(node := waiting.pop())
        if parts := _PARTS.get(type(node)):
            waiting += parts(node)[::-1]
    return found


def names_in(node: Node) -> list[str]:
    if type(node) is Name:
        return [node.name]
    return list({part.name: None for part in walk(node) if type(part) is Name})


def depth(node: Node) -> int:
    levels = 0
    level = [node]
    while level:
        levels += 1
        level = [child for part in level for child in children(part)]
    return levels
