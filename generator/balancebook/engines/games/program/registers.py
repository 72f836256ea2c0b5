"""The first cells of memory, and the numbers that they may hold."""

(
    NOWHERE,  # as a pile, the box; as a table, none
    PC,
    OPTION_COUNT,
    ANSWER,  # the outcome that a roll or a draw must have, or -1
    LENGTH,  # in turns
    STATEMENTS,  # since the last choice
    WORK,
    BOTS_WORK,
    FAULT,
    DETAIL,  # the number that a fault is about, or a strategy's decision
    STOPS_AT_CHANCE,
    COUNTS_ROLLS,  # take the short cuts that only the solver can
    STOPS_AT_LENGTH,  # score the game as it stands after this many turns, unless it is -1
    LOG_AT,
    LOG_END,  # 0 when nothing is logged
    VERDICT,  # the seat that won outright, BY_SCORE or ALL_LOSE
    DEPTH,
    STACK_TOP,
    AUTOPLAYS,  # how many more choices to make at random, without stopping
    LAST_NUMBER,  # that a serial or a batch was given
    LOOKER,  # the seat that is looking ahead, or 0 in real play
    # These stay as they were set before play.
    INTERPRETER,  # its address
    ROW_ENGINE,  # the address of `rows.execute`
    SEATS,
    KINDS,
    LEVELS,  # the score and its tie-breakers
    STRATEGIES,
    SCORING,  # the first instruction of the ending
    STANDINGS,  # where each seat's team, best team-mate and scores are put for RANK
    PILES,  # where the piles are listed: how many, and then their addresses
    ROWS,  # likewise for those that have rows
    STACK,
    OPTIONS,
    LOG,
    ENDING,  # the first cell of the ending
) = range(35)
NAMES = tuple(name for name in list(globals()) if name.isupper())

BY_SCORE = 0
ALL_LOSE = -1

# Why the interpreter stopped.
AT_CHOICE, AT_CHANCE, DECIDED, OVER, FAULTED, CAPPED, AT_THE_HORIZON = range(7)

# Faults that any program can meet. A program numbers its own after these.
(
    TOO_LARGE,
    ENDLESS,
    TOO_LONG,
    TOO_DEEP,
    TOO_MANY_OPTIONS,
    TOO_MANY_RUNS,
    NOT_THERE,
    PILE_IS_FULL,
) = range(1, 9)
# Mistakes of ours, and not the designer's.
UNKNOWN_INSTRUCTION = -1
UNLISTED_POSITION = -2
