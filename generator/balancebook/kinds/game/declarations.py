"""Read what a name under `table` or `player` starts as."""

from contextlib import suppress
from fractions import Fraction
from typing import Annotated, Any

from pydantic import Field, PlainValidator, ValidationInfo, WithJsonSchema

from balancebook.core import limits as core_limits
from balancebook.core.errors import DesignError, refuse, under
from balancebook.core.validation import StrictTable, read_table, wrong_type
from balancebook.core.words import plain
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import fits
from balancebook.engines.games.rules.definition import BUILT_IN, ROLE, Declared, Mark, Pile, SeenBy
from balancebook.engines.games.rules.reader import check_own_name, expression
from balancebook.engines.games.rules.rosters import Roster
from balancebook.kinds.fields import RANGE_SCHEMA, Scope, Whole, between, check_not_dashed, scope_of
from balancebook.language import objects, syntax
from balancebook.language.objects import Object, Piece, Pool

_KNOWN_IN_PLAY = {*BUILT_IN, ROLE} - {"none"}
_PILE_KEYS = ("holds", "seen_by", "ordered", "marks", "active", "most")
_Anything = Annotated[Any, WithJsonSchema(RANGE_SCHEMA)]


class _MarkTable(StrictTable):
    start: _Anything = Field(None, description="What it starts as.")
    one_of: _Anything = Field(None, description="A component, or `players`: it holds one of them.")


class DeclarationTable(_MarkTable):
    per: _Anything = Field(None, description="A component: there is one for each of its pieces.")
    holds: _Anything = Field(None, description="What a pile starts with.")
    seen_by: SeenBy = Field("everyone", description="`everyone`, `owner` or `nobody`.")
    ordered: bool = Field(False, strict=True, description="The pile has a top and a bottom.")
    marks: dict[str, Any] = Field({}, description="What each piece carries, and how that starts.")
    active: str = Field("", description="The field whose `when` and `adjust` are in force here.")
    most: Annotated[Whole, between(1, limits.SLOTS)] = Field(
        0, description="The most that it holds."
    )


def _needs_play(raw: Any, scope: Scope) -> bool:
    """Whether it is a formula about the player."""
    with suppress(DesignError):
        tree = expression(raw) if isinstance(raw, str) else syntax.Name("")
        has_a_seat = "seat" in map(syntax.called, syntax.walk(tree))
        return has_a_seat or not _KNOWN_IN_PLAY.isdisjoint({*syntax.names_in(tree)} - scope.names)
    return False


def _as_piece(item: Object) -> Object:
    if isinstance(item, str):
        return Piece(str(item), {"name": str(item)})
    return item if isinstance(item, Piece) else objects.exact(item)


def pieces_in(raw: Any, scope: Scope) -> Pool:
    if isinstance(raw, bool | dict | int | Fraction):
        raise wrong_type(raw, "a component, a list or a range", 'write `"cards"` or `"1..10"`')
    check_not_dashed(raw)
    found = scope.evaluate(raw)
    runs = found.runs if isinstance(found, Pool) else ((found, 1),)
    if any(isinstance(item, Pool) for item, _ in runs):
        raise refuse("a pile holds pieces, and this is a list of pools", 'write `"join(a, b)"`')
    pieces = tuple((_as_piece(item), copies) for item, copies in runs)
    if not isinstance(found, Pool):
        return Pool(pieces)
    return Pool(pieces, origin=found.origin, deck=found.slots or "")


class _Reader:
    def __init__(self, scope: Scope, players: int) -> None:
        self.scope = scope
        self.players = players

    def roster(self, key: str, raw: Any) -> Roster | None:
        if raw is None:
            return None
        if raw == "players" and raw not in self.scope.components:
            return Roster.of_seats(self.players)
        with under(key):
            found = Roster.of(
                raw if isinstance(raw, str) else "its list", pieces_in(raw, self.scope)
            )
            core_limits.check(len(found.items), limits.LIST_ITEMS, "different pieces")
            if not found.items:
                raise refuse("there are no pieces", "name a component that has some")
        return found

    def number_or_list(self, raw: Any) -> Declared:
        if _needs_play(raw, self.scope):
            tree = expression(raw)
            return Declared(
                (0,) * len(tree.items) if isinstance(tree, syntax.Items) else 0, formula=raw
            )
        check_not_dashed(raw)
        found = self.scope.evaluate(raw)
        if isinstance(found, str):
            hint = 'to hold a piece or a seat, write `{ one_of = "COMPONENT" }` or `{ one_of = "players" }`'
            raise wrong_type(raw, "a number", hint)
        if not isinstance(found, Pool):
            return Declared(fits(objects.whole(found)))
        if not found.ordered or any(isinstance(it, str | Piece) for it, _ in found.runs):
            spelled = f'"{raw}"' if isinstance(raw, str) else "[…]"
            raise refuse(
                "these are pieces, so they need a pile", f"write `{{ holds = {spelled} }}`"
            )
        if not found.size:
            raise refuse(
                "the list is empty, and a list cannot grow", "for an empty pile write `{}`"
            )
        core_limits.check(found.size, limits.LIST_ITEMS, "items in a list")
        return Declared(tuple(fits(objects.whole(it)) for it in found.items()))

    def formula(self, raw: Any, one_of: Roster | None) -> str:
        """A start as text. A bare name is put in quotes."""
        if raw is None:
            return "none" if one_of else "0"
        if isinstance(raw, list | dict):
            raise wrong_type(raw, "one value", "write a number, or a formula in quotes")
        if isinstance(raw, str) and one_of and one_of.has(raw):
            return "'" + raw.replace("\\", "\\\\").replace("'", "\\'") + "'"
        return raw if isinstance(raw, str) else plain(Fraction(raw))

    def values(self, table: DeclarationTable, per: Roster | None) -> Declared:
        one_of = self.roster("one_of", table.one_of)
        with under("start"):
            if not per and not one_of:
                return self.number_or_list(table.start)
            text = self.formula(table.start, one_of)
            if _needs_play(text, self.scope):
                return Declared((0,) * len(per.items) if per else 0, False, per, one_of, text)
            if one_of and text.isidentifier() and text not in (*self.scope.names, "this", "none"):
                one_of.place(text)  # for its error
            formula = self.scope.formula(text, ["this"] if per else [])
            starts = [formula({"this": it}) for it in (per.items if per else [Fraction(0)])]
            codes = tuple(_code(it, one_of) for it in starts)
        return Declared(codes if per else codes[0], False, per, one_of)

    def mark(self, name: str, raw: Any) -> Mark:
        with under("marks", name):
            check_own_name(name)
            table = read_table(_MarkTable, raw if isinstance(raw, dict) else {"start": raw})
            one_of = self.roster("one_of", table.one_of)
            return Mark(self.formula(table.start, one_of), one_of)

    def pile(self, table: DeclarationTable, per: Roster | None) -> Declared:
        reads_this = per and isinstance(table.holds, str) and "this" in table.holds
        is_later = _needs_play(table.holds, self.scope) or reads_this
        with under("holds"):
            holds = (
                Pool(()) if is_later or table.holds is None else pieces_in(table.holds, self.scope)
            )
        says_who_sees = "seen_by" in table.model_fields_set
        seen_by = table.seen_by
        if table.ordered and table.holds is not None and not says_who_sees and not table.active:
            seen_by = "nobody"
        if table.active and seen_by != "everyone":
            hint = "remove this, and move a piece to an active pile when it is revealed"
            raise refuse("everyone must see an `active` pile", hint, ("seen_by",))
        marks = {name: self.mark(name, raw) for name, raw in table.marks.items()}
        pile = Pile(
            holds=holds,
            seen_by=seen_by,
            says_who_sees=says_who_sees or bool(table.active),
            is_ordered=table.ordered,
            marks=marks,
            active=objects.field_name(table.active) if table.active else "",
            most=table.most,
        )
        if table.most and not pile.has_slots:
            hint = "remove it, and test `size` in the rules"
            raise refuse("this goes with `marks`, `ordered` or `active`", hint, ("most",))
        return Declared(pile, False, per, formula=table.holds if is_later else "")

    def declared(self, raw: Any) -> Declared:
        if not isinstance(raw, dict):
            return self.number_or_list(raw)
        table = read_table(DeclarationTable, raw, self.scope)
        per = self.roster("per", table.per)
        if table.start is None and table.one_of is None:
            return self.pile(table, per)
        for key in (it for it in _PILE_KEYS if it in raw):
            hint = "remove it; to keep something secret, put it in a pile"
            other = "one_of" if table.start is None else "start"
            raise refuse(f"this is for a pile, and a name with `{other}` is not one", hint, (key,))
        return self.values(table, per)


def _code(value: Object, one_of: Roster | None) -> int:
    if not one_of:
        return fits(objects.whole(value))
    return 0 if objects.is_none(value) else 1 + one_of.place(value)


def _declared(raw: Any, info: ValidationInfo) -> Declared:
    return _Reader(scope_of(info), (info.data or {}).get("players", limits.PLAYERS)).declared(raw)


_TABLE_SCHEMA = {
    "type": "object",
    "properties": {
        **dict.fromkeys(("holds", "per", "one_of", "most"), RANGE_SCHEMA),
        "start": {"anyOf": [RANGE_SCHEMA, {"type": "boolean"}]},
        "seen_by": {"enum": ["everyone", "owner", "nobody"]},
        "ordered": {"type": "boolean"},
        "marks": {"type": "object"},
        "active": {"type": "string"},
    },
    "additionalProperties": False,
}
Declaration = Annotated[
    Declared,
    PlainValidator(_declared),
    WithJsonSchema({"anyOf": [RANGE_SCHEMA, {"type": "boolean"}, _TABLE_SCHEMA]}),
]
