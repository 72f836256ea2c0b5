"""What a designer should notice about a matrix game, in sentences."""

from collections.abc import Iterator
from fractions import Fraction

from balancebook.core import words
from balancebook.core.report import Finding
from balancebook.core.words import amount, counted, percent, series
from balancebook.engines.matrix import dominance, general_sum
from balancebook.engines.matrix.game import Equilibrium, shares
from balancebook.kinds.matrix.results import SEATS, Results

_MOST_NAMED = 4
_MOST_COMPARED = 500
CHOSEN_BY = "the one that leans most to the options listed first, taking the row player's first"


def edge(players: tuple[str, ...], gain: Fraction) -> str:
    """Who gains how much, given the first player's gain."""
    if gain == 0:
        return "neither player gains"
    name = players[1] if gain < 0 else players[0]
    size = abs(gain)
    turns = round(1 / size)
    if size > Fraction(1, 2) or turns > 10**9:
        about = "" if 100 % size.denominator == 0 else "about "
        return f"{name} gains {about}{counted(size, 'point')} a turn"
    if size.numerator == 1 or size.denominator <= 20:
        return f"{name} gains {counted(size.numerator, 'point')} every {size.denominator:,} turns"
    return (
        f"{name} gains 1 point about every {amount(round(1 / size, 1 if turns < 10 else 0))} turns"
    )


def _outcome(results: Results, values: tuple[Fraction, Fraction]) -> str:
    if results.total == 0:
        return edge(results.players, values[0])
    first, second = results.players
    if values[0] == values[1]:
        return f"each player averages {counted(values[0], 'point')} a turn"
    return f"{first} averages {counted(values[0], 'point')} a turn and {second} {amount(values[1])}"


def has_a_range(results: Results) -> bool:
    """Two equilibria that share one player's mix have every blend between them as an equilibrium."""
    listed = results.solution.listed
    return any(len({it[seat] for it in listed}) < len(listed) for seat in SEATS)


def answer(results: Results) -> str:
    best = _outcome(results, results.values)
    count = results.solution.count
    if results.total is None and count != 1:
        if count is None:
            return f"In the one equilibrium found, {best}; there may be more."
        ways = "a whole range of" if has_a_range(results) else f"{count:,}"
        ways = f"Play can settle in {ways} ways, where nobody gains by changing alone."
        return f"{ways} In the one shown here, {best}."
    if results.values == results.random_values:
        return f"With best play {best}, the same as with random play."
    return f"With best play {best}, whereas with random play {_outcome(results, results.random_values)}."


def mix_in_words(results: Results, seat: int, oddments: tuple[int, ...]) -> str:
    pairs = zip(results.options[seat], shares(oddments), strict=True)
    played = [(name, share) for name, share in pairs if share]
    if len(played) == 1:
        return f"always {played[0][0]}"
    return series([f"{name} ({percent(share)})" for name, share in played])


def _play_in_words(results: Results, equilibrium: Equilibrium) -> str:
    mixes = (mix_in_words(results, seat, equilibrium[seat]) for seat in SEATS)
    return " against ".join(mix.removeprefix("always ") for mix in mixes)


def notice(results: Results) -> Iterator[Finding]:
    if results.total is not None:
        yield from _saddle_points(results)
    else:
        yield from _bad_for_both(results)
    if results.is_symmetric:
        yield from _poor_options(results, 0, "both players")
    else:
        for seat in SEATS:
            yield from _poor_options(results, seat, results.players[seat])
    yield from _other_equilibria(results)


def _saddle_points(results: Results) -> Iterator[Finding]:
    rows, columns = results.options
    if saddles := dominance.saddle_points(results.own_tables[0]):
        cells = series([f"{rows[i]} against {columns[j]}" for i, j in saddles], most=_MOST_NAMED)
        verb = "is a saddle point" if len(saddles) == 1 else "are saddle points"
        text = f"There is nothing to guess: {cells} {verb}, safe for both even if announced."
        yield Finding("saddle point", text, "warning")


def _poor_options(results: Results, seat: int, player: str) -> Iterator[Finding]:
    names = results.options[seat]
    ranges = results.solution.ranges
    beaten = list(dominance.beaten(results.own_tables[seat]))
    for found in beaten[:_MOST_NAMED]:
        option = names[found.option]
        better = names[found.by]
        text = {
            "always": f"is dominated: {better} is always better",
            "at best equal": f"is dominated: {better} is never worse, and sometimes better",
            "identical": f"always pays the same as {better}",
        }[found.how]
        yield Finding(f"beaten {player} {option}", f"For {player}, {option} {text}.", "warning")
    if others := [names[found.option] for found in beaten[_MOST_NAMED:]]:
        text = f"For {player}, other options match or beat {series(others)} too."
        yield Finding(f"more beaten {player}", text, "warning")
    if ranges:
        told = {found.option for found in beaten if found.how == "always"}
        unused = [
            names[n] for n, (_, most) in enumerate(ranges[seat]) if not most and n not in told
        ]
        if unused:
            verb = "is" if len(unused) == 1 else "are"
            text = f"For {player}, {series(unused)} {verb} never worth playing against best play."
            yield Finding(f"unused {player}", text, "warning")


def _bad_for_both(results: Results) -> Iterator[Finding]:
    rows, columns = results.options
    first, second = results.tables
    cells = [
        (first[i][j], second[i][j], i, j) for i in range(len(rows)) for j in range(len(columns))
    ]
    # Only cells on the Pareto frontier need to be compared with the equilibria.
    frontier: list[tuple[Fraction, Fraction, int, int]] = []
    for cell in sorted(cells, key=lambda cell: (-cell[0], -cell[1])):
        if not frontier or cell[1] > frontier[-1][1]:
            frontier.append(cell)
    for equilibrium in results.solution.listed[:_MOST_COMPARED]:
        ours, theirs = results.payoffs(equilibrium)
        if better := [cell for cell in frontier if cell[0] > ours and cell[1] > theirs]:
            a, b, i, j = max(better, key=lambda cell: min(cell[0] - ours, cell[1] - theirs))
            yield Finding(
                "bad for both",
                f"An equilibrium leaves both players worse off: {_play_in_words(results, equilibrium)} "
                f"pays {amount(ours)} and {amount(theirs)}, but {rows[i]} against {columns[j]} "
                f"would pay {amount(a)} and {amount(b)}.",
                "warning",
            )
            return


def _other_equilibria(results: Results) -> Iterator[Finding]:
    solution = results.solution
    if solution.count is None and (results.total is None or solution.ranges is None):
        size = general_sum.SURE_SIZE
        yield Finding(
            "incomplete",
            f"The equilibrium shown is proved, but there may be more: "
            f"listing them all is only sure to work up to {size} × {size}.",
        )
    elif solution.ranges and solution.count != 1 and results.total is not None:
        for seat in SEATS:
            pairs = zip(results.options[seat], solution.ranges[seat], strict=True)
            spans = [
                f"{n} ({percent(low)} to {percent(high)})"
                for n, (low, high) in pairs
                if low != high
            ]
            if spans:
                yield Finding(
                    f"many mixes {results.players[seat]}",
                    f"{words.capital(results.players[seat])} has more than one best mix, "
                    f"playing {series(spans, most=_MOST_NAMED)}.",
                )
