"""The table of instructions. The linker, the verifier, the disassembler and the browser all read it.

An instruction has up to five operands, a to e. Each is an address in memory, or the number of an
instruction. A constant is a cell like any other. In the comments, `A` is the address and `a` what it holds.
"""

from dataclasses import dataclass
from enum import Enum, auto

OPERANDS = 5


class OperandRole(Enum):
    """What an instruction does with an operand."""

    READ = auto()  # reads the cell
    WRITE = auto()  # sets the cell, or the whole of the region that starts there
    UPDATE = auto()  # reads the cell or the region, and changes part of it
    REGION = auto()  # reads the region or the constants that start there
    JUMP = auto()  # may go on at that instruction
    MENTION = auto()  # names an instruction, but comes back or never goes there
    JUMPS = auto()  # reads how many jumps follow this instruction, of which it takes one
    LIVE = auto()  # lists the regions that are still to be read, for when play stops here
    UNUSED = auto()


@dataclass(frozen=True)
class InstructionType:
    name: str
    roles: tuple[OperandRole, ...]
    falls_through: bool  # play may go on past it, and past its jumps
    is_pure: bool  # it does nothing but set its first operand, or meet a fault


TABLE: list[InstructionType] = []


def _define(
    name: str, *roles: OperandRole, falls_through: bool = True, is_pure: bool = False
) -> int:
    TABLE.append(InstructionType(name, roles, falls_through, is_pure))
    return len(TABLE) - 1


def _calculation(name: str) -> int:
    return _define(name, OperandRole.WRITE, OperandRole.READ, OperandRole.READ, is_pure=True)


_R = OperandRole.READ
_W = OperandRole.WRITE
_U = OperandRole.UPDATE
_REGION = OperandRole.REGION
_TO = OperandRole.JUMP
_NO = OperandRole.UNUSED

MOVE = _define("MOVE", _W, _R, is_pure=True)  # a = b
ADD = _calculation("ADD")  # a = b + c, and likewise down to UNEQUAL
SUBTRACT = _calculation("SUBTRACT")
MULTIPLY = _calculation("MULTIPLY")
DIVIDE = _calculation("DIVIDE")  # rounded down; the compiler checks that c is not 0
REMAINDER = _calculation("REMAINDER")
MIN = _calculation("MIN")
MAX = _calculation("MAX")
GCD = _calculation("GCD")
POWER = _calculation("POWER")
LESS = _calculation("LESS")
AT_MOST = _calculation("AT_MOST")
EQUAL = _calculation("EQUAL")
UNEQUAL = _calculation("UNEQUAL")
ROOT = _define("ROOT", _W, _R, is_pure=True)  # a = the square root of b, rounded down

# Jumps and faults
JUMP = _define("JUMP", _TO, falls_through=False)
JUMP_IF_LESS = _define("JUMP_IF_LESS", _TO, _R, _R)  # if b < c, and likewise for the next three
JUMP_IF_AT_MOST = _define("JUMP_IF_AT_MOST", _TO, _R, _R)
JUMP_IF_EQUAL = _define("JUMP_IF_EQUAL", _TO, _R, _R)
JUMP_IF_UNEQUAL = _define("JUMP_IF_UNEQUAL", _TO, _R, _R)
BRANCH = _define("BRANCH", _R, OperandRole.JUMPS, falls_through=False)  # take jump number a
LOOP = _define("LOOP", _TO, _R, falls_through=False)  # count b statements, and jump
# a += 1; jump to C once it reaches b, and until then to D
COUNT_UP = _define("COUNT_UP", _U, _R, _TO, _TO, falls_through=False)
CHECK = _define("CHECK", _R, _R, _R, _R)  # fault d unless b <= a <= c
FAIL = _define("FAIL", _R, _R)  # fault a, about the number b, unless a is 0

# Regions
LOAD = _define("LOAD", _W, _REGION, _R, is_pure=True)  # a = B[c]
PUT = _define("PUT", _U, _R, _R)  # A[b] = c
SET = _define("SET", _U, _R, _R)  # the same for a declared number, which is logged
COPY = _define("COPY", _U, _R, _REGION, _R, _R)  # e cells from C[d] to A[b]
CLEAR = _define("CLEAR", _W, _R)  # b cells from A
FIND = _define("FIND", _W, _REGION, _R, _R)  # a = where d is among the c cells from B, or else c

# Runs
EMPTY = _define("EMPTY", _W)  # the runs A
APPEND = _define("APPEND", _U, _R, _R, _R)  # to the runs A of capacity b: d copies of item c
INSERT = _define("INSERT", _U, _R, _R, _R)  # the same, keeping the items different and ascending
COPY_RUNS = _define("COPY_RUNS", _U, _R, _REGION, _R, _R)  # from C[d] to A[b], of capacity e
# A = the next group of the runs B, up to size c, or else jump to D
NEXT_GROUP = _define("NEXT_GROUP", _U, _REGION, _R, _TO)

# Piles. An operand holds a pile's address, and 0 is the box.
# a = the next kind that pile b has, d = how many, and jump to E; or else to C
NEXT_KIND = _define("NEXT_KIND", _U, _R, _TO, _W, _TO, falls_through=False)
# a = the sum of C[kind] over the pieces of pile b, which it keeps d cells on, unless d is 0
SUM = _define("SUM", _W, _R, _REGION, _R, is_pure=True)
# d pieces of kind c from pile a to pile b, which the seats e see too
TRANSFER = _define("TRANSFER", _R, _R, _R, _R, _R)
TRANSFER_ALL = _define("TRANSFER_ALL", _R, _R)  # every piece from pile a to pile b
SWAP = _define("SWAP", _R, _R)  # what piles a and b hold, with nothing logged

# Rows. An operand holds a slot's address, or a piece that may be tagged.
TAG = _define("TAG", _W, _R, _R, is_pure=True)  # a = the index b, with the serial of piece c
UNTAG = _define("UNTAG", _W, _R, is_pure=True)  # a = the index of piece b
FIND_SLOT = _define("FIND_SLOT", _W, _R, _REGION, is_pure=True)  # of piece b in the piles C, or 0
# a = the slot in pile b of piece d, or else of the topmost of kind c, or 0; minus one to settle first
LOCATE = _define("LOCATE", _W, _R, _R, _R, is_pure=True)
FIRST_ALIKE = _define("FIRST_ALIKE", _W, _R, is_pure=True)  # a = the topmost slot that is like b
# A = slot b, which leaves for pile c. The seats d know what is asked for, and e says how.
LIFT = _define("LIFT", _W, _R, _R, _R, _R)
DROP = _define("DROP", _U, _R, _R)  # the slot A joins pile b, with c pieces below it
SET_MARK = _define("SET_MARK", _R, _R, _R)  # cell b of slot a = c
SHUFFLE = _define("SHUFFLE", _R, _R, _R)  # c pieces of pile a, which have b below them
LIST_PACKET = _define("LIST_PACKET", _U, _R, _R)  # the runs A of capacity b = slots for slot c
SETTLE = _define("SETTLE", _R, _R, _R)  # slot a takes the piece of slot b, and the seats c will see
SHOW_SLOT = _define("SHOW_SLOT", _R, _R)  # slot a, for the seats b
SWAP_ROWS = _define("SWAP_ROWS", _R, _R)  # of piles a and b
SORT_RUNS = _define(
    "SORT_RUNS", _U, _R
)  # the pieces in the runs A of capacity b, by index and marks

# Chance
ROLL = _define("ROLL", _W, _NO, _NO, _R, OperandRole.LIVE)  # a = a random number from 0 to d - 1
# a = a random one of the d weights that follow their total, B[c]
SAMPLE = _define("SAMPLE", _W, _REGION, _R, _R, OperandRole.LIVE)
DRAW = _define("DRAW", _W, _REGION, _R, _R, OperandRole.LIVE)  # the same, where B[c] is a pile
# For the solver alone: A = the readings of a roll whose inputs are B, or else jump to D to roll each die
COUNTED_ROLL = _define("COUNTED_ROLL", _W, _REGION, _NO, _TO, OperandRole.LIVE)

# The log
SHOW = _define("SHOW", _R, _R)  # what pile a holds, for the seats b
# event a for the seats b: seat c and value d, or the label E[d]
NOTE = _define("NOTE", _R, _R, _R, _R, _REGION)
# the runs A of capacity c for the seats b, with labels from D
NOTE_RUNS = _define("NOTE_RUNS", _REGION, _R, _R, _REGION)
TURN = _define("TURN", _R)  # seat a begins a turn

# A look-ahead stops at a TURN, at another seat's BEGIN, and here unless its seat sees pile a.
GUARD = _define("GUARD", _R)

# Choices
# to list the options of seat c, with option a if b is 1
BEGIN = _define("BEGIN", _R, _R, _R, _NO, OperandRole.LIVE)
OFFER = _define("OFFER", _R, _R)  # option a, unless b says to skip it if it is already listed
# Seat b chooses a. c is 1 after an unseen choice, and D is the BEGIN. Each strategy has a jump.
CHOOSE = _define("CHOOSE", _W, _R, _R, OperandRole.MENTION, OperandRole.JUMPS)
# a = where option b is among those on offer, or else how many there are
FIND_OPTION = _define("FIND_OPTION", _W, _R)
# A strategy takes option number a, or -1 to leave it to chance.
DECIDE = _define("DECIDE", _R, falls_through=False)

# Calls
PUSH = _define("PUSH", _REGION, _R)  # b cells from A
POP = _define("POP", _W, _R)
PUSH_RUNS = _define("PUSH_RUNS", _REGION, _R)  # the runs A, of capacity b
POP_RUNS = _define("POP_RUNS", _W, _R)
CALL = _define(
    "CALL", OperandRole.MENTION, _R
)  # push where to return to, count b statements, and jump
RETURN = _define("RETURN", _R, falls_through=False)  # to a

# The ending
RANK = _define("RANK")  # place the seats by their scores
HALT = _define("HALT", falls_through=False)
