"""What can be asked about one line-up's games."""

from typing import Protocol

from balancebook.core.figure import Cell
from balancebook.core.value import Value
from balancebook.engines.arrays import Array
from balancebook.engines.games.league.roles import Roles
from balancebook.engines.games.program import endings, layout
from balancebook.engines.games.program.endings import Fractions
from balancebook.engines.games.program.program import Program

# What is measured, and for which seat or ask.
Measure = tuple[str, int]
Option = tuple[str, str | int]  # a choice's name, and the option's


class Performance(Protocol):
    def chance(self, measure: Measure) -> Value:
        """The average of a measure that runs from 0 to 1."""

    def spread(self, measure: Measure) -> Cell: ...

    @property
    def capped(self) -> Value: ...

    @property
    def lengths(self) -> Cell: ...

    @property
    def picked(self) -> dict[Option, Value]:
        """For each option that was ever on offer, how often it was then taken."""

    @property
    def by_role(self) -> dict[Roles, Value]:
        """For each role that was ever dealt, and each two that ever met."""


def measures_of(program: Program) -> list[Measure]:
    by_seat = [
        (it, seat + 1) for it in ("win", "share", "score", "lead") for seat in range(program.seats)
    ]
    return [
        *by_seat,
        ("any seat wins", 0),
        ("draw", 0),
        ("margin", 0),
        *(("ask", n) for n in range(len(program.asks))),
    ]


def measured(rows: Array, seats: int, measure: Measure) -> Fractions:
    match measure:
        case "win", seat:
            return endings.whole(endings.of_seat(rows, seat, layout.WON))
        case "any seat wins", _:
            won = sum(endings.of_seat(rows, seat + 1, layout.WON) for seat in range(seats))
            return won, 0 * won + seats
        case "draw", _:
            return endings.whole(rows[..., layout.WINNERS] > 1)
        case "share", seat:
            return endings.aim_of(rows, "win", seat)
        case "score" | "lead" as aim, seat:
            return endings.aim_of(rows, aim, seat)
        case "margin", _:
            return endings.margin(rows)
        case "ahead", seat:
            return endings.ahead_of_others(rows, seats, seat)
    return endings.answer(rows, seats, measure[1])
