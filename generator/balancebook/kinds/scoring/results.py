"""Each curve's totals, and the figures that follow from them."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, cached_property, partial

from balancebook.core.errors import DesignError, Problems
from balancebook.core.figure import Axis, Cell, Figure, Place
from balancebook.core.numbers import Number, compare_numbers
from balancebook.core.value import Value
from balancebook.core.words import capital, plural
from balancebook.engines.curves import cheapest_trips
from balancebook.kinds.fields import payout
from balancebook.kinds.kind import Recipes, Request, make_figures
from balancebook.kinds.scoring.spec import ScoringSpec


class Results:
    def __init__(self, spec: ScoringSpec) -> None:
        self.spec = spec
        self.sizes = sorted(spec.sizes)
        self.names = list(spec.curves)
        self.size_title = capital(plural(spec.words.item))
        self.total = cache(self._total)
        problems = Problems()
        for name in self.names:
            with problems.at("curves", name):
                for n in self.sizes:
                    self.total(name, n)
        problems.stop_if_any()

    def _total(self, name: str, n: int) -> Number:
        curve = self.spec.curves[name]
        if n == 0:
            return Fraction(0)
        return (
            curve[min(n, len(curve)) - 1]
            if isinstance(curve, tuple)
            else curve.at({"n": n}, payout)
        )

    def total_value(self, name: str, n: int) -> Value:
        return Value.of(self.total(name, n))

    def _beyond_sizes(self, work: Callable[[], Number]) -> Value:
        """A formula need not make sense at a size that was not listed."""
        try:
            return Value.of(work())
        except DesignError as error:
            return Value.undefined(error.problems[0].message.replace("`", ""))

    def gain(self, name: str, n: int) -> Value:
        if n == 0:
            return Value.undefined("nothing comes before size 0")
        return self._beyond_sizes(lambda: self.total(name, n) - self.total(name, n - 1))

    def per_item(self, name: str, n: int) -> Value:
        return Value.of(self.total(name, n) / n) if n else Value.undefined("there are no items")

    def in_sets(self, name: str, n: int, sets: int) -> Value:
        """What a hand of n comes to when shared as evenly as possible among several sets."""
        if n < sets:
            return Value.undefined(f"a hand of {n} cannot make {sets} sets")
        sizes = [(n + extra) // sets for extra in range(sets)]
        return self._beyond_sizes(lambda: sum((self.total(name, s) for s in sizes), Fraction(0)))

    def leads(self, name: str, other: str) -> dict[int, int]:
        return {n: compare_numbers(self.total(name, n), self.total(other, n)) for n in self.sizes}

    def overtakes(self, name: str, other: str) -> int | None:
        since = None
        for n, lead in self.leads(name, other).items():
            if lead <= 0:
                since = None
            elif since is None:
                since = n
        return since

    def affordable(self, name: str) -> list[int]:
        budget = self.spec.budget
        if budget is None:
            return []
        return [n for n in self.sizes if compare_numbers(self.total(name, n), budget) <= 0]

    @cached_property
    def trips(self) -> dict[str, dict[int, tuple[int, ...]]]:
        distance = self.spec.distance or 0
        return {
            name: cheapest_trips({n: self.total(name, n) for n in self.sizes}, distance)
            for name in self.names
        }

    def cheapest(self, name: str, turns: int) -> Value:
        if turns not in self.trips[name]:
            return self._no_trip()
        return Value.of(sum((self.total(name, n) for n in self.trips[name][turns]), Fraction(0)))

    def _no_trip(self) -> Value:
        if self.spec.distance is None:
            return Value.undefined("`cheapest` needs a `distance`")
        return Value.undefined("that many moves of these sizes cannot cover the distance exactly")

    def figures(self, request: Request) -> dict[str, Figure]:
        names = self.names
        spec = self.spec

        def by_size(value: Callable[[str, int], Value]) -> Callable[[], dict[Place, Cell]]:
            return lambda: {(name, n): value(name, n) for name in names for n in self.sizes}

        def size_or(size: int | None, reason: str) -> Value:
            return Value.undefined(reason) if size is None else Value.of(size)

        too_dear = "`reach` needs a `budget`" if spec.budget is None else "no size fits the budget"
        turns = range(1, (spec.distance or 1) + 1)
        recipes: Recipes = {
            "total": ("Total", "number", by_size(self.total_value)),
            "gain": ("Gain from one more", "number", by_size(self.gain)),
            "per_item": ("Total for each", "number", by_size(self.per_item)),
            "in_two": ("Total as two sets", "number", by_size(partial(self.in_sets, sets=2))),
            "in_three": (
                "Total as three sets",
                "number",
                by_size(partial(self.in_sets, sets=3)),
            ),
            "overtakes": (
                "Size from which it stays ahead",
                "number",
                lambda: {
                    (a, b): size_or(self.overtakes(a, b), f"{a} does not end ahead of {b}")
                    for a in names
                    for b in names
                },
            ),
            "reach": (
                "Largest size within the budget",
                "number",
                lambda: {
                    (a,): size_or(max(self.affordable(a), default=None), too_dear) for a in names
                },
            ),
            "cheapest": (
                "Least cost of the distance",
                "number",
                lambda: {(name, t): self.cheapest(name, t) for name in names for t in turns},
            ),
        }
        # Where standing still is a move, turns past the distance cost nothing more.
        by_turns = Axis("turns", "Turns", self._no_trip(), levels_off=0 in self.sizes)
        axes = [Axis("curve", "Curve"), Axis("other", "Other curve"), Axis("n", self.size_title)]
        return make_figures(recipes, spec.FIGURES, [*axes, by_turns], request)
