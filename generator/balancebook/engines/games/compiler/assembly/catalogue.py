"""What is learned of a game's pieces, and kept from one pass of the compiler to the next."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from itertools import accumulate
from operator import itemgetter
from typing import Any, TypeVar

from balancebook.core import words
from balancebook.core.spelling import straightened
from balancebook.language.objects import Lookup, Missing, Object, Piece, Pool, contents, field_among
from balancebook.language.operations.filters import likeness

T = TypeVar("T")
Entries = tuple[Object, ...]


def identity(obj: Object) -> Hashable:
    """Equal for things that are alike. A cell such as `Yes` stays apart from its number."""
    if isinstance(obj, Piece):
        return likeness(obj)
    if isinstance(obj, Pool | Lookup):
        return id(obj)
    return ("text", obj) if isinstance(obj, str) else obj


def is_plain_number(obj: Object) -> bool:
    """A number, or a piece that is nothing but its number, such as a face of a d6."""
    if isinstance(obj, Piece):
        return obj.fields.keys() <= {"name", "value"} and isinstance(likeness(obj), Fraction)
    return isinstance(obj, Fraction)


def _fields_among(names: Iterable[str], piece: Piece) -> set[str]:
    return {field for name in names if (field := field_among(name, piece.fields))}


def _in_component_order(everything: list[Object]) -> list[Piece]:
    """A pool such as `highest(cards, 2)` knows where its pieces came from. A die's faces are left out."""
    decks: dict[str, list[tuple[int, Piece]]] = defaultdict(list)
    for pool in (it for it in everything if isinstance(it, Pool)):
        for (item, _), (deck, place, _) in zip(pool.runs, pool.slots, strict=False):
            if isinstance(item, Piece):
                decks[deck].append((place, item))
    listed = [
        piece
        for deck, pieces in decks.items()
        if not deck.startswith("d(")
        for _, piece in sorted(pieces, key=itemgetter(0))
    ]
    return listed + [it for it in everything if isinstance(it, Piece) and not is_plain_number(it)]


class Inventory:
    def __init__(self, outer: Iterable[Object], fields_read: set[str]) -> None:
        """Components go in the order in which `outer` first has their pieces."""
        self.fields_read = fields_read
        self.fields_by_name: set[str] = set()  # those that `card[gem]` may read
        self._identities: dict[Piece, Hashable] = {}
        self._memos: dict[Hashable, tuple[object, Any]] = {}
        self._tuples: dict[tuple[int, ...], Entries] = {}
        everything = [it for obj in outer for it in contents(obj)]
        self.pieces = [it for it in everything if isinstance(it, Piece)]
        self._ranks: dict[Hashable, int] = {}
        self._namesakes: dict[str, dict[Hashable, Piece]] = defaultdict(dict)
        for piece in _in_component_order(everything):
            self._ranks.setdefault(self.identity(piece), len(self._ranks))
        numbers = [it for it in self._ranks if isinstance(it, Fraction)]
        self._number_ranks = [*(self._ranks[it] for it in numbers), len(self._ranks)]
        self._highest_so_far = list(accumulate(numbers, max))
        for piece in self.pieces:
            self._namesakes[straightened(piece.label)].setdefault(self.identity(piece), piece)
        self.labels: dict[str, int] = {}
        self.labelled: dict[int, Object] = {}  # what each label stands for

    def identity(self, obj: Object) -> Hashable:
        if not isinstance(obj, Piece):
            return identity(obj)
        if obj not in self._identities:
            self._identities[obj] = identity(obj)
        return self._identities[obj]

    def remembered(self, key: Hashable, owner: object, work: Callable[[], T]) -> T:
        """`owner` is kept alive, so that the key may hold its id."""
        if key not in self._memos:
            self._memos[key] = owner, work()
        found: T = self._memos[key][1]
        return found

    def shared(self, entries: Iterable[Object]) -> Entries:
        """The same tuple for the same objects, so that work on it is remembered."""
        found = tuple(entries)
        return self._tuples.setdefault(tuple(map(id, found)), found)

    def in_order(self, *parts: Entries) -> Entries:
        """Each different thing once. Pieces go in their components' order.

        Other numbers ascend, and each goes before the first of a component's numbers that is higher.
        """

        def place(obj: Object) -> tuple[int, bool, Fraction]:
            key = self.identity(obj)
            if isinstance(key, Fraction) and key not in self._ranks:
                return self._number_ranks[bisect(self._highest_so_far, key)], False, key
            return self._ranks.get(key, len(self._ranks)), True, Fraction(0)

        def work() -> Entries:
            found: dict[Hashable, Object] = {}
            for obj in (it for part in parts for it in part if not isinstance(it, Missing)):
                found.setdefault(self.identity(obj), obj)
            return self.shared(sorted(found.values(), key=place))

        return self.remembered(("in order", *map(id, parts)), parts, work)

    def named(self, text: str) -> Piece | None:
        return next(iter(self._namesakes.get(straightened(text), {}).values()), None)

    def label(self, text: str) -> int:
        return self.labels.setdefault(text, len(self.labels))

    def labels_of(self, entries: Entries) -> tuple[int, ...]:
        return self.remembered(
            ("labels", id(entries)),
            entries,
            lambda: tuple(map(self._label_of, entries)),
        )

    def _label_of(self, obj: Object) -> int:
        label = self.label(self._in_words(obj))
        if not isinstance(self.labelled.get(label), Piece):
            self.labelled[label] = obj
        return label

    def _in_words(self, obj: Object) -> str:
        """Pieces that share a name are told apart by the fields in which they differ, or else numbered."""
        if isinstance(obj, Pool):
            return "[" + ", ".join(self._in_words(it) for it, _ in obj.present()) + "]"
        if not isinstance(obj, Piece):
            return words.label(obj) if isinstance(obj, str | Fraction) else "?"
        differing = self._differences(obj)
        label = f"{obj.label} ({', '.join(differing[:3])})" if differing else str(obj.label)
        namesakes = self._namesakes.get(straightened(obj.label), {})
        twins = [key for key, it in namesakes.items() if self._differences(it) == differing]
        if len(twins) > 1 and self.identity(obj) in twins:
            return f"{label} #{twins.index(self.identity(obj)) + 1}"
        return label

    def _differences(self, piece: Piece) -> list[str]:
        """From its namesakes. Labels are published, so a field that nothing reads stays out of them."""

        def work() -> list[str]:
            others = self._namesakes.get(straightened(piece.label), {}).values()
            public = _fields_among([*self.fields_read, *piece.told_by], piece)
            return [
                str(value) if isinstance(value, str) else f"{field} {words.label(value)}"
                for field, value in piece.fields.items()
                if field in public
                and isinstance(value, str | Fraction)
                and any(it.fields.get(field, 0) != value for it in others)
            ]

        return self.remembered(("differences", id(piece)), piece, work)
