"""How scratch names are kept, and what the compiler learns of them from one pass to the next."""

import math
from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass, field, replace
from fractions import Fraction

from balancebook.core import limits as core_limits
from balancebook.core.errors import DesignError, refuse
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import (
    Assembler,
    Operand,
    Region,
)
from balancebook.engines.games.compiler.assembly.catalogue import Entries, Inventory
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.streams import Runs
from balancebook.engines.games.compiler.singles.sorts import EMPTY, Sort, sort_of, widest
from balancebook.engines.games.compiler.singles.values import Compiled, is_pool
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.rules.statements import Routine
from balancebook.language.objects import Object
from balancebook.language.syntax import Node

# `kept = join(kept, card)` asks for more room in every pass.
_MOST_ENLARGEMENTS = 2


@dataclass(frozen=True)
class ScratchType:
    """What a scratch name holds: one thing of its sort, or a pool of them."""

    sort: Sort
    capacity: int = 0  # 0 unless it is a pool
    is_list: bool = False
    keeps_order: bool = False
    enlargements: int = 0

    def allocate(self, asm: Assembler) -> "Holder":
        if self.capacity:
            return Runs.allocated(asm, self.sort, self.capacity, self.is_list, self.keeps_order)
        return Single(asm.cell(), self.sort)


@dataclass(frozen=True)
class Single:
    block: Region
    sort: Sort


@dataclass(frozen=True)
class Readings:
    """A roll, of which only these numbers are kept."""

    block: Region
    trees: tuple[Node, ...]

    def cell_of(self, tree: Node) -> Region:
        return self.block.part(self.trees.index(tree))


Holder = Single | Runs


@dataclass
class Learned:
    """What earlier passes found. A pass that adds to it is *stale*, and is thrown away."""

    catalogue: Inventory
    kinds: Entries = ()  # that a pile may hold
    shapes: dict[tuple[Routine, str], ScratchType] = field(default_factory=dict)
    numbers: set[Fraction] = field(default_factory=set)  # on its dice and in its ranges
    # Calls of a formula with several seats: those that go seat by seat, and those that must not.
    seat_by_seat: dict[Node, Location] = field(default_factory=dict)
    pooled_calls: frozenset[Node] = frozenset()
    tallies: dict[str, int] = field(default_factory=dict)  # how many each pile has room for
    # For each formula that is adjusted: a bottom that suits every amount, or a cell if that varies.
    bottoms: dict[str, Operand] = field(default_factory=dict)
    is_stale: bool = False

    def has_room_for(self, formula: str, bottom: Operand) -> bool:
        before = self.bottoms.get(formula, 1)
        if isinstance(before, int):
            self.bottoms[formula] = math.lcm(before, bottom) if isinstance(bottom, int) else bottom
        self.is_stale |= self.bottoms[formula] != before
        return self.bottoms[formula] == before

    def admit(self, entries: Entries) -> None:
        kinds = self.catalogue.in_order(self.kinds, entries)
        if len(kinds) > len(self.kinds):
            core_limits.check(len(kinds), limits.KINDS, "different pieces in piles")
            self.kinds = kinds
            self.is_stale = True

    def make_room_for(self, tallies: Mapping[str, Sized]) -> None:
        for name, kept in tallies.items():
            if len(kept) > self.tallies.get(name, 0):
                self.tallies[name] = len(kept)
                self.is_stale = True

    def notice(self, objects: Iterable[Object]) -> None:
        found = {it for it in map(self.catalogue.identity, objects) if isinstance(it, Fraction)}
        self.is_stale |= not found <= self.numbers
        self.numbers |= found

    def shape_for(
        self, asm: Assembler, routine: Routine, name: str, value: Compiled
    ) -> ScratchType:
        """Widen a scratch name, so that it can hold this too."""
        if is_pool(value):
            pool = streams.stream(asm, value)
            shape = ScratchType(
                streams.item_sort(asm, pool),
                max(pool.capacity, 1),
                pool.length is not None,
                streams.has_an_order(pool),
            )
        else:
            shape = ScratchType(replace(sort_of(asm, value), bottom=1))
        if before := self.shapes.get((routine, name)):
            if bool(before.capacity) != bool(shape.capacity):
                held, given = (
                    ("a pool", "one thing") if before.capacity else ("one thing", "a pool")
                )
                raise refuse(
                    f"`{name}` holds {held} elsewhere, and is given {given} here", "use two names"
                )
            wider = replace(
                before,
                sort=widest(asm, [before.sort, shape.sort]),
                is_list=before.is_list and shape.is_list,
                keeps_order=before.keeps_order or shape.keeps_order,
            )
            if not shape.capacity:
                wider = replace(wider, sort=replace(wider.sort, bottom=1))
            if shape.capacity > before.capacity and before.enlargements < _MOST_ENLARGEMENTS:
                room = max(shape.capacity, limits.USUAL_RUNS)
                wider = replace(wider, capacity=room, enlargements=before.enlargements + 1)
            shape = wider
        if shape != before:
            self.shapes[routine, name] = shape
            self.is_stale = True
        return shape


def held_in(asm: Assembler, holder: Holder) -> Compiled:
    return holder.stream(asm) if isinstance(holder, Runs) else holder.sort.decode(asm, holder.block)


def put(asm: Assembler, holder: Holder, value: Compiled, name: str) -> None:
    try:
        if isinstance(holder, Single):
            asm.emit(i.MOVE, holder.block, holder.sort.encode(asm, value))
            return
        # The value may read the name itself, so it is built apart.
        fresh = holder.twin(asm)
        fresh.fill(asm, streams.stream(asm, value))
        holder.load(asm, fresh.block)
    except DesignError:
        given = streams.item_sort(asm, streams.stream(asm, value))
        if holder.sort.entries is None and given.entries and given != EMPTY:
            hint = "use two names, or keep a number here, such as `card.cost`"
            raise refuse(
                f"`{name}` holds a number elsewhere, and this is text or a piece with no `value`",
                hint,
            ) from None
        raise
