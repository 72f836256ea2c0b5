"""The steps that the exact engine takes: draw and read some pieces, or work out one name."""

from dataclasses import dataclass, field

from balancebook.core.errors import Key
from balancebook.core.expressions.syntax import Name, Node

# In a reading, the piece that is being looked at.
PIECE = Name("the piece")
# Besides the reducers, a reading may be of the lone piece drawn, or of the pool as it is.
ONE, WHOLE = "one", "whole"


@dataclass(frozen=True)
class Keep:
    high_first: bool
    count: Node
    rank: Node


@dataclass(frozen=True)
class Reading:
    """All that a question needs to know of a hand: `reducer(item)` over the pieces kept."""

    reducer: str
    item: Node = PIECE
    keep: Keep | None = None
    blanks: frozenset[str] = frozenset()  # fields that read as 0, because a `join` brings them
    also: tuple[int, ...] = ()  # the numbers of other hands from its deck that it takes in

    @property
    def nodes(self) -> tuple[Node, ...]:
        return (self.item, self.keep.rank, self.keep.count) if self.keep else (self.item,)


@dataclass(eq=False)
class Hand:
    number: int
    size: Node | None  # None for one piece, which is no pool
    readings: dict[str, Reading] = field(default_factory=dict)


@dataclass(eq=False)
class Draw:
    key: Key
    is_deal: bool
    component: Node
    hands: list[Hand]
    guard: Node | None = None  # it happens only if this holds
    deck: tuple[str, str] | None = None  # the names of what is left, before and after

    @property
    def setup(self) -> list[Node | None]:
        deck = Name(self.deck[0]) if self.deck else None
        return [self.guard, self.component, deck, *(hand.size for hand in self.hands)]

    @property
    def nodes(self) -> list[Node | None]:
        readings = (reading for hand in self.hands for reading in hand.readings.values())
        return [*self.setup, *(node for reading in readings for node in reading.nodes)]

    @property
    def names(self) -> list[str]:
        return [*(name for hand in self.hands for name in hand.readings), *(self.deck or ())[1:]]


@dataclass(eq=False)
class Compute:
    key: Key
    name: str
    tree: Node
    is_required: bool = False  # outcomes in which it is false are dropped

    @property
    def nodes(self) -> list[Node | None]:
        return [self.tree]

    @property
    def names(self) -> list[str]:
        return [self.name]


Step = Draw | Compute
