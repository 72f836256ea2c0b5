"""Turn expressions into steps, noting for each draw the least that has to be known of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

from balancebook.core.errors import Key
from balancebook.core.expressions import syntax
from balancebook.core.expressions.syntax import Binary, Constant, Name, Node, call, called
from balancebook.core.expressions.things import Piece, Pool
from balancebook.engines.chance.script import DRAWS, SORTERS, Script, is_reduction
from balancebook.engines.chance.steps import (
    ONE,
    PIECE,
    WHOLE,
    Compute,
    Draw,
    Hand,
    Keep,
    Reading,
    Step,
)

_PIECE_BY_PIECE = ("abs", "floor", "ceil", "round", "sqrt", "clamp", "triangular", "min", "max")
_LARGEST_ITEM = 100
_NOUGHT, _ONE = Constant(Fraction(0)), Constant(Fraction(1))


@dataclass(frozen=True)
class _View:
    """One draw's pieces, each seen through an expression."""

    draw: Draw
    item: Node = PIECE
    keep: Keep | None = None
    blanks: frozenset[str] = frozenset()


@dataclass(frozen=True)
class _Drawn:
    views: tuple[_View, ...]  # several, after a `join`
    is_pool: bool
    terms: int = 1


_Lowered = Node | _Drawn


class Planner:
    def __init__(self, script: Script, dealt_at_once: Collection[Node] = ()) -> None:
        self.script, self._dealt_at_once = script, dealt_at_once
        self.makers: dict[str, Step] = {}
        self.draws: list[Draw] = []
        self.random: set[str] = set()
        self.decks: dict[Node, str] = {}  # for each component dealt, the name of what is left
        self._lowered: dict[str, _Lowered] = {}
        self._named: dict[object, Name] = {}
        self._key: Key = ()

    def add(self, line: str) -> None:
        self._key = self.script.lines[line].key
        lowered = self._lower(self.script.lines[line].tree, None)
        self._lowered[line] = (
            lowered if isinstance(lowered, _Drawn) else self._hoisted(lowered, None)
        )

    def result(self, line: str, is_required: bool = False) -> str:
        """The name of a step that gives this line's value."""
        self._key = self.script.lines[line].key
        tree = self._plain(self._lowered[line])
        if is_required or not isinstance(tree, Name) or tree.name not in self.makers:
            return self._compute(tree, is_required).name
        return tree.name

    def _lower(self, node: Node, guard: Node | None) -> _Lowered:
        """`guard` holds wherever this node is reached."""
        if isinstance(node, Name | Constant):
            return self._lowered.get(node.name, node) if isinstance(node, Name) else node
        first, *rest = syntax.children(node)
        parts = [self._lower(first, guard)]
        guards = self._guards(node, parts, guard) if rest else []
        parts += [self._lower(part, guards[n % len(guards)]) for n, part in enumerate(rest)]
        if (function := called(node)) in DRAWS:
            return self._draw(function == "deal", parts, guard)
        absorbed = self._absorbed(node, parts, guard)
        return absorbed or self._assembled(node, [self._plain(part) for part in parts], guard)

    def _guards(self, node: Node, parts: list[_Lowered], guard: Node | None) -> list[Node | None]:
        if not _branches(node) or self.script.may_be_a_pool(test := self._plain(parts[0])):
            return [guard]
        ways = [test, syntax.Unary("not", test)]
        ways = ways[1:] if isinstance(node, Binary) and node.operator == "or" else ways
        return [Binary("and", guard, way) if guard else way for way in ways]

    def _draw(self, is_deal: bool, parts: list[_Lowered], guard: Node | None) -> _Drawn:
        is_definite = all(not isinstance(it, _Drawn) and self.script.is_fixed(it) for it in parts)
        guard = None if is_definite and not is_deal else guard
        component, *size = map(self._plain, parts)
        draw = Draw(
            self._key,
            is_deal,
            self._hoisted(component, None if is_deal else guard),
            [Hand(len(self.draws), self._hoisted(size[0], guard) if size else None)],
            guard and self._hoisted(guard, None),
        )
        if is_deal:
            before = self.decks.get(draw.component, deck_name(draw.component))
            draw.deck = before, self._register(draw, is_random=True, is_pool=False).name
            self.decks[draw.component] = draw.deck[1]
        self.draws.append(draw)
        return _Drawn((_View(draw),), bool(size))

    def _absorbed(self, node: Node, parts: list[_Lowered], guard: Node | None) -> _Lowered | None:
        """The node as a view or a reading of its draws, if it can be one."""
        drawn = [part for part in parts if isinstance(part, _Drawn)]
        if not drawn or sum(part.terms for part in drawn) > _LARGEST_ITEM:
            return None
        if _branches(node) and not isinstance(parts[0], _Drawn):
            return None
        if called(node) == "join":
            return self._joined(drawn) if len(drawn) == len(parts) else None
        if not (pools := [part for part in drawn if part.is_pool]):
            is_alone = all(isinstance(it, _Drawn) or self.script.is_fixed(it) for it in parts)
            return _viewed(node, parts) if is_alone else None
        if is_reduction(node):
            return self._reduced(called(node), pools[0], guard)
        if called(node) in SORTERS:
            return self._sorted(called(node), parts, guard)
        return self._piece_by_piece(node, parts, pools[0], guard)

    def _joined(self, drawn: list[_Drawn]) -> _Drawn | None:
        views = [view for part in drawn for view in part.views]
        fields: set[str] = set()
        for view in views:
            if not self.script.is_fixed(view.draw.component) or self.script.may_be_a_pool(
                view.item
            ):
                return None
            if view.item == PIECE and isinstance(
                pool := self.script.value_of(view.draw.component), Pool
            ):
                fields.update(*(it.fields for it, _ in pool.runs if isinstance(it, Piece)))
        padded = (
            replace(it, blanks=it.blanks.union(fields)) if it.item == PIECE else it for it in views
        )
        return _Drawn(tuple(padded), True, sum(part.terms for part in drawn))

    def _reduced(self, reducer: str, pool: _Drawn, guard: Node | None) -> Node | None:
        def total(reducer: str, views: Sequence[_View]) -> Node:
            parts = (self._reading(reducer, view) for view in views)
            return reduce(lambda a, b: self._hoisted(Binary("+", a, b), guard), parts)

        if reducer == "mean":
            size = total("sum", [replace(view, item=_ONE) for view in pool.views])
            return Binary("/", total("sum", pool.views), call("max", size, _ONE))
        if reducer in ("sum", "count") or len(pool.views) == 1:
            return total(reducer, pool.views)
        first, *others = pool.views
        alike = {(it.draw.is_deal, it.draw.component, it.item, it.keep) for it in pool.views}
        if (
            alike == {(True, first.draw.component, first.item, None)}
            and first.draw.component in self._dealt_at_once
        ):
            if len({view.draw for view in pool.views}) == len(pool.views):
                return self._reading(
                    reducer, first, tuple(it.draw.hands[0].number for it in others)
                )
        if reducer in ("min", "max"):
            best = self._sorted("highest" if reducer == "max" else "lowest", [pool, _ONE], guard)
            return self._hoisted(call(reducer, self._plain(best)), guard) if best else None
        return None

    def _sorted(self, sorter: str, parts: list[_Lowered], guard: Node | None) -> _Lowered | None:
        pool, count = parts[0], self._hoisted(self._plain(parts[1]), guard)
        if not isinstance(pool, _Drawn) or any(
            it.keep or self._hangs_on(count, it.draw) for it in pool.views
        ):
            return None
        kept = [
            replace(view, keep=Keep(sorter == "highest", count, view.item)) for view in pool.views
        ]
        if len(kept) == 1:
            return replace(pool, views=tuple(kept))
        # The best of several pools are among the best of each.
        pools = (self._reading(WHOLE, view) for view in kept)
        return reduce(
            lambda a, b: self._hoisted(call(sorter, call("join", a, b), count), guard), pools
        )

    def _piece_by_piece(
        self, node: Node, parts: list[_Lowered], pool: _Drawn, guard: Node | None
    ) -> _Drawn | None:
        is_pool = [isinstance(part, _Drawn) and part.is_pool for part in parts]
        tables = _tables_in(node)
        if tables is None or (_branches(node) and not is_pool[0]):
            return None
        operands: list[_Lowered] = []
        for position, part in enumerate(parts):
            if not is_pool[position]:
                part = self._hoisted(self._plain(part), guard)
                if position not in tables and self.script.may_be_a_pool(part):
                    return None
                # A deck's pieces are sorted once for all its deals, so by nothing that varies.
                if not self.script.is_fixed(part) and any(
                    view.draw.is_deal or self._hangs_on(part, view.draw) for view in pool.views
                ):
                    return None
            elif position in tables:
                return None
            operands.append(part)
        return _viewed(node, operands)

    def _hangs_on(self, node: Node, draw: Draw) -> bool:
        seen, waiting = set(), self.script.inputs_of(node)
        while waiting:
            if (step := self.makers.get(waiting.pop())) and step not in seen:
                seen.add(step)
                waiting += self.script.inputs_of(*step.nodes)
        return draw in seen

    def _plain(self, lowered: _Lowered) -> Node:
        if not isinstance(lowered, _Drawn):
            return lowered
        names = [self._reading(WHOLE if lowered.is_pool else ONE, view) for view in lowered.views]
        return self._hoisted(call("join", *names), None) if names[1:] else names[0]

    def _reading(self, reducer: str, view: _View, also: tuple[int, ...] = ()) -> Node:
        reading = Reading(reducer, view.item, view.keep, view.blanks, also)
        if (name := self._named.get((view.draw, reading))) is None:
            is_pool = reducer == WHOLE or (reducer == ONE and self.script.may_be_a_pool(view.item))
            name = self._named[view.draw, reading] = self._register(view.draw, True, is_pool)
            view.draw.hands[0].readings[name.name] = reading
        return name

    def _assembled(self, node: Node, parts: list[Node], guard: Node | None) -> Node:
        """Parts with luck of their own are worked out apart, and only their results combined."""
        if called(node) in ("min", "max") and len(parts) > 2:
            parts = [self._assembled(node, parts[:-1], guard), parts[-1]]
        if not guard and sum(map(self._is_random, parts)) > 1:
            always = (
                1 if _branches(node) else 2 if isinstance(node, syntax.Comparison) else len(parts)
            )
            parts = [self._hoisted(it, None) if n < always else it for n, it in enumerate(parts)]
        node = syntax.with_children(node, parts)
        return self._hoisted(node, guard) if is_reduction(node) and self._is_random(node) else node

    def _is_random(self, node: Node) -> bool:
        return not self.random.isdisjoint(self.script.inputs_of(node))

    def _hoisted(self, node: Node, guard: Node | None) -> Node:
        if isinstance(node, Name | Constant):
            return node
        if guard:
            node = syntax.Conditional(self._hoisted(guard, None), node, _NOUGHT)
        return self._named.get(node) or self._named.setdefault(node, self._compute(node))

    def _compute(self, tree: Node, is_required: bool = False) -> Name:
        step = Compute(self._key, f"step {len(self.makers)}", tree, is_required)
        return self._register(step, self._is_random(tree), self.script.may_be_a_pool(tree))

    def _register(self, step: Step, is_random: bool, is_pool: bool) -> Name:
        name = f"step {len(self.makers)}"
        self.makers[name] = step
        self.random.update([name] * is_random)
        (self.script.pools.add if is_pool else self.script.pools.discard)(name)
        return Name(name)


def deck_name(component: Node) -> str:
    """What is left of a component before any of these steps has dealt from it."""
    return f"deck {component}"


def _branches(node: Node) -> bool:
    is_logic = isinstance(node, Binary) and node.operator in ("and", "or")
    return is_logic or isinstance(node, syntax.Conditional)


def _tables_in(node: Node) -> list[int] | None:
    """Which parts are read whole, or None if the node does not work piece by piece."""
    if isinstance(node, syntax.Comparison):
        return [n for n, sign in enumerate(node.operators, 1) if sign.endswith("in")]
    if called(node) in ("get", "nth"):
        return [0]
    is_operator = isinstance(node, syntax.Field | syntax.Unary | Binary | syntax.Conditional)
    return [] if is_operator or called(node) in _PIECE_BY_PIECE else None


def _viewed(node: Node, parts: list[_Lowered]) -> _Drawn | None:
    """The node applied to each piece, if every drawn part is of the very same pieces."""
    drawn = [part for part in parts if isinstance(part, _Drawn)]
    if len({tuple((view.draw, view.keep) for view in part.views) for part in drawn}) > 1:
        return None
    views = []
    for n, view in enumerate(drawn[0].views):
        items = [part.views[n].item if isinstance(part, _Drawn) else part for part in parts]
        blanks = view.blanks.union(*(part.views[n].blanks for part in drawn))
        views.append(_View(view.draw, syntax.with_children(node, items), view.keep, blanks))
    return _Drawn(tuple(views), drawn[0].is_pool, 1 + sum(part.terms for part in drawn))
