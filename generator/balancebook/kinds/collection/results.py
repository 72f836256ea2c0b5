"""Every hand's score, and the hands that stand out at each size."""

from dataclasses import dataclass
from functools import partial
from itertools import product

from balancebook.core.errors import under
from balancebook.core.figure import Axis, Cell, Figure, Place
from balancebook.core.value import Value
from balancebook.core.words import capital, plural
from balancebook.kinds.collection.spec import CollectionSpec
from balancebook.kinds.fields import payout
from balancebook.kinds.kind import Recipes, Request, make_figures

CountsByType = tuple[int, ...]
TITLES = {
    "best": "Best hand",
    "worst": "Worst hand",
    "specialised": "Specialising",
    "spread_out": "Spreading out",
}


@dataclass(frozen=True)
class Standouts:
    best: CountsByType
    worst: CountsByType
    specialised: CountsByType
    spread_out: CountsByType


class Results:
    def __init__(self, spec: CollectionSpec) -> None:
        self.spec = spec
        self.types = list(spec.supply)
        self.size_title = f"{capital(plural(spec.words.item))} held"
        hands = product(*(range(most, -1, -1) for most in spec.supply.values()))
        with under("score"):
            self.scores = {
                h: spec.score.at(dict(zip(self.types, h, strict=True)), payout) for h in hands
            }
        by_size: dict[int, list[CountsByType]] = {}
        for hand in self.scores:
            by_size.setdefault(sum(hand), []).append(hand)
        self.standouts = {n: self._standouts(by_size[n]) for n in sorted(by_size)}

    def _standouts(self, hands: list[CountsByType]) -> Standouts:
        score = self.scores.__getitem__
        supply = self.spec.supply.values()

        def focus(hand: CountsByType) -> tuple[int, bool]:
            """Few types, with each filled before the next is begun."""
            unfinished = sum(0 < held < most for held, most in zip(hand, supply, strict=True))
            return -sum(map(bool, hand)), unfinished <= 1

        return Standouts(
            max(hands, key=score),
            min(hands, key=score),
            max(hands, key=lambda hand: (focus(hand), score(hand))),
            max(hands, key=lambda hand: (-sum(held * held for held in hand), score(hand))),
        )

    def value(self, figure: str, n: int) -> Value:
        return Value.of(self.scores[getattr(self.standouts[n], figure)])

    def in_words(self, hand: CountsByType) -> str:
        held = [f"{n} {name}" for name, n in zip(self.types, hand, strict=True) if n]
        return " + ".join(held) or "nothing"

    def figures(self, request: Request) -> dict[str, Figure]:
        recipes: Recipes = {
            "score": (
                "Score",
                "number",
                lambda: {h: Value.of(s) for h, s in sorted(self.scores.items())},
            ),
            **{
                name: (title, "number", partial(self._by_size, name))
                for name, title in TITLES.items()
            },
        }
        axes = [*(Axis(name, capital(name)) for name in self.types), Axis("n", self.size_title)]
        return make_figures(recipes, self.spec.figure_axes(dict(self.spec)), axes, request)

    def _by_size(self, figure: str) -> dict[Place, Cell]:
        return {(n,): self.value(figure, n) for n in self.standouts}
