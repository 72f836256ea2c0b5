"""The terms for a game's declared names, as one seat sees them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from balancebook.engines.games.bots.constants import IN_THE_TOP_BATCH, PLACE_IN_PILE
from balancebook.engines.games.bots.features.patterns import patterns_on
from balancebook.engines.games.bots.features.tables import NewTerm, Parts, Tables
from balancebook.engines.games.program import layout
from balancebook.engines.games.program.program import Program, Variable

_PLACES_IN_FULL = 6  # at the top of a pile. Below them, each kind has the sum of its places.
_MOST_JOINT_INPUTS = 20_000  # past this, pairs of things go by their fields alone
_MOST_VALUES_COUNTED = 30
_AMOUNT_DIGITS = (3, 0, 1, 2)  # below 0, none, one, and more


def seats_from(seat: int, seats: int) -> list[int]:
    """A recoding. This seat becomes 1, the next 2, and what is no seat 0."""
    return [0, 0, *((it - seat) % seats + 1 for it in range(1, seats + 1)), 0]


class DeclaredTerms:
    """Other seats go by how far to the left they sit."""

    def __init__(self, program: Program, tables: Tables, seat: int) -> None:
        self._program = program
        self._tables = tables
        self._seat = seat
        self._seats = seats_from(seat, program.seats)
        self._copies = Counter((it.name, it.seat) for it in program.piles)
        self.of_cells: dict[int, list[NewTerm]] = defaultdict(list)
        self.of_slots: dict[int, list[NewTerm]] = defaultdict(list)  # by their pile
        for it in program.numbers:
            for address, term in self._number(it):
                self.of_cells[address].append(term)
        for it in program.piles:
            self._pile(it)

    def _owner(self, it: Variable) -> int:
        return self._seats[it.seat + 1]

    def _item(self, name: Hashable, labels: Sequence[int]) -> NewTerm:
        """For a cell that holds none, or one of these."""
        description = self._tables.description(labels)
        return NewTerm(
            first=self._tables.block(name, description.columns),
            parts=self._tables.lists_of(description, [None, *labels]),
            by_value=1,
        )

    def _a_seat(self, name: Hashable) -> NewTerm:
        seats = range(self._program.seats)
        parts = self._tables.listed("seats", [[], *([(it, 1)] for it in seats)])
        term = NewTerm(first=self._tables.block((name, "seat"), seats), parts=parts, by_value=1)
        return self._tables.recoded(term, self._seats)

    def _holds_seats(self, it: Variable) -> bool:
        return it.holds_seats or (not it.labels and it.name in self._program.traits.seat_numbers)

    def _number(self, it: Variable) -> Iterator[tuple[int, NewTerm]]:
        tables = self._tables
        name = it.name, self._owner(it)
        places = range(1 if it.length is None else it.length)
        items = it.items or ()
        for place in places:
            address = it.address + place
            own = name, self._program.labels[items[place]] if items else place
            if self._holds_seats(it):
                yield address, self._a_seat(own)
            elif it.labels:
                yield address, self._item(own, it.labels[1:])
            if it.labels or it.holds_seats:
                continue
            yield address, NewTerm(first=tables.block(own), parts=tables.one, is_amount=1)
        if it.length is not None:
            yield from enumerate(self._totals(it, name), it.address)
        if items:
            yield from self._patterns(it, items)

    def _totals(self, it: Variable, name: Hashable) -> Iterator[NewTerm]:
        """Over all the cells of a list. One that has a cell for each piece is like a pile of them."""
        tables = self._tables
        labels = it.items or [-1] * (it.length or 0)
        description = tables.description(labels, has_kinds=False)
        first = tables.lists_of(description, labels)
        width = len(description.columns)
        is_seats = self._holds_seats(it)
        values = range(self._program.seats + 1 if is_seats else len(it.labels or ()))
        for place in range(len(labels)):
            if not values:
                base = tables.block((name, "all"), description.columns)
                yield NewTerm(first=base, parts=first + place, is_amount=1)
            elif len(values) > _MOST_VALUES_COUNTED:
                yield self._item((name, "all"), (it.labels or ())[1:])
            else:
                base = tables.block(
                    (name, "all"), ((v, c) for v in values for c in description.columns)
                )
                term = NewTerm(first=base, stride=width, parts=first + place)
                yield tables.recoded(term, self._seats) if is_seats else term

    def _pattern_lists(self, name: Hashable, spaces: Sequence[int], radix: int) -> list[Parts]:
        """For each space, what its digit adds to the codes of the patterns that it is in."""
        found: dict[int, list[tuple[int, int]]] = {it: [] for it in spaces}
        for family, members in patterns_on(self._program.traits, spaces, radix):
            labels = tuple(self._program.labels[it] for it in members)
            code = self._tables.code((name, labels), (name, family))
            for place, it in enumerate(members):
                found[it].append((code, radix**place))
        return [found[it] for it in spaces]

    def _patterns(self, it: Variable, spaces: Sequence[int]) -> Iterator[tuple[int, NewTerm]]:
        """Where each player has a number on each space, a pattern is of who is there."""
        name: Hashable = it.name
        digits: Sequence[int] = _AMOUNT_DIGITS
        radix = len(digits)
        if self._holds_seats(it) and not it.seat:
            digits = self._seats
            radix = self._program.seats + 1
        elif it.seat and not it.labels:
            digits = (0, 0, self._owner(it))
            radix = self._program.seats + 1
        elif it.labels or it.holds_seats:
            name = it.name, self._owner(it)
            radix = len(it.labels or ()) or self._program.seats + 1
            digits = self._seats if it.holds_seats else (0, *range(radix))
        first = self._tables.listed(("patterns", name), self._pattern_lists(name, spaces, radix))
        for place in range(len(spaces)):
            if self._tables.lists[first + place]:
                term = NewTerm(parts=first + place, is_amount=1)
                yield it.address + place, self._tables.recoded(term, digits)

    def _pile(self, it: Variable) -> None:
        tables = self._tables
        program = self._program
        description = tables.description(program.kinds)
        first = tables.lists_of(description, program.kinds)
        name = it.name, self._owner(it), it.item
        names: list[Hashable] = [name]
        if it.item:
            names.append((it.name, self._owner(it)))
        if it.seat and sum(seat == it.seat for _, seat in self._copies) > 1:
            names.append(("all piles of", self._owner(it)))
        for base in (tables.block((one, "pieces"), description.columns) for one in names):
            for kind in range(len(program.kinds)):
                term = NewTerm(first=base, parts=first + kind, is_amount=1)
                self.of_cells[it.address + 1 + kind].append(term)
        if not program.memory[it.address + layout.SEERS] >> (self._seat - 1) & 1:
            size = NewTerm(first=tables.block((name, "size")), parts=tables.one, is_amount=1)
            self.of_cells[it.address].append(size)
        if row := program.memory[it.address + layout.ROW]:
            self.of_slots[it.address] += (
                self._order(name) if program.memory[row + layout.ROW_IS_ORDERED] else ()
            )
            for mark in (program.marks[n] for n in it.marks):
                terms = self._mark((name, mark.name), mark, self._owner(it))
                self.of_slots[it.address] += (one._replace(cell=mark.address) for one in terms)

    def _by_kind(self, name: Hashable, values: int = 1) -> NewTerm:
        """It describes the pieces in slots, apart for each of so many values."""
        kinds = self._program.kinds
        description = self._tables.description(
            kinds, values * len(kinds) <= _MOST_JOINT_INPUTS or values == 1
        )
        columns = ((value, it) for value in range(values) for it in description.columns)
        return NewTerm(
            first=self._tables.block(name, columns),
            stride=len(description.columns) if values > 1 else 0,
            parts=self._tables.lists_of(description, kinds),
            by_kind=1,
        )

    def _order(self, name: Hashable) -> Iterator[NewTerm]:
        top = self._by_kind((name, "top"), _PLACES_IN_FULL + 1)._replace(cell=PLACE_IN_PILE)
        yield self._tables.recoded(top, [0, 0, *range(1, _PLACES_IN_FULL + 1), 0])
        yield self._by_kind((name, "depth"))._replace(cell=PLACE_IN_PILE, is_amount=1)
        yield self._by_kind((name, "batch"))._replace(cell=IN_THE_TOP_BATCH, is_amount=1)

    def _mark(self, name: Hashable, mark: Variable, owner: int) -> Iterator[NewTerm]:
        tables = self._tables
        if mark.holds_seats:
            yield tables.recoded(self._by_kind(name, self._program.seats + 1), self._seats)
        elif not mark.labels:
            yield self._by_kind(name)._replace(is_amount=1)
            # Sums alone would not tell one piece with two wounds from two with one each.
            yield tables.recoded(self._by_kind((name, "each"), 4), _AMOUNT_DIGITS)
        else:
            spaces = mark.labels[1:]
            yield self._item((name, "all"), spaces)
            yield self._by_kind(name, len(mark.labels))
            lists = self._pattern_lists(mark.name, spaces, self._program.seats + 1)
            own = ([(code, amount * (owner or 1)) for code, amount in it] for it in [[], *lists])
            yield NewTerm(parts=tables.listed(("patterns", mark.name, owner), own), by_value=1)
