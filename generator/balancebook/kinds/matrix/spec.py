"""What a `matrix` analysis may say."""

import math
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PlainValidator, ValidationInfo, WithJsonSchema, model_validator

from balancebook.core import limits
from balancebook.core.errors import Problems, refuse, suggest
from balancebook.core.validation import StrictTable, wrong_type
from balancebook.kinds.fields import Name, Names, Resources, Whole, between, how_many, scope_of
from balancebook.kinds.kind import FigureAxes, Spec
from balancebook.kinds.matrix import nfg, spreadsheet
from balancebook.kinds.matrix.payoffs import OPTIONS, Payoffs, inline, read_payoffs

BUNDLES = 5_000
REALISED_CELLS = 400
DENOMINATOR = 10**60


def _from_design(raw: Any, info: ValidationInfo) -> Payoffs:
    return read_payoffs(inline(raw, scope_of(info)), info.data, scope_of(info))


def _from_file(raw: Any, info: ValidationInfo) -> Payoffs:
    if not isinstance(raw, str):
        raise wrong_type(raw, "the name of a `.csv` or `.nfg` file")
    name, data = scope_of(info).read_file(raw)
    known = {*scope_of(info).names, *info.data.get("resources", ())}
    is_gambit = name.lower().endswith(".nfg")
    raw_table = (
        nfg.read_nfg(name, data, OPTIONS) if is_gambit else spreadsheet.read_csv(name, data, known)
    )
    return read_payoffs(raw_table, info.data, scope_of(info))


Options = Annotated[Names, how_many(1, OPTIONS, "options")]
Pieces = Annotated[Whole, between(0, 30)]


class Realise(StrictTable):
    min_pieces: Pieces = Field(default=1, description="The fewest pieces in a player's bundle.")
    max_pieces: Pieces = Field(default=3, description="The most pieces in a player's bundle.")


class MatrixSpec(Spec):
    """Two players choose at once."""

    FIGURES: ClassVar[FigureAxes] = {
        "equilibria": (),
        "value": ("player",),
        "random_value": ("player",),
        "fair_shift": (),
        "mix": ("player", "option"),
        "oddment": ("player", "option"),
        "mix_min": ("player", "option"),
        "mix_max": ("player", "option"),
    }
    ALTERNATIVES: ClassVar = {"": ("payoffs", "file")}

    players: Annotated[Names, how_many(2, 2, "players")] = Field(
        (), description="The row player, then the column player."
    )
    rows: Options = Field((), description="The row player's options.")
    columns: Options = Field((), description="The column player's options.")
    resources: Resources = Field({}, description="What each resource is worth; cells may use them.")
    payoffs: Annotated[
        Payoffs | None, PlainValidator(_from_design), WithJsonSchema({"type": ["array", "string"]})
    ] = Field(None, description="A list of rows. A cell is one payoff, or [row's, column's].")
    file: Annotated[
        Payoffs | None, PlainValidator(_from_file), WithJsonSchema({"type": "string"})
    ] = Field(None, description="A `.csv` or `.nfg` file, in place of `payoffs`.")
    paid_to: Name = Field(
        "", description="Who receives a single payoff. By default, the row player."
    )
    score: Literal["own", "lead"] = Field(
        "own", description="With `lead`, each player counts their own payoff less the other's."
    )
    realise: Realise | None = Field(None, description="Find bundles of resources for each cell.")

    @property
    def table(self) -> Payoffs:
        table = self.payoffs or self.file
        assert table
        return table

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        if (self.payoffs is None) == (self.file is None):
            raise refuse("a matrix needs either `payoffs` or `file`", "give exactly one of them")
        problems, table = Problems(), self.table
        if self.paid_to and self.paid_to not in table.players:
            hint = suggest(self.paid_to, table.players)
            problems.add(f"`{self.paid_to}` is not a player", hint, ("paid_to",))
        cells = (
            cell if isinstance(cell, tuple) else (cell,) for row in table.cells for cell in row
        )
        common = 1
        for denominator in {payoff.denominator for cell in cells for payoff in cell}:
            common = math.lcm(common, denominator) if common <= DENOMINATOR else common
        if common > DENOMINATOR:
            message = "the payoffs' common denominator is too large: the limit is 1e60"
            problems.add(message, "round them", ("payoffs" if self.payoffs else "file",))
        with problems.at("realise"):
            self._can_be_realised()
        problems.stop_if_any()
        return self

    def _can_be_realised(self) -> None:
        if self.realise is None:
            return
        if not self.resources:
            raise refuse("there are no resources to make bundles of", "add `resources`")
        if self.realise.min_pieces > self.realise.max_pieces:
            raise refuse("`min_pieces` is above `max_pieces`", "raise `max_pieces`")
        cells = len(self.table.rows) * len(self.table.columns)
        limits.check(cells, REALISED_CELLS, "cells to realise")
        bundles = math.comb(len(self.resources) + self.realise.max_pieces, len(self.resources))
        limits.check(bundles, BUNDLES, "possible bundles", "lower `max_pieces`")
