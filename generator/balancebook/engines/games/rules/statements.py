"""The tree that rules are parsed into."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Literal

from balancebook.engines.games.program.location import Location
from balancebook.language import syntax
from balancebook.language.syntax import Node


@dataclass(frozen=True, eq=False)
class Statement:
    at: Location


Block = tuple[Statement, ...]


@dataclass(frozen=True, eq=False)
class Assign(Statement):
    target: Node  # a name, a player's name, or an item of either
    operator: Literal["", "+", "-"]
    value: Node


@dataclass(frozen=True, eq=False)
class Branch(Statement):
    """One arm of an `If`, or one option of a `ChooseLabel`."""

    condition: Node | None
    body: Block
    label: str = ""


@dataclass(frozen=True, eq=False)
class If(Statement):
    branches: tuple[Branch, ...]


@dataclass(frozen=True, eq=False)
class Repeat(Statement):
    times: Node | None
    condition: Node | None  # of a `while`
    body: Block


@dataclass(frozen=True, eq=False)
class For(Statement):
    name: str
    source: Node
    body: Block


@dataclass(frozen=True, eq=False)
class Seats(Statement):
    """A block that runs as one player after another."""

    form: Literal["each player", "take turns", "together"]
    first: Node | None
    where: Node | None
    body: Block
    order: Node | None = None  # the lowest goes first


@dataclass(frozen=True, eq=False)
class As(Statement):
    seat: Node
    body: Block


@dataclass(frozen=True, eq=False)
class Jump(Statement):
    word: str  # stop, next, end, win or lose


@dataclass(frozen=True, eq=False)
class Choice(Statement):
    name: str
    may_pass: bool
    otherwise: Block | None


@dataclass(frozen=True, eq=False)
class ChooseLabel(Choice):
    options: tuple[Branch, ...]


@dataclass(frozen=True, eq=False)
class ChooseFrom(Choice):
    source: Node
    destination: Node | None  # of a `pick`
    is_group: bool
    size: Node | None  # of a group; None for `some`
    where: Node | None
    body: Block
    to_bottom: bool = False


@dataclass(frozen=True, eq=False)
class Draw(Statement):
    count: Node | None
    source: Node
    destination: Node
    refill: Node | None
    name: str
    from_bottom: bool = False
    to_bottom: bool = False


@dataclass(frozen=True, eq=False)
class Move(Statement):
    """`move`, `add` and `remove`. A missing pile is the box, and a missing `what` is `all`."""

    what: Node | None
    source: Node | None
    destination: Node | None
    to_bottom: bool = False
    finds_source: bool = False  # it has no `from`, and each piece leaves the pile that it is in
    is_set_up: bool = False  # it fills a pile with its `holds`, which everyone knows


@dataclass(frozen=True, eq=False)
class Shuffle(Statement):
    pile: Node


@dataclass(frozen=True, eq=False)
class Eliminate(Statement):
    seats: Node | None


@dataclass(frozen=True, eq=False)
class Nothing(Statement):
    pass


@dataclass(frozen=True, eq=False)
class Say(Statement):
    """`values[n]` goes between `prose[n]` and `prose[n + 1]`."""

    prose: tuple[str, ...]
    values: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class Announce(Statement):
    event: str
    arguments: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class Respond(Statement):
    """It starts the block of a `when`, and puts that in the story."""

    event: str


@dataclass(frozen=True, eq=False)
class Show(Statement):
    pile: Node
    seats: Node


@dataclass(frozen=True, eq=False)
class PassPile(Statement):
    name: str
    direction: str


@dataclass(frozen=True, eq=False)
class Follow(Statement):
    rule: str
    arguments: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class Do(Statement):
    piece: Node
    field: str


@dataclass(frozen=True, eq=False)
class Routine(Statement):
    """The main rules, a `rule` or an effect. A function has a `formula` in place of a body."""

    name: str
    parameters: tuple[str, ...]
    body: Block
    formula: Node | None = None


@dataclass(frozen=True, eq=False)
class Lasting(Routine):
    """A `when`, named after its event, or an `adjust`, named after its formula and giving the amount.

    Its parameters start with `this` and `actor`.
    """

    is_own: bool = False  # it was written with `my`


def _parts(statement: Statement) -> Iterator[object]:
    for field in fields(statement):
        found = getattr(statement, field.name)
        yield from found if isinstance(found, tuple) else [found]


def walk(block: Block) -> Iterator[Statement]:
    """Every statement, with those inside it."""
    for statement in block:
        yield statement
        yield from walk(tuple(it for it in _parts(statement) if isinstance(it, Statement)))


def nested(block: Block, around: Block = ()) -> Iterator[tuple[Statement, Block]]:
    """The same, each with those that it is inside, the outermost first."""
    for statement in block:
        yield statement, around
        inner = tuple(it for it in _parts(statement) if isinstance(it, Statement))
        yield from nested(inner, (*around, statement))


def weight(block: Block) -> int:
    """How many statements one pass counts as."""
    return max(len(block), 1)


def expressions_in(statement: Statement) -> list[Node]:
    """Its own, and not those of the statements inside it."""
    return [it for it in _parts(statement) if isinstance(it, Node)]


def name_set_by(statement: Statement) -> str:
    """The bare name that it sets, if any. The NAME of a choice between labels is not counted."""
    if isinstance(statement, Assign) and isinstance(statement.target, syntax.Name):
        return statement.target.name
    return statement.name if isinstance(statement, For | ChooseFrom | Draw) else ""


def pile_name(node: Node | None) -> str:
    """Of `hand`, `left.hand`, `stack[town]` or `top(deck, 3)`. Anything else has none."""
    if node and syntax.called(node) in ("nth", "top"):
        return pile_name(next(iter(syntax.children(node)), None))
    return node.name if isinstance(node, syntax.Name | syntax.Field) else ""


def indexed(target: Node) -> tuple[Node, Node | None]:
    """`x[i]` as `x` and `i`. Anything else has no index."""
    if isinstance(target, syntax.Call) and syntax.called(target) == "nth":
        if len(target.arguments) == 2:
            return target.arguments[0], target.arguments[1]
    return target, None


def increase_of(it: Assign) -> tuple[str, Node] | None:
    """The sign and the amount, for `x += 1` or `x = x - 1`. A longer target might be worked out differently twice."""
    if it.operator:
        return it.operator, it.value
    new = it.value
    if isinstance(it.target, syntax.Name) and isinstance(new, syntax.Binary):
        if new.operator in ("+", "-") and new.left == it.target:
            return new.operator, new.right
    return None
