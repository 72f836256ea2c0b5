"""Where declared names and scratch names are kept."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction

from balancebook.core import limits as core_limits
from balancebook.core.errors import DesignError, refuse
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import (
    Assembler,
    Constants,
    Operand,
    Region,
    fits,
)
from balancebook.engines.games.compiler.assembly.catalogue import Entries, Inventory
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.streams import Runs
from balancebook.engines.games.compiler.singles.sorts import EMPTY, Sort, sort_of, widest
from balancebook.engines.games.compiler.singles.values import Compiled, is_pool
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program.program import Variable
from balancebook.engines.games.rules.definition import GameDefinition, Pile
from balancebook.engines.games.rules.statements import Location, Routine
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
    is_stale: bool = False

    def admit(self, entries: Entries) -> None:
        kinds = self.catalogue.in_order(self.kinds, entries)
        if len(kinds) > len(self.kinds):
            core_limits.check(len(kinds), limits.KINDS, "different pieces in piles")
            self.kinds = kinds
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
        fresh = replace(holder, block=asm.cell(holder.block.size))
        fresh.fill(asm, streams.stream(asm, value))
        asm.emit(i.CLEAR, holder.block, holder.block.size)
        asm.emit(i.COPY, holder.block, 0, fresh.block, 0, holder.block.size)
    except DesignError:
        given = streams.item_sort(asm, streams.stream(asm, value))
        if holder.sort.entries is None and given.entries and given != EMPTY:
            hint = "use two names, or keep a number here, such as `card.cost`"
            raise refuse(
                f"`{name}` holds a number elsewhere, and this is text or a piece with no `value`",
                hint,
            ) from None
        raise


class MemoryMap:
    """The ending, the standings and the declared names. Each player's copy of a name follows the last one's."""

    def __init__(self, game: GameDefinition, learned: Learned) -> None:
        self.game = game
        self.kinds = learned.kinds
        self.first_ask = i.ENDING + i.SEAT_CELLS + game.players * i.SEAT_WIDTH
        self.standings = self.first_ask + 2 * len(game.asks)
        self.standing_width = i.KEYS + 2 * len(game.scores)
        self.memory = [0] * (self.standings + game.players * self.standing_width)
        first = len(self.memory)
        self.places: dict[
            str, tuple[int, int]
        ] = {}  # the first copy's address, and the step to the next
        self.numbers: list[Variable] = []
        self.piles: list[Variable] = []
        kind_of = {learned.catalogue.identity(it): n for n, it in enumerate(self.kinds)}
        for name, declared in game.declared.items():
            start = declared.start
            for seat in range(1, game.players + 1) if declared.is_personal else [0]:
                address = len(self.memory)
                if isinstance(start, Pile):
                    counts = [0] * len(self.kinds)
                    for item, copies in start.holds.runs:
                        counts[kind_of[learned.catalogue.identity(item)]] += copies
                    seers = {"everyone": i.EVERYONE, "owner": 1 << seat >> 1, "nobody": 0}[
                        start.seen_by
                    ]
                    cells = [seers, fits(sum(counts)), *counts]
                    address = address + 1
                    self.piles.append(Variable(name, address, seat))
                else:
                    cells = [start] if isinstance(start, int) else list(start)
                    self.numbers.append(
                        Variable(
                            name, address, seat, None if isinstance(start, int) else len(start)
                        )
                    )
                self.places.setdefault(name, (address, len(cells)))
                self.memory += cells
                core_limits.check(
                    len(self.memory),
                    limits.CELLS,
                    "numbers in a position",
                    "use fewer piles or shorter lists",
                )
        self.declared = Region(first, len(self.memory) - first)

    def place(self, asm: Assembler, name: str, seat: Operand | None) -> tuple[Region, Operand]:
        """A base and an offset from it."""
        address, step = self.places[name]
        if seat is None or isinstance(seat, int):
            return Region(address + step * ((seat or 1) - 1)), 0
        base = max(address - step, 0)
        return Region(base), asm.add(asm.multiply(seat, step), address - step - base)

    def address(self, asm: Assembler, name: str, seat: Operand | None) -> Operand:
        address, step = self.places[name]
        if seat is None:
            return address
        return asm.load(
            Constants(tuple(address + step * n for n in range(-1, self.game.players))), seat
        )
