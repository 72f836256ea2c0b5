"""The bots against each other: how far skill gets you, and whether one plan beats the rest."""

from collections.abc import Iterator

from balancebook.core import words
from balancebook.core.report import (
    Chart,
    Column,
    Finding,
    HeatMap,
    Point,
    Rows,
    Section,
    Table,
    Tile,
)
from balancebook.core.stats.significance import change_between
from balancebook.core.value import Unit, Value
from balancebook.engines.games.play.naming import spaced
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import aim_title, bot_name, chance, subject

_MOSTLY_LUCK = 0.6
_MOSTLY_SKILL = 0.9


def skill(results: Results) -> Section | None:
    bots = [it for it in results.playing if it != "random"]
    top = results.strongest
    if top == "random":
        return None
    if results.is_one_side:
        return None  # the first chart is already the ladder
    pairs = {bot: results.league.pairing(bot, "random") for bot in bots}
    if results.spec.aim == "win":
        values = {bot: it.ahead for bot, it in pairs.items()}
        y_title = "Finishes ahead of random play"
        ahead = float(values[top])
        verdict = (
            "Hardly"
            if ahead < _MOSTLY_LUCK
            else "Yes, far more than luck"
            if ahead > _MOSTLY_SKILL
            else "Yes, and so does luck"
        )
        answer = f"{verdict}: {subject(top)} finishes ahead of a random player in {chance(values[top])} of games."
        even: Value = Value.of(0.5)
    else:
        values = {bot: it.aim for bot, it in pairs.items()}
        y_title = f"{aim_title(results)} against random play"
        even = results.average_aim("random")
        if even.number is None or values[top].number is None:
            return None
        answer = (
            f"{'Yes' if change_between(even, values[top]).direction > 0 else 'Hardly'}: "
            f"against random play, the {results.spec.aim} of {subject(top)} averages "
            f"{words.say(values[top], 'number')}, where a random player's averages {words.say(even, 'number')}."
        )
    unit: Unit = "chance" if results.spec.aim == "win" else "number"
    rows = (
        ("Random", even),
        *sorted(
            ((bot_name(bot), it) for bot, it in values.items()),
            key=lambda it: float(it[1].number or 0),
        ),
    )
    chart = Chart("bars", answer, "Bot", y_title, unit, tuple(Point(*it) for it in rows))
    caption = "The bot takes each seat in turn." + (
        " Level counts as half." if unit == "chance" else ""
    )
    return Section(
        "skill",
        "Does skill matter?",
        answer,
        (chart, Table((Column("Bot"), Column(y_title, unit)), rows, caption, is_folded=True)),
    )


def _outplays(results: Results, bot: str, other: str, comparisons: int) -> bool:
    """Whether it does better among the other's players than one of them does."""
    among = results.league.pairing(bot, other).aim
    return change_between(results.average_aim(other), among, comparisons).direction > 0


def best_strategy(results: Results) -> str | None:
    """The designer's strategy that beats all their others."""
    plans = [it for it in results.playing if it in results.spec.strategy]
    if len(plans) < 2 or results.is_one_side:
        return None
    return next(
        (a for a in plans if all(_outplays(results, a, b, len(plans)) for b in plans if b != a)),
        None,
    )


def notice(results: Results) -> Iterator[Finding]:
    if plan := best_strategy(results):
        yield Finding(
            "best strategy", f"The {spaced(plan)} strategy beats each of your other strategies."
        )


def pairings(results: Results) -> Section | None:
    bots = results.playing
    seats = results.spec.players
    if results.is_one_side or len(bots) < 3:
        return None
    is_for_a_win = results.spec.aim == "win"
    unit: Unit = "chance" if is_for_a_win else "number"
    aims = {
        (a, b): results.average_aim(a) if a == b else results.league.pairing(a, b).aim
        for a in bots
        for b in bots
    }
    if any(it.number is None for it in aims.values()):
        return None
    shown = {pair: results.league.beats(*pair) for pair in aims} if is_for_a_win else aims
    beaten = {a: [b for b in bots if b != a and _outplays(results, a, b, len(bots))] for a in bots}
    top = max(reversed(bots), key=lambda it: len(beaten[it]))
    rest = [it for it in bots if it != top and it not in beaten[top]]
    answer = "None clearly beats another."
    if beaten[top]:
        answer = (
            f"{words.capital(subject(top))} beats {words.series(list(map(subject, beaten[top])))}"
        )
        answer += (
            f", and does not clearly beat {words.series(list(map(subject, rest)), 'or')}."
            if rest
            else "."
        )
    if len([it for it in bots if it in results.spec.strategy]) > 1:
        plan = best_strategy(results)
        answer += (
            f" Of your strategies, {spaced(plan)} beats the rest."
            if plan
            else " None of your strategies beats all the rest."
        )
    what = "wins alone" if is_for_a_win else f"averages for its {results.spec.aim}"
    tiles = tuple(
        Tile(
            bots.index(a),
            bots.index(b),
            words.marked(
                f"{float(value):.0%}"
                if is_for_a_win and 0.01 < float(value) < 0.99
                else words.number_in(float(value), unit),
                value,
            ),
            float(aims[a, b]) - float(aims[b, b]),
            tip=f"{bot_name(a)} against {spaced(b)}: {words.say(value, unit)}",
        )
        for (a, b), value in shown.items()
    )
    caption = (
        f"{'How often' if is_for_a_win else 'What'} the bot at the left {what}. It takes each "
        f"seat in turn, with the bot at the top in the other {'seats' if seats > 2 else 'seat'}."
    )
    if "best" in bots:
        caption += " Best play expects best play, so another bot may do better against a weak one."
    names = tuple(map(bot_name, bots))
    rows: Rows = tuple((bot_name(a), *(shown[a, b] for b in bots)) for a in bots)
    table = Table(
        (Column("Bot"), *(Column(f"Against {spaced(it)}", unit) for it in bots)),
        rows,
        is_folded=True,
    )
    board = HeatMap(answer, caption, "Bot", "Against", names, names, tiles, ("Behind", "Ahead"))
    return Section("pairings", "Which way of playing wins?", answer, (board, table))
