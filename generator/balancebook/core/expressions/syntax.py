"""The tree that an expression is parsed into."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True, slots=True)
class Constant:
    value: Fraction | str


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
    """`first..last by step`. It only ever stands alone."""

    first: "Node"
    last: "Node"
    step: "Node"


Node = Constant | Name | Items | Field | Call | Unary | Binary | Comparison | Conditional | Span


def children(node: Node) -> tuple[Node, ...]:
    """The parts that have values. A function's name is not one."""
    match node:
        case Items(parts) | Comparison(_, parts):
            return parts
        case Field(part, _) | Unary(_, part):
            return (part,)
        case Call(target, arguments, named):
            called = () if isinstance(target, Name) else (target,)
            return (*called, *arguments, *(part for _, part in named))
        case Binary(_, left, right):
            return (left, right)
        case Conditional(first, second, third) | Span(first, second, third):
            return (first, second, third)
    return ()


def walk(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        waiting.extend(reversed(children(node)))


def names_in(node: Node) -> list[str]:
    return list(dict.fromkeys(part.name for part in walk(node) if isinstance(part, Name)))


def depth(node: Node) -> int:
    levels, level = 0, [node]
    while level:
        levels += 1
        level = [child for part in level for child in children(part)]
    return levels
