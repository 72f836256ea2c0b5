"""Which options players need, which are never worth taking, and which choices do not matter."""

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
from balancebook.kinds.game.pieces.judgement import SELDOM, Judgement
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import bot_name, chance, choice_name, play_of

_NO_MATTER = 0.1  # as a share of all that a learner gains over random play
_MOST_BARS = 24
_MOST_CHARTS = 3
_MOST_CHOICES = 12


def _by_choice(results: Results) -> dict[str, list[Option]]:
    found = defaultdict(list)
    for option in results.losses:
        found[option[0]].append(option)
    return found


def duds(judgement: Judgement) -> dict[str, list[Option]]:
    """A counter may be seldom needed, but it gains something when it is."""
    results = judgement.results
    picked = results.play("learner").picked if results.losses else {}
    counters = {
        results.program.labels[it.label]
        for it in results.pieces
        if it.way.is_a_choice and it.edge.number is not None and it.edge.ends[0] > 0
    }
    found = {
        choice: [
            it
            for it in options
            if isinstance(it[1], str)
            and it[1] not in ("Pass", *counters, *judgement.outliers)
            and float(picked[it]) < SELDOM
            and picked[it].ends[1] < 3 * SELDOM
            and results.losses[it].aim.ends[0] <= 0
            and not judgement.is_taken_by_a_stronger_bot(it)
        ]
        for choice, options in _by_choice(results).items()
        if results.program.purposes[choice].purpose != "other"
    }
    return {choice: options for choice, options in found.items() if options}


def _is_met_as_usual(results: Results, choice: str) -> bool:
    """If learners steer clear of a choice, then it may be a deterrent."""
    own, at_random = (
        sum(
            it.times
            for (name, _), it in results.league.simulated(bot).habits.items()
            if name == choice
        )
        for bot in ("learner", "random")
    )
    return own > at_random / 4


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


def notice(judgement: Judgement) -> Iterator[Finding]:
    results = judgement.results
    for choice, options in duds(judgement).items():
        names = words.series([results.option_name(it) for it in options], most=12)
        text = (
            f"{names} {'are duds' if len(options) > 1 else 'is a dud'}: "
            f"learners hardly ever take {'them' if len(options) > 1 else 'it'} when they choose "
            f"“{choice_name(results, choice)}”, and lose nothing by that."
        )
        yield Finding(
            f"duds {choice} {names}", text, "warning", f"{names} may not be worth taking.", "worth"
        )
    losses = results.league.losses
    for choice, options in list(_by_choice(results).items())[:_MOST_CHOICES]:
        is_ever_open = any(
            float(results.play("random").picked.get(it, Value.of(1))) < 1 for it in options
        )
        if (
            len(_by_choice(results)) > 1
            and is_ever_open
            and _is_met_as_usual(results, choice)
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


def worth(judgement: Judgement) -> Section | None:
    results = judgement.results
    if not results.losses:
        return None
    ranked = sorted(results.losses, key=lambda it: -float(results.worth(it)))
    weak = list(
        {results.option_name(it): None for options in duds(judgement).values() for it in options}
    )
    top = ranked[0]
    answer = "Nothing: a player can do about as well without any one option."
    if results.losses[top].aim.ends[0] > 0:
        answer = (
            f"{_named(results, top)} is missed most: a player who never takes it "
            f"{_loss_in_words(results, top)}."
        )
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
        "What does a player need, and what is never worth taking?",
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
