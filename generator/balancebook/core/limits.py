"""How much work any input may ask for. `docs/limits.md` lists these, and each kind's own."""

from balancebook.core.errors import DesignError, refuse

FILE_BYTES = 5_000_000
UNPACKED_BYTES = 50_000_000
SHEET_CELLS = 5_000_000
NESTING = 20
EXPRESSION_LENGTH = 10_000
EXPRESSION_DEPTH = 150
MAGNITUDE_DIGITS = 300
FRACTION_DIGITS = 4_000
AMOUNT = 10**15
PAYOUT = 10**100
LIST_LENGTH = 100_000
COMPONENT_ROWS = 50_000
SPACES = 10_000
TRAILS = 2_000_000
PIECE_COUNT = 1_000_000_000
SWEEP_POINTS = 2_000
PIECE_SWEEP_POINTS = 10_000
OPTIONS = 300
VARIANTS = 100
TUNED_VALUES = 500
COMBINATIONS = 250_000
TRIALS = 100_000_000
EXPLODED_FACES = 20_000
CELL_TOTALS = 1_000
POOL = 10_000
GROUPED = 200
EXPLOSIONS = 500
EXTRA_DICE = 1_000
ASKED = 10**70


def check(amount: int, limit: int, what: str, hint: str = "") -> None:
    if amount > limit:
        raise over_limit(amount, limit, what, hint)


def over_limit(amount: int, limit: int, what: str, hint: str = "") -> DesignError:
    shown = f"{amount:,}" if amount < 10**18 else "too many"
    return refuse(f"{shown} {what}: the limit is {limit:,}", hint)
