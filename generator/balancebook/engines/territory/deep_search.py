"""Best play where a position is more than a set of lines."""

import math

import numpy as np

from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.territory import records
from balancebook.engines.territory.compiling import entry
from balancebook.engines.territory.marks import fuller_side
from balancebook.engines.territory.records import Array, Board, Game, Rulebook
from balancebook.engines.territory.rules import PICKING, Rules
from balancebook.engines.territory.turns import draw_line, is_over

_DEEPEST = 400  # well within Python's own limit on recursion


@entry
def _look_ahead(rules: Rulebook, board: Board, game: Game, after: Array, notes: Array) -> int:
    """Fill in the position after each legal line, with its promise, mover, end and lead."""
    count = 0
    for place in range(game.open):
        line = game.open_lines[place]
        sides = fuller_side(board, game, line)
        if sides == 3 or not (rules.must_capture and game.ripe):
            after[count] = game
            child = after[count]
            draw_line(rules, board, child, line)
            is_capped = child.open > 0 and is_over(board, child)
            notes[count, 0], notes[count, 1] = (1, 1, 2, 0)[sides], child.mover
            notes[count, 2] = is_over(board, child)
            notes[count, 3] = 0 if is_capped else child.score[0] - child.score[1]
            count += 1
    return count


class Search:
    """Alpha-beta by the full rules, remembering the bounds proved for each position."""

    def __init__(self, rules: Rules, book: Rulebook, board: Board, positions: Budget) -> None:
        self.book, self.board, self.positions = book, board, positions
        self.bounds: dict[bytes, tuple[float, float]] = {}
        self.after: list[Array] = []
        self.notes = np.zeros((board["lines"], 4), np.int64)
        self.matters, self.masks = _what_matters(rules, board)

    def lead(self, game: Game, mover: int, depth: int, floor: float, ceiling: float) -> float:
        self.positions.spend(1)
        if depth > _DEEPEST:
            raise OverBudget
        if depth == len(self.after):
            self.after.append(np.zeros(len(self.notes), records.GAME))
        after = self.after[depth]
        count = _look_ahead(self.book, self.board, game, after, self.notes)
        keys = after.view(np.uint8).reshape(len(after), -1)[:count, self.matters] & self.masks
        best = math.inf if mover else -math.inf
        for child, (_, next_mover, is_end, lead) in sorted(
            enumerate(self.notes[:count].tolist()), key=lambda pair: pair[1][0]
        ):
            if not is_end:
                key = keys[child].tobytes()
                low, high = self.bounds.get(key, (-math.inf, math.inf))
                lead = low if low >= ceiling or low == high else high
                if low < ceiling and high > floor and low != high:
                    lead = self.lead(after[child], next_mover, depth + 1, floor, ceiling)
                    self.bounds[key] = (
                        lead if lead > floor else low,
                        lead if lead < ceiling else high,
                    )
            best = min(best, lead) if mover else max(best, lead)
            floor, ceiling = (floor, min(ceiling, best)) if mover else (max(floor, best), ceiling)
            if floor >= ceiling:
                break
        return best


def _what_matters(rules: Rules, board: Board) -> tuple[Array, Array]:
    """The bytes of a game that can change how it goes on, and the bits of them that do."""
    power_ups = rules.on_the_map()
    effects = [power_up.effects[0] for power_up in power_ups]
    actions = {effect.does for effect in effects}
    by_drawer = any(it.does in ("undo", "clear") and it.affects != "everyone" for it in effects)
    by_owner = actions & {*PICKING[:2], "clear"} or any(
        it.affects == "neighbours" for it in effects
    )
    mask = np.zeros(1, records.GAME)
    on = {
        None: ["mover", "moves", "score", "extra", "skips"]
        + ["turns"] * any(it.vanishes_after for it in power_ups),
        "squares": ["power", "state", "holder", "timer"]
        + ["owner"] * bool(by_owner)
        + ["taken_at"] * bool(actions & {*PICKING[:2]}),
        "lines": ["drawn_at"] * ("undo" in actions),
    }
    for extent, names in on.items():
        for name in names:
            mask[name][..., : board[extent] if extent else None] = -1
    # The sign alone says whether a line is drawn.
    mask["drawn_by"][:, : board["lines"]] = -1 if by_drawer else -128
    matters = np.flatnonzero(mask.view(np.uint8))
    return matters, mask.view(np.uint8)[matters]
