"""The objects that expressions evaluate to: numbers, text, pieces, pools and look-up tables."""

import pickle
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from balancebook.core import limits, words
from balancebook.core.cell_text import CellText, holds_dice, number_of
from balancebook.core.errors import DesignError, Problem, excerpt, refuse, suggest
from balancebook.core.numbers import Number, lone_number, magnitude
from balancebook.core.spelling import straightened
from balancebook.language.checking import types

T = TypeVar("T")
_LARGE_POOL = 100


class NoValue(DesignError):
    """Arithmetic with no answer. Over figures that is an undefined result, elsewhere an error."""

    def __init__(self, reason: str) -> None:
        super().__init__([Problem(reason, "guard it with `a if condition else b`")])
        self.reason = reason


@dataclass(frozen=True)
class Missing:
    """A cell that cannot be read, or a result that failed for one piece. It is an error only if used."""

    reason: str
    problems: tuple[Problem, ...] = field(default=(), compare=False)
    is_mistake: bool = False  # as opposed to arithmetic with no answer

    @staticmethod
    def of(error: DesignError) -> "Missing":
        if isinstance(error, NoValue):
            return Missing(error.reason)
        reason = error.problems[0].message if error.problems else ""
        return Missing(reason, error.problems, is_mistake=True)

    def error(self) -> DesignError:
        return DesignError(self.problems) if self.is_mistake else NoValue(self.reason)


@dataclass(frozen=True)
class Estimate:
    """A simulated number, with the interval that arithmetic carries along."""

    number: Number
    low: Number
    high: Number


Quantity = Number | Estimate


def fold(name: str) -> str:
    """A name without its capitals and spaces: `Mana Cost ` is `mana_cost`."""
    return "_".join(straightened(name).casefold().split())


@lru_cache(maxsize=4096)
def field_name(heading: str) -> str:
    """A column heading as a name that an expression can use: `Gem-color (main)` is `gem_color_main`."""
    letters = (it if f"a{it}".isidentifier() else " " for it in heading)
    return fold("".join(letters)) or fold(heading)


def field_among(name: str, fields: Container[str]) -> str | None:
    """The field that a design means by a name or a heading."""
    if name in fields:
        return name
    return next((it for it in (fold(name), field_name(name)) if it in fields), None)


FieldValue = Number | str | Missing


@dataclass(frozen=True, eq=False)
class Piece:
    """One type of piece. It has every field of its component, with 0 for those it lacks."""

    label: str
    fields: dict[str, FieldValue]
    blanks: tuple[str, ...] = ()  # the fields that it lacks
    face: tuple[str, ...] | None = None  # the fields that a card shows, if the design lists them
    told_by: tuple[str, ...] = ()  # fields that may be in its label, though no rule reads them

    def get(self, name: str) -> Number | str:
        if (spelling := field_among(name, self.fields)) is not None:
            if isinstance(found := self.fields[spelling], Missing):
                raise found.error()
            return found
        if name == "count":
            raise refuse(
                "`count` says how many copies there are, and is not a field of each piece",
                "to count every piece, write `size(pool)`",
            )
        raise refuse(f"no piece has a field `{name}`", suggest(name, self.fields))

    def seen_through(self, names: Iterable[str]) -> tuple[object, ...]:
        """All that matters of it to expressions that name only these fields."""
        read = {field_among(name, self.fields) for name in (*names, "value")}
        cells = [(name, it, number_of(it)) for name, it in self.fields.items() if name in read]
        return self.label, tuple(cells), tuple(name for name in self.blanks if name in read)


@dataclass(frozen=True, eq=False)
class Space(Piece):
    board: str = ""


@dataclass(frozen=True, eq=False)
class Direction(Piece):
    ring: tuple[str, ...] = ()  # the names of its board's directions, clockwise


# No space, no piece and no seat. As empty text it is false, and every engine can hold it.
NONE = ""


def is_none(obj: object) -> bool:
    return isinstance(obj, str) and not obj


def goes_by_name(obj: object) -> bool:
    """Whether it is compared by its name, whatever its value."""
    return isinstance(obj, Space | Direction)


# Which pieces of the game a run holds: their deck's name, their place in it, and which copy of that deck.
Slot = tuple[str, int, int]


@dataclass(frozen=True)
class Pool:
    """A multiset, stored as runs of (object, copies) so that a million copies cost no more than one.

    A list is an ordered pool. Pools with equal `origin`s come from the same pieces, so their
    runs pair up one to one.
    """

    runs: tuple[tuple["Object", int], ...]
    ordered: bool = False
    origin: object = field(default_factory=object, compare=False)
    # A component's fields that say how many copies there are. Each row gives these once.
    counted_by: tuple[str, ...] = ()
    # For dealing: its own name, or else the slot in another deck that each run comes from.
    deck: str | tuple[Slot, ...] = ""

    @staticmethod
    def listing(items: Iterable["Object"]) -> "Pool":
        return Pool(tuple((item, 1) for item in items), ordered=True)

    @cached_property
    def size(self) -> int:
        return sum(copies for _, copies in self.runs)

    @cached_property
    def static_type(self) -> types.Type:
        return _holding(types.POOL, (item for item, _ in self.runs))

    @property
    def slots(self) -> tuple[Slot, ...]:
        if isinstance(self.deck, tuple):
            return self.deck
        return tuple((self.deck, n, 0) for n in range(len(self.runs))) if self.deck else ()

    def remembered(self, key: Hashable, work: Callable[[], T]) -> T:
        """The result of some work on this pool, which every point of a sweep may ask for."""
        known = vars(self).setdefault("_remembered", {})
        if key not in known:
            known[key] = work()
        found: T = known[key]
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        """A large component is pickled once, and a worker unpickles it once."""
        parts = tuple(getattr(self, it.name) for it in fields(self))
        if type(self) is Pool and isinstance(self.origin, str) and len(self.runs) > _LARGE_POOL:
            return _unpickled, (self.remembered(pickle, lambda: pickle.dumps(parts)),)
        return type(self), parts

    def present(self) -> Iterator[tuple["Object", int]]:
        return ((item, copies) for item, copies in self.runs if copies)

    def items(self) -> list["Object"]:
        limits.check(self.size, limits.LIST_LENGTH, "items in a list")
        return [item for item, copies in self.runs for _ in range(copies)]


@lru_cache(maxsize=8)
def _unpickled(data: bytes) -> Pool:
    return Pool(*pickle.loads(data))


@dataclass(frozen=True, eq=False)
class Lookup:
    entries: dict[Fraction | str, "Object"]

    @cached_property
    def static_type(self) -> types.Type:
        return _holding(types.TABLE, self.entries.values())

    @cached_property
    def spellings(self) -> dict[object, Fraction | str]:
        """Each key, by the form in which it is compared."""
        return {straightened(key): key for key in self.entries}

    @staticmethod
    def key(spelled: str) -> Fraction | str:
        """TOML keys are always text, so those that spell numbers become numbers."""
        number = lone_number(spelled)
        return spelled if number is None else number


@dataclass(frozen=True, eq=False)
class LazyLookup(Lookup):
    """Tables nested `depth` deep, whose numbers are worked out when they are asked for."""

    depth: int
    identity: object  # plain data that decides every entry, for a cache key
    work: Callable[[tuple["Object", ...]], "Object"] = field(compare=False)
    keys: tuple["Object", ...] = ()  # of the tables around this one

    @cached_property
    def static_type(self) -> types.Type:
        found = types.NUMBER
        for _ in range(self.depth):
            found = types.holding(types.TABLE, [found])
        return found

    def at(self, key: "Object") -> "Object":
        keys = (*self.keys, key)
        if self.depth == 1:
            return self.work(keys)
        return LazyLookup({}, self.depth - 1, self.identity, self.work, keys)


Object = Number | Estimate | str | Piece | Pool | Lookup | Missing


def type_of(obj: Object) -> types.Type:
    """Numbers, text and pieces share one type here, because a sweep may put one in another's place."""
    return obj.static_type if isinstance(obj, Pool | Lookup) else types.SCALAR


def contents(obj: Object) -> Iterator[Object]:
    """The object, and everything nested in it."""
    yield obj
    if isinstance(obj, Lookup):
        for key, entry in obj.entries.items():
            yield key
            yield from contents(entry)
    elif isinstance(obj, Pool):
        for item, _ in obj.runs:
            if isinstance(item, Piece):
                yield item
            else:
                yield from contents(item)


def _holding(container: types.Type, contents: Iterable[Object]) -> types.Type:
    nested = (obj.static_type for obj in contents if isinstance(obj, (Pool, Lookup)))
    return types.holding(container, nested)


@lru_cache(maxsize=32)
def die(sides: int) -> Pool:
    limits.check(sides, limits.COMPONENT_ROWS, "sides on a die")
    faces = (Piece(str(n), {"name": str(n), "value": Fraction(n)}) for n in range(1, sides + 1))
    name = f"d({sides})"
    return Pool(tuple((face, 1) for face in faces), origin=name, deck=name)


def describe(obj: Object) -> str:
    match obj:
        case "":
            return "`none`"
        case str():
            return f"the text `{excerpt(obj)}`"
        case Pool():
            return "a list" if obj.ordered else "a pool of pieces"
        case Lookup():
            return "a look-up table"
        case Piece():
            return f"the piece `{excerpt(obj.label)}`"
        case Estimate():
            return "a simulated estimate"
        case Missing(reason):
            return reason
    return excerpt(words.plain(obj))


def single(obj: Object) -> Quantity | str:
    """One number or text. A piece used as a number is its value."""
    if isinstance(obj, Piece):
        return obj.get("value")
    if isinstance(obj, Pool):
        raise refuse(
            f"expected one number, but this is {describe(obj)}",
            "reduce it with `sum`, `count`, `min` or `max`",
        )
    if isinstance(obj, Missing):
        raise obj.error()
    if isinstance(obj, Lookup):
        raise refuse("expected a number, but this is a look-up table", "use `get(table, key)`")
    return obj


def interpreted(value: Quantity | str) -> Quantity | str:
    """A cell such as `Yes` or `$3` as its number. Any other value is unchanged."""
    return value if (number := number_of(value)) is None else number


def quantity(obj: Object) -> Quantity:
    if isinstance(obj, Fraction):
        return obj
    found = interpreted(single(obj))
    if isinstance(found, CellText) and found.problems:
        raise DesignError(found.problems)
    if isinstance(found, str):
        hint = "roll it, as in `roll(card.damage)`" if holds_dice(found) else "check its spelling"
        raise refuse(f"expected a number, but this is {describe(found)}", hint)
    return found


def definite(obj: Object) -> Number:
    found = quantity(obj)
    if isinstance(found, Estimate):
        if found.low != found.high:
            raise refuse("expected a definite number, but this is a simulated estimate")
        return found.number
    return found


def exact(obj: Object) -> Fraction:
    number = definite(obj)
    if isinstance(number, float):
        raise refuse(
            f"expected an exact number, but {describe(number)} comes from a root or a power",
            "round it, as in `round(x * 100) / 100`",
        )
    return number


def whole(obj: Object) -> int:
    if type(obj) is Fraction and obj.denominator == 1:
        return obj.numerator
    number = definite(obj)
    nearest = round(number)
    if magnitude(number - nearest) > (1e-9 if isinstance(number, float) else 0):
        raise refuse(
            f"expected a whole number, but this is {describe(number)}",
            "use `round`, `floor` or `ceil`",
        )
    return nearest
