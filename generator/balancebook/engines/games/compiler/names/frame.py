"""What names mean at one place in the rules."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

from balancebook.core.errors import DesignError, Problem, refuse, suggest
from balancebook.engines.games.compiler.assembly.assembler import (
    Assembler,
    ConstantTable,
    Operand,
    Region,
    Target,
)
from balancebook.engines.games.compiler.assembly.catalogue import Entries
from balancebook.engines.games.compiler.names import advice, rosters, storage
from balancebook.engines.games.compiler.names.hoisting import Invariants
from balancebook.engines.games.compiler.names.memory_map import MemoryMap
from balancebook.engines.games.compiler.names.storage import Holder, Learned, Readings
from balancebook.engines.games.compiler.pools import filters, streams
from balancebook.engines.games.compiler.pools.rows import Row, cell_of
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Known,
    Ratio,
    Slotted,
    Stream,
    index_of,
    is_pool,
)
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.program.program import THE_NUMBER
from balancebook.engines.games.rules.checks import Checked
from balancebook.engines.games.rules.definition import ELIMINATED, ROLE, GameDefinition, Pile
from balancebook.engines.games.rules.score_sources import ScoreSources, score_sources
from balancebook.engines.games.rules.statements import Routine, Statement
from balancebook.language.objects import NONE
from balancebook.language.syntax import Node


@dataclass
class Pass:
    """One pass of the compiler over a whole game."""

    game: GameDefinition
    checked: Checked
    learned: Learned
    memory_map: MemoryMap
    asm: Assembler
    scoring: Target = field(default_factory=Target)
    entries: dict[tuple[Routine, bool], Target] = field(
        default_factory=dict
    )  # by whether there is a current player
    # The code that each `do` shares: by field, what its piece may be, and whether
    # there is a current player and the piece may be tagged.
    dispatchers: dict[tuple[str, int, bool, bool], tuple[Target, Entries]] = field(
        default_factory=dict
    )
    listeners: dict[str, Target] = field(default_factory=dict)  # likewise for each event's `when`s
    measures: list[tuple[Target, bool]] = field(default_factory=list)  # as in `Program`
    landmarks: list[tuple[Target, Location, Location | None]] = field(default_factory=list)
    said: dict[tuple[str, ...], int] = field(default_factory=dict)  # the number of each `say`
    problems: list[Problem] = field(default_factory=list)
    misspellings: dict[str, tuple[Problem, str]] = field(default_factory=dict)
    # For each entry of a strategy's list: the options of its choices, until one of them is the entry's.
    unmatched: dict[Location, list[str] | None] = field(default_factory=dict)

    @cached_property
    def score_sources(self) -> ScoreSources:
        return score_sources(self.game)

    @contextmanager
    def compiling(self, at: Location, *nodes: Node) -> Iterator[None]:
        """A scope that records a mistake in these nodes, so that compiling goes on after it."""
        try:
            with self.asm.scope(at):
                try:
                    yield
                except RecursionError:
                    raise self.asm.too_intricate() from None
        except DesignError as error:
            self.problems += [advice.with_roll(self.game, it, nodes) for it in at.placed(error)]


@dataclass(frozen=True)
class Frame:
    whole: Pass
    routine: Routine
    scratch: frozenset[str] = frozenset()
    holders: dict[str, Holder] = field(default_factory=dict)
    readings: dict[str, Readings] = field(default_factory=dict)  # for names that have no holder
    bound: dict[str, Compiled] = field(default_factory=dict)  # a function's arguments, or an option
    trial_seats: frozenset[str] = frozenset()  # arguments that `formulas` is trying as one seat
    invariants: Invariants | None = None  # inside a loop over options
    varying: frozenset[str] = frozenset()  # the names that differ from one option to the next
    me: Operand | None = None
    roll_seers: Operand | None = None  # None where nothing may be rolled
    # Who will see a place in a pile that is settled here. It is None where nothing may be left to chance.
    look_seers: Operand | None = None
    in_order: frozenset[str] = frozenset()  # the face-down piles whose order is wanted here
    sized: str = ""  # a pile of which only the size is wanted here
    is_ask: bool = False
    token: object = field(
        default_factory=object
    )  # equal expressions give equal pools under one token

    @property
    def asm(self) -> Assembler:
        return self.whole.asm

    @property
    def game(self) -> GameDefinition:
        return self.whole.game

    def unseen(self, statement: Statement) -> tuple[Region, ...]:
        """The cells of the scratch names that a player may not see, at a choice or in this routine's calls."""
        names = self.whole.checked.unseen.get(statement, ())
        held: dict[str, Holder | Readings] = {**self.holders, **self.readings}
        return tuple(it.block for name, it in held.items() if name in names)

    def binding(self, name: str, value: Compiled) -> "Frame":
        return replace(self, bound={**self.bound, name: value}, token=object())

    def considering(self, name: str, option: Compiled, invariants: Invariants) -> "Frame":
        """Inside a loop over a choice's options."""
        return replace(self.binding(name, option), invariants=invariants, varying=frozenset([name]))

    def player(self, what: str) -> Operand:
        if self.me is not None:
            return self.me
        name = what.strip("`")
        if self.is_ask:
            hint = (
                f"write `seat(1).{name}` or `everyone.{name}`"
                if name in self.game.declared or name == "won"
                else "write `seat(1)` or `everyone`"
            )
        else:
            hint = "put it under `each player:`, `take turns:`, `together:` or `as seat(1):`"
        raise refuse(f"{what} needs a current player, and there is none here", hint)

    def seat_bit(self, seat: Operand) -> Operand:
        return self.asm.load(
            ConstantTable(tuple(1 << n >> 1 for n in range(self.game.players + 1))), seat
        )

    def next_seat(self, seat: Operand, step: int) -> Operand:
        players = self.game.players
        return self.asm.load(
            ConstantTable(tuple((n - 1 + step) % players + 1 for n in range(players + 1))), seat
        )

    def went_out(self, seat: Operand) -> Operand:
        """It is not 0 for a player who is eliminated."""
        if not self.game.can_eliminate:
            return 0
        return self.asm.load(*self.whole.memory_map.place(self.asm, ELIMINATED, seat))

    def neighbour(self, seat: Operand, step: int) -> Operand:
        """The next who is still in, or else this seat."""
        if not self.game.can_eliminate:
            return self.next_seat(seat, step)
        asm = self.asm
        found = asm.copy(seat)
        done = Target()
        with asm.counting(self.game.players):
            asm.emit(i.MOVE, found, self.next_seat(found, step))
            asm.jump_unless(self.went_out(found), done)
        asm.place(done)
        return found

    def seat(self, value: Compiled) -> Operand:
        if is_pool(value):
            raise refuse(
                "expected one seat, but this is a pool",
                "loop over it with `for`; for whoever has most, write `each player where gold == max(everyone.gold):`",
            )
        found = scalars.whole(self.asm, value)
        players = self.game.players
        if not (isinstance(value, Ratio) and value.is_seat):
            self.asm.check(
                found,
                1,
                players,
                f"there is no seat {THE_NUMBER}",
                f"seats run from 1 to {players}, and `seat(n)` wraps round",
            )
        return min(max(found, 1), players) if isinstance(found, int) else found

    def is_declared(self, name: str) -> bool:
        return name in self.game.declared and name not in self.scratch and name not in self.bound

    def owner(self, name: str) -> Operand | None:
        """Whose a bare declared name is."""
        return self.player(f"`{name}`") if self.game.declared[name].is_personal else None

    def check_personal(self, name: str) -> None:
        personal = [it for it, declared in self.game.declared.items() if declared.is_personal]
        if name == ROLE and name not in self.game.declared:
            raise refuse("nobody has a `role`", 'deal each player one with `roles = "COMPONENT"`')
        if name in self.game.declared and name not in personal:
            raise refuse(
                f"`{name}` is on the table, and belongs to no player", f"write `{name}` alone"
            )
        if name not in personal:
            hint = (
                "only an `ask` can read it"
                if name == "won"
                else suggest(name, personal) or "declare it under `player`"
            )
            raise refuse(f"this is a number or a seat, and players have no `{name}`", hint)

    def declared(self, name: str, seat: Operand | None, origin: Hashable) -> Compiled:
        """With `per` and no index, it is each piece's."""
        if per := self.game.declared[name].per:
            return self.per_piece(name, seat, Known(per.pool), origin)
        return self._held(name, seat, 0, (name, origin))

    def per_piece(
        self, name: str, seat: Operand | None, index: Compiled, origin: Hashable
    ) -> Compiled:
        asm = self.asm
        per = self.game.declared[name].per
        assert per
        found = streams.elementwise(
            asm,
            lambda it: self._held(name, seat, rosters.place_of(asm, per, it), (name, origin)),
            index,
        )
        if name in self.game.piles and is_pool(index):
            return streams.flattened(asm, streams.stream(asm, found), (name, origin))
        return found

    def _held(self, name: str, seat: Operand | None, item: Operand, origin: Hashable) -> Compiled:
        asm = self.asm
        declared = self.game.declared[name]
        if isinstance(declared.start, Pile):
            address = self.whole.memory_map.address(asm, name, seat, item)
            if name != self.sized:
                self.guard(name, address)
            return self.pile(name, address, origin)
        base, offset = self.whole.memory_map.place(asm, name, seat)
        if name == ELIMINATED and self.game.can_eliminate:
            return Ratio(asm.compute(i.UNEQUAL, asm.load(base, offset), 0))
        if isinstance(declared.start, int):
            return rosters.decoded(
                asm, declared.one_of, base if offset == 0 else asm.load(base, offset)
            )
        if declared.per:
            return rosters.decoded(asm, declared.one_of, asm.load(base, asm.add(offset, item)))
        length = len(declared.start)
        return streams.listing(
            asm, length, lambda index: Ratio(asm.load(base, asm.add(offset, index))), length, origin
        )

    def guard(self, name: str, address: Operand) -> None:
        """Before anything that depends on what a pile holds, so that no look-ahead goes into a secret."""
        if self.game.piles[name].seen_by != "everyone":
            self.asm.emit(i.GUARD, address)

    def pile(self, name: str, address: Operand, origin: Hashable) -> Stream:
        """A face-down pile is read by its counts, unless its order is wanted."""
        asm = self.asm
        memory_map = self.whole.memory_map
        pile = self.game.piles[name]
        is_list = pile.is_ordered and (not pile.is_lazy or name in self.in_order)
        if not is_list and not pile.marks:
            return streams.of_pile(asm, name, address, memory_map.kinds, origin)
        row = memory_map.row(name, address)
        if is_list and pile.is_lazy:
            self.look_at(row, row.slots(asm, row.size(asm)))
        return row.pieces(asm, origin, is_list)

    def look_at(self, row: Row, pieces: Compiled) -> None:
        """Settle the slots of these pieces."""
        asm = self.asm

        def settle(piece: Compiled, _: Operand) -> None:
            assert isinstance(piece, Slotted)
            assert piece.slot is not None
            if self.look_seers is not None:
                row.settle(asm, piece.slot, self.look_seers)
                return
            message = f"nobody has seen this place in `{row.name}`, and nothing can be left to chance here"
            hint = (
                f"`show` it first, or read it in a statement before, as in `card = {row.name}[1]`"
            )
            asm.check(cell_of(asm, piece.slot, layout.IS_UNSETTLED), 0, 0, message, hint)

        if self.game.piles[row.name].is_lazy:
            streams.each(asm, streams.stream(asm, pieces), settle)

    def has_won(self, seat: Operand) -> Compiled:
        cells = Region(r.ENDING + layout.SEAT_CELLS + layout.WON - layout.SEAT_WIDTH)
        return Ratio(self.asm.load(cells, self.asm.multiply(seat, layout.SEAT_WIDTH)))

    def look_up(self, name: str) -> Compiled:
        asm = self.asm
        players = self.game.players
        if name in self.bound:
            return self.bound[name]
        if name in self.scratch:
            assert name not in self.readings
            if name not in self.holders:
                raise DesignError  # the statement that sets it has its own error
            return storage.held_in(asm, self.holders[name])
        if name in self.game.declared:
            return self.declared(name, seat := self.owner(name), seat)
        if name in self.game.outer:
            return Known(self.game.outer[name])
        if name == "players":
            return Known(Fraction(players))
        if name == "none":
            return Known(NONE)
        if name == "everyone":
            return streams.listing(
                asm, players, lambda index: Ratio(asm.add(index, 1), is_seat=True), players, name
            )
        me = self.player(f"`{name}`")
        if name == "others":

            def other(index: Operand) -> Compiled:
                seat = asm.add(index, 1)
                return Ratio(asm.add(seat, asm.compute(i.AT_MOST, me, seat)), is_seat=True)

            found = streams.listing(asm, players - 1, other, players, (name, me))
            if not self.game.can_eliminate:
                return found
            is_in = streams.elementwise(
                asm, lambda it: Ratio(asm.compute(i.EQUAL, self.went_out(self.seat(it)), 0)), found
            )
            return filters.only(asm, found, is_in, (name, me))
        return Ratio(
            me if name == "me" else self.neighbour(me, 1 if name == "left" else -1), is_seat=True
        )

    def store(self, name: str, value: Compiled) -> None:
        """In a scratch name, or in a declared one."""
        if name not in self.scratch:
            self.store_declared(name, self.owner(name), value)
            return
        learned = self.whole.learned
        before = learned.shapes.get((self.routine, name))
        shape = learned.shape_for(self.asm, self.routine, name, value)
        if shape != before or name not in self.holders:
            self.holders[name] = shape.allocate(self.asm)
        storage.put(self.asm, self.holders[name], value, name)

    def store_declared(
        self, name: str, seat: Operand | None, value: Compiled, place: Compiled | None = None
    ) -> None:
        asm = self.asm
        start = self.game.declared[name].start
        if isinstance(start, Pile):
            raise refuse(
                f"`{name}` is a pile, and cannot be set",
                f"write `move`, `draw` or `add … to {name}`",
            )
        if name == ELIMINATED and self.game.can_eliminate:
            raise refuse(f"`{name}` cannot be set", "write `eliminate`")
        if per := self.game.declared[name].per:
            hint = f"write `{name}[piece] = …`, or for all of them `{name}[{per.name}] = …`"
            raise refuse(f"there is a `{name}` for each of `{per.name}`", hint)
        base, offset = self.whole.memory_map.place(asm, name, seat)
        if isinstance(start, int) and place is not None:
            raise refuse(
                f"`{name}` is one number, and has no items",
                "declare it as a list, such as `[0, 0, 0]`",
            )
        if isinstance(start, int) or place is not None:
            if place is not None and not isinstance(start, int):
                offset = asm.add(offset, streams.checked_index(asm, place, len(start)))
            asm.emit(
                i.SET,
                base,
                offset,
                rosters.encoded(asm, self.game.declared[name].one_of, value, name),
            )
            return
        items = streams.stream(asm, value)
        if items.length is None or not is_pool(value):
            raise refuse(
                f"`{name}` is a list",
                f"set one item with `{name}[i] = …`, or give a list of {len(start)}",
            )
        asm.check(
            items.length,
            len(start),
            len(start),
            f"`{name}` has {len(start):,} items, and is given {THE_NUMBER}",
            "give as many as it has",
        )
        asm.emit(i.CLEAR, fresh := asm.cell(len(start)), len(start))
        items.walk(
            lambda index: asm.emit(
                i.PUT, fresh, index_of(index), rosters.encoded(asm, None, items.item(index), name)
            )
        )
        with asm.counting(len(start)) as index:
            asm.emit(i.SET, base, asm.add(offset, index), asm.load(fresh, index))
