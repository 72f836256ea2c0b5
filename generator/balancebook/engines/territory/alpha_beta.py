"""Best play by alpha-beta search, for rules under which a position is more than a set of lines."""

import math

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.jit.compiler import entry
from balancebook.engines.territory.board_updates import most_sides_beside
from balancebook.engines.territory.records import BoardState, PackedRules, Position
from balancebook.engines.territory.rules import ON_SQUARES, Rules
from balancebook.engines.territory.turns import draw_line, is_over

_DEEPEST = 400  # well within Python's own limit on recursion


@entry
def _look_ahead(
    rules: PackedRules, board: BoardState, position: Position, after: Array, notes: Array
) -> int:
    """Fill `after` with the position after each legal line, and return their number.

    Each row of `notes` gets: its place in the search order, the mover, whether the game is over,
    and the first seat's lead.
    """
    count = 0
    for place in range(position.open):
        line = position.open_lines[place]
        sides = most_sides_beside(board, position, line)
        if sides == 3 or not (rules.must_capture and position.capturable):
            after[count] = position
            child = after[count]
            draw_line(rules, board, child, line)
            is_capped = child.open > 0 and is_over(board, child)
            notes[count, 0] = (1, 1, 2, 0)[sides]
            notes[count, 1] = child.mover
            notes[count, 2] = is_over(board, child)
            notes[count, 3] = 0 if is_capped else child.score[0] - child.score[1]
            count += 1
    return count


class AlphaBeta:
    """Alpha-beta by the full rules, remembering the bounds proved for each position."""

    def __init__(
        self, rules: Rules, packed: PackedRules, board: BoardState, positions: Budget
    ) -> None:
        self.packed = packed
        self.board = board
        self.positions = positions
        self.bounds: dict[bytes, tuple[float, float]] = {}
        self.after: list[Array] = []
        self.notes = np.zeros((board.lines, 4), np.int64)
        self.matters, self.masks = _key_mask(rules, board)

    def lead(
        self, position: Position, mover: int, depth: int, floor: float, ceiling: float
    ) -> float:
        self.positions.spend(1)
        if depth > _DEEPEST:
            raise OverBudget
        if depth == len(self.after):
            self.after.append(np.zeros(len(self.notes), Position.dtype))
        after = self.after[depth]
        count = _look_ahead(self.packed, self.board, position, after, self.notes)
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


def _key_mask(rules: Rules, board: BoardState) -> tuple[Array, Array]:
    """The bytes of a position that can affect the rest of the game, and a bit mask for each."""
    power_ups = rules.on_the_map()
    effects = [power_up.effects[0] for power_up in power_ups]
    actions = {effect.does for effect in effects}
    by_drawer = any(it.does in ("undo", "clear") and it.affects != "everyone" for it in effects)
    by_owner = actions & {*ON_SQUARES, "clear"} or any(it.affects == "neighbours" for it in effects)
    mask = np.zeros(1, Position.dtype)
    by_game = ["mover", "moves", "score", "extra", "skips"]
    by_square = ["power", "state", "holder", "timer"]
    if any(it.vanishes_after for it in power_ups):
        by_game.append("turns")
    if by_owner:
        by_square.append("owner")
    if actions.intersection(ON_SQUARES):
        by_square.append("taken_at")
    for name in by_game:
        mask[name] = -1
    for name in by_square:
        mask[name][:, : board.squares] = -1
    if "undo" in actions:
        mask["drawn_at"][:, : board.lines] = -1
    # The sign alone says whether a line is drawn.
    mask["drawn_by"][:, : board.lines] = -1 if by_drawer else -128
    matters = np.flatnonzero(mask.view(np.uint8))
    return matters, mask.view(np.uint8)[matters]
