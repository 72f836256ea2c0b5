"""A program loaded into arrays, ready to run."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from balancebook.core.errors import Problem
from balancebook.engines.arrays import Array
from balancebook.engines.games import limits
from balancebook.engines.games.bots import recall
from balancebook.engines.games.machine.interpreter import Instruction
from balancebook.engines.games.machine.positions import BYTES_FOR_A_CELL
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program.program import THE_NUMBER, Program

_LONG_WITH_NO_CHOICE = 10_000


class Image:
    """The arrays that every machine for one program starts from."""

    def __init__(self, program: Program) -> None:
        self.program = program
        rows = np.pad(np.array(program.code, np.uint32), ((0, 0), (0, 2)))
        self.code: Array = rows.view(Instruction.dtype)[:, 0]
        self.memory = np.array(program.memory, np.int64)
        # The bots' own cells lie between the options and the log.
        self.extra = len(self.memory) + limits.OPTIONS
        widest = max((site.group[1] for site in program.sites.values() if site.group), default=0)
        self._size = self.extra + program.seats * recall.width(program) + i.COUNTS + widest
        self.longest_position = BYTES_FOR_A_CELL * (len(program.memory) + 4)

    def machine(self, events: int = 0) -> "Machine":
        """With room to log this many events."""
        memory = np.empty(self._size + events * i.EVENT_WIDTH, np.int64)
        memory[: len(self.memory)] = self.memory
        memory[i.LOG] = memory[i.LOG_AT] = self._size
        memory[i.LOG_END] = len(memory) if events else 0
        return Machine(self.program, self.code.copy(), memory)


@dataclass(frozen=True)
class Machine:
    program: Program
    code: Array
    memory: Array

    def take_events(self) -> Array:
        """A row for each event since the last call. If the log filled up, the latest are missing."""
        m = self.memory
        events = m[m[i.LOG] : min(m[i.LOG_AT], len(m))].reshape(-1, i.EVENT_WIDTH).copy()
        m[i.LOG_AT] = m[i.LOG]
        return events

    @property
    def reached(self) -> Any:
        """A mask of the instructions that have run."""
        return self.code["reached"] > 0

    def fault(self) -> list[Problem]:
        """What stopped it."""
        program = self.program
        (fault, detail) = self.memory[[i.FAULT, i.DETAIL]].tolist()
        at = program.locations[self.memory[i.PC]]
        # A costly loop that never ends runs out of work before it runs out of statements.
        if fault == i.TOO_LONG and (idle := int(self.memory[i.STATEMENTS])) > _LONG_WITH_NO_CHOICE:
            hint = program.faults[i.ENDLESS][0].hint
            return [at.problem(f"{idle:,} statements have run with no choice", hint)]
        spelled = program.labels[program.kinds[detail]] if fault == i.NOT_THERE else f"{detail:,}"
        problems = [
            replace(it, message=it.message.replace(THE_NUMBER, spelled))
            for it in program.faults[fault]
        ]
        return [it if it.file else at.problem(it.message, it.hint) for it in problems]
