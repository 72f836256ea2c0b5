"""One result, and how it was found."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Literal

from balancebook.core.numbers import FRACTION_BITS, Number, bit_length

if TYPE_CHECKING:
    from balancebook.core.stats.distribution import Distribution

Method = Literal["exact", "numeric", "simulated"]
Unit = Literal["chance", "chance gap", "number"]

# The far end of an interval that has none. JSON has no infinity.
OPEN_END = 10**150

_BEST_FIRST: tuple[Method, ...] = ("exact", "numeric", "simulated")


@dataclass(frozen=True, slots=True)
class Unsettled:
    """What a run left open, such as how its cut-off games would have ended.

    `below` and `above` are how much lower and higher a value could be, beyond its interval.
    Of a distribution, they are the shares of its results that could be lower, and higher.
    """

    message: str
    hint: str  # what would settle it
    below: float = float(OPEN_END)
    above: float = float(OPEN_END)
    # Of a distribution that was calculated from unsettled inputs: the same, for each push of those.
    pushed: tuple["Distribution", ...] = ()
    is_a_guess: bool = False  # it is a doubtful reading, which leaves a missed goal missed

    def unbounded(self) -> "Unsettled":
        return Unsettled(self.message, self.hint, is_a_guess=self.is_a_guess)


@dataclass(frozen=True, slots=True)
class Value:
    number: Number | None
    method: Method
    interval: tuple[float, float] | None = None  # 95%, when simulated
    trials: int | None = None
    seed: int | None = None
    reason: str = ""  # why there is no number
    unsettled: Unsettled | None = None
    from_training: float = 0.0  # the share of its interval that more trials would not narrow

    @staticmethod
    def of(number: Number | int) -> "Value":
        if isinstance(number, float):
            return Value(float(number), "numeric")
        exact = number if isinstance(number, Fraction) else Fraction(number)
        if bit_length(exact) > FRACTION_BITS:
            return Value(float(exact), "numeric")
        return Value(exact, "exact")

    @staticmethod
    def undefined(reason: str, method: Method = "exact") -> "Value":
        return Value(None, method, reason=reason)

    @staticmethod
    def out_of_reach(reason: str, hint: str) -> "Value":
        """Undefined only because a calculation stopped short, so a goal cannot just leave it out."""
        return Value(None, "numeric", reason=reason, unsettled=Unsettled(reason, hint))

    @property
    def ends(self) -> tuple[Number, Number]:
        """The least and the most that this defined value may be."""
        assert self.number is not None
        return self.interval or (self.number, self.number)

    @property
    def widest(self) -> "Value":
        """With an interval that holds all that it could be, whatever is unsettled."""
        if not self.unsettled or self.number is None:
            return self
        low, high = map(float, self.ends)
        interval = (low - self.unsettled.below, high + self.unsettled.above)
        return replace(self, method="simulated", interval=interval)

    def __float__(self) -> float:
        assert self.number is not None
        return float(self.number)


def is_open(end: Number) -> bool:
    """Whether an interval's end is OPEN_END, or was calculated from it."""
    return not -1e100 < end < 1e100


def weakest(methods: Iterable[Method]) -> Method:
    return max(methods, key=_BEST_FIRST.index, default="exact")
