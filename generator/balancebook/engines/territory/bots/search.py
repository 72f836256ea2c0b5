"""The `search` bot. It looks at no more than `rules.budget` positions for each line."""

from balancebook.engines.jit.compiler import compiled, spliced
from balancebook.engines.jit.records import Vector
from balancebook.engines.jit.rng import random_bits
from balancebook.engines.territory.bots.chains import chains_line
from balancebook.engines.territory.bots.simple import CAPTURES, SAFE, list_lines
from balancebook.engines.territory.endgame import best_play, fits_a_table
from balancebook.engines.territory.records import (
    HIDDEN,
    NOTHING,
    SHOWN,
    BoardState,
    PackedRules,
    Position,
    Scratch,
)
from balancebook.engines.territory.turns import draw_line, is_over, lead_of

# With fewer rollouts of each line than this, the result is mostly noise.
_FEWEST_ROUNDS = 3
_ROUNDS_TO_TRY_EVERY_LINE = 12


@spliced
def search_line(
    rules: PackedRules,
    board: BoardState,
    position: Position,
    scratch: Scratch,
    copies: Vector[Position],
    table: Vector[int],
) -> int:
    if fits_a_table(rules, board, position, rules.budget):
        return best_play(rules, board, position, scratch, table)[1]
    options = _list_options(rules, board, position, scratch)
    rounds = rules.budget // (options * position.open)
    if options == 1 or rounds < _FEWEST_ROUNDS:
        return int(scratch.options[0])
    copies[0] = position
    _forget_the_hidden(board, copies[0])
    for option in range(options):
        scratch.merit[option] = 0
    for _ in range(rounds):
        # Every option gets the same random numbers. They are the bot's own, never the game's.
        effects_seed = random_bits(scratch.rng)
        bots_seed = random_bits(scratch.rng)
        next_seed = random_bits(scratch.rng)
        for option in range(options):
            copies[1] = copies[0]
            copies[1].rng[0] = effects_seed
            scratch.rng[0] = bots_seed
            scratch.merit[option] += _rollout(
                rules, board, copies[1], scratch, scratch.options[option]
            )
        scratch.rng[0] = next_seed
    best = 0
    for option in range(options):
        best = option if scratch.merit[option] > scratch.merit[best] else best
    return int(scratch.options[best])


@compiled
def _forget_the_hidden(board: BoardState, position: Position) -> None:
    for square in range(board.squares):
        if position.state[square] == HIDDEN:
            position.power[square] = NOTHING
            position.state[square] = SHOWN


@compiled
def _list_options(
    rules: PackedRules, board: BoardState, position: Position, scratch: Scratch
) -> int:
    """Fill `scratch.options`, and return how many there are.

    The first is what `chains` would draw. The rest are the captures or the safe lines, or every
    legal line if the budget allows.
    """
    scratch.options[0] = chains_line(rules, board, position, scratch)
    count = list_lines(board, position, scratch, CAPTURES if position.capturable else SAFE)
    is_rich = rules.budget >= _ROUNDS_TO_TRY_EVERY_LINE * position.open * position.open
    tries_all = (is_rich or not count) and not (rules.must_capture and position.capturable)
    options = 1
    for place in range(position.open if tries_all else count):
        scratch.options[options] = position.open_lines[place] if tries_all else scratch.lines[place]
        if scratch.options[options] != scratch.options[0]:
            options += 1
    return options


@spliced
def _rollout(
    rules: PackedRules, board: BoardState, position: Position, scratch: Scratch, first_line: int
) -> float:
    """Everyone plays on as `chains`. Winning counts most, and the margin a little."""
    seat = position.mover
    line = int(first_line)
    horizon = position.moves + 2 * position.open  # power-ups may put lines back for ever
    while True:
        draw_line(rules, board, position, line)
        if is_over(board, position) or position.moves >= horizon:
            break
        line = chains_line(rules, board, position, scratch)
    lead = lead_of(rules, position, seat)
    if position.open and position.moves >= board.move_cap:
        return 0.0
    stakes = 1 + abs(position.score[seat]) + abs(position.score[seat] - lead)
    return float(int(lead > 0) - int(lead < 0) + lead / stakes)
