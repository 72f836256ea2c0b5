"""Keep track of which pieces of the game a pool holds, so that deals from it can share them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from balancebook.language.objects import Lookup, Object, Pool, Slot, describe


def as_deck(obj: Object, name: str) -> Object:
    """Give a name to each pool in the object whose pieces come from no deck yet."""
    if type(obj) is Lookup:
        return Lookup({key: as_deck(it, f"{name}[{key}]") for key, it in obj.entries.items()})
    if type(obj) is not Pool or obj.deck:
        return obj
    if obj.static_type.item is None:
        return replace(obj, deck=name)
    runs = tuple((as_deck(it, f"{name}[{n}]"), copies) for n, (it, copies) in enumerate(obj.runs))
    return replace(obj, runs=runs, deck=name)


def joined_slots(pools: Sequence[Pool]) -> tuple[Slot, ...]:
    """Pieces that are joined in a second time come from a second copy of their deck."""
    if not any(pool.deck for pool in pools):
        return ()
    slots = []
    times = Counter[tuple[str, int]]()
    decks = sorted({slot[0] for pool in pools for slot in pool.slots})
    for pool in pools:
        own = pool.slots or [(f"{describe(it)} with {decks}", 0, 0) for it, _ in pool.runs]
        for (deck, place, _), (_, copies) in zip(own, pool.runs, strict=True):
            slots.append((deck, place, times[deck, place]))
            times[deck, place] += bool(copies)
    return tuple(slots)


def part_of(universe: Object, pool: Object) -> Pool:
    """The universe, with as many copies in each run as the pool has of that slot."""
    assert isinstance(universe, Pool)
    held = dict[Slot, int]()
    if isinstance(pool, Pool):
        pairs = zip(pool.slots, pool.runs, strict=True)
        held = {slot: copies for slot, (_, copies) in pairs if copies}
    pairs = zip(universe.slots, universe.runs, strict=True)
    return Pool(tuple((item, held.get(slot, 0)) for slot, (item, _) in pairs))
