"""Which options players need, which are never worth taking, and which choices do not matter."""

import math
from collections import Counter, defaultdict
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
from balancebook.core.value import Unit, Value
from balancebook.engines.games.league.performance import Option
from balancebook.kinds.game.pieces.judgement import SELDOM, Judgement
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import bot_name, chance, choice_name, play_of

_NO_MATTER = 0.1  # as a share of all that a learner gains over random play
_ABOUT_AS_WELL = 0.2  # the most that going without may cost, as a share of that same gain
_MOST_BARS = 24
_MOST_CHARTS = 3
_MOST_CHOICES = 12


def _by_choice(results: Results) -> dict[str, list[Option]]:
    found = defaultdict(list)
    for option in results.losses:
        found[option[0]].append(option)
    return found


def _has_another_use(results: Results, option: Option) -> bool:
    """A piece may score by staying where it is. And to name one, as in a guess, is not to take it."""
    choice, label = option
    asked = results.spec.vocabulary.choices[choice]
    if asked.is_pick:
        return asked.is_own and any(pile in asked.piles for pile, _ in results.program.scored_piles)
    ways = (it.way for it in results.pieces if results.program.labels[it.label] == label)
    return not asked.is_action and not asked.piles and any(it.name != choice for it in ways)


def duds(judgement: Judgement) -> dict[str, list[Option]]:
    """A counter is seldom needed, and a prize is kept and not played. But each is good to have."""
    results = judgement.results
    picked = results.play("learner").picked if results.losses else {}
    counters = {
        results.program.labels[it.label]
        for it in results.pieces
        if it.edge.number is not None and it.edge.ends[0] > 0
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
            and not _has_another_use(results, it)
        ]
        for choice, options in _by_choice(results).items()
        if results.program.purposes[choice].purpose != "other"
    }
    return {choice: options for choice, options in found.items() if options}


def _times_met(results: Results, bot: str) -> Counter[str]:
    found = Counter[str]()
    for (choice, _), it in results.league.simulated(bot).habits.items():
        found[choice] += it.times  # type: ignore[assignment]
    return found


def _idle_choices(results: Results) -> Iterator[str]:
    by_choice = _by_choice(results)
    if len(by_choice) < 2:
        return
    losses = results.league.losses
    own, at_random = (_times_met(results, bot) for bot in ("learner", "random"))
    picked = results.play("random").picked
    # If learners steer clear of a choice, then it may be a deterrent.
    met = [
        choice
        for choice, options in list(by_choice.items())[:_MOST_CHOICES]
        if any(float(picked.get(it, Value.of(1))) < 1 for it in options)
        and own[choice] > at_random[choice] / 4
    ]
    for choice, loss in zip(met, losses.at_random(*met), strict=True):
        # A rare choice adds up to little, however much it matters each time.
        weight = own[choice] / max(own.values())
        if loss.aim.ends[1] < _NO_MATTER * weight * float(losses.gain):
            yield choice


def _named(results: Results, option: Option) -> str:
    """With its choice, where the name alone would not say."""
    name = results.option_name(option)
    is_plain = isinstance(option[1], str) and sum(it[1] == option[1] for it in results.losses) < 2
    is_only_choice = len(_by_choice(results)) == 1
    if is_plain or (is_only_choice and isinstance(option[1], str)):
        return name
    return f"{name} (“{choice_name(results, option[0])}”)"


def _loss_in_words(results: Results, option: Option) -> str:
    loss = results.losses[option]
    if results.spec.aim != "win":
        return f"loses {words.say(results.aim_lost(option), 'number')} of their {results.spec.aim}"
    usual = float(results.league.losses.usual_aim)
    if usual - float(loss.aim) < 0.01:
        return "hardly ever wins"
    fewer = words.rough(results.aim_lost(option), "chance gap").partition(" ")[0]
    return f"wins about {fewer} fewer games in 100"


def notice(judgement: Judgement) -> Iterator[Finding]:
    results = judgement.results
    for choice, options in duds(judgement).items():
        names = words.series([results.option_name(it) for it in options], most=12)
        text = (
            f"{names} {'are duds' if len(options) > 1 else 'is a dud'}: "
            f"learners hardly ever take {'them' if len(options) > 1 else 'it'} when asked "
            f"“{choice_name(results, choice)}”, and lose nothing by that."
        )
        yield Finding(
            f"duds {choice} {names}", text, "warning", f"{names} may not be worth taking.", "worth"
        )
    if idle := list(_idle_choices(results)):
        names = words.series([f"“{choice_name(results, it)}”" for it in idle])
        gist = f"the {'choices' if idle[1:] else 'choice'} {names} hardly {'matter' if idle[1:] else 'matters'}"
        text = (
            f"{words.capital(gist)}: a learner who makes {'any one' if idle[1:] else 'it'} at random "
            "does about as well."
        )
        yield Finding(f"idle choice {', '.join(idle)}", text, "warning", f"{gist}.")


def worth(judgement: Judgement) -> Section | None:
    results = judgement.results
    if not results.losses:
        return None
    # Learners who play for points do not try to win, so what they lose is told in points.
    is_in_points = results.spec.aim != "win" and not results.is_one_side
    lost = {
        it: results.aim_lost(it) if is_in_points else results.worth(it) for it in results.losses
    }
    unit: Unit = "number" if is_in_points else results.worth_unit
    ranked = sorted(lost, key=lambda it: -float(lost[it]))
    weak = list(
        {results.option_name(it): None for options in duds(judgement).values() for it in options}
    )
    top = ranked[0]
    answer = "Nothing: a player can do about as well without any one option."
    most_lost = max(it.ends[1] for it in lost.values())
    if most_lost > _ABOUT_AS_WELL * float(results.league.losses.gain):
        answer = "It cannot be told from so few games. With more “training”, more are played."
    if results.spec.thrift < 1:
        answer = "A draft plays too few games to show that any one option is needed."
    if results.losses[top].aim.ends[0] > 0:
        answer = (
            f"{_named(results, top)} is missed most: a player who never takes it "
            f"{_loss_in_words(results, top)}."
        )
    if weak:
        answer += f" Learners hardly ever take {words.series(weak, 'or', most=6)}."
    shown = ranked if len(ranked) <= _MOST_BARS else [*ranked[: _MOST_BARS - 4], *ranked[-4:]]
    title = f"{words.capital(results.spec.aim) if unit == 'number' else 'Wins'} lost without it"
    points = tuple(
        Point(
            _named(results, it),
            lost[it],
            shows=None if is_in_points else Slice("worth", {"choice": it[0], "option": it[1]}),
        )
        for it in shown
    )
    columns = (
        Column("Choice"),
        Column("Option"),
        Column("Taken when on offer", "chance"),
        Column("Times a game"),
        Column(title, unit),
    )
    habits = results.league.simulated("learner").habits
    rows = tuple(
        (
            choice_name(results, it[0]),
            results.option_name(it),
            habits[it].picked,
            f"{habits[it].times:.1f}",
            lost[it],
        )
        for it in ranked
    )
    caption = "One learner is barred from the option and learns to do without it, among learners who may take it."
    chart = Chart("bars", answer, "Option", title, unit, points)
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
        f"{words.capital(play_of(bot))}, {words.series(most, most=5)} {verb} the most taken when asked "
        f"“{choice_name(results, choice)}”: {chance(points[0].y)} of the times that {subject} is on offer."
    )
    if unused := [str(it.x) for it in points if not it.y.number]:
        answer += f" It never takes {words.series(unused, 'or', most=5)}."
    charts: list[Exhibit] = [
        Chart(
            "bars",
            answer,
            choice_name(results, name),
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
            choice_name(results, it[0]),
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
