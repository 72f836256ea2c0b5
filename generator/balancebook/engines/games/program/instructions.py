"""The instruction set and the layout of memory. The compiler and the interpreter share only this.

Memory holds, in order: the registers, the ending, the declared names, the scratch cells, the stack,
the constants, the options on offer, and the log. An instruction has up to five operands, a to e. Each
is an address, or for a jump the number of an instruction. Below, `A` is the address and `a` what it holds.

A *pile* is its size and then a count for each kind. The cell before it has a bit for each seat that
sees it. A block of *runs* is a pool of any capacity: how many runs, its size, the counts, and the items.
"""

(
    MOVE,  # a = b
    ADD,  # a = b + c, and likewise down to UNEQUAL
    SUBTRACT,
    MULTIPLY,
    DIVIDE,  # rounded down; the compiler checks that c is not 0
    REMAINDER,
    MIN,
    MAX,
    GCD,
    POWER,
    ROOT,  # a = the square root of b, rounded down
    LESS,
    AT_MOST,
    EQUAL,
    UNEQUAL,
    JUMP,  # to A
    JUMP_IF_LESS,  # to A if b < c, and likewise for the next three
    JUMP_IF_AT_MOST,
    JUMP_IF_EQUAL,
    JUMP_IF_UNEQUAL,
    BRANCH,  # take the jump that is a + 1 instructions on, of the b that follow
    LOOP,  # count b statements, and jump to A
    COUNT_UP,  # a += 1; jump to C once it reaches b, and until then to E
    NEXT_KIND,  # a = the next kind that pile b has, d = how many, and jump to E; or else to C
    LOAD,  # a = B[c]
    PUT,  # A[b] = c
    SET,  # the same for a declared number, which is logged
    COPY,  # e cells from C[d] to A[b]
    CLEAR,  # b cells from A
    FIND,  # a = where d is among the c cells from B, or else c
    CHECK,  # fault d unless b <= a <= c
    FAIL,  # fault a, unless it is 0
    APPEND,  # to the runs A of capacity b: d copies of item c
    INSERT,  # the same, keeping the items different and in ascending order
    NEXT_GROUP,  # A = the next group of the runs B of capacity c, up to size d, or jump to E
    ROLL,  # a = a random number from 0 to d - 1; E lists the live cells
    DRAW,  # a = a random one of the d counts after the total at B[c]; E lists the live cells
    TRANSFER,  # d pieces of kind c from pile a to pile b; pile 0 is the box
    TRANSFER_ALL,  # every piece from pile a to pile b
    SHOW,  # log what pile a holds, for the seats b
    NOTE,  # log event a for the seats b: seat c and value d, or the label E[d]
    NOTE_RUNS,  # log the runs A of capacity c for the seats b, with labels from E
    TURN,  # seat a begins a turn
    BEGIN,  # begin to list a choice's options, with option a if b is 1; E lists the live cells
    OFFER,  # option a, unless b says to skip it if it is already listed
    CHOOSE,  # seat b chooses a; c is 1 after an unseen choice; D is the BEGIN; a jump for each strategy follows
    FIND_OPTION,  # a = where option b is among those on offer, or else how many there are
    DECIDE,  # a strategy takes option number a, or -1 to leave it to chance
    PUSH,  # b cells from A
    POP,
    CALL,  # push where to return to, count b statements, and jump to A
    RETURN,  # to a
    RANK,  # place the seats by their scores
    HALT,
) = range(54)

(
    NOWHERE,  # as a pile, the box; as a table, none
    PC,
    OPTION_COUNT,
    ANSWER,  # a strategy's decision, or the outcome that a roll or a draw must have; otherwise -1
    LENGTH,  # in turns
    STATEMENTS,  # since the last choice
    WORK,
    FAULT,
    DETAIL,  # the number that a fault is about
    STOPS_AT_CHANCE,
    STOPS_AT_LENGTH,  # score the game as it stands after this many turns, unless it is -1
    LOG_AT,
    LOG_END,  # 0 when nothing is logged
    VERDICT,  # the seat that won outright, BY_SCORE or ALL_LOSE
    DEPTH,
    STACK_TOP,
    AUTOPLAYS,  # how many more choices to make at random, without stopping
    # These stay as the compiler set them.
    SEATS,
    KINDS,
    LEVELS,  # the score and its tie-breakers
    STRATEGIES,
    SCORING,  # the first instruction of the ending
    STANDINGS,  # where each seat's team, best team-mate and scores are put for RANK
    STACK,
    OPTIONS,
    LOG,
    ENDING,  # the first cell of the ending
) = range(27)

BY_SCORE = 0
ALL_LOSE = -1
# The ending is a row of these, then a group of cells for each seat, then the asks.
# A fraction takes two cells: its top and its bottom.
WINNERS = 0
SIDES = 1
MARGIN = 2
SEAT_CELLS = 4
PLACE = 0
WON = 1
SCORE = 2
LEAD = 4
SEAT_WIDTH = 6
# Within each seat's standing.
TEAM = 0
CAPTAIN = 1
KEYS = 2
# Within a block of runs.
RUN_COUNT = 0
SIZE = 1
COUNTS = 2

# Why the interpreter stopped.
AT_CHOICE, AT_CHANCE, DECIDED, OVER, FAULTED, CAPPED = range(6)

# Faults that any program can meet. A program numbers its own after these.
TOO_LARGE, ENDLESS, TOO_LONG, TOO_DEEP, TOO_MANY_OPTIONS, TOO_MANY_RUNS, NOT_THERE = range(1, 8)

# Stored numbers lie strictly between these two.
PASS = -(2**53)
NO_OPTION = 2**53
# A group is offered as its place in the order of groups, times this, plus its size.
GROUP_STEP = 2**31

# An event is its type, the seats that see it, and four numbers.
EVENT_WIDTH = 6
(
    BEGAN_TURN,  # seat
    CHOSE,  # seat, value (NO_OPTION for a group), whether that is a label, the choice's name
    ROLLED,  # 0, value, whether that is a label
    MEMBER,  # of a chosen group: copies, value, whether that is a label
    PASSED,  # the piles: 0, 1 for left or -1 for right, 0, their name
    CHANGED,  # address, new value, old value
    MOVED,  # from, to, kind, copies; the seats that do not see it still see the copies
    SHOWN,  # pile, 0, kind or -1 to begin with, copies
    OFFERED,  # the CHOOSE, option, whether it was taken, its place among the options
    SEEN,  # a position's hash
    LOST,  # the log was full
) = range(11)
NAME_STEP = 16  # in NOTE, the type of event plus this times a name
EVERYONE = 255
AS_ITS_PILE = 256  # for a roll that is seen only by the piece that it adds
