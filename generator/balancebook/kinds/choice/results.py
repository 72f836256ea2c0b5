"""What each option pays in each situation, and which is best."""

from collections import Counter
from fractions import Fraction
from itertools import product

from balancebook.core.errors import Problems, under
from balancebook.core.figure import Axis, Figure, Place
from balancebook.core.numbers import Number, compare_numbers
from balancebook.core.value import Value
from balancebook.core.words import name_in_words
from balancebook.kinds.choice.spec import ChoiceSpec
from balancebook.kinds.fields import payout
from balancebook.kinds.kind import Recipes, Request, make_figures
from balancebook.language.operations.arithmetic import truth

NOTHING_LEFT = "no situation meets `where`"


class Results:
    def __init__(self, spec: ChoiceSpec) -> None:
        self.spec = spec
        self.names = list(spec.situations)
        self.options = list(spec.options)
        named = {
            s: dict(zip(self.names, s, strict=True)) for s in product(*spec.situations.values())
        }
        with under("where"):
            self.situations = [s for s in named if not spec.where or spec.where.at(named[s], truth)]
        problems = Problems()
        self.payoffs: dict[str, dict[Place, Number]] = {}
        for option, formula in spec.options.items():
            with problems.at("options", option):
                self.payoffs[option] = {s: formula.at(named[s], payout) for s in self.situations}
        problems.stop_if_any()
        self.best = {situation: self._best(situation) for situation in self.situations}
        # None counts the situations in which the best options break even.
        self.wins = Counter(best[0] if len(best) == 1 else None for best in self.best.values())

    def _best(self, situation: Place) -> list[str]:
        top = max(payoffs[situation] for payoffs in self.payoffs.values())
        return [
            o for o, payoffs in self.payoffs.items() if not compare_numbers(payoffs[situation], top)
        ]

    def share(self, option: str | None) -> Value:
        if not self.situations:
            return Value.undefined(NOTHING_LEFT)
        return Value.of(Fraction(self.wins[option], len(self.situations)))

    def figures(self, request: Request) -> dict[str, Figure]:
        recipes: Recipes = {
            "payoff": (
                "Payoff",
                "number",
                lambda: {
                    (o, *s): Value.of(p) for o in self.options for s, p in self.payoffs[o].items()
                },
            ),
            "share": (
                "Share of situations where it is best",
                "chance",
                lambda: {(option,): self.share(option) for option in self.options},
            ),
            "tied": ("Share of break-evens", "chance", lambda: {(): self.share(None)}),
        }
        axes = [Axis("option", "Option"), *(Axis(name, name_in_words(name)) for name in self.names)]
        return make_figures(recipes, self.spec.figure_axes(dict(self.spec)), axes, request)
