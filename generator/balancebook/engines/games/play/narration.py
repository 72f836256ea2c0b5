"""Put events and positions into words, as everyone or as one seat sees them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby

from balancebook.core import words
from balancebook.engines.arrays import Array
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import Program, Site, Variable

Event = Sequence[int]
_MOST_NAMED = 30
_EMPTY_TEXT = "(nothing)"


def player(seat: int) -> str:
    return f"Player {seat}"


def spaced(name: str) -> str:
    return name.replace("_", " ").strip() or name


def pieces_in_words(pieces: Counter[str]) -> str:
    named = [name if copies == 1 else f"{name} ×{copies:,}" for name, copies in pieces.items()]
    return words.series(named, most=_MOST_NAMED) or "nothing"


def option_in_words(program: Program, site: Site, value: int) -> str:
    """A group is known here only by its size."""
    if value == layout.PASS:
        return "Pass"
    if site.group:
        return words.counted(value % layout.GROUP_STEP, "piece")
    if site.labels is not None:
        return program.labels[site.labels[value]] or _EMPTY_TEXT
    return player(value) if site.is_seat else words.label(value)


def _run_of(event: Event) -> object:
    """Neighbours that are equal in this make one sentence."""
    kind, seers, a, b, *_ = event
    if kind == ev.MOVED:
        return kind, seers, a, b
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
        return bool(event[5]) if event[0] == ev.MOVED else self.sees(event[1])

    def lines(self, events: Sequence[Event]) -> list[str]:
        runs: list[list[Event]] = []
        for _, run in groupby(filter(self.notices, events), _run_of):
            first, *others = run
            if runs and (first[0] == ev.MEMBER or (first[0] == ev.SHOWN and first[4] >= 0)):
                runs[-1].append(first)
            else:
                runs.append([first, *others])
        return [self._sentence(run) for run in runs]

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
                return f"Rolled {words.series([self._value(*it[3:5]) for it in run], most=_MOST_NAMED)}."
            case ev.COUNTED:
                return f"The roll counts as {words.series([words.label(it[3]) for it in run])}."
            case ev.PASSED:
                return f"Everyone passes their {spaced(self.program.labels[d])} {'left' if b > 0 else 'right'}."
            case ev.CHANGED:
                number = self.program.numbers[bisect_right(self._addresses, a) - 1]
                item = "" if number.length is None else f" {a - number.address + 1}"
                return words.capital(
                    f"{_named(number)}{item}: {words.label(c)} → {words.label(b)}."
                )
            case ev.SHOWN:
                seats = [player(n + 1) for n in range(self.program.seats) if seers >> n & 1]
                held = pieces_in_words(self._pieces(run[1:]))
                return (
                    f"{words.series(seats) or 'Nobody'} can see {_named(self._piles[a])}: {held}."
                )
            case ev.LOST:
                return "More happens than can be listed."
        raise NotImplementedError(f"there are no words for event {kind}")

    def _value(self, value: int, is_label: int) -> str:
        return (self.program.labels[value] or _EMPTY_TEXT) if is_label else words.label(value)

    def _pieces(self, events: list[Event]) -> Counter[str]:
        found = Counter[str]()
        for *_, kind, copies in events:
            found[self.program.labels[self.program.kinds[kind]]] += copies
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
            return f"Added to {_named(self._piles[destination])}: {what}."
        if not destination:
            return f"Removed from {_named(self._piles[source])}: {what}."
        return f"From {_named(self._piles[source])} to {_named(self._piles[destination])}: {what}."

    def position(self, m: Array) -> Iterator[tuple[int, str, str]]:
        """Each declared name's owner or 0, the name, and what it holds."""
        for it in self.program.numbers:
            held = m[it.address : it.address + (it.length or 1)].tolist()
            yield it.seat, spaced(it.name), ", ".join(map(words.label, held))
        for it in self.program.piles:
            counts = enumerate(m[it.address + 1 :][: len(self.program.kinds)].tolist())
            pieces = self._pieces([counted for counted in counts if counted[1]])
            is_seen = self.sees(int(m[it.address + layout.SEERS])) or not pieces
            yield (
                it.seat,
                spaced(it.name),
                pieces_in_words(pieces)
                if is_seen
                else words.counted(pieces.total(), "unseen piece"),
            )

    def scratch(self, m: Array, site: Site) -> Iterator[tuple[str, str]]:
        """The scratch names that the player sees at a choice."""
        for it in site.scratch:
            value = int(m[it.address])
            yield (
                spaced(it.name),
                self._value(it.labels[value] if it.labels else value, bool(it.labels)),
            )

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
        elif not has_verdict(self.program):
            verdict = "The game is over."
        elif ending[layout.WINNERS] == 1:
            verdict = f"{words.series(first)} {'win' if len(first) > 1 else 'wins'}."
        else:
            verdict = f"{words.series(first)} share first place." if first else "Nobody wins."
        if len(seats) > 1 and not any(scores):
            return verdict
        return f"{verdict} {'Scores' if len(scores) > 1 else 'Score'}: {words.series(list(map(words.amount, scores)))}."


def has_verdict(program: Program) -> bool:
    """A game for one may have only a score."""
    return program.seats > 1 or any(it.at.text in ("win", "lose") for it in program.landmarks)


def _named(variable: Variable) -> str:
    name = spaced(variable.name)
    return f"{player(variable.seat)}'s {name}" if variable.seat else name
