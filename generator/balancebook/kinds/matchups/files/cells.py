"""Read the results in a chart's cells, in any of the ways that players write them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from statistics import median

from balancebook.core import words
from balancebook.core.errors import DesignError, Problem, Problems, excerpt, refuse
from balancebook.kinds.matchups.pairings import EVEN, MatchupResult, OptionPair
from balancebook.sheets.cells.marks import DASHES
from balancebook.sheets.cells.number_formats import looks_numeric
from balancebook.sheets.grid import Row, SavedError, SavedNumber, shows_an_error
from balancebook.sheets.sheet import Sheet

_SCALES = (1, 10, 100)
_MOST_CODES = 2  # different negative numbers that stand for no result
_BLANKS = {"", "x", "×", "?", "??", "n/a", "na", "tbd", "mirror", "/", "\\", ".", *DASHES}
_WORDS = {
    **dict.fromkeys(("w", "win", "won", "true", "yes"), Fraction(1)),
    **dict.fromkeys(("l", "loss", "lose", "lost", "false", "no"), Fraction(0)),
    **dict.fromkeys(("d", "draw", "tie", "even", "=", "½"), EVEN),
}
_NUMBER = r"\d{1,9}(?:[.,]\d{1,9})?"
_TWO_SIDES = re.compile(rf"'?({_NUMBER}) ?([-–—:/]) ?({_NUMBER})")
_WITH_GAMES = re.compile(
    r"(\S.{0,20}?)\s*(?:\((?:n ?= ?)?(\d[\d,]{0,11})(?: games?| matches)?\)"
    r"|\s(\d[\d,]{0,11}) (?:games?|matches)|\((\d{1,9}(?:[-–]\d{1,9}){1,2})\))"
)
_DATE_OR_TIME = re.compile(
    r"\d+([-/:.]\d+){2}( [\d:]+)?( [AP]M)?|\d+-[A-Za-z]{3}|[A-Z][a-z]{2}-\d+"
)


@dataclass(frozen=True)
class ResultLocation:
    """Where a pairing's result is."""

    pair: OptionPair
    row: Row
    column: int
    games: int = 0  # from another cell
    wins: Fraction | None = None  # of those games, if other cells tell
    takes_default: bool = True  # whether `blank_is` applies


@dataclass
class LocatedResults:
    sheet: Sheet
    options: tuple[str, ...] = ()
    spots: list[ResultLocation] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    guesses: list[Problem] = field(default_factory=list)


@dataclass(frozen=True)
class _UnscaledResult:
    spot: ResultLocation
    number: Fraction
    whole: Fraction | None  # what it is out of, if the cell says
    games: int
    sign: str = ""  # between two sides, as in 6-4


class _Signed(Exception):
    """A cell is negative or has a plus sign. What that means depends on the other cells."""


def is_blank(cell: str) -> bool:
    return cell.casefold() in _BLANKS


def is_result(cell: str) -> bool:
    """Whether it is meant as one, though it may not be readable."""
    if isinstance(cell, SavedNumber) or looks_numeric(cell.rstrip("*†")) or shows_an_error(cell):
        return True
    cell = cell.rstrip("*†")
    patterns = (_TWO_SIDES, _DATE_OR_TIME)
    if counted := _WITH_GAMES.fullmatch(cell):
        return is_result(counted[1])
    return cell.casefold() in _WORDS or any(it.fullmatch(cell) for it in patterns)


def read_results(found: LocatedResults, out_of: int) -> dict[OptionPair, MatchupResult]:
    problems = Problems()
    cells = []
    signed: list[tuple[ResultLocation, str]] = []
    for spot in found.spots:
        text = spot.row.cell(spot.column)
        is_mirror = spot.pair[0] == spot.pair[1]
        if is_blank(text) or found.sheet.blanks.matches(text):
            if is_mirror or not spot.takes_default or not (text := found.sheet.blanks.filler):
                continue
        try:
            cell = _read(found.sheet, spot, text)
        except _Signed:
            signed += [] if is_mirror else [(spot, text)]
            continue
        except DesignError as error:
            placed = (found.sheet.place(it, spot.row, spot.column) for it in error.problems)
            problems.extend(() if is_mirror else placed)
            continue
        # Many charts put 0 where an option meets itself.
        cells += [cell] if cell.number or not is_mirror else []
    problems.extend(_about_signs(found.sheet, signed, cells))
    problems.stop_if_any()
    cells = _without_padding(found, cells)
    cells = _with_scale(found, _with_sides_settled(found, cells), out_of)
    by_pair: dict[OptionPair, list[MatchupResult]] = {}
    for cell in cells:
        assert cell.whole
        if cell.number <= cell.whole:
            by_pair.setdefault(cell.spot.pair, []).append(
                MatchupResult(cell.number / cell.whole, cell.games)
            )
        elif cell.spot.pair[0] != cell.spot.pair[1]:
            message = f"{words.plain(cell.number)} is more than {words.plain(cell.whole)}, which is every win"
            text = cell.spot.row.cell(cell.spot.column)
            hint = "correct it, or set `out_of`"
            hint += f"; {_offer_of_blank(found.sheet, text)}" if text else ""
            problems.extend([found.sheet.problem(cell.spot.row, message, hint, cell.spot.column)])
    problems.stop_if_any()
    return _pooled(found, by_pair)


def _offer_of_blank(sheet: Sheet, text: str) -> str:
    return f"if it means that there is no result, add {sheet.blanks.line_with(text)}"


def _about_signs(
    sheet: Sheet, signed: list[tuple[ResultLocation, str]], cells: list[_UnscaledResult]
) -> Iterator[Problem]:
    """A negative number is a disadvantage if its opposite is the same advantage, and else a code."""
    numbers = {it.spot.pair: it.number for it in cells}
    codes = {text for _, text in signed}
    is_advantage = len(codes) > _MOST_CODES or any(text.startswith("+") for text in codes)
    opposed = [
        spot
        for spot, text in signed
        if -numbers.get(spot.pair[::-1], Fraction(0)) == sheet.number(text, spot.column)
    ]
    is_advantage |= 2 * len(opposed) > len(signed)
    for spot, text in signed:
        if is_advantage:
            message = f"`{text}` is an advantage, and not a share of the wins"
            hint = "write shares of the wins, with 5 of 10 as even, or use a `matrix`"
        else:
            message = f"`{text}` is not a share of the wins"
            hint = f"{_offer_of_blank(sheet, text)}, and if it is a disadvantage, write shares with 5 of 10 as even"
        yield sheet.problem(spot.row, message, hint, spot.column)


def _read(sheet: Sheet, spot: ResultLocation, text: str) -> _UnscaledResult:
    if spot.wins is not None:
        return _UnscaledResult(spot, spot.wins, Fraction(spot.games or 1), spot.games)
    games = spot.games
    text = text.rstrip("*†") if type(text) is str else text
    if counted := _WITH_GAMES.fullmatch(text):
        counts = re.split("[-–]", counted[2] or counted[3] or counted[4])
        text = counted[1].rstrip("*†")
        games = sum(int(it.replace(",", "")) for it in counts)
    if text.casefold() in _WORDS:
        return _UnscaledResult(spot, _WORDS[text.casefold()], Fraction(1), games)
    if sides := _TWO_SIDES.fullmatch(text):
        first, second = (Fraction(sides[n].replace(",", ".")) for n in (1, 3))
        return _UnscaledResult(spot, first, first + second, games, sides[2])
    if _DATE_OR_TIME.fullmatch(text):
        hint = (
            "if the spreadsheet made it from a score such as 6-4, write `60%`; "
            "for wins, losses and draws, give each side half of the draws, as in `12.5-8.5`"
        )
        raise refuse(f"`{text}` looks like a date or a time, and not a result", hint)
    number = sheet.number(
        SavedError(text) if type(text) is str and shows_an_error(text) else text, spot.column
    )
    if number is None:
        hint = "write a share of the wins, such as `55%`, `0.55` or `6-4`, or leave it blank"
        hint += f"; {_offer_of_blank(sheet, text)}"
        raise refuse(f"`{excerpt(text)}` is not a result", hint)
    if number < 0 or text.startswith("+"):
        raise _Signed(text)
    return _UnscaledResult(spot, number, Fraction(1) if text.endswith("%") else None, games)


def _without_padding(found: LocatedResults, cells: list[_UnscaledResult]) -> list[_UnscaledResult]:
    """Some charts fill their unused triangle with zeros."""
    for side in (1, -1):
        half = [it for it in cells if (it.spot.pair[0] - it.spot.pair[1]) * side > 0]
        rest = [it for it in cells if (it.spot.pair[0] - it.spot.pair[1]) * side <= 0]
        has_results = any(it.number not in (0, it.whole, *_SCALES) for it in rest)
        if len(half) > 2 and has_results and not any(it.number or it.games for it in half):
            message = "one side of the diagonal is all zeros, which are read as blanks"
            hint = "empty those cells"
            if all(it.number for it in rest):
                hint += f", or add {found.sheet.blanks.line_with('0')}"
            spot = half[0].spot
            found.guesses.append(
                found.sheet.problem(spot.row, message, hint, spot.column).doubtful()
            )
            return rest
    return cells


def _with_sides_settled(
    found: LocatedResults, cells: list[_UnscaledResult]
) -> list[_UnscaledResult]:
    """`6/10` is a fraction. `6-4` is a ratio if all such cells add up to 10, and else counts games."""
    cells = [it for it in cells if it.whole != 0]
    slashed = [it for it in cells if it.sign == "/"]
    if not _are_ratios(cells) and all(it.whole and 2 * it.number <= it.whole for it in slashed):
        cells = [
            replace(it, whole=it.whole - it.number) if it.sign == "/" and it.whole else it
            for it in cells
        ]
    if _are_ratios(cells):
        return cells
    found.remarks.append("results read as counts of games")
    return [replace(it, games=it.games or int(it.whole or 0)) if it.sign else it for it in cells]


def _are_ratios(cells: list[_UnscaledResult]) -> bool:
    totals = {it.whole for it in cells if it.sign}
    return len(totals) <= 1 and totals.issubset(_SCALES)


def _with_scale(
    found: LocatedResults, cells: list[_UnscaledResult], out_of: int
) -> list[_UnscaledResult]:
    plain = [it for it in cells if it.whole is None]
    if not any(it.spot.pair[0] != it.spot.pair[1] for it in plain):
        return [it for it in cells if it.whole]
    scale = out_of or _plain_scale(plain)
    if not scale:
        hint = "add `out_of = 1`, `10` or `100`, or write percentages"
        hint += "; for counts of wins, write both sides' as in `12-8`, or give `games` and head them Wins"
        raise DesignError(
            [Problem("it is not plain what the results are out of", hint, file=found.sheet.file)]
        )
    if scale > 1 and not out_of:
        found.remarks.append(f"results out of {scale}")
    return [it if it.whole else replace(it, whole=Fraction(scale)) for it in cells]


def _plain_scale(cells: Iterable[_UnscaledResult]) -> int:
    """A pairing and its opposite add up to about the scale. Without opposites, results lie around half."""
    numbers = {it.spot.pair: float(it.number) for it in cells}
    others = [it for (i, j), it in numbers.items() if i != j]
    sums = [it + numbers[j, i] for (i, j), it in numbers.items() if i < j and (j, i) in numbers]
    if max(others) <= 1:
        return 1
    usual = median(
        sums or [2 * it for (i, j), it in numbers.items() if i == j] or [2 * median(others)]
    )
    reach = 0.4 if sums else 0.65
    return next((it for it in _SCALES if abs(usual / it - 1) <= reach), 0)


def _pooled(
    found: LocatedResults, by_pair: dict[OptionPair, list[MatchupResult]]
) -> dict[OptionPair, MatchupResult]:
    """A listing may have several rows for one pairing, such as one for each event or each game."""
    every = [it for results in by_pair.values() for it in results]
    if len(every) == len(by_pair):
        return {pair: it for pair, (it,) in by_pair.items()}
    is_a_log = all(not it.games and it.share in (0, EVEN, 1) for it in every)
    found.remarks.append(
        "each row counted as one game" if is_a_log else "rows for the same pairing put together"
    )
    pooled = {}
    for pair, results in by_pair.items():
        weights = [it.games or 1 for it in results]
        wins = sum(it.share * weight for it, weight in zip(results, weights, strict=True))
        is_counted = is_a_log or all(it.games for it in results)
        pooled[pair] = MatchupResult(wins / sum(weights), sum(weights) if is_counted else 0)
    return pooled
