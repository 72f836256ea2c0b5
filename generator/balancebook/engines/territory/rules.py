"""The rules of one game, as plain data. This imports nothing heavy, so a Spec can use it."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

SIDE = 20
SEATS = 4
TERRAINS = 200
POWER_UPS = 32
EFFECTS = 12
MOVES = 30_000
MOST_POINTS = 10**9
# Without a cap of its own, a game may take this many times the lines on its board.
CAP_FOR_A_LINE = 5
MOST_HOLES = Fraction(9, 10)

TerritoryBot = Literal["random", "greedy", "chains", "search"]
EffectTarget = Literal["capturer", "opponents", "everyone", "neighbours"]
Timing = Literal["now", "countdown", "held"]
EffectAction = Literal[
    "add",
    "subtract",
    "multiply",
    "divide",
    "give_squares",
    "remove_squares",
    "give_turns",
    "cost_turns",
    "undo",
    "clear",
]
ADDITIVE = ("add", "subtract")
ON_POINTS = (*ADDITIVE, "multiply", "divide")
ON_SQUARES = ("give_squares", "remove_squares")
PICKING = (*ON_SQUARES, "undo")

# Squares of a map that are not a terrain's position in the list.
GAP = -1
PLAIN = TERRAINS


@dataclass(frozen=True)
class Terrain:
    name: str
    worth: Fraction
    weight: int


@dataclass(frozen=True)
class Effect:
    does: EffectAction
    affects: EffectTarget = "capturer"
    amount: Fraction = Fraction(1)  # for `clear`, the radius
    at_random: bool = False


@dataclass(frozen=True)
class PowerUp:
    name: str
    effects: tuple[Effect, ...]  # one of them, at random
    when: Timing = "now"
    countdown: int = 0
    lasts: int = 0
    vanishes_after: int = 0
    hidden: bool = False
    permanent: bool = False
    weight: Fraction = Fraction(0)
    at: tuple[tuple[int, int], ...] = ()
    # A power-up that is left out does nothing, but keeps its squares so that the others do not move.
    is_left_out: bool = False

    @property
    def is_chancy(self) -> bool:
        return self.hidden or len(self.effects) > 1 or self.effects[0].at_random

    @property
    def bonus(self) -> Fraction | None:
        """Between two players, what it adds to its capturer's lead, if that is all that it does."""
        effect = self.effects[0]
        is_simple = self.when == "now" and not self.vanishes_after and len(self.effects) == 1
        if not is_simple or effect.does not in ADDITIVE or effect.affects == "neighbours":
            return None
        gain = effect.amount if effect.does == "add" else -effect.amount
        return gain * {"capturer": 1, "opponents": -1, "everyone": 0}[effect.affects]


@dataclass(frozen=True)
class Rules:
    rows: tuple[int, ...]
    columns: tuple[int, ...]
    layout: tuple[tuple[int, ...], ...] = ()
    holes: Fraction = Fraction(0)
    terrains: tuple[Terrain, ...] = ()
    win_by: str = "points"  # or "squares", or a terrain's name
    must_capture: bool = True
    seats: int = 2
    power_ups: tuple[PowerUp, ...] = ()
    density: Fraction = Fraction(0)
    chance: Fraction = Fraction(1, 2)
    move_cap: int = 0
    budget: int = 2_000

    @property
    def variety(self) -> Fraction:
        """How often a size, a terrain or a chancy power-up on the map is left to chance."""
        return min(2 * self.chance, Fraction(1))

    @property
    def scaled_holes(self) -> Fraction:
        return min(2 * self.chance * self.holes, MOST_HOLES)

    @property
    def scaled_density(self) -> Fraction:
        is_drawn = any(power_up.weight for power_up in self.power_ups)
        return min(2 * self.chance * self.density, Fraction(1)) if is_drawn else Fraction(0)

    @property
    def draws_terrain(self) -> bool:
        return bool(self.terrains and not self.layout and self.chance)

    @property
    def terrains_in_use(self) -> list[Terrain]:
        mapped = {terrain for row in self.layout for terrain in row}
        return [it for n, it in enumerate(self.terrains) if (n in mapped if mapped else it.weight)]

    @property
    def puts_lines_back(self) -> bool:
        return any(it.does in ("undo", "clear") for up in self.power_ups for it in up.effects)

    @property
    def parts_of_a_point(self) -> int:
        amounts = [terrain.worth for terrain in self.terrains]
        effects = [effect for power_up in self.power_ups for effect in power_up.effects]
        amounts += [effect.amount for effect in effects if effect.does in ("add", "subtract")]
        return math.lcm(*(amount.denominator for amount in amounts))

    @property
    def most_lines(self) -> int:
        return 2 * max(self.rows) * max(self.columns) + max(self.rows) + max(self.columns)

    def worth(self, terrain: int) -> Fraction:
        """What a square counts toward winning."""
        if self.win_by == "points":
            return Fraction(1) if terrain == PLAIN else self.terrains[terrain].worth
        if self.win_by == "squares":
            return Fraction(1)
        if terrain == PLAIN:
            return Fraction(not self.layout)  # with no terrain at all, every square counts
        return Fraction(self.terrains[terrain].name == self.win_by)

    def on_the_map(self) -> list[PowerUp]:
        kept = [it for it in self.power_ups if it.at and not it.is_left_out]
        return [it for it in kept if self.chance or not it.is_chancy]

    def random_elements(self) -> list[str]:
        """What is random or hidden, in words."""
        worths = {self.worth(n) for n, terrain in enumerate(self.terrains) if terrain.weight}
        squares = sum(it != GAP for row in self.layout for it in row)
        squares = squares or max(self.rows) * max(self.columns)
        found = {
            "the board's size": self.chance and len(self.rows) * len(self.columns) > 1,
            "the holes": 2 * self.scaled_holes * squares >= 1 and squares > 1,
            "the terrain": self.draws_terrain and len(worths) > 1,
            "the power-ups": self.scaled_density or any(it.is_chancy for it in self.on_the_map()),
        }
        return [name for name, is_random in found.items() if is_random]
