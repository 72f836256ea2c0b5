"""A game's rules in a form that changes only when its designer changes them.

A play link holds a digest of this, so any change to the form makes every stored link fail. It
leaves out whatever cannot alter a play: comments, spacing, strategies, asks and unread fields.
"""

import json
from collections.abc import Hashable
from dataclasses import replace

from balancebook.engines.games.compiler.assembly.catalogue import identity
from balancebook.engines.games.rules.clauses import Clause, read_clauses
from balancebook.engines.games.rules.definition import GameDefinition, Pile
from balancebook.engines.games.rules.names import expressions_of, fields_read
from balancebook.language import syntax
from balancebook.language.objects import Estimate, Lookup, Missing, Object, Piece, Pool, field_among


def canonical_rules(game: GameDefinition, rules: str, move_cap: int) -> str:
    """`rules` is their text. Effects are among the pieces' fields."""
    game = replace(game, strategies={}, asks={})
    parts = (part for node, _, _ in expressions_of(game) for part in syntax.walk(node))
    names = {it.name for it in parts if isinstance(it, syntax.Name)}
    things = _Things(fields_read(game))
    form = [
        game.players,
        move_cap,
        list(map(_clause, read_clauses(rules, game.main.at))),
        [_unspaced(it.at.text) for it in game.scores],
        _unspaced(game.team.at.text) if game.team else "",
        [[name, it.is_personal, things.start(it.start)] for name, it in game.declared.items()],
        [[name, things.form(game.outer[name])] for name in sorted(names & game.outer.keys())],
    ]
    return json.dumps(form)


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _clause(clause: Clause) -> list[object]:
    return [_unspaced(clause.at.text), *map(_clause, clause.block)]


class _Things:
    def __init__(self, fields: set[str]) -> None:
        self.fields = sorted(fields)
        # Pieces that differ only in an unread field are still separate options.
        self.sorts: dict[Hashable, int] = {}

    def start(self, start: int | tuple[int, ...] | Pile) -> object:
        return [self.form(start.holds), start.seen_by] if isinstance(start, Pile) else start

    def form(self, obj: Object) -> object:
        match obj:
            case Pool():
                return [[self.form(it), copies] for it, copies in obj.runs]
            case Lookup():  # one of figures has no entries, so only the position's checksum covers it
                return [[str(key), self.form(it)] for key, it in obj.entries.items()]
            case Piece():
                read = filter(None, (field_among(it, obj.fields) for it in self.fields))
                sort = self.sorts.setdefault(identity(obj), len(self.sorts))
                return [obj.label, sort, {it: self.form(obj.fields[it]) for it in read}]
            case Estimate():
                return str(obj.number)
            case Missing():
                return None
        return str(obj)
