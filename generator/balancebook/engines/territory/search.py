"""The `search` bot. It looks at no more than `rules.budget` positions for each line."""

from balancebook.engines.territory.bots import CAPTURES, SAFE, list_lines
from balancebook.engines.territory.chains import chains_line
from balancebook.engines.territory.compiling import compiled, pasted
from balancebook.engines.territory.endgame import best_play, fits_a_table
from balancebook.engines.territory.luck import bits
from balancebook.engines.territory.records import (
    HIDDEN,
    NOTHING,
    SHOWN,
    Array,
    Board,
    Game,
    Mind,
    Rulebook,
)
from balancebook.engines.territory.turns import draw_line, is_over, lead_of

# Fewer play-outs of each line than this tell too little to be worth the time.
_FEWEST_ROUNDS = 3
_ROUNDS_TO_TRY_EVERY_LINE = 12


@pasted
def search_line(
    rules: Rulebook, board: Board, game: Game, mind: Mind, thoughts: Array, table: Array
) -> Array:
    if game.open < 31 and 1 << game.open <= rules.budget and fits_a_table(rules, board, game):
        return best_play(rules, board, game, mind, table)[1]
    options = _list_options(rules, board, game, mind)
    rounds = rules.budget // (options * game.open)
    if options == 1 or rounds < _FEWEST_ROUNDS:
        return int(mind.options[0])
    thoughts[0] = game
    _forget_the_hidden(board, thoughts[0])
    for option in range(options):
        mind.merit[option] = 0
    for _ in range(rounds):
        # Every option meets the same luck, which is the bot's guess and never the game's own.
        effects_luck, bots_luck, next_luck = bits(mind.luck), bits(mind.luck), bits(mind.luck)
        for option in range(options):
            thoughts[1] = thoughts[0]
            thoughts[1].luck[0], mind.luck[0] = effects_luck, bots_luck
            mind.merit[option] += _play_out(rules, board, thoughts[1], mind, mind.options[option])
        mind.luck[0] = next_luck
    best = 0
    for option in range(options):
        best = option if mind.merit[option] > mind.merit[best] else best
    return int(mind.options[best])


@compiled
def _forget_the_hidden(board: Board, game: Game) -> None:
    for square in range(board.squares):
        if game.state[square] == HIDDEN:
            game.power[square], game.state[square] = NOTHING, SHOWN


@compiled
def _list_options(rules: Rulebook, board: Board, game: Game, mind: Mind) -> int:
    """What `chains` would draw, then the captures or the safe lines, or else every legal line."""
    mind.options[0] = chains_line(rules, board, game, mind)
    count = list_lines(board, game, mind, CAPTURES if game.ripe else SAFE)
    is_rich = rules.budget >= _ROUNDS_TO_TRY_EVERY_LINE * game.open * game.open
    tries_all = (is_rich or not count) and not (rules.must_capture and game.ripe)
    options = 1
    for place in range(game.open if tries_all else count):
        mind.options[options] = game.open_lines[place] if tries_all else mind.lines[place]
        options += mind.options[options] != mind.options[0]
    return options


@pasted
def _play_out(rules: Rulebook, board: Board, game: Game, mind: Mind, first_line: int) -> float:
    """Everyone plays on as `chains`. Winning counts most, and the margin a little."""
    seat, line = game.mover, int(first_line)
    horizon = game.moves + 2 * game.open  # power-ups may put lines back for ever
    while True:
        draw_line(rules, board, game, line)
        if is_over(board, game) or game.moves >= horizon:
            break
        line = chains_line(rules, board, game, mind)
    lead = lead_of(rules, game, seat)
    if game.open and game.moves >= board.move_cap:
        return 0.0
    stakes = 1 + abs(game.score[seat]) + abs(game.score[seat] - lead)
    return float(int(lead > 0) - int(lead < 0) + lead / stakes)
