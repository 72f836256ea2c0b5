"""Compile a call of one of the boards' functions."""

from collections.abc import Callable, Hashable
from functools import partial

from balancebook.engines.games.compiler.assembly.assembler import Region
from balancebook.engines.games.compiler.boards import lines, routes
from balancebook.engines.games.compiler.boards.graph import possible
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools.operators import plainly
from balancebook.engines.games.compiler.pools.streams import elementwise, stream
from balancebook.engines.games.compiler.singles.values import Compiled, Known, is_pool
from balancebook.language import syntax
from balancebook.language.boards.board import Atlas
from balancebook.language.boards.calls import ATLAS, check_is_given_pieces, given_atlas
from balancebook.language.functions import FUNCTIONS
from balancebook.language.objects import Missing
from balancebook.language.syntax import Node


def _hoist(frame: Frame, nodes: list[Node], fill: Callable[[], Region]) -> Region:
    """A search that is the same for every option is made once."""
    names = (name for node in nodes for name in syntax.names_in(node))
    return (
        frame.invariants.filled_once(fill)
        if frame.invariants and frame.varying.isdisjoint(names)
        else fill()
    )


def _is_a_field(frame: Frame, node: Node) -> bool:
    return isinstance(node, syntax.Field) and not frame.game.is_pile(node)


def _between(frame: Frame, atlas: Atlas, node: syntax.Call, parts: list[Compiled]) -> Compiled:
    """`distance` or `joined`. An end that is a field goes piece by piece."""
    asm = frame.asm
    function = routes.distance if syntax.called(node) == "distance" else routes.joined
    nodes = list(node.arguments)

    def is_cells(place: int) -> bool:
        end = parts[place]
        is_text = (
            is_pool(end)
            and stream(asm, end).length is None
            and any(isinstance(it, str) and it for it in possible(asm, end))
        )
        return is_pool(end) and (is_text or _is_a_field(frame, nodes[place]))

    places = list(filter(is_cells, (0, 1)))
    if len(parts) == 2 and not places and not frame.varying.isdisjoint(syntax.names_in(nodes[0])):
        nodes.reverse()  # the way back is as long
        parts = parts[::-1]

    def single(*items: Compiled) -> Compiled:
        chosen = dict(zip(places, items, strict=True))
        hoist = partial(_hoist, frame, [nodes[0], *nodes[2:]])
        return function(
            asm,
            atlas,
            [chosen.get(n, it) for n, it in enumerate(parts)],
            (lambda fill: fill()) if places else hoist,
        )

    return elementwise(asm, single, *(parts[it] for it in places))


def board_call(
    frame: Frame, node: syntax.Call, parts: list[Compiled], origin: Hashable
) -> Compiled:
    asm = frame.asm
    name = syntax.called(node)
    atlas = frame.game.outer.get(ATLAS)
    if not isinstance(atlas, Atlas):
        FUNCTIONS[name].run()  # it raises
    assert isinstance(atlas, Atlas)
    check_is_given_pieces(node)
    if all(isinstance(it, Known) for it in parts):
        whole = given_atlas(node, partial(_is_a_field, frame))
        fields = syntax.children(whole)[1]
        assert isinstance(fields, syntax.Constant)
        found = plainly(asm, whole, [Known(atlas), Known(fields.value), *parts])
        if isinstance(found, Known) and isinstance(found.obj, Missing) and found.obj.is_mistake:
            raise found.obj.error()
        return found
    first, *others = parts
    match name:
        case "neighbours":
            return routes.neighbours(asm, atlas, first, origin)
        case "touching":
            return routes.touching(asm, atlas, first, others[0], origin)
        case "distance" | "joined":
            return _between(frame, atlas, node, parts)
        case "region":
            return routes.region(
                asm, atlas, parts, partial(_hoist, frame, list(node.arguments)), origin
            )
        case "regions":
            return routes.regions(asm, atlas, first, origin)
        case "longest_path":
            return routes.longest_path(asm, atlas, first, next(iter(others), None))
        case "directions":
            return lines.directions(asm, atlas, first)
        case "turned":
            return elementwise(asm, partial(lines.turned, asm, atlas), *parts)
        case "step":
            return elementwise(asm, partial(lines.step, asm, atlas), *parts)
        case "line":
            return lines.line(asm, atlas, first, others[0], origin)
        case "longest_line":
            return lines.longest_line(asm, atlas, first)
    raise NotImplementedError(f"games have no function {name}")
