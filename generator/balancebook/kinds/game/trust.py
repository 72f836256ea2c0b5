"""Whether anything clearly beats the learner, and what that leaves in doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from balancebook.core.figure import Cell, Figure, Place
from balancebook.core.stats.distribution import Distribution
from balancebook.core.stats.significance import change_between
from balancebook.core.value import Unsettled, Value

# A gain of less than this many standard deviations of the aim is no matter. For wins, it is 3 points.
_SLIGHT = 0.06
_HINT = "raise `training`, or set the goal on the stronger bot"


@dataclass(frozen=True)
class Challenge:
    """How a bot does in one seat, with learners in the rest. Where all are one side, it has every seat."""

    bot: str
    aim: Value
    stand_in: str  # the bot whose figures show what it would make of the game, if there is one


def upsets(challenges: Sequence[Challenge], usual: Value, spread: float) -> list[Challenge]:
    """Those that clearly do better than a learner's usual result, the best first."""

    def is_clear(it: Challenge) -> bool:
        change = change_between(usual, it.aim, len(challenges))
        return (
            change.size.number is not None
            and change.direction > 0
            and float(change.size) > _SLIGHT * spread
        )

    return sorted(filter(is_clear, challenges), key=lambda it: -float(it.aim))


def _in_doubt(cell: Cell, others: Sequence[Cell | None], message: str) -> Cell:
    """With room to be what each stronger bot makes it. With nothing to go by, it could be anything."""
    before = cell.unsettled or Unsettled("", "", 0.0, 0.0)
    doubt = Unsettled(message, _HINT)
    if isinstance(cell, Distribution):
        spreads = [it for it in others if isinstance(it, Distribution)]
        if others and len(spreads) == len(others):
            pushed = (
                *before.pushed,
                *(it for one in spreads for it in [replace(one, unsettled=None)] * 2),
            )
            doubt = replace(doubt, below=before.below, above=before.above, pushed=pushed)
        return replace(cell, unsettled=doubt)
    numbers = [float(it) for it in others if isinstance(it, Value) and it.number is not None]
    if cell.number is None:
        return cell
    if others and len(numbers) == len(others):
        low, high = map(float, cell.ends)
        below = max(before.below, low - min(numbers))
        above = max(before.above, max(numbers) - high)
        if (below, above) == (before.below, before.above):
            return cell
        doubt = replace(doubt, below=below, above=above)
    return replace(cell, unsettled=doubt)


def _places_for(figure: Figure, place: Place, bot: str) -> Place:
    is_a_bot = [
        axis.name == "bot" or (axis.name == "other" and len(place) == 2) for axis in figure.axes
    ]
    return tuple(
        bot if wanted and it == "learner" else it
        for it, wanted in zip(place, is_a_bot, strict=True)
    )


def doubted(figure: Figure, stronger: Figure, found: Sequence[Challenge], message: str) -> Figure:
    """The learner's cells get room to be those of the bots that beat it, which `stronger` has."""

    def cells() -> Iterator[tuple[Place, Cell]]:
        for place, cell in figure.cells.items():
            if _places_for(figure, place, "") == place:
                yield place, cell
            else:
                others = [
                    stronger.cells.get(_places_for(figure, place, it.stand_in)) for it in found
                ]
                yield place, _in_doubt(cell, others, message)

    return replace(figure, cells=dict(cells()))


def doubted_with(figure: Figure, others: Sequence[Cell | None], message: str) -> Figure:
    """For a figure that has no axis of bots, and all of which rests on the learner."""
    return replace(
        figure, cells={place: _in_doubt(it, others, message) for place, it in figure.cells.items()}
    )
