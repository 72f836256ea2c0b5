"""Find what the rules make of pieces and spaces, so that a bot can tell which are alike."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from balancebook.core.cell_text import number_of
from balancebook.engines.games.compiler.assembly.catalogue import Inventory
from balancebook.engines.games.program.program import Traits
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.engines.games.rules.names import expressions_of, fields_read
from balancebook.language import syntax
from balancebook.language.boards.board import Atlas, Board
from balancebook.language.boards.calls import ATLAS
from balancebook.language.objects import Object, Piece, field_among
from balancebook.language.syntax import Node

_MATCHING = {"==", "!=", *syntax.MEMBERSHIP}
_SORTING = {"nth", "sets", "largest_set", "runs", "longest_run", "groups", "distinct"}
_ME = syntax.Name("me")
_SEATS = {syntax.Name(it) for it in ("me", "left", "right")}


def _sorts_by(node: Node) -> bool:
    if isinstance(node, syntax.Comparison):
        return not _MATCHING.isdisjoint(node.operators)
    return syntax.called(node) in _SORTING


def _parts(game: GameDefinition) -> Iterator[Node]:
    return (part for node, _, _ in expressions_of(game) for part in syntax.walk(node))


def _fields_sorted_by(game: GameDefinition) -> set[str]:
    operands = (it for part in _parts(game) if _sorts_by(part) for it in syntax.children(part))
    return {it.name for it in operands if isinstance(it, syntax.Field)}


def _fields(obj: Object, names: set[str]) -> dict[str, Object]:
    if not isinstance(obj, Piece):
        return {"value": obj} if isinstance(obj, Fraction) and "value" in names else {}
    found = {field_among(name, obj.fields) for name in names}
    return {name: it for name, it in obj.fields.items() if name in found}


def _lines(board: Board) -> Iterator[list[int]]:
    """Each once, and not backward too."""
    ways = list(board.steps.values()) if board.tiling else []
    for onward in ways[: len(ways) // 2]:
        for start in sorted(set(range(len(onward))) - set(onward)):
            line = [start]
            while (following := onward[line[-1]]) is not None:
                line.append(following)
            yield line


def _seat_numbers(game: GameDefinition) -> frozenset[str]:
    return frozenset(
        st.pile_name(it.target)
        for it in game.statements()
        if isinstance(it, st.Assign)
        and not it.operator
        and (it.value in _SEATS or syntax.called(it.value) == "seat")
    )


def _singles_out_a_seat(node: Node) -> bool:
    """As in `me == 1`, `2 + me` or `seat(1)`, but not `holder[space] == me`."""
    operands = list(syntax.children(node))
    is_fixed = any(isinstance(it, syntax.Constant | syntax.Field) for it in operands)
    if syntax.called(node) == "seat":
        return any(isinstance(it, syntax.Constant) for it in operands)
    if isinstance(node, syntax.Comparison):
        return is_fixed and _ME in operands
    return _ME in operands and not isinstance(node, syntax.Field | syntax.Call)


def traits_of(game: GameDefinition, catalogue: Inventory) -> Traits:
    """Strategies and asks have no say in it."""
    game = replace(game, strategies={}, asks={})
    neighbours = {}
    lines = list[tuple[int, ...]]()
    atlas = game.outer.get(ATLAS)
    for board in atlas.boards.values() if isinstance(atlas, Atlas) else ():
        labels = catalogue.labels_of(catalogue.shared(board.spaces))
        for label, exits in zip(labels, board.exits, strict=True):
            neighbours[label] = tuple(dict.fromkeys(labels[it] for it, _ in exits))
        lines += (tuple(labels[it] for it in line) for line in _lines(board))
    read = fields_read(game) | catalogue.fields_by_name
    sorted_by = _fields_sorted_by(game)
    amounts = {}
    classes = {}
    for label, obj in catalogue.labelled.items():
        fields = _fields(obj, read)
        numbers = {
            name: number_of(it) if isinstance(it, str) else it for name, it in fields.items()
        }
        amounts[label] = {name: it for name, it in numbers.items() if isinstance(it, Fraction)}
        texts = {name: it for name, it in fields.items() if name not in amounts[label]}
        classes[label] = {
            name: str(it)
            for name, it in (texts | _fields(obj, sorted_by)).items()
            if isinstance(it, str | Fraction)
        }
    singles_out = any(map(_singles_out_a_seat, _parts(game))) or any(
        isinstance(it, st.Assign) and it.operator and it.value == _ME for it in game.statements()
    )
    return Traits(amounts, classes, neighbours, tuple(lines), _seat_numbers(game), singles_out)
