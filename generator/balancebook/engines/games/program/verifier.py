"""Check a program against the table of instructions, since the interpreter trusts its operands."""

from collections.abc import Iterator

from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.disassembler import instruction_in_words
from balancebook.engines.games.program.program import Program

_WRITABLE_REGISTERS = (r.VERDICT,)
# These write at an offset, which may lie far beyond their first operand.
_FROM_A_BASE = (i.PUT, i.SET)


class InvalidProgram(Exception):
    """A mistake of the compiler's, and never of the designer's."""


def _is_a_live_list(program: Program, address: int) -> bool:
    if not program.first_constant <= address < len(program.memory):
        return False
    cells = program.memory[address + 1 : address + 1 + 2 * program.memory[address]]
    return len(cells) == 2 * program.memory[address] and all(
        program.declared[0]
        <= start
        <= program.memory[r.STACK] - max(size, layout.COUNTS - 2 * size if size < 0 else 0)
        for start, size in zip(cells[::2], cells[1::2], strict=True)
    )


def _operand_mistake(program: Program, pc: int, role: i.OperandRole, address: int) -> str:
    op = program.code[pc][0]
    match role:
        case i.OperandRole.READ | i.OperandRole.REGION:
            return "" if 0 <= address <= len(program.memory) else "reads outside memory"
        case i.OperandRole.WRITE | i.OperandRole.UPDATE:
            is_allowed = address >= r.ENDING or address in _WRITABLE_REGISTERS or op in _FROM_A_BASE
            is_before_the_stack = address < program.memory[r.STACK]
            return "" if is_allowed and is_before_the_stack else "writes where it may not"
        case i.OperandRole.JUMP | i.OperandRole.MENTION:
            return "" if 0 <= address < len(program.code) else "names no instruction"
        case i.OperandRole.JUMPS:
            count = program.memory[address]
            jumps = [it for it in program.code[pc + 1 : pc + 1 + count] if it[0] == i.JUMP]
            return "" if len(jumps) == count else "is not followed by its jumps"
        case i.OperandRole.LIVE:
            return "" if _is_a_live_list(program, address) else "has no list of live regions"
        case i.OperandRole.UNUSED:
            return ""
    raise NotImplementedError(role)


def _mistakes(program: Program, pc: int) -> Iterator[str]:
    op, *operands = program.code[pc]
    kind = i.TABLE[op]
    for role, address in zip(kind.roles, operands, strict=False):
        yield _operand_mistake(program, pc, role, address)
    if any(operands[len(kind.roles) :]):
        yield "has too many operands"
    if kind.falls_through and pc + 1 == len(program.code):
        yield "runs off the end"
    if op == i.CHOOSE and (pc not in program.sites or program.code[operands[3]][0] != i.BEGIN):
        yield "has no site or no BEGIN"


def verify(program: Program) -> None:
    """Raises InvalidProgram."""
    for pc, (op, *_) in enumerate(program.code):
        if not 0 <= op < len(i.TABLE):
            raise InvalidProgram(f"instruction {pc} has the unknown opcode {op}")
        if mistake := next(filter(None, _mistakes(program, pc)), ""):
            raise InvalidProgram(f"instruction {pc} {mistake}: {instruction_in_words(program, pc)}")
