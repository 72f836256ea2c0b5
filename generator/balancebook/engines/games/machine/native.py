"""Compile a program to machine code, once it has done enough work to repay that."""

import threading
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from balancebook.engines.arrays import Array
from balancebook.engines.games.machine import bulk
from balancebook.engines.games.machine.control import CODE, MEMORY, UNREACHED
from balancebook.engines.games.machine.translation import FUNCTION, translate
from balancebook.engines.games.program.program import Program
from balancebook.engines.jit.callbacks import address_of

# Interpreting this many operations takes about as long as compiling one instruction.
_OPERATIONS_FOR_AN_INSTRUCTION = 120_000
_OPERATIONS_TO_BEGIN = 10_000_000
_MOST_INSTRUCTIONS = 20_000
# It compiles again only after this many times the work, and if play has reached this much more.
_PATIENCE = 8
_GROWTH = 1.05


def _loaded(text: str) -> Any:
    """The machine code lasts as long as the engine that is returned."""
    machine = llvm.Target.from_default_triple().create_target_machine(opt=1, jit=True)
    module = llvm.parse_assembly(text)
    module.verify()
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine


class NativeCode:
    """For one array of instructions, which any number of threads may be running."""

    def __init__(self, program: Program, code: Array) -> None:
        self._program = program
        self._code = code
        self._engines: list[Any] = []  # a thread may still be inside an earlier one
        self._lock = threading.Lock()
        self._work = 0
        self._next_look = _OPERATIONS_TO_BEGIN
        self._translated = 0

    def count(self, operations: int) -> None:
        """Say that this much work was done, or is about to be."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            self._work += operations
            if self._work >= self._next_look:
                self._consider()
        finally:
            self._lock.release()

    def _consider(self) -> None:
        reached = np.count_nonzero(self._code["tier"])
        self._next_look = int(reached) * _OPERATIONS_FOR_AN_INSTRUCTION
        if self._work >= self._next_look:
            self._next_look = _PATIENCE * self._work
            if _GROWTH * self._translated < reached <= _MOST_INSTRUCTIONS:
                self.compile()

    def compile(self) -> None:
        """The instructions that have run so far."""
        reached = set(np.flatnonzero(self._code["tier"] != UNREACHED).tolist())
        helper = address_of(bulk.execute_at, (CODE, MEMORY))
        text, entries = translate(self._program, reached, self._code.ctypes.data, helper)
        with global_compiler_lock:
            self._engines.append(_loaded(text))
        self._code["tier"][entries] = self._engines[-1].get_function_address(FUNCTION)
        self._translated = len(reached)
