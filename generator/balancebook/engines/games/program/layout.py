"""How memory is arranged.

It holds, in order: the registers, the ending, the declared names, the scratch cells, the stack, the
constants, the options on offer, the bots' own cells, and the log.
"""

# The ending is a row of these, then a group of cells for each seat, then the asks, then each seat's role.
# A fraction takes two cells: its top and its bottom.
WINNERS = 0
SIDES = 1
MARGIN = 2
SEAT_CELLS = 4
# Within each seat's group.
PLACE = 0
WON = 1
SCORE = 2
LEAD = 4
SEAT_WIDTH = 6
# Within each seat's standing.
TEAM, CAPTAIN, WENT_OUT, KEYS = range(4)

# A region of *runs* is a pool of some capacity: how many runs, its size, the counts, and then the items.
# Cells past the last run mean nothing. A list of live regions gives runs as minus their capacity.
RUN_COUNT, SIZE, COUNTS = range(3)

# A *pile* is its size, and then a count for each kind. Three cells come before it:
SEERS = -1  # a bit for each seat that sees it
TALLY_TABLE = -2  # the address of what each kind adds to its tallies
ROW = -3  # the address of its row, or 0
# After the counts comes its *index*, which follows from them and so is no part of a position:
# - for each *block* of kinds, a *mask* with a bit for each kind that is present;
# - for each block, how many pieces it has;
# - a *summary*, with a bit for each block that has any. Its last bit stands for all the rest, and
#   is always set if there are so many.
# Then come its *tallies*, which are running sums. Their table has how many there are, then where each
# kind's pairs begin and the last one's end, and then the pairs: how far on a tally is, and an amount.
BLOCK_BITS = 6
BLOCK = 1 << BLOCK_BITS
LAST_BIT = 63
# Within these, a tally cannot pass the limit on numbers.
HEAVIEST_IN_A_TALLY = 2**20
LARGEST_TALLIED_PILE = 2**32

# A pile with an order, marks or active pieces also has a *row*: these cells, and then a *slot* for each
# piece from the bottom up. With no order, they are kept sorted, with the least on top.
ROW_SIZE, ROW_CAPACITY, ROW_WIDTH, ROW_IS_ORDERED, ROW_OWNER, FIRST_SLOT = range(6)
# Pieces that are shuffled together are a *batch*. Its slots that nothing has looked at are *unsettled*,
# and are its *packet*. They hold its other pieces in sorted order, standing for any order at all.
(
    KIND,
    SERIAL,  # by which a name knows this very piece
    ITS_PILE,
    BATCH,
    IS_UNSETTLED,
    KNOWN_BY,  # a bit for each seat that knows which piece is in this place
    BATCH_KNOWN_BY,  # and for each that knows which pieces are left of its batch
    FIRST_MARK,
) = range(8)
# How LIFT takes a piece.
BY_NAME, BY_PLACE, WITH_ITS_BATCH = range(3)

# Stored numbers lie strictly between these two.
PASS = -(2**53)
NO_OPTION = 2**53
# A group is offered as its place in the order of groups, times this, plus its size.
GROUP_STEP = 2**31
# A name holds a piece that has a slot as its serial, plus twice its index in the name's sort. That is
# *tagged*. Serials go by steps from here, so a position can tell them from numbers, and floats hold them.
UNTAGGED = 2**53
TAG_STEP = 2**17
# What an instruction gives in place of its work, when it meets a fault.
FAILED = -1


def index_in(code: int) -> int:
    """Of a piece in its sort, where it may be tagged, or be one of several options that are alike."""
    return code % TAG_STEP // 2 if code > NO_OPTION else code % GROUP_STEP


def blocks(kinds: int) -> int:
    return -(-kinds // BLOCK)


def summary(kinds: int) -> int:
    """How far on from the pile it is."""
    return 1 + kinds + 2 * blocks(kinds)


def first_tally(kinds: int) -> int:
    return summary(kinds) + 1
