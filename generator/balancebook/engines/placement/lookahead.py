"""Worker placement by looking ahead. Between equal outcomes, the space listed first is taken."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from balancebook.core.numbers import as_label
from balancebook.engines.budget import Budget

MOVES = 3_000_000

Points = int | Fraction
Holding = tuple[Points, ...]


@dataclass(frozen=True)
class PlacementBoard:
    gives: tuple[Holding, ...]  # for each space, how much of each resource
    slots: tuple[int, ...]
    worths: tuple[Fraction, ...]  # of each resource
    bonus: Callable[[Holding], Fraction] | None = None

    @cached_property
    def space_worths(self) -> list[Points]:
        return [self.plain_worth(holding) for holding in self.gives]

    def plain_worth(self, holding: Holding) -> Points:
        pairs = zip(holding, self.worths, strict=True)
        return as_label(sum((count * worth for count, worth in pairs), Fraction(0)))

    def turns(self, players: int, workers: int, snake: bool) -> tuple[int, ...]:
        """The seat that places each worker, in order, until the board is full."""
        seats = list(range(players))
        rounds = (seats[::-1] if snake and number % 2 else seats for number in range(workers))
        return tuple(seat for seats in rounds for seat in seats)[: sum(self.slots)]


class HoldingIndex:
    """Numbers each different holding, so that positions are cheap to compare. 0 is the empty one."""

    def __init__(self, board: PlacementBoard) -> None:
        self.board = board
        self.holdings: list[Holding] = [(0,) * len(board.worths)]
        self._numbers = {self.holdings[0]: 0}
        self._after: dict[tuple[int, int], int] = {}
        self._points: dict[int, Points] = {}

    def after(self, number: int, space: int) -> int:
        if (found := self._after.get((number, space))) is None:
            pairs = zip(self.holdings[number], self.board.gives[space], strict=True)
            holding = tuple(a + b for a, b in pairs)
            found = self._after[number, space] = self._numbers.setdefault(
                holding, len(self.holdings)
            )
            if found == len(self.holdings):
                self.holdings.append(holding)
        return found

    def points(self, number: int) -> Points:
        if (found := self._points.get(number)) is None:
            holding = self.holdings[number]
            bonus = self.board.bonus
            extra = bonus(holding) if bonus else Fraction(0)
            found = self._points[number] = as_label(self.board.plain_worth(holding) + extra)
        return found


@dataclass(frozen=True)
class PlayedRound:
    line: tuple[int, ...]  # the space taken at each turn
    points: tuple[Points, ...]


class Lookahead:
    def __init__(self, board: PlacementBoard, players: int, turns: Sequence[int]) -> None:
        self.board = board
        self.players = players
        self.turns = turns
        self.holdings = HoldingIndex(board)
        self.budget = Budget(MOVES)
        self.last_turn = {player: turn for turn, player in enumerate(turns)}
        self.best_first = sorted(range(len(board.slots)), key=lambda s: -board.space_worths[s])
        self._known: dict[tuple[tuple[int, ...], ...], tuple[int, tuple[Points, ...]]] = {}

    def play(self, opening: Sequence[int] = (), any_line: bool = False) -> PlayedRound:
        """Best play, after these first picks. `any_line` gives the same points more quickly."""
        free = list(self.board.slots)
        held = [0] * self.players
        line = []
        for turn, player in enumerate(self.turns):
            if turn < len(opening):
                space = opening[turn]
            elif self.board.bonus:
                playing = (
                    held[p] if self.last_turn.get(p, -1) >= turn else 0 for p in range(self.players)
                )
                space = self._search(turn, tuple(free), tuple(playing))[0]
            elif any_line:
                space = next(space for space in self.best_first if free[space])
            else:
                space = self._plain_choice(turn, free)
            line.append(space)
            free[space] -= 1
            held[player] = self.holdings.after(held[player], space)
        return PlayedRound(tuple(line), tuple(map(self.holdings.points, held)))

    def _plain_choice(self, turn: int, free: list[int]) -> int:
        """With no bonus, taking the richest space guarantees each player their share of the best
        spaces, and the shares add up to all there is. So later turns may be played greedily.
        """
        worths = self.board.space_worths
        later = self.turns[turn + 1 :]
        ranked = [s for s in self.best_first for _ in range(min(free[s], len(later) + 1))]
        own = [step for step, player in enumerate(later) if player == self.turns[turn]]

        def points(space: int) -> Points:
            gone = ranked.index(space)
            return worths[space] + sum(
                worths[ranked[step + 1 if step >= gone else step]] for step in own
            )

        return max((space for space, slots in enumerate(free) if slots), key=points)

    def _search(
        self, turn: int, free: tuple[int, ...], held: tuple[int, ...]
    ) -> tuple[int, tuple[Points, ...]]:
        """The best space, and the final points of those still playing.

        A player who has finished is forgotten, which merges many positions.
        """
        if known := self._known.get((free, held)):
            return known
        player = self.turns[turn]
        holdings = self.holdings
        spaces = [space for space, slots in enumerate(free) if slots]
        self.budget.spend(len(spaces))

        def outcome(space: int, holding: int) -> tuple[Points, ...]:
            if turn + 1 == len(self.turns):
                return (0,) * self.players
            fewer = (*free[:space], free[space] - 1, *free[space + 1 :])
            return self._search(turn + 1, fewer, (*held[:player], holding, *held[player + 1 :]))[1]

        if self.last_turn[player] == turn:
            # Nothing that follows can change this player's points, so only one pick is followed.
            best = max(spaces, key=lambda s: holdings.points(holdings.after(held[player], s)))
            rest = outcome(best, 0)
            own = holdings.points(holdings.after(held[player], best))
            found = best, (*rest[:player], own, *rest[player + 1 :])
        else:
            outcomes = ((s, outcome(s, holdings.after(held[player], s))) for s in spaces)
            found = max(outcomes, key=lambda pair: pair[1][player])
        self._known[free, held] = found
        return found
