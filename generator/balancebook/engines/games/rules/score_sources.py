"""Take the score apart: into the pieces that it adds up, and the statements that add to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from balancebook.core import words
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.language import syntax
from balancebook.language.syntax import Node


@dataclass
class ScoreSources:
    piles: list[tuple[str, str]] = field(default_factory=list)  # each with the field that is summed
    numbers: set[str] = field(default_factory=set)
    statements: dict[st.Statement, int] = field(default_factory=dict)  # their places in `names`
    names: list[str] = field(default_factory=list)


def _assignments(game: GameDefinition, name: str) -> list[st.Assign]:
    found = (it for it in game.statements() if isinstance(it, st.Assign))
    return [it for it in found if st.pile_name(it.target) == name]


def _terms(node: Node, game: GameDefinition, inside: tuple[str, ...] = ()) -> Iterator[Node]:
    """It looks through a formula, and through a number that one statement works out afresh."""
    name = st.pile_name(node)
    rule = game.rules.get(syntax.called(node))
    setters = _assignments(game, name) if name in game.declared and name not in inside else []
    if isinstance(node, syntax.Binary) and node.operator == "+":
        yield from _terms(node.left, game, inside)
        yield from _terms(node.right, game, inside)
    elif rule and rule.formula:
        yield from _terms(rule.formula, game, inside)
    elif len(setters) == 1 and not st.increase_of(setters[0]):
        yield from _terms(setters[0].value, game, (*inside, name))
    else:
        yield node


def _piles_summed(term: Node, game: GameDefinition) -> list[tuple[str, str]]:
    """Of `sum(hand.points)` or `sum(join(deck, hand).points)`."""
    parts = list(syntax.children(term)) if syntax.called(term) == "sum" else []
    if len(parts) != 1 or not isinstance(read := parts[0], syntax.Field):
        return []
    is_joined = syntax.called(read.owner) == "join"
    names = list(map(st.pile_name, syntax.children(read.owner) if is_joined else [read.owner]))
    return [(it, read.name) for it in names] if all(it in game.piles for it in names) else []


def _name_for(it: st.Assign, option: str, routine: st.Routine, game: GameDefinition) -> str:
    """In the game's own words: the piece or the option whose statement it is, or what it counts."""
    parts = list(syntax.walk(it.value))
    texts = [
        part.value
        for part in parts
        if isinstance(part, syntax.Constant) and type(part.value) is str
    ]
    fields = [
        f"the {part.name} on pieces"
        for part in parts
        if isinstance(part, syntax.Field)
        and (part.name not in game.declared or st.pile_name(part.owner) in game.piles)
    ]
    names = [name for name in syntax.names_in(it.value) if name != st.pile_name(it.target)]
    declared = [name for name in names if name in game.declared]
    rule = routine.name if routine.name in game.rules else ""
    counted = words.series(list(dict.fromkeys([*map(str, texts), *fields])), most=3)
    found = it.at.owner or option or counted or rule or words.series(declared or names, most=2)
    spaced = st.pile_name(it.target).replace("_", " ") or "points"
    return words.name_in_words(found) or f"Other {spaced}"


def score_sources(game: GameDefinition) -> ScoreSources:
    found = ScoreSources()
    numbers = found.numbers
    for term in _terms(game.scores[0].tree, game):
        found.piles += _piles_summed(term, game)
        if isinstance(term, syntax.Name | syntax.Field) and term.name in game.declared:
            numbers.add(term.name)
    for routine in game.routines if numbers else ():
        statements = list(st.walk(routine.body))
        # An inner option comes later, and so replaces the one around it.
        options = {
            inner: it.label
            for it in statements
            if isinstance(it, st.Branch) and it.label
            for inner in st.walk(it.body)
        }
        for it in statements:
            if isinstance(it, st.Assign) and st.pile_name(it.target) in numbers:
                found.statements[it] = len(found.names)
                found.names.append(_name_for(it, options.get(it, ""), routine, game))
    return found
