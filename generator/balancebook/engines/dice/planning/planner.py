"""Lower a script's lines to steps, asking of each draw only the aggregates that are needed."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import repeat

from balancebook.engines.dice.decks import deck_of
from balancebook.engines.dice.planning.builder import StepBuilder
from balancebook.engines.dice.planning.projections import (
    Drawn,
    Lowered,
    Projection,
    all_of,
    parts_read_whole,
    project,
)
from balancebook.engines.dice.planning.steps import WHOLE, DrawStep, Groups, Hand, TopK
from balancebook.engines.dice.resolved import PIECE, ResolvedScript
from balancebook.language import syntax
from balancebook.language.checking import types
from balancebook.language.dice import Again
from balancebook.language.functions import (
    DEAL_AMONG,
    EXTRA_FACES,
    FACE_COUNTS,
    FIRST_SHARE,
    FUNCTIONS,
    PART_OF,
    STOPPING_FACES,
    is_deal,
    reducer_of,
    traits_of,
)
from balancebook.language.objects import Piece, Pool
from balancebook.language.operations.reducers import Reducer
from balancebook.language.syntax import Binary, Constant, Name, Node, call, called, is_branching

_LARGEST_ITEM = 100
_ZERO = Constant(Fraction(0))
_ONE = Constant(Fraction(1))
_FACE_COUNTS = (syntax.Field(PIECE, "stops"), syntax.Field(PIECE, "extra"))


# A draw, by the identity of its node. A roll of `again` dice makes three, which are numbered.
DrawId = tuple[int, int]


@dataclass(frozen=True)
class _Sum:
    """A `sum` or `count` of drawn pieces, which may yet be merged with another of the same pieces."""

    node: Node
    pool: Drawn

    @property
    def gains(self) -> Drawn:
        """What each piece adds."""
        counted = called(self.node) == "count" and project(self.node, [self.pool])
        return counted or self.pool


class Planner(StepBuilder):
    """Lowers a script's lines to steps. Operations on drawn pieces are pushed down into the draw."""

    def __init__(self, script: ResolvedScript, dealt_at_once: Collection[Node] = ()) -> None:
        super().__init__(script, dealt_at_once)
        self.ids: dict[DrawStep, DrawId] = {}
        self.paired: list[tuple[Projection, Projection]] = []  # sorted pools that are compared
        self.decks: dict[Node, str] = {}  # for each component dealt, the name of what is left
        self._lowered: dict[str, Lowered] = {}
        self._read: dict[Node, DrawStep] = {}

    def add(self, line: str) -> None:
        self._key = self.script.lines[line].key
        lowered = self._lower(self.script.lines[line].tree, None)
        if isinstance(lowered, Node):
            lowered = self._named_step(lowered, None)
        self._lowered[line] = lowered

    def result(self, line: str, is_required: bool = False) -> str:
        """The name of a step that gives this line's value."""
        self._key = self.script.lines[line].key
        tree = self._materialise(self._lowered[line])
        if is_required or not isinstance(tree, Name) or tree.name not in self.step_for:
            return self._compute(tree, is_required).name
        return tree.name

    def _lower(self, node: Node, guard: Node | None) -> Lowered:
        """`guard` is the condition under which this node is reached, or None for always."""
        if isinstance(node, Constant):
            return node
        if isinstance(node, Name):
            return self._lowered.get(node.name, node)
        if isinstance(node, Binary) and _adds_sums(node):
            return self._finished(self._sum_of_sums(node, guard), guard)
        if called(node) == DEAL_AMONG:
            return self._deal_among(node, guard)
        first, *rest = syntax.children(node)
        parts = [self._lower(first, guard)]
        for part, part_guard in zip(rest, self._guards(node, parts[0], guard), strict=False):
            parts.append(self._lower(part, part_guard))
        if traits_of(node).draws:
            return self._roll_or_deal(node, parts, guard)
        return self._apply(node, parts, guard)

    def _sum_of_sums(self, node: Node, guard: Node | None) -> _Sum | Lowered:
        """`count(dice > 7) - count(dice == 1)` as one sum, so that pairs of counts are never listed."""
        if not isinstance(node, Binary):
            pool = self._lower(syntax.children(node)[0], guard)
            if isinstance(pool, Drawn) and pool.is_pool:
                if not any(it.keep or it.draw.takes_all for it in pool.projections):
                    return _Sum(node, pool)
            return self._apply(node, [pool], guard)
        left, right = (self._sum_of_sums(it, guard) for it in (node.left, node.right))
        if isinstance(left, _Sum) and isinstance(right, _Sum):
            both = project(node, [left.gains, right.gains])
            if both and both.terms <= _LARGEST_ITEM:
                return _Sum(call("sum", node), both)
        return self._apply(node, [self._finished(it, guard) for it in (left, right)], guard)

    def _finished(self, found: _Sum | Lowered, guard: Node | None) -> Lowered:
        return self._apply(found.node, [found.pool], guard) if isinstance(found, _Sum) else found

    def _apply(self, node: Node, parts: list[Lowered], guard: Node | None) -> Lowered:
        if pushed := self._push_down(node, parts, guard):
            return pushed
        made = self._assemble(node, [self._materialise(part) for part in parts], guard)
        if not traits_of(node).makes_groups:
            return made
        found = self._read_whole(made, guard)
        if called(node) == "groups" and (hand := self._plain_hand(parts[0])):
            sizes = syntax.children(made)[1:]
            if all(map(self.script.is_fixed, sizes)):
                self._grouped[found.projections[0].draw] = hand, Groups(sizes[0] if sizes else None)
        return found

    def _plain_hand(self, pool: Lowered) -> Projection | None:
        """The pool's projection, if it is one whole hand that is counted and never listed."""
        if not isinstance(pool, Drawn) or not pool.is_pool or len(pool.projections) > 1:
            return None
        (hand,) = pool.projections
        is_listed = hand.draw.takes_all or (
            hand.draw.is_deal and hand.draw.component not in self.dealt_at_once
        )
        return None if is_listed or hand.top_k or hand.keep else hand

    def _guards(self, node: Node, first: Lowered, guard: Node | None) -> Iterable[Node | None]:
        """The guard of each child after the first."""
        if not is_branching(node) or self.script.may_be_pool(test := self._materialise(first)):
            return repeat(guard)
        conditions = [test, syntax.Unary("not", test)]
        if isinstance(node, Binary) and node.operator == "or":
            conditions.reverse()
        return [Binary("and", guard, it) if guard else it for it in conditions]

    def _roll_or_deal(self, node: Node, parts: list[Lowered], guard: Node | None) -> Lowered:
        script = self.script
        component, *size = map(self._materialise, parts)
        if "again" not in script.type_of(component).shapes:
            return self._draw((id(node), 0), is_deal(node), component, size, guard)
        die, dice = (self._named_step(it, guard) for it in (component, size[0] if size else _ONE))
        counts = self._draw(
            (id(node), 0), False, script.folded(call(FACE_COUNTS, die, dice)), [], guard
        )
        sizes = [self._materialise(self._apply(it, [counts], guard)) for it in _FACE_COUNTS]
        if script.is_fixed(die) and isinstance(found := script.value_of(die), Again):
            sizes[0] = dice if found.limit is None else sizes[0]
        faces = [script.folded(call(it, die)) for it in (STOPPING_FACES, EXTRA_FACES)]
        pools = [self._draw((id(node), n + 1), False, faces[n], [sizes[n]], guard) for n in (0, 1)]
        return self._apply(call("join", die, die), pools, guard)

    def _deal_among(self, node: Node, guard: Node | None) -> Lowered:
        size, *counted = syntax.children(node)
        decks = [self._materialise(self._lower(syntax.children(it)[0], guard)) for it in counted]
        wanted = self._named_step(self._materialise(self._lower(size, guard)), guard)
        left = [self._left_in((id(node), -1 - n), it, guard) for n, it in enumerate(decks)]
        hands = []
        for n, deck in enumerate(decks):
            share = wanted
            if later := left[n + 1 :]:
                die = call(FIRST_SHARE, left[n], call("sum", syntax.Items(tuple(later))), wanted)
                share = self._materialise(self._draw((id(node), 2 * n), False, die, [], guard))
                wanted = self._named_step(Binary("-", wanted, share), guard)
            hands.append(self._draw((id(node), 2 * n + 1), True, deck, [share], guard))
        return self._apply(call("join", *decks), hands, guard)

    def _left_in(self, draw_id: DrawId, deck: Node, guard: Node | None) -> Node:
        self._draw(draw_id, True, deck, [_ZERO], guard)
        self.draws[-1].counts_left = True
        return self._aggregate("sum", Projection(self.draws[-1], item=_ZERO))

    def _draw(
        self,
        draw_id: DrawId,
        is_a_deal: bool,
        component: Node,
        size: list[Node],
        guard: Node | None,
    ) -> Lowered:
        if all(map(self.script.is_fixed, (component, *size))) and not is_a_deal:
            guard = None  # a roll that is never read changes nothing
        deck = deck_of(component)
        draw = DrawStep(
            self._key,
            is_a_deal,
            self._named_step(deck, None if is_a_deal else guard),
            [Hand(len(self.draws), self._named_step(size[0], guard) if size else None)],
            guard and self._named_step(guard, None),
            part=None if deck is component else self._named_step(component, guard),
        )
        if is_a_deal:
            before = self.decks.get(draw.component, deck_name(draw.component))
            draw.deck = before, self._register(draw, True, types.SCALAR).name
            self.decks[draw.component] = draw.deck[1]
        self.draws.append(draw)
        self.ids[draw] = draw_id
        return Drawn((Projection(draw),), bool(size))

    def _read_whole(self, pool: Node, guard: Node | None) -> Drawn:
        """Treat a computed pool as a draw, so that work on each piece is done once for each piece."""
        name = self._named_step(pool, guard)
        if name not in self._read:
            hands = [Hand(len(self.draws), None)]
            self._read[name] = DrawStep(
                self._key,
                False,
                name,
                hands,
                guard and self._named_step(guard, None),
                takes_all=True,
            )
            self.draws.append(self._read[name])
        return Drawn((Projection(self._read[name]),), True)

    def _push_down(self, node: Node, parts: list[Lowered], guard: Node | None) -> Lowered | None:
        """The node as a projection or an aggregate of its draws, or None if it cannot be one."""
        drawn = [part for part in parts if isinstance(part, Drawn)]
        if (
            not drawn
            or called(node) == PART_OF
            or sum(part.terms for part in drawn) > _LARGEST_ITEM
        ):
            return None
        if is_branching(node) and not isinstance(parts[0], Drawn):
            return None
        if called(node) == "join":
            return self._join(drawn) if len(drawn) == len(parts) else None
        if not (pools := [part for part in drawn if part.is_pool]):
            has_no_input = all(isinstance(it, Drawn) or self.script.is_fixed(it) for it in parts)
            gives_a_pool = traits_of(node).filters or traits_of(node).makes_groups
            return project(node, parts) if has_no_input and not gives_a_pool else None
        if reducer := reducer_of(node):
            return self._reduce(called(node), reducer, pools[0], guard)
        if traits_of(node).sorts:
            return self._sort(called(node), parts, guard)
        if called(node) == "only":
            is_sorted = any(it.top_k for it in pools[0].projections)
            return project(node, parts) if len(pools) == 2 and not is_sorted else None
        if found := self._search(node, parts, guard):
            return found
        if len(pools) == 2 and all(
            len(it.projections) == 1 and it.projections[0].top_k for it in pools
        ):
            self.paired.append((pools[0].projections[0], pools[1].projections[0]))
        return self._map(node, parts, pools[0], guard)

    def _is_pool(self, lowered: Lowered) -> bool:
        return lowered.is_pool if isinstance(lowered, Drawn) else self.script.may_be_pool(lowered)

    def _search(self, node: Node, parts: list[Lowered], guard: Node | None) -> Node | None:
        """`x in pool` as a count of the pieces that equal x."""
        if not isinstance(node, syntax.Comparison) or node.operators not in (("in",), ("not in",)):
            return None
        if self._is_pool(parts[0]) or isinstance(parts[1], Node):
            return None
        equal = self._push_down(syntax.Comparison(("==",), node.operands), parts, guard)
        if equal is None:
            return None
        count = self._materialise(self._apply(call("count", node), [equal], guard))
        return syntax.Comparison((">" if node.operators == ("in",) else "==",), (count, _ZERO))

    def _join(self, drawn: list[Drawn]) -> Drawn | None:
        projections = [it for part in drawn for it in part.projections]
        if len(projections) == 1 and projections[0].top_k:
            return None  # it would still count as sorted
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
        return Drawn(tuple(padded), True, sum(part.terms for part in drawn))

    def _reduce(self, name: str, reducer: Reducer, pool: Drawn, guard: Node | None) -> Node | None:
        def total(name: str, projections: Sequence[Projection]) -> Node:
            parts = (self._aggregate(name, it) for it in projections)
            return reduce(lambda a, b: self._named_step(Binary("+", a, b), guard), parts)

        first, *others = pool.projections
        if reducer.combines == "mean" or reducer.reads == "nothing":
            size = total(
                "sum", [_zero_unless_kept(replace(it, item=_ONE)) for it in pool.projections]
            )
            if reducer.reads == "nothing":
                return size
            kept = list(map(_zero_unless_kept, pool.projections))
            return Binary("/", total("sum", kept), call("max", size, _ONE))
        if reducer.combines == "sum":
            return total(name, list(map(_zero_unless_kept, pool.projections)))
        if any(it.keep for it in pool.projections):
            return None
        if not others:
            return total(name, pool.projections)
        if self._are_one_deal(pool.projections):
            return self._aggregate(name, first, tuple(it.draw.hands[0].number for it in others))
        if reducer.combines in ("min", "max"):
            sort_function = "highest" if reducer.combines == "max" else "lowest"
            if best := self._sort(sort_function, [pool, _ONE], guard):
                return self._named_step(call(name, self._materialise(best)), guard)
        return None

    def _are_one_deal(self, projections: Sequence[Projection]) -> bool:
        """Whether they are different hands from one deck, dealt at once and read in one way."""
        first = projections[0]
        alike = {(it.draw.is_deal, it.draw.component, it.item, it.top_k) for it in projections}
        return (
            alike == {(True, first.draw.component, first.item, None)}
            and first.draw.component in self.dealt_at_once
            and len({it.draw for it in projections}) == len(projections)
        )

    def _sort(self, name: str, parts: list[Lowered], guard: Node | None) -> Lowered | None:
        pool = parts[0]
        count = self._named_step(self._materialise(parts[1]), guard)
        if not isinstance(pool, Drawn):
            return None
        if any(it.top_k or it.keep or self._depends_on(count, it.draw) for it in pool.projections):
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
        self, node: Node, parts: list[Lowered], pool: Drawn, guard: Node | None
    ) -> Drawn | None:
        """Apply the node to each piece of a drawn pool."""
        is_pool = [isinstance(part, Drawn) and part.is_pool for part in parts]
        read_whole = parts_read_whole(node)
        if read_whole is None or (is_branching(node) and not is_pool[0]):
            return None
        operands: list[Lowered] = []
        for position, part in enumerate(parts):
            if not is_pool[position]:
                part = self._named_step(self._materialise(part), guard)
                if position not in read_whole and self.script.may_be_pool(part):
                    return None
                if not self.script.is_fixed(part) and not all(
                    self._can_vary(it.draw, part) for it in pool.projections
                ):
                    return None
            elif position in read_whole:
                return None
            operands.append(part)
        return project(node, operands)

    def _assemble(self, node: Node, parts: list[Node], guard: Node | None) -> Node:
        """Each random part gets a step of its own, so that only their results are combined."""
        if traits_of(node).reducer and len(parts) > 2:
            parts = [self._assemble(node, parts[:-1], guard), parts[-1]]
        if not guard and sum(map(self._is_random, parts)) > 1:
            always = _parts_always_evaluated(node)
            parts = [self._named_step(it, None) for it in parts[:always]] + parts[always:]
        node = syntax.with_children(node, parts)
        is_own_step = reducer_of(node) or (traits_of(node).reducer and not guard)
        return self._named_step(node, guard) if is_own_step and self._is_random(node) else node


def _adds_sums(node: Node) -> bool:
    """Whether it is a `sum` or a `count`, or only adds and subtracts those."""
    if isinstance(node, Binary):
        return node.operator in ("+", "-") and _adds_sums(node.left) and _adds_sums(node.right)
    return called(node) in ("sum", "count")


def _zero_unless_kept(projection: Projection) -> Projection:
    if not projection.keep:
        return projection
    item = syntax.Conditional(all_of(projection.keep), projection.item, _ZERO)
    return replace(projection, item=item, keep=())


def deck_name(component: Node) -> str:
    """The name of what is left of a component before any of these steps has dealt from it."""
    return f"deck {component}"


def _parts_always_evaluated(node: Node) -> int:
    """How many of its first children are evaluated whatever their values."""
    if is_branching(node):
        return 1
    return 2 if isinstance(node, syntax.Comparison) else len(syntax.children(node))
