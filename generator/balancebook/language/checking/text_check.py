"""Find text that an expression compares with pieces that never have it, or uses as a condition.

Either evaluates without an error, to an answer that is seldom the one meant. The check works out
which texts each part of the expression could be, without evaluating it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from balancebook.core.cell_text import holds_dice, number_of
from balancebook.core.errors import closest, excerpt, listing
from balancebook.core.numbers import spells_a_number
from balancebook.core.spelling import as_spelled_in, is_same_text
from balancebook.language import syntax
from balancebook.language.boards.calls import ATLAS, nearest_in_filters
from balancebook.language.functions import traits_of
from balancebook.language.objects import (
    LazyLookup,
    Lookup,
    Missing,
    Object,
    Piece,
    Pool,
    field_among,
    is_none,
)
from balancebook.language.syntax import Node

# As a yes or a no, these are a guess: W may be a win, or white.
_INITIALS = ("w", "l")
_GIVE_SPACES = ("neighbours", "touching", "region", "step", "line")
_SIDES = re.compile(r"(.*_)?(sides|faces|die|die_size)")


@dataclass(frozen=True)
class Doubt:
    message: str
    hint: str
    text: str
    is_missing: bool = False  # no piece has the text
    meant: str = ""  # the text that it is almost certainly a slip for


@dataclass(frozen=True)
class Possible:
    """What an expression could be, or a pool or table could hold."""

    typed: frozenset[str] = frozenset()  # text from the design's expressions
    keys: frozenset[str] = frozenset()  # of a look-up table
    pieces: frozenset[Piece] = frozenset()
    cells: frozenset[str] = frozenset()  # text from the fields below
    fields: frozenset[str] = frozenset()
    has_numbers: bool = False
    has_blanks: bool = False
    is_unknown: bool = False
    is_pool: bool = False

    @staticmethod
    def any_of(parts: Iterable["Possible"]) -> "Possible":
        found, *others = [*parts] or [Possible()]
        for part in others:
            found = Possible(
                *(a | b for a, b in zip(vars(found).values(), vars(part).values(), strict=True))
            )
        return found

    @staticmethod
    def of(obj: Object) -> "Possible":
        if is_none(obj):
            return Possible()
        if isinstance(obj, LazyLookup | Missing):
            return Possible(has_numbers=True)
        if isinstance(obj, Lookup):
            keys = frozenset(key for key in obj.entries if isinstance(key, str))
            return Possible.any_of([Possible(keys=keys), Possible.among(obj.entries.values())])
        if isinstance(obj, Pool):
            held = obj.remembered(Possible, lambda: Possible.among(it for it, _ in obj.runs))
            return replace(held, is_pool=True)
        return Possible.among([obj])

    @staticmethod
    def among(objects: Iterable[Object]) -> "Possible":
        listed = list(objects)
        plain = Possible(
            typed=frozenset(it for it in listed if isinstance(it, str)),
            pieces=frozenset(it for it in listed if isinstance(it, Piece)),
            has_numbers=any(isinstance(it, Fraction | float) for it in listed),
        )
        nested = (Possible.of(it) for it in listed if isinstance(it, Pool | Lookup))
        return Possible.any_of([plain, *nested])

    @staticmethod
    def in_column(field: str, values: Iterable[Object]) -> "Possible":
        texts = frozenset(it for it in values if isinstance(it, str))
        return Possible(cells=texts, fields=frozenset([field]))


UNKNOWN = Possible(is_unknown=True)
_NUMBERS = Possible(has_numbers=True)


class TextChecker:
    def __init__(self, possible_for: Callable[[str], Possible], noun: str = "piece") -> None:
        self.possible_for = possible_for
        self.noun = noun
        self.own: dict[str, Possible] = {}

    def learn(self, definitions: Sequence[tuple[str, Node]]) -> None:
        """Add an analysis's own names. One may be defined by itself, so this repeats until it settles."""
        self.own = {name: Possible() for name, _ in definitions}
        before = None
        while before != self.own:
            before = dict(self.own)
            for name, tree in definitions:
                self.own[name] = Possible.any_of([self.own[name], self.possible(tree)])

    def possible(self, node: Node) -> Possible:
        match node:
            case syntax.Constant(str() as text):
                return Possible(typed=frozenset([text]))
            case syntax.Name(name):
                return self.own.get(name) or self.possible_for(name)
            case syntax.Field(owner, name):
                pieces = self.possible(owner)
                return replace(_field_of(pieces, name), is_pool=pieces.is_pool)
            case syntax.Conditional(_, then, otherwise):
                return Possible.any_of(map(self.possible, (then, otherwise)))
            case syntax.Items(items):
                return replace(Possible.any_of(map(self.possible, items)), is_pool=True)
            case syntax.Call(syntax.Field()):
                return UNKNOWN  # a figure
            case syntax.Bound(name):
                return self.own.get(f"each {name}", UNKNOWN)
            case syntax.Call(syntax.Name(name)) if traits_of(syntax.call(name.strip())).needs_atlas:
                if (name := name.strip()) not in _GIVE_SPACES:
                    return UNKNOWN
                return Possible(pieces=self.possible_for(ATLAS).pieces, is_pool=name != "step")
            case syntax.Call(_, arguments):
                traits = traits_of(node)
                if traits.reducer or traits.is_elementwise:
                    return _NUMBERS
                if traits.makes_groups or syntax.called(node) == "d":
                    return UNKNOWN
                kept = arguments[1:] if traits.is_variadic else ()
                kept += arguments[2:] if traits.is_look_up else ()
                found = Possible.any_of(map(self.possible, (*arguments[:1], *kept)))
                is_rolled = traits.needs_chance and syntax.called(node) not in ("deal", "trial")
                if is_rolled and _is_written_dice(found):
                    return _NUMBERS
                is_single = traits.is_look_up or (bool(traits.draws) and len(arguments) == 1)
                return replace(found, is_pool=not is_single)
        return _NUMBERS

    def doubts(self, tree: Node, is_condition: bool = False) -> Iterator[Doubt]:
        yield from (Doubt(*it, "") for it in nearest_in_filters(tree))
        conditions = [tree] if is_condition else []
        for node in syntax.walk(tree):
            match node:
                case syntax.Comparison(signs, operands):
                    for sign, left, right in zip(signs, operands, operands[1:], strict=False):
                        if sign in ("==", "!=", *syntax.MEMBERSHIP):
                            yield from self._compared(left, right, sign in syntax.MEMBERSHIP)
                case syntax.Call(syntax.Name("get"), (table, key, *_)):
                    yield from self._unused_keys(self.possible(table), self.possible(key))
                case syntax.Call(syntax.Name("roll"), (syntax.Field() as cell, *_)):
                    yield from self._bare_sides(cell)
                case syntax.Call(syntax.Name("count"), operands):
                    conditions += operands
                case syntax.Binary("and" | "or") | syntax.Unary("not"):
                    conditions += syntax.children(node)
                case syntax.Each(name, pool):
                    self.own[f"each {name}"] = replace(self.possible(pool), is_pool=False)
                case syntax.Conditional(test):
                    conditions.append(test)
        for node in conditions:
            yield from self._as_condition(node)

    def _compared(self, left: Node, right: Node, is_membership: bool) -> Iterator[Doubt]:
        a = self.possible(left)
        b = self.possible(right)
        if is_membership and b.keys:
            yield from self._unused_keys(b, a)
        else:
            yield from self._missing(a.typed, b)
            yield from self._missing(b.typed, a)

    def _bare_sides(self, cell: syntax.Field) -> Iterator[Doubt]:
        found = self.possible(cell)
        if _SIDES.fullmatch(cell.name.lower()) and found.has_numbers and not found.cells:
            message = f"`{cell.name}` holds plain numbers, and rolling a 6 there always gives 6"
            hint = f"for a die with that many sides write `roll(d(card.{cell.name}))`"
            yield Doubt(message, hint, cell.name)

    def _unused_keys(self, table: Possible, key: Possible) -> Iterator[Doubt]:
        """A table may well have keys to spare, so only a slip counts."""
        doubts = self._missing(table.keys, key)
        return (it for it in doubts if it.meant and it.meant not in table.keys)

    def _missing(self, texts: frozenset[str], other: Possible) -> Iterator[Doubt]:
        if not texts or other.is_unknown or not (other.pieces or other.fields):
            return
        known = {*map(str, other.cells), *other.typed, *(piece.label for piece in other.pieces)}
        texts = frozenset(it if it in known else as_spelled_in(it, sorted(known)) for it in texts)
        for text in sorted(texts & known) if other.fields - {"name"} else ():
            others = (it for it in sorted(known - texts) if not is_same_text(it, text))
            if twins := [it for it in others if _stem(it) == _stem(text)]:
                message = f"`{min(other.fields)}` is spelled both `{excerpt(text)}` and `{excerpt(twins[0])}`"
                yield Doubt(message, "if they are one thing, spell it one way", twins[0])
        by_name = bool(other.pieces) or other.fields == {"name"}
        for text in sorted(set(map(str, texts)) - known):
            what = f"is `{excerpt(text)}`"
            if not by_name:
                what = f"has `{excerpt(text)}` as its `{min(other.fields)}`"
            hint, meant = _mend(text, sorted(known), other)
            yield Doubt(f"no {self.noun} {what}", hint, text, True, meant)

    def _as_condition(self, node: Node) -> Iterator[Doubt]:
        found = self.possible(node)
        name = min(found.fields - {"name"}, default="")
        if isinstance(node, syntax.Constant) and found.typed:
            text = excerpt(min(found.typed))
            hint = f"compare it with something, as in `x == 'A' or x == '{text}'`"
            yield Doubt(f"`{text}` is text, and any text counts as true", hint, text)
        elif not name:
            return
        elif texts := sorted(excerpt(it) for it in found.cells if number_of(it) is None):
            message = f"`{name}` holds text such as `{texts[0]}`, and any text counts as true"
            hint = (
                f"compare it, as in `{name} == '{texts[0]}'`, or write `{name} != 0` for any text"
            )
            yield Doubt(message, hint, texts[0])
        elif initials := sorted(it for it in found.cells if it.lower() in _INITIALS):
            message = (
                f"in `{name}`, W is taken for a win and so true, and L for a loss and so false"
            )
            yield Doubt(message, f"to be sure, write `{name} == '{initials[-1]}'`", initials[-1])


def _is_written_dice(found: Possible) -> bool:
    """A pool of such texts is not: rolling that picks one of them."""
    return not found.is_pool and any(map(holds_dice, (*found.cells, *found.typed)))


def _stem(text: str) -> str:
    """Single letters keep their case: B and b may well differ."""
    return text.casefold().removesuffix("s") if len(text) > 2 else text


def _field_of(owner: Possible, name: str) -> Possible:
    if owner.is_unknown or not owner.pieces:
        return UNKNOWN
    return _field_of_pieces(owner.pieces, name)


@lru_cache(maxsize=64)
def _field_of_pieces(pieces: frozenset[Piece], name: str) -> Possible:
    pairs = [(it, it.fields.get(field_among(name, it.fields) or "", "")) for it in pieces]
    # `card_name` may be another name for `name`.
    is_name = all(value == piece.label for piece, value in pairs)
    filled = [it for piece, it in pairs if it != "" and not field_among(name, piece.blanks)]
    has_numbers = any(isinstance(it, Fraction | float) for it in filled)
    found = Possible.in_column("name" if is_name else name, filled)
    return replace(found, has_numbers=has_numbers, has_blanks=len(filled) < len(pairs))


def _mend(text: str, known: list[str], other: Possible) -> tuple[str, str]:
    """A hint, and what was meant if the text is plainly a slip."""
    if not other.pieces and (not text or spells_a_number(text)):
        number = text or "0"
        return f"write {number} without quotes" + ("" if text else ", for a blank"), number
    holders = {name for it in other.pieces for name, cell in it.fields.items() if cell == text}
    if holders:
        return f"it is a `{min(holders)}`, so compare that: write `.{min(holders)}`", text
    if meant := closest(text, known, cutoff=0.8):
        # `Tier 3` is no slip for `Tier 2`.
        is_slip = re.sub(r"\d", "", text) != re.sub(r"\d", "", meant)
        return f"did you mean `{meant}`?", meant if is_slip else ""
    return (f"choose from {listing(known)}" if known else "it holds only numbers"), ""
