"""The different pieces of a component, or the seats, numbered for `per` and `one_of`."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from balancebook.core import words
from balancebook.core.errors import excerpt, refuse, suggest
from balancebook.core.spelling import straightened
from balancebook.language.boards.board import spelling_of
from balancebook.language.objects import NoValue, Object, Piece, Pool, Space, describe, is_none
from balancebook.language.operations.filters import likeness


@dataclass(frozen=True)
class Roster:
    name: str  # as the design has it
    pool: Pool  # with one copy of each
    is_seats: bool = False

    @staticmethod
    def of(name: str, pool: Pool) -> "Roster":
        """It still pairs up with the pool, if that has no piece twice."""
        firsts: dict[Hashable, Object] = {}
        for item, _ in pool.present():
            firsts.setdefault(likeness(item), item)
        runs = tuple((it, 1) for it in firsts.values())
        if len(runs) == len(pool.runs):
            return Roster(name, replace(pool, runs=runs, deck=pool.slots, counted_by=()))
        return Roster(name, Pool(runs, origin=f"each of {name}"))

    @staticmethod
    def of_seats(players: int) -> "Roster":
        seats = Pool.listing(map(Fraction, range(1, players + 1)))
        return Roster("players", replace(seats, origin="everyone"), is_seats=True)

    @cached_property
    def items(self) -> tuple[Object, ...]:
        return tuple(it for it, _ in self.pool.runs)

    @cached_property
    def _places(self) -> dict[Hashable, int]:
        """A piece is found by its likeness, or else by its name, and a number by its value."""
        found: dict[Hashable, int] = {}
        for place, item in reversed(list(enumerate(self.items))):
            if isinstance(item, Piece):
                found[straightened(item.label)] = place
                if isinstance(value := item.fields.get("value"), Fraction):
                    found[value] = place
        return found | {likeness(it): n for n, it in enumerate(self.items)}

    @property
    def values(self) -> list[Fraction]:
        return sorted(it for it in self._places if isinstance(it, Fraction))

    def has(self, text: str) -> bool:
        return straightened(text) in self._places

    def place(self, obj: Object) -> int:
        """From 0."""
        if is_none(obj):
            raise NoValue(f"expected one of `{self.name}`, but this is `none`")
        name = straightened(obj.label) if isinstance(obj, Piece) else None
        for key in (likeness(obj), name):
            if key in self._places:
                return self._places[key]
        for place, it in enumerate(self.items if isinstance(obj, Piece | str) else ()):
            if isinstance(it, Space) and spelling_of(it) == spelling_of(obj):
                return place
        labels = [it.label for it in self.items if isinstance(it, Piece)]
        hint = suggest(obj, labels) if isinstance(obj, str) else ""
        given = (
            f"`{excerpt(words.label(obj))}`" if isinstance(obj, str | Fraction) else describe(obj)
        )
        raise refuse(
            f"{given} is not one of `{self.name}`", hint or "give one of them, or its name"
        )
