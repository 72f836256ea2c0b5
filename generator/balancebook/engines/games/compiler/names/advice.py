"""Hints and warnings that depend on how a statement was written."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from balancebook.core.errors import Problem
from balancebook.engines.games.compiler.assembly.catalogue import is_plain_number
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.language import syntax
from balancebook.language.dice import Die
from balancebook.language.evaluator import is_standard_die
from balancebook.language.functions import FUNCTIONS
from balancebook.language.objects import Piece, Pool, contents
from balancebook.language.syntax import Node

_MAKE_A_DIE = ("d", "explode", "again", "reroll")


def _operands(node: Node) -> Iterator[Node]:
    """The parts that would make the whole a pool, if they were pools."""
    if isinstance(node, syntax.Call):
        function = FUNCTIONS.get(syntax.called(node))
        is_reduced = function and function.reducer and len(node.arguments) == 1
        if is_reduced or not (function and function.is_elementwise):
            yield node
            return
    if isinstance(node, syntax.Name):
        yield node
    parts = syntax.children(node)
    if isinstance(node, syntax.Comparison) and node.operators[-1] in syntax.MEMBERSHIP:
        parts = parts[:-1]
    for part in parts:
        yield from _operands(part)


def _unrolled_die(game: GameDefinition, operands: Iterable[Node]) -> str:
    for it in operands:
        if (maker := syntax.called(it)) in _MAKE_A_DIE:
            return f"{maker}(…)"
        if isinstance(it, syntax.Name) and it.name in game.outer:
            if is_standard_die(it.name) or isinstance(game.outer[it.name], Die):
                return it.name
    return ""


def _is_plain(pool: Pool) -> bool:
    return all(is_plain_number(it) for it, _ in pool.runs)


def with_roll(game: GameDefinition, problem: Problem, nodes: Iterable[Node]) -> Problem:
    """The usual hint for a pool is `sum`, which would quietly add up all the faces of a die."""
    if not problem.message.endswith("but this is a pool"):
        return problem
    operands = [it for node in nodes for it in _operands(node)]
    if die := _unrolled_die(game, operands):
        return replace(problem, hint=f"to roll the die, write `roll({die})`")
    for it in game.statements():
        if isinstance(it, st.Assign) and it.target in operands:
            if die := _unrolled_die(game, _operands(it.value)):
                return replace(problem, hint=f"write `roll({die})` in `{it.at.text}`")
    for name in (it.name for it in operands if isinstance(it, syntax.Name)):
        if isinstance(found := game.outer.get(name), Pool) and not found.ordered:
            hint = f"if `{name}` is a die, write `roll({name})`; if not, {problem.hint}"
            return replace(problem, hint=hint)
    return problem


def _names_a_piece(game: GameDefinition, node: Node) -> bool:
    named = (it for name in syntax.names_in(node) for it in contents(game.outer.get(name, "")))
    return any(isinstance(it, Piece) and not is_plain_number(it) for it in named) or any(
        isinstance(it, syntax.Constant) and isinstance(it.value, str) for it in syntax.walk(node)
    )


def _piles_of_pieces(game: GameDefinition) -> set[str]:
    """Those that may come to hold more than plain numbers."""
    found = {name for name in game.declared if (it := game.pile(name)) and not _is_plain(it.holds)}
    routes = set()
    for step in game.statements():
        if isinstance(step, st.Move | st.Draw | st.ChooseFrom) and step.destination:
            routes.add((st.pile_name(step.source), st.pile_name(step.destination)))
        if isinstance(step, st.Draw) and step.refill:
            routes.add((st.pile_name(step.refill), st.pile_name(step.source)))
        if isinstance(step, st.Move) and step.what and not step.source:
            if _names_a_piece(game, step.what):
                found.add(st.pile_name(step.destination))
    while more := {end for start, end in routes if start in found} - found:
        found |= more
    return found


def numbers_moved(game: GameDefinition) -> Iterator[Problem]:
    """`move 2` reads like two pieces, but means one piece of that value."""
    piles = _piles_of_pieces(game)
    for it in game.statements():
        if isinstance(it, st.Move) and st.pile_name(it.source) in piles:
            if isinstance(it.what, syntax.Constant) and isinstance(n := it.what.value, Fraction):
                yield it.at.problem(
                    f"this takes one piece whose value is {n}",
                    f"for any {n}, write `draw {n} from … to …`; if you mean that piece, "
                    f"name it in quotes or write `piece(component, {n})`",
                ).doubtful()
