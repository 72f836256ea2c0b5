"""A card list's cost curve, and how far each card lies from it."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

from balancebook.core.figure import Axis, Cell, Figure, Place
from balancebook.core.value import Value
from balancebook.engines import pareto, regression
from balancebook.engines.outliers import Judgement, judge
from balancebook.kinds.costing.spec import CostingSpec
from balancebook.kinds.costing.tolerance import Tolerance
from balancebook.kinds.kind import Recipes, Request, make_figures
from balancebook.language.objects import Piece, exact, field_among

# A stat, or None for the base, which is the weight of a stat that every piece has once.
Term = str | None


def _distinct(pieces: Iterable[Piece]) -> dict[str, Piece]:
    """A repeated row counts once. Different pieces with one name are numbered."""
    alike = {(tuple(sorted(piece.fields.items())), piece.blanks): piece for piece in pieces}
    taken = {piece.label for piece in alike.values()}
    copies = Counter[str]()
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
        every = _distinct(piece for piece, count in spec.pieces if count)
        self.left_out = {name: why for name, it in every.items() if (why := spec.why_left_out(it))}
        pieces = {name: piece for name, piece in every.items() if name not in self.left_out}
        self.names = list(pieces)
        self.statless = [
            name
            for name, piece in pieces.items()
            if all(field_among(stat, piece.blanks) for stat in spec.stats)
        ]
        self.costs, *columns = (
            [exact(piece.get(field)) for piece in pieces.values()]
            for field in (spec.cost, *spec.stats)
        )
        self.stats = dict(zip(spec.stats, columns, strict=True))
        terms: dict[Term, list[Fraction]] = {None: [Fraction(1)] * len(pieces)}
        terms.update(self.stats.items())
        self.given: dict[Term, Fraction] = dict(spec.weights.items())
        self.given |= {} if spec.base is None else {None: spec.base}
        self._target = self.costs
        for term, weight in self.given.items():
            self._target = [
                it - weight * n for it, n in zip(self._target, terms[term], strict=True)
            ]
        self.fitted = [term for term in terms if term not in self.given]
        self._columns = [terms[term] for term in self.fitted]
        self.fit = regression.fit(self._columns, self._target)
        self.weights = self._weights_of(self.fit)
        self.tolerance = Tolerance(spec.thresholds, self.costs)

    def _weights_of(self, fit: regression.LeastSquaresFit) -> dict[Term, Fraction | None]:
        return {**dict(zip(self.fitted, fit.weights, strict=True)), **self.given}

    @property
    def in_unit(self) -> str:
        """Such as ` in mana`."""
        return "" if self.spec.cost.lower() in ("cost", "price") else f" in {self.spec.cost}"

    def weight(self, stat: Term) -> Value:
        if (weight := self.weights[stat]) is None:
            return Value.undefined("these pieces cannot tell it apart from the other weights")
        return Value.of(weight)

    @cached_property
    def _judgement(self) -> Judgement:
        return judge(self._columns, self._target, self.tolerance.scores)

    @property
    def gaps(self) -> list[float]:
        """Each piece's cost, less what the other pieces say that it is worth."""
        return self._judgement.gaps

    @property
    def outliers(self) -> list[int]:
        return self._judgement.outliers

    @property
    def unjudged(self) -> list[int]:
        """The pieces that the curve is bound to pass through, as when only one has some stat."""
        return self._judgement.forced

    @cached_property
    def worst_first(self) -> list[int]:
        by_size = sorted(self.outliers, key=lambda piece: -round(abs(self.gaps[piece]), 9))
        return by_size + self._judgement.others

    @property
    def allowed_gap(self) -> float:
        return self.tolerance.in_cost(self._judgement.rest)

    @cached_property
    def sound_weights(self) -> dict[Term, Fraction | None]:
        """The weights without the outliers."""
        sound = sorted(self._judgement.others)
        if not self.outliers or not sound:
            return self.weights
        *columns, target = ([it[n] for n in sound] for it in (*self._columns, self._target))
        return self._weights_of(regression.fit(columns, target))

    @cached_property
    def beaten(self) -> dict[int, int]:
        spec = self.spec
        bad = {*spec.drawbacks, *(stat for stat, weight in spec.weights.items() if weight < 0)}
        merits = [
            [-n for n in column] if stat in bad else column for stat, column in self.stats.items()
        ]
        return pareto.dominated([[-cost for cost in self.costs], *merits])

    def off_by(self, piece: int) -> Value:
        if not self.fitted:
            return Value.of(self.fit.residuals[piece])
        if piece in self.unjudged:
            return Value.undefined("the other pieces cannot say what it is worth")
        return Value.of(self.gaps[piece])

    def _by_piece(self, values: Iterable[Value]) -> dict[Place, Cell]:
        cells: dict[Place, Cell] = {
            (it,): value for it, value in zip(self.names, values, strict=True)
        }
        absent = {piece.label: "it has no copies" for piece, count in self.spec.pieces if not count}
        for name, reason in (absent | self.left_out).items():
            cells.setdefault((name,), Value.undefined(reason))
        return cells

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
                lambda: self._by_piece(map(Value.of, self.fit.residuals)),
            ),
            "off_by": (
                "Cost above what the other pieces suggest",
                "number",
                lambda: self._by_piece(map(self.off_by, range(len(self.names)))),
            ),
        }
        return make_figures(
            recipes, self.spec.FIGURES, [Axis("stat", "Stat"), Axis("piece", "Piece")], request
        )
