"""Let a game's rules read other analyses' figures."""

from dataclasses import fields, replace
from typing import Any

from balancebook.core.errors import DesignError
from balancebook.engines.games.rules.definition import (
    BUILT_IN,
    GAME_FUNCTIONS,
    GameDefinition,
    KeyExpression,
    Preference,
)
from balancebook.engines.games.rules.names import expressions_of
from balancebook.engines.games.rules.statements import Statement
from balancebook.kinds.fields import Scope
from balancebook.language.objects import Object
from balancebook.language.syntax import Node


def without_figures(game: GameDefinition, scope: Scope) -> GameDefinition:
    """The game with a name from `outer` in place of each figure."""
    changed: dict[int, Node] = {}
    figures: dict[str, Object] = {}
    for tree, at, scratch in expressions_of(game):
        own = {*scratch, *game.declared, *game.rules, *BUILT_IN, *GAME_FUNCTIONS}
        try:
            found, values = scope.without_figures(at.text, tree, own)
        except DesignError as error:
            raise DesignError(at.placed(error)) from None
        if values:
            changed[id(tree)] = found
            figures |= values
    return replace(_rebuilt(game, changed), outer=game.outer | figures) if figures else game


def _rebuilt(part: Any, changed: dict[int, Node]) -> Any:
    """`changed` holds the new trees, by the identity of the old."""
    if isinstance(part, GameDefinition | Statement | KeyExpression | Preference):
        inner = {it.name: _rebuilt(getattr(part, it.name), changed) for it in fields(part)}
        return replace(part, **inner)
    if isinstance(part, dict):
        return {key: _rebuilt(it, changed) for key, it in part.items()}
    if type(part) is tuple:
        return tuple(_rebuilt(it, changed) for it in part)
    return changed.get(id(part), part)
