"""Follow a match in the program that has each `say`, to tell its story."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.simple import RandomBot
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.naming import spaced
from balancebook.engines.games.play.narration import Narrator
from balancebook.engines.games.play.seating import Seating
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.story.storyteller import Storyteller
from balancebook.engines.games.story.vocabulary import Vocabulary
from balancebook.kinds.game.spec import GameSpec


class Retelling:
    def __init__(self, spec: GameSpec, match: Match, seed: int) -> None:
        self._spec = spec
        self._match = match
        self._told = match
        if spec.story_program is not spec.program:
            seating = Seating(
                Image(spec.story_program), [RandomBot()] * spec.players, spec.move_cap
            )
            self._told = Match(seating, seed)

    def lines(self, seat: int = 0) -> list[str]:
        """All so far. The last may yet grow. Raises DesignError at a fault in a `say`."""
        told = self._told
        for move in self._match.driver.moves[len(told.driver.moves) :]:
            if told.status == r.AT_CHOICE:
                told.take(move)
        if told.status == r.FAULTED and self._match.status != r.FAULTED:
            raise told.fault()
        teller = Storyteller(told.program, self._spec.vocabulary, seat)
        return teller.lines(told.events, told.status != r.AT_CHOICE)


def news(before: Sequence[str], now: Sequence[str]) -> list[str]:
    """The lines from the first that differs, less the start of one that has only grown."""
    same = takewhile(lambda pair: pair[0] == pair[1], zip(before, now, strict=False))
    first = len(list(same))
    old = before[first] if before[first:] else ""
    return [
        it.removeprefix(old).strip() if n == first else it for n, it in enumerate(now) if n >= first
    ]


def shown_names(
    narrator: Narrator, vocabulary: Vocabulary, m: Array
) -> Iterator[tuple[int, str, str]]:
    """Each declared name's owner or 0, what players call it, and what it holds."""
    terms = {spaced(name): it for name, it in vocabulary.terms.items()}
    for seat, name, held in narrator.position(m):
        if not terms[name].is_hidden:
            yield seat, terms[name].noun, held
