"""The cells of a component that `[tune]` may vary."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from balancebook.core import words
from balancebook.core.cell_text import CellText, is_amount, number_of
from balancebook.core.errors import excerpt, refuse, suggest
from balancebook.core.numbers import Label, as_label
from balancebook.language.objects import FieldValue, Missing, field_among
from balancebook.sheets.cells.typed import typed_text
from balancebook.study.load.components.definition import Component
from balancebook.study.load.components.edits import positions_of
from balancebook.study.load.components.pieces import Evaluated
from balancebook.study.scope import DesignScope

EVERY_PIECE = "*"
_DIGITS = re.compile(r"\d[\d.,]*")


@dataclass(frozen=True)
class TunedCell:
    component: str
    piece: str
    field: str
    source: str  # the field that its value is read from
    positions: tuple[int, ...]  # of the rows that have the piece's name
    value: FieldValue
    # Its column's words for yes and no.
    marks: Mapping[Fraction | None, CellText] = dataclasses.field(compare=False)
    blank: Fraction  # what it is if it is empty

    @property
    def name(self) -> str:
        return f"{self.component}.{self.piece}.{self.field}"

    @property
    def title(self) -> str:
        return words.cell_name(self.piece, self.field.replace("_", " "))

    @property
    def present(self) -> Label:
        assert not isinstance(self.value, Missing)
        number = number_of(self.value)
        found = self.value if number is None else number
        return str(found) if isinstance(found, str) else as_label(found)

    def holding(self, value: Label) -> Fraction | str:
        """The value in this cell's own style, such as `4+` or `Yes`."""
        if isinstance(value, str):
            return value
        number = Fraction(value)
        if is_amount(self.value) and min(number, number_of(self.value) or 0) >= 0:
            return CellText(_DIGITS.sub(words.plain(number), str(self.value), count=1), number)
        return self.marks.get(number, number)

    def holds(self, value: Label, rows: Sequence[Evaluated]) -> bool:
        """Whether it has this value in the rows, which may be another version's."""
        found = rows[self.positions[0]].fields.get(self.source, self.blank)
        return value in (found, number_of(found))

    def read(self, label: Label) -> Label:
        """A value in a range may be written as the cell is, such as `4+`."""
        if not isinstance(label, str) or isinstance(self.present, str):
            return label
        marks = {str(text): number for number, text in self.marks.items() if number is not None}
        number = number_of(typed_text(label, marks))
        return label if number is None else as_label(number)

    def in_words(self, value: Label) -> str:
        """Such as `Goblin: 3 → 4 points`."""
        before, after = (words.label(self.holding(it)) for it in (self.present, value))
        if isinstance(value, str) or self.marks:
            return f"{self.title}: {before} → {after}"
        unit = "copies" if self.field == "count" else self.field.replace("_", " ")
        return f"{self.piece}: {before} → {after} {unit}"


def cells_named(
    name: str, components: Mapping[str, Component], scope: DesignScope
) -> list[TunedCell]:
    """Such as `units.Goblin.points`. A `*` stands for every piece whose cell holds something."""
    owner, _, rest = name.partition(".")
    piece, _, typed = rest.rpartition(".")
    if not piece:
        raise refuse(
            "this names no cell",
            f'write `"{owner}.PIECE.FIELD"`, or `"{owner}.*.FIELD"` for a column',
        )
    component = components[owner]
    fields = [it for it in (*component.fields, "count") if it != "name"]
    if (field := field_among(typed, fields)) is None:
        raise refuse(f"no piece has a field `{excerpt(typed)}` to vary", suggest(typed, fields))
    rows = component.rows(scope)
    # A column such as Copies is also the count, and only the count reads `3x` as a number.
    source = "count" if "count" in component.fields_by_column[field] else field
    blank = component.defaults.get(source, Fraction(source == "count"))
    values = [row.fields.get(source, blank) for row in rows]
    marks = {it.number: it for it in values if isinstance(it, CellText) and not is_amount(it)}
    pieces = [piece.strip("\"'")]
    if piece == EVERY_PIECE:
        kept = component.kept(rows, scope)
        pieces = [
            it.label for it in kept if source == "count" or _is_filled(it.fields.get(field), marks)
        ]
    if not pieces:
        raise refuse(f"no cell under `{field}` holds a number", "fill them in, or name one piece")
    cells = []
    for each in dict.fromkeys(pieces):
        if not (positions := positions_of(rows, each)):
            raise refuse(f"no piece is `{excerpt(each)}`", suggest(each, [it.label for it in rows]))
        value = values[positions[0]]
        if isinstance(value, Missing):
            raise value.error()
        if any(values[it] != value for it in positions):
            raise refuse(
                f"two different pieces are called `{excerpt(each)}`", "give each a name of its own"
            )
        cells.append(
            TunedCell(
                owner,
                rows[positions[0]].label,
                field,
                source,
                tuple(positions),
                value,
                marks if 1 in marks else {},
                blank,
            )
        )
    return cells


def _is_filled(value: FieldValue | None, marks: Mapping[Fraction | None, CellText]) -> bool:
    """A dash or a question mark among numbers is left alone."""
    is_a_note = (
        isinstance(value, CellText)
        and not is_amount(value)
        and (value.number is None or 1 not in marks)
    )
    return value is not None and not is_a_note
