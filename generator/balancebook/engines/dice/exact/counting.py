"""Count the outcomes of some of a script's lines."""

from collections.abc import Sequence
from functools import lru_cache

from balancebook.engines.budget import Budget
from balancebook.engines.dice.exact.closures import ValueRow, as_object, unboxed
from balancebook.engines.dice.exact.draws import DrawContext
from balancebook.engines.dice.exact.elimination import Elimination, Ways
from balancebook.engines.dice.planning.choice import best_plan
from balancebook.engines.dice.planning.planner import Planner, deck_name
from balancebook.engines.dice.planning.schedule import dealt_at_once, steps_for
from balancebook.engines.dice.planning.steps import PlanStep
from balancebook.engines.dice.resolved import ResolvedScript
from balancebook.engines.dice.trial import Trial
from balancebook.language.dice import Die
from balancebook.language.functions import is_deal


class Plan:
    """How to count one line, where the `required` lines hold. `inputs` are names given from outside."""

    def __init__(
        self,
        script: ResolvedScript,
        line: str,
        required: Sequence[str] = (),
        inputs: Sequence[str] = (),
        beside: Sequence[str] = (),
    ) -> None:
        """Each outcome also has the values of the lines `beside` it."""
        # A deal that is never read still changes what is left for the others.
        deals = [it for it in script.lines if any(map(is_deal, script.draws_in(it)))]
        needed = script.needed_for([*required, line, *beside, *deals])

        def plan(planner: Planner) -> tuple[list[PlanStep], tuple[list[str], list[str]]]:
            for name in script.lines:
                if name in needed:
                    planner.add(name)
            results = [planner.result(it, is_required=True) for it in required]
            asked = [planner.result(it) for it in (line, *beside)]
            decks = list(map(deck_name, planner.decks))
            return steps_for(planner, results + asked), (asked, decks)

        self.script = script
        self._inputs = inputs
        self.steps, (self._results, self._decks) = best_plan(script, dealt_at_once(script), plan)

    def ways(
        self, budget: Budget, uses_short_tail: bool = False, inputs: ValueRow = ()
    ) -> tuple[Ways, bool]:
        """The ways for each value, and whether some die's tail was cut off."""
        context = DrawContext(self.script, self.steps, budget, uses_short_tail)
        elimination = Elimination(context, self.steps, [*self._inputs, *self._decks], self._results)
        return elimination.ways((*inputs, *(None for _ in self._decks))), context.was_truncated


@lru_cache(maxsize=16)
def _plan_of(script: ResolvedScript, line: str, inputs: tuple[str, ...]) -> Plan:
    return Plan(script, line, inputs=inputs)


def faces_of_trial(trial: Trial, budget: Budget) -> Die:
    plan = _plan_of(trial.script, trial.line, trial.slots_in)
    inputs = tuple(map(unboxed, trial.inputs))
    budget.spend(100)

    def die(ways: Ways, shorter: Die | None = None) -> Die:
        return Die(tuple((as_object(value), n) for (value,), n in ways.items()), shorter=shorter)

    ways, was_truncated = plan.ways(budget, False, inputs)
    return die(ways, die(plan.ways(budget, True, inputs)[0]) if was_truncated else None)
