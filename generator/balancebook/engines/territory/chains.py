"""The `chains` bot. A chain is a run of squares with two sides each: open one, and all fall."""

from balancebook.engines.territory.bots import SAFE, greedy_line, list_lines
from balancebook.engines.territory.compiling import compiled
from balancebook.engines.territory.luck import below
from balancebook.engines.territory.marks import across
from balancebook.engines.territory.records import (
    NOBODY,
    NOTHING,
    Array,
    Board,
    Game,
    Mind,
    Rulebook,
)


@compiled
def chains_line(rules: Rulebook, board: Board, game: Game, mind: Mind) -> Array:
    if game.ripe:
        # Declining only hands the move to a lone opponent, and only if it ends the turn.
        if rules.must_capture or rules.seats > 2 or game.extra[game.mover]:
            return int(greedy_line(board, game, mind))
        return _capture_or_decline(board, game, mind)
    count = list_lines(board, game, mind, SAFE)
    if count:
        return int(mind.lines[below(mind.luck, count)])
    return _cheapest_sacrifice(board, game, mind)


@compiled
def _open_side(board: Board, game: Game, square: int, but: int) -> Array:
    for side in range(4):
        line = int(board.edges[square, side])
        if game.drawn_by[line] == NOBODY and line != but:
            return line
    return NOTHING


@compiled
def _gift(board: Board, game: Game, square: int) -> tuple[int, int, Array]:
    """The squares, worth and line of the last two of a chain, or the last four of a loop."""
    line = _open_side(board, game, square, NOTHING)
    second = int(across(board, square, line))
    if game.sides[second] != 2:
        return 0, 0, NOTHING
    far_line = _open_side(board, game, second, line)
    third = int(across(board, second, far_line))
    worth = board.worth[square] + board.worth[second]
    if game.sides[third] < 2:
        return 2, worth, far_line
    if game.sides[third] == 2:
        fourth = int(across(board, third, _open_side(board, game, third, far_line)))
        if game.sides[fourth] == 3:
            return 4, worth + board.worth[third] + board.worth[fourth], far_line
    return 0, 0, NOTHING


@compiled
def _capture_or_decline(board: Board, game: Game, mind: Mind) -> Array:
    """Take everything else first, and then decide about the last gift."""
    last, size, worth, line = 0, 0, 0, NOTHING
    for square in range(board.squares):
        if game.sides[square] == 3:
            gift = _gift(board, game, square)
            if gift[0] == 0:
                return _open_side(board, game, square, NOTHING)
            if gift[0] > size:
                last, (size, worth, line) = square, gift
    if 2 * game.ripe == size and not list_lines(board, game, mind, SAFE):
        if _worth_of_control(board, game, mind, line) > worth:
            return line
    return _open_side(board, game, last, NOTHING)


@compiled
def _trace(board: Board, game: Game, mind: Mind, start: int, chain: int) -> None:
    mind.trail[0], mind.seen[start] = start, True
    done, length, worth, is_loop = 0, 1, 0, True
    while done < length:
        square = int(mind.trail[done])
        done += 1
        worth += board.worth[square]
        for side in range(4):
            line = board.edges[square, side]
            if game.drawn_by[line] == NOBODY:
                other = across(board, square, line)
                is_loop &= game.sides[other] == 2
                if game.sides[other] == 2 and not mind.seen[other]:
                    mind.trail[length], mind.seen[other] = other, True
                    length += 1
    # Keep the chains in order, cheapest first.
    while chain and (mind.chain_worth[chain - 1], int(mind.chain_length[chain - 1])) > (
        worth,
        length,
    ):
        chain -= 1
        _note(
            mind,
            chain + 1,
            mind.chain_start[chain],
            mind.chain_length[chain],
            mind.chain_worth[chain],
            mind.chain_is_loop[chain],
        )
    _note(mind, chain, start, length, worth, is_loop)


@compiled
def _note(mind: Mind, chain: int, start: int, length: int, worth: int, is_loop: bool) -> None:
    mind.chain_start[chain], mind.chain_length[chain] = start, length
    mind.chain_worth[chain], mind.chain_is_loop[chain] = worth, is_loop


@compiled
def _count_chains(board: Board, game: Game, mind: Mind, skipped_line: int) -> int:
    """Leaving out the squares beside one line."""
    for square in range(board.squares):
        mind.seen[square] = False
    if skipped_line != NOTHING:
        mind.seen[board.first[skipped_line]] = mind.seen[board.second[skipped_line]] = True
    chains = 0
    for square in range(board.squares):
        if game.sides[square] == 2 and not mind.seen[square]:
            _trace(board, game, mind, square, chains)
            chains += 1
    return chains


@compiled
def _worth_of_control(board: Board, game: Game, mind: Mind, gift_line: int) -> float:
    """The lead of whoever does not open the next chain, if the cheapest is always opened."""
    junctions = 0
    for square in range(board.squares):
        if game.sides[square] < 2 and board.terrain[square] != NOTHING:
            junctions += board.worth[square]
    lead = 0.0
    for chain in range(_count_chains(board, game, mind, gift_line) - 1, -1, -1):
        length, worth = mind.chain_length[chain], mind.chain_worth[chain]
        given_up = (4 if mind.chain_is_loop[chain] else 2) * worth / length
        lead = worth + junctions + (max(-lead, lead - 2 * given_up) if length > 2 else -lead)
        junctions = 0  # they tend to fall with the last chain
    return lead


@compiled
def _cheapest_sacrifice(board: Board, game: Game, mind: Mind) -> Array:
    _count_chains(board, game, mind, NOTHING)
    square = int(mind.chain_start[0])
    line = _open_side(board, game, square, NOTHING)
    # A chain of two is opened in the middle, so that it cannot be declined.
    if mind.chain_length[0] == 2 and game.sides[across(board, square, line)] != 2:
        return _open_side(board, game, square, line)
    return line
