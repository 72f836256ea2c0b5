"""The board and its terrain, as a designer writes them."""

import unicodedata
from fractions import Fraction
from typing import Annotated, Self

from pydantic import Field, model_validator

from balancebook.core import limits, words
from balancebook.core.errors import Problem, Problems, listing, refuse
from balancebook.core.validation import StrictTable
from balancebook.engines.territory.rules import GAP, MOST_HOLES, PLAIN, SIDE, TERRAINS, Terrain
from balancebook.kinds.fields import NO_REPEATS, Exact, Several, Share, Whole, between, how_many
from balancebook.language import objects
from balancebook.language.objects import Piece

WORTH = 10_000

BoardSizes = Annotated[
    Several[Annotated[Whole, between(1, SIDE)]], NO_REPEATS, how_many(1, SIDE, "sizes")
]
Worth = Annotated[Exact, between(-WORTH, WORTH)]
TerrainPieces = tuple[tuple[Piece, int], ...]


class BoardTable(StrictTable):
    rows: BoardSizes = Field((), description='Squares down: a number, or a range such as `"4..6"`.')
    columns: BoardSizes = Field((), description="Squares across.")
    holes: Share = Field(Fraction(0), description="The share of squares removed at random.")
    map: str = Field("", description="A character for each square: `.`, `#` or a terrain's symbol.")

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if self.holes > MOST_HOLES:
            raise refuse("that leaves too little board: the limit is 90%", "", ("holes",))
        if "map" not in self.model_fields_set:
            for name in ("rows", "columns"):
                if not getattr(self, name):
                    raise refuse(
                        "this key is missing", "give `rows` and `columns`, or a `map`", (name,)
                    )
        elif self.rows or self.columns:
            raise refuse(
                "a map has its own size", "remove `rows` and `columns`, or the map", ("map",)
            )
        return self


class WorthTable(StrictTable):
    least: Worth = Field(description="No square is worth less.")
    most: Worth = Field(description="No square is worth more.")

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.least > self.most:
            raise refuse("`least` is above `most`", "swap them")
        return self


def terrains_of(
    pieces: TerrainPieces, worth: WorthTable | None, is_mapped: bool
) -> tuple[Terrain, ...]:
    if not pieces:
        return () if worth is None or is_mapped else _every_whole_worth(worth)
    limits.check(len(pieces), TERRAINS, "sorts of terrain")
    if not is_mapped and not any(copies for _, copies in pieces):
        raise refuse("there is no terrain to draw", "give at least one piece a `count` above 0")
    if "value" not in pieces[0][0].fields:
        raise refuse("its pieces have no `value`", "say what a square of each is worth")
    terrains = []
    for piece, copies in pieces:
        value = objects.exact(piece)
        value = min(max(value, worth.least), worth.most) if worth else value
        if abs(value) > WORTH:
            raise refuse(f"`{piece.label}` is worth too much: the limit is {WORTH:,}")
        terrains.append(Terrain(piece.label, value, copies))
    return tuple(terrains)


def _every_whole_worth(worth: WorthTable) -> tuple[Terrain, ...]:
    values = range(objects.whole(worth.least), objects.whole(worth.most) + 1)
    limits.check(len(values), TERRAINS, "different values for a square")
    return tuple(Terrain(str(value), Fraction(value), 1) for value in values)


def _tidied(text: str) -> str:
    """Compose accents and drop emoji variation selectors, so that neither counts as a square."""
    return unicodedata.normalize("NFC", text).replace("\ufe0f", "")


def read_map(text: str, pieces: TerrainPieces) -> tuple[tuple[int, ...], ...]:
    rows = [_tidied(row).strip() for row in text.strip().splitlines()]
    limits.check(max([len(rows), *map(len, rows)]), SIDE, "squares along one side")
    meanings: dict[str, list[int]] = {".": [GAP], "#": [PLAIN]}
    for position, (piece, _) in enumerate(pieces):
        if "symbol" in piece.fields:
            symbol = piece.get("symbol")
            meanings.setdefault(_tidied(words.label(symbol)), []).append(position)
    problems = Problems()
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            message = f"row {number} has {words.counted(len(row), 'square')}, but row 1 has {len(rows[0])}"
            problems.extend([Problem(message, "write `.` where there is no square", quote=row)])
        for symbol in dict.fromkeys(row):
            if symbol not in meanings:
                hint = f"use {listing(meanings)}, or give a piece of the `terrain` that `symbol`"
                problems.extend(
                    [Problem(f"`{symbol}` in row {number} is unknown", hint, quote=row)]
                )
            elif len(meanings[symbol]) > 1:
                problems.add(f"`{symbol}` has two meanings", "give each terrain its own `symbol`")
    problems.stop_if_any()
    if not "".join(rows).strip("."):
        raise refuse("the map has no squares", "write `#` for a plain square")
    return tuple(tuple(meanings[symbol][0] for symbol in row) for row in rows)
