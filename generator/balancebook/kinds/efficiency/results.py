"""Each action's cost for a point, compared with the baseline's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from balancebook.core.figure import Axis, Cell, Figure, Place
from balancebook.core.numbers import common_step
from balancebook.core.value import Value
from balancebook.core.words import capital, plural, singular
from balancebook.kinds.efficiency.spec import Action, EfficiencySpec
from balancebook.kinds.kind import Recipes, Request, make_figures


@dataclass(frozen=True)
class Exchange:
    """An action, or a whole plan."""

    least: Fraction
    most: Fraction
    reward: Fraction

    @staticmethod
    def of(actions: Sequence[Action]) -> "Exchange":
        costs = [[cost for cost, _ in action.chances] for action in actions]
        least, most = (sum(map(pick, costs), Fraction(0)) for pick in (min, max))
        return Exchange(least, most, sum((action.reward for action in actions), Fraction(0)))

    def rate(self, cost: Fraction) -> Value:
        return (
            Value.of(cost / self.reward) if self.reward else Value.undefined("there is no reward")
        )

    @property
    def best(self) -> Value:
        return self.rate(self.least)

    @property
    def worst(self) -> Value:
        return self.rate(self.most)


class Results:
    def __init__(self, spec: EfficiencySpec) -> None:
        self.spec = spec
        self.actions = {action.name: action for action in spec.actions}
        self.exchanges = {name: Exchange.of([action]) for name, action in self.actions.items()}
        self.plans = {
            n: Exchange.of([self.actions[s] for s in steps]) for n, steps in spec.plans.items()
        }
        self.baseline = self.exchanges.get(spec.baseline)
        # An action that wins nothing is not trying to beat the baseline.
        self.rivals = [a.name for a in spec.actions if a.name != spec.baseline and a.reward]
        self.step = Fraction(1, common_step([action.reward for action in spec.actions]).denominator)
        self.rate_title = (
            f"{capital(plural(spec.units.cost))} for each {singular(spec.units.reward)}"
        )

    def par(self, reward: Fraction | None = None) -> Fraction | None:
        """The baseline's best cost for each point, with its own reward or another."""
        if self.baseline and (reward := self.baseline.reward if reward is None else reward):
            return self.baseline.least / reward
        return None

    def _no_par(self) -> Value:
        return Value.undefined(
            "the baseline has no reward" if self.baseline else "there is no `baseline`"
        )

    def break_even(self, name: str) -> Value:
        par = self.par()
        return self._no_par() if par is None else Value.of(par * self.actions[name].reward)

    def margin(self, name: str, reward: Fraction | None = None) -> Value:
        if (par := self.par(reward)) is None:
            return self._no_par()
        action = self.actions[name]
        return Value.of(
            sum(chance for cost, chance in action.chances if cost < par * action.reward)
        )

    def room(self, reward: Fraction | None = None) -> Value:
        """The average margin of the other actions."""
        if self.par(reward) is None:
            return self._no_par()
        if not self.rivals:
            return Value.undefined("no other action has a reward")
        margins = (Fraction(self.margin(name, reward).ends[0]) for name in self.rivals)
        return Value.of(sum(margins, Fraction(0)) / len(self.rivals))

    def other_rewards(self) -> list[Fraction]:
        """Rewards that the baseline might have instead, around its own."""
        assert self.baseline
        own = self.baseline.reward
        step = self.step * max(1, own // self.step // 8)
        return [own + step * n for n in range(-7, 4) if own + step * n > 0]

    def figures(self, request: Request) -> dict[str, Figure]:
        def each(
            exchanges: dict[str, Exchange], value: Callable[[str], Value]
        ) -> Callable[[], dict[Place, Cell]]:
            return lambda: {(name,): value(name) for name in exchanges}

        exchanges = self.exchanges
        plans = self.plans
        rate = self.rate_title
        recipes: Recipes = {
            "best": (
                f"{rate}, at best",
                "number",
                each(exchanges, lambda name: exchanges[name].best),
            ),
            "worst": (
                f"{rate}, at worst",
                "number",
                each(exchanges, lambda name: exchanges[name].worst),
            ),
            "margin": ("Chance of beating the baseline", "chance", each(exchanges, self.margin)),
            "break_even": (
                "Cost that equals the baseline",
                "number",
                each(exchanges, self.break_even),
            ),
            "plan_best": (f"{rate}, at best", "number", each(plans, lambda name: plans[name].best)),
            "plan_worst": (
                f"{rate}, at worst",
                "number",
                each(plans, lambda name: plans[name].worst),
            ),
            "room": ("Room for cleverness", "chance", lambda: {(): self.room()}),
        }
        axes = [Axis("action", "Action"), Axis("plan", "Plan")]
        return make_figures(recipes, self.spec.FIGURES, axes, request)
