"""Working on pools: piece by piece, and as a whole."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from balancebook.core import limits
from balancebook.core.errors import DesignError, refuse
from balancebook.core.spelling import straightened
from balancebook.language.decks import joined_slots
from balancebook.language.objects import (
    Lookup,
    Missing,
    NoValue,
    Object,
    Piece,
    Pool,
    Quantity,
    definite,
    describe,
    field_among,
    goes_by_name,
    interpreted,
    is_none,
    quantity,
    single,
    whole,
)
from balancebook.language.operations import arithmetic
from balancebook.language.operations.arithmetic import FALSE, TRUE


def as_pool(obj: Object) -> Pool:
    """One piece or number is a pool of one."""
    if isinstance(obj, Lookup):
        raise refuse("expected a pool or a list, but this is a look-up table")
    return obj if isinstance(obj, Pool) else Pool.listing([obj])


def each(function: Callable[..., Object], *operands: Object) -> Object:
    """Apply a function to the objects, piece by piece for any that are pools."""
    pools = [obj for obj in operands if isinstance(obj, Pool)]
    if not pools:
        return function(*operands)
    first = pools[0]
    if all(pool.origin == first.origin for pool in pools):
        copies = [count for _, count in first.runs]
        for pool in pools[1:]:  # after `only`, just the pieces that are in both pair up
            copies = [min(a, b) for a, (_, b) in zip(copies, pool.runs, strict=True)]
        columns = [[item for item, _ in pool.runs] for pool in pools]
        origin = first.origin
    else:
        check_pairing([pool.ordered for pool in pools], [pool.size for pool in pools])
        columns = [pool.items() for pool in pools]
        copies = [1] * first.size
        origin = object()
    runs = []
    for count, items in zip(copies, zip(*columns, strict=True), strict=True):
        parts = iter(items)
        arguments = [next(parts) if isinstance(obj, Pool) else obj for obj in operands]
        try:
            # A piece with no copies is not there, so it cannot cause an error.
            runs.append((function(*arguments) if count else FALSE, count))
        except NoValue as failure:
            runs.append((Missing(failure.reason), count))
    return Pool(tuple(runs), first.ordered, origin)


def check_pairing(are_ordered: list[bool], sizes: list[int]) -> None:
    if not all(are_ordered):
        raise refuse(
            "two pools pair up only when both are sorted or both are fields of one pool",
            "sort them with `highest` or `lowest`, or `sum` each one first",
        )
    if len(sizes := sorted(set(sizes))) > 1:
        raise refuse(
            f"a pool of {sizes[0]:,} cannot pair up with a pool of {sizes[-1]:,}",
            "take the same number from each",
        )


def not_a_list(given: Object) -> DesignError:
    hint = "write the items in square brackets"
    if isinstance(given, Lookup):
        hint = "write `get(table, key)`"
    elif isinstance(given, Pool):
        hint = (
            "sort it first, as in `nth(highest(pool, 3), 2)`, or write `piece(component, 'Name')`"
        )
    return refuse(f"`nth` needs a list, but this is {describe(given)}", hint)


def no_such_item(size: int, place: int) -> DesignError:
    return refuse(f"a list of {size:,} has no item {place:,}", "`nth` counts from 1")


def field_of(obj: Object, name: str) -> Object:
    if isinstance(obj, Pool) and obj.counted_by and field_among(name, obj.counted_by):
        return Pool(tuple((field_of(it, name), 1) for it, _ in obj.runs), origin=obj.origin)
    if isinstance(obj, Pool):
        runs = tuple((field_of(it, name) if n else _of_absent(it, name), n) for it, n in obj.runs)
        return Pool(runs, obj.ordered, obj.origin)
    if isinstance(obj, Piece):
        return obj.get(name)
    if is_none(obj):
        raise NoValue(f"`none` has no field `{name}`")
    hint = f"write `get(table, '{name}')`" if isinstance(obj, Lookup) else "only pieces do"
    raise refuse(f"{describe(obj)} has no field `{name}`", hint)


def field_named(pieces: Object, names: Object) -> Object:
    """`card[gem]`."""

    def single(piece: Object, name: Object) -> Object:
        if not isinstance(piece, Piece) or not isinstance(name, Piece | str):
            raise refuse(
                "only a piece's field can be named in brackets",
                "write `nth(list, i)` or `get(table, key)`",
            )
        label = name.label if isinstance(name, Piece) else name
        return piece.get(field_among(label, piece.fields) or label)

    return each(single, pieces, names)


def _of_absent(item: Object, name: str) -> Object:
    """A piece with no copies can show that a field is misspelt, but its own cell does not matter."""
    if isinstance(item, Piece) and field_among(name, item.fields) is None:
        return item.get(name)
    return FALSE


def contains(pool: Object, obj: Object) -> Quantity:
    members: list[Object]
    if isinstance(pool, Lookup):
        members = list(pool.entries)
    elif isinstance(pool, Pool):
        members = [item for item, _ in pool.present()]
    else:
        raise refuse(f"`in` needs a list, but this is {describe(pool)}", "write `x in [1, 2]`")
    matches = (arithmetic.compare("==", obj, member) for member in members)
    return reduce(arithmetic.either, matches, quantity(FALSE))


def face_of(item: Object) -> Quantity | str:
    """A piece's value, or its name if it is a space or has no value."""
    if isinstance(item, Piece) and ("value" not in item.fields or goes_by_name(item)):
        return item.label
    return single(item)


def set_key(item: Object) -> Quantity | str:
    """What a piece must share with others to make a set. `$3` and 3 are alike."""
    return straightened(interpreted(face_of(item)))


def _faces(pool: Object) -> Iterator[tuple[Quantity | str, int]]:
    return ((set_key(item), copies) for item, copies in as_pool(pool).present())


def _add_up(runs: Iterator[tuple[Quantity, int]]) -> Quantity:
    parts = (item if n == 1 else arithmetic.multiply(item, Fraction(n)) for item, n in runs)
    return reduce(arithmetic.add, parts, quantity(FALSE))


def total(pool: Object) -> Quantity:
    return _add_up((quantity(item), copies) for item, copies in as_pool(pool).present())


def count(pool: Object) -> Quantity:
    return _add_up((arithmetic.truth(face), copies) for face, copies in _faces(pool))


def size(pool: Object) -> Fraction:
    return Fraction(as_pool(pool).size)


def mean(pool: Object) -> Quantity:
    return arithmetic.divide(total(pool), Fraction(as_pool(pool).size) or TRUE)


def _extreme(pick: Callable[..., Fraction | float], operands: tuple[Object, ...]) -> Object:
    def of(*items: Object) -> Quantity:
        return reduce(lambda a, b: arithmetic.monotone(pick, a, b), map(quantity, items))

    if len(operands) > 1:
        return each(of, *operands)
    if not as_pool(operands[0]).size:
        raise NoValue(f"`{pick.__name__}` of an empty pool")
    return of(*(item for item, _ in as_pool(operands[0]).present()))


def least(*operands: Object) -> Object:
    return _extreme(min, operands)


def most(*operands: Object) -> Object:
    return _extreme(max, operands)


def set_sizes(pool: Object) -> Counter[Hashable]:
    sets: Counter[Hashable] = Counter()
    for face, copies in _faces(pool):
        sets[face if isinstance(face, str) else definite(face)] += copies
    return sets


def distinct(pool: Object) -> Fraction:
    return Fraction(len(set_sizes(pool)))


def largest_set(pool: Object) -> Fraction:
    return Fraction(max(set_sizes(pool).values(), default=0))


def longest_run(pool: Object) -> Fraction:
    ending_at: dict[Fraction | float, int] = {}
    for number in sorted({definite(item) for item, _ in as_pool(pool).present()}):
        ending_at[number] = ending_at.get(number - 1, 0) + 1
    return Fraction(max(ending_at.values(), default=0))


def how_many_kept(count: Object) -> int:
    if (kept := whole(count)) < 0:
        raise refuse(f"cannot keep {kept} pieces", "use 0 or more")
    return kept


def how_many_drawn(size: Object) -> int:
    if (count := whole(size)) < 0:
        hint = "keep it at 0 or more with `max(n, 0)`"
        raise refuse(f"cannot roll or deal {count:,} pieces", hint)
    limits.check(count, limits.POOL, "pieces rolled or dealt at once")
    return count


def _first_sorted(pool: Object, how_many: Object, high_first: bool) -> Pool:
    wanted = how_many_kept(how_many)
    whole_pool = as_pool(pool)
    kept = {}
    runs = whole_pool.runs
    present = [position for position, (_, copies) in enumerate(runs) if copies]
    for position in sorted(present, key=lambda n: definite(runs[n][0]), reverse=high_first):
        if wanted:
            kept[position] = min(runs[position][1], wanted)
            wanted -= kept[position]
    return picked(whole_pool, kept)


def picked(pool: Pool, copies: dict[int, int]) -> Pool:
    """A list of some of the pool's runs, given by position, in that order."""
    # An empty result keeps one run of no copies, so that its fields can still be checked.
    copies = copies or dict.fromkeys(range(len(pool.runs))[:1], 0)
    slots = pool.slots
    runs = tuple((pool.runs[position][0], n) for position, n in copies.items())
    return Pool(runs, ordered=True, deck=tuple(slots[n] for n in copies) if slots else "")


def highest(pool: Object, how_many: Object) -> Pool:
    return _first_sorted(pool, how_many, high_first=True)


def lowest(pool: Object, how_many: Object) -> Pool:
    return _first_sorted(pool, how_many, high_first=False)


def with_fields(piece: Piece, names: Collection[str]) -> Piece:
    """The piece with 0 for each of these fields that it lacks."""
    if not (lacking := tuple(name for name in names if name not in piece.fields)):
        return piece
    fields = {**dict.fromkeys(names, FALSE), **piece.fields}
    return replace(piece, fields=fields, blanks=piece.blanks + lacking)


def join(*operands: Object) -> Pool:
    pools = [as_pool(obj) for obj in operands]
    limits.check(sum(len(pool.runs) for pool in pools), limits.LIST_LENGTH, "items in a pool")
    runs = [run for pool in pools for run in pool.runs]
    blank = {name: None for item, _ in runs if isinstance(item, Piece) for name in item.fields}
    padded = ((with_fields(it, blank) if isinstance(it, Piece) else it, n) for it, n in runs)
    origin = tuple(pool.origin for pool in pools)
    return Pool(tuple(padded), origin=origin, deck=joined_slots(pools) or "")


def join_as(origin: Object, *operands: Object) -> Pool:
    """A joined pool that pairs up with any other of this origin. A sorted part gets a run for each piece."""
    parts = (
        Pool.listing(it.items()) if isinstance(it, Pool) and it.ordered else it for it in operands
    )
    return replace(join(*parts), origin=origin)


def only_piece(pool: Object) -> Object:
    """Of a deal of one. It is empty in a branch that is not taken."""
    return next((item for item, _ in as_pool(pool).present()), FALSE)
