"""How memory is arranged.

It holds, in order: the registers, the ending, the declared names, the scratch cells, the stack, the
constants, the options on offer, the bots' own cells, and the log.
"""

# The ending is a row of these, then a group of cells for each seat, then the asks.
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
TEAM, CAPTAIN, KEYS = range(3)

# A region of *runs* is a pool of some capacity: how many runs, its size, the counts, and then the items.
# Cells past the last run mean nothing. A list of live regions gives runs as minus their capacity.
RUN_COUNT, SIZE, COUNTS = range(3)

# A *pile* is its size, and then a count for each kind. Two cells come before it:
SEERS = -1  # a bit for each seat that sees it
TALLY_TABLE = -2  # the address of what each kind adds to its tallies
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

# Stored numbers lie strictly between these two.
PASS = -(2**53)
NO_OPTION = 2**53
# A group is offered as its place in the order of groups, times this, plus its size.
GROUP_STEP = 2**31


def blocks(kinds: int) -> int:
    return -(-kinds // BLOCK)


def summary(kinds: int) -> int:
    """How far on from the pile it is."""
    return 1 + kinds + 2 * blocks(kinds)


def first_tally(kinds: int) -> int:
    return summary(kinds) + 1
