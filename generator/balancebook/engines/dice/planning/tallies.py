"""Plan to count some pools one outcome at a time, where the plain plan would list every hand.

Most operations are *local*: on the whole pools, they give what they give on each outcome's pieces,
joined. That is so of `without(a, b)`, of `a in b` and of `sets(a)`, if the pools *line up*: each
piece is put with the outcome that it is compared by. Sorting and runs are not local, and become stages.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

from balancebook.engines.dice.planning.planner import DrawId, Planner
from balancebook.engines.dice.planning.projections import parts_read_whole
from balancebook.engines.dice.planning.steps import NoTally, PoolSource, Stage, Tally, Total
from balancebook.engines.dice.resolved import PIECE, ResolvedScript
from balancebook.language import syntax
from balancebook.language.checking import types
from balancebook.language.functions import reducer_of, traits_of
from balancebook.language.operations import arithmetic
from balancebook.language.operations.reducers import Reducer, Streak
from balancebook.language.syntax import Binary, Constant, Field, Name, Node, call, called

_LARGEST_TREE = 200
_ZERO = Constant(Fraction(0))
_ONE = Constant(Fraction(1))

# Some sources by name, each with an expression of one of its pieces.
NamedItems = tuple[tuple[str, Node], ...]


@dataclass(frozen=True)
class Local:
    """A pool, as an expression over one outcome's part of each source and stage."""

    tree: Node
    origin: object  # equal for pools whose pieces pair up
    items: NamedItems | None  # how its items come from pieces; None if they do not, one for one
    sources: tuple[PoolSource, ...]
    outcomes: NamedItems = ()  # what the sources must be lined up by
    stages: tuple[Stage, ...] = ()
    is_sorted: bool = False
    terms: int = 1


def _made(
    tree: Node, origin: object, items: NamedItems | None, *parts: Local, is_sorted: bool = False
) -> Local:
    def gathered(field: str) -> tuple[Any, ...]:
        return tuple({it: None for part in parts for it in getattr(part, field)})

    if (terms := 1 + sum(part.terms for part in parts)) > _LARGEST_TREE:
        raise NoTally
    needs = (gathered(it) for it in ("sources", "outcomes", "stages"))
    return Local(tree, origin, items, *needs, is_sorted, terms)  # type: ignore[arg-type, call-arg]


def _lined_up(pool: Local) -> Local:
    if pool.items is None:
        raise NoTally
    return replace(pool, outcomes=pool.outcomes + pool.items)


class TallyPlanner(Planner):
    """Its lowered values may also be Locals. It raises NoTally if one is needed whole."""

    def __init__(
        self, script: ResolvedScript, dealt_at_once: Collection[Node], tallied: Collection[DrawId]
    ) -> None:
        super().__init__(script, dealt_at_once)
        self._tallied = tallied
        self._sources = 0

    def _draw(
        self,
        draw_id: DrawId,
        is_a_deal: bool,
        component: Node,
        size: list[Node],
        guard: Node | None,
    ) -> Any:
        if draw_id not in self._tallied:
            return super()._draw(draw_id, is_a_deal, component, size, guard)
        count = self._named_step(size[0], None) if size else _ONE
        pool = self._source(self._named_step(component, None), count, is_a_deal)
        return (
            pool
            if size
            else self._named_step(call("nth", self._total("list", pool.tree, pool), _ONE), None)
        )

    def _source(self, component: Node, size: Node | None = None, is_deal: bool = False) -> Local:
        self._sources += 1
        name = self._new_pool(f"source {self._sources}")
        return Local(
            Name(name), name, ((name, PIECE),), (PoolSource(name, component, size, is_deal),)
        )

    def _new_pool(self, name: str) -> str:
        self.script.types[name] = types.POOL
        return name

    def _as_local(self, part: Any, guard: Node | None) -> Local:
        if isinstance(part, Local):
            return part
        return self._source(self._named_step(self._materialise(part), guard))

    def _is_pool(self, lowered: Any) -> bool:
        return isinstance(lowered, Local) or super()._is_pool(lowered)

    def _guards(self, node: Node, first: Any, guard: Node | None) -> Any:
        return (
            [guard] * 2
            if isinstance(first, Local) and syntax.is_branching(node)
            else super()._guards(node, first, guard)
        )

    def _materialise(self, lowered: Any) -> Node:
        if not isinstance(lowered, Local):
            return super()._materialise(lowered)
        if not lowered.is_sorted:
            raise NoTally  # it would no longer pair up with its own fields
        return self._total("list", lowered.tree, lowered)

    def _push_down(self, node: Node, parts: list[Any], guard: Node | None) -> Any:
        if not any(isinstance(part, Local) for part in parts):
            return super()._push_down(node, parts, guard)
        function = called(node)
        first = parts[0]
        if reducer := reducer_of(node):
            return self._reduced(function, reducer, first, guard)
        if function in ("join", "without"):
            pools = [self._as_local(it, guard) for it in parts]
            return self._joined(pools) if function == "join" else _without(*pools)
        if function in ("sets", "runs"):
            return _sets(first) if function == "sets" else self._staged("runs", first)
        if traits_of(node).sorts and isinstance(first, Local):
            return self._staged(
                function, first, count=self._named_step(self._materialise(parts[1]), guard)
            )
        if found := self._search(node, parts, guard):
            return found
        return self._each(node, parts, guard)

    def _joined(self, pools: list[Local]) -> Local:
        known = [it.items for it in pools if it.items is not None]
        items = sum(known, ()) if len(known) == len(pools) else None
        return _made(
            call("join", *(it.tree for it in pools)),
            tuple(it.origin for it in pools),
            items,
            *pools,
        )

    def _staged(self, function: str, *pools: Local, count: Node | None = None) -> Local:
        trees = tuple(it.tree for it in pools)
        if (name := self._named.get((function, trees, count))) is None:
            name = self._named[function, trees, count] = Name(
                self._new_pool(f"stage {len(self._named)}")
            )
        items = pools[0].items if count else None
        found = _made(name, name, items, *map(_lined_up, pools), is_sorted=function != "runs")
        return replace(
            found, stages=(*found.stages, Stage(name.name, function, trees, count)), terms=1
        )

    def _each(self, node: Node, parts: list[Any], guard: Node | None) -> Local | None:
        """An operation on each piece, or `only`."""
        read_whole = [] if called(node) == "only" else parts_read_whole(node)
        if read_whole is None or (syntax.is_branching(node) and not isinstance(parts[0], Local)):
            return None
        pools = [it for n, it in enumerate(parts) if isinstance(it, Local) and n not in read_whole]
        searched = [it for n, it in enumerate(parts) if isinstance(it, Local) and n in read_whole]
        if not pools or any(
            self._is_pool(it) and not isinstance(it, Local) and n not in read_whole
            for n, it in enumerate(parts)
        ):
            return None
        if len({it.origin for it in pools}) > 1:
            return self._compared(node, pools)
        operands = [
            it if isinstance(it, Local) else self._named_step(self._materialise(it), guard)
            for it in parts
        ]
        tree = syntax.with_children(
            node, [it.tree if isinstance(it, Local) else it for it in operands]
        )
        first = pools[0]
        if searched:
            if len(parts) > 2 or not isinstance(node, syntax.Comparison):
                return None
            return _made(
                tree, first.origin, None, *map(_lined_up, parts), is_sorted=first.is_sorted
            )
        if called(node) == "only":
            origin = tree if first.is_sorted else first.origin
            return _made(tree, origin, first.items, *pools, is_sorted=first.is_sorted)
        return _made(tree, first.origin, _mapped(node, operands), *pools, is_sorted=first.is_sorted)

    def _compared(self, node: Node, pools: list[Local]) -> Local | None:
        """Two sorted pools, compared place by place."""
        if not isinstance(node, syntax.Comparison) or len(node.operators) > 1:
            return None
        is_bare = all(it.is_sorted and isinstance(it.tree, Name) for it in pools)
        return (
            self._staged(node.operators[0], *pools)
            if is_bare and node.operators[0] in arithmetic.ORDERS
            else None
        )

    def _reduced(self, function: str, reducer: Reducer, pool: Local, guard: Node | None) -> Node:
        combines = reducer.combines
        if combines == "mean":
            total, size = (self._total("sum", call(it, pool.tree), pool) for it in ("sum", "size"))
            return Binary("/", total, call("max", size, _ONE))
        if not isinstance(combines, Streak):
            return self._total(
                combines, call(function, pool.tree) if combines == "sum" else pool.tree, pool
            )
        if pool.items is None:
            return self._named_step(call(function, self._total("list", pool.tree, pool)), guard)
        if function == "distinct":
            return self._total("sum", call(function, pool.tree), _lined_up(pool))
        if function == "largest_set":
            return self._total("max", call(function, pool.tree), _lined_up(pool))
        runs = self._staged("runs", pool)
        return self._total("max", call("join", Field(runs.tree, "size"), _ZERO), runs)

    def _total(
        self, combines: Literal["sum", "min", "max", "list"], tree: Node, pool: Local
    ) -> Name:
        if name := self._named.get((combines, tree, pool.outcomes)):
            return name
        own = {it.name for it in pool.sources} | {it.name for it in pool.stages}
        nodes = [tree, *(it for _, it in pool.outcomes)]
        nodes += [it for stage in pool.stages for it in (*stage.pools, stage.count) if it]
        read = [it for it in self.script.inputs_of(*nodes) if it not in own]
        # Any other tally may yet be merged with this one.
        assumed = [
            it for it in read if any(isinstance(step, Tally) for step in self._behind(Name(it)))
        ]

        def assuming(node: Node) -> Node:
            return self._assuming(assumed, node)

        stages = [
            replace(it, pools=tuple(map(assuming, it.pools)), count=it.count and assuming(it.count))
            for it in pool.stages
        ]
        outcomes = agreed([(source, assuming(it)) for source, it in pool.outcomes])
        total = Total(combines, assuming(tree))
        setup = [it for source in pool.sources for it in (source.component, source.size)]
        inputs = self.script.inputs_of(*setup, *(assuming(Name(it)) for it in read))
        directions = [it.function == "highest" for it in stages if it.count]
        step = Tally(
            self._key, list(pool.sources), outcomes, stages, one_direction(directions), {}, inputs
        )
        name = self._register(step, True, types.POOL if combines == "list" else types.NUMBER)
        step.totals[name.name] = total
        self._named[combines, tree, pool.outcomes] = checked = self._once_checked(assumed, name)
        return checked


def _without(pool: Local, removed: Local) -> Local:
    tree = call("without", pool.tree, removed.tree)
    origin = tree if pool.is_sorted else pool.origin
    return _made(
        tree, origin, pool.items, _lined_up(pool), _lined_up(removed), is_sorted=pool.is_sorted
    )


def _sets(pool: Local) -> Local:
    return _made(tree := call("sets", pool.tree), tree, None, _lined_up(pool))


def _mapped(node: Node, operands: list[Local | Node]) -> NamedItems | None:
    pools = [it for it in operands if isinstance(it, Local)]
    if any(it.items is None for it in pools):
        return None
    return tuple(
        (
            source,
            syntax.with_children(
                node, [(it.items or ())[n][1] if isinstance(it, Local) else it for it in operands]
            ),
        )
        for n, (source, _) in enumerate(pools[0].items or ())
    )


def agreed(outcomes: list[tuple[str, Node]]) -> dict[str, Node]:
    """A source can be lined up in only one way."""
    found = dict(outcomes)
    if any(found[source] != it for source, it in outcomes):
        raise NoTally
    return found


def one_direction(directions: list[bool]) -> bool | None:
    if len(set(directions)) > 1:
        raise NoTally
    return directions[0] if directions else None


def merged(tallies: list[Tally]) -> Tally:
    """One step for tallies that share pieces."""
    sources = list({it: None for tally in tallies for it in tally.sources})
    outcomes = [it for tally in tallies for it in tally.outcomes.items()]
    # Hands from one deck take from the same buckets, so they must be lined up alike.
    decks = {it.name: it.component for it in sources if it.is_deal}
    outcomes += [
        (other, it)
        for name, it in outcomes
        if name in decks
        for other in decks
        if decks[other] == decks[name]
    ]
    stages = list({it: None for tally in tallies for it in tally.stages})
    if len({it.name for it in stages}) < len(stages):
        raise NoTally
    return Tally(
        tallies[0].key,
        sources,
        agreed(outcomes),
        stages,
        one_direction([it.high_first for it in tallies if it.high_first is not None]),
        {name: total for tally in tallies for name, total in tally.totals.items()},
        list({it: None for tally in tallies for it in tally.inputs}),
    )
