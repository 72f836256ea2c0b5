"""What a designer should notice about a game."""

from collections.abc import Iterator
from math import comb

from balancebook.core import words
from balancebook.core.errors import excerpt
from balancebook.core.report import Finding
from balancebook.core.stats.significance import change_between, gap_between_shares
from balancebook.engines.games.machine.narration import player, spaced
from balancebook.kinds.game import best_play
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import chance, play_of

_MOST_UNREACHED = 10
# A fair game should seldom be called unfair, so a gap must be clearer than its interval alone shows.
_CAUTION = 10


def _seats_in_words(results: Results, bot: str) -> str:
    play, aim = results.play(bot), results.spec.aim
    found = {
        seat: play.chance(("win", seat)) if aim == "win" else results.aim(bot, seat)
        for seat in results.seats
    }
    if found[1].number is None:
        return "some games never end, so there is no average score"
    if len(found) == 1:
        return (
            f"the player wins {chance(found[1])} of games"
            if aim == "win"
            else f"the player scores {words.say(found[1], 'number')} on average"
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
        return f"{player(high)} wins {chance(found[high])} of games and {player(low)} wins {chance(found[low])}{drawn}"
    if aim == "lead" and len(found) == 2:
        return f"{player(high)} finishes {words.say(found[high], 'number')} ahead on average"
    return (
        f"{player(high)}'s {aim} averages {words.say(found[high], 'number')} and {player(low)}'s "
        f"{words.say(found[low], 'number')}"
    )


def answer(results: Results) -> str:
    bot = results.strongest
    text = f"{words.capital(play_of(bot))}, {_seats_in_words(results, bot)}."
    opening = best_play.opening_in_words(results, results.best) if results.best else ""
    return f"{text} {opening}".rstrip()


def notice(results: Results) -> Iterator[Finding]:
    for bot in results.bots:
        if reason := results.why_absent(bot):
            yield Finding(
                f"absent {bot}", f"The {bot} bot does not play: {words.in_quotes(reason)}."
            )
    yield from _stalls(results)
    yield from _unreached(results)


def _stalls(results: Results) -> Iterator[Finding]:
    for bot in results.playing:
        capped = results.play(bot).capped
        if capped.number:
            what = (
                "are stopped at the move cap, unfinished"
                if capped.method == "simulated"
                else "never end"
            )
            text = f"{words.capital(play_of(bot))}, {chance(capped)} of games {what}."
            yield Finding(
                f"capped {bot}",
                text,
                "warning",
                f"some games between {spaced(bot)} bots do not finish.",
            )


def _unreached(results: Results) -> Iterator[Finding]:
    missed, is_certain = results.league.unreached()
    never = "No play can reach" if is_certain else "No simulated game reached"
    for it in missed[:_MOST_UNREACHED]:
        where = (
            f"in {it.at.owner}'s effect"
            if it.at.owner
            else f"on line {(it.at.line or 0) + 1} of the rules"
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
    for choice, options in results.never_offered().items():
        text = f"{words.series(options)} {'are' if len(options) > 1 else 'is'} never on offer for {spaced(choice)}"
        text += "." if is_certain else " in any simulated game."
        yield Finding(
            f"never offered {choice}", text, "warning", "some pieces can never be chosen."
        )
