"""A game's rules in a form that changes only when its designer changes them.

A play link holds a digest of this, so any change to the form makes every stored link fail. It
leaves out whatever cannot alter a play: comments, spacing, `say`, strategies, asks and unread fields.
"""

import json
import re
from collections.abc import Collection, Container, Hashable
from dataclasses import replace

from balancebook.engines.games.compiler.assembly.catalogue import identity
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.rules.clauses import Clause, read_clauses
from balancebook.engines.games.rules.definition import Declared, GameDefinition, Pile
from balancebook.engines.games.rules.names import expressions_of, fields_read
from balancebook.engines.games.rules.rosters import Roster
from balancebook.engines.games.rules.story_lines import SAY
from balancebook.language import syntax
from balancebook.language.boards.board import Atlas, Board
from balancebook.language.boards.calls import ATLAS
from balancebook.language.objects import Estimate, Lookup, Missing, Object, Piece, Pool, field_among

_SAY_IN_AN_EFFECT = re.compile(rf"^{SAY.pattern}[;\s]*|[;\s]+{SAY.pattern}")


def canonical_rules(
    game: GameDefinition,
    rules: str,
    move_cap: int,
    fields_by_name: frozenset[str],
    story: Container[Location],
) -> str:
    """`rules` is their text, and `story` the clauses that only tell the story. Effects are among the pieces' fields."""
    game = replace(game, strategies={}, asks={})
    parts = (part for node, _, _ in expressions_of(game) for part in syntax.walk(node))
    names = {it.name for it in parts if isinstance(it, syntax.Name)}
    things = _Things(fields_read(game) | fields_by_name, game.effects)
    form = [
        game.players,
        move_cap,
        _clauses(read_clauses(rules, game.main.at), story),
        [_unspaced(it.at.text) for it in game.scores],
        _unspaced(game.team.at.text) if game.team else "",
        [[name, it.is_personal, *things.declared(it)] for name, it in game.declared.items()],
        [[name, things.form(game.outer[name])] for name in sorted(names & game.outer.keys())],
    ]
    if isinstance(atlas := game.outer.get(ATLAS), Atlas):
        form.append([things.board(it) for it in atlas.boards.values()])
    return json.dumps(form)


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _clauses(clauses: list[Clause], story: Container[Location]) -> list[object]:
    kept = (it for it in clauses if it.at not in story)
    return [[_unspaced(it.at.text), *_clauses(it.block, story)] for it in kept]


class _Things:
    def __init__(self, fields: set[str], effects: Collection[str]) -> None:
        self.effects = effects
        self.fields = sorted(fields)
        # Pieces that differ only in an unread field are still separate options.
        self.sorts: dict[Hashable, int] = {}

    def declared(self, it: Declared) -> list[object]:
        """Its start, and then only what a plain number, list or pile does not have."""
        more: dict[str, object] = {
            "per": self.roster(it.per),
            "one_of": self.roster(it.one_of),
            "formula": _unspaced(it.formula),
        }
        start: object = it.start
        if isinstance(pile := it.start, Pile):
            start = [self.form(pile.holds), pile.seen_by]
            marks = [
                [name, _unspaced(one.start), self.roster(one.one_of)]
                for name, one in pile.marks.items()
            ]
            more |= {"ordered": pile.is_ordered, "marks": marks, "active": pile.active}
        return [start, *([key, value] for key, value in more.items() if value)]

    def roster(self, roster: Roster | None) -> object:
        return roster and self.form(roster.pool)

    def board(self, board: Board) -> object:
        links = [[it.ends, str(it.length), it.piece and it.piece.label] for it in board.links]
        return [[it.label for it in board.spaces], board.tiling, links]

    def field(self, piece: Piece, name: str) -> object:
        found = self.form(piece.fields[name])
        if isinstance(found, str) and any(field_among(it, [name]) for it in self.effects):
            return _SAY_IN_AN_EFFECT.sub("", found)
        return found

    def form(self, obj: Object) -> object:
        match obj:
            case Pool():
                return [[self.form(it), copies] for it, copies in obj.runs]
            case Lookup():  # one of figures has no entries, so only the position's checksum covers it
                return [[str(key), self.form(it)] for key, it in obj.entries.items()]
            case Piece():
                read = filter(None, (field_among(it, obj.fields) for it in self.fields))
                sort = self.sorts.setdefault(identity(obj), len(self.sorts))
                return [obj.label, sort, {it: self.field(obj, it) for it in read}]
            case Estimate():
                return str(obj.number)
            case Missing():
                return None
        return str(obj)
