"""What is known of an expression's value before it is evaluated."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from balancebook.core.value import Unit

# A "truth" is the 1 or 0 of a condition. A "die" comes from `explode`, `reroll` or `trial`.
Shape = Literal["truth", "number", "text", "piece", "pool", "die", "again", "table"]
Shapes = frozenset[Shape]


class Type(NamedTuple):
    shapes: Shapes  # the value has one of these
    item: "Type | None" = None  # what a pool or table holds; None if only numbers, text or pieces
    unit: Unit = "number"

    @property
    def is_condition(self) -> bool:
        """Whether it is a yes or a no, wherever it is a single value."""
        return self.shapes - {"pool"} == {"truth"}

    @property
    def may_be_pool(self) -> bool:
        return not _POOLED.isdisjoint(self.shapes)

    @property
    def item_type(self) -> "Type":
        return UNKNOWN if self.shapes == _EVERY_SHAPE else self.item or SCALAR


TRUTH = Type(frozenset({"truth"}))
NUMBER = Type(frozenset({"number"}))
TEXT = Type(frozenset({"text"}))
SCALAR = Type(frozenset({"number", "text", "piece"}))
POOL = Type(frozenset({"pool"}))
DIE = Type(frozenset({"die"}))
AGAIN = Type(frozenset({"again"}))
TABLE = Type(frozenset({"table"}))
DICE = DIE.shapes | AGAIN.shapes
_SINGLE = SCALAR.shapes | TRUTH.shapes
_POOLED = POOL.shapes | DICE
_EVERY_SHAPE = _SINGLE | _POOLED | TABLE.shapes
# The type of a name that nothing is known of. It fits everywhere.
UNKNOWN = Type(_EVERY_SHAPE)


class Parameter(NamedTuple):
    """What one operand or argument may be."""

    accepts: Shapes
    wanted: str  # in words


_NUMERIC: Shapes = frozenset({"truth", "number", "piece"})
ONE_NUMBER = Parameter(_NUMERIC, "one number")
ONE_VALUE = Parameter(_SINGLE, "one number or text")
NUMBERS = Parameter(_NUMERIC | {"pool"}, "a number")
VALUES = Parameter(_SINGLE | {"pool"}, "a number or text")
PIECES = Parameter(frozenset({"piece", "pool"}), "a piece or a pool")
A_LIST = Parameter(POOL.shapes, "a list")
A_TABLE = Parameter(TABLE.shapes, "a look-up table")
A_COLLECTION = Parameter(frozenset({"pool", "table"}), "a list")
A_DECK = Parameter(POOL.shapes, "a component")
A_DIE = Parameter(_POOLED | {"text"}, "a component")  # or a cell, such as `2d6`
FACES = Parameter(_SINGLE | {"pool", "die"}, "a component")
STORABLE = Parameter(_EVERY_SHAPE - DICE, "anything but a die")
ANYTHING = Parameter(_EVERY_SHAPE, "anything")

_SHAPE_WORDS: dict[Shape, str] = {
    "number": "a number",
    "truth": "a condition",
    "text": "text",
    "piece": "a piece",
    "pool": "a list or a pool",
    "table": "a look-up table",
    "die": "a die that can only be rolled",
    "again": "a die that can only be rolled",
}


def describe(given: Type) -> str:
    if given.shapes >= SCALAR.shapes:
        return "a single value"
    return next(words for shape, words in _SHAPE_WORDS.items() if shape in given.shapes)


def union(first: Type, second: Type) -> Type:
    """The type of a value that may be either."""
    if first is second:
        return first
    item = first.item or second.item
    if first.item and second.item:
        item = union(first.item, second.item)
    return Type(first.shapes | second.shapes, item)


def holding(container: Type, contents: Iterable[Type]) -> Type:
    """A pool or table with these contents. A truth that is stored in one becomes a number."""
    item = SCALAR
    for content in contents:
        if not content.shapes <= _SINGLE:
            item = union(item, content)
    return container if item is SCALAR else Type(container.shapes, item)


def elementwise(result: Type, operands: Sequence[Type]) -> Type:
    """The type of an operation that gives `result` for single values, and maps over any pools."""
    pools = [operand for operand in operands if operand.may_be_pool]
    if not pools:
        return result
    # A result that is itself a pool may be paired up with the others, piece by piece.
    mapped = holding(POOL, [result, result.item_type])
    is_always_mapped = any(pool.shapes.isdisjoint(_SINGLE) for pool in pools)
    return mapped if is_always_mapped else union(mapped, result)
