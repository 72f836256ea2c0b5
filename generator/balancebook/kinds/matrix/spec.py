"""What a `matrix` analysis may say."""

import math
from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from balancebook.core import limits
from balancebook.core.errors import DesignError, Problems, beside, refuse, suggest, under
from balancebook.core.validation import StrictTable, wrong_type
from balancebook.kinds.fields import (
    RANGE_SCHEMA,
    Names,
    NameText,
    Resources,
    Whole,
    between,
    how_many,
    read_options,
    scope_of,
)
from balancebook.kinds.kind import FigureAxes, Spec
from balancebook.kinds.matrix import nfg
from balancebook.kinds.matrix.payoffs import Payoffs, by_formula, inline, read_payoffs
from balancebook.kinds.matrix.spreadsheet import read_spreadsheet
from balancebook.language.formula import Formula
from balancebook.language.objects import Object
from balancebook.sheets.cells.blanks import Blanks
from balancebook.sheets.keys import HeadingsByField, SheetKeys
from balancebook.sheets.labelled.expected import ExpectedTable
from balancebook.sheets.reading import Reading

BUNDLES = 5_000
REALISED_CELLS = 400


def _other_keys(info: ValidationInfo) -> dict[str, Any]:
    """With `columns` as the options' names, and `assigned` as its other form."""
    if not {"players", "rows", "columns", "resources", *SheetKeys.model_fields} <= info.data.keys():
        raise DesignError  # they have errors of their own
    if info.data.get("payoff"):
        raise refuse("there is a `payoff` too", "keep one of them")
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
        return read_payoffs(nfg.read_nfg(name, data, limits.OPTIONS), given, scope)
    keys = SheetKeys.model_construct(**{key: given[key] for key in SheetKeys.model_fields})
    expected = ExpectedTable(
        {*scope.names, *given["resources"]}, given["rows"], given["columns"], Blanks(keys.blank)
    )
    try:
        raw_table = read_spreadsheet(name, data, keys, given["assigned"], expected, scope)
    except DesignError as error:
        raise beside(error) from None
    return read_payoffs(raw_table, given, scope)


def _formulas(raw: Any, info: ValidationInfo) -> tuple[Formula, ...]:
    if "resources" not in info.data:
        raise DesignError
    parts = raw if isinstance(raw, list) else [raw]
    if isinstance(raw, list) and any(isinstance(it, list) for it in raw):
        raise refuse("this is a table, and not a formula", "call it `payoffs`")
    if isinstance(raw, list) and len(raw) != 2:
        raise refuse(f"there are {len(raw)} formulas", "give one, or `[row's, column's]`")
    for part in parts:
        if isinstance(part, bool) or not isinstance(part, str | int | Fraction):
            raise wrong_type(part, "a formula in `row` and `column`", "put it in quotes")
    own = ["row", "column", *info.data["resources"]]
    return tuple(scope_of(info).formula(str(part), own) for part in parts)


def _options(raw: Any, info: ValidationInfo) -> Any:
    """A formula needs what each option stands for, and not only its name."""
    if "payoff" not in info.data:
        raise DesignError
    if info.data["payoff"]:
        return read_options(raw, scope_of(info), limits.OPTIONS)
    if isinstance(raw, dict) and info.field_name == "columns":
        return TypeAdapter(HeadingsByField).validate_python(raw)
    return _NAMES.validate_python(raw, context=info.context)


_NAMES = TypeAdapter[tuple[str, ...]](
    Annotated[Names, how_many(1, limits.OPTIONS, "options")], config={"defer_build": True}
)
RowOptions = Annotated[Any, PlainValidator(_options), WithJsonSchema(RANGE_SCHEMA)]
ColumnsOrHeadings = Annotated[RowOptions, WithJsonSchema({"type": ["array", "string", "object"]})]
PieceCount = Annotated[Whole, between(0, 30)]


class Realise(StrictTable):
    min_pieces: PieceCount = Field(default=1, description="The fewest pieces in a player's bundle.")
    max_pieces: PieceCount = Field(default=3, description="The most pieces in a player's bundle.")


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
    ALTERNATIVES: ClassVar = {
        "": ("payoffs", "payoff", "file sheet header where encoding blank blank_is")
    }
    READS_NAMED_FIELDS: ClassVar[bool] = True

    players: Annotated[Names, how_many(2, 2, "players")] = Field(
        (), description="The row player, then the column player."
    )
    resources: Resources = Field({}, description="What each resource is worth; cells may use them.")
    payoff: Annotated[
        tuple[Formula, ...], PlainValidator(_formulas), WithJsonSchema(RANGE_SCHEMA)
    ] = Field((), description="A formula in `row` and `column`, or a pair, in place of `payoffs`.")
    rows: RowOptions = Field((), description="The row player's options.")
    columns: ColumnsOrHeadings = Field(
        (),
        description="The column player's options, or `{ name = 'Move' }` for a file's row names.",
    )
    payoffs: Annotated[
        Payoffs | None, PlainValidator(_from_design), WithJsonSchema({"type": ["array", "string"]})
    ] = Field(None, description="A list of rows. A cell is one payoff, or [row's, column's].")
    file: Annotated[
        Payoffs | None, PlainValidator(_from_file), WithJsonSchema({"type": "string"})
    ] = Field(None, description="A spreadsheet or an `.nfg` file, in place of `payoffs`.")
    paid_to: NameText = Field(
        "", description="Who receives a single payoff. By default, the row player."
    )
    score: Literal["own", "lead"] = Field(
        "own", description="With `lead`, each player counts their own payoff less the other's."
    )
    realise: Realise | None = Field(None, description="Find bundles of resources for each cell.")

    @cached_property
    def table(self) -> Payoffs:
        if written := self.payoffs or self.file:
            return written
        with under("payoff"):
            return by_formula(self.payoff, self.players, self.rows, self.columns, self.resources)

    @property
    def stands_for(self) -> Mapping[str, Collection[Object]]:
        return {"row": self.rows.values(), "column": self.columns.values()} if self.payoff else {}

    @property
    def reading(self) -> Reading | None:
        return self.table.reading

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        if sum(map(bool, (self.payoffs, self.payoff, self.file))) != 1:
            raise refuse("a matrix needs `payoffs`, `payoff` or `file`", "give exactly one of them")
        if self.payoff and not (self.rows and self.columns):
            hint = 'give each a list, a range or a component, as in `rows = "1..6"`'
            raise refuse("a `payoff` needs `rows` and `columns`", hint)
        problems = Problems()
        table = self.table
        for_sheets = self.model_fields_set & SheetKeys.model_fields.keys()
        for_sheets |= {"columns"} if isinstance(self.columns, dict) and not self.payoff else set()
        for key in sorted(for_sheets) if not table.reading else ():
            problems.add("this goes with a spreadsheet in `file`", "remove it", (key,))
        if self.paid_to and self.paid_to not in table.players:
            hint = suggest(self.paid_to, table.players)
            problems.add(f"`{self.paid_to}` is not a player", hint, ("paid_to",))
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
