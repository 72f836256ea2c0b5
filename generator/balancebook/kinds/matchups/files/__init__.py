"""Read a matchup chart: a `grid`, or a `listing` with a row for each pairing.

Both find which cell holds which pairing. `cells` then reads the results, and works out their scale.
"""

from collections.abc import Mapping, Sequence

from balancebook.core import words
from balancebook.core.errors import DesignError, Problem, refuse
from balancebook.kinds.fields import Scope
from balancebook.kinds.matchups.files import grid, listing
from balancebook.kinds.matchups.files.cells import read_results
from balancebook.kinds.matchups.pairings import (
    EVEN,
    MatchupResult,
    OptionPair,
    Pairings,
    reconciled,
)
from balancebook.sheets.keys import SheetKeys
from balancebook.sheets.reader import read_sheet
from balancebook.sheets.reading import Reading, cells_of


def read_pairings(
    file: str,
    data: bytes,
    keys: SheetKeys,
    columns: Mapping[str, str],
    out_of: int,
    winner: str | None,
    scope: Scope,
) -> Pairings:
    sheet = read_sheet(file, data, keys, columns, listing.is_header)
    if columns or listing.is_header(sheet.header):
        if winner == "column":
            hint = "remove it, and name the column of the side whose results these are as `mine`"
            raise refuse(
                "this goes with a grid, but the file has a row for each pairing", hint, ("winner",)
            )
        found = listing.read_listing(sheet, keys.where, scope)
    else:
        listing.refuse_if_listing(sheet)
        found = grid.read_grid(sheet, keys.where, winner, scope)
    options = found.options
    given = read_results(found, out_of)
    if len(options) < 2 or all(i == j for i, j in given):
        hint = "give a grid of results, or a row for each pairing with `columns`"
        raise DesignError(
            [Problem("there are no results of one option against another", hint, file=file)]
        )
    cells: dict[str, dict[str, str]] = {name: {} for name in options}
    for (i, j), result in given.items():
        cells[options[i]][f"result against {options[j]}"] = words.percent(result.share)
    remarks = [words.counted(len(options), "option"), _example(options, given), *found.remarks]
    return reconciled(
        options, given, Reading.of(sheet, remarks, found.guesses, cells_of(cells.items()))
    )


def _example(options: Sequence[str], given: Mapping[OptionPair, MatchupResult]) -> str:
    """One pairing, so that a chart that was read the wrong way round is noticed."""
    pairs = [(i, j) for i, j in given if i != j]
    i, j = min(pairs, key=lambda pair: (given[pair].share == EVEN, pair))
    return f"{options[i]} beats {options[j]} {words.percent(given[i, j].share).replace('.0%', '%')} of the time"
