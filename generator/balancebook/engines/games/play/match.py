"""Play one game, a choice at a time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from balancebook.core.errors import DesignError
from balancebook.engines.arrays import Array
from balancebook.engines.games.machine.control import ANY_OPTION, log
from balancebook.engines.games.machine.runs import next_group
from balancebook.engines.games.play.driver import AT_EACH_CHOICE, AT_EACH_STEP, STATUS
from balancebook.engines.games.play.naming import items_in_words, pieces_in_words
from balancebook.engines.games.play.narration import Narrator
from balancebook.engines.games.play.seating import Driver, Seating
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import Site

_EVENTS_BETWEEN_CHOICES = 5_000
_MOVES_BEFORE_A_FAULT = 12


class Match:
    """It starts at the first choice. A scripted match also stops at each roll or draw, to be told the outcome."""

    def __init__(
        self, seating: Seating, seed: int = 0, is_scripted: bool = False, counts_rolls: bool = False
    ) -> None:
        """With `counts_rolls`, a scripted match takes the solver's short cuts."""
        self.program = seating.image.program
        self._seed = np.array([seed], np.uint64)
        stops = AT_EACH_STEP if is_scripted else AT_EACH_CHOICE
        self.driver = Driver(seating, _EVENTS_BETWEEN_CHOICES, stops=stops)
        self.driver.start[r.COUNTS_ROLLS] = counts_rolls
        self.memory = self.driver.machine.memory
        self._code = seating.image.code
        self.events: list[list[int]] = []
        self._go_on()

    def _go_on(self) -> None:
        (self.ending,) = self.driver.play(self._seed)
        self.status = int(self.ending[STATUS])
        self.driver.state.is_resuming = True
        if self.status == r.AT_CHANCE:
            return  # the bots have yet to take in the events
        is_cut = self.memory[r.LOG_AT] > self.memory[r.LOG_END]
        self.events += self.driver.machine.take_events().tolist()
        if is_cut:
            self.events.append([ev.LOST, ev.EVERYONE, 0, 0, 0, 0])

    def take(self, option: int = ANY_OPTION) -> None:
        """Take an option by its place among those that can happen. By default the seat's bot chooses."""
        if self.status == r.AT_CHANCE:
            self.memory[r.ANSWER] = self._outcomes()[option]
        else:
            self.driver.state.answer = option
        self._go_on()

    def take_readings(self, readings: Sequence[int]) -> None:
        """At a counted roll. With no readings, each die is rolled."""
        it = self._code[self.memory[r.PC]]
        self.memory[it["a"] :][: len(readings)] = readings
        self.memory[r.PC] = self.memory[r.PC] + 1 if readings else it["d"]
        for number in readings:
            log.py_func(self.memory, ev.COUNTED, ev.EVERYONE, 0, number, 0, 0)  # type: ignore[attr-defined]
        self._go_on()

    def _outcomes(self) -> Array:
        it = self._code[self.memory[r.PC]]
        m = self.memory
        if it["op"] == i.ROLL:
            return np.arange(m[it["d"]])
        return np.flatnonzero(m[it["b"] + m[it["c"]] + 1 :][: m[it["d"]]])

    @property
    def site(self) -> Site:
        return self.program.sites[int(self.memory[r.PC])]

    @property
    def seat(self) -> int:
        return int(self.memory[self._code[self.memory[r.PC]]["b"]])

    def options(self) -> list[str]:
        m = self.memory
        values = m[m[r.OPTIONS] :][: m[r.OPTION_COUNT]].tolist()
        if self.site.group:
            return self._groups(values, *self.site.group)
        return items_in_words(self.program, self.site, m, values)

    def _groups(self, values: list[int], address: int, capacity: int, least: int) -> list[str]:
        """Go through the groups in the interpreter's order, on a copy of the pool."""
        width = layout.COUNTS + 2 * capacity
        cells = self.memory[address : address + width].tolist() + [0] * width
        cells[width + layout.SIZE] = int(self.memory[least]) - 1
        site = self.site
        codes = cells[layout.COUNTS + capacity :][: cells[layout.RUN_COUNT]]
        names = items_in_words(self.program, site, self.memory, codes)
        found = []
        place = -1
        for value in values:
            while place < value // layout.GROUP_STEP:
                next_group.py_func(cells, width, 0, layout.NO_OPTION)  # type: ignore[attr-defined]
                place += 1
            members = Counter(dict(zip(names, cells[width + layout.COUNTS :], strict=False)))
            found.append("Pass" if value == layout.PASS else pieces_in_words(+members))
        return found

    def fault(self, how_to_see_more: str = "") -> DesignError:
        """What stopped it, with the last moves."""
        lost = next((n for n, it in enumerate(self.events) if it[0] == ev.LOST), 0)
        # After a full log the last moves are not known, so the story shows how they began.
        shown = (
            self.events[: lost - _EVENTS_BETWEEN_CHOICES + _MOVES_BEFORE_A_FAULT // 2]
            + self.events[lost:]
            if lost
            else self.events
        )
        lines = Narrator(self.program).lines(shown)
        moves = " ".join(lines[-_MOVES_BEFORE_A_FAULT:])
        if len(lines) > _MOVES_BEFORE_A_FAULT:
            moves = f"… {moves} {how_to_see_more}".rstrip()
        story = f"The play that led there: {moves}" if lines else "This is before any move."
        return DesignError(replace(it, story=story) for it in self.driver.machine.fault())

    def play_out(self, moves: Iterable[int] = ()) -> None:
        """With these moves first, and then the bots' own."""
        for option in moves:
            self.take(option)
        while self.status == r.AT_CHOICE:
            self.take()
