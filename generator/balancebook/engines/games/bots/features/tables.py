"""Collect inputs, lists of parts and terms, for `building`."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from balancebook.engines.games.program.program import Program

_LARGEST_AMOUNT = 2**30
_PARTS_OF_ONE = 12  # for a field that is not always whole
Parts = Sequence[tuple[int, int]]


class NewTerm(NamedTuple):
    """As `arrays.Term`."""

    cell: int = 0
    capacity: int = 0
    recoding: int = 0
    highest: int = 0
    first: int = 0
    stride: int = 0
    parts: int = 0
    by_value: int = 0
    by_kind: int = 0
    is_amount: int = 0
    sets: int = 0


@dataclass(frozen=True)
class Description:
    """The inputs that describe some pieces of one sort, and what one piece adds to them."""

    columns: tuple[Hashable, ...]
    pieces: dict[int, Parts]  # by label


class Tables:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.inputs: list[Hashable] = []
        self.families: dict[int, int] = {}  # for a code, the input whose rows it shares, or itself
        self.lists: list[Parts] = []
        self.recodings = [0]
        self._blocks: dict[Hashable, int] = {}
        self._lists: dict[Hashable, int] = {}
        self._recodings: dict[tuple[int, ...], int] = {}
        self._descriptions: dict[Hashable, Description] = {}

    def block(self, name: Hashable, columns: Iterable[Hashable] = (None,)) -> int:
        """The first of the inputs with this name."""
        if name not in self._blocks:
            self._blocks[name] = len(self.inputs)
            self.inputs += ((name, it) for it in columns)
        return self._blocks[name]

    def code(self, name: Hashable, family: Hashable = None) -> int:
        found = self.block(name)
        self.families[found] = self.code(family) if family else found
        return found

    def listed(self, key: Hashable, lists: Iterable[Parts]) -> int:
        """The first of these lists."""
        if key not in self._lists:
            self._lists[key] = len(self.lists)
            self.lists += lists
        return self._lists[key]

    @property
    def one(self) -> int:
        return self.listed("one", [[(0, 1)]])

    def recoded(self, term: NewTerm, values: Sequence[int]) -> NewTerm:
        """The values stand for -1 or less, then for 0, and so on. The last stands for all the rest."""
        if (key := tuple(values)) not in self._recodings:
            self._recodings[key] = len(self.recodings) + 1
            self.recodings += values
        return term._replace(recoding=self._recodings[key], highest=len(values) - 2)

    def description(self, labels: Sequence[int], has_kinds: bool = True) -> Description:
        """How many there are in all, of each kind and of each class, and the sum of each field."""
        if (key := (tuple(labels), has_kinds)) not in self._descriptions:
            self._descriptions[key] = self._described(labels, has_kinds)
        return self._descriptions[key]

    def _described(self, labels: Sequence[int], has_kinds: bool) -> Description:
        traits = self._program.traits
        classes = Counter(it for label in labels for it in traits.classes.get(label, {}).items())
        amounts = {label: traits.amounts.get(label, {}) for label in labels}
        fractional = {name for own in amounts.values() for name, it in own.items() if it % 1}
        columns: dict[Hashable, int] = {"size": 0}

        def whole(name: str, amount: Fraction) -> int:
            found = round(amount * (_PARTS_OF_ONE if name in fractional else 1))
            return max(min(found, _LARGEST_AMOUNT), -_LARGEST_AMOUNT)

        def parts(label: int) -> Parts:
            own: dict[Hashable, int] = {"size": 1}
            if has_kinds:
                own["kind", self._program.labels[label]] = 1
            for it in traits.classes.get(label, {}).items():
                own["class", *it] = int(1 < classes[it] < len(labels))
            own |= {("sum", name): whole(name, it) for name, it in amounts[label].items()}
            return [(columns.setdefault(name, len(columns)), it) for name, it in own.items() if it]

        pieces = {label: parts(label) for label in labels}
        return Description(tuple(columns), pieces)

    def lists_of(self, description: Description, labels: Sequence[int | None]) -> int:
        """One for each of these labels."""
        lists = ([] if it is None else description.pieces[it] for it in labels)
        return self.listed((id(description), tuple(labels)), lists)
