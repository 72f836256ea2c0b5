"""Each board as a map, shaded by how often its spaces are chosen."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from balancebook.core import words
from balancebook.core.report import MapSpace, Section, ShadedMap
from balancebook.engines.arrays import Array
from balancebook.engines.games.play.naming import spaced
from balancebook.engines.games.program.program import BoardShape
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import play_of

_MOST_MAPS = 3
_MOST_TO_LAY_OUT = 400
_LAYOUT_STEPS = 100
_STANDS_OUT = 1.2  # times the average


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


def _places(board: BoardShape) -> Array:
    """Scaled so that a space is usually about 1 from the nearest."""
    places = np.array(board.places, float) if board.places else _laid_out(board)
    if board.sides:
        return places
    lengths = np.linalg.norm(places[:, None] - places, axis=2)
    lengths[lengths == 0] = np.inf
    nearest = np.median(lengths.min(1))
    return places / nearest if np.isfinite(nearest) else places


def _section(results: Results, board: BoardShape, times: Counter[str | int]) -> Section:
    bot = results.strongest
    uses = {it: float(times[it]) for it in board.spaces}
    ranked = sorted(uses, key=lambda it: -uses[it])
    most = uses[ranked[0]]
    edges = {results.program.labels[it.label]: it.edge for it in results.pieces}

    def tip(space: str) -> str:
        said = f"{space}: chosen {uses[space]:.2g} times a game"
        if (edge := edges.get(space)) and edge.number is not None:
            said += f". Edge: {words.say(edge, results.worth_unit)}"
        return said

    answer = f"{words.capital(play_of(bot))}, all its spaces are chosen about as often."
    if most > _STANDS_OUT * sum(uses.values()) / len(uses):
        answer = (
            f"{words.capital(play_of(bot))}, {ranked[0]} is chosen most (about {most:.2g} times "
            f"in a game), and {ranked[-1]} least ({uses[ranked[-1]]:.2g})."
        )
    if unused := [it for it in board.spaces if not uses[it]]:
        answer = answer.partition(", and ")[0].rstrip(".")
        answer += f". {words.series(unused, most=5)} {'are' if unused[1:] else 'is'} never chosen."
    spaces = tuple(
        MapSpace(name, x, y, uses[name] / most, tip(name))
        for name, (x, y) in zip(board.spaces, _places(board).tolist(), strict=True)
    )
    caption = (
        ""
        if board.places
        else "The spaces are placed by their links. Give each an “x” and a “y” to place it yourself."
    )
    links = () if board.sides else board.links
    picture = ShadedMap(answer, caption, board.sides, spaces, links, "Chosen more often")
    name = "the board" if len(results.program.boards) == 1 else f"“{spaced(board.name)}”"
    return Section(f"map {board.name}", f"Which parts of {name} get used?", answer, (picture,))


def sections(results: Results) -> Iterator[Section]:
    boards = [
        it
        for it in results.program.boards
        if len(it.spaces) > 1 and (it.places or len(it.spaces) <= _MOST_TO_LAY_OUT)
    ]
    times = Counter[str | int]()
    for (_, option), habit in (
        results.league.simulated(results.strongest).habits.items() if boards else ()
    ):
        times[option] += habit.times * results.spec.players  # type: ignore[assignment]
    used = [it for it in boards if any(times[space] for space in it.spaces)]
    return (_section(results, it, times) for it in used[:_MOST_MAPS])
