"""The table of functions: each one's signature, traits and plain implementation.

To add a function, add a row. The type checker and the engines read its traits. The dice engines
also know `join`, `nth`, `only`, `without`, `sets`, `runs` and `trial` by name, and have fast paths for a few others.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from balancebook.core.errors import refuse, suggest
from balancebook.language import cell_dice, decks, dice, syntax
from balancebook.language.boards import lines, routes
from balancebook.language.checking import types
from balancebook.language.checking.types import NUMBERS, ONE_NUMBER, VALUES, Parameter, Type
from balancebook.language.objects import Object
from balancebook.language.operations import arithmetic, builtins, filters, groups, pools
from balancebook.language.operations.reducers import Reducer, Streak
from balancebook.language.syntax import Call, Name, Node

# Functions that only the dice engines call. Their names have a space, so a design cannot type them.
AS_SCALAR = "as scalar"  # requires one number or text
PART_OF = "part of"
STOPPING_FACES = "stopping faces"
EXTRA_FACES = "extra faces"
FACE_COUNTS = "face counts"
BOUND_TRIAL = "bound trial"
IS_SAME = "is same"
JOIN_DRAWN = "join drawn"
CELL_DIE = "cell die"
TEXT_DIE = "text die"
# `deal among(n, left in(a), left in(b))` deals n pieces from several decks, as if shuffled together.
DEAL_AMONG = "deal among"
LEFT_IN = "left in"
FIRST_SHARE = "first share"
ONLY_PIECE = "only piece"
FOR_EACH = "for each"  # a reducer and its comprehension, given the values of its names
REST_OF = "rest of"  # a joined pool, less one of the pools that it was joined from

ResultRule = Callable[[Sequence[Type]], Type]


@dataclass(frozen=True)
class Function:
    run: Callable[..., Object]
    usage: str

    parameters: tuple[Parameter, ...]
    result: ResultRule
    optional: int = 0  # how many of the last parameters may be left out
    is_variadic: bool = False  # the last parameter may be repeated

    is_elementwise: bool = False  # given a pool, it applies to each piece
    is_look_up: bool = False  # it reads its first argument whole, and is elementwise in the rest
    reducer: Reducer | None = None  # with one argument, it reduces a pool to a number
    filters: bool = False  # it keeps some of its first argument's pieces
    makes_groups: bool = False
    sorts: Literal["high first", "low first"] | None = None  # it keeps the first k pieces
    draws: Literal["with replacement", "without replacement"] | None = None
    needs_chance: bool = False  # it is allowed only where dice may be rolled
    needs_atlas: bool = False  # it reads the boards, so `boards.calls` rewrites it
    keeps_unit: bool = False  # given chances, it gives a chance
    reduces_axes: bool = False  # given a figure, it runs over the axes that are not named

    def parameters_for(self, arguments: int) -> Sequence[Parameter]:
        repeats = max(arguments - len(self.parameters), 0)
        return (self.parameters + self.parameters[-1:] * repeats)[:arguments]


def _always(result: Type) -> ResultRule:
    return lambda arguments: result


def _number_for_each_piece(arguments: Sequence[Type]) -> Type:
    return types.elementwise(types.NUMBER, arguments)


def _one_or_each(arguments: Sequence[Type]) -> Type:
    return types.NUMBER if len(arguments) == 1 else _number_for_each_piece(arguments)


def _entry(arguments: Sequence[Type]) -> Type:
    collection, key, *defaults = arguments
    entry = collection.item_type
    for default in defaults:
        entry = types.union(entry, default)
    return types.elementwise(entry, [key])


def _same_pieces(arguments: Sequence[Type]) -> Type:
    return types.holding(types.POOL, [arguments[0].item_type])


def _all_pieces(arguments: Sequence[Type]) -> Type:
    return types.holding(types.POOL, [argument.item_type for argument in arguments])


def _drawn(arguments: Sequence[Type]) -> Type:
    if "again" in arguments[0].shapes and arguments[0] != types.UNKNOWN:
        return types.POOL
    return arguments[0].item_type if len(arguments) == 1 else _same_pieces(arguments)


def _elementwise(
    run: Callable[..., Object], usage: str, arguments: int = 1, keeps_unit: bool = False
) -> Function:
    parameters = (NUMBERS,) * arguments
    return Function(
        run, usage, parameters, _number_for_each_piece, is_elementwise=True, keeps_unit=keeps_unit
    )


def _reduction(
    run: Callable[..., Object], usage: str, reducer: Reducer, on_figures: bool = False
) -> Function:
    return Function(
        run,
        usage,
        (NUMBERS if reducer.reads == "number" else VALUES,),
        _one_or_each,
        reducer=reducer,
        keeps_unit=on_figures,
        reduces_axes=on_figures,
    )


def _extreme(run: Callable[..., Object], name: Literal["min", "max"]) -> Function:
    usage = f"{name}(a, b, ...)` or `{name}(pool)"
    function = _reduction(run, usage, Reducer("number", name), on_figures=True)
    return replace(function, is_variadic=True, is_elementwise=True)


def _grouping(run: Callable[..., Object], usage: str, *parameters: Parameter) -> Function:
    optional = len(parameters) - 1
    return Function(run, usage, parameters, _always(types.POOL), optional, makes_groups=True)


def _rolling_again(run: Callable[..., Object], usage: str, result: Type) -> Function:
    parameters = (types.FACES, VALUES, ONE_NUMBER)
    return Function(run, usage, parameters, _always(result), optional=2, needs_chance=True)


def _internal(run: Callable[..., Object], result: Type) -> Function:
    return Function(run, "", (types.ANYTHING,), _always(result), is_variadic=True)


def _needs_an_engine(*_: Object) -> Object:
    raise AssertionError("only the dice engines roll and deal")


FUNCTIONS = {
    "min": _extreme(pools.least, "min"),
    "max": _extreme(pools.most, "max"),
    "abs": _elementwise(builtins.over_pieces(arithmetic.absolute), "abs(x)", keeps_unit=True),
    "floor": _elementwise(builtins.rounding(arithmetic.floor), "floor(x)"),
    "ceil": _elementwise(builtins.rounding(arithmetic.ceil), "ceil(x)"),
    "round": _elementwise(builtins.rounding(arithmetic.nearest), "round(x)"),
    "sqrt": _elementwise(builtins.over_pieces(arithmetic.root), "sqrt(x)"),
    "clamp": _elementwise(
        builtins.over_pieces(builtins.clamp), "clamp(x, lo, hi)", 3, keeps_unit=True
    ),
    "triangular": _elementwise(builtins.over_pieces(builtins.triangular), "triangular(n)"),
    "nth": Function(builtins.nth, "nth(list, i)", (types.A_LIST, NUMBERS), _entry, is_look_up=True),
    "get": Function(
        builtins.get,
        "get(table, key, default)",
        (types.A_TABLE, VALUES, types.STORABLE),
        _entry,
        optional=1,
        is_look_up=True,
    ),
    "sum": _reduction(pools.total, "sum(pool)", Reducer("number", "sum"), on_figures=True),
    "mean": _reduction(pools.mean, "mean(pool)", Reducer("number", "mean"), on_figures=True),
    "count": _reduction(pools.count, "count(pool)", Reducer("truth", "sum")),
    "size": _reduction(pools.size, "size(pool)", Reducer("nothing", "sum")),
    "distinct": _reduction(
        pools.distinct,
        "distinct(pool)",
        Reducer("face", Streak(on_same="keep", on_next="grow", on_other="grow")),
    ),
    "largest_set": _reduction(
        pools.largest_set,
        "largest_set(pool)",
        Reducer("face", Streak(on_same="grow", on_next="restart", on_other="restart")),
    ),
    "longest_run": _reduction(
        pools.longest_run,
        "longest_run(pool)",
        Reducer("number", Streak(on_same="keep", on_next="grow", on_other="restart")),
    ),
    "highest": Function(
        pools.highest, "highest(pool, k)", (NUMBERS, ONE_NUMBER), _same_pieces, sorts="high first"
    ),
    "lowest": Function(
        pools.lowest, "lowest(pool, k)", (NUMBERS, ONE_NUMBER), _same_pieces, sorts="low first"
    ),
    "join": Function(pools.join, "join(a, b, ...)", (VALUES,), _all_pieces, is_variadic=True),
    "only": Function(
        filters.only, "only(pool, condition)", (VALUES, VALUES), _same_pieces, filters=True
    ),
    "without": Function(
        filters.without, "without(a, b)", (VALUES, VALUES), _same_pieces, filters=True
    ),
    "piece": Function(
        filters.piece, "piece(component, 'Name')", (types.A_DECK, VALUES), _entry, is_look_up=True
    ),
    "sets": _grouping(groups.sets, "sets(pool)", VALUES),
    "runs": _grouping(groups.runs, "runs(pool)", NUMBERS),
    "groups": _grouping(groups.groups, "groups(pool)` or `groups(pool, k)", NUMBERS, ONE_NUMBER),
    "d": Function(builtins.numbered_die, "d(sides)", (ONE_NUMBER,), _always(types.POOL)),
    "roll": Function(
        _needs_an_engine,
        "roll(component)` or `roll(component, n)",
        (types.A_DIE, ONE_NUMBER),
        _drawn,
        optional=1,
        draws="with replacement",
        needs_chance=True,
    ),
    "deal": Function(
        _needs_an_engine,
        "deal(component)` or `deal(component, n)",
        (types.A_DECK, ONE_NUMBER),
        _drawn,
        optional=1,
        draws="without replacement",
        needs_chance=True,
    ),
    "explode": _rolling_again(
        dice.explode, "roll(explode(d6))` or `roll(explode(d6, [5, 6], 2))", types.DIE
    ),
    "again": _rolling_again(
        dice.again, "roll(again(d10), 4)` or `roll(again(d10, [9, 10], 2), 4)", types.AGAIN
    ),
    "trial": Function(
        _needs_an_engine,
        "roll(trial(sum(roll(d6, 3))), 6)",
        (types.ONE_VALUE,),
        _always(types.DIE),
        needs_chance=True,
    ),
    "reroll": Function(
        dice.reroll,
        "roll(reroll(d6, [1, 2]))",
        (types.FACES, VALUES),
        _always(types.DIE),
        needs_chance=True,
    ),
    AS_SCALAR: Function(pools.face_of, "", (types.ONE_VALUE,), _always(types.SCALAR)),
    PART_OF: _internal(decks.part_of, types.POOL),
    STOPPING_FACES: _internal(dice.stopping_faces, types.DIE),
    EXTRA_FACES: _internal(dice.extra_faces, types.DIE),
    FACE_COUNTS: _internal(dice.face_counts, types.DIE),
    BOUND_TRIAL: _internal(lambda trial, *inputs: replace(trial, inputs=inputs), types.DIE),
    JOIN_DRAWN: _internal(pools.join_as, types.POOL),
    CELL_DIE: _internal(cell_dice.die_in_cell, types.DIE),
    TEXT_DIE: _internal(cell_dice.die_in_text, types.DIE),
    DEAL_AMONG: _internal(_needs_an_engine, types.POOL),
    LEFT_IN: replace(_internal(_needs_an_engine, types.NUMBER), draws="without replacement"),
    FIRST_SHARE: _internal(dice.first_share, types.DIE),
    ONLY_PIECE: _internal(pools.only_piece, types.SCALAR),
    REST_OF: _internal(filters.without, types.POOL),
    IS_SAME: _internal(lambda one, other: Fraction(one == other), types.TRUTH),
    FOR_EACH: _internal(lambda formula, *values: formula.run(values), types.NUMBER),
    syntax.FIELD_NAMED: Function(
        pools.field_named,
        "nth(list, i)` or `get(table, key)",
        (types.PIECES, VALUES),
        lambda arguments: types.elementwise(types.SCALAR, arguments),
        is_elementwise=True,
    ),
    syntax.IS: Function(
        filters.are_alike,
        "a is b",
        (VALUES, VALUES),
        lambda arguments: types.elementwise(types.TRUTH, arguments),
        is_elementwise=True,
    ),
}


def with_atlas(name: str) -> str:
    """The name of the function that is given the atlas."""
    return f"{name} "


def _add_for_boards(
    run: Callable[..., Object], usage: str, result: ResultRule, arguments: int, optional: int = 0
) -> None:
    name = usage.partition("(")[0]

    def without_boards(*_: Object) -> Object:
        hint = "give a component a `grid`, `links` or `neighbours`"
        raise refuse(f"`{name}` needs a board, and this design has none", hint)

    def given_boards(atlas: Object, fields: Object, *values: Object) -> Object:
        return run(atlas, *([fields] if name in ("distance", "joined") else []), *values)

    own = (VALUES,) * arguments
    FUNCTIONS[name] = Function(without_boards, usage, own, result, optional, needs_atlas=True)
    FUNCTIONS[with_atlas(name)] = Function(
        given_boards, usage, (types.A_TABLE, ONE_NUMBER, *own), lambda it: result(it[2:]), optional
    )


def _one_or_for_each_end(result: Type) -> ResultRule:
    return lambda it: types.union(result, types.elementwise(result, it[:2]))


def _piece_for_each(arguments: Sequence[Type]) -> Type:
    return types.elementwise(types.SCALAR, arguments)


_add_for_boards(routes.neighbours, "neighbours(space)", _always(types.POOL), 1)
_add_for_boards(routes.touching, "touching(thing, component)", _always(types.POOL), 2)
_add_for_boards(
    routes.distance, "distance(a, b, over, cost)", _one_or_for_each_end(types.NUMBER), 4, 2
)
_add_for_boards(routes.joined, "joined(a, b, over)", _one_or_for_each_end(types.TRUTH), 3, 1)
_add_for_boards(routes.region, "region(space, over)", _always(types.POOL), 2, 1)
_add_for_boards(routes.regions, "regions(spaces)", _always(types.POOL), 1)
_add_for_boards(routes.longest_path, "longest_path(links, over)", _always(types.NUMBER), 2, 1)
_add_for_boards(lines.directions, "directions(board)", _always(types.POOL), 1)
_add_for_boards(lines.turned, "turned(direction, n)", _piece_for_each, 2)
_add_for_boards(
    lines.step, "step(space, direction)` or `step(space, dx, dy)", _piece_for_each, 3, 1
)
_add_for_boards(lines.line, "line(space, direction)", _always(types.POOL), 2)
_add_for_boards(lines.longest_line, "longest_line(spaces)", _always(types.NUMBER), 1)
_NO_TRAITS = Function(_needs_an_engine, "", (), _always(types.UNKNOWN))


def function_names(with_chance: bool) -> list[str]:
    """The functions that a designer may call."""
    return [
        name
        for name, function in FUNCTIONS.items()
        if " " not in name and (with_chance or not function.needs_chance)
    ]


def function_for(call: Call, with_chance: bool = True) -> Function:
    """The function that a call names. Raises DesignError unless the arguments' number fits it."""
    if not isinstance(call.target, Name):
        raise refuse("only functions and figures take arguments", "remove the brackets")
    name = call.target.name
    if (function := FUNCTIONS.get(name)) is None:
        raise refuse(f"there is no function `{name}`", suggest(name, function_names(with_chance)))
    if function.needs_chance and not with_chance:
        hint = "roll and deal in the `let` of an `odds` or `process` analysis"
        raise refuse(f"`{name}` involves chance, but a definite number is needed here", hint)
    extra = len(call.arguments) - len(function.parameters)
    if call.named or extra < -function.optional or (extra > 0 and not function.is_variadic):
        raise refuse(f"`{name}` has the wrong arguments", f"write `{function.usage}`")
    return function


def traits_of(node: Node) -> Function:
    """The function that a node calls. Any other node gives a row with no traits."""
    return FUNCTIONS.get(syntax.called(node), _NO_TRAITS)


def reducer_of(node: Node) -> Reducer | None:
    """`max(pool)` reduces a pool, but `max(a, b)` does not."""
    is_unary_call = type(node) is Call and len(node.arguments) == 1
    return traits_of(node).reducer if is_unary_call else None


def is_deal(node: Node) -> bool:
    return traits_of(node).draws == "without replacement"
