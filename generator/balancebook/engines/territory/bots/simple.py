"""The `random` and `greedy` bots. Like `chains`, they never look at a power-up."""

from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.rng import random_below
from balancebook.engines.territory.board_updates import most_sides_beside
from balancebook.engines.territory.records import BoardState, PackedRules, Position, Scratch

SAFE = 1
CAPTURES = 3


@compiled
def list_lines(board: BoardState, position: Position, scratch: Scratch, sides: int) -> int:
    """Put the open lines that are SAFE, or that are CAPTURES, in `scratch.lines`. Return their number."""
    count = 0
    for place in range(position.open):
        line = position.open_lines[place]
        scratch.lines[count] = line
        # Adding the comparison avoids a branch that is hard to predict.
        count += int(max(most_sides_beside(board, position, line), SAFE) == sides)
    return count


@inlined
def random_line(rules: PackedRules, board: BoardState, position: Position, scratch: Scratch) -> int:
    if rules.must_capture and position.capturable:
        return greedy_line(board, position, scratch)
    return position.open_lines[random_below(scratch.rng, position.open)]


@compiled
def greedy_line(board: BoardState, position: Position, scratch: Scratch) -> int:
    count = list_lines(board, position, scratch, CAPTURES if position.capturable else SAFE)
    if count:
        return scratch.lines[random_below(scratch.rng, count)]
    return position.open_lines[random_below(scratch.rng, position.open)]
