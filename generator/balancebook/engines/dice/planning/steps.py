"""The steps that the exact engine takes."""

from dataclasses import dataclass, field
from typing import Literal

from balancebook.core.errors import Key
from balancebook.engines.dice.resolved import PIECE
from balancebook.language.functions import FUNCTIONS
from balancebook.language.operations.reducers import Reducer
from balancebook.language.syntax import Name, Node

# Two aggregates reduce nothing: the single piece that was drawn, and the whole pool.
ONE = "one"
WHOLE = "whole"


@dataclass(frozen=True)
class TopK:
    """Keep only the `count` pieces that `rank` puts highest or lowest."""

    high_first: bool
    count: Node
    rank: Node


@dataclass(frozen=True)
class Groups:
    """Add up `gain` over every group of the hand's items. In `gain`, the piece is a group."""

    size: Node | None
    gain: Node = PIECE


@dataclass(frozen=True)
class Aggregate:
    """One result that is read from a hand: `reducer(item)` over the pieces that are kept."""

    reducer: str  # a function's name, or ONE or WHOLE
    item: Node = PIECE
    top_k: TopK | None = None
    zero_fields: frozenset[str] = frozenset()  # only a joined pool has these; they read as 0
    other_hands: tuple[int, ...] = ()  # hands from the same deck that it includes, by number
    groups: Groups | None = None

    @property
    def reduction(self) -> Reducer | None:
        return None if self.reducer in (ONE, WHOLE) else FUNCTIONS[self.reducer].reducer

    @property
    def is_sum(self) -> bool:
        reduction = self.reduction
        return reduction is not None and reduction.combines == "sum" and not self.groups

    @property
    def nodes(self) -> tuple[Node, ...]:
        return (self.item, self.top_k.rank, self.top_k.count) if self.top_k else (self.item,)


@dataclass(eq=False)
class Hand:
    number: int
    size: Node | None  # None for a single piece, as opposed to a pool of one
    aggregates: dict[str, Aggregate] = field(default_factory=dict)


@dataclass(eq=False)
class DrawStep:
    key: Key
    is_deal: bool
    component: Node
    hands: list[Hand]
    guard: Node | None = None  # it happens only if this holds
    deck: tuple[str, str] | None = None  # the names of what is left, before and after
    part: Node | None = None  # of the deck, if it deals from just that
    takes_all: bool = False  # nothing is drawn: it reads a pool that an earlier step made
    counts_left: bool = False  # nothing is dealt: each aggregate is how many pieces could be

    @property
    def setup(self) -> list[Node | None]:
        deck = Name(self.deck[0]) if self.deck else None
        return [self.guard, self.component, self.part, deck, *(hand.size for hand in self.hands)]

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


@dataclass(eq=False)
class Assume:
    """Give a name each value that `target` can have. A later step drops the wrong ones.

    So a hand can be compared with its own highest piece, and still be counted one bucket at a time.
    """

    key: Key
    name: str
    target: str
    steps: list["PlanStep"] = field(default_factory=list)  # those that give the target
    inputs: list[str] = field(default_factory=list)  # the names that they need

    @property
    def nodes(self) -> list[Node | None]:
        return [Name(name) for name in self.inputs]

    @property
    def names(self) -> list[str]:
        return [self.name]


@dataclass(frozen=True)
class PoolSource:
    """A pool in a Tally: so many pieces rolled or dealt, or with no size, all of the component."""

    name: str
    component: Node
    size: Node | None = None
    is_deal: bool = False


@dataclass(frozen=True)
class Stage:
    """A pool in a Tally that depends on the outcomes before this one."""

    name: str
    # `highest`, `lowest`, `runs`, or the sign that compares two sorted pools
    function: str
    pools: tuple[Node, ...]
    count: Node | None = None


@dataclass(frozen=True)
class Total:
    """One result of a Tally: `tree` is worked out at each outcome, and those are combined."""

    combines: Literal["sum", "min", "max", "list"]
    tree: Node


@dataclass(eq=False)
class Tally:
    """Count several pools together, one outcome at a time."""

    key: Key
    sources: list[PoolSource]
    outcomes: dict[str, Node]  # for a source that lines up with others: its pieces' outcome
    stages: list[Stage]
    high_first: bool | None
    totals: dict[str, Total]
    inputs: list[str]

    @property
    def trees(self) -> list[Node]:
        staged = (tree for stage in self.stages for tree in stage.pools)
        return [*self.outcomes.values(), *staged, *(it.tree for it in self.totals.values())]

    @property
    def nodes(self) -> list[Node | None]:
        return [Name(name) for name in self.inputs]

    @property
    def names(self) -> list[str]:
        return list(self.totals)


PlanStep = DrawStep | Compute | Assume | Tally


class NoTally(Exception):
    """These pools cannot be counted one outcome at a time."""
