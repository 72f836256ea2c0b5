"""Dice that explode or are rerolled, as plain dice with more faces or uneven ones."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

from balancebook.core import limits, words
from balancebook.core.cell_text import CellText
from balancebook.core.errors import refuse
from balancebook.language import pools, types
from balancebook.language.objects import (
    FieldValue,
    Missing,
    Object,
    Piece,
    Pool,
    definite,
    interpreted,
)

# An explosion is followed until the chance left is below the first of these. Cutting it off at
# the second as well shows whether a mean or an extreme depends on the cut-off.
_LEFT, _LEFT_EARLIER = Fraction(1, 10**16), Fraction(1, 10**12)

Fields = dict[str, FieldValue]


@dataclass(frozen=True)
class Die(Pool):
    """A pool whose copies are relative chances and not real pieces, so it can only be rolled."""

    short_tail: int = 0  # if it explodes: how many faces there are up to the shorter cut-off

    @cached_property
    def static_type(self) -> types.Type:
        return types.DIE


def _combined(before: FieldValue, latest: FieldValue) -> FieldValue:
    """Numbers are added, and text is replaced. A cell such as `$3` is both."""
    if isinstance(before, Missing) or isinstance(latest, Missing):
        return before if isinstance(before, Missing) else latest
    if isinstance(interpreted(before), str) or isinstance(interpreted(latest), str):
        return latest
    total = definite(before) + definite(latest)
    return CellText(latest, Fraction(total)) if isinstance(latest, str) else total


def _added(sofar: Fields, piece: Piece) -> Fields:
    """The fields after one more face."""
    fields = {name: _combined(sofar.get(name, ""), it) for name, it in piece.fields.items()}
    goes_by_value = piece.label == words.plain(definite(piece))
    return {
        **fields,
        "name": words.label(definite(fields["value"])) if goes_by_value and sofar else piece.label,
    }


@lru_cache(maxsize=64)
def explode(component: Object) -> Die:
    faces = [
        (
            it
            if isinstance(it, Piece)
            else Piece(words.plain(definite(it)), {"value": definite(it)}),
            n,
        )
        for it, n in pools.as_pool(component).present()
    ]
    top = max((definite(face) for face, _ in faces), default=0)
    again = [(face, n) for face, n in faces if definite(face) == top]
    stops = [(face, n) for face, n in faces if definite(face) != top]
    if not stops:
        raise refuse("every face is the highest, so this die would explode for ever")
    total = sum(n for _, n in faces)
    levels: list[list[tuple[Piece, int]]] = []
    going: dict[tuple[tuple[str, FieldValue], ...], int] = {(): 1}
    count = short_tail = 0
    while (left := Fraction(sum(going.values()), total ** len(levels))) >= _LEFT:
        count += len(going) * len(stops)
        limits.check(count, limits.EXPLODED_FACES, "or more totals on an exploding die")
        limits.check(len(levels), 500, "or more explosions to follow")
        short_tail = count if left >= _LEFT_EARLIER else short_tail
        ended = (
            (_added(dict(sofar), face), w * n) for sofar, w in going.items() for face, n in stops
        )
        levels.append([(Piece(str(fields["name"]), fields), weight) for fields, weight in ended])
        before, going = going, {}
        for sofar, weight in before.items():
            for face, n in again:
                key = tuple(_added(dict(sofar), face).items())
                going[key] = going.get(key, 0) + weight * n
    runs = (
        (piece, weight * total ** (len(levels) - depth))
        for depth, level in enumerate(levels, 1)
        for piece, weight in level
    )
    return Die(tuple(runs), short_tail=short_tail)


def reroll(component: Object, values: Object) -> Die:
    faces, values = pools.as_pool(component), pools.as_pool(values)
    is_rerolled = [bool(n and pools.contains(values, face)) for face, n in faces.runs]
    again = sum(n for (_, n), rerolled in zip(faces.runs, is_rerolled, strict=True) if rerolled)
    runs = (
        (face, n * (again if rerolled else again + faces.size))
        for (face, n), rerolled in zip(faces.runs, is_rerolled, strict=True)
    )
    return Die(tuple(runs), short_tail=faces.short_tail if isinstance(faces, Die) else 0)
