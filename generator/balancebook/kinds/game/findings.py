"""What a designer should notice about a game."""

from collections.abc import Iterator
from math import comb

from balancebook.core import words
from balancebook.core.errors import excerpt
from balancebook.core.figure import value_of
from balancebook.core.report import Finding
from balancebook.core.stats.significance import change_between, gap_between_shares
from balancebook.engines.games.play.naming import player, spaced
from balancebook.kinds.game import best_play
from balancebook.kinds.game.pieces import table
from balancebook.kinds.game.pieces.judgement import Judgement
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.sections import ladder, options, roles, strength
from balancebook.kinds.game.wording import asks_in_words, chance, choice_name, play_of

_MOST_UNREACHED = 10
_RUNAWAY = 0.85
_SHORT_GAME = 4
# A fair game should seldom be called unfair, so a gap must be clearer than its interval alone shows.
_CAUTION = 10


def _seats_in_words(results: Results, bot: str) -> str:
    play = results.play(bot)
    aim = results.spec.aim
    found = {
        seat: play.chance(("win", seat)) if aim == "win" else results.aim(bot, seat)
        for seat in results.seats
    }
    if found[1].number is None:
        return "some games never end, so there is no average score"
    if results.is_one_side:
        who = "the player" if len(found) == 1 else "the team"
        return (
            f"{who} wins {chance(found[1])} of games"
            if aim == "win"
            else f"{who} scores {words.say(found[1], 'number')} on average"
        )
    high = max(found, key=lambda seat: float(found[seat]))
    low = min(found, key=lambda seat: float(found[seat]))
    draws = play.chance(("draw", 0))
    drawn = f", and {chance(draws)} are drawn" if aim == "win" and draws.number else ""
    if aim == "win" and not found[high].number:
        return "every game is a draw" if draws.number == 1 else f"nobody wins any game alone{drawn}"
    compare = gap_between_shares if aim == "win" else change_between
    if not compare(found[low], found[high], _CAUTION * comb(len(found), 2)).is_real:
        even = "no seat has a clear advantage" if found[1].interval else "the seats are even"
        if aim == "win":
            return f"{even}: {player(1)} wins {chance(found[1])} of games{drawn}"
        return f"{even}: {player(1)}'s {aim} averages {words.say(found[1], 'number')}"
    if aim == "win":
        if len(found) > 2 and not results.spec.team:
            return (
                f"{player(high)} wins most ({chance(found[high])} of games) and "
                f"{player(low)} least ({chance(found[low])}){drawn}"
            )

        def wins(seat: int) -> str:
            mates = [it for it in found if results.spec.team and found[it] == found[seat]] or [seat]
            verb = "win" if mates[1:] else "wins"
            return f"{words.series(list(map(player, mates)))} {verb} {chance(found[seat])}"

        return f"{wins(high)} of games{',' if results.spec.team else ''} and {wins(low)}{drawn}"
    if aim == "lead" and len(found) == 2:
        return f"{player(high)} finishes {words.say(found[high], 'number')} ahead on average"
    return (
        f"{player(high)}'s {aim} averages {words.say(found[high], 'number')} and {player(low)}'s "
        f"{words.say(found[low], 'number')}"
    )


def answer(judgement: Judgement) -> str:
    results = judgement.results
    bot = results.strongest
    text = f"{words.capital(play_of(bot))}, {_seats_in_words(results, bot)}."
    if (capped := results.play(bot).capped).number and capped.method == "simulated":
        some = "All" if capped.number == 1 else f"{words.capital(chance(capped))} of"
        text += f" {some} games were stopped unfinished, with no winner."
    opening = best_play.opening_in_words(results, results.best) if results.best else ""
    if results.spec.ask and not opening:
        text += f" {words.capital(asks_in_words(results, bot, most=2))}."
    caution = "" if results.best else strength.beaten(results)
    unfair = roles.verdict(judgement)
    return " ".join(filter(None, [caution, text, opening, unfair, table.verdict(judgement)]))


def notice(judgement: Judgement) -> Iterator[Finding]:
    results = judgement.results
    yield from strength.notice(results)
    yield from roles.notice(judgement)
    yield from table.notice(judgement)
    for bot in results.bots:
        if reason := results.why_absent(bot):
            yield Finding(
                f"absent {bot}", f"The {bot} bot does not play: {words.in_quotes(reason)}."
            )
    yield from options.notice(judgement)
    yield from _runaway_leader(results)
    yield from _stalls(results)
    yield from ladder.notice(results)
    yield from strength.notice_on_training(results)
    yield from _unreached(results)


def _runaway_leader(results: Results) -> Iterator[Finding]:
    bot = results.strongest
    if results.is_one_side or not results.has_scores:
        return
    wins = results.league.simulated(bot).leader_wins
    is_long = float(value_of(results.play(bot).lengths).number or 0) >= _SHORT_GAME
    if wins.number is not None and wins.ends[0] > _RUNAWAY and is_long:
        text = (
            f"The leader runs away with it: {play_of(bot)}, whoever is ahead at halfway wins "
            f"{'every time' if wins.number == 1 else f'{chance(wins)} of games'}."
        )
        yield Finding("runaway leader", text, "warning", "the halfway leader nearly always wins.")


def _stalls(results: Results) -> Iterator[Finding]:
    for bot in results.playing:
        capped = results.play(bot).capped
        if capped.number:
            what = (
                "are stopped at the move cap, unfinished"
                if capped.method == "simulated"
                else "never end"
            )
            text = (
                f"The game can stall: {play_of(bot)}, "
                f"{'all' if capped.number == 1 else f'{chance(capped)} of'} games {what}."
            )
            yield Finding(
                f"capped {bot}",
                text,
                "warning",
                f"some games between {spaced(bot)} bots do not finish.",
            )


def _unreached(results: Results) -> Iterator[Finding]:
    missed, is_certain = results.league.unreached(results.playing)
    never = "No play can reach" if is_certain else "No simulated game reached"
    for it in missed[:_MOST_UNREACHED]:
        where = (
            f"in {it.at.owner}'s effect"
            if it.at.owner
            else f"under “{excerpt(it.within.text)}”"
            if it.within
            else "in the rules"
        )
        text = f"{never} “{excerpt(it.at.text)}”, {where}."
        yield Finding(
            f"unreached {it.at.owner} {it.at.text}",
            text,
            "warning",
            "part of the rules is never reached.",
        )
    if len(missed) > _MOST_UNREACHED:
        text = f"{never} {words.counted(len(missed) - _MOST_UNREACHED, 'other part')} of the rules."
        yield Finding("more unreached", text, "warning")
    for choice, pieces in results.never_offered().items():
        verb = "are" if len(pieces) > 1 else "is"
        text = f"{words.series(pieces)} {verb} never on offer at “{choice_name(results, choice)}”"
        text += "." if is_certain else " in any simulated game."
        yield Finding(
            f"never offered {choice}", text, "warning", "some pieces can never be chosen."
        )
