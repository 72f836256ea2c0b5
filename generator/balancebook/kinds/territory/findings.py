"""What a designer should notice about a game of territory."""

from collections.abc import Iterator
from itertools import pairwise
from math import comb
from typing import get_args

from balancebook.core import words
from balancebook.core.report import Column, Finding, Table
from balancebook.core.stats.significance import gap_between_shares
from balancebook.core.value import Value
from balancebook.engines.arena.experiments import PairedEffect
from balancebook.engines.territory.rules import ON_POINTS, TerritoryBot
from balancebook.kinds.territory.results import Results
from balancebook.kinds.territory.wording import title_of

_LOPSIDED = 0.1
_MANY_DRAWS = 0.2
_MOSTLY_LUCK = 0.6


def chance(value: Value) -> str:
    return words.say(value, "chance")


def weakest_first(results: Results) -> list[TerritoryBot]:
    return [bot for bot in get_args(TerritoryBot) if bot in results.spec.bots]


def best_play(results: Results) -> str:
    lead = results.perfect_margin.number
    if lead is None:
        return ""
    if not lead:
        may_be_capped = results.rules.move_cap or results.rules.puts_lines_back
        return "With best play " + (
            "nobody wins: it is level, or stopped at the move cap."
            if may_be_capped
            else "the game is a draw."
        )
    by = words.counted(lead if lead > 0 else -lead, results.score_word)
    return f"With best play the {'first' if lead > 0 else 'second'} seat wins by {by}."


def seat_advantage(results: Results, bot: TerritoryBot) -> tuple[str, Value]:
    """In words, and the gap between the best seat and the worst."""
    wins = {seat: results.league.win(bot, seat) for seat in results.league.seats}
    best, worst = (pick(wins, key=lambda seat: float(wins[seat])) for pick in (max, min))
    # The best and the worst were picked from all the pairs of seats.
    change = gap_between_shares(wins[worst], wins[best], comb(len(wins), 2))
    gap = change.size
    if not change.is_real:
        return f"Between {bot} bots, no seat has a clear advantage.", gap
    return (
        f"Between {bot} bots, the {words.ordinal(best)} seat wins {chance(wins[best])} of games "
        f"and the {words.ordinal(worst)} {chance(wins[worst])}."
    ), gap


def answer(results: Results) -> str:
    bots = weakest_first(results)
    if solved := best_play(results):
        return solved
    if not bots:
        return f"This board is not solved: {results.perfect_margin.reason.replace('`', '')}."
    if len(bots) == 1:
        return seat_advantage(results, bots[0])[0]
    pairs = [(bot, other) for other, bot in pairwise(bots)][::-1]
    seats = results.spec.seats
    ends = [results.league.pairing(*pair) for pair in pairs]
    if seats == 2:
        steps = [
            f"{a} beats {b} in {chance(it.wins)}" for (a, b), it in zip(pairs, ends, strict=True)
        ]
        steps[0] += " of games"
        return f"{words.capital(words.series(steps))}."
    bot, other = pairs[0]
    wins, draws, losses, *_ = ends[0]
    each = _for_each_rival(losses, seats)
    return (
        f"Against {seats - 1} {other} bots, {bot} wins {chance(wins)} of games and each of them "
        f"{chance(each)}. The draws come to {chance(draws)}."
    )


def _for_each_rival(losses: Value, seats: int) -> Value:
    number, low, high = (float(it) / (seats - 1) for it in (losses, *losses.ends))
    return Value(number, losses.method, (low, high))


def against_several(results: Results) -> list[Table]:
    """The figures that the answer quotes, with more than two seats."""
    seats = results.spec.seats
    rows = []
    for other, bot in pairwise(weakest_first(results)) if seats > 2 else ():
        wins, draws, losses, *_ = results.league.pairing(bot, other)
        rows.append(
            (f"{words.capital(bot)} against {other}", wins, _for_each_rival(losses, seats), draws)
        )
    columns = (
        Column("Pairing"),
        *(Column(it, "chance") for it in ("Wins", "Each rival wins", "Draws")),
    )
    return [Table(columns, tuple(rows))] if rows else []


def notice(results: Results) -> Iterator[Finding]:
    if solved := best_play(results):
        yield Finding("best-play", solved)
    for power_up in results.rules.power_ups:
        if results.spec.win_by != "points" and all(it.does in ON_POINTS for it in power_up.effects):
            text = f"{title_of(power_up.name)} does nothing: it changes points, which do not decide the winner."
            yield Finding(f"idle {power_up.name}", text, "warning")
    if bots := weakest_first(results):
        yield from _endings(results, bots)
        yield from _luck(results)


def _endings(results: Results, bots: list[TerritoryBot]) -> Iterator[Finding]:
    league = results.league
    text, gap = seat_advantage(results, bots[-1])
    if gap.ends[0] > _LOPSIDED:
        yield Finding("seats", text, "warning", "one seat has a large advantage.")
    if (draws := league.draw(bots[-1])).ends[0] > _MANY_DRAWS:
        text = f"Between {bots[-1]} bots, {chance(draws)} of games are drawn."
        yield Finding("draws", text, "warning", "many games are drawn.")
    stuck = max(bots, key=lambda bot: float(league.capped(bot)))
    if float(capped := league.capped(stuck)):
        text = f"Between {stuck} bots, {chance(capped)} of games are stopped at the move cap, unfinished."
        yield Finding("capped", text, "warning", "some games reach the move cap unfinished.")


def _luck(results: Results) -> Iterator[Finding]:
    strong, weak = results.spec.rivals
    experiments = results.experiments
    if (skill := results.skill()).ends[1] < 0.5:
        text = (
            f"The {weak} bot does better than {strong} under these rules, so their results do not "
            "measure skill. Choose other rivals: only search weighs power-ups."
        )
        yield Finding("wrong-rivals", text, "warning", "the weaker rival does better.")
    elif skill.ends[1] < _MOSTLY_LUCK:
        text = f"Skill counts for little: {strong} finishes ahead of {weak} in only {chance(skill)} of games."
        yield Finding("little-skill", text, "warning", "skill counts for little.")
    if found := luckiest_power_up(results):
        without = experiments.without(found[0]).value("skill")
        yield Finding(
            "luckiest",
            f"{title_of(found[1])} adds the most luck: {strong} finishes ahead of {weak} in "
            f"{chance(skill)} of games with it, and {chance(without)} without.",
        )


def luckiest_power_up(results: Results) -> tuple[int, str] | None:
    """The power-up whose removal most clearly raises skill, with its name."""
    design = results.experiments.design
    count = len(results.power_ups)
    gains = {}
    for number, name in results.power_ups.items():
        without = results.experiments.without(number)
        if without.effect_on_skill(design, count) is PairedEffect.MORE_SKILL:
            gains[number, name] = float(without.change_from(design, "skill", count).size)
    return max(gains, key=gains.__getitem__, default=None)
