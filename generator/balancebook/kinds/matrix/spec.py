"""What a `matrix` analysis may say."""

import math
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
    model_validator,
)

from balancebook.core import limits
from balancebook.core.errors import UP, DesignError, Problems, refuse, suggest
from balancebook.core.validation import StrictTable, wrong_type
from balancebook.kinds.fields import Name, Names, Resources, Whole, between, how_many, scope_of
from balancebook.kinds.kind import FigureAxes, Spec
from balancebook.kinds.matrix import nfg
from balancebook.kinds.matrix.layout import Expected
from balancebook.kinds.matrix.payoffs import OPTIONS, Payoffs, inline, read_payoffs
from balancebook.kinds.matrix.spreadsheet import read_spreadsheet
from balancebook.sheets.keys import Columns, SheetKeys
from balancebook.sheets.reading import Reading

BUNDLES = 5_000
REALISED_CELLS = 400
DENOMINATOR = 10**60


def _other_keys(info: ValidationInfo) -> dict[str, Any]:
    """With `columns` as the options' names, and `assigned` as its other form."""
    if not {"players", "rows", "columns", "resources", *SheetKeys.model_fields} <= info.data.keys():
        raise DesignError  # they have errors of their own
    if isinstance(columns := info.data["columns"], dict):
        return {**info.data, "columns": (), "assigned": columns}
    return {**info.data, "assigned": {}}


def _from_design(raw: Any, info: ValidationInfo) -> Payoffs:
    return read_payoffs(inline(raw, scope_of(info)), _other_keys(info), scope_of(info))


def _from_file(raw: Any, info: ValidationInfo) -> Payoffs:
    if not isinstance(raw, str):
        raise wrong_type(raw, "the name of a spreadsheet or an `.nfg` file")
    scope = scope_of(info)
    name, data = scope.read_file(raw)
    given = _other_keys(info)
    if name.lower().endswith(".nfg"):
        return read_payoffs(nfg.read_nfg(name, data, OPTIONS), given, scope)
    keys = SheetKeys.model_construct(**{key: given[key] for key in SheetKeys.model_fields})
    expected = Expected({*scope.names, *given["resources"]}, given["rows"], given["columns"])
    try:
        raw_table = read_spreadsheet(name, data, keys, given["assigned"], expected, scope)
    except DesignError as error:
        # These are already at their own keys, which are beside `file` and not under it.
        raise DesignError(
            replace(it, key=(UP, *it.key)) if it.key else it for it in error.problems
        ) from None
    return read_payoffs(raw_table, given, scope)


def _or_headings(raw: Any, as_options: ValidatorFunctionWrapHandler) -> Any:
    return TypeAdapter(Columns).validate_python(raw) if isinstance(raw, dict) else as_options(raw)


Options = Annotated[Names, how_many(1, OPTIONS, "options")]
OptionsOrHeadings = Annotated[
    Options, WrapValidator(_or_headings), WithJsonSchema({"type": ["array", "string", "object"]})
]
Pieces = Annotated[Whole, between(0, 30)]


class Realise(StrictTable):
    min_pieces: Pieces = Field(default=1, description="The fewest pieces in a player's bundle.")
    max_pieces: Pieces = Field(default=3, description="The most pieces in a player's bundle.")


class MatrixSpec(SheetKeys, Spec):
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
    ALTERNATIVES: ClassVar = {"": ("payoffs", "file sheet header where encoding")}

    players: Annotated[Names, how_many(2, 2, "players")] = Field(
        (), description="The row player, then the column player."
    )
    rows: Options = Field((), description="The row player's options.")
    columns: OptionsOrHeadings = Field(
        (),
        description="The column player's options, or `{ name = 'Move' }` for a file's row names.",
    )
    resources: Resources = Field({}, description="What each resource is worth; cells may use them.")
    payoffs: Annotated[
        Payoffs | None, PlainValidator(_from_design), WithJsonSchema({"type": ["array", "string"]})
    ] = Field(None, description="A list of rows. A cell is one payoff, or [row's, column's].")
    file: Annotated[
        Payoffs | None, PlainValidator(_from_file), WithJsonSchema({"type": "string"})
    ] = Field(None, description="A spreadsheet or an `.nfg` file, in place of `payoffs`.")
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

    @property
    def reading(self) -> Reading | None:
        return self.table.reading

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        if (self.payoffs is None) == (self.file is None):
            raise refuse("a matrix needs either `payoffs` or `file`", "give exactly one of them")
        problems, table = Problems(), self.table
        for_sheets = self.model_fields_set & SheetKeys.model_fields.keys()
        for_sheets |= {"columns"} if isinstance(self.columns, dict) else set()
        for key in sorted(for_sheets) if not table.reading else ():
            problems.add("this goes with a spreadsheet in `file`", "remove it", (key,))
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
