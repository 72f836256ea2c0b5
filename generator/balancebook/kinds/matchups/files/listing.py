"""A chart with a row for each pairing."""

from collections import Counter
from fractions import Fraction

from balancebook.core import limits, words
from balancebook.core.errors import DesignError, Problems, closest, excerpt, refuse, toml_string
from balancebook.kinds.fields import Scope
from balancebook.kinds.matchups.files.cells import Found, Spot, is_blank, is_result
from balancebook.language.objects import fold
from balancebook.sheets.grid import Row
from balancebook.sheets.reader import overflows
from balancebook.sheets.row_formula import rows_where
from balancebook.sheets.sheet import Sheet
from balancebook.sheets.totals import label_kind

FIELDS = ("mine", "theirs", "result", "games")
_NEEDED = FIELDS[:3]


def is_header(row: Row) -> bool:
    return set(_NEEDED) <= set(map(fold, row.cells))


def refuse_if_listing(sheet: Sheet) -> None:
    """Two columns of the same names are never a grid."""
    texts = [
        {it for it in sheet.column(n) if it and not is_result(it) and not is_blank(it)}
        for n in sheet.headed
    ]
    named = [n for n, it in enumerate(texts) if len(it) > 1 or (it and len(sheet.rows) < 4)]
    pairs = ((a, b) for a in named for b in named if a < b and not texts[a].isdisjoint(texts[b]))
    pair = next(
        (it for it in pairs if 2 * len(texts[it[0]] & texts[it[1]]) >= len(texts[it[1]])), None
    )
    results = [it for it in sheet.headed if any(map(is_result, sheet.column(it)))]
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


def read_listing(sheet: Sheet, where: str, scope: Scope) -> Found:
    for name in _NEEDED:
        if name not in sheet.fields:
            raise refuse(
                f"no column is given for `{name}`", f'add `{name} = "HEADING"`', ("columns",)
            )
    found, problems = Found(sheet), Problems()
    for problem, is_error in overflows(sheet):
        (problems if is_error else found.guesses).extend([problem])
    # `columns` without `games` asks for no intervals.
    games = sheet.assigned.get("games") if sheet.assigned else sheet.fields.get("games")
    if games is None and "games" in sheet.fields:
        found.remarks.append("the numbers of games not used, as “columns” does not name them")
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
            count = None if games is None else _games(sheet, row, games)
            pair = places[fold(mine)], places[fold(theirs)]
            found.spots += (
                [Spot(pair, row, sheet.fields["result"], count or 0)] if count != 0 else []
            )
    problems.stop_if_any()
    _doubt_spellings(found)
    return found


def _pairings(found: Found, problems: Problems) -> list[tuple[Row, str, str]]:
    sheet, pairings, above = found.sheet, [], ""
    first, second, result = (sheet.fields[it] for it in _NEEDED)
    options = set(sheet.column(first)) & set(sheet.column(second))
    for row in sheet.rows:
        mine, theirs = row.cell(first), row.cell(second)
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
    is_total = label_kind(name, ()) in ("total", "average") or fold(name) in ("all", "overall")
    return is_total and name not in options


def _games(sheet: Sheet, row: Row, column: int) -> int:
    if is_blank(text := row.cell(column)) and is_blank(row.cell(sheet.fields["result"])):
        return 0
    # A count is whole, so 1,200 is never a decimal.
    count = sheet.number(text, column, is_money=True)
    if not isinstance(count, Fraction) or count.denominator > 1 or not 0 <= count <= limits.AMOUNT:
        message = f"`{excerpt(text)}` is not a number of games" if text else "this cell is empty"
        raise DesignError([sheet.problem(row, message, "give how many games were played", column)])
    return int(count)


def _doubt_spellings(found: Found) -> None:
    """A name that is used once, among others that are used often, may be a slip."""
    uses = Counter(option for spot in found.spots for option in spot.pair)
    usual = [found.options[n] for n, count in uses.items() if count > 1]
    for spot in found.spots if len(found.spots) > 2 else ():
        for option, side in zip(spot.pair, _NEEDED, strict=False):
            name = found.options[option]
            if uses[option] == 1 and (meant := closest(name, usual, cutoff=0.8)):
                message = f"`{name}` is read as an option of its own"
                column = found.sheet.fields[side]
                found.guesses.append(
                    found.sheet.problem(spot.row, message, f"did you mean `{meant}`?", column)
                )
