"""Keep a hidden hand secret, when it is dealt from a deck that does not say who sees it.

Whoever sees a pile sees each piece that leaves it. So such a deck is taken to lie face down.
"""

from collections.abc import Iterator
from dataclasses import replace

from balancebook.core.errors import DesignError, Problem
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.checks import check_paths
from balancebook.engines.games.rules.definition import GameDefinition, Pile


def _is_hidden(game: GameDefinition, name: str) -> bool:
    pile = game.pile(name)
    return bool(
        pile and (pile.seen_by == "nobody" or (pile.seen_by == "owner" and game.players > 1))
    )


def _open_deals(game: GameDefinition) -> dict[str, st.Draw]:
    """For each pile in full view, the first draw from it to a hidden one."""
    found: dict[str, st.Draw] = {}
    for it in game.statements():
        if isinstance(it, st.Draw) and _is_hidden(game, st.pile_name(it.destination)):
            pile = game.pile(st.pile_name(it.source))
            if pile and pile.seen_by == "everyone":
                found.setdefault(st.pile_name(it.source), it)
    return found


def _face_down(game: GameDefinition, name: str, pile: Pile) -> GameDefinition:
    declared = replace(game.declared[name], start=replace(pile, seen_by="nobody"))
    return replace(game, declared=game.declared | {name: declared})


def _is_played_to(game: GameDefinition, name: str) -> bool:
    """Whether it starts empty and takes pieces out of hiding, as a discard pile does."""
    pile = game.pile(name)
    return bool(pile and not pile.holds.size and not game.declared[name].formula) and any(
        st.pile_name(it.destination) == name and _is_hidden(game, st.pile_name(it.source))
        for it in game.statements()
        if isinstance(it, st.Move | st.ChooseFrom)
    )


def _can_be_played(game: GameDefinition) -> bool:
    try:
        check_paths(game)
    except DesignError:
        return False
    return True


def _warnings(game: GameDefinition) -> Iterator[Problem]:
    for name, draw in _open_deals(game).items():
        pile = game.pile(name)
        assert pile
        hand = st.pile_name(draw.destination)
        message = f"what goes to `{hand}` is no secret, because everyone sees it leave `{name}`"
        hint = f'to keep it secret, give `{name}` `seen_by = "nobody"`'
        if pile.says_who_sees:
            yield draw.at.problem(message, hint)
        else:
            message += ", which the rules also use face up"
            hint += ' and `show` it to whoever looks through it; if all may know, write "everyone"'
            yield draw.at.problem(message, hint).doubtful()


def with_decks_face_down(game: GameDefinition) -> tuple[GameDefinition, list[Problem]]:
    """With a warning for each that must stay face up, because it says so or players look into it."""
    tried: set[str] = set()
    given = game
    # Once a deck is hidden, so must be any pile that it is dealt from.
    while names := [it for it in _open_deals(game) if it not in tried]:
        tried.update(names)
        for name in names:
            pile = game.pile(name)
            if pile and not pile.says_who_sees and not _is_played_to(given, name):
                hidden = _face_down(game, name, pile)
                game = hidden if _can_be_played(hidden) else game
    return game, list(_warnings(game))
