"""Keep only the planned steps and aggregates that some results need, in order of dependence."""

from collections.abc import Sequence
from dataclasses import replace

from balancebook.core.errors import under
from balancebook.engines.dice.decks import deck_of
from balancebook.engines.dice.planning.planner import Planner
from balancebook.engines.dice.planning.steps import Assume, DrawStep, Hand, NoTally, PlanStep, Tally
from balancebook.engines.dice.planning.tallies import merged
from balancebook.engines.dice.resolved import ResolvedScript, too_few
from balancebook.language import syntax
from balancebook.language.functions import LEFT_IN, is_deal
from balancebook.language.operations import pools
from balancebook.language.syntax import Node


def steps_for(planner: Planner, results: Sequence[str]) -> list[PlanStep]:
    needed = _needed(planner, results)
    trimmed = _trimmed_draws(planner, needed) | _merged_tallies(planner, needed)
    for name in needed:
        if isinstance(step := planner.step_for[name], Assume):
            trimmed[step] = _with_its_steps(planner, step)
    step_for = {name: trimmed.get(step, step) for name, step in planner.step_for.items()}
    ordered: dict[PlanStep, None] = {}
    begun: set[PlanStep] = set()
    waiting = [(step_for[name], False) for name in reversed(results) if name in step_for]
    while waiting:
        step, is_ready = waiting.pop()
        if is_ready:
            ordered[step] = None
        elif step not in ordered:
            if step in begun:
                raise NoTally  # the size of one pool in a tally depends on another
            begun.add(step)
            inputs = reversed(planner.script.inputs_of(*step.nodes))
            waiting += [
                (step, True),
                *((step_for[name], False) for name in inputs if name in step_for),
            ]
    return list(ordered)


def _with_its_steps(planner: Planner, step: Assume) -> Assume:
    steps = steps_for(planner, [step.target])
    given = {name for it in steps for name in it.names}
    inputs = planner.script.inputs_of(*(node for it in steps for node in it.nodes))
    return replace(step, steps=steps, inputs=[name for name in inputs if name not in given])


def _is_at_once(planner: Planner, draw: DrawStep) -> bool:
    return draw.is_deal and draw.component in planner.dealt_at_once


def _trimmed_draws(planner: Planner, needed: set[str]) -> dict[PlanStep, PlanStep]:
    trimmed: dict[PlanStep, PlanStep] = {}
    for draw in planner.draws:
        if draw in trimmed:
            continue
        together = [draw]
        is_at_once = _is_at_once(planner, draw)
        if is_at_once:
            together = [it for it in planner.draws if it.is_deal and it.component == draw.component]
        hands = [
            Hand(
                hand.number,
                hand.size,
                {name: it for name, it in hand.aggregates.items() if name in needed},
            )
            for deal in together
            for hand in deal.hands
        ]
        if is_at_once:
            # Leaving an unread hand in the deck changes no chance.
            joined = {
                n for hand in hands for it in hand.aggregates.values() for n in it.other_hands
            }
            hands = [hand for hand in hands if hand.aggregates or hand.number in joined]
        leaner = replace(draw, hands=hands, deck=None if is_at_once else draw.deck)
        trimmed |= dict.fromkeys(together, leaner)
    return trimmed


def _merged_tallies(planner: Planner, needed: set[str]) -> dict[PlanStep, PlanStep]:
    groups: list[tuple[list[Tally], set[object]]] = []
    for name, step in planner.step_for.items():
        if isinstance(step, Tally) and name in needed:
            tallies = [step]
            pieces: set[object] = {it.component if it.is_deal else it.name for it in step.sources}
            for other in [it for it in groups if not it[1].isdisjoint(pieces)]:
                groups.remove(other)
                tallies = other[0] + tallies
                pieces = other[1] | pieces
            groups.append((tallies, pieces))
    found: dict[PlanStep, PlanStep] = {}
    for tallies, _ in groups:
        found |= dict.fromkeys(tallies, merged(tallies))
    return found


def dealt_at_once(script: ResolvedScript) -> list[Node]:
    """Each deck whose deals are all certain, and of constant sizes. Raises DesignError if one is too small."""
    deals: dict[Node, list[tuple[str, syntax.Call]]] = {}
    in_turn: set[Node] = set()

    def visit(line: str, node: Node, is_certain: bool) -> None:
        parts = syntax.children(node)
        is_guarding = syntax.is_branching(node) and not script.may_be_pool(parts[0])
        for position, part in enumerate(parts):
            visit(line, part, is_certain and not (is_guarding and position))
        if isinstance(node, syntax.Call) and is_deal(node):
            deals.setdefault(deck := deck_of(parts[0]), []).append((line, node))
            if (
                not is_certain
                or syntax.called(node) == LEFT_IN
                or not all(map(script.is_fixed, parts))
            ):
                in_turn.add(deck)

    for line in script.lines:
        visit(line, script.lines[line].tree, True)
    decks = [deck for deck in deals if deck not in in_turn]
    for deck in decks:
        left = pools.as_pool(script.value_of(deck)).size
        for line, deal in deals[deck]:
            with under(*script.lines[line].key):
                sizes = [pools.how_many_drawn(script.value_of(it)) for it in deal.arguments[1:]]
                if (wanted := sizes[0] if sizes else 1) > left:
                    raise too_few(wanted, left)
                left -= wanted
    return decks


def _needed(planner: Planner, results: Sequence[str]) -> set[str]:
    needed = set()
    waiting = list(results)
    while waiting:
        if (name := waiting.pop()) in needed or not (step := planner.step_for.get(name)):
            continue
        needed.add(name)
        nodes = step.nodes
        if isinstance(step, DrawStep):
            aggregate = step.hands[0].aggregates.get(name)
            nodes = list(aggregate.nodes) if aggregate else []
            if not _is_at_once(planner, step):
                nodes += step.setup
        waiting += planner.script.inputs_of(*nodes)
    return needed
