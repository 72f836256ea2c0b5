"""Of all that was planned, only the steps and readings that some results need, in order."""

from collections.abc import Sequence
from dataclasses import replace

from balancebook.core.errors import under
from balancebook.core.expressions import pools
from balancebook.core.expressions.syntax import Node
from balancebook.engines.chance.planning import Planner
from balancebook.engines.chance.script import size_of, too_few
from balancebook.engines.chance.steps import Draw, Hand, Step


def steps_for(planner: Planner, results: Sequence[str], decks_last: bool = False) -> list[Step]:
    """Unless `decks_last`, nothing afterward asks what is left of a deck."""
    at_once = {} if decks_last else dealt_at_once(planner)
    needed = _needed(planner, results, at_once)
    trimmed: dict[Step, Step] = {}
    for draw in planner.draws:
        together = at_once.get(draw.component, [draw]) if draw.is_deal else [draw]
        if draw not in trimmed:
            hands = [
                Hand(
                    hand.number,
                    hand.size,
                    {name: it for name, it in hand.readings.items() if name in needed},
                )
                for deal in together
                for hand in deal.hands
            ]
            if draw.is_deal and draw.component in at_once:
                # A hand that nobody looks at might as well have stayed in the deck.
                joined = {n for hand in hands for it in hand.readings.values() for n in it.also}
                hands = [hand for hand in hands if hand.readings or hand.number in joined]
                leaner = replace(draw, hands=hands, deck=None)
            else:
                leaner = replace(draw, hands=hands)
            trimmed |= dict.fromkeys(together, leaner)
    makers = {name: trimmed.get(step, step) for name, step in planner.makers.items()}
    ordered: dict[Step, None] = {}
    waiting = [(makers[name], False) for name in reversed(results) if name in makers]
    while waiting:
        step, is_ready = waiting.pop()
        if is_ready:
            ordered[step] = None
        elif step not in ordered:
            inputs = reversed(planner.script.inputs_of(*step.nodes))
            waiting += [(step, True), *((makers[name], False) for name in inputs if name in makers)]
    return list(ordered)


def dealt_at_once(planner: Planner) -> dict[Node, list[Draw]]:
    alike: dict[Node, list[Draw]] = {}
    for draw in planner.draws:
        if draw.is_deal:
            alike.setdefault(draw.component, []).append(draw)
    return {deck: deals for deck, deals in alike.items() if _are_definite(planner, deals)}


def _are_definite(planner: Planner, deals: list[Draw]) -> bool:
    """Whether the hands can be dealt in one step. If so, there must be enough for them all."""
    script, component = planner.script, deals[0].component
    nodes = [deal.guard for deal in deals] + [deal.hands[0].size for deal in deals]
    nodes += [it.keep.count for deal in deals for it in deal.hands[0].readings.values() if it.keep]
    if script.inputs_of(component, *nodes) or any(deal.guard for deal in deals):
        return False
    left = pools.as_pool(script.value_of(component)).size
    for deal in deals:
        with under(*deal.key):
            size = deal.hands[0].size
            if (wanted := size_of(script.value_of(size)) if size else 1) > left:
                raise too_few(wanted, left)
            left -= wanted
    return True


def _needed(planner: Planner, results: Sequence[str], at_once: dict[Node, list[Draw]]) -> set[str]:
    needed, waiting = set(), list(results)
    while waiting:
        if (name := waiting.pop()) in needed or not (step := planner.makers.get(name)):
            continue
        needed.add(name)
        nodes = step.nodes
        if isinstance(step, Draw):
            reading = step.hands[0].readings.get(name)
            is_chained = not step.is_deal or step.component not in at_once
            nodes = [*step.setup * is_chained, *(reading.nodes if reading else ())]
        waiting += planner.script.inputs_of(*nodes)
    return needed
