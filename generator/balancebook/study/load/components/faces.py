"""Which of a component's fields may be shown to players, though no rule reads them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from balancebook.core import words
from balancebook.core.errors import refuse, suggest
from balancebook.language.objects import Missing, Piece, Pool, field_among


def read_face(typed: Sequence[str] | None, fields: Sequence[str]) -> tuple[str, ...] | None:
    if typed is None:
        return None
    found = []
    for position, name in enumerate(typed):
        if (field := field_among(name, fields)) is None:
            message = f"no piece has a field `{name}`"
            raise refuse(message, suggest(name, fields), ("face", position))
        found.append(field)
    return tuple(found)


def with_faces(pool: Pool, face: tuple[str, ...] | None, design_strings: str) -> Pool:
    pieces = [it for it, _ in pool.runs if isinstance(it, Piece)]
    spelled = {field for it in pieces for field in _spelled_in_label(it, design_strings)}
    told_by = tuple(sorted({*(face or ()), *pool.counted_by, *spelled}))
    if face is None and not told_by:
        return pool
    shown = [replace(it, face=face, told_by=told_by) for it in pieces]
    return replace(pool, runs=tuple(zip(shown, (n for _, n in pool.runs), strict=True)))


def _spelled_in_label(piece: Piece, design_strings: str) -> Iterator[str]:
    """A design that asks about `Ace (spades)` reads the suit."""
    if f"{piece.label} (" not in design_strings:
        return
    for rest in re.findall(rf"{re.escape(piece.label)} \((?=(.*))", design_strings):
        for field, value in piece.fields.items():
            if not isinstance(value, Missing):
                said = value if isinstance(value, str) else f"{field} {words.label(value)}"
                if re.search(rf"(^|, ){re.escape(said)}(, |\))", rest):
                    yield field
