"""Choose between the plain plan, and one that counts some pools an outcome at a time."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from math import comb, prod
from typing import TypeVar

from balancebook.engines.dice.planning.planner import DrawId, Planner
from balancebook.engines.dice.planning.projections import Projection
from balancebook.engines.dice.planning.steps import WHOLE, Assume, DrawStep, NoTally, PlanStep
from balancebook.engines.dice.planning.tallies import TallyPlanner
from balancebook.engines.dice.resolved import ResolvedScript
from balancebook.language.operations import pools
from balancebook.language.syntax import Node

T = TypeVar("T")
# Makes a plan with a planner, and gives its steps and whatever else its caller needs.
Planning = Callable[[Planner], tuple[list[PlanStep], T]]

# Guesses for what is not constant.
_USUAL_FACES = 16
_USUAL_SIZE = 3
_FEW_HANDS = 12


def best_plan(
    script: ResolvedScript, at_once: Collection[Node], plan: Planning[T]
) -> tuple[list[PlanStep], T]:
    plain = plan(planner := Planner(script, at_once))
    if tallied := _worth_tallying(planner, plain[0]):
        with suppress(NoTally):
            return plan(TallyPlanner(script, at_once, tallied))
    return plain


def every_step(steps: list[PlanStep]) -> Iterator[PlanStep]:
    for step in steps:
        yield step
        yield from every_step(step.steps) if isinstance(step, Assume) else ()


def _worth_tallying(planner: Planner, steps: list[PlanStep]) -> set[DrawId]:
    hands = [hand for step in steps if isinstance(step, DrawStep) for hand in step.hands]
    whole = {
        hand.number: it for hand in hands for it in hand.aggregates.values() if it.reducer == WHOLE
    }
    unsorted = {
        hand.number
        for hand in hands
        for it in hand.aggregates.values()
        if it.reducer == WHOLE and not it.top_k
    }
    if not whole:
        return set()
    draws = [it for it in planner.ids if it.hands[0].number in unsorted]
    if prod(_hands_of(planner.script, it, it.hands[0].size) for it in draws) <= _FEW_HANDS:
        draws = []
    for pair in planner.paired:
        if all(it.draw.hands[0].number in whole for it in pair) and _is_long(planner.script, pair):
            draws += [it.draw for it in pair if it.draw in planner.ids]
    decks = {it.component for it in draws if it.is_deal}
    draws += [it for it in planner.ids if it.is_deal and it.component in decks]
    if any(it.guard for it in draws) or not decks <= set(planner.dealt_at_once):
        return set()
    return {planner.ids[it] for it in draws}


def _number(script: ResolvedScript, node: Node | None) -> int:
    if node is None:
        return 1
    with suppress(ValueError):
        if script.is_fixed(node):
            return pools.how_many_drawn(script.value_of(node))
    return _USUAL_SIZE


def _faces_of(script: ResolvedScript, draw: DrawStep) -> int:
    is_known = script.is_fixed(draw.component)
    return (is_known and len(pools.as_pool(script.value_of(draw.component)).runs)) or _USUAL_FACES


def _hands_of(script: ResolvedScript, draw: DrawStep, size: Node | None) -> int:
    pieces = min(_number(script, size), 50)
    return comb(_faces_of(script, draw) + pieces - 1, pieces)


def _is_long(script: ResolvedScript, pair: tuple[Projection, Projection]) -> bool:
    """Whether listing the best few of two pools is more work than tallying the whole of both."""
    listed = prod(_hands_of(script, it.draw, it.top_k.count) for it in pair if it.top_k)
    choices = prod(comb(_number(script, it.draw.hands[0].size) + 2, 2) for it in pair)
    return listed > _faces_of(script, pair[0].draw) * choices
