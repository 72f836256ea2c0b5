"""Evaluate a tally's expressions on one outcome's pieces, with a fast path for whole numbers.

A *slice* is a pool as a list of unboxed items, each with its copies. The planner has checked which
pools pair up, so a slice needs no origin.
"""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any

from balancebook.engines.budget import Budget
from balancebook.engines.dice.exact.closures import Compiler, as_object, holds, unboxed
from balancebook.engines.dice.planning.projections import parts_read_whole
from balancebook.engines.dice.resolved import PIECE, ResolvedScript
from balancebook.language import syntax
from balancebook.language.functions import FUNCTIONS, reducer_of, traits_of
from balancebook.language.objects import Missing, NoValue, Pool
from balancebook.language.operations import groups, pools
from balancebook.language.syntax import Name, Node, called

PoolSlice = list[tuple[Any, int]]
# From the slices and other values, by name, to a slice or a number.
SliceReader = Callable[[dict[str, Any]], Any]


def as_pool(pieces: PoolSlice) -> Pool:
    return Pool(tuple([(as_object(item), n) for item, n in pieces]))


def as_slice(pool: Any) -> PoolSlice:
    return [(unboxed(item), n) for item, n in pools.as_pool(pool).runs]


def are_whole(pieces: PoolSlice) -> bool:
    for item, _ in pieces:  # noqa: SIM110 (slices are so short that a generator costs more than the test)
        if type(item) is not int:
            return False
    return True


def _without(pieces: PoolSlice, removed: PoolSlice) -> PoolSlice:
    if not (are_whole(pieces) and are_whole(removed)):
        return as_slice(FUNCTIONS["without"].run(as_pool(pieces), as_pool(removed)))
    wanted = _copies_by_item(removed)
    found = []
    for item, n in pieces:
        taken = min(n, wanted.get(item, 0))
        wanted[item] = wanted.get(item, 0) - taken
        found.append((item, n - taken))
    return found


def _copies_by_item(pieces: PoolSlice) -> dict[Any, int]:
    found: dict[Any, int] = {}
    for item, n in pieces:
        if n:
            found[item] = found.get(item, 0) + n
    return found


def _join(*parts: PoolSlice) -> PoolSlice:
    joined = [run for part in parts for run in part]
    return joined if are_whole(joined) else as_slice(pools.join(as_pool(joined)))


def _sets(pieces: PoolSlice) -> PoolSlice:
    if not are_whole(pieces):
        return as_slice(groups.sets(as_pool(pieces)))
    found = [(groups.group(n, n * it, it, it), 1) for it, n in _copies_by_item(pieces).items()]
    return found or [(groups.NO_GROUP, 0)]


def _only(pieces: PoolSlice, tests: PoolSlice) -> PoolSlice:
    return [
        (
            item,
            n
            if n and m and holds(test if type(test) is int else pools.face_of(as_object(test)))
            else 0,
        )
        for (item, n), (test, m) in zip(pieces, tests, strict=True)
    ]


def _contains(pieces: PoolSlice, searched: PoolSlice) -> PoolSlice:
    if are_whole(pieces) and are_whole(searched):
        present = _copies_by_item(searched)
        return [(int(item in present), n) for item, n in pieces]
    pool = as_pool(searched)
    return [(unboxed(pools.contains(pool, as_object(item))) if n else 0, n) for item, n in pieces]


_ON_SLICES: dict[str, Callable[..., PoolSlice]] = {"without": _without, "join": _join}
_ON_WHOLE_NUMBERS: dict[str, Callable[[PoolSlice], int]] = {
    "sum": lambda pieces: sum([item * n for item, n in pieces]),
    "count": lambda pieces: sum([n for item, n in pieces if item]),
    "size": lambda pieces: sum([n for _, n in pieces]),
    "distinct": lambda pieces: len(_copies_by_item(pieces)),
    "largest_set": lambda pieces: max(_copies_by_item(pieces).values(), default=0),
}


class SliceCompiler:
    def __init__(self, script: ResolvedScript, sliced: Collection[str], budget: Budget) -> None:
        """`sliced` are the names of the tally's sources and stages."""
        self.script = script
        self.sliced = set(sliced)
        self.budget = budget

    def _is_sliced(self, node: Node) -> bool:
        return not self.sliced.isdisjoint(syntax.names_in(node))

    def reader(self, node: Node) -> SliceReader:
        if self.script.is_fixed(node):
            constant = unboxed(self.script.value_of(node))
            return lambda values: constant
        if isinstance(node, Name):
            return lambda values: values[node.name]
        if (source := self._only_pool_in(node)) and source is not node:
            return self._chain(node, source)
        function = called(node)
        children = syntax.children(node)
        parts = list(map(self.reader, children))
        are_sliced = list(map(self._is_sliced, children))
        if function == "join":
            parts = [
                it if is_sliced else _one(it)
                for it, is_sliced in zip(parts, are_sliced, strict=True)
            ]
        if function == "sets":
            return _remembering(_sets, parts[0])
        if operation := _ON_SLICES.get(function):
            return lambda values: operation(*[part(values) for part in parts])
        if reducer_of(node):
            return _reducing(function, parts[0])
        if traits_of(node).filters:
            pool, test = parts
            if are_sliced[1]:
                return lambda values: _only(pool(values), test(values))
            return lambda values: _only(found := pool(values), [(test(values), 1)] * len(found))
        if (
            isinstance(node, syntax.Comparison)
            and node.operators[0] in syntax.MEMBERSHIP
            and are_sliced[1]
        ):
            is_negated = node.operators[0] != "in"
            return lambda values: [
                (it ^ is_negated, n) for it, n in _contains(parts[0](values), parts[1](values))
            ]
        return self._mapping(node, parts, are_sliced)

    def _mapping(self, node: Node, parts: list[SliceReader], are_sliced: list[bool]) -> SliceReader:
        names = [f"operand {n}" for n in range(len(parts))]
        operands = [
            child if self.script.is_fixed(child) else Name(name)
            for child, name in zip(syntax.children(node), names, strict=True)
        ]
        closure = Compiler(self.script, names, self.budget).closure(
            syntax.with_children(node, operands)
        )
        places = [n for n, is_sliced in enumerate(are_sliced) if is_sliced]

        def mapped(values: dict[str, Any]) -> PoolSlice:
            row = [part(values) for part in parts]
            found = []
            for runs in zip(*[row[n] for n in places], strict=True):
                copies = runs[0][1]
                for place, (item, n) in zip(places, runs, strict=True):
                    row[place] = item
                    copies = min(copies, n)
                try:
                    found.append((closure(tuple(row)) if copies else 0, copies))
                except NoValue as failure:
                    found.append((Missing(failure.reason), copies))
            return found

        return mapped

    def _only_pool_in(self, node: Node) -> Node | None:
        """The one slice that the node works on piece by piece, if all else in it is constant."""
        if parts_read_whole(node) != [] or reducer_of(node) or syntax.is_branching(node):
            return node if self._is_sliced(node) else None
        varying = [it for it in syntax.children(node) if not self.script.is_fixed(it)]
        return self._only_pool_in(varying[0]) if len(varying) == 1 else None

    def _chain(self, node: Node, pool: Node) -> SliceReader:
        """Several operations on each piece of one slice, in a single pass."""

        def on_the_piece(part: Node) -> Node:
            if part is pool:
                return PIECE
            return syntax.with_children(part, list(map(on_the_piece, syntax.children(part))))

        closure = Compiler(self.script, [PIECE.name], self.budget).closure(on_the_piece(node))
        pieces = self.reader(pool)

        def mapped(values: dict[str, Any]) -> PoolSlice:
            found = []
            for item, copies in pieces(values):
                try:
                    found.append((closure((item,)) if copies else 0, copies))
                except NoValue as failure:
                    found.append((Missing(failure.reason), copies))
            return found

        return mapped


def _remembering(operation: Callable[[PoolSlice], PoolSlice], part: SliceReader) -> SliceReader:
    remembered = cache(lambda pieces: operation(list(pieces)))
    return lambda values: remembered(tuple(part(values)))


def _one(reader: SliceReader) -> SliceReader:
    return lambda values: [(reader(values), 1)]


def _reducing(function: str, part: SliceReader) -> SliceReader:
    quick = _ON_WHOLE_NUMBERS[function]
    plain = FUNCTIONS[function].run

    def reduce(values: dict[str, Any]) -> Any:
        pieces = part(values)
        return quick(pieces) if are_whole(pieces) else unboxed(plain(as_pool(pieces)))

    return reduce
