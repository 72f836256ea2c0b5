"""The `random` and `greedy` bots. Like `chains`, they never look at a power-up."""

from balancebook.engines.territory.compiling import compiled, inlined
from balancebook.engines.territory.luck import below
from balancebook.engines.territory.marks import fuller_side
from balancebook.engines.territory.records import Array, Board, Game, Mind, Rulebook

SAFE, CAPTURES = 1, 3


@compiled
def list_lines(board: Board, game: Game, mind: Mind, sort: int) -> int:
    """Put the open lines of one sort in `mind.lines`, and count them."""
    count = 0
    for place in range(game.open):
        line = game.open_lines[place]
        mind.lines[count] = line
        count += max(fuller_side(board, game, line), SAFE) == sort
    return count


@inlined
def random_line(rules: Rulebook, board: Board, game: Game, mind: Mind) -> Array:
    if rules.must_capture and game.ripe:
        return greedy_line(board, game, mind)
    return game.open_lines[below(mind.luck, game.open)]


@compiled
def greedy_line(board: Board, game: Game, mind: Mind) -> Array:
    count = list_lines(board, game, mind, CAPTURES if game.ripe else SAFE)
    if count:
        return mind.lines[below(mind.luck, count)]
    return game.open_lines[below(mind.luck, game.open)]
