"""A chart with a row for each pairing."""

import re
from collections import Counter
from dataclasses import replace
from fractions import Fraction

from balancebook.core import limits, words
from balancebook.core.errors import DesignError, Problems, closest, excerpt, refuse, toml_string
from balancebook.kinds.fields import Scope
from balancebook.kinds.matchups.files.cells import (
    LocatedResults,
    ResultLocation,
    is_blank,
    is_result,
)
from balancebook.language.objects import fold
from balancebook.sheets.grid import Row
from balancebook.sheets.reader import overflows
from balancebook.sheets.rows.formula import rows_where
from balancebook.sheets.rows.totals import label_kind
from balancebook.sheets.sheet import Sheet

FIELDS = ("mine", "theirs", "result", "games")
_NEEDED = FIELDS[:3]
_COUNTS = {
    "wins": "wins|won|victories|w",
    "draws": "draws|drawn|ties|d",
    "losses": "losses|lost|defeats|l",
}
_RATE = re.compile(r"(?i)rate|%|share|percent|pct|ratio|prob")


def is_header(row: Row) -> bool:
    return set(_NEEDED) <= set(map(fold, row.cells))


def refuse_if_listing(sheet: Sheet) -> None:
    """Two columns of the same names are never a grid."""
    emptied = sheet.emptied()
    texts = [
        {it for it in emptied.column(n) if it and not is_result(it) and not is_blank(it)}
        for n in sheet.headed
    ]
    named = [n for n, it in enumerate(texts) if len(it) > 1 or (it and len(sheet.rows) < 4)]
    pairs = ((a, b) for a in named for b in named if a < b and not texts[a].isdisjoint(texts[b]))
    # One word in several columns, such as `never`, stands for no result.
    pairs = ((a, b) for a, b in pairs if len(texts[a] | texts[b]) > 1)
    if len(set(sheet.header.cells).intersection(set[str]().union(*texts))) > 1:
        return
    pair = next(
        (it for it in pairs if 2 * len(texts[it[0]] & texts[it[1]]) >= len(texts[it[1]])), None
    )
    results = [
        column
        for n, column in enumerate(sheet.headed)
        if n not in (pair or ())
        and (
            any(map(is_result, sheet.column(column)))
            or "winner" in fold(sheet.header.cells[column])
        )
    ]
    if not pair or not results or sheet.headed[pair[0]] > results[-1]:
        return
    headings = [sheet.header.cells[it] for it in results]
    games = [it for it in headings if fold(it) in ("games", "matches", "played", "n")]
    likely = [
        it for it in headings if any(word in it.casefold() for word in ("win", "result", "%"))
    ]
    guessed = [
        *(sheet.header.cells[sheet.headed[it]] for it in pair),
        [*likely, *headings[::-1]][0],
        *games[:1],
    ]
    line = ", ".join(
        f"{name} = {toml_string(it)}" for name, it in zip(FIELDS, guessed, strict=False)
    )
    hint = f"say which column is which, as in `columns = {{ {line} }}`"
    if any(map(is_result, sheet.header.cells)):
        hint = 'name its columns, as in `header = ["mine", "theirs", "result"]`'
    raise DesignError([sheet.problem(sheet.header, "this has a row for each pairing", hint)])


def read_listing(sheet: Sheet, where: str, scope: Scope) -> LocatedResults:
    for name in _NEEDED:
        if name not in sheet.fields:
            raise refuse(
                f"no column is given for `{name}`", f'add `{name} = "HEADING"`', ("columns",)
            )
    problems = Problems()
    long = list(overflows(sheet))
    problems.extend(it.problem for it in long if it.is_error)
    sheet = sheet.emptied([sheet.fields["mine"], sheet.fields["theirs"]])
    found = LocatedResults(sheet)
    result = sheet.fields["result"]
    tally = _tally(found)
    used = {
        column for it, column in sheet.fields.items() if it in _NEEDED or it in where.casefold()
    }
    for it in long:
        found.guesses.append(it.problem if used.isdisjoint(it.unsure) else it.problem.doubtful())
    kept = rows_where(sheet, where, None, scope, found.remarks, found.guesses)
    numbers = {row.number for row in kept}
    pairings = [it for it in _pairings(found, problems) if it[0].number in numbers]
    names: dict[str, str] = {}
    for _, *both in pairings:
        names |= {fold(name): name for name in both if fold(name) not in names}
    limits.check(len(names), limits.OPTIONS, "options")
    places = {name: n for n, name in enumerate(names)}
    found.options = tuple(names.values())
    for row, mine, theirs in pairings:
        with problems.at():
            spot = ResultLocation((places[fold(mine)], places[fold(theirs)]), row, result)
            if (cell := fold(row.cell(result))) in (fold(mine), fold(theirs)):
                found.spots.append(replace(spot, wins=Fraction(cell == fold(mine))))
            elif not tally:
                found.spots.append(spot)
            elif (not is_blank(cell) or sheet.blanks.filler) and (
                counted := _counted(sheet, spot, tally)
            ).games:
                found.spots.append(counted)
    problems.stop_if_any()
    _doubt_spellings(found, pairings)
    return found


def _pairings(found: LocatedResults, problems: Problems) -> list[tuple[Row, str, str]]:
    sheet = found.sheet
    pairings = []
    above = ""
    first, second, result = (sheet.fields[it] for it in _NEEDED)
    options = set(sheet.column(first)) & set(sheet.column(second))
    for row in sheet.rows:
        mine = row.cell(first)
        theirs = row.cell(second)
        totals = [it for it in (mine, theirs) if _is_total(it, options)]
        above = mine or above
        if totals or not (theirs or (mine and row.cell(result))):
            continue
        if above and theirs:
            pairings.append((row, str(above), str(theirs)))
        else:
            problem = sheet.problem(
                row, "this result has no name beside it", "give both", second if above else first
            )
            problems.extend([problem])
    if left_out := len(sheet.rows) - len(pairings):
        found.remarks.append(f"{words.counted(left_out, 'row')} left out as totals or notes")
    if any(not row.cell(first) for row, *_ in pairings):
        found.remarks.append("a blank first name taken from the row above")
    return pairings


def _is_total(name: str, options: set[str]) -> bool:
    is_total = label_kind(name, ()) in ("total", "average") or fold(name) in (
        "all",
        "overall",
        "bye",
    )
    return is_total and name not in options


def _tally(found: LocatedResults) -> dict[str, int]:
    """The columns that count games: any of `games`, `wins`, `draws` and `losses`."""
    sheet = found.sheet
    result = found.sheet.fields["result"]
    headings = {it: sheet.header.cells[it].replace("_", " ") for it in sheet.headed}
    tally = {
        name: column
        for column, heading in reversed(headings.items())
        for name, pattern in _COUNTS.items()
        if re.search(rf"(?i)^(\w+ )?({pattern})( \w+)?$", heading) and not _RATE.search(heading)
        if (column == result) == (name == "wins")
    }
    # `columns` without `games` asks for no intervals.
    if "games" in (sheet.assigned or sheet.fields):
        tally["games"] = sheet.fields["games"]
    if "wins" in tally and tally.keys() & {"games", "losses"}:
        used = words.series([headings[tally[it]] for it in _COUNTS if it in tally])
        found.remarks.append(
            f"{used} read as numbers of games"
            + (", with a draw as half a win" if "draws" in tally else "")
        )
        return tally
    if "draws" in tally and any(re.search("[1-9]", it) for it in sheet.column(tally["draws"])):
        message = "the draws are not used, so they count for the other side unless the result allows for them"
        hint = "give the wins as `result`, with `games`, or if it does allow for them, head this column `Notes`"
        found.guesses.append(sheet.problem(sheet.header, message, hint, tally["draws"]).doubtful())
    if "games" in sheet.fields and "games" not in tally:
        found.remarks.append("the numbers of games not used, as “columns” does not name them")
    return {name: it for name, it in tally.items() if name == "games"}


def _counted(sheet: Sheet, spot: ResultLocation, tally: dict[str, int]) -> ResultLocation:
    counts = {name: _count(sheet, spot.row, column, name) for name, column in tally.items()}
    games = int(counts["games"] if "games" in counts else sum(counts.values()))
    wins = counts["wins"] + counts.get("draws", 0) / Fraction(2) if "wins" in counts else None
    return replace(spot, games=games, wins=wins)


def _count(sheet: Sheet, row: Row, column: int, what: str) -> Fraction:
    if is_blank(text := row.cell(column)):
        text = sheet.blanks.filler or (text if what == "games" else "0")
    # A count never has three decimal places, so 1,200 is over a thousand.
    count = sheet.number(text, column, is_money=True)
    if count is None or (2 * count).denominator > 1 or not 0 <= count <= limits.AMOUNT:
        message = f"`{excerpt(text)}` is not a number of games" if text else "this cell is empty"
        hint = "give how many games" + (
            "" if what == "games" else ", or head a share of the wins Win rate"
        )
        raise DesignError([sheet.problem(row, message, hint, column)])
    return count


def _doubt_spellings(found: LocatedResults, pairings: list[tuple[Row, str, str]]) -> None:
    """A name that is used once, among others that are used often, may be a slip."""
    uses = Counter(fold(name) for _, *both in pairings for name in both)
    usual = [name for name in found.options if uses[fold(name)] > 1]
    for row, *both in pairings if len(pairings) > 2 else ():
        for name, side in zip(both, _NEEDED, strict=False):
            if uses[fold(name)] == 1 and (meant := closest(name, usual, cutoff=0.8)):
                message = f"`{name}` is read as an option of its own"
                hint = f"did you mean `{meant}`? If not, add a row in which it meets itself, with no result"
                problem = found.sheet.problem(row, message, hint, found.sheet.fields[side])
                found.guesses.append(problem.doubtful())
