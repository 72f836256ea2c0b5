"""Find the *running scores*: declared numbers that are only ever added to, and that the score only adds up.

What one holds cannot change what happens next, or which option is best for the score. So the solver
may leave it out of a position.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction

from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import (
    ELIMINATED,
    GameDefinition,
    expressions_in_plan,
)
from balancebook.engines.games.rules.short_cuts.readings import written_out
from balancebook.language import syntax
from balancebook.language.syntax import Node


def _mentioned(node: Node) -> set[str]:
    return {it.name for it in syntax.walk(node) if isinstance(it, syntax.Name | syntax.Field)}


def _read_by(statement: st.Statement) -> Iterator[Node]:
    """Its expressions, leaving out the name that it only adds to."""
    if isinstance(statement, st.Assign) and (increase := st.increase_of(statement)):
        yield increase[1]
        yield from syntax.children(statement.target)
    else:
        yield from st.expressions_in(statement)
        yield syntax.Name(st.name_set_by(statement))


def _with_formulas(game: GameDefinition, nodes: list[Node]) -> set[str]:
    """The names that these mention, themselves or through formulas."""
    names = set[str]()
    called = set[str]()
    while nodes:
        names |= _mentioned(node := nodes.pop())
        for name in set(map(syntax.called, syntax.walk(node))) - called:
            called.add(name)
            if name in game.rules and (formula := game.rules[name].formula):
                nodes += [formula, *(it.formula for it in game.adjustments(name) if it.formula)]
    return names


def _terms(game: GameDefinition, node: Node, factor: Fraction) -> Iterator[tuple[Node, Fraction]]:
    """The node as a sum of multiples."""
    match node:
        case syntax.Binary("+" | "-" as sign, left, right):
            yield from _terms(game, left, factor)
            yield from _terms(game, right, factor if sign == "+" else -factor)
            return
        case syntax.Unary("-", operand):
            yield from _terms(game, operand, -factor)
            return
        case syntax.Binary("*", left, right):
            for one, other in ((left, right), (right, left)):
                if isinstance(times := game.constant(one, ()), Fraction):
                    yield from _terms(game, other, factor * times)
                    return
    yield node, factor


def running_scores(game: GameDefinition) -> dict[str, Fraction]:
    """Each with what a point of it adds to its owner's score. A team's score is no sum, so it has none."""
    score = written_out(game, game.scores[0].tree)
    if game.team or not score:
        return {}
    weights = defaultdict[str, Fraction](Fraction)
    read = [node for it in game.statements() for node in _read_by(it)]
    read += [it.tree for it in game.mark_starts.values()]
    for term, factor in _terms(game, score, Fraction(1)):
        if isinstance(term, syntax.Name):
            weights[term.name] += factor
        else:
            read.append(term)
    excluded = _with_formulas(game, read) | ({ELIMINATED} if game.can_eliminate else set())
    return {
        name: weights[name]
        for name, declared in game.declared.items()
        if isinstance(declared.start, int) and not declared.one_of and name not in excluded
    }


def read_by_ranking(game: GameDefinition) -> set[str]:
    return _with_formulas(game, [it.tree for it in game.scores])


def read_by_strategy(game: GameDefinition, strategy: str) -> set[str]:
    plans = game.strategies[strategy].values()
    return _with_formulas(game, [node for it in plans for node in expressions_in_plan(it)])
