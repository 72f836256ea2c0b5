"""How a function reduces a pool to one number, described so that every engine can do it."""

from dataclasses import dataclass
from typing import Literal

Update = Literal["keep", "grow", "restart"]


@dataclass(frozen=True)
class Streak:
    """A counter that visits a pool's pieces in ascending order. The result is its highest value.

    It is 1 at the first piece. Each later piece keeps it, adds 1 to it, or sets it back to 1.
    """

    on_same: Update  # the piece equals the one before
    on_next: Update  # it is exactly 1 higher
    on_other: Update

    @property
    def needs_order(self) -> bool:
        return self.on_next != self.on_other


@dataclass(frozen=True)
class Reducer:
    # A piece's "face" is its value, or its name where it has no value.
    reads: Literal["number", "truth", "face", "nothing"]
    combines: Literal["sum", "mean", "min", "max"] | Streak
