"""A card list's cost curve, and how far each card lies from it."""

from collections import Counter
from fractions import Fraction
from functools import cached_property
from statistics import median

from balancebook.core.figure import Axis, Figure
from balancebook.core.numbers import common_step
from balancebook.core.value import Value
from balancebook.engines import pareto, regression
from balancebook.kinds.costing.spec import CostingSpec
from balancebook.kinds.kind import Recipes, Request, make_figures
from balancebook.language.objects import Piece, exact

_TYPICAL_GAPS_FOR_AN_OUTLIER = 3


def _distinct(spec: CostingSpec) -> dict[str, Piece]:
    """A repeated row counts once. Different pieces with one name are numbered."""
    alike = {tuple(sorted(piece.fields.items())): piece for piece, _ in spec.pieces}
    taken, copies = {piece.label for piece in alike.values()}, Counter[str]()
    named: dict[str, Piece] = {}
    for piece in alike.values():
        name = piece.label
        while name in named or (name != piece.label and name in taken):
            copies[piece.label] += 1
            name = f"{piece.label} ({copies[piece.label] + 1})"
        named[name] = piece
    return named


class Results:
    def __init__(self, spec: CostingSpec) -> None:
        self.spec = spec
        pieces = _distinct(spec)
        self.names = list(pieces)
        self.costs, *columns = (
            [exact(piece.get(field)) for piece in pieces.values()]
            for field in (spec.cost, *spec.stats)
        )
        self.stats = dict(zip(spec.stats, columns, strict=True))
        # The base is the weight of a stat that every piece has once, and goes under None.
        terms: dict[str | None, list[Fraction]] = {None: [Fraction(1)] * len(pieces)}
        terms.update(self.stats.items())
        given: dict[str | None, Fraction] = dict(spec.weights.items())
        given |= {} if spec.base is None else {None: spec.base}
        target = self.costs
        for term, weight in given.items():
            target = [left - weight * n for left, n in zip(target, terms[term], strict=True)]
        self.fitted = [term for term in terms if term not in given]
        self.fit = regression.fit([terms[term] for term in self.fitted], target)
        self.weights = {**dict(zip(self.fitted, self.fit.weights, strict=True)), **given}
        self.gaps = self.fit.residuals

    def weight(self, stat: str | None) -> Value:
        if (weight := self.weights[stat]) is None:
            return Value.undefined("these pieces cannot tell it apart from the other weights")
        return Value.of(weight)

    @cached_property
    def furthest_first(self) -> list[int]:
        sizes = [abs(float(gap)) for gap in self.gaps]
        return sorted(range(len(sizes)), key=lambda piece: -sizes[piece])

    @cached_property
    def tolerance(self) -> Fraction:
        """The gap that makes an outlier. By default it is well past the typical gap, and past rounding."""
        if (own := self.spec.thresholds.outlier) is not None:
            return own
        typical = median(abs(self.gaps[piece]) for piece in self.furthest_first)
        # This cap makes outliers of pieces that are all far off by a similar amount.
        gross = median(map(abs, self.costs)) / 2
        return max(min(_TYPICAL_GAPS_FOR_AN_OUTLIER * typical, gross), common_step(self.costs) / 2)

    @cached_property
    def outliers(self) -> list[int]:
        return [piece for piece in self.furthest_first if abs(self.gaps[piece]) > self.tolerance]

    @cached_property
    def beaten(self) -> dict[int, int]:
        spec = self.spec
        bad = {*spec.drawbacks, *(stat for stat, weight in spec.weights.items() if weight < 0)}
        merits = [
            [-n for n in column] if stat in bad else column for stat, column in self.stats.items()
        ]
        return pareto.dominated([[-cost for cost in self.costs], *merits])

    def figures(self, request: Request) -> dict[str, Figure]:
        recipes: Recipes = {
            "base": ("Base cost", "number", lambda: {(): self.weight(None)}),
            "weight": (
                "Cost of a point",
                "number",
                lambda: {(s,): self.weight(s) for s in self.stats},
            ),
            "overpriced": (
                "Cost above the curve",
                "number",
                lambda: {
                    (name,): Value.of(gap) for name, gap in zip(self.names, self.gaps, strict=True)
                },
            ),
        }
        return make_figures(
            recipes, self.spec.FIGURES, [Axis("stat", "Stat"), Axis("piece", "Piece")], request
        )
