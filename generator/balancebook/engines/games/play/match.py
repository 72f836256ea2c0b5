"""Play one game, a choice at a time."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from balancebook.core.errors import DesignError
from balancebook.engines.arrays import Array
from balancebook.engines.games.machine.runs import next_group
from balancebook.engines.games.play.driver import STATUS
from balancebook.engines.games.play.narration import Narrator, option_in_words, pieces_in_words
from balancebook.engines.games.play.player import Player, Seating
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program.program import Site

_EVENTS_BETWEEN_CHOICES = 5_000
_MOVES_BEFORE_A_FAULT = 12


class Match:
    """It starts at the first choice. A scripted match also stops at each roll or draw, to be told the outcome."""

    def __init__(self, seating: Seating, seed: int = 0, is_scripted: bool = False) -> None:
        self.program = seating.image.program
        self._seed = np.array([seed], np.uint64)
        self._player = Player(seating, _EVENTS_BETWEEN_CHOICES)
        self.memory = self._player.machine.memory
        self._code = self._player.machine.code
        self._player.table.is_stepping = True
        self._player.table.is_scripted = is_scripted
        self.events: list[list[int]] = []
        self._go_on()

    def _go_on(self) -> None:
        (self.ending,) = self._player.play(self._seed)
        self.status = int(self.ending[STATUS])
        self._player.table.is_resuming = True
        if self.status == i.AT_CHANCE:
            return  # the bots have yet to take in the events
        is_cut = self.memory[i.LOG_AT] > self.memory[i.LOG_END]
        self.events += self._player.machine.take_events().tolist()
        if is_cut:
            self.events.append([i.LOST, i.EVERYONE, 0, 0, 0, 0])

    def take(self, option: int = -1) -> None:
        """Take an option by its place among those that can happen. By default the seat's bot chooses."""
        if self.status == i.AT_CHANCE:
            self.memory[i.ANSWER] = self._outcomes()[option]
        else:
            self._player.table.has_answer = True
            self._player.table.answer = option
        self._go_on()

    def _outcomes(self) -> Array:
        it = self._code[self.memory[i.PC]]
        m = self.memory
        if it["op"] == i.ROLL:
            return np.arange(m[it["d"]])
        return np.flatnonzero(m[it["b"] + m[it["c"]] + 1 :][: m[it["d"]]])

    @property
    def site(self) -> Site:
        return self.program.sites[int(self.memory[i.PC])]

    @property
    def seat(self) -> int:
        return int(self.memory[self._code[self.memory[i.PC]]["b"]])

    def options(self) -> list[str]:
        m = self.memory
        values = m[m[i.OPTIONS] :][: m[i.OPTION_COUNT]].tolist()
        if self.site.group:
            return self._groups(values, *self.site.group)
        return [option_in_words(self.program, self.site, it) for it in values]

    def _groups(self, values: list[int], address: int, capacity: int, least: int) -> list[str]:
        """Go through the groups in the interpreter's order, on a copy of the pool."""
        width = i.COUNTS + 2 * capacity
        cells = self.memory[address : address + width].tolist() + [0] * width
        cells[width + i.SIZE] = int(self.memory[least]) - 1
        site = self.site
        codes = cells[i.COUNTS + capacity :][: cells[i.RUN_COUNT]]
        names = [self.program.labels[site.labels[it]] if site.labels else str(it) for it in codes]
        found = []
        place = -1
        for value in values:
            while place < value // i.GROUP_STEP:
                next_group.py_func(cells, width, 0, i.NO_OPTION)  # type: ignore[attr-defined]
                place += 1
            members = Counter(dict(zip(names, cells[width + i.COUNTS :], strict=False)))
            found.append("Pass" if value == i.PASS else pieces_in_words(+members))
        return found

    def fault(self, how_to_see_more: str = "") -> DesignError:
        """What stopped it, with the last moves."""
        lost = next((n for n, it in enumerate(self.events) if it[0] == i.LOST), 0)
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
        return DesignError(replace(it, story=story) for it in self._player.machine.fault())

    def play_out(self, moves: Iterable[int] = ()) -> None:
        """With these moves first, and then the bots' own."""
        for option in moves:
            self.take(option)
        while self.status == i.AT_CHOICE:
            self.take()
