"""List the ways by which pieces come to players, and what each piece costs."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.program.program import Program
from balancebook.engines.jit.records import Record, Vector, blanks

NO_WAY = -1
# A piece's edge is that of the first of these that it has. Buying a card says more than drawing it later does.
How = Literal["take", "deal", "draw", "play", "turn up", "act"]
_PRECEDENCE = {"take": 0, "deal": 0, "draw": 1, "play": 2, "turn up": 3, "act": 4}
_PRICES = ("cost", "price")


@dataclass(frozen=True)
class Way:
    name: str  # of the choice, or of the pile that is drawn from
    how: How  # "deal" is from a shared pile, and "draw" from a player's own

    @property
    def precedence(self) -> int:
        return _PRECEDENCE[self.how]

    @property
    def is_a_choice(self) -> bool:
        return self.how in ("take", "play", "act")


class WatchedSite(Record):
    way: int
    first_label: int  # in `WayTables.labels`
    pool: int  # these three are a group's, as in `Site`
    capacity: int
    least: int


class WatchedPile(Record):
    seat: int  # whose it is, or 0
    is_kept: bool  # by that seat, and never passed on
    way_to_a_player: int
    way_to_elsewhere: int


class WayTables(NamedTuple):
    sites: Vector[WatchedSite]  # by instruction
    labels: Array  # of each site's options
    piles: Vector[WatchedPile]  # by address
    kinds: Array  # each one's label


def ways_of(program: Program) -> tuple[list[Way], WayTables]:
    numbers: dict[Way, int] = {}

    def number(name: str, how: How) -> int:
        return numbers.setdefault(Way(name, how), len(numbers))

    sites = blanks(WatchedSite, len(program.code))
    sites[:]["way"] = NO_WAY
    labels: list[int] = []
    for pc, site in program.sites.items():
        purpose = program.purposes[site.name].purpose
        if site.labels is not None and purpose != "other":
            sites[pc].way = number(site.name, purpose)
            sites[pc].first_label = len(labels)
            sites[pc].pool, sites[pc].capacity, sites[pc].least = site.group or (0, 0, 0)
            labels += site.labels
    piles = blanks(WatchedPile, program.declared[1])
    for pile in program.piles:
        watched = piles[pile.address]
        watched.seat = pile.seat
        watched.is_kept = bool(pile.seat) and pile.name not in program.passed_piles
        watched.way_to_a_player = number(pile.name, "draw" if watched.is_kept else "deal")
        watched.way_to_elsewhere = number(pile.name, "turn up")
    arrays = (np.array(it, np.int64) for it in (labels, program.kinds))
    return list(numbers), WayTables(sites, next(arrays), piles, next(arrays))


def without(tables: WayTables, ways: list[int]) -> WayTables:
    sites, piles = tables.sites[:].copy(), tables.piles[:].copy()
    for column in (sites["way"], piles["way_to_a_player"], piles["way_to_elsewhere"]):
        column[np.isin(column, ways)] = NO_WAY
    return tables._replace(sites=sites, piles=piles)


def amounts_of(program: Program, label: int) -> dict[str, Fraction]:
    """A piece's numbers, but for those that only sort it, such as a tier."""
    traits = program.traits
    classes = traits.classes.get(label, {})
    return {name: it for name, it in traits.amounts.get(label, {}).items() if name not in classes}


def price_fields(program: Program, labels: list[int]) -> list[str]:
    """Those that add up to the cost of these pieces. Failing any, it is their `value`, if they have one."""
    fields = {name for it in labels for name in amounts_of(program, it)}
    tested = {name for it in program.purposes.values() for name in it.tested}
    return sorted(fields & {*_PRICES} or fields & tested or fields & {"value"})
