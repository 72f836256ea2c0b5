"""The steps that the exact engine takes: draw pieces and aggregate them, or compute one name."""

from dataclasses import dataclass, field

from balancebook.core.errors import Key
from balancebook.language.functions import FUNCTIONS
from balancebook.language.reducers import Reducer
from balancebook.language.syntax import Name, Node

# In a projection, this name stands for each piece in turn.
PIECE = Name("the piece")
# Two aggregates reduce nothing: the single piece that was drawn, and the whole pool.
ONE, WHOLE = "one", "whole"


@dataclass(frozen=True)
class TopK:
    """Keep only the `count` pieces that `rank` puts highest or lowest."""

    high_first: bool
    count: Node
    rank: Node


@dataclass(frozen=True)
class Aggregate:
    """One result that is read from a hand: `reducer(item)` over the pieces that are kept."""

    reducer: str  # a function's name, or ONE or WHOLE
    item: Node = PIECE
    top_k: TopK | None = None
    zero_fields: frozenset[str] = frozenset()  # only a joined pool has these; they read as 0
    other_hands: tuple[int, ...] = ()  # hands from the same deck that it includes, by number

    @property
    def reduction(self) -> Reducer | None:
        return None if self.reducer in (ONE, WHOLE) else FUNCTIONS[self.reducer].reducer

    @property
    def is_sum(self) -> bool:
        reduction = self.reduction
        return reduction is not None and reduction.combines == "sum"

    @property
    def nodes(self) -> tuple[Node, ...]:
        return (self.item, self.top_k.rank, self.top_k.count) if self.top_k else (self.item,)


@dataclass(eq=False)
class Hand:
    number: int
    size: Node | None  # None for a single piece, as opposed to a pool of one
    aggregates: dict[str, Aggregate] = field(default_factory=dict)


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
        aggregates = (aggregate for hand in self.hands for aggregate in hand.aggregates.values())
        return [*self.setup, *(node for aggregate in aggregates for node in aggregate.nodes)]

    @property
    def names(self) -> list[str]:
        names = [name for hand in self.hands for name in hand.aggregates]
        return [*names, self.deck[1]] if self.deck else names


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
