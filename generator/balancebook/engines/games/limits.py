"""How large a game may be. `docs/limits.md` lists these."""

PLAYERS = 8
LINES = 20_000
INDENTS = 30
NAMES = 200
STRATEGIES = 30
KINDS = 5_000
ADDED_NUMBERS = 100  # the highest that is worked out in play, and can always be added to a pile
LIST_ITEMS = 10_000
RUNS = 10_000  # different pieces in a pool that is worked out in play
USUAL_RUNS = 100  # where the rules do not show how many there may be
INSTRUCTIONS = 1_000_000
STEPS_IN_A_STATEMENT = 30_000  # parts of expressions, with their functions written out
CHECKED_STATEMENTS = 200_000  # with each pass of a loop that the checks make
CELLS = 2_000_000
NUMBER = 2**53
OPTIONS = 100_000
GROUPS = 1_000_000
STATEMENTS = 1_000_000  # with no choice between them
NESTED_RULES = 50
OPERATIONS_IN_A_GAME = 1_000_000_000
MOVE_CAP = 10_000_000
TRIALS = 100_000_000
USUAL_TRIALS = 20_000
POSITIONS = 2_500_000  # that `auto` lists of any game
MOST_POSITIONS = 8_000_000  # that `exact` lists, and `auto` of a game that looks as if it fits
