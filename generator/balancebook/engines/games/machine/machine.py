"""A program loaded into arrays, ready to run."""

from dataclasses import dataclass, replace

import numpy as np

from balancebook.core.errors import Problem
from balancebook.engines.arrays import Array
from balancebook.engines.games import limits
from balancebook.engines.games.machine import rows
from balancebook.engines.games.machine.control import CODE, MEMORY, RNG, UNREACHED, Instruction
from balancebook.engines.games.machine.interpreter import interpret
from balancebook.engines.games.machine.native import NativeCode
from balancebook.engines.games.machine.positions import BYTES_FOR_A_CELL
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import THE_NUMBER, Program
from balancebook.engines.jit import pages
from balancebook.engines.jit.callbacks import WHOLE, Signature, address_of

_LONG_WITH_NO_CHOICE = 10_000


class Image:
    """The code that every machine for one program shares, and the memory that each starts from."""

    def __init__(self, program: Program) -> None:
        self.program = program
        padded = np.pad(np.array(program.code, np.uint32), ((0, 0), (0, 2)))
        self.code: Array = padded.view(Instruction.dtype).ravel()
        self.native = NativeCode(program, self.code)
        self.memory = np.array(program.memory, np.int64)
        signature: Signature = CODE, MEMORY, RNG, RNG
        self.memory[r.INTERPRETER] = address_of(interpret, signature, "the game engine")
        if program.memory[program.memory[r.ROWS]]:
            signature = MEMORY, *[WHOLE] * 6
            self.memory[r.ROW_ENGINE] = address_of(
                rows.execute, signature, "ordered and marked piles"
            )
        self.first_bot_cell = len(self.memory) + limits.OPTIONS
        self.longest_position = BYTES_FOR_A_CELL * (2 * program.first_constant + 4)

    def machine(self, events: int = 0, bot_cells: int = 0) -> "Machine":
        """With room to log this many events."""
        log = self.first_bot_cell + bot_cells
        memory = pages.zeros(log + events * ev.EVENT_WIDTH, np.int64)
        memory[: len(self.memory)] = self.memory
        memory[r.LOG] = memory[r.LOG_AT] = log
        memory[r.LOG_END] = len(memory) if events else 0
        return Machine(self, memory)

    @property
    def reached(self) -> Array:
        """A mask of the instructions that any machine has run."""
        return self.code["tier"] != UNREACHED


@dataclass(frozen=True)
class Machine:
    image: Image
    memory: Array

    def take_events(self) -> Array:
        """A row for each event since the last call. If the log filled up, the latest are missing."""
        m = self.memory
        events = m[m[r.LOG] : min(m[r.LOG_AT], len(m))].reshape(-1, ev.EVENT_WIDTH).copy()
        m[r.LOG_AT] = m[r.LOG]
        return events

    def fault(self) -> list[Problem]:
        """What stopped it."""
        program = self.image.program
        fault, detail = self.memory[[r.FAULT, r.DETAIL]].tolist()
        if fault == r.UNKNOWN_INSTRUCTION:
            raise NotImplementedError(f"the interpreter has no instruction {detail}")
        assert fault > 0, "`best` has come to a position that the solver did not list"
        at = program.locations[self.memory[r.PC]]
        # A costly loop that never ends runs out of work before it runs out of statements.
        if fault == r.TOO_LONG and (idle := int(self.memory[r.STATEMENTS])) > _LONG_WITH_NO_CHOICE:
            hint = program.faults[r.ENDLESS][0].hint
            return [at.problem(f"{idle:,} statements have run with no choice", hint)]
        spelled = program.labels[program.kinds[detail]] if fault == r.NOT_THERE else f"{detail:,}"
        if fault == r.PILE_IS_FULL:
            name = next(it.name for it in program.piles if it.address == detail)
            spelled = f"`{name}` holds at most {self.memory[self.memory[detail + layout.ROW] + layout.ROW_CAPACITY]:,}"
        problems = [
            replace(it, message=it.message.replace(THE_NUMBER, spelled))
            for it in program.faults[fault]
        ]
        return [it if it.file else at.problem(it.message, it.hint) for it in problems]
