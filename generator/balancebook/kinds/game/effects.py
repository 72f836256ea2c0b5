"""Read the statements in pieces' fields: those that `do` follows, and those that last."""

import re
from collections.abc import Iterator
from dataclasses import replace

from balancebook.core.errors import DesignError, Problem, Problems, excerpt, refuse, suggest
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import ROLE_EFFECT, GameDefinition, effect_text
from balancebook.engines.games.rules.names import pieces_of
from balancebook.engines.games.rules.reader import read_statements
from balancebook.engines.games.rules.statements import Routine
from balancebook.engines.games.rules.story_lines import without_story
from balancebook.kinds.fields import Scope
from balancebook.language.objects import Piece, field_among
from balancebook.sheets.grid import shows_an_error

_LASTING = re.compile(r"\s*(?:when|adjust)\s+(?:my\s+)?(\w+)\s*(?:[(:]|by |if )")


def _followed(game: GameDefinition) -> dict[str, Location]:
    return {it.field: it.at for it in game.statements() if isinstance(it, st.Do)}


def _active(game: GameDefinition) -> dict[str, Location]:
    keys = {
        name: ("player" if game.declared[name].is_personal else "table", name, "active")
        for name in game.piles
    }
    return {
        it.active: Location(Problem("", key=keys[name]))
        for name, it in game.piles.items()
        if it.active
    }


def _fields(game: GameDefinition) -> Iterator[tuple[str, Location, list[Piece]]]:
    """Each field that holds statements, where the design says so, and the pieces that may have it."""
    pieces = list(pieces_of(game))
    for field, at in (_active(game) | _followed(game)).items():
        yield field, at, pieces
    if game.roles:
        roles = [it for it in game.roles.items if isinstance(it, Piece)]
        yield ROLE_EFFECT, Location(Problem("", key=("roles",))), roles


def _block(
    game: GameDefinition, piece: Piece, field: str, at: Location, scope: Scope
) -> tuple[Location, st.Block]:
    place = scope.place_of(piece, field_among(field, piece.fields) or field)
    at = Location(place or at.place, owner=piece.label)
    text = effect_text(piece, field)
    try:
        if shows_an_error(text):  # it would pass for a comment
            raise refuse(f"this cell holds {text}", "mend it, and save the file")
        return at, read_statements(text, at, game.rules, {*game.declared, *scope.names})
    except DesignError as error:
        raise DesignError(at.placed(error)) from None


def with_effects(game: GameDefinition, scope: Scope, tells_story: bool) -> GameDefinition:
    """It is the same object if there is none left to read."""
    problems = Problems()
    has_story = game.has_story
    effects = {field: dict(it) for field, it in game.effects.items()}
    lasting = {field: dict(it) for field, it in game.lasting.items()}
    for field, at, pieces in _fields(game):
        routines = effects.setdefault(field, {})
        for piece in pieces:
            with problems.at():
                if (text := effect_text(piece, field)) and text not in routines:
                    place, block = _block(game, piece, field, at, scope)
                    has_story |= any(isinstance(it, st.Say) for it in st.walk(block))
                    block = block if tells_story else without_story(block)
                    plain = tuple(it for it in block if not isinstance(it, st.Lasting))
                    routines[text] = Routine(place, "", ("this",), plain)
                    if own := tuple(it for it in block if isinstance(it, st.Lasting)):
                        lasting.setdefault(field, {})[text] = own
    problems.stop_if_any()
    return (
        game
        if effects == game.effects
        else replace(game, effects=effects, lasting=lasting, has_story=has_story)
    )


def check_fields(game: GameDefinition) -> None:
    problems = Problems()
    fields = {name: None for piece in pieces_of(game) for name in piece.fields}
    for field, at in (_active(game) | _followed(game)).items():
        if not field_among(field, fields):
            hint = suggest(field, fields) or "give a pile a `holds`"
            problems.record(at.error(f"no piece has a field `{field}`", hint))
    for (pile, mark), written in game.mark_starts.items():
        if field_among(mark, fields):
            hint = f'give the mark another name, as in `{mark}_left = "this.{mark}"`'
            problems.record(written.at.error(f"a piece already has a field `{mark}`", hint))
        if game.piles[pile].marks[mark].one_of != game.marks[mark].one_of:
            hint = "give it the same `one_of` in each, or use two names"
            problems.record(written.at.error(f"`{mark}` holds other things in another pile", hint))
    problems.stop_if_any()


def _in_unread_fields(game: GameDefinition) -> Iterator[Problem]:
    """A `when` or an `adjust` that fits the rules, in a field that nothing makes active."""
    names = {*game.rules, *game.announcers}
    roles = game.roles.items if game.roles else ()
    found: dict[str, Piece] = {}
    for piece in (it for it in (*roles, *pieces_of(game)) if isinstance(it, Piece)):
        is_a_role = piece in roles
        read = [ROLE_EFFECT] if is_a_role else game.effects
        for field, text in piece.fields.items():
            start = isinstance(text, str) and _LASTING.match(text)
            if start and start[1] in names and not any(field_among(it, [field]) for it in read):
                found.setdefault(field, piece)
    for field, piece in found.items():
        hint = f'give the pile that holds it `active = "{field}"`'
        if piece in roles:
            hint = f"a role's power goes in `{ROLE_EFFECT}`, so rename the field or its column"
        message = f"the `{field}` of `{excerpt(piece.label)}` is never in force"
        yield Problem(message, hint, ("roles" if piece in roles else "rules",)).doubtful()


def idle_statements(game: GameDefinition) -> Iterator[Problem]:
    """Warn of those that nothing could set off."""
    active = _active(game)
    followed = _followed(game)
    yield from _in_unread_fields(game)
    roles = {effect_text(it, ROLE_EFFECT) for it in game.roles.items} if game.roles else set()
    for field, routines in game.effects.items():
        for text, routine in routines.items():
            if routine.body and field not in followed:
                hint = f"put it under a `when`, or write `do card.{field}` where it should happen"
                yield routine.body[0].at.problem("nothing follows this statement", hint).doubtful()
            is_in_force = field in active or (field == ROLE_EFFECT and text in roles)
            for it in () if is_in_force else game.lasting.get(field, {}).get(text, ()):
                hint = f'give the pile that holds the piece `active = "{field}"`'
                yield it.at.problem("this is never in force", hint).doubtful()
