"""Keep only the planned steps and aggregates that some results need, in order of dependence."""

from collections.abc import Sequence
from dataclasses import replace

from balancebook.core.errors import under
from balancebook.engines.dice.planning.planner import Planner
from balancebook.engines.dice.planning.steps import Draw, Hand, Step
from balancebook.engines.dice.script import size_of, too_few
from balancebook.language import pools
from balancebook.language.syntax import Node


def steps_for(planner: Planner, results: Sequence[str], keep_decks: bool = False) -> list[Step]:
    """With `keep_decks`, what is left of each deck is kept for later steps, as in a process."""
    at_once = {} if keep_decks else dealt_at_once(planner)
    needed = _needed(planner, results, at_once)
    trimmed: dict[Step, Step] = {}
    for draw in planner.draws:
        together = at_once.get(draw.component, [draw]) if draw.is_deal else [draw]
        if draw not in trimmed:
            hands = [
                Hand(
                    hand.number,
                    hand.size,
                    {name: it for name, it in hand.aggregates.items() if name in needed},
                )
                for deal in together
                for hand in deal.hands
            ]
            if draw.is_deal and draw.component in at_once:
                # Leaving an unread hand in the deck changes no chance.
                joined = {
                    n for hand in hands for it in hand.aggregates.values() for n in it.other_hands
                }
                hands = [hand for hand in hands if hand.aggregates or hand.number in joined]
                leaner = replace(draw, hands=hands, deck=None)
            else:
                leaner = replace(draw, hands=hands)
            trimmed |= dict.fromkeys(together, leaner)
    step_for = {name: trimmed.get(step, step) for name, step in planner.step_for.items()}
    ordered: dict[Step, None] = {}
    waiting = [(step_for[name], False) for name in reversed(results) if name in step_for]
    while waiting:
        step, is_ready = waiting.pop()
        if is_ready:
            ordered[step] = None
        elif step not in ordered:
            inputs = reversed(planner.script.inputs_of(*step.nodes))
            waiting += [
                (step, True),
                *((step_for[name], False) for name in inputs if name in step_for),
            ]
    return list(ordered)


def dealt_at_once(planner: Planner) -> dict[Node, list[Draw]]:
    """Each deck whose deals are all unconditional and of constant sizes, with those deals."""
    alike: dict[Node, list[Draw]] = {}
    for draw in planner.draws:
        if draw.is_deal:
            alike.setdefault(draw.component, []).append(draw)
    return {deck: deals for deck, deals in alike.items() if _are_definite(planner, deals)}


def _are_definite(planner: Planner, deals: list[Draw]) -> bool:
    """Whether the hands can be dealt in one step. Raises DesignError if the deck is too small."""
    script, component = planner.script, deals[0].component
    nodes = [deal.guard for deal in deals] + [deal.hands[0].size for deal in deals]
    nodes += [
        it.top_k.count for deal in deals for it in deal.hands[0].aggregates.values() if it.top_k
    ]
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
        if (name := waiting.pop()) in needed or not (step := planner.step_for.get(name)):
            continue
        needed.add(name)
        nodes = step.nodes
        if isinstance(step, Draw):
            aggregate = step.hands[0].aggregates.get(name)
            nodes = list(aggregate.nodes) if aggregate else []
            if not step.is_deal or step.component not in at_once:
                nodes += step.setup
        waiting += planner.script.inputs_of(*nodes)
    return needed
