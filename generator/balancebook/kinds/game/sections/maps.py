"""Each board as a map, shaded by how often its spaces are chosen."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from balancebook.core import words
from balancebook.core.report import Column, MapSpace, Section, ShadedMap, Table
from balancebook.engines.games.play.naming import spaced
from balancebook.engines.games.program.program import BoardShape
from balancebook.kinds.game.board_layout import MOST_TO_LAY_OUT, places_of
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import play_of

_MOST_MAPS = 3
_STANDS_OUT = 1.4  # times as often as the least chosen


def _use_in_words(uses: dict[str, float]) -> str:
    unused = [it for it in uses if not uses[it]]
    top, *rest = sorted((it for it in uses if uses[it]), key=lambda it: -uses[it])
    never = f"{words.series(unused, most=5)} {'are' if unused[1:] else 'is'} never chosen"
    if rest and uses[top] <= _STANDS_OUT * uses[rest[-1]]:
        alike = "are chosen about equally often"
        return f"{never}, and the other spaces {alike}" if unused else f"all its spaces {alike}"
    least = never if unused else f"{rest[-1]} least ({uses[rest[-1]]:.2g})"
    return f"{top} is chosen most (about {uses[top]:.2g} times in a game), and {least}"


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

    answer = f"{words.capital(play_of(bot))}, {_use_in_words(uses)}."
    spaces = tuple(
        MapSpace(name, x, y, uses[name] / most, tip(name))
        for name, (x, y) in zip(board.spaces, places_of(board).tolist(), strict=True)
    )
    caption = (
        ""
        if board.places
        else "The spaces are placed by their links. Give each an “x” and a “y” to place it yourself."
    )
    links = () if board.sides else board.links
    picture = ShadedMap(answer, caption, board.sides, spaces, links, "Chosen more often")
    rows = tuple((it, Fraction(f"{uses[it]:.2g}")) for it in ranked)
    table = Table((Column("Space"), Column("Times chosen in a game")), rows, is_folded=True)
    name = "the board" if len(results.program.boards) == 1 else f"“{spaced(board.name)}”"
    return Section(
        f"map {board.name}", f"Which parts of {name} get used?", answer, (picture, table)
    )


def sections(results: Results) -> Iterator[Section]:
    boards = [
        it
        for it in results.program.boards
        if len(it.spaces) > 1 and (it.places or len(it.spaces) <= MOST_TO_LAY_OUT)
    ]
    times = Counter[str | int]()
    for (_, option), habit in (
        results.league.simulated(results.strongest).habits.items() if boards else ()
    ):
        times[option] += habit.times * results.spec.players  # type: ignore[assignment]
    used = [it for it in boards if any(times[space] for space in it.spaces)]
    return (_section(results, it, times) for it in used[:_MOST_MAPS])
