"""Where the ending, the standings and the declared names are kept."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from balancebook.core import limits as core_limits
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import (
    Assembler,
    ConstantTable,
    Operand,
    Region,
    fits,
)
from balancebook.engines.games.compiler.assembly.linker import ConstantPool
from balancebook.engines.games.compiler.assembly.liveness import joined
from balancebook.engines.games.compiler.names.storage import Learned
from balancebook.engines.games.compiler.pools.rows import Row
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import Variable
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import ELIMINATED, Declared, GameDefinition, Pile
from balancebook.engines.games.rules.rosters import Roster
from balancebook.language.objects import Object, Pool


def _mask(numbers: Sequence[int]) -> int:
    """As a signed cell."""
    bits = sum(1 << place for place, it in enumerate(numbers) if it)
    return bits - (bits >> layout.LAST_BIT << 64)


def _index_of(counts: list[int]) -> list[int]:
    blocks = [counts[at : at + layout.BLOCK] for at in range(0, len(counts), layout.BLOCK)]
    totals = list(map(sum, blocks))
    summary = _mask([*totals[: layout.LAST_BIT], len(blocks) > layout.LAST_BIT])
    return [*map(_mask, blocks), *totals, summary]


def _tally_table(tallies: Sequence[Sequence[int]]) -> ConstantTable:
    kinds = len(tallies[0])
    starts = []
    pairs: list[int] = []
    for weights in zip(*tallies, strict=True):
        starts.append(2 + kinds + len(pairs))
        for cell, weight in enumerate(weights, layout.first_tally(kinds)):
            pairs += [cell, weight] if weight else []
    return ConstantTable((len(tallies), *starts, 2 + kinds + len(pairs), *pairs))


class MemoryMap:
    """Each player's copy of a name follows the last one's."""

    def __init__(self, game: GameDefinition, learned: Learned) -> None:
        self.game = game
        self.kinds = learned.kinds
        self._learned = learned
        self._kind_of = {learned.catalogue.identity(it): n for n, it in enumerate(self.kinds)}
        self.first_ask = r.ENDING + layout.SEAT_CELLS + game.players * layout.SEAT_WIDTH
        self.first_role = self.first_ask + 2 * len(game.asks)
        self.standings = self.first_role + (game.players if game.roles else 0)
        self.standing_width = layout.KEYS + 2 * len(game.scores)
        self.memory = [0] * (self.standings + game.players * self.standing_width)
        first = len(self.memory)
        # The first copy's address, and the step to the next.
        self.places: dict[str, tuple[int, int]] = {}
        self.numbers: list[Variable] = []
        self.piles: list[Variable] = []
        self.marks = {name: layout.FIRST_MARK + n for n, name in enumerate(game.marks)}
        # A shuffle tells pieces apart only if they have room for a mark, and a listener must stay itself.
        self.widest_slot = layout.FIRST_MARK + max(len(self.marks), 1)
        core_limits.check(len(self.marks), limits.MARKS, "different marks")
        for name, declared in game.declared.items():
            for seat in range(1, game.players + 1) if declared.is_personal else [0]:
                first_cell = len(self.memory)
                self._add(name, seat, declared)
                header = -layout.ROW if isinstance(declared.start, Pile) else 0
                self.places.setdefault(name, (first_cell + header, len(self.memory) - first_cell))
        self.declared = Region(first, len(self.memory) - first)

    def _labels(self, roster: Roster | None, *before: Object) -> tuple[int, ...] | None:
        catalogue = self._learned.catalogue
        if roster and roster.is_seats:
            return None if before else tuple(catalogue.label(f"Player {it}") for it in roster.items)
        return catalogue.labels_of(catalogue.shared((*before, *roster.items))) if roster else None

    def variable(self, name: str, address: int, one_of: Roster | None) -> Variable:
        labels = self._labels(one_of, "none")
        return Variable(name, address, labels=labels, holds_seats=bool(one_of and one_of.is_seats))

    def _add(self, name: str, seat: int, declared: Declared) -> None:
        start = declared.start
        items = self._labels(declared.per)
        if isinstance(start, Pile):
            labels = list(self._learned.catalogue.labels)
            marks = tuple(self.marks[it] - layout.FIRST_MARK for it in start.marks)
            for item in [labels[it] for it in items] if items else [""]:
                address = len(self.memory) - layout.ROW
                self.piles.append(Variable(name, address, seat, item=item, marks=marks))
                self._extend(self._pile_cells(name, seat, start, address))
            return
        found = self.variable(name, len(self.memory), declared.one_of)
        if name == ELIMINATED and self.game.can_eliminate:
            words = ("no", *["yes"] * self.game.players)
            found = replace(found, labels=tuple(map(self._learned.catalogue.label, words)))
        length = None if isinstance(start, int) else len(start)
        self.numbers.append(replace(found, seat=seat, length=length, items=items))
        self._extend([start] if isinstance(start, int) else start)

    def _extend(self, cells: Sequence[int]) -> None:
        self.memory += cells
        hint = "use fewer piles or shorter lists"
        core_limits.check(len(self.memory), limits.CELLS, "numbers in a position", hint)

    def _pile_cells(self, name: str, seat: int, pile: Pile, address: int) -> list[int]:
        counts = [0] * len(self.kinds)
        for item, copies in () if pile.has_slots else pile.holds.runs:
            counts[self._kind_of[self._learned.catalogue.identity(item)]] += copies
        seers = {"everyone": ev.EVERYONE, "owner": 1 << seat >> 1, "nobody": 0}[pile.seen_by]
        tallies = [0] * self._learned.tallies.get(name, 0)
        cells = [0, seers, fits(sum(counts)), *counts, *_index_of(counts), *tallies]
        if not pile.has_slots:
            return [0, *cells]
        row = self.row(name, address)
        head = [0, row.capacity, row.width, int(pile.is_ordered), seat]
        return [address + row.offset, *cells, *head, *[0] * (row.capacity * row.width)]

    @cached_property
    def _most_pieces(self) -> int:
        """Enough for any one pile of most games."""
        game = self.game

        def copies(name: str) -> int:
            it = game.declared[name]
            return (game.players if it.is_personal else 1) * (len(it.per.items) if it.per else 1)

        held = sum(it.holds.size * copies(name) for name, it in game.piles.items())
        moves = (it for it in game.statements() if isinstance(it, st.Move))
        adds = (it for it in moves if not it.source and not it.finds_source)
        if all(
            it.is_set_up and not game.declared[st.pile_name(it.destination)].formula for it in adds
        ):
            return held
        pools = (it.size for it in game.outer.values() if isinstance(it, Pool))
        return held + max(limits.ADDED_SLOTS, *(min(it, limits.KINDS) for it in pools), 0)

    def row(self, name: str, pile: Operand) -> Row:
        declared = self.game.declared[name]
        it = self.game.piles[name]
        usual = limits.USUAL_SLOTS if it.marks or declared.per else self._most_pieces
        core_limits.check(it.holds.size, limits.SLOTS, f"pieces in `{name}`", "use a plain pile")
        return Row(
            name=name,
            pile=pile,
            offset=layout.first_tally(len(self.kinds)) + self._learned.tallies.get(name, 0),
            width=self.widest_slot
            if it.marks or (it.active and it.is_ordered)
            else layout.FIRST_MARK,
            capacity=it.most or max(min(usual, limits.SLOTS), it.holds.size, 1),
            kinds=self.kinds,
        )

    def listed(self, names: Iterable[str]) -> ConstantTable:
        """How many piles have these names, and their addresses."""
        wanted = set(names)
        addresses = [it.address for it in self.piles if it.name in wanted]
        return ConstantTable((len(addresses), *addresses))

    def start_tallies(
        self, tallies: Mapping[str, Sequence[Sequence[int]]], constants: ConstantPool
    ) -> None:
        for pile in self.piles:
            if kept := tallies.get(pile.name):
                self.memory[pile.address + layout.TALLY_TABLE] = constants.address(
                    _tally_table(kept)
                )
                counts = self.memory[pile.address + 1 :][: len(self.kinds)]
                for cell, weights in enumerate(
                    kept, pile.address + layout.first_tally(len(counts))
                ):
                    total = sum(a * b for a, b in zip(counts, weights, strict=True))
                    # It wraps round as a cell does, and is right again once the pile is small.
                    self.memory[cell] = (total + 2**63) % 2**64 - 2**63

    @property
    def number_regions(self) -> list[Region]:
        return joined(
            Region(it.address, 1 if it.length is None else it.length) for it in self.numbers
        )

    def place(self, asm: Assembler, name: str, seat: Operand | None) -> tuple[Region, Operand]:
        """A base and an offset from it."""
        address, step = self.places[name]
        if seat is None or isinstance(seat, int):
            return Region(address + step * ((seat or 1) - 1)), 0
        base = max(address - step, 0)
        return Region(base), asm.add(asm.multiply(seat, step), address - step - base)

    def address(
        self, asm: Assembler, name: str, seat: Operand | None, item: Operand = 0
    ) -> Operand:
        """Of a pile. With `per`, `item` is its piece's place."""
        address, step = self.places[name]
        addresses = (address + step * n for n in range(-1, self.game.players))
        first = address if seat is None else asm.load(ConstantTable(tuple(addresses)), seat)
        per = self.game.declared[name].per
        return asm.add(first, asm.multiply(item, step // len(per.items))) if per else first
