"""Keep some of a pool's pieces: `only`, `without` and `piece`."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from fractions import Fraction

from balancebook.core import words
from balancebook.core.errors import excerpt, refuse, suggest
from balancebook.core.spelling import is_same_text, straightened
from balancebook.language.objects import Missing, Object, Piece, Pool, Space, describe, interpreted
from balancebook.language.operations import arithmetic, pools


def with_copies(pool: Pool, copies: Sequence[int]) -> Pool:
    """What is left of an unordered pool still pairs up with the whole of it. A list closes up."""
    if pool.ordered:
        return pools.picked(pool, {position: n for position, n in enumerate(copies) if n})
    runs = tuple(zip((item for item, _ in pool.runs), copies, strict=True))
    return replace(pool, runs=runs, deck=pool.slots or "", counted_by=())


def only(pool: Object, condition: Object) -> Pool:
    whole = pools.as_pool(pool)
    if not isinstance(condition, Pool):
        return with_copies(whole, [n if holds(condition) else 0 for _, n in whole.runs])
    if condition.origin == whole.origin:
        pairs = zip(whole.runs, condition.runs, strict=True)
        return with_copies(whole, [n if n and m and holds(it) else 0 for (_, n), (it, m) in pairs])
    if not (whole.ordered and condition.ordered):
        raise not_about_this_pool()
    pools.check_pairing([True], [whole.size, condition.size])
    tests = iter(condition.items())
    return with_copies(whole, [sum(holds(next(tests)) for _ in range(n)) for _, n in whole.runs])


def not_about_this_pool() -> Exception:
    hint = "name the pool with `let` and use it twice, as in `only(hand, hand.cost > 2)`"
    return refuse("the condition of `only` is about another pool", hint)


def holds(condition: Object) -> bool:
    return bool(arithmetic.truth(pools.face_of(condition)))


def likeness(item: Object) -> Hashable:
    """Equal for pieces that are alike in every field. A plain die's face is like its number."""
    if isinstance(item, Missing):
        raise item.error()
    if not isinstance(item, Piece):
        return straightened(interpreted(item)) if isinstance(item, str) else item
    # A joined pool has 0 for the fields of its other parts.
    others = frozenset(
        (name, straightened(cell))
        for name, cell in item.fields.items()
        if cell != 0 and name != "name"
    )
    if isinstance(item, Space):
        return straightened(item.label), others | {("on board", item.board)}
    value = item.fields.get("value")
    if isinstance(value, Fraction | float) and others <= {("value", value)}:
        if item.label in (words.plain(value), words.label(value)):
            return value
    return straightened(item.label), others


def stands_for(one: Object, other: Object) -> bool:
    """Whether a number or a name picks out a piece that has more to it than that.

    A card and the space of its name stand for each other too.
    """
    if isinstance(one, Piece) and isinstance(other, Piece):
        if isinstance(one, Space) != isinstance(other, Space):
            return is_same_text(one.label, other.label)
    if isinstance(likeness(one), tuple) == isinstance(likeness(other), tuple):
        return False
    piece, plain = (one, other) if isinstance(likeness(one), tuple) else (other, one)
    assert isinstance(piece, Piece)
    if isinstance(plain, str):
        return is_same_text(piece.label, plain)
    return piece.fields.get("value") == likeness(plain)


def are_alike(one: Object, other: Object) -> Object:
    return pools.each(lambda a, b: Fraction(likeness(a) == likeness(b)), one, other)


def removal_order(item: Object) -> str:
    """Which of several pieces a number or name removes must not depend on the order of a hand."""
    found = likeness(item)
    return repr((found[0], sorted(map(repr, found[1]))) if isinstance(found, tuple) else found)


def without(pool: Object, removed: Object) -> Pool:
    whole = pools.as_pool(pool)
    wanted = Counter[Hashable]()
    examples = {}
    for item, n in pools.as_pool(removed).present():
        wanted[key := likeness(item)] += n
        examples[key] = item
    copies = []
    for item, n in whole.runs:
        taken = min(n, wanted[likeness(item)]) if n else 0
        if taken:
            wanted[likeness(item)] -= taken
        copies.append(n - taken)
    for other in sorted((examples[key] for key in +wanted), key=removal_order):
        left = wanted[likeness(other)]
        matching = [
            n for n, (it, _) in enumerate(whole.runs) if copies[n] and stands_for(it, other)
        ]
        for position in sorted(matching, key=lambda n: removal_order(whole.runs[n][0])):
            taken = min(copies[position], left)
            copies[position] = copies[position] - taken
            left = left - taken
    return with_copies(whole, copies)


def _by_label(pieces: list[Piece]) -> dict[str, Piece]:
    """The first of each name. A piece with the very spelling comes before one that is only alike."""
    alike = {straightened(it.label): it for it in reversed(pieces)}
    return alike | {it.label: it for it in reversed(pieces)}


def piece(component: Object, name: Object) -> Object:
    if not isinstance(component, Pool):
        message = f"`piece` needs a component, but this is {describe(component)}"
        raise refuse(message, "write `piece(component, 'Name')`")
    pieces = [item for item, _ in component.runs if isinstance(item, Piece)]
    by_label = component.remembered(piece, lambda: _by_label(pieces))

    def named(wanted: Object) -> Object:
        face = wanted.label if isinstance(wanted, Piece) else pools.face_of(wanted)
        if isinstance(face, str):
            label = str(face)
            found = by_label.get(label) or by_label.get(straightened(label))
        else:  # a process keeps a piece as its value
            found = next((it for it in pieces if it.fields.get("value") == face), None)
            label = describe(face)
        if found is None:
            hint = (
                suggest(label, [it.label for it in pieces])
                or "write `nth(list, i)` for an item of a list"
            )
            raise refuse(f"no piece is `{excerpt(label)}`", hint)
        return found

    return pools.each(named, name)
