"""Which options are too strong, which are never worth taking, and which choices do not matter."""

import math
from collections import defaultdict
from collections.abc import Iterator

from balancebook.core import words
from balancebook.core.report import (
    Chart,
    Column,
    Entry,
    Exhibit,
    Finding,
    Point,
    Section,
    Slice,
    Table,
)
from balancebook.core.value import Value
from balancebook.engines.games.league.performance import Option
from balancebook.engines.games.play.naming import spaced
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import bot_name, chance, play_of

# As shares of all that a learner gains over random play.
_MUST_HAVE = 0.6
_NO_MATTER = 0.1
_STANDS_OUT = 1.5  # times as costly as the next
_SELDOM = 0.03
_MOST_BARS = 24
_MOST_CHARTS = 3
_MOST_CHOICES = 12


def _by_choice(results: Results) -> dict[str, list[Option]]:
    found = defaultdict(list)
    for option in results.losses:
        found[option[0]].append(option)
    return found


def _cost(results: Results, option: Option) -> Value:
    """A card that cannot be used is only as needed as getting it is, so the least of its choices counts."""
    alike = [
        it
        for it in results.losses
        if it == option or (it[1] == option[1] and isinstance(it[1], str))
    ]
    return min((results.losses[it].aim for it in alike), key=float)


def _needed(results: Results) -> Iterator[tuple[Option, bool]]:
    """Each option that a learner cannot do without, and whether no other of its choice comes close."""
    gain = float(results.league.losses.gain) if results.losses else 0
    for options in _by_choice(results).values():
        costs = {it: _cost(results, it) for it in options}
        for option, cost in costs.items():
            is_needed = float(cost) > _MUST_HAVE * gain and cost.ends[0] > _MUST_HAVE * gain / 3
            if (
                is_needed
                and option[1] != "Pass"
                and len(options) > 1
                and not _is_the_way_to_score(results, option)
            ):
                rivals = (it for it in options if it != option and not _is_top_prize(results, it))
                yield option, all(float(cost) > _STANDS_OUT * float(costs[it]) for it in rivals)


def must_haves(results: Results) -> list[Option]:
    """Options that are all needed are the game's staples, and no flaw. Nor is a lone alternative to passing."""
    lone = {
        choice
        for choice, options in _by_choice(results).items()
        if [it[1] == "Pass" for it in options] == [True, False]
    }
    by_label = {
        option[1] if isinstance(option[1], str) else option: option
        for option, stands_out in _needed(results)
        if stands_out and option[0] not in lone
    }
    return sorted(by_label.values(), key=lambda it: -float(results.losses[it].aim))


def _is_top_prize(results: Results, option: Option) -> bool:
    return any((site.name, site.top_prize) == option for site in results.program.sites.values())


def _is_the_way_to_score(results: Results, option: Option) -> bool:
    return _is_top_prize(results, option) or not results.league.losses.scores_without(option)


def _is_taken_by_a_stronger_bot(results: Results, option: Option) -> bool:
    stronger = {it.stand_in for it in results.upsets} | {"best" if results.best else ""}
    picks = (results.play(bot).picked.get(option) for bot in sorted(stronger - {""}))
    return any(it and float(it) >= _SELDOM for it in picks)


def duds(results: Results) -> dict[str, list[Option]]:
    picked = results.play("learner").picked if results.losses else {}
    found = {
        choice: [
            it
            for it in options
            if isinstance(it[1], str)
            and it[1] != "Pass"
            and float(picked[it]) < _SELDOM
            and picked[it].ends[1] < 3 * _SELDOM
            and results.losses[it].aim.ends[0] <= 0
            and not _is_taken_by_a_stronger_bot(results, it)
        ]
        for choice, options in _by_choice(results).items()
    }
    return {choice: options for choice, options in found.items() if options}


def _named(results: Results, option: Option) -> str:
    """With its choice, where the name alone would not say."""
    name = results.option_name(option)
    is_plain = isinstance(option[1], str) and sum(it[1] == option[1] for it in results.losses) < 2
    return name if is_plain else f"{name} ({spaced(option[0])})"


def _loss_in_words(results: Results, option: Option) -> str:
    loss = results.losses[option]
    if results.spec.aim != "win":
        return f"loses {words.say(loss.aim, 'number')} of their {results.spec.aim}"
    usual = float(results.league.losses.usual_aim)
    if (left := usual - float(loss.aim)) < 0.01:
        return "hardly ever wins"
    return f"wins about {left:.0%} of games in place of {usual:.0%}"


def notice(results: Results) -> Iterator[Finding]:
    for option in must_haves(results):
        name = (
            results.option_name(option) if isinstance(option[1], str) else _named(results, option)
        )
        text = (
            f"{name} is a must-have, and may be too strong: a player who never takes it "
            f"{_loss_in_words(results, option)}."
        )
        yield Finding(
            f"must-have {option[0]} {option[1]}", text, "warning", f"{name} is a must-have."
        )
    for choice, options in duds(results).items():
        names = words.series([results.option_name(it) for it in options], most=12)
        text = (
            f"For {spaced(choice)}, {names} {'are duds' if len(options) > 1 else 'is a dud'}: "
            f"learners hardly ever take {'them' if len(options) > 1 else 'it'}, and lose nothing "
            "by that."
        )
        yield Finding(
            f"duds {choice} {names}", text, "warning", f"{names} may not be worth taking."
        )
    losses = results.league.losses
    for choice, options in list(_by_choice(results).items())[:_MOST_CHOICES]:
        is_ever_open = any(
            float(results.play("random").picked.get(it, Value.of(1))) < 1 for it in options
        )
        if (
            len(_by_choice(results)) > 1
            and is_ever_open
            and losses.at_random(choice).aim.ends[1] < _NO_MATTER * float(losses.gain)
        ):
            text = (
                f"The choice of {spaced(choice)} hardly matters: a learner who makes it at random "
                "does about as well."
            )
            yield Finding(
                f"idle choice {choice}",
                text,
                "warning",
                f"the choice of {spaced(choice)} hardly matters.",
            )


def worth(results: Results) -> Section | None:
    if not results.losses:
        return None
    ranked = sorted(results.losses, key=lambda it: -float(results.worth(it)))
    strong = [results.option_name(it) for it in must_haves(results)]
    weak = list(
        {results.option_name(it): None for options in duds(results).values() for it in options}
    )
    staples = list(
        {results.option_name(it): None for it, stands_out in _needed(results) if not stands_out}
    )
    top = next(iter(must_haves(results)), None) or max(
        ranked, key=lambda it: float(results.losses[it].aim)
    )
    answer = (
        f"{words.series(strong)} may be too strong."
        if strong
        else "Nothing stands out as too strong."
    )
    if results.losses[top].aim.ends[0] > 0:
        answer += (
            f" A player who never takes {_named(results, top)} {_loss_in_words(results, top)}."
        )
    if len(staples) > 1:
        answer += f" Every player needs {words.series(staples)}."
    if weak:
        answer += f" Learners hardly ever take {words.series(weak, 'or', most=6)}."
    shown = ranked if len(ranked) <= _MOST_BARS else [*ranked[: _MOST_BARS - 4], *ranked[-4:]]
    title = "Wins lost without it" if results.worth_unit != "number" else "Score lost without it"
    points = tuple(
        Point(
            _named(results, it),
            results.worth(it),
            shows=Slice("worth", {"choice": it[0], "option": it[1]}),
        )
        for it in shown
    )
    columns = (
        Column("Choice"),
        Column("Option"),
        Column("Taken when on offer", "chance"),
        Column("Times a game"),
        Column(title, results.worth_unit),
    )
    habits = results.league.simulated("learner").habits
    rows = tuple(
        (
            spaced(it[0]),
            results.option_name(it),
            habits[it].picked,
            f"{habits[it].times:.1f}",
            results.worth(it),
        )
        for it in ranked
    )
    caption = "One learner is barred from the option and learns to do without it, among learners who may take it."
    chart = Chart("bars", answer, "Option", title, results.worth_unit, points)
    return Section(
        "worth",
        "What is too strong, and what is never worth taking?",
        answer,
        (chart, Table(columns, rows, caption)),
    )


def picks(results: Results) -> Section | None:
    """Where there is no learner to say what each option is worth."""
    bot = results.strongest
    picked = results.play(bot).picked
    if bot == "random" or not picked or results.losses:
        return None
    by_choice: dict[str, list[Point]] = defaultdict(list)
    for option, value in sorted(picked.items(), key=lambda it: -float(it[1])):
        shows = Slice("picked", {"bot": bot, "choice": option[0], "option": option[1]})
        by_choice[option[0]].append(Point(results.option_name(option), value, shows=shows))
    widest = sorted(by_choice.items(), key=lambda it: -len(it[1]))[:_MOST_CHARTS]
    choice, points = widest[0]
    most = [str(it.x) for it in points if math.isclose(float(it.y), float(points[0].y))]
    verb, subject = ("are", "each") if most[1:] else ("is", "it")
    answer = (
        f"{words.capital(play_of(bot))}, {words.series(most, most=5)} {verb} the most taken for "
        f"{spaced(choice)}: {chance(points[0].y)} of the times that {subject} is on offer."
    )
    if unused := [str(it.x) for it in points if not it.y.number]:
        answer += f" It never takes {words.series(unused, 'or', most=5)}."
    charts: list[Exhibit] = [
        Chart(
            "bars",
            answer,
            words.name_in_words(name),
            "Taken when on offer",
            "chance",
            tuple(it[:_MOST_BARS]),
        )
        for name, it in widest
    ]
    offered = {option: None for it in results.playing for option in results.play(it).picked}
    columns = (
        Column("Choice"),
        Column("Option"),
        *(Column(bot_name(it), "chance") for it in results.playing),
    )
    rows: list[tuple[Entry, ...]] = [
        (
            spaced(it[0]),
            results.option_name(it),
            *(results.play(b).picked.get(it) for b in results.playing),
        )
        for it in offered
    ]
    return Section(
        "picks",
        "Which options get taken?",
        answer,
        (*charts, Table(columns, tuple(rows), is_folded=True)),
    )
