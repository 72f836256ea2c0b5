"""What a `matchups` analysis may say."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from balancebook.core import limits
from balancebook.core.errors import DesignError, Problems, beside, refuse, suggest
from balancebook.core.validation import wrong_type
from balancebook.kinds.chance_fields import Formulas, named_formulas, one_formula
from balancebook.kinds.fields import RANGE_SCHEMA, Whole, read_options, scope_of
from balancebook.kinds.kind import FigureAxes, Spec
from balancebook.kinds.matchups.files import read_pairings
from balancebook.kinds.matchups.files.listing import FIELDS
from balancebook.kinds.matchups.pairings import Pairings
from balancebook.language import syntax
from balancebook.language.formula import Formula
from balancebook.language.functions import traits_of
from balancebook.language.objects import Object
from balancebook.sheets.keys import HeadingsByField, SheetKeys
from balancebook.sheets.reading import Reading

_SIDES = ["mine", "theirs"]
_FOR_FILES = (*SheetKeys.model_fields, "columns", "winner")


def _options(raw: Any, info: ValidationInfo) -> dict[str, Object]:
    if len(options := read_options(raw, scope_of(info), limits.OPTIONS)) < 2:
        raise refuse("there is only one option", "give a component or a list with two or more")
    return options


def _scale(out_of: int) -> int:
    if out_of not in (1, 10, 100):
        raise refuse(f"results cannot be out of {out_of:,}", "use 1, 10 or 100")
    return out_of


def _known_fields(columns: HeadingsByField) -> HeadingsByField:
    for name in columns:
        if name not in FIELDS:
            raise refuse("unknown key", suggest(name, FIELDS), (name,))
    return columns


def _from_file(raw: Any, info: ValidationInfo) -> Pairings:
    if not isinstance(raw, str):
        raise wrong_type(raw, "the name of a spreadsheet")
    scope = scope_of(info)
    given = info.data
    name, data = scope.read_file(raw)
    if not {*_FOR_FILES, "out_of"} <= given.keys():
        raise DesignError  # they have errors of their own
    keys = SheetKeys.model_construct(**{key: given[key] for key in SheetKeys.model_fields})
    try:
        return read_pairings(
            name, data, keys, given["columns"], given["out_of"], given["winner"], scope
        )
    except DesignError as error:
        raise beside(error) from None


class MatchupsSpec(SheetKeys, Spec):
    """Every option against every other."""

    FIGURES: ClassVar[FigureAxes] = {
        "result": ("mine", "theirs"),
        "average": ("option",),
        "mix": ("option",),
        "edge": ("option",),
        "viable": (),
    }
    ALTERNATIVES: ClassVar = {
        "": ("from let result", "file sheet header where encoding blank blank_is columns winner")
    }
    READS_NAMED_FIELDS: ClassVar[bool] = True

    options: Annotated[
        dict[str, Object], PlainValidator(_options), WithJsonSchema(RANGE_SCHEMA)
    ] = Field({}, alias="from", description="The options: a component or a list.")
    let: Annotated[Formulas, *named_formulas(lambda read: (_SIDES, {}))] = Field(
        {}, description="Name a step on the way to `result`."
    )
    result: Annotated[Formula | None, *one_formula(lambda read: ([*_SIDES, *read["let"]], {}))] = (
        Field(None, description="The share of the wins that `mine` takes against `theirs`.")
    )
    out_of: Annotated[Whole, AfterValidator(_scale)] = Field(
        0, description="What results are out of: 1, 10 or 100."
    )
    columns: Annotated[HeadingsByField, AfterValidator(_known_fields)] = Field(
        {},
        description="For a row for each pairing: the headings of `mine`, `theirs`, `result` and `games`.",
    )
    winner: Annotated[
        Literal["row", "column"] | None, WithJsonSchema({"enum": ["row", "column"]})
    ] = Field(
        None, description="Whose result each cell of a grid is: the `row`'s, or the `column`'s."
    )
    file: Annotated[
        Pairings | None, PlainValidator(_from_file), WithJsonSchema({"type": "string"})
    ] = Field(None, description="A matchup chart, in place of `from` and `result`.")

    @property
    def reading(self) -> Reading | None:
        return self.file.reading if self.file else None

    @property
    def stands_for(self) -> Mapping[str, Collection[Object]]:
        return dict.fromkeys(_SIDES, self.options.values())

    def pilot(self, number: int) -> Self | None:
        if not self.file:
            return None
        return self.model_copy(update={"file": self.file.with_other_luck(number)})

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        if self.file and (self.options or self.result or self.let):
            raise refuse(
                "a `file` has its own options and results", "remove `from`, `let` and `result`"
            )
        if not self.file and not (self.options and self.result):
            raise refuse("matchups need `from` with `result`, or a `file`", "add them")
        problems = Problems()
        for key in () if self.file else self.model_fields_set.intersection(_FOR_FILES):
            problems.add("this goes with `file`", "remove it", (key,))
        formulas = {("let", name): it for name, it in self.let.items()}
        for place, formula in (*formulas.items(), (("result",), self.result)):
            if formula and any(traits_of(it).needs_chance for it in syntax.walk(formula.tree)):
                hint = "roll it in an `odds` analysis with a `sweep`, and read that figure here"
                problems.add("nothing can be rolled or dealt here", hint, place)
        problems.stop_if_any()
        return self
