"""Pick out the *measures* of a position: what the rules themselves work out from the declared names.

`cubes[at]` and "how many cards can I afford?" are hard to learn from the names alone, and a bot is
given them ready made. They come from the rules, and never from a strategy.
"""

from collections.abc import Iterator

from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.language import syntax
from balancebook.language.syntax import Node

_DEEPEST = 3  # formulas within formulas
# Of one name, these tell a bot nothing that it is not given already.
_PLAIN = {"", "sum", "count", "size", "only", "nth", "seat", "floor", "ceil", "abs"}


def _is_a_bound(node: Node) -> bool:
    """As in `min(10, gold)`."""
    return syntax.called(node) in ("min", "max") and len(syntax.children(node)) > 1


class _Finder:
    def __init__(self, game: GameDefinition, scratch: set[str]) -> None:
        self._game = game
        self._scratch = scratch

    def _parts(self, node: Node) -> list[Node]:
        """With those of the formulas that it uses, each once."""
        found = syntax.walk(node)
        used = set[str]()
        for part in found:
            rule = self._game.rules.get(syntax.called(part))
            if rule and rule.formula and rule.name not in used:
                used.add(rule.name)
                found += syntax.walk(rule.formula)
        return found

    def _declared_in(self, node: Node) -> set[Node]:
        parts = (it for it in self._parts(node) if isinstance(it, syntax.Name | syntax.Field))
        return {it for it in parts if it.name in self._game.declared}

    def _stands_alone(self, node: Node) -> bool:
        parts = syntax.walk(node)
        bound = {it.name for it in parts if isinstance(it, syntax.Each)}
        is_free = any(isinstance(it, syntax.Bound) and it.name not in bound for it in parts)
        has_scratch = not self._scratch.isdisjoint(syntax.names_in(node))
        return not (is_free or has_scratch or self._game.may_roll(node))

    def _is_telling(self, node: Node) -> bool:
        names = self._declared_in(node)
        calls = {syntax.called(it) for it in self._parts(node) if not _is_a_bound(it)}
        is_adjusted = any(map(self._game.adjustments, calls))
        return len(names) > 1 or is_adjusted or bool(names and calls - _PLAIN - {*self._game.rules})

    def _written_out(self, node: Node) -> Node | None:
        rule = self._game.rules.get(syntax.called(node))
        if not rule or not rule.formula:
            return None
        given = dict(zip(map(syntax.Name, rule.parameters), syntax.children(node), strict=True))

        def change(part: Node) -> Node:
            return given[part] if part in given else syntax.mapped(part, change)

        return change(rule.formula)

    def measures_in(self, node: Node, depth: int = 0) -> Iterator[Node]:
        """A test against a constant says less than what it tests."""
        parts = syntax.children(node)
        is_test = isinstance(node, syntax.Comparison) and not set(node.operators) & {
            *syntax.MEMBERSHIP
        }
        is_logic = syntax.is_branching(node) or isinstance(node, syntax.Unary)
        is_slight = is_logic or (is_test and sum(bool(self._declared_in(it)) for it in parts) < 2)
        if self._stands_alone(node) and not is_slight:
            if self._is_telling(node):
                yield node
            if isinstance(node, syntax.Call):
                return
        for part in parts:
            yield from self.measures_in(part, depth)
        if depth < _DEEPEST and (inside := self._written_out(node)):
            yield from self.measures_in(inside, depth + 1)

    def options_of(self, it: st.ChooseFrom) -> Iterator[Node]:
        """How many there are."""
        if it.where and not it.is_group:
            test = syntax.substituted(it.where, it.name, syntax.Bound(it.name))
            count = syntax.call("sum", syntax.Each(it.name, it.source, syntax.ALWAYS, test))
            if self._stands_alone(count) and self._is_telling(count):
                yield count


def measures_of(game: GameDefinition) -> list[Node]:
    """The score comes first. Some may turn out not to be numbers."""
    found = [game.scores[0].tree]
    for routine in (it for it in game.routines if not it.formula):
        finder = _Finder(game, game.scratch_names(routine))
        for it in st.walk(routine.body):
            if isinstance(it, st.ChooseFrom):
                found += finder.options_of(it)
            found += (one for node in st.expressions_in(it) for one in finder.measures_in(node))
    return [it for it in dict.fromkeys(found) if not isinstance(it, syntax.Constant)]
