"""Where the ending, the standings and the declared names are kept."""

from collections.abc import Mapping, Sequence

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
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import Variable
from balancebook.engines.games.rules.definition import GameDefinition, Pile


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
        self.standings = self.first_ask + 2 * len(game.asks)
        self.standing_width = layout.KEYS + 2 * len(game.scores)
        self.memory = [0] * (self.standings + game.players * self.standing_width)
        first = len(self.memory)
        # The first copy's address, and the step to the next.
        self.places: dict[str, tuple[int, int]] = {}
        self.numbers: list[Variable] = []
        self.piles: list[Variable] = []
        for name, declared in game.declared.items():
            for seat in range(1, game.players + 1) if declared.is_personal else [0]:
                self._add(name, seat, declared.start)
        self.declared = Region(first, len(self.memory) - first)

    def _add(self, name: str, seat: int, start: int | tuple[int, ...] | Pile) -> None:
        address = len(self.memory)
        if isinstance(start, Pile):
            cells = self._pile_cells(name, seat, start)
            address -= layout.TALLY_TABLE
            self.piles.append(Variable(name, address, seat))
        else:
            cells = [start] if isinstance(start, int) else list(start)
            length = None if isinstance(start, int) else len(start)
            self.numbers.append(Variable(name, address, seat, length))
        self.places.setdefault(name, (address, len(cells)))
        self.memory += cells
        hint = "use fewer piles or shorter lists"
        core_limits.check(len(self.memory), limits.CELLS, "numbers in a position", hint)

    def _pile_cells(self, name: str, seat: int, pile: Pile) -> list[int]:
        counts = [0] * len(self.kinds)
        for item, copies in pile.holds.runs:
            counts[self._kind_of[self._learned.catalogue.identity(item)]] += copies
        seers = {"everyone": ev.EVERYONE, "owner": 1 << seat >> 1, "nobody": 0}[pile.seen_by]
        tallies = [0] * self._learned.tallies.get(name, 0)
        return [0, seers, fits(sum(counts)), *counts, *_index_of(counts), *tallies]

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

    def address(self, asm: Assembler, name: str, seat: Operand | None) -> Operand:
        address, step = self.places[name]
        if seat is None:
            return address
        addresses = (address + step * n for n in range(-1, self.game.players))
        return asm.load(ConstantTable(tuple(addresses)), seat)
