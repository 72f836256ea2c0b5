"""The numbers of a piece that may be changed, and how far."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from balancebook.core.cell_text import number_of
from balancebook.core.errors import DesignError
from balancebook.core.numbers import Label, as_label
from balancebook.language.objects import field_among
from balancebook.study.load.components.cells import TunedCell, cells_named
from balancebook.study.load.design import Design

# Not in quotes, a name, a range or a fraction. It may be the size of a die.
_NUMBER_IN_AN_EFFECT = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w.\[])(d?)(\d+)(?![\w.])""")
_STATEMENT = re.compile(r"[=(]|\b(adjust|draw|repeat)\b")


@dataclass(frozen=True)
class Lever:
    cell: TunedCell
    present: Fraction
    step: Fraction  # one step toward a stronger piece
    lowest: Fraction
    highest: Fraction
    span: tuple[int, int] | None = None  # of the number, if the cell is an effect

    def room(self, direction: int) -> int:
        """How many steps it may go. 1 is toward stronger."""
        end = self.highest if direction * self.step > 0 else self.lowest
        return int(abs((end - self.present) / self.step))

    def number(self, steps: int) -> Fraction:
        return self.present + steps * self.step

    def value(self, steps: int) -> Label:
        """Of the cell."""
        number = self.number(steps)
        if not self.span:
            return as_label(number)
        text = str(self.cell.value)
        return f"{text[: self.span[0]]}{number}{text[self.span[1] :]}"


def _of_a_number(cell: TunedCell, design: Design, sign: int) -> Lever:
    rows = design.components[cell.component].rows(design.scope)
    cells = (it.fields.get(cell.source, cell.blank) for it in rows)
    found = (it if isinstance(it, Fraction) else number_of(it) for it in cells)
    column = [it for it in found if isinstance(it, Fraction)]
    present = Fraction(cell.present)
    step = Fraction(sign, math.lcm(*(it.denominator for it in column)))
    highest = max([*column, Fraction(1)] if cell.marks else [*column, 2 * max(column) + 2])
    return Lever(cell, present, step, min([*column, Fraction(0)]), highest)


def _of_an_effect(cell: TunedCell) -> Iterator[Lever]:
    text = str(cell.value)
    for it in _NUMBER_IN_AN_EFFECT.finditer(text) if _STATEMENT.search(text) else ():
        if it[2]:
            present = Fraction(it[2])
            yield Lever(
                cell, present, Fraction(1), Fraction(2 * len(it[1])), 2 * present + 2, it.span(2)
            )


def levers_of(
    design: Design, piece: str, signs: Mapping[str, int], fields_read: Collection[str]
) -> list[Lever]:
    """`signs` are as in `Standing.levers`. Those that should be prices come first."""
    found: list[Lever] = []
    for name, component in design.components.items():
        wanted = (field_among(it, component.fields) for it in (*signs, *sorted(fields_read)))
        for field in dict.fromkeys(filter(None, wanted)):
            with suppress(DesignError):  # another component has the piece
                (cell,) = cells_named(f"{name}.{piece}.{field}", design.components, design.scope)
                if isinstance(cell.present, str):
                    found += _of_an_effect(cell)
                elif field in signs:
                    found.append(_of_a_number(cell, design, signs[field]))
        if found:
            break
    return found
