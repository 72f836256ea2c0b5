"""Lower a script's lines to steps, asking of each draw only the aggregates that are needed."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import repeat

from balancebook.core.errors import Key
from balancebook.engines.dice.planning.steps import (
    ONE,
    PIECE,
    WHOLE,
    Aggregate,
    Compute,
    Draw,
    Hand,
    Step,
    TopK,
)
from balancebook.engines.dice.script import Script
from balancebook.language import syntax, types
from balancebook.language.functions import FUNCTIONS, is_deal, reducer_of, traits_of
from balancebook.language.objects import Piece, Pool
from balancebook.language.reducers import Reducer
from balancebook.language.syntax import Binary, Constant, Name, Node, call, called, is_branching

_LARGEST_ITEM = 100
_ZERO, _ONE = Constant(Fraction(0)), Constant(Fraction(1))


@dataclass(frozen=True)
class _Projection:
    """One draw's pieces, with an expression applied to each."""

    draw: Draw
    item: Node = PIECE
    top_k: TopK | None = None
    zero_fields: frozenset[str] = frozenset()


@dataclass(frozen=True)
class _Drawn:
    """A drawn piece or pool that no step has needed as a value yet."""

    projections: tuple[_Projection, ...]  # several, after a `join`
    is_pool: bool
    terms: int = 1  # the size of the projections' expressions


_Lowered = Node | _Drawn


class Planner:
    """Lowers a script's lines to steps. Operations on drawn pieces are pushed down into the draw."""

    def __init__(self, script: Script, dealt_at_once: Collection[Node] = ()) -> None:
        self.script, self._dealt_at_once = script, dealt_at_once
        self.step_for: dict[str, Step] = {}  # the step that gives each name
        self.draws: list[Draw] = []
        self.random: set[str] = set()
        self.decks: dict[Node, str] = {}  # for each component dealt, the name of what is left
        self._lowered: dict[str, _Lowered] = {}
        self._named: dict[object, Name] = {}
        self._key: Key = ()

    def add(self, line: str) -> None:
        self._key = self.script.lines[line].key
        lowered = self._lower(self.script.lines[line].tree, None)
        if not isinstance(lowered, _Drawn):
            lowered = self._named_step(lowered, None)
        self._lowered[line] = lowered

    def result(self, line: str, is_required: bool = False) -> str:
        """The name of a step that gives this line's value."""
        self._key = self.script.lines[line].key
        tree = self._materialise(self._lowered[line])
        if is_required or not isinstance(tree, Name) or tree.name not in self.step_for:
            return self._compute(tree, is_required).name
        return tree.name

    def _lower(self, node: Node, guard: Node | None) -> _Lowered:
        """`guard` is the condition under which this node is reached, or None for always."""
        if isinstance(node, Constant):
            return node
        if isinstance(node, Name):
            return self._lowered.get(node.name, node)
        first, *rest = syntax.children(node)
        parts = [self._lower(first, guard)]
        for part, part_guard in zip(rest, self._guards(node, parts[0], guard), strict=False):
            parts.append(self._lower(part, part_guard))
        if traits_of(node).draws:
            return self._draw(is_deal(node), parts, guard)
        if pushed := self._push_down(node, parts, guard):
            return pushed
        return self._assemble(node, [self._materialise(part) for part in parts], guard)

    def _guards(self, node: Node, first: _Lowered, guard: Node | None) -> Iterable[Node | None]:
        """The guard of each child after the first."""
        if not is_branching(node) or self.script.may_be_pool(test := self._materialise(first)):
            return repeat(guard)
        conditions = [test, syntax.Unary("not", test)]
        if isinstance(node, Binary) and node.operator == "or":
            conditions.reverse()
        return [Binary("and", guard, it) if guard else it for it in conditions]

    def _draw(self, is_a_deal: bool, parts: list[_Lowered], guard: Node | None) -> _Drawn:
        is_constant = all(not isinstance(it, _Drawn) and self.script.is_fixed(it) for it in parts)
        if is_constant and not is_a_deal:
            guard = None  # a roll that is never read changes nothing
        component, *size = map(self._materialise, parts)
        draw = Draw(
            self._key,
            is_a_deal,
            self._named_step(component, None if is_a_deal else guard),
            [Hand(len(self.draws), self._named_step(size[0], guard) if size else None)],
            guard and self._named_step(guard, None),
        )
        if is_a_deal:
            before = self.decks.get(draw.component, deck_name(draw.component))
            draw.deck = before, self._register(draw, True, types.SCALAR).name
            self.decks[draw.component] = draw.deck[1]
        self.draws.append(draw)
        return _Drawn((_Projection(draw),), bool(size))

    def _push_down(self, node: Node, parts: list[_Lowered], guard: Node | None) -> _Lowered | None:
        """The node as a projection or an aggregate of its draws, or None if it cannot be one."""
        drawn = [part for part in parts if isinstance(part, _Drawn)]
        if not drawn or sum(part.terms for part in drawn) > _LARGEST_ITEM:
            return None
        if is_branching(node) and not isinstance(parts[0], _Drawn):
            return None
        if called(node) == "join":
            return self._join(drawn) if len(drawn) == len(parts) else None
        if not (pools := [part for part in drawn if part.is_pool]):
            has_no_input = all(isinstance(it, _Drawn) or self.script.is_fixed(it) for it in parts)
            return _project(node, parts) if has_no_input else None
        if reducer := reducer_of(node):
            return self._reduce(called(node), reducer, pools[0], guard)
        if traits_of(node).sorts:
            return self._sort(called(node), parts, guard)
        return self._map(node, parts, pools[0], guard)

    def _join(self, drawn: list[_Drawn]) -> _Drawn | None:
        projections = [it for part in drawn for it in part.projections]
        fields: set[str] = set()
        for projection in projections:
            component = projection.draw.component
            if not self.script.is_fixed(component) or self._item_type(projection).may_be_pool:
                return None
            if projection.item == PIECE and isinstance(
                pool := self.script.value_of(component), Pool
            ):
                fields.update(*(it.fields for it, _ in pool.runs if isinstance(it, Piece)))
        padded = (
            replace(it, zero_fields=it.zero_fields.union(fields)) if it.item == PIECE else it
            for it in projections
        )
        return _Drawn(tuple(padded), True, sum(part.terms for part in drawn))

    def _reduce(self, name: str, reducer: Reducer, pool: _Drawn, guard: Node | None) -> Node | None:
        def total(name: str, projections: Sequence[_Projection]) -> Node:
            parts = (self._aggregate(name, it) for it in projections)
            return reduce(lambda a, b: self._named_step(Binary("+", a, b), guard), parts)

        first, *others = pool.projections
        if reducer.combines == "mean":
            size = total("sum", [replace(it, item=_ONE) for it in pool.projections])
            return Binary("/", total("sum", pool.projections), call("max", size, _ONE))
        if reducer.combines == "sum" or not others:
            return total(name, pool.projections)
        if self._are_one_deal(pool.projections):
            return self._aggregate(name, first, tuple(it.draw.hands[0].number for it in others))
        if reducer.combines in ("min", "max"):
            sort_function = "highest" if reducer.combines == "max" else "lowest"
            if best := self._sort(sort_function, [pool, _ONE], guard):
                return self._named_step(call(name, self._materialise(best)), guard)
        return None

    def _are_one_deal(self, projections: Sequence[_Projection]) -> bool:
        """Whether they are different hands from one deck, dealt at once and read in one way."""
        first = projections[0]
        alike = {(it.draw.is_deal, it.draw.component, it.item, it.top_k) for it in projections}
        return (
            alike == {(True, first.draw.component, first.item, None)}
            and first.draw.component in self._dealt_at_once
            and len({it.draw for it in projections}) == len(projections)
        )

    def _sort(self, name: str, parts: list[_Lowered], guard: Node | None) -> _Lowered | None:
        pool, count = parts[0], self._named_step(self._materialise(parts[1]), guard)
        if not isinstance(pool, _Drawn):
            return None
        if any(it.top_k or self._depends_on(count, it.draw) for it in pool.projections):
            return None
        high_first = FUNCTIONS[name].sorts == "high first"
        kept = [replace(it, top_k=TopK(high_first, count, it.item)) for it in pool.projections]
        if len(kept) == 1:
            return replace(pool, projections=tuple(kept))
        # The best k of several pools are among the best k of each.
        pools = (self._aggregate(WHOLE, it) for it in kept)
        return reduce(
            lambda a, b: self._named_step(call(name, call("join", a, b), count), guard), pools
        )

    def _map(
        self, node: Node, parts: list[_Lowered], pool: _Drawn, guard: Node | None
    ) -> _Drawn | None:
        """Apply the node to each piece of a drawn pool."""
        is_pool = [isinstance(part, _Drawn) and part.is_pool for part in parts]
        read_whole = _parts_read_whole(node)
        if read_whole is None or (is_branching(node) and not is_pool[0]):
            return None
        operands: list[_Lowered] = []
        for position, part in enumerate(parts):
            if not is_pool[position]:
                part = self._named_step(self._materialise(part), guard)
                if position not in read_whole and self.script.may_be_pool(part):
                    return None
                # A deck's pieces are bucketed once for all its deals, so nothing that varies may
                # go into their projection.
                if not self.script.is_fixed(part) and any(
                    it.draw.is_deal or self._depends_on(part, it.draw) for it in pool.projections
                ):
                    return None
            elif position in read_whole:
                return None
            operands.append(part)
        return _project(node, operands)

    def _depends_on(self, node: Node, draw: Draw) -> bool:
        seen, waiting = set(), self.script.inputs_of(node)
        while waiting:
            if (step := self.step_for.get(waiting.pop())) and step not in seen:
                seen.add(step)
                waiting += self.script.inputs_of(*step.nodes)
        return draw in seen

    def _materialise(self, lowered: _Lowered) -> Node:
        """A node for the value itself, which makes a draw give its pieces in full."""
        if not isinstance(lowered, _Drawn):
            return lowered
        names = [
            self._aggregate(WHOLE if lowered.is_pool else ONE, it) for it in lowered.projections
        ]
        return self._named_step(call("join", *names), None) if len(names) > 1 else names[0]

    def _aggregate(
        self, reducer: str, projection: _Projection, other_hands: tuple[int, ...] = ()
    ) -> Node:
        draw = projection.draw
        aggregate = Aggregate(
            reducer, projection.item, projection.top_k, projection.zero_fields, other_hands
        )
        if (name := self._named.get((draw, aggregate))) is None:
            result = types.NUMBER
            if reducer == ONE:
                result = self._item_type(projection)
            elif reducer == WHOLE:
                result = types.holding(types.POOL, [self._item_type(projection)])
            name = self._named[draw, aggregate] = self._register(draw, True, result)
            draw.hands[0].aggregates[name.name] = aggregate
        return name

    def _item_type(self, projection: _Projection) -> types.Type:
        self.script.types[PIECE.name] = self.script.type_of(projection.draw.component).item_type
        return self.script.type_of(projection.item)

    def _assemble(self, node: Node, parts: list[Node], guard: Node | None) -> Node:
        """Each random part gets a step of its own, so that only their results are combined."""
        if traits_of(node).reducer and len(parts) > 2:
            parts = [self._assemble(node, parts[:-1], guard), parts[-1]]
        if not guard and sum(map(self._is_random, parts)) > 1:
            always = _parts_always_evaluated(node)
            parts = [self._named_step(it, None) for it in parts[:always]] + parts[always:]
        node = syntax.with_children(node, parts)
        return self._named_step(node, guard) if reducer_of(node) and self._is_random(node) else node

    def _is_random(self, node: Node) -> bool:
        return not self.random.isdisjoint(self.script.inputs_of(node))

    def _named_step(self, node: Node, guard: Node | None) -> Node:
        """A name for the node's value. Equal nodes share one step."""
        if isinstance(node, Name | Constant):
            return node
        if guard:
            node = syntax.Conditional(self._named_step(guard, None), node, _ZERO)
        return self._named.get(node) or self._named.setdefault(node, self._compute(node))

    def _compute(self, tree: Node, is_required: bool = False) -> Name:
        step = Compute(self._key, f"step {len(self.step_for)}", tree, is_required)
        return self._register(step, self._is_random(tree), self.script.type_of(tree))

    def _register(self, step: Step, is_random: bool, result: types.Type) -> Name:
        name = f"step {len(self.step_for)}"
        self.step_for[name], self.script.types[name] = step, result
        if is_random:
            self.random.add(name)
        return Name(name)


def deck_name(component: Node) -> str:
    """The name of what is left of a component before any of these steps has dealt from it."""
    return f"deck {component}"


def _parts_always_evaluated(node: Node) -> int:
    """How many of its first children are evaluated whatever their values."""
    if is_branching(node):
        return 1
    return 2 if isinstance(node, syntax.Comparison) else len(syntax.children(node))


def _parts_read_whole(node: Node) -> list[int] | None:
    """The positions of its tables and lists, or None if the node does not work piece by piece."""
    if isinstance(node, syntax.Comparison):
        return [n for n, sign in enumerate(node.operators, 1) if sign in syntax.MEMBERSHIP]
    if traits_of(node).is_look_up:
        return [0]
    is_operator = isinstance(node, syntax.Field | syntax.Unary | Binary | syntax.Conditional)
    return [] if is_operator or traits_of(node).is_elementwise else None


def _project(node: Node, parts: list[_Lowered]) -> _Drawn | None:
    """The node applied to each piece, if every drawn part is of the same pieces."""
    drawn = [part for part in parts if isinstance(part, _Drawn)]
    sources = {tuple((it.draw, it.top_k) for it in part.projections) for part in drawn}
    if len(sources) > 1:
        return None
    projections = []
    for n, first in enumerate(drawn[0].projections):
        items = [part.projections[n].item if isinstance(part, _Drawn) else part for part in parts]
        zero_fields = first.zero_fields.union(*(part.projections[n].zero_fields for part in drawn))
        item = syntax.with_children(node, items)
        projections.append(_Projection(first.draw, item, first.top_k, zero_fields))
    return _Drawn(tuple(projections), drawn[0].is_pool, 1 + sum(part.terms for part in drawn))
