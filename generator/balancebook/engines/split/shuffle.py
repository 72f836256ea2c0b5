"""Shuffle many decks at once. Each column of an array is one trial."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Up to this many dealt, ranking (dealt² operations on bytes) is faster than swapping.
_FEW_ENOUGH_TO_RANK = 64
# Well under 2^32, so that a draw is seldom rejected and made again.
_LARGEST_DRAW = 2**27


def shuffled(
    rng: np.random.Generator, items: NDArray[Any], dealt: int, trials: int
) -> NDArray[Any]:
    """The first few items of a fresh shuffle, a row for each."""
    picks = _picks(rng, len(items), dealt, trials)
    if dealt <= _FEW_ENOUGH_TO_RANK:
        return _by_rank(picks, items, dealt, trials)
    return _by_swapping(picks, items, dealt, trials)


def _picks(rng: np.random.Generator, items: int, dealt: int, trials: int) -> Iterator[NDArray[Any]]:
    """For each piece dealt, its index among those left. One random number gives several indices."""
    sizes = list(range(items, items - dealt, -1))
    while sizes:
        together = 1
        while together < len(sizes) and math.prod(sizes[: together + 1]) <= _LARGEST_DRAW:
            together += 1
        drawn = rng.integers(0, math.prod(sizes[:together]), trials, np.uint32)
        for size in sizes[:together]:
            rest = drawn // np.uint32(size)
            yield drawn - rest * np.uint32(size)
            drawn = rest
        del sizes[:together]


def _by_rank(
    picks: Iterator[NDArray[Any]], items: NDArray[Any], dealt: int, trials: int
) -> NDArray[Any]:
    """Turn "the k-th of those left" into a place in the deck, by stepping over earlier picks."""
    places = np.empty((dealt, trials), np.min_scalar_type(len(items)))
    for row, pick in enumerate(picks):
        places[row] = pick
    for row in range(dealt - 2, -1, -1):
        later = places[row + 1 :]
        later += (later >= places[row]).view(np.uint8)
    return look_up(items, places)


def _by_swapping(
    picks: Iterator[NDArray[Any]], items: NDArray[Any], dealt: int, trials: int
) -> NDArray[Any]:
    """A partial Fisher-Yates shuffle."""
    deck = np.repeat(items[:, None], trials, axis=1)
    cells = deck.reshape(-1)
    columns = np.arange(trials)
    for row, pick in enumerate(picks):
        places = (pick.astype(np.intp) + row) * trials + columns
        drawn = cells.take(places)
        cells[places] = deck[row]
        deck[row] = drawn
    return deck[:dealt]


def look_up(table: NDArray[Any], places: NDArray[Any]) -> NDArray[Any]:
    """`table[places]`, a row at a time: NumPy widens the places first, and a row stays in cache."""
    found = np.empty(places.shape, table.dtype)
    for row in range(len(places)):
        table.take(places[row], out=found[row], mode="wrap")
    return found
