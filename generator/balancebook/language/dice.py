"""Dice that explode, add dice or are rerolled, as plain dice with more faces or uneven ones."""

import operator
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from math import comb
from typing import TypeVar

from balancebook.core import limits, words
from balancebook.core.cell_text import CellText
from balancebook.core.errors import refuse
from balancebook.core.numbers import Number
from balancebook.language.checking import types
from balancebook.language.objects import (
    FieldValue,
    Missing,
    Object,
    Piece,
    Pool,
    definite,
    interpreted,
    whole,
)
from balancebook.language.operations import arithmetic, filters, pools

# An explosion is followed until the chance left is below one in the first of these. Cutting it off
# at the second as well shows whether a mean or an extreme depends on the cut-off.
_RARE = 10**16
_RARE_SOONER = 10**12

T = TypeVar("T")
Faces = list[tuple[Object, int]]


@dataclass(frozen=True)
class Die(Pool):
    """A pool whose copies are relative chances and not real pieces, so it can only be rolled."""

    shorter: "Die | None" = None  # if its tail was cut off: the same die, cut off sooner

    @cached_property
    def static_type(self) -> types.Type:
        return types.DIE

    def listed(self) -> "Die":
        """The same die with its faces worked out, which a `trial` puts off."""
        return self


@dataclass(frozen=True)
class Again(Die):
    """A die that adds dice to its pool. Its own runs are the faces that do not."""

    extra: Die = Die(())  # the faces that do
    limit: int | None = None

    @cached_property
    def static_type(self) -> types.Type:
        return types.AGAIN


def _derived(component: Object, change: Callable[[Pool], Die]) -> Die:
    """A die made from another, and likewise from its shorter form."""
    faces = component.listed() if isinstance(component, Die) else pools.as_pool(component)
    die = change(faces)
    if isinstance(faces, Die) and faces.shorter:
        return replace(die, shorter=change(faces.shorter))
    return die


def _limit_in(limit: Object | None) -> int | None:
    if limit is None:
        return None
    if (most := whole(limit)) < 0:
        raise refuse(f"a die cannot be rolled {most} more times", "use a limit of 0 or more")
    limits.check(most, limits.EXPLOSIONS, "extra rolls", "leave the limit out")
    return most


def _is_a_condition(on: Pool) -> bool:
    """Whether it gives a yes or a no for every piece of some pool, as `d6 >= 5` does."""
    answers = [interpreted(it) if isinstance(it, str) else it for it, _ in on.present()]
    return not on.ordered and len(answers) > 1 and all(it in (0, 1) for it in answers)


def _chosen(die: Pool, on: Object) -> list[bool]:
    """For each of the die's runs, whether `on` picks it out."""
    listed = pools.as_pool(on)
    if _is_a_condition(listed):
        if listed.origin == die.origin:
            return [bool(n) for _, n in filters.only(die, listed).runs]
        if isinstance(listed.origin, str):
            hint = "give the faces themselves, as in `[5, 6]` or `only(d6, d6 >= 5)`"
            raise refuse("this condition is not about the die that it is given with", hint)
    values = [it for it, _ in listed.present()]
    own = set[Hashable]()
    if any(isinstance(it, Piece) for it in values):
        # One of the die's own faces stands for itself, and not for all those of its value.
        own = {filters.likeness(it) for it in values}
        own &= {filters.likeness(it) for it, _ in die.present() if isinstance(it, Piece)}
        own = {it for it in own if isinstance(it, tuple)}
        values = [pools.face_of(it) for it in values if filters.likeness(it) not in own]

    def is_chosen(face: Object) -> bool:
        if own and filters.likeness(face) in own:
            return True
        return any(arithmetic.compare("==", face, it) for it in values)

    return [bool(n) and is_chosen(face) for face, n in die.runs]


def _split(die: Pool, on: Object | None, limit: int | None) -> tuple[Faces, Faces]:
    """The faces that end a roll, and those that roll again."""
    if on is None:
        on = max((definite(face) for face, _ in die.present()), default=Fraction(0))
    stops = list[tuple[Object, int]]()
    again = list[tuple[Object, int]]()
    for (face, copies), rolls_again in zip(die.runs, _chosen(die, on), strict=True):
        if copies:
            (again if rolls_again else stops).append((face, copies))
    if not stops and limit is None:
        hint = "give the faces and a limit, as in `explode(d6, [6], 3)`"
        raise refuse("every face rolls again, so this die would explode for ever", hint)
    return stops, again


def _combined(before: FieldValue, latest: FieldValue) -> FieldValue:
    """Numbers are added, and text is replaced. A cell such as `$3` is both."""
    if isinstance(before, Missing) or isinstance(latest, Missing):
        return before if isinstance(before, Missing) else latest
    if isinstance(interpreted(before), str) or isinstance(interpreted(latest), str):
        return latest
    total = definite(before) + definite(latest)
    return CellText(latest, Fraction(total)) if isinstance(latest, str) else total


def _as_piece(face: Object) -> Piece:
    if isinstance(face, Piece):
        return face
    if isinstance(face, str):
        return Piece(face, {"name": face})
    return _numbered(definite(face))


def _numbered(value: Number | int) -> Piece:
    label = words.label(value)
    return Piece(label, {"name": label, "value": Fraction(value) if type(value) is int else value})


def _as_whole_number(face: Piece) -> int | None:
    """Its value, if that is a whole number and all there is to it."""
    value = face.fields.get("value")
    if type(value) is Fraction and value.denominator == 1 and len(face.fields) == 2:
        return value.numerator if face.label == words.label(value) else None
    return None


def _added(sofar: Piece, face: Piece) -> Piece:
    """The roll after one more face."""
    if type(value := face.fields.get("value")) is Fraction and face.label == words.plain(value):
        if len(face.fields) == 2 and type(before := sofar.fields["value"]) is Fraction:
            return _numbered(before + value)
        face = Piece(words.label(definite(sofar) + value), face.fields)
    fields = {name: _combined(sofar.fields.get(name, ""), it) for name, it in face.fields.items()}
    return Piece(face.label, {**fields, "name": face.label})


@lru_cache(maxsize=64)
def explode(component: Object, on: Object | None = None, limit: Object | None = None) -> Die:
    most = _limit_in(limit)
    return _derived(component, lambda die: _exploded(*_split(die, on, most), most))


def _exploded(stopping: Faces, rolling: Faces, limit: int | None) -> Die:
    pieces = [(_as_piece(it), n) for it, n in (*stopping, *rolling)]
    numbers = [(value, n) for it, n in pieces if (value := _as_whole_number(it)) is not None]
    faces: Faces
    if len(numbers) == len(pieces):  # ints add up far more quickly than pieces
        totals, sooner = _rolls(numbers, len(stopping), limit, operator.add, int)
        faces = [(_numbered(total), weight) for total, weight in totals]
    else:
        rolls, sooner = _rolls(
            pieces, len(stopping), limit, _added, lambda it: tuple(it.fields.items())
        )
        faces = [*rolls]
    return Die(tuple(faces), shorter=None if sooner is None else Die(tuple(faces[:sooner])))


def _rolls(
    faces: list[tuple[T, int]],
    stopping: int,
    limit: int | None,
    add: Callable[[T, T], T],
    key_of: Callable[[T], Hashable],
) -> tuple[list[tuple[T, int]], int | None]:
    """Each way for a roll to end, with its weight. The first `stopping` faces end one.

    If the tail was cut off, this also gives how many of them the shorter die has.
    """
    stops = faces[:stopping]
    again = faces[stopping:]
    total = sum(n for _, n in faces)
    count = 0
    sooner = 0
    levels: list[list[tuple[T, int]]] = []
    going: dict[Hashable, tuple[T, int]] = {}

    def after(more: list[tuple[T, int]]) -> list[tuple[T, int]]:
        if not levels:
            return more
        return [(add(sofar, it), w * n) for sofar, w in going.values() for it, n in more]

    left = 1
    while left and (limit is not None or left * _RARE >= total ** len(levels)):
        if len(levels) == limit:
            stops = faces
            again = []
        count += max(len(going), 1) * len(stops)
        limits.check(count, limits.EXPLODED_FACES, "or more totals on an exploding die")
        limits.check(len(levels), limits.EXPLOSIONS, "or more explosions to follow")
        sooner = count if left * _RARE_SOONER >= total ** len(levels) else sooner
        ended = after(stops)
        rolling = after(again)
        levels.append(ended)
        going = {}
        left = sum(weight for _, weight in rolling)
        for roll, weight in rolling:
            key = key_of(roll)
            going[key] = roll, weight + going.get(key, (roll, 0))[1]
    rolls = []
    for depth, level in enumerate(levels, 1):
        scale = total ** (len(levels) - depth)
        rolls += [(roll, weight * scale) for roll, weight in level]
    return rolls, sooner if left else None


def reroll(component: Object, values: Object) -> Die:
    def change(die: Pool) -> Die:
        pairs = list(zip(die.runs, _chosen(die, values), strict=True))
        again = sum(n for (_, n), rerolled in pairs if rerolled)
        runs = ((it, n * (again if rerolled else again + die.size)) for (it, n), rerolled in pairs)
        # It has the same faces, so a condition on the plain die fits it too.
        return Die(tuple(runs), origin=die.origin)

    return _derived(component, change)


def again(component: Object, on: Object | None = None, limit: Object | None = None) -> Again:
    most = _limit_in(limit)
    stops = _derived(component, lambda die: Die(tuple(_split(die, on, most)[0])))
    extra = _derived(component, lambda die: Die(tuple(_split(die, on, most)[1])))
    return Again(stops.runs, shorter=stops.shorter, extra=extra, limit=most)


# A roll of `again` dice is made in three draws: how many faces of each sort came up, and then which.
# These functions also take a plain die, for a roll of `again(d6) if lucky else d6`.
def stopping_faces(die: Object) -> Object:
    return Die(die.runs, shorter=die.shorter) if isinstance(die, Again) else die


def extra_faces(die: Object) -> Object:
    return die.extra if isinstance(die, Again) else die


def face_counts(die: Object, dice: Object) -> Die:
    """A die whose fields say how many `stops` and how many `extra` faces so many dice give."""
    count = pools.how_many_drawn(dice)
    if not isinstance(die, Again) or not die.extra.size or not count:
        return _counts_die({(count, 0): 1})
    if die.limit is not None:
        return _limited_counts(die.size, die.extra.size, count, die.limit)
    return _open_counts(die.size, die.extra.size, count)


def _counts_die(weights: dict[tuple[int, int], int]) -> Die:
    faces = (
        (Piece("", {"stops": Fraction(stops), "extra": Fraction(extra)}), weight)
        for (stops, extra), weight in weights.items()
        if weight
    )
    return Die(tuple(faces))


def _open_counts(stops: int, again: int, dice: int) -> Die:
    """The negative binomial distribution."""
    total = stops + again
    weights = list[int]()
    sooner = 0
    hint = "roll fewer dice"
    limits.check(dice * again // stops, limits.EXTRA_DICE, "extra dice on average", hint)
    # Of the ways to make this many rolls, those in which some die is still rolling.
    every = total**dice
    left = every
    while left * _RARE >= every:
        extra = len(weights)
        limits.check(extra, limits.POOL, "or more extra dice to follow", hint)
        weights.append(comb(dice + extra - 1, extra) * again**extra)
        sooner += left * _RARE_SOONER >= every
        left = (left - weights[-1] * stops**dice) * total
        every = every * total
    die = _counts_die(
        {(dice, n): it * total ** (len(weights) - 1 - n) for n, it in enumerate(weights)}
    )
    return replace(die, shorter=Die(die.runs[:sooner]))


def _limited_counts(stops: int, again: int, dice: int, limit: int) -> Die:
    total = stops + again
    one = {(1, n): again**n * stops * total ** (limit - n) for n in range(limit + 1)}
    one[0, limit + 1] = again ** (limit + 1)
    limits.check(dice * limit, limits.EXTRA_DICE, "extra dice at most", "lower the limit")
    weights = {(0, 0): 1}
    work = 0
    for _ in range(dice):
        work += len(weights) * len(one)
        limits.check(
            work, limits.COMBINATIONS * 20, "or more cases of extra dice", "roll fewer dice"
        )
        before = weights
        weights = {}
        for (a, b), weight in before.items():
            for (c, d), ways in one.items():
                weights[a + c, b + d] = weights.get((a + c, b + d), 0) + weight * ways
    return _counts_die(weights)


def first_share(first: Object, second: Object, dealt: Object) -> Die:
    """A die for how many of the pieces dealt from two decks of these sizes come from the first.

    This is the hypergeometric distribution. If they run short, the first deck has to make it up.
    """
    own = whole(first)
    other = whole(second)
    wanted = pools.how_many_drawn(dealt)
    if wanted >= own + other:
        return Die(((Fraction(wanted - other), 1),))
    shares = range(max(wanted - other, 0), min(wanted, own) + 1)
    return Die(tuple((Fraction(n), comb(own, n) * comb(other, wanted - n)) for n in shares))
