"""Best play in forms that a person can use: the opening, a map, the commonest situations, and mistakes."""

from collections.abc import Iterator

from balancebook.core.report import Section
from balancebook.engines.games.solving.best import Best
from balancebook.kinds.game.best_play import maps, mistakes, opening, situations
from balancebook.kinds.game.best_play.opening import opening_in_words
from balancebook.kinds.game.results import Results

__all__ = ["opening_in_words", "sections"]


def sections(results: Results, best: Best) -> Iterator[Section | None]:
    yield opening.section(results, best)
    yield maps.section(results, best) or situations.section(results, best)
    yield mistakes.section(results, best)
