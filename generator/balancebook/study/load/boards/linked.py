"""The links of a map: from a list of links, from each space's neighbours, or from a table of marks."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from balancebook.core import words
from balancebook.core.errors import DesignError, Problem, excerpt, refuse, suggest
from balancebook.core.numbers import lone_number
from balancebook.language import objects
from balancebook.language.boards.board import Link, numbers_of, spelling_of
from balancebook.language.objects import Missing, Object, Piece, Pool, field_among
from balancebook.sheets.cells.marks import DASHES, marks_in
from balancebook.study.load.components.pieces import Evaluated

_BETWEEN_NAMES = re.compile(r"[,;|/\n·•、]")
_BETWEEN_WORDS = re.compile(r"\s+(?:(?:and|&)\s+)?")
_AND = re.compile(r"(?:^|\s+)(?:and|&)\s+")


@dataclass(frozen=True)
class Cell:
    """As it was typed, since `2,3` may be read as one number."""

    text: str
    place: Callable[[Problem], Problem]


def names_in(text: str, known: Collection[str]) -> Iterator[str]:
    """`known` are the spellings of the spaces. A name may itself hold a comma, a blank or `and`."""
    if spelling_of(text) in known:
        yield text
        return
    for part in filter(None, map(str.strip, _BETWEEN_NAMES.split(text))):
        splits = ([part], _AND.split(part), _BETWEEN_WORDS.split(part))
        fitting = (it for it in splits if all(spelling_of(one) in known for one in it if one))
        yield from filter(None, next(fitting, [part]))


@dataclass
class Linker:
    """Collects links, and a warning for each name that is no space."""

    spaces: Pool
    left_out: Collection[str]  # the spellings of the rows that `where` or a count of 0 leaves out
    links: list[Link] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.numbers = numbers_of(self.spaces)
        self._pairs: set[frozenset[int]] = set()

    def space(self, name: Object, place: Callable[[Problem], Problem]) -> int | None:
        if isinstance(name, Missing):
            raise name.error()
        spelling = spelling_of(name)
        if spelling not in self.numbers and spelling not in self.left_out:
            typed = words.label(name) if isinstance(name, str | Fraction) else ""
            labels = (it.label for it, _ in self.spaces.runs if isinstance(it, Piece))
            message = f"no space is `{excerpt(typed)}`" if typed else "this end is blank"
            hint = suggest(typed, labels) or "correct it, or add that space"
            self.warnings.append(
                place(Problem(f"{message}, so this link is left out", hint).doubtful())
            )
        return self.numbers.get(spelling)

    def _join(self, one: int, other: int | None) -> None:
        """A link may be given from both of its ends."""
        if other is not None and one != other and frozenset((one, other)) not in self._pairs:
            self._pairs.add(frozenset((one, other)))
            self.links.append(Link((one, other)))

    def add_neighbours(self, label: str, cells: Sequence[Cell]) -> None:
        known = {*self.numbers, *self.left_out}
        for cell in cells if spelling_of(label) in self.numbers else ():
            for name in names_in(cell.text, known):
                if name not in DASHES and (
                    spelling_of(name) in known or name.casefold() not in ("0", "none")
                ):
                    self._join(self.numbers[spelling_of(label)], self.space(name, cell.place))

    def add_marks(self, rows: Mapping[str, Mapping[str, Cell]]) -> None:
        """Each space's cells, by heading."""
        headings = {heading: None for cells in rows.values() for heading in cells}
        known = {*self.numbers, *self.left_out}
        for heading in headings:
            column = {label: cells[heading] for label, cells in rows.items() if heading in cells}
            column = {
                label: it
                for label, it in column.items()
                if spelling_of(label) != spelling_of(heading)
            }
            marks = marks_in(it.text for it in column.values())
            is_marks = all(it.text in marks or it.text in ("", "1", "0") for it in column.values())
            is_a_slip = is_marks and suggest(heading, rows).startswith("did you mean")
            if spelling_of(heading) in known or is_a_slip:
                for label, cell in column.items():
                    if self._is_a_link(cell, marks) and spelling_of(label) in self.numbers:
                        self._join(
                            self.numbers[spelling_of(label)], self.space(heading, cell.place)
                        )

    def _is_a_link(self, cell: Cell, marks: Mapping[str, Fraction]) -> bool:
        number = marks.get(cell.text, lone_number(cell.text)) if cell.text else 0
        if cell.text.casefold() not in ("x", "×") and number not in (0, 1):
            message = f"`{excerpt(cell.text)}` is read as a link of length 1"
            hint = (
                "mark a link with `x`; for lengths, list the links in a component and give `links`"
            )
            self.warnings.append(cell.place(Problem(message, hint).doubtful()))
        return number != 0

    def add_listed(
        self, pool: Pool, rows: Sequence[Evaluated], ends: Sequence[str], length: str
    ) -> None:
        """`rows` are those of the pool's runs."""
        for (piece, copies), row in zip(pool.runs, rows, strict=True):
            assert isinstance(piece, Piece)
            if not copies:
                continue
            one, other = (self._end(row, it) for it in ends)
            if one is not None and other is not None and one != other:
                self.links.append(Link((one, other), _length(row, length), piece))

    def _end(self, row: Evaluated, name: str) -> int | None:
        return self.space(row.fields.get(name, ""), lambda it: row.entry.place(it, name))


def _length(row: Evaluated, name: str) -> Fraction:
    if not name:
        return Fraction(1)
    try:
        if name not in row.fields:
            raise refuse("this link has no length", "give it one")
        if (length := objects.exact(row.fields[name])) < 0:
            raise refuse("a link's length is below 0", "use 0 or more")
    except DesignError as error:
        raise DesignError(row.entry.place(it, name) for it in error.problems) from None
    return length


def field_called(name: str, fields: Collection[str], owner: str) -> str:
    if (found := field_among(name, fields)) is None:
        raise refuse(f"`{owner}` has no field `{excerpt(name)}`", suggest(name, fields))
    return found


def likely_ends(
    rows: Sequence[Evaluated], fields: Sequence[str], known: Collection[str]
) -> list[str]:
    """The fields that name a space in every row, or failing that in most. There should be two."""
    shares = {
        name: sum(spelling_of(it.fields.get(name, "")) in known for it in rows) / len(rows)
        for name in fields
    }
    always = [name for name, share in shares.items() if share == 1]
    return always if len(always) > 1 else [name for name, share in shares.items() if share >= 0.5]


def respelled(
    rows: Sequence[Evaluated], ends: Sequence[str], spaces: Sequence[str]
) -> list[Evaluated]:
    """An end that is typed `ash` is the space `Ash`, so it must also equal it."""
    names = {spelling_of(it): it for it in spaces}

    def corrected(row: Evaluated) -> Evaluated:
        typed = {end: it for end in ends if type(it := row.fields.get(end)) is str}
        changes = {end: names.get(spelling_of(it), it) for end, it in typed.items()}
        return replace(row, fields={**row.fields, **changes})

    return list(map(corrected, rows))


def named_by_ends(rows: Sequence[Evaluated], ends: Sequence[str]) -> list[Evaluated]:
    """For links that have no names of their own. A second `Ash-Bay` is `Ash-Bay 2`."""
    seen: dict[str, int] = {}
    found = []
    for row in rows:
        cells = (row.fields.get(it, "?") for it in ends)
        label = "-".join(words.label(it) if isinstance(it, str | Fraction) else "?" for it in cells)
        seen[label] = seen.get(label, 0) + 1
        label += f" {seen[label]}" if seen[label] > 1 else ""
        found.append(replace(row, label=label, fields={**row.fields, "name": label}))
    return found
