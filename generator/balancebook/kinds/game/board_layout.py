"""Where to draw each space of a board."""

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.program.program import BoardShape

MOST_TO_LAY_OUT = 400
_LAYOUT_STEPS = 100


def _laid_out(board: BoardShape) -> Array:
    """So that distances on the page follow those along the links, by stress majorization from classical scaling."""
    from scipy.sparse.csgraph import shortest_path

    count = len(board.spaces)
    linked = np.zeros((count, count))
    for ends in board.links:
        linked[ends] = 1
    steps = shortest_path(linked, directed=False, unweighted=True)
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() + 1
    centring = np.eye(count) - 1 / count
    sizes, axes = np.linalg.eigh(-centring @ steps**2 @ centring / 2)
    # Spaces with the same neighbours would otherwise never part.
    places = np.random.default_rng(0).normal(0, 0.05, (count, 2))
    places += axes[:, :-3:-1] * np.sqrt(np.maximum(sizes[:-3:-1], 0))
    weights = np.divide(1, steps**2, out=np.zeros_like(steps), where=steps > 0)
    for _ in range(_LAYOUT_STEPS):
        gaps = places[:, None] - places
        lengths = np.maximum(np.linalg.norm(gaps, axis=2), 1e-9)
        wanted = places + gaps * (steps / lengths)[..., None]
        places = (places + (weights[..., None] * wanted).sum(1) / weights.sum(1)[:, None]) / 2
    return places


def places_of(board: BoardShape) -> Array:
    """Scaled so that a space is usually about 1 from the nearest."""
    places = np.array(board.places, float) if board.places else _laid_out(board)
    if board.sides:
        return places
    lengths = np.linalg.norm(places[:, None] - places, axis=2)
    lengths[lengths == 0] = np.inf
    nearest = np.median(lengths.min(1))
    return places / nearest if np.isfinite(nearest) else places
