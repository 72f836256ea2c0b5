"""List every event and name as one seat sees them, to explain a fault. `story/` tells players less."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby

from balancebook.core import words
from balancebook.engines.arrays import Array
from balancebook.engines.games.play.naming import (
    EMPTY_TEXT,
    MOST_NAMED,
    code_in_words,
    named,
    number_in_words,
    pieces_in_words,
    player,
    slot_in_words,
    slots_of,
    spaced,
)
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import Program, Site, Variable

Event = Sequence[int]
_UNTOLD = (ev.POINTED, ev.SETTLED, ev.DEALT, ev.TURNED_UP, ev.SCORED)


def _run_of(event: Event) -> object:
    """Neighbours that are equal in this make one sentence."""
    kind, seers, a, b, *_ = event
    if kind == ev.MOVED:
        return kind, seers, a, b
    if kind == ev.PEEKED:
        return kind, seers, a
    return (kind, seers) if kind in (ev.ROLLED, ev.COUNTED) else object()


class Narrator:
    """Seat 0 sees everything."""

    def __init__(self, program: Program, seat: int = 0) -> None:
        self.program = program
        self.seat = seat
        self._piles = {it.address: it for it in program.piles}
        self._addresses = [it.address for it in program.numbers]
        self._seat_choices = {it.name for it in program.sites.values() if it.is_seat}

    def sees(self, seers: int) -> bool:
        return not self.seat or bool(seers >> (self.seat - 1) & 1)

    def notices(self, event: Event) -> bool:
        """Anything else must not even split a sentence in two."""
        if event[0] == ev.MOVED:
            return bool(event[5]) and event[1] != ev.SET_UP
        return event[0] not in _UNTOLD and self.sees(event[1])

    def runs(self, events: Sequence[Event]) -> list[list[Event]]:
        """The events that it notices, in groups that each make one sentence."""
        runs: list[list[Event]] = []
        for _, run in groupby(filter(self.notices, events), _run_of):
            first, *others = run
            if runs and (
                first[0] in (ev.MEMBER, ev.QUOTED) or (first[0] == ev.SHOWN and first[4] >= 0)
            ):
                runs[-1].append(first)
            else:
                runs.append([first, *others])
        return runs

    def lines(self, events: Sequence[Event]) -> list[str]:
        return [self._sentence(run) for run in self.runs(events) if run[0][0] != ev.SAID]

    def _sentence(self, run: list[Event]) -> str:
        kind, seers, a, b, c, d = run[0]
        if kind == ev.MOVED:
            return self._moved(run)
        match kind:
            case ev.BEGAN_TURN:
                return f"{player(a)}'s turn." if a else "Everyone chooses at once."
            case ev.CHOSE:
                return self._chose(run)
            case ev.ROLLED:
                return f"Rolled {words.series([self._value(*it[3:5]) for it in run], most=MOST_NAMED)}."
            case ev.COUNTED:
                return f"The roll counts as {words.series([words.label(it[3]) for it in run])}."
            case ev.PASSED:
                return f"Everyone passes their {spaced(self.program.labels[d])} {'left' if b > 0 else 'right'}."
            case ev.CHANGED:
                return words.capital(self._changed(a, b, c))
            case ev.MARKED:
                return self._marked(a, b, c, d)
            case ev.SHOWN | ev.PEEKED:
                seats = [player(n + 1) for n in range(self.program.seats) if seers >> n & 1]
                held = pieces_in_words(self._pieces(run[1:]))
                if kind == ev.PEEKED:
                    places = [f"{self._kind(it[4])} at place {it[3]:,}" for it in run]
                    held = words.series(places, most=MOST_NAMED)
                return f"{words.series(seats) or 'Nobody'} can see {named(self._piles[a])}: {held}."
            case ev.SHUFFLED:
                return f"Shuffled {named(self._piles[b])}."
            case ev.AT_BOTTOM:
                return f"At the bottom of {named(self._piles[b])}:"
            case ev.RESPONDED:
                event = spaced(self.program.labels[d])
                return f"{self._value(b, c)} acts for {player(a)} ({event})."
            case ev.LOST:
                return "More happens than can be listed."
        raise NotImplementedError(f"there are no words for event {kind}")

    def _changed(self, address: int, new: int, old: int) -> str:
        program = self.program
        number = program.numbers[bisect_right(self._addresses, address) - 1]
        place = address - number.address
        item = "" if number.length is None else f" {place + 1}"
        if number.items:
            item = f" at {program.labels[number.items[place]]}"
        before, after = (code_in_words(program, number, it) for it in (old, new))
        return f"{named(number)}{item}: {before} → {after}."

    def _pile_around(self, address: int) -> Variable:
        return self.program.piles[bisect_right(list(self._piles), address) - 1]

    def mark_at(self, address: int) -> Variable:
        memory = self.program.memory
        row = memory[self._pile_around(address).address + layout.ROW]
        cell = (address - row - layout.FIRST_SLOT) % memory[row + layout.ROW_WIDTH]
        return self.program.marks[cell - layout.FIRST_MARK]

    def _marked(self, address: int, kind: int, new: int, old: int) -> str:
        program = self.program
        pile = self._pile_around(address)
        mark = self.mark_at(address)
        before = "" if old == layout.NO_OPTION else f"{code_in_words(program, mark, old)} → "
        change = f"{spaced(mark.name)} {before}{code_in_words(program, mark, new)}"
        return f"{self._kind(kind)} in {named(pile)}: {change}."

    def _kind(self, kind: int) -> str:
        return self.program.labels[self.program.kinds[kind]]

    def _value(self, value: int, is_label: int) -> str:
        return (self.program.labels[value] or EMPTY_TEXT) if is_label else words.label(value)

    def _pieces(self, events: list[Event]) -> Counter[str]:
        found = Counter[str]()
        for *_, kind, copies in events:
            found[self._kind(kind)] += copies
        return found

    def _chose(self, run: list[Event]) -> str:
        _, _, seat, value, is_label, label = run[0]
        name = self.program.labels[label]
        if value == layout.PASS:
            return f"{player(seat)} passes ({spaced(name)})."
        if value == layout.NO_OPTION:
            chosen = pieces_in_words(Counter({self._value(*it[3:5]): it[2] for it in run[1:]}))
        else:
            is_seat = name in self._seat_choices and not is_label
            chosen = player(value) if is_seat else self._value(value, is_label)
        return f"{player(seat)} chooses {chosen} ({spaced(name)})."

    def _moved(self, run: list[Event]) -> str:
        _, seers, source, destination, *_ = run[0]
        pieces = self._pieces(run)
        what = (
            pieces_in_words(pieces)
            if self.sees(seers)
            else words.counted(pieces.total(), "unseen piece")
        )
        if not source:
            return f"Added to {named(self._piles[destination])}: {what}."
        if not destination:
            return f"Removed from {named(self._piles[source])}: {what}."
        return f"From {named(self._piles[source])} to {named(self._piles[destination])}: {what}."

    def position(self, m: Array) -> Iterator[tuple[int, str, str]]:
        """Each declared name's owner or 0, the name, and what it holds."""
        for it in self.program.numbers:
            yield it.seat, spaced(it.name), number_in_words(self.program, it, m)
        for (seat, name), group in groupby(self.program.piles, lambda it: (it.seat, it.name)):
            piles = [it for it in group if m[it.address]]
            held = (f"{it.item}: " * bool(it.item) + self._held(it, m) for it in piles)
            yield seat, spaced(name), "; ".join(held) or "nothing"

    def _held(self, pile: Variable, m: Array) -> str:
        slots = slots_of(m, pile)
        if slots and m[m[pile.address + layout.ROW] + layout.ROW_IS_ORDERED]:
            return ", ".join(self._from_the_top(pile, m))
        if not self.sees(int(m[pile.address + layout.SEERS])):
            return words.counted(int(m[pile.address]), "unseen piece")
        if slots:
            return pieces_in_words(
                Counter(slot_in_words(self.program, pile, m, it) for it in slots)
            )
        counts = enumerate(m[pile.address + 1 :][: len(self.program.kinds)].tolist())
        return pieces_in_words(self._pieces([counted for counted in counts if counted[1]]))

    def _from_the_top(self, pile: Variable, m: Array) -> Iterator[str]:
        """Marks may have changed since a place was seen, so they go only with the whole pile."""
        sees_pile = self.sees(int(m[pile.address + layout.SEERS]))

        def is_known(slot: int) -> bool:
            return not m[slot + layout.IS_UNSETTLED] and (
                sees_pile or self.sees(int(m[slot + layout.KNOWN_BY]))
            )

        for known, slots in groupby(slots_of(m, pile), is_known):
            if not known:
                yield words.counted(len(list(slots)), "unseen piece")
            elif sees_pile:
                yield from (slot_in_words(self.program, pile, m, it) for it in slots)
            else:
                yield from (self._kind(m[it + layout.KIND]) for it in slots)

    def scratch(self, m: Array, site: Site) -> Iterator[tuple[str, str]]:
        """The scratch names that the player sees at a choice."""
        for it in site.scratch:
            yield spaced(it.name), code_in_words(self.program, it, int(m[it.address]))

    def result(self, ending: Array, status: int) -> str:
        seats = (
            ending[layout.SEAT_CELLS :][: self.program.seats * layout.SEAT_WIDTH]
            .reshape(-1, layout.SEAT_WIDTH)
            .tolist()
        )
        first = [player(n) for n, it in enumerate(seats, 1) if it[layout.PLACE] == 0]
        scores = [Fraction(it[layout.SCORE], it[layout.SCORE + 1]) for it in seats]
        if status == r.CAPPED:
            verdict = "The game is stopped at the move cap, with no winner."
        elif not self.program.has_verdict:
            verdict = "The game is over."
        elif ending[layout.WINNERS] == 1:
            verdict = f"{words.series(first)} {'win' if len(first) > 1 else 'wins'}."
        elif first:
            verdict = f"{words.series(first)} share first place."
        else:
            verdict = "The game is lost." if ending[layout.SIDES] == 1 else "Nobody wins."
        if len(seats) > 1 and not any(scores):
            return verdict
        losers = [it for it, seat in zip(scores, seats, strict=True) if seat[layout.PLACE]]
        if first and self.program.memory[r.LEVELS] > 1 and max(scores) in losers:
            verdict = (
                verdict.replace("wins.", "wins on the tie-break.")
                if scores.count(max(scores)) > 1
                else verdict
            )
        return f"{verdict} {'Scores' if len(scores) > 1 else 'Score'}: {words.series(list(map(words.amount, scores)))}."
