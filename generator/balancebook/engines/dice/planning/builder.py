"""Make the steps of a plan, and give their results names."""

from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction

from balancebook.core.errors import Key
from balancebook.engines.dice.planning.projections import (
    Drawn,
    Lowered,
    Projection,
    all_of,
)
from balancebook.engines.dice.planning.steps import (
    ONE,
    WHOLE,
    Aggregate,
    Assume,
    Compute,
    DrawStep,
    Groups,
    PlanStep,
    TopK,
)
from balancebook.engines.dice.resolved import PIECE, ResolvedScript
from balancebook.language import syntax
from balancebook.language.checking import types
from balancebook.language.functions import (
    IS_SAME,
    JOIN_DRAWN,
)
from balancebook.language.operations.groups import FIELDS
from balancebook.language.syntax import Binary, Constant, Name, Node, call

_ZERO = Constant(Fraction(0))


class StepBuilder:
    """The steps so far, and what each depends on. Equal work shares one step or aggregate."""

    def __init__(self, script: ResolvedScript, dealt_at_once: Collection[Node] = ()) -> None:
        self.script = script
        self.dealt_at_once = dealt_at_once
        self.step_for: dict[str, PlanStep] = {}  # the step that gives each name
        self.draws: list[DrawStep] = []
        self.random: set[str] = set()
        self._named: dict[object, Name] = {}
        # For a pool of groups: the hand that they are made from.
        self._grouped: dict[DrawStep, tuple[Projection, Groups]] = {}
        self._assumed: dict[str, tuple[Name, Name]] = {}  # a stand-in, and the check of it
        self._key: Key = ()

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

    def _register(self, step: PlanStep, is_random: bool, result: types.Type) -> Name:
        name = f"step {len(self.step_for)}"
        self.step_for[name] = step
        self.script.types[name] = result
        if is_random:
            self.random.add(name)
        return Name(name)

    def _can_vary(self, draw: DrawStep, part: Node) -> bool:
        """Whether something that varies may go into this draw's projections."""
        if draw.is_deal and draw.component not in self.dealt_at_once:
            return False  # its deck's pieces are bucketed once for all its deals
        return not (draw.takes_all and self._depends_on(part, draw))

    def _depends_on(self, node: Node, draw: DrawStep) -> bool:
        return draw in self._behind(node)

    def _behind(self, node: Node) -> set[PlanStep]:
        """The steps that a node needs. Hands that are dealt at once are all one step."""
        seen: set[PlanStep] = set()
        waiting = [self.step_for.get(name) for name in self.script.inputs_of(node)]
        while waiting:
            if (step := waiting.pop()) and step not in seen:
                seen.add(step)
                waiting += map(self.step_for.get, self.script.inputs_of(*step.nodes))
                if (
                    isinstance(step, DrawStep)
                    and step.is_deal
                    and step.component in self.dealt_at_once
                ):
                    waiting += (
                        it for it in self.draws if it.is_deal and it.component == step.component
                    )
        return seen

    def _materialise(self, lowered: Lowered) -> Node:
        """A node for the value itself, which makes a draw give its pieces in full."""
        if not isinstance(lowered, Drawn):
            return lowered
        names = []
        for it in lowered.projections:
            names.append(self._aggregate(WHOLE if lowered.is_pool else ONE, it))
            if it.keep:
                condition = self._aggregate(WHOLE, replace(it, item=all_of(it.keep)))
                names[-1] = self._named_step(call("only", names[-1], condition), None)
        if len(names) == 1:
            return names[0]
        origin = Constant(repr([(it.draw.hands[0].number, it.top_k) for it in lowered.projections]))
        return self._named_step(call(JOIN_DRAWN, origin, *names), None)

    def _aggregate(
        self, reducer: str, projection: Projection, other_hands: tuple[int, ...] = ()
    ) -> Node:
        groups = None
        if (
            projection.draw in self._grouped
            and reducer in ("sum", "count")
            and self._reads_only_fields(projection)
        ):
            hand, groups = self._grouped[projection.draw]
            projection, groups = hand, replace(groups, gain=projection.item)
        draw = projection.draw
        top_k = projection.top_k
        asked = Aggregate(
            reducer, projection.item, top_k, projection.zero_fields, other_hands, groups
        )
        if (name := self._named.get((draw, asked))) is not None:
            return name
        result = types.NUMBER
        if reducer == ONE:
            result = self._item_type(projection)
        elif reducer == WHOLE:
            result = types.holding(types.POOL, [self._item_type(projection)])
        own = [it for it in self.script.inputs_of(*asked.nodes) if self._depends_on(Name(it), draw)]
        name = self._register(draw, True, result)
        aggregate = asked
        if own:
            item, *others = (self._assuming(own, it) for it in asked.nodes)
            top_k = top_k and TopK(top_k.high_first, others[1], others[0])
            aggregate = replace(asked, item=item, top_k=top_k)
        draw.hands[0].aggregates[name.name] = aggregate
        self._named[draw, asked] = checked = self._once_checked(own, name)
        return checked

    def _reads_only_fields(self, projection: Projection) -> bool:
        nodes = syntax.walk(projection.item)
        fields = [it.name for it in nodes if isinstance(it, syntax.Field) and it.owner == PIECE]
        is_plain = len(fields) == nodes.count(PIECE) and set(fields) <= set(FIELDS)
        return is_plain and not projection.top_k and not self.script.inputs_of(projection.item)

    def _check_of(self, target: Name, stand_in: Name) -> Node:
        """Whether the stand-in is right. For an extreme, pieces need only be above, at or below it."""
        draw = self.step_for[target.name]
        script = self.script
        if isinstance(draw, DrawStep) and not draw.guard and self._can_vary(draw, stand_in):
            size = draw.hands[0].size
            found = draw.hands[0].aggregates.get(target.name)
            has_pieces = size is not None and script.is_fixed(size) and script.value_of(size) != 0
            if found in (Aggregate("min"), Aggregate("max")) and found and has_pieces:
                above, below = (syntax.Comparison((sign,), (PIECE, stand_in)) for sign in "><")
                side = self._register(draw, True, types.NUMBER)
                draw.hands[0].aggregates[side.name] = replace(found, item=Binary("-", above, below))
                return call(IS_SAME, side, _ZERO)
        return call(IS_SAME, target, stand_in)

    def _assuming(self, names: list[str], node: Node) -> Node:
        """The node with stand-ins for these names, which depend on the draw that it goes into."""
        if not isinstance(node, Name):
            return syntax.with_children(
                node, [self._assuming(names, it) for it in syntax.children(node)]
            )
        if node.name in names and node.name not in self._assumed:
            step = Assume(self._key, f"step {len(self.step_for)}", node.name)
            stand_in = self._register(step, True, self.script.type_of(node))
            self._assumed[node.name] = stand_in, self._compute(self._check_of(node, stand_in), True)
        return self._assumed[node.name][0] if node.name in names else node

    def _once_checked(self, assumed: list[str], result: Name) -> Name:
        """A name for the result that can be read only after wrong stand-ins have been dropped."""
        if not assumed:
            return result
        checks = all_of([self._assumed[name][1] for name in assumed])
        return self._compute(syntax.Conditional(checks, result, result))

    def _item_type(self, projection: Projection) -> types.Type:
        self.script.types[PIECE.name] = self.script.type_of(projection.draw.component).item_type
        return self.script.type_of(projection.item)
