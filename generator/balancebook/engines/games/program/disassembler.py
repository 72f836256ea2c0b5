"""Print a program, with each line of the rules above its instructions.

A constant is shown as its value, a declared name by its name, and any other cell as `m[ADDRESS]`.
"""

from collections.abc import Iterator

from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import Program

_REGISTERS = {getattr(r, name): name for name in r.NAMES}
_MOST_SHOWN = 6
_FROM_A_BASE = (i.LOAD, i.PUT, i.SET, i.DRAW)


def _cell(program: Program, address: int) -> str:
    if program.first_constant <= address < len(program.memory):
        return str(program.memory[address])
    for it in (*program.numbers, *program.piles):
        if it.address == address:
            return f"seat({it.seat}).{it.name}" if it.seat else it.name
    return _REGISTERS.get(address, f"m[{address}]")


def _live(program: Program, address: int) -> str:
    cells = program.memory[address + 1 :][: 2 * program.memory[address]]
    regions = (
        f"{_cell(program, start)}" + (f" runs of {-size}" if size < 0 else f" ×{size}")
        for start, size in zip(cells[::2], cells[1::2], strict=False)
    )
    return f"live({', '.join(regions)})"


def _operand(program: Program, role: i.OperandRole, address: int) -> str:
    if role in (i.OperandRole.JUMP, i.OperandRole.MENTION):
        return f"@{address}"
    is_constant = program.first_constant <= address < len(program.memory)
    if role == i.OperandRole.LIVE and is_constant:
        return _live(program, address)
    if role == i.OperandRole.REGION and is_constant:
        return f"[{' '.join(map(str, program.memory[address:][:_MOST_SHOWN]))} …]"
    return _cell(program, address)


def instruction_in_words(program: Program, pc: int) -> str:
    op, *operands = program.code[pc]
    shown = []
    for place, (role, address) in enumerate(zip(i.TABLE[op].roles, operands, strict=False)):
        is_a_base = op in _FROM_A_BASE and role in (i.OperandRole.REGION, i.OperandRole.UPDATE)
        if (
            is_a_base
            and address < program.first_constant
            and _cell(program, operands[place + 1]) != "0"
        ):
            shown.append(f"m[{address}…]")  # the name that starts there may not be the one meant
        elif role != i.OperandRole.UNUSED:
            shown.append(_operand(program, role, address))
    return f"{i.TABLE[op].name} {', '.join(shown)}".rstrip()


def _lines(program: Program) -> Iterator[str]:
    for pc, at in enumerate(program.locations):
        if at.text and (not pc or at is not program.locations[pc - 1]):
            yield f"; {at.text.splitlines()[0]}"
        yield f"{pc:>6}  {instruction_in_words(program, pc)}"


def disassemble(program: Program) -> str:
    return "\n".join(_lines(program))
