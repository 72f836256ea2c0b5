"""Compile what is indexed by a piece or by a place: `cubes[town]`, `deck[1]` and `top(deck, 3)`."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from balancebook.core.errors import refuse, suggest
from balancebook.engines.games.compiler.assembly.assembler import Operand
from balancebook.engines.games.compiler.names import rosters
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.rows import Row
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.values import Compiled, is_pool
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program.program import THE_NUMBER
from balancebook.engines.games.rules import statements as st
from balancebook.language import syntax
from balancebook.language.syntax import Node

# Compiles an expression.
Compile = Callable[[Frame, Node], Compiled]


def declared_name(frame: Frame, node: Node) -> str:
    """Of `cubes` or `left.cubes`, if that is a declared name."""
    if isinstance(node, syntax.Name):
        return node.name if frame.is_declared(node.name) else ""
    is_personal = (
        isinstance(node, syntax.Field)
        and node.name in frame.game.declared
        and frame.game.declared[node.name].is_personal
    )
    return node.name if isinstance(node, syntax.Field) and is_personal else ""


def is_per_piece(frame: Frame, node: Node) -> bool:
    name = declared_name(frame, node)
    return bool(name and frame.game.declared[name].per)


def per_piece(
    frame: Frame, base: Node, index: Compiled, value: Compile, origin: Hashable
) -> Compiled:
    asm = frame.asm
    name = declared_name(frame, base)
    if not isinstance(base, syntax.Field):
        return frame.per_piece(name, frame.owner(name), index, origin)
    seats = value(frame, base.owner)
    found = streams.elementwise(
        asm, lambda it: frame.per_piece(name, frame.seat(it), index, origin), seats
    )
    if is_pool(seats) and (is_pool(index) or name in frame.game.piles):
        return streams.flattened(asm, streams.stream(asm, found), origin)
    return found


def address_of_pile(frame: Frame, node: Node, value: Compile, is_read: bool = True) -> Operand:
    """Of the one pile that a statement names."""
    base, index = st.indexed(node)
    name = base.name if isinstance(base, syntax.Name | syntax.Field) else ""
    piles = [it for it in frame.game.piles if " " not in it]
    if name not in frame.game.piles or (
        isinstance(base, syntax.Name) and not frame.is_declared(name)
    ):
        hint = "name the pile alone, and put any condition after `where`"
        if name in frame.game.outer and name not in frame.game.declared:
            hint = f'a component never changes, so declare a pile of it: `table.pile = {{ holds = "{name}" }}`'
        elif name in frame.game.declared:
            hint = f"for a number write `{name} += 1`; for pieces declare it as `{name} = {{}}`"
        elif name:
            hint = suggest(name, piles) or "declare one, as in `player.hand = {}`"
        raise refuse(f"`{name}` is not a pile" if name else "expected the name of a pile", hint)
    per = frame.game.declared[name].per
    if per and not index:
        raise refuse(f"there is a `{name}` for each of `{per.name}`", f"write `{name}[piece]`")
    if index and not per:
        raise refuse("expected the name of a pile, but this is one piece", f"write `{name}` alone")
    if isinstance(base, syntax.Field):
        frame.check_personal(name)
    seat = (
        frame.seat(value(frame, base.owner))
        if isinstance(base, syntax.Field)
        else frame.owner(name)
    )
    item = rosters.place_of(frame.asm, per, value(frame, index)) if per and index else 0
    address = frame.whole.memory_map.address(frame.asm, name, seat, item)
    if is_read:
        frame.guard(name, address)
    return address


def has_places(frame: Frame, node: Node) -> bool:
    """Whether it is a pile with an order."""
    name = declared_name(frame, st.indexed(node)[0])
    return bool(name) and frame.game.is_pile(node) and frame.game.piles[name].is_ordered


def _row(frame: Frame, pile: Node, value: Compile) -> Row:
    return frame.whole.memory_map.row(st.pile_name(pile), address_of_pile(frame, pile, value))


def piece_at(frame: Frame, pile: Node, place: Compiled, value: Compile) -> Compiled:
    asm = frame.asm
    row = _row(frame, pile, value)

    def single(number: Compiled) -> Compiled:
        size = row.size(asm)
        found = scalars.whole(asm, number)
        hint = "places count from 1 at the top; test its `size` first"
        asm.check(found, 1, size, f"`{row.name}` has no piece at place {THE_NUMBER}", hint)
        slot = row.slot(asm, asm.subtract(size, found))
        frame.look_at(row, row.piece_in(asm, slot))
        return row.piece_in(asm, slot)

    return streams.elementwise(asm, single, place)


def top(frame: Frame, node: syntax.Call, value: Compile, origin: Hashable) -> Compiled:
    """A list that is not a pile gives its first items."""
    asm = frame.asm
    pile, wanted = node.arguments
    count = scalars.count(asm, value(frame, wanted), "look at")
    if not has_places(frame, pile):
        items = streams.stream(asm, value(with_order(frame, pile), pile))
        if items.length is None:
            hint = "declare it with `ordered = true`, or `draw` from it at random"
            raise refuse("this has no order, and so no top", hint)
        length = asm.compute(i.MIN, count, items.length)
        return streams.listing(asm, length, items.item, items.capacity, origin)
    row = _row(frame, pile, value)
    found = row.slots(asm, asm.compute(i.MIN, count, row.size(asm)))
    frame.look_at(row, found)
    return replace(
        found,
        origin=origin,
        capacity=min(count, row.capacity) if isinstance(count, int) else row.capacity,
    )


def with_order(frame: Frame, node: Node) -> Frame:
    """For an expression whose order matters. It settles any face-down pile that gives that order."""
    if syntax.called(node) in ("only", "without") or (
        isinstance(node, syntax.Field) and not has_places(frame, node)
    ):
        return with_order(frame, syntax.children(node)[0])
    if isinstance(node, syntax.Conditional):
        return with_order(with_order(frame, node.then), node.otherwise)
    if not has_places(frame, node):
        return frame
    return replace(frame, in_order=frame.in_order | {st.pile_name(node)})
