"""Best play at the commonest choice as a picture, where two or three numbers settle it."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from balancebook.core import words
from balancebook.core.histogram import round_width
from balancebook.core.report import Column, HeatMap, Rows, Section, Table, Tile
from balancebook.engines.arrays import Array
from balancebook.engines.games.play.naming import option_in_words, player, spaced
from balancebook.engines.games.program import endings
from balancebook.engines.games.solving.best import Best
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import choice_name

_MOST_LINES = 11
_MOST_COLOURS = 6
_TITLE = "What is the best way to play?"


@dataclass(frozen=True)
class _Choice:
    """One seat's choice at one place in the rules. Each array has an entry for each position."""

    name: str
    seat: int
    numbers: dict[str, Array]  # those that vary, with scratch names last
    options: list[str]
    taken: Array  # which of those options
    has_ties: bool


def _commonest(best: Best) -> _Choice | None:
    graph = best.graph
    program = best.graph.image.program
    (nodes,) = np.nonzero((graph.actor > CHANCE) & (graph.degree > 1))
    if not len(nodes) or best.is_tree or graph.is_blind.any():
        return None
    places, codes = endings.distinct(
        graph.site[nodes].astype(np.int64), graph.actor[nodes].astype(np.int64)
    )
    times = np.bincount(codes, best.flow.visits[nodes])
    pc = places[int(np.argmax(times))][0]
    code, seat = next((n, it[1]) for n, it in enumerate(places) if it[0] == pc and times[n])
    site = program.sites[pc]
    nodes = nodes[codes == code]
    if site.group or site.pieces:
        return None
    variables = [
        it
        for it in (*program.numbers, *site.scratch)
        if it.length is None and it.labels is None and not it.holds_seats
    ]
    variables.sort(key=lambda it: (it in site.scratch, it.seat != seat))
    cells = graph.cells(nodes, np.array([it.address for it in variables]))
    numbers = {
        words.cell_name(player(it.seat) if it.seat else "", spaced(it.name)): column
        for it, column in zip(variables, cells.T, strict=True)
        if column.min() < column.max()
    }
    edges = graph.edges_of(nodes)
    edges = edges[best.policy[edges] > 0]
    # Of equal options, the map shows the first.
    firsts = edges[np.unique(graph.source_of(edges), return_index=True)[1]]
    values, taken = endings.distinct(graph.value[firsts])
    # If two positions share their numbers and not their best option, something else matters too.
    if (
        not 2 <= len(numbers) <= 3
        or endings.distinct(*numbers.values(), taken)[1].max()
        > endings.distinct(*numbers.values())[1].max()
    ):
        return None
    options = [option_in_words(program, site, it) for (it,) in values]
    return _Choice(site.name, seat, numbers, options, taken, len(edges) > len(firsts))


def _lines(numbers: Array) -> list[int]:
    """Few enough values to read, and round ones where there are such."""
    found = np.unique(numbers).tolist()
    if len(found) <= _MOST_LINES:
        return list(found)
    width = round_width(Fraction(found[-1] - found[0], _MOST_LINES - 1))
    lines = [it for it in found if it % width == 0]
    return lines if len(lines) > _MOST_LINES // 3 else list(found[:: -(-len(found) // _MOST_LINES)])


def _squares(
    down: Array, across: Array
) -> tuple[list[int], list[int], dict[tuple[int, int], Array]]:
    """The values along each side, and the positions in each square."""
    rows = _lines(down)
    columns = _lines(across)
    squares = {}
    for row, one in enumerate(rows):
        (in_row,) = np.nonzero(down == one)
        for column, other in enumerate(columns):
            if len(places := in_row[across[in_row] == other]):
                squares[row, column] = places
    return rows, columns, squares


def _section(
    choice: _Choice,
    sides: list[str],
    lines: tuple[list[int], list[int]],
    tiles: list[Tile],
    answer: str,
    caption: str,
    **look: tuple[str, ...],
) -> Section:
    rows, columns = (tuple(map(words.label, it)) for it in lines)
    down, across = map(words.capital, sides)
    if choice.has_ties:
        caption += " Where options are equally good, one of them is shown."
    picture = HeatMap(answer, caption, down, across, rows, columns, tuple(tiles), **look)  # type: ignore[arg-type]
    cells: Rows = tuple((rows[it.row], columns[it.column], it.text) for it in tiles)
    table = Table(
        (Column(down), Column(across), Column(words.name_in_words(choice.name))),
        cells,
        caption,
        is_folded=True,
    )
    return Section("best-play", _TITLE, answer, (picture, table))


def _by_option(choice: _Choice, asked: str) -> Section | None:
    sides = list(choice.numbers)
    rows, columns, squares = _squares(*choice.numbers.values())
    taken = {place: choice.options[choice.taken[it[0]]] for place, it in squares.items()}
    if len(set(taken.values())) < 2:
        return None
    names = sorted(set(taken.values()), key=lambda it: (it == "Pass", choice.options.index(it)))
    has_colours = len(names) <= _MOST_COLOURS

    def where(row: int, column: int) -> str:
        return f"{sides[0]} {words.label(rows[row])} and {sides[1]} {words.label(columns[column])}"

    tiles = [
        Tile(
            *place,
            name,
            names.index(name) if has_colours else float(name != "Pass"),
            tip=f"With {where(*place)}: {name}",
        )
        for place, name in taken.items()
    ]
    example = next(it for it in tiles if it.text == names[0])
    answer = (
        f"{player(choice.seat)}'s best answer to “{asked}” depends on two numbers. For example, "
        f"with {where(example.row, example.column)} it is {example.text}."
    )
    caption = (
        f"{player(choice.seat)}'s best answer to “{asked}”. An empty square cannot come up, or "
        "leaves no choice."
    )
    look = (
        {"categories": tuple(names)}
        if has_colours
        else {"ends": ("", "Do not pass" if "Pass" in names else "Best option")}
    )
    return _section(choice, sides, (rows, columns), tiles, answer, caption, **look)


def _by_threshold(choice: _Choice) -> Section | None:
    """Two options, of which one takes over as the last number rises."""
    *sides, rising = choice.numbers
    levels = choice.numbers[rising]
    rows, columns, squares = _squares(*(choice.numbers[it] for it in sides))
    at_first = [choice.taken[it[levels[it].argmin()]] for it in squares.values()]
    later = int(2 * sum(at_first) < len(at_first))
    first = choice.options[1 - later]
    then = choice.options[later]
    found = {place: levels[it][choice.taken[it] == later] for place, it in squares.items()}
    lowest = {place: int(it.min()) for place, it in found.items() if len(it)}
    if not lowest:
        return None
    floor = min(lowest.values())
    tiles = []
    for row, column in squares:
        where = f"With {sides[0]} {words.label(rows[row])} and {sides[1]} {words.label(columns[column])}"
        if (row, column) in lowest:
            level = words.label(lowest[row, column])
            tiles.append(
                Tile(
                    row,
                    column,
                    level,
                    1 + lowest[row, column] - floor,
                    tip=f"{where}: {then} at {rising} {level}",
                )
            )
        else:
            tiles.append(Tile(row, column, "–", 0, tip=f"{where}: always {first}"))
    example = next(it for it in tiles if it.heat)
    answer = (
        f"{player(choice.seat)} should choose {first} while {rising} is low, and then {then}. "
        f"{example.tip.replace(': ', ', choose ')}."
    )
    caption = f"The lowest {rising} at which {player(choice.seat)} should choose {then}. A dash means always {first}."
    return _section(
        choice, sides, (rows, columns), tiles, answer, caption, ends=("", f"{then} later")
    )


def section(results: Results, best: Best) -> Section | None:
    choice = _commonest(best)
    if choice and len(choice.options) == 1 and len(results.program.sites) == 1:
        answer = f"{player(choice.seat)} should always choose {choice.options[0]}, whatever the position."
        if choice.has_ties:
            answer += " Sometimes another option is just as good."
        return Section("best-play", _TITLE, answer)
    if choice and len(choice.numbers) == 2:
        return _by_option(choice, choice_name(results, choice.name))
    return _by_threshold(choice) if choice and len(choice.options) == 2 else None
