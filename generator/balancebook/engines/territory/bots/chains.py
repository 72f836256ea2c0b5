"""The `chains` bot, which counts chains and double-deals to keep control."""

from balancebook.engines.jit.compiler import compiled
from balancebook.engines.jit.rng import random_below
from balancebook.engines.territory.board_updates import across
from balancebook.engines.territory.bots.simple import SAFE, greedy_line, list_lines
from balancebook.engines.territory.records import (
    NOBODY,
    NOTHING,
    BoardState,
    PackedRules,
    Position,
    Scratch,
)


@compiled
def chains_line(rules: PackedRules, board: BoardState, position: Position, scratch: Scratch) -> int:
    if position.capturable:
        # Double-dealing works only against one opponent, and only if it ends the turn.
        if rules.must_capture or rules.seats > 2 or position.extra[position.mover]:
            return int(greedy_line(board, position, scratch))
        return _capture_or_decline(board, position, scratch)
    count = list_lines(board, position, scratch, SAFE)
    if count:
        return int(scratch.lines[random_below(scratch.rng, count)])
    return _cheapest_sacrifice(board, position, scratch)


@compiled
def _open_side(board: BoardState, position: Position, square: int, excluded: int) -> int:
    for side in range(4):
        line = int(board.edges[square, side])
        if position.drawn_by[line] == NOBODY and line != excluded:
            return line
    return NOTHING


@compiled
def _double_deal(board: BoardState, position: Position, square: int) -> tuple[int, int, int]:
    """If a double-deal is possible here: the squares given up, their worth, and the line to draw."""
    line = _open_side(board, position, square, NOTHING)
    second = int(across(board, square, line))
    if position.sides[second] != 2:
        return 0, 0, NOTHING
    far_line = _open_side(board, position, second, line)
    third = int(across(board, second, far_line))
    worth = board.worth[square] + board.worth[second]
    if position.sides[third] < 2:
        return 2, worth, far_line
    if position.sides[third] == 2:
        fourth = int(across(board, third, _open_side(board, position, third, far_line)))
        if position.sides[fourth] == 3:
            return 4, worth + board.worth[third] + board.worth[fourth], far_line
    return 0, 0, NOTHING


@compiled
def _capture_or_decline(board: BoardState, position: Position, scratch: Scratch) -> int:
    """Take every other square first, and then decide whether to double-deal."""
    last = 0
    size = 0
    worth = 0
    line = NOTHING
    for square in range(board.squares):
        if position.sides[square] == 3:
            deal = _double_deal(board, position, square)
            if deal[0] == 0:
                return _open_side(board, position, square, NOTHING)
            if deal[0] > size:
                last = square
                size, worth, line = deal
    if 2 * position.capturable == size and not list_lines(board, position, scratch, SAFE):
        if _worth_of_control(board, position, scratch, line) > worth:
            return line
    return _open_side(board, position, last, NOTHING)


@compiled
def _trace(board: BoardState, position: Position, scratch: Scratch, start: int, chain: int) -> None:
    scratch.trail[0] = start
    scratch.seen[start] = True
    done = 0
    length = 1
    worth = 0
    is_loop = True
    while done < length:
        square = int(scratch.trail[done])
        done += 1
        worth += board.worth[square]
        for side in range(4):
            line = board.edges[square, side]
            if position.drawn_by[line] == NOBODY:
                other = across(board, square, line)
                is_loop &= position.sides[other] == 2
                if position.sides[other] == 2 and not scratch.seen[other]:
                    scratch.trail[length] = other
                    scratch.seen[other] = True
                    length += 1
    # Keep the chains in order, cheapest first.
    while chain and (scratch.chain_worth[chain - 1], int(scratch.chain_length[chain - 1])) > (
        worth,
        length,
    ):
        chain -= 1
        _store_chain(
            scratch,
            chain + 1,
            scratch.chain_start[chain],
            scratch.chain_length[chain],
            scratch.chain_worth[chain],
            scratch.chain_is_loop[chain],
        )
    _store_chain(scratch, chain, start, length, worth, is_loop)


@compiled
def _store_chain(
    scratch: Scratch, chain: int, start: int, length: int, worth: int, is_loop: bool
) -> None:
    scratch.chain_start[chain] = start
    scratch.chain_length[chain] = length
    scratch.chain_worth[chain] = worth
    scratch.chain_is_loop[chain] = is_loop


@compiled
def _count_chains(
    board: BoardState, position: Position, scratch: Scratch, skipped_line: int
) -> int:
    """List the chains in `scratch`, leaving out the squares beside one line. Return their number."""
    for square in range(board.squares):
        scratch.seen[square] = False
    if skipped_line != NOTHING:
        scratch.seen[board.first[skipped_line]] = scratch.seen[board.second[skipped_line]] = True
    chains = 0
    for square in range(board.squares):
        if position.sides[square] == 2 and not scratch.seen[square]:
            _trace(board, position, scratch, square, chains)
            chains += 1
    return chains


@compiled
def _worth_of_control(
    board: BoardState, position: Position, scratch: Scratch, declined_line: int
) -> float:
    """The lead of whoever does not open the next chain, if the cheapest is always opened."""
    junctions = 0
    for square in range(board.squares):
        if position.sides[square] < 2 and board.terrain[square] != NOTHING:
            junctions += board.worth[square]
    lead = 0.0
    for chain in range(_count_chains(board, position, scratch, declined_line) - 1, -1, -1):
        length = scratch.chain_length[chain]
        worth = scratch.chain_worth[chain]
        given_up = (4 if scratch.chain_is_loop[chain] else 2) * worth / length
        lead = worth + junctions + (max(-lead, lead - 2 * given_up) if length > 2 else -lead)
        junctions = 0  # they tend to fall with the last chain
    return lead


@compiled
def _cheapest_sacrifice(board: BoardState, position: Position, scratch: Scratch) -> int:
    _count_chains(board, position, scratch, NOTHING)
    square = int(scratch.chain_start[0])
    line = _open_side(board, position, square, NOTHING)
    # A chain of two is opened in the middle, so that it cannot be declined.
    if scratch.chain_length[0] == 2 and position.sides[across(board, square, line)] != 2:
        return _open_side(board, position, square, line)
    return line
