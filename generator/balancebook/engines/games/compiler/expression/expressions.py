"""Compile an expression to a value."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from balancebook.core.errors import DesignError, refuse, suggest
from balancebook.engines.games.compiler.assembly.assembler import Assembler, Operand
from balancebook.engines.games.compiler.boards.graph import possible
from balancebook.engines.games.compiler.expression import counted_rolls, formulas, places
from balancebook.engines.games.compiler.expression.board_calls import board_call
from balancebook.engines.games.compiler.expression.comparisons import compared
from balancebook.engines.games.compiler.expression.comprehensions import bound_name, comprehension
from balancebook.engines.games.compiler.names import marks
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import filters, groups, pool_functions, rolls, streams
from balancebook.engines.games.compiler.pools.operators import (
    either,
    lazily,
    logic,
    may_fail,
    negated,
    piece_by_piece,
    plainly,
)
from balancebook.engines.games.compiler.pools.streams import Runs, elementwise, stream
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.sorts import sort_of, widest
from balancebook.engines.games.compiler.singles.tables import can_tabulate, load_whole, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Indexed,
    Known,
    Meld,
    Ratio,
    Slotted,
    Stream,
    entries_of,
    is_pool,
)
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.rules import statements as st
from balancebook.language import syntax
from balancebook.language.cell_dice import die_in_cell
from balancebook.language.functions import FUNCTIONS
from balancebook.language.objects import Missing, Object, Piece, Pool, field_among
from balancebook.language.operations import pools
from balancebook.language.removal import Removals, is_a_test
from balancebook.language.syntax import Node

Thunk = Callable[[], Compiled]
_MOST_NOTICED = 200
# The place of `over`. Where one search serves every option, it is worked out only for that search.
_OVER = {"distance": 2, "joined": 2, "region": 1}
# What people write after a pool's dot, and the function that does it.
_MEANT_AS_FUNCTIONS = {
    **dict.fromkeys(("size", "count", "length", "len"), "size"),
    **dict.fromkeys(("sum", "total"), "sum"),
    **{name: name for name in ("min", "max", "mean")},
}


def value(frame: Frame, node: Node) -> Compiled:
    if not isinstance(node, syntax.Call | syntax.Comparison):
        return _ordinarily(frame, node)
    if found := counted_rolls.kept(frame, node) or counted_rolls.in_place(
        frame, node, value, _ordinarily
    ):
        return found
    # A region is no number, and `board_call` keeps it.
    is_kept = syntax.called(node) != "region"
    if frame.invariants and is_kept and frame.varying.isdisjoint(syntax.names_in(node)):
        return frame.invariants.once(lambda: _ordinarily(replace(frame, invariants=None), node))
    return _ordinarily(frame, node)


def _ordinarily(frame: Frame, node: Node) -> Compiled:
    asm = frame.asm
    asm.step()
    match node:
        case syntax.Constant(constant):
            return Known(constant)
        case syntax.Name(name):
            return frame.look_up(name)
        case syntax.Bound(name):
            return frame.bound[bound_name(name)]
        case syntax.Each():
            return comprehension(frame, node, value)
        case syntax.Field():
            return _field(frame, node)
        case syntax.Call():
            return _call(frame, _as_filter(frame, node))
        case syntax.Binary("and" | "or"):
            return logic(
                asm, node.operator, value(frame, node.left), partial(value, frame, node.right)
            )
        case syntax.Comparison(signs, operands):
            return _chain(frame, value(frame, operands[0]), signs, operands[1:])
        case syntax.Conditional():
            return _conditional(frame, node)
    parts = [value(frame, it) for it in syntax.children(node)]
    match node:
        case syntax.Binary(sign):
            return piece_by_piece(asm, node, partial(scalars.calculate, asm, sign), parts)
        case syntax.Unary("not"):
            return negated(asm, parts[0])
        case syntax.Unary(sign):
            return piece_by_piece(asm, node, partial(scalars.calculate, asm, sign, Ratio(0)), parts)
        case syntax.Span():
            first, last, step = (scalars.whole(asm, it) for it in parts)
            if isinstance(first, int) and isinstance(last, int) and last - first < _MOST_NOTICED:
                frame.whole.learned.notice(map(Fraction, range(first, last + 1)))
            return streams.span(asm, first, last, step)
        case syntax.Items():
            return _list(frame, node, parts)
    raise NotImplementedError(f"games cannot compile {node}")


def _list(frame: Frame, node: syntax.Items, parts: list[Compiled]) -> Compiled:
    asm = frame.asm
    if all(isinstance(it, Known) for it in parts):
        return plainly(asm, node, parts)
    if any(map(is_pool, parts)):
        raise refuse(
            "a list that is worked out in play holds only single things", "write `join(a, b)`"
        )
    items = Runs.allocated(asm, widest(asm, [sort_of(asm, it) for it in parts]), len(parts), True)
    items.clear(asm)
    for part in parts:
        items.add(asm, part, 1)
    return items.stream(asm, _origin(frame, node))


def condition(frame: Frame, node: Node) -> Operand:
    return scalars.truth(frame.asm, value(frame, node))


def _chain(
    frame: Frame, left: Compiled, signs: tuple[str, ...], operands: tuple[Node, ...]
) -> Compiled:
    """As with `and`, nothing is worked out after a link that fails."""
    right = value(frame, operands[0])
    link = compared(frame, signs[0], left, right)
    if len(signs) == 1:
        return link
    return logic(frame.asm, "and", link, partial(_chain, frame, right, signs[1:], operands[1:]))


def _conditional(frame: Frame, node: syntax.Conditional) -> Compiled:
    asm = frame.asm
    test = value(frame, node.test)
    then, otherwise = (partial(value, frame, it) for it in (node.then, node.otherwise))
    if is_pool(test):

        def in_play(item: Compiled, one: Compiled, other: Compiled) -> Compiled:
            return either(asm, scalars.truth(asm, item), lambda: one, lambda: other)

        def when_needed(item: Thunk, one: Thunk, other: Thunk) -> Compiled:
            return either(asm, scalars.truth(asm, item()), one, other)

        parts = [test, then(), otherwise()]
        if any(is_pool(it) and may_fail(asm, it) for it in parts[1:]):
            return lazily(asm, when_needed, parts)
        return piece_by_piece(asm, node, in_play, parts)
    holds = scalars.truth(asm, test)
    if isinstance(holds, int):
        return then() if holds else otherwise()
    return _made_by(frame, node, either(asm, holds, then, otherwise))


def _piece_field(asm: Assembler, owner: Compiled, name: str) -> Compiled:
    """A pile may mix components, so a field that only some of its pieces have is 0 in the others."""
    is_shared = any(
        isinstance(it, Piece) and field_among(name, it.fields) for it in entries_of(owner)
    )

    def field(obj: Object) -> Object:
        if isinstance(obj, Fraction) and (name == "value" or is_shared):
            return obj if name == "value" else Fraction(0)
        if is_shared and isinstance(obj, Piece) and not field_among(name, obj.fields):
            return Fraction(0)
        return pools.field_of(obj, name)

    return tabulate(asm, ("field", name, is_shared), field, owner)


def _field(frame: Frame, node: syntax.Field) -> Compiled:
    name = node.name
    owner = value(frame, node.owner)
    try:
        return _field_of(frame, node, owner)
    except DesignError:
        declared = frame.game.declared.get(name)
        if (
            declared
            and declared.per
            and any(isinstance(it, Piece) for it in possible(frame.asm, owner))
        ):
            raise refuse(f"`{name}` is no field of a piece", f"write `{name}[piece]`") from None
        is_a_field = name in frame.game.declared or any(
            field_among(name, it.fields) for it in frame.asm.catalogue.pieces
        )
        if is_a_field or name not in _MEANT_AS_FUNCTIONS or not is_pool(owner):
            raise
        pool = node.owner.name if isinstance(node.owner, syntax.Name) else "…"
        hint = f"write `{_MEANT_AS_FUNCTIONS[name]}({pool})`"
        raise refuse(f"a pool has no `.{name}`", hint) from None


def _field_of(frame: Frame, node: syntax.Field, owner: Compiled) -> Compiled:
    asm = frame.asm
    name = node.name
    origin = (
        frame.me
        if isinstance(owner, Ratio) and owner.top == frame.me
        else _origin(frame, node.owner)
    )

    def single(item: Compiled) -> Compiled:
        if isinstance(item, Meld):
            if name not in item.fields:
                raise refuse(f"a group has no field `{name}`", suggest(name, item.fields))
            return item.fields[name]()
        entries = entries_of(item)
        is_a_seat = name in frame.game.declared or (name == "won" and frame.is_ask)
        if name in frame.game.marks and (isinstance(item, Slotted) or not is_a_seat):
            return marks.read(frame, item, name)
        if isinstance(item, Known | Indexed) and not (
            is_a_seat and entries and all(isinstance(it, Fraction | Missing) for it in entries)
        ):
            found = _piece_field(asm, item, name)
            if entries_of(found) and all(
                isinstance(it, Missing) and it.is_mistake for it in entries_of(found)
            ):
                load_whole(asm, found)
            return found
        if name == "value" and not is_a_seat:
            return item
        if name == "won" and frame.is_ask and name not in frame.game.declared:
            return frame.has_won(frame.seat(item))
        if isinstance(item, Ratio) and item.was_a_piece and not is_a_seat:
            raise scalars.only_its_value()
        frame.check_personal(name)
        return frame.declared(name, frame.seat(item), origin)

    if isinstance(owner, Known) and isinstance(owner.obj, Pool) and name not in frame.game.marks:
        if all(isinstance(it, Piece) for it, _ in owner.obj.runs):
            return single(owner)
    found = elementwise(asm, single, owner)
    if is_pool(owner) and any(map(is_pool, streams.samples(asm, stream(asm, found)))):
        return streams.flattened(asm, stream(asm, found), _origin(frame, node))
    return found


def _origin(frame: Frame, node: Node) -> Hashable:
    """Equal wherever one expression is sure to give one pool."""
    return object() if frame.game.may_roll(node) else (node, frame.token, frame.me)


def _made_by(frame: Frame, node: Node, found: Compiled) -> Compiled:
    """A pool that this expression builds pairs up with the same expression written again."""
    return replace(found, origin=_origin(frame, node)) if isinstance(found, Stream) else found


def _roll(frame: Frame, die: Node, dice: Node | None = None) -> Compiled:
    asm = frame.asm
    seers = frame.roll_seers
    if seers is None:
        raise refuse(
            "nothing can be rolled here",
            "roll in a statement before it, as in `n = roll(d6)`, and use `n`",
        )
    maker = "" if syntax.called(die) in frame.game.rules else syntax.called(die)
    if maker == "trial":
        roller = rolls.Roller(partial(value, frame, syntax.children(die)[0]))
    elif maker == "d" and not isinstance(sides := value(frame, syntax.children(die)[0]), Known):
        roller = rolls.numbered_die(asm, sides, seers)
    else:
        faces = value(frame, die)
        is_text = any(isinstance(it, str) for it in entries_of(faces))
        if entries_of(faces) and not is_pool(faces) and (is_text or isinstance(die, syntax.Field)):
            faces = tabulate(asm, "die in a cell", die_in_cell, faces)
        if not is_pool(faces) and not any(isinstance(it, Missing) for it in entries_of(faces)):
            raise refuse(
                "`roll` needs a die or a pool",
                "write `roll(d6)`, `roll(d6, 2)` or `roll(d(sides))`",
            )
        if (
            isinstance(faces, Known)
            and isinstance(faces.obj, Pool)
            and len(faces.obj.runs) <= _MOST_NOTICED
        ):
            frame.whole.learned.notice(it for it, _ in faces.obj.runs)
        roller = rolls.die_of(asm, faces, seers)
    return rolls.roll(asm, roller, value(frame, dice) if dice else None)


def _as_filter(frame: Frame, node: syntax.Call) -> syntax.Call:
    """`without` with a condition, which may be held in a scratch name."""
    if syntax.called(node) != "without":
        return node
    given: dict[str, list[Node]] = {}
    for it in st.walk(frame.routine.body):
        if isinstance(it, st.Assign) and isinstance(it.target, syntax.Name):
            given.setdefault(it.target.name, []).append(it.value)
    conditions: dict[str, Node] = {}
    for name, trees in given.items():
        is_circular = any(name in syntax.names_in(it) for it in (trees[0], *conditions.values()))
        if all(map(is_a_test, trees)) and not is_circular:
            conditions[name] = trees[0]
    found = Removals(conditions.get, frame.game.outer.values).as_filter(node)
    assert isinstance(found, syntax.Call)
    return found


def _call(frame: Frame, node: syntax.Call) -> Compiled:
    asm = frame.asm
    name = syntax.called(node)
    if name == "roll" and name not in frame.game.rules:
        return _roll(frame, *node.arguments)
    if name == "trial" and name not in frame.game.rules:
        raise refuse("a `trial` can only be rolled", "write `roll(trial(…), 3)`")
    if name in ("nth", "top") and name not in frame.game.rules:
        return _indexed(frame, node)
    # What only counts a face-down pile does not need its order.
    inside = frame if name in ("only", "without") else replace(frame, in_order=frozenset())
    if name == "size" and name not in frame.game.rules and _is_one_name(node.arguments[0]):
        inside = replace(inside, sized=st.pile_name(node.arguments[0]))
    over = _OVER.get(name) if frame.invariants and name not in frame.game.rules else None
    parts = [
        streams.deferred(asm, partial(value, inside, it)) if place == over else value(inside, it)
        for place, it in enumerate(node.arguments)
    ]
    if name in frame.game.rules:
        return formulas.apply(inside, node, parts, value)
    if name == "owner":
        return elementwise(asm, partial(marks.owner, frame), *parts)
    if name == syntax.IS:
        return elementwise(asm, partial(marks.is_same, frame), *parts)
    if name == "seat":

        def wrapped(item: Compiled) -> Compiled:
            place = asm.compute(
                i.REMAINDER, asm.subtract(scalars.whole(asm, item), 1), frame.game.players
            )
            return Ratio(asm.add(place, 1), is_seat=True)

        return elementwise(asm, wrapped, parts[0])
    function = FUNCTIONS[name]
    if function.needs_atlas:
        return board_call(frame, node, parts, _origin(frame, node))
    if function.is_elementwise and not (function.reducer and len(parts) == 1):
        return piece_by_piece(
            asm, node, lambda *items: scalars.function(asm, name, list(items)), parts
        )
    is_look_up = function.is_look_up and not all(isinstance(it, Known) for it in parts)
    if (
        can_tabulate(parts)
        and not is_look_up
        and (
            function.needs_chance
            or name == "d"
            or function.reducer
            or all(isinstance(it, Known) for it in parts)
        )
    ):
        return plainly(asm, node, parts)
    return _pool_function(frame, node, parts)


def _is_one_name(node: Node) -> bool:
    """Such as `deck` or `left.hand`."""
    return isinstance(node.owner if isinstance(node, syntax.Field) else node, syntax.Name)


def _indexed(frame: Frame, node: syntax.Call) -> Compiled:
    """`x[i]` or `top(x, n)`."""
    asm = frame.asm
    base, index = node.arguments
    if syntax.called(node) == "top":
        return places.top(frame, node, value, _origin(frame, node))
    if places.is_per_piece(frame, base):
        return places.per_piece(frame, base, value(frame, index), value, _origin(frame, node))
    if places.has_places(frame, base):
        return places.piece_at(frame, base, value(frame, index), value)
    items = value(places.with_order(frame, base), base)
    place = value(frame, index)
    is_a_piece = not is_pool(items) and any(isinstance(it, Piece) for it in entries_of(items))
    names = [it for it in possible(asm, place) if not isinstance(it, Missing)]
    if is_a_piece or (
        any(isinstance(it, Piece) for it in possible(asm, items))
        and names
        and all(map(_is_only_a_name, names))
    ):
        return elementwise(asm, partial(pool_functions.field_named, asm), items, place)
    if isinstance(items, Known) and isinstance(place, Known):
        return plainly(asm, node, [items, place])
    formulas.check_wants_no_group(frame, base, items)
    return pool_functions.nth(asm, items, place)


def _is_only_a_name(obj: Object) -> bool:
    return type(obj) is str or (isinstance(obj, Piece) and "value" not in obj.fields)


def _pool_function(frame: Frame, node: syntax.Call, parts: list[Compiled]) -> Compiled:
    asm = frame.asm
    name = syntax.called(node)
    (first, *others) = parts
    if name not in ("get", "piece", "d"):
        formulas.check_wants_no_group(frame, node.arguments[0], first)
    match name:
        case "get":
            return elementwise(
                asm, lambda key: pool_functions.get(asm, first, key, *others[1:]), others[0]
            )
        case "piece":
            return pool_functions.piece(asm, first, others[0])
        case "d" | "explode" | "again" | "reroll":
            raise refuse(
                f"`{name}` needs a die and numbers that do not change in play",
                "use params, or roll in a loop of your own",
            )
    pool = stream(asm, first)
    match name:
        case "sum":
            return pool_functions.total(asm, pool)
        case "mean" | "count" | "size":
            reduce: Callable[..., Compiled] = getattr(pool_functions, name)
            return reduce(asm, pool)
        case "min" | "max":
            return pool_functions.extreme(asm, pool, name)
        case "highest" | "lowest":
            kept = pool_functions.first_sorted(asm, pool, others[0], name == "highest")
            return _made_by(frame, node, kept)
        case "join":
            return pool_functions.join(asm, [pool, *(stream(asm, it) for it in others)])
        case "only":
            return filters.only(asm, pool, others[0], _origin(frame, node))
        case "without":
            removed = stream(asm, others[0])
            return filters.without(asm, pool, removed, _origin(frame, node), marks.matchers(frame))
        case "distinct":
            return groups.distinct(asm, pool)
        case "groups":
            return groups.groups(asm, pool, others[0] if others else None, _origin(frame, node))
        case "sets" | "largest_set":
            found = groups.sets(asm, pool, _origin(frame, node))
            return found if name == "sets" else groups.largest(asm, found)
        case "runs" | "longest_run":
            found = groups.runs(asm, pool, _origin(frame, node))
            return found if name == "runs" else groups.largest(asm, found)
    raise NotImplementedError(f"games have no function {name}")
