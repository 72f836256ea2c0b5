"""The experiments on a game of territory: the chance slider, each power-up and each rule."""

from dataclasses import replace
from fractions import Fraction

from balancebook.core.stats.intervals import proportion
from balancebook.core.value import Value
from balancebook.engines.arena.arena import Arena
from balancebook.engines.arena.experiments import Experiment, deals_for_experiments
from balancebook.engines.territory.game import Territory
from balancebook.engines.territory.records import NOBODY
from balancebook.engines.territory.rules import Rules, TerritoryBot
from balancebook.kinds.territory.rule_options import hiding_options, rule_options

SLIDER = tuple(Fraction(step, 4) for step in range(5))


class Experiments:
    def __init__(self, arena: Arena, rules: Rules, rivals: tuple[TerritoryBot, ...]) -> None:
        self.arena = arena
        self.rules = rules
        self.rivals = rivals
        self.deals = deals_for_experiments(Territory(rules), rivals, arena.trials.count)
        self.has_chance = bool(replace(rules, chance=Fraction(1)).random_elements())
        self._by_rules: dict[Rules, Experiment] = {}

    def operations(self) -> int:
        """About how much work they all are."""
        count = len(SLIDER) + len(self.rules.power_ups) + len(self.options())
        return 2 * count * self.deals * Territory(self.rules).operations([self.rivals] * 2)

    def options(self) -> list[tuple[str, Rules]]:
        options = list(rule_options(self.rules))
        # Below the middle of the slider, hiding a power-up on the map also removes it.
        if "search" in self.rivals and self.rules.variety == 1:
            options += hiding_options(self.rules)
        return options

    def with_rules(self, rules: Rules) -> Experiment:
        stronger, weaker = self.rivals
        experiment = Experiment(self.arena, Territory(rules), stronger, weaker, self.deals)
        return self._by_rules.setdefault(rules, experiment)

    @property
    def design(self) -> Experiment:
        return self.with_rules(self.rules)

    def at(self, slider: Fraction) -> Experiment:
        if not self.has_chance:
            return self.design
        return self.with_rules(replace(self.rules, chance=slider))

    def without(self, power_up: int) -> Experiment:
        power_ups = list(self.rules.power_ups)
        power_ups[power_up] = replace(power_ups[power_up], is_left_out=True)
        return self.with_rules(replace(self.rules, power_ups=tuple(power_ups)))


def captured(experiment: Experiment, power_up: int) -> Value:
    """The share of games in which somebody captures this power-up."""
    seen = int((experiment.self_play["first_holder"][:, power_up] != NOBODY).sum())
    return proportion(seen, experiment.deals, experiment.arena.trials.seed)


def capturer_wins(experiment: Experiment, power_up: int) -> Value:
    holders = experiment.self_play["first_holder"][:, power_up]
    if not (games := int((holders != NOBODY).sum())):
        return Value.undefined("it was captured in no game", "simulated")
    won = int(((holders == experiment.self_play["winner"]) & (holders != NOBODY)).sum())
    return proportion(won, games, experiment.arena.trials.seed)
