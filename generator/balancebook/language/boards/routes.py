"""The functions that follow a board's links."""

import heapq
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from balancebook.core import limits
from balancebook.core.errors import DesignError, refuse
from balancebook.language.boards.board import NO_WAY, Atlas, Board, Spot
from balancebook.language.objects import Missing, Object, Piece, Pool, Space, exact, is_none
from balancebook.language.operations import filters, groups, pools


def items_in(*objects: Object | None) -> list[Object]:
    return [it for obj in objects if obj is not None for it, _ in pools.as_pool(obj).present()]


def by_board(atlas: Atlas, spaces: Object, likely: Sequence[Board] = ()) -> dict[Board, set[int]]:
    items = items_in(spaces)
    likely = likely or atlas.boards_in(items)
    found: dict[Board, set[int]] = {}
    for board, number in (atlas.space(it, likely) for it in items):
        found.setdefault(board, set()).add(number)
    return found


def _pool_of(atlas: Atlas, spaces: dict[Board, set[int]], is_list: bool = False) -> Pool:
    parts = [board.some(sorted(it), is_list) for board, it in spaces.items()]
    if len(parts) > 1:
        return pools.join(*parts)
    return parts[0] if parts else next(iter(atlas.boards.values())).some(())


@dataclass(frozen=True)
class _Open:
    """The links that may be used, and the spaces that may be stepped onto by any link."""

    links: set[Spot]
    spaces: set[Spot]

    @staticmethod
    def of(atlas: Atlas, over: Object, likely: Sequence[Board]) -> "_Open":
        found = _Open(set(), set())
        for it in items_in(over):
            if link := atlas.link(it):
                found.links.add(link)
            if (not link or isinstance(it, Space)) and (space := atlas.find(it, likely)):
                found.spaces.add(space)
        return found


def distances(
    board: Board,
    starts: Iterable[int],
    ways: _Open | None = None,
    costs: Sequence[Fraction] | None = None,
) -> dict[int, Fraction]:
    """By Dijkstra's method."""
    found: dict[int, Fraction] = {}
    waiting = sorted((Fraction(0), it) for it in starts)
    while waiting:
        so_far, here = heapq.heappop(waiting)
        if here in found:
            continue
        found[here] = so_far
        for there, link in board.exits[here]:
            if not ways or Spot(board, link) in ways.links or Spot(board, there) in ways.spaces:
                length = board.links[link].length if board.has_lengths or not costs else 0
                heapq.heappush(waiting, (so_far + length + (costs[there] if costs else 0), there))
    return found


def not_for_each_space(board: str) -> DesignError:
    hint = f"give a field of the board, such as `{board}.cost`"
    return refuse(f"the cost must have a number for each space of `{board}`", hint)


NEGATIVE_COST = ("a space costs less than nothing to enter", "keep each cost at 0 or more")


def _costs(board: Board, cost: Object) -> list[Fraction]:
    if not isinstance(cost, Pool):
        found = [exact(cost)] * len(board.spaces)
    elif cost.origin == board.pool.origin:
        found = [exact(it) for it, _ in cost.runs]
    elif cost.ordered and cost.size == len(board.spaces):
        found = list(map(exact, cost.items()))
    else:
        raise not_for_each_space(board.name)
    if min(found) < 0:
        raise refuse(*NEGATIVE_COST)
    return found


def _shortest(
    atlas: Atlas, start: Object, end: Object, over: Object | None, cost: Object | None
) -> Fraction | None:
    likely = atlas.boards_in(items_in(start, end)) or atlas.boards_in(items_in(over))
    ends = by_board(atlas, end, likely)
    lengths = []
    for board, starts in by_board(atlas, start, likely).items():
        ways = None if over is None else _Open.of(atlas, over, [board])
        reached = distances(board, starts, ways, None if cost is None else _costs(board, cost))
        lengths += [reached[it] for it in ends.get(board, ()) if it in reached]
    return min(lengths, default=None)


def holds_cells(obj: Object) -> bool:
    """Whether it is a pool that can only have come from a field."""
    is_a_pool = isinstance(obj, Pool) and not obj.ordered
    return is_a_pool and any(isinstance(it, str) for it in items_in(obj))


def _end_by_end(function: Callable[..., Object], fields: Object, *ends: Object) -> Object:
    """`fields` has a bit for each end that was written as a field. Those go piece by piece."""
    places = [n for n, it in enumerate(ends) if int(exact(fields)) >> n & 1 or holds_cells(it)]

    def single(*items: Object) -> Object:
        chosen = dict(zip(places, items, strict=True))
        return function(*(chosen.get(n, it) for n, it in enumerate(ends)))

    return pools.each(single, *(ends[it] for it in places))


def distance(
    atlas: Atlas,
    fields: Object,
    start: Object,
    end: Object,
    over: Object | None = None,
    cost: Object | None = None,
) -> Object:
    def between(one: Object, other: Object) -> Object:
        found = _shortest(atlas, one, other, over, cost)
        return Fraction(NO_WAY) if found is None else found

    return _end_by_end(between, fields, start, end)


def joined(
    atlas: Atlas, fields: Object, start: Object, end: Object, over: Object | None = None
) -> Object:
    def between(one: Object, other: Object) -> Object:
        return Fraction(_shortest(atlas, one, other, over, None) is not None)

    return _end_by_end(between, fields, start, end)


def neighbours(atlas: Atlas, spaces: Object) -> Pool:
    found = {
        board: {there for here in own for there, _ in board.exits[here]} - own
        for board, own in by_board(atlas, spaces).items()
    }
    return _pool_of(atlas, found, is_list=not isinstance(spaces, Pool))


def contact_key(atlas: Atlas, item: Object) -> Hashable:
    """Equal for a space or a link, and for whatever stands for it."""
    if isinstance(item, Missing) or is_none(item):
        return None
    if not isinstance(item, Space) and not atlas.link(item) and (spot := atlas.find(item)):
        item = spot.board.spaces[spot.number]
    return filters.likeness(item)


def touching(atlas: Atlas, things: Object, component: Object) -> Pool:
    touched = {filters.likeness(it) for thing in items_in(things) for it in atlas.touching(thing)}
    pool = pools.as_pool(component)
    copies = [n if n and contact_key(atlas, it) in touched else 0 for it, n in pool.runs]
    return filters.with_copies(pool, copies)


def region(atlas: Atlas, spaces: Object, over: Object | None = None) -> Pool:
    likely = atlas.boards_in(items_in(spaces)) or atlas.boards_in(items_in(over))
    found = {
        board: set(distances(board, own, None if over is None else _Open.of(atlas, over, [board])))
        for board, own in by_board(atlas, spaces, likely).items()
    }
    return _pool_of(atlas, found)


NO_VALUES = ("these spaces have no `value`", "read `.size`, or use `region(space, spaces)`")


def _group(spaces: Sequence[Space]) -> Piece:
    if all("value" in it.fields for it in spaces):
        values = list(map(exact, spaces))
        return groups.group(len(spaces), sum(values), min(values), max(values))
    found = groups.set_of(f"region of {len(spaces)}", len(spaces))
    missing = Missing.of(refuse(*NO_VALUES))
    return replace(found, fields=found.fields | dict.fromkeys(groups.FIELDS[1:], missing))


def regions(atlas: Atlas, spaces: Object) -> Pool:
    found = []
    members = by_board(atlas, spaces)
    for board, own in members.items():
        ways = _Open(set(), {Spot(board, it) for it in own})
        left = set(own)
        while left:
            part = distances(board, [min(left)], ways)
            left -= part.keys()
            found.append((_group([board.spaces[it] for it in part]), 1))
    origin = ("regions", *((board.name, frozenset(it)) for board, it in members.items()))
    return replace(groups.pool_of(found), origin=origin)


def no_links() -> DesignError:
    hint = 'give the board `links = "routes"`, or add components with `corners_of` and `edges_of`'
    return refuse("`longest_path` needs links, and none of these is one", hint)


def _trails(board: Board, left: Counter[int], passable: set[int] | None) -> Iterator[Fraction]:
    """The length of every trail, by a depth-first search."""
    for start in {end for link in left for end in board.links[link].ends}:
        # Each step has the link that led to it, the length so far, and the exits not yet tried.
        path = [(-1, Fraction(0), iter(board.exits[start]))]
        while path:
            used, length, exits = path[-1]
            there, link = next((it for it in exits if left[it[1]] > 0), (-1, -1))
            if link < 0:
                left[used] += used >= 0
                path.pop()
                continue
            left[link] -= 1
            onward = board.exits[there] if passable is None or there in passable else []
            path.append((link, length + board.links[link].length, iter(onward)))
            yield path[-1][1]


def longest_path(atlas: Atlas, links: Object, over: Object | None = None) -> Fraction:
    owned: dict[Board, Counter[int]] = {}
    for item, copies in pools.as_pool(links).present():
        if link := atlas.link(item):
            owned.setdefault(link.board, Counter())[link.number] += copies
    if not owned and any(isinstance(it, Space) for it in items_in(links)):
        raise no_links()
    longest = Fraction(0)
    for board, left in owned.items():
        spots = None if over is None else _Open.of(atlas, over, [board]).spaces
        passable = None if spots is None else {it.number for it in spots if it.board is board}
        for count, length in enumerate(_trails(board, left, passable)):
            limits.check(count, limits.TRAILS, "ways to walk these links", "use fewer links")
            longest = max(longest, length)
    return longest
