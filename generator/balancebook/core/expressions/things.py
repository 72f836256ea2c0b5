"""What an expression can stand for: numbers, text, pieces, pools and look-up tables."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache

from balancebook.core import limits, words
from balancebook.core.errors import DesignError, Problem, excerpt, refuse, suggest
from balancebook.core.numbers import Number, lone_number, magnitude


class NoValue(DesignError):
    """Arithmetic with no answer. Over figures that is an undefined result, elsewhere an error."""

    def __init__(self, reason: str) -> None:
        super().__init__([Problem(reason, "guard it with `a if condition else b`")])
        self.reason = reason


@dataclass(frozen=True)
class Missing:
    """One piece's failed arithmetic. It only matters if no condition sets that piece aside."""

    reason: str


@dataclass(frozen=True)
class Estimate:
    """A simulated number, with the interval that arithmetic carries along."""

    number: Number
    low: Number
    high: Number


Quantity = Number | Estimate


def fold(name: str) -> str:
    """A column heading as a field name: `Mana Cost ` is `mana_cost`."""
    return "_".join(name.casefold().split())


@dataclass(frozen=True, eq=False)
class Piece:
    """One sort of piece. It has every field of its component, with 0 for those it lacks."""

    label: str
    fields: dict[str, Number | str]

    def get(self, name: str) -> Number | str:
        for spelling in (name, fold(name)):
            if spelling in self.fields:
                return self.fields[spelling]
        if name == "count":
            raise refuse(
                "`count` says how many copies there are, and is not a field of each piece",
                "to count every piece, write `count(pool.name)`",
            )
        raise refuse(f"no piece has a field `{name}`", suggest(name, self.fields))


@dataclass(frozen=True)
class Pool:
    """Things with how many there are of each, so that a million copies cost no more than one.

    A list is a pool that is in order. Pools with one origin line up run for run.
    """

    runs: tuple[tuple["Thing", int], ...]
    ordered: bool = False
    origin: object = field(default_factory=object, compare=False)

    @staticmethod
    def listing(items: Iterable["Thing"]) -> "Pool":
        return Pool(tuple((item, 1) for item in items), ordered=True)

    @cached_property
    def size(self) -> int:
        return sum(copies for _, copies in self.runs)

    def present(self) -> Iterator[tuple["Thing", int]]:
        return ((item, copies) for item, copies in self.runs if copies)

    def items(self) -> list["Thing"]:
        limits.check(self.size, limits.LIST_LENGTH, "items in a list")
        return [item for item, copies in self.runs for _ in range(copies)]


@dataclass(frozen=True, eq=False)
class Lookup:
    entries: dict[Fraction | str, "Thing"]

    @staticmethod
    def key(spelled: str) -> Fraction | str:
        """TOML keys are always text, so those that spell numbers become numbers."""
        number = lone_number(spelled)
        return spelled if number is None else number


Thing = Number | Estimate | str | Piece | Pool | Lookup | Missing


@lru_cache(maxsize=32)
def die(sides: int) -> Pool:
    limits.check(sides, limits.COMPONENT_ROWS, "sides on a die")
    faces = (Piece(str(n), {"name": str(n), "value": Fraction(n)}) for n in range(1, sides + 1))
    return Pool(tuple((face, 1) for face in faces))


def describe(thing: Thing) -> str:
    match thing:
        case str():
            return f"the text `{excerpt(thing)}`"
        case Pool():
            return "a list" if thing.ordered else "a pool of pieces"
        case Lookup():
            return "a look-up table"
        case Piece():
            return f"the piece `{excerpt(thing.label)}`"
        case Estimate():
            return "a simulated estimate"
        case Missing(reason):
            return reason
    return excerpt(words.plain(thing))


def single(thing: Thing) -> Quantity | str:
    """One number or text. A piece used as a number is its value."""
    if isinstance(thing, Piece):
        return thing.get("value")
    if isinstance(thing, Pool):
        raise refuse(
            f"expected one number, but this is {describe(thing)}",
            "reduce it with `sum`, `count`, `min` or `max`",
        )
    if isinstance(thing, Missing):
        raise NoValue(thing.reason)
    if isinstance(thing, Lookup):
        raise refuse("expected a number, but this is a look-up table", "use `get(table, key)`")
    return thing


def quantity(thing: Thing) -> Quantity:
    if isinstance(thing, Fraction):
        return thing
    found = single(thing)
    if isinstance(found, str):
        raise refuse(f"expected a number, but this is {describe(found)}", "check its spelling")
    return found


def definite(thing: Thing) -> Number:
    found = quantity(thing)
    if isinstance(found, Estimate):
        if found.low != found.high:
            raise refuse("expected a definite number, but this is a simulated estimate")
        return found.number
    return found


def exact(thing: Thing) -> Fraction:
    number = definite(thing)
    if isinstance(number, float):
        raise refuse(
            f"expected an exact number, but {describe(number)} comes from a root or a power",
            "round it, as in `round(x * 100) / 100`",
        )
    return number


def whole(thing: Thing) -> int:
    if type(thing) is Fraction and thing.denominator == 1:
        return thing.numerator
    number = definite(thing)
    nearest = round(number)
    if magnitude(number - nearest) > (1e-9 if isinstance(number, float) else 0):
        raise refuse(
            f"expected a whole number, but this is {describe(number)}",
            "use `round`, `floor` or `ceil`",
        )
    return nearest
