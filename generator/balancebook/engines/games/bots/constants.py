"""The numbers that the learner shares with its twin in JavaScript. Reading them compiles nothing."""

# The first inputs. Those up to CHOICE are codes, which have no order, and so are those of the stack.
SEAT, STOP, NEXT_SEAT, CHOICE, NEXT_OPTIONS, PASSES, FIRST_STACKED = range(7)
STACK_CELLS = 64
STACK_CODES = 2**16
MEASURES = FIRST_STACKED + STACK_CELLS
# A slot's term reads one of its marks, or one of these.
PLACE_IN_PILE, IN_THE_TOP_BATCH = -1, -2
# A choice that was seen is of a label, or one of these.
A_NUMBER, A_PASS = -1, -2

# What the network predicts: the seat's share of the win, its lead or its score, and something that tells
# sooner how things are going. With rivals that is its score, and with none how much longer the game lasts.
WIN, AMOUNT, PROGRESS = range(3)
HEADS = 3
# Its first rows.
NO_ROW, BIAS, HEAD_BIASES, FIRST_HEAD = range(4)
FIXED_ROWS = FIRST_HEAD + HEADS
LEAK = 0.15
# In play, weights are whole numbers of these parts of 1. Their sums are then exact, in any order.
GRAINS = 2**10
# A row's key is its input's number, and then so many bits for its level.
LEVEL_BITS = 22
ZERO = 2 ** (LEVEL_BITS - 1)
EXACT = 128  # below this each number has a level, and above it each doubling has half as many
COARSE = 960  # the level of about a million, above which so many levels become one
COARSENING = 8

MOST_OPTIONS = 512  # that it weighs at one choice
MOST_AFTERSTATES = 1_024  # after which it looks through no more choices
DEEPEST_CHOICE = 4  # that it looks through, counting the first
MOST_FORCED = 20  # choices and draws with one outcome, that a look-ahead goes through
RESTLESS = 0.2  # the chance of a move at random, once its patience has run out
FAMILIAR = 50  # visits, at which the average strategy counts as much as the ratings
OPTION_SALT = 0x9E3779B1
CHOICE_SALT = 0x85EBCA6B
